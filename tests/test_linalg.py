"""jaxcomplex.linalg's values: accuracy, range, bits, inputs and errors."""

import functools

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
import pytest
from matrix_cases import (
    CLASSES,
    FUNCTIONS,
    JOBS,
    LITERATURE,
    assorted,
    call,
    family,
    matrices,
    normal,
    worst_errors,
)
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES
from reference import assert_same_bits

import jaxcomplex as jc
from jaxcomplex import linalg

pytestmark = pytest.mark.device

PAST_THE_KERNELS = 17


def random(*shape, dtype=np.complex128):
    return normal(np.random.default_rng(shape), *shape).astype(dtype)


def jax_function(name):
    return jax.scipy.linalg.expm if name == "expm" else getattr(jnp.linalg, name)


def assert_near(actual, expected, ulps):
    actual, expected = np.asarray(actual), np.asarray(expected)
    bound = ulps * np.finfo(actual.dtype).eps * abs(expected).max()
    assert_allclose(actual, expected, rtol=0, atol=bound, equal_nan=False)


@pytest.mark.cpu
@pytest.mark.each("function")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_errors_are_at_most_twice_lapack_s(function, kind, dtype):
    counts = {2: 20, 3: 20, 8: 20, 16: 3}
    errors = [worst_errors(function, matrices(function, kind, n, dtype, counts[n])) for n in counts]
    ours, theirs = np.max(errors, axis=0)
    assert ours <= 2 * theirs


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("kind", CLASSES)
def test_large_exponentials_are_as_accurate(kind, dtype):
    ours, theirs = worst_errors("expm", matrices("expm", kind, PAST_THE_KERNELS, dtype, 6))
    assert ours <= 2 * theirs


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [1, PAST_THE_KERNELS])
@pytest.mark.long
def test_the_literature_s_exponentials(size, dtype):
    """Copies along the diagonal reach the sizes that have no kernel."""
    for name, a in LITERATURE.items():
        copies = -(-size // len(a))
        ours, theirs = worst_errors("expm", np.kron(np.eye(copies, dtype=dtype), family(a, dtype)))
        assert ours <= max(2 * theirs, 3), name


def test_an_exponential_has_no_limit_on_its_norm():
    def entry(t):
        return linalg.expm(-1j * t * jnp.array([[0, 1], [1, 0]]))[0, 0].real

    times = np.array([10.7, 1e6, 1e11])
    values, slopes = jax.vmap(jax.value_and_grad(entry))(times)
    for t, value, slope in zip(times, values, slopes, strict=True):
        assert abs(float(value) - mp.cos(t)) < t * 2.0**-52
        assert abs(float(slope) + mp.sin(t)) < t * 2.0**-52
    decays = np.array([[-1e300, 1e300], [0, -3 + 1j]])
    assert_near(linalg.expm(decays), complex(mp.exp(-3 + 1j)) * np.array([[0, 1], [0, 1]]), 40)
    assert not np.isfinite(linalg.expm(np.array([[1e3, 1j], [1, 0]]))).any()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [1, 2, 4])
def test_entries_may_be_as_large_or_small_as_the_type_allows(n, dtype):
    """Whole numbers stay exact when they are scaled to subnormals."""
    info, rng = np.finfo(dtype), np.random.default_rng(n)
    a = (rng.integers(-3, 4, (n, n)) + 1j * rng.integers(-3, 4, (n, n)) + 4 * np.eye(n)).astype(
        dtype
    )
    x, hermitian = a[::-1, :1], np.tril(a, -1) + np.tril(a, -1).conj().T + np.eye(n, dtype=dtype)
    exact, exact_hermitian = mp.matrix(a.tolist()), mp.matrix(hermitian.tolist())
    solution = np.array(mp.lu_solve(exact, mp.matrix(x.tolist())).tolist(), complex)
    values = np.array(mp.eighe(exact_hermitian, eigvals_only=True).tolist(), float)[:, 0]
    for k in (info.maxexp - 4, info.minexp, info.minexp - info.nmant):
        power = info.dtype.type(2.0**k)
        assert_near(linalg.solve(a * power, x * power), solution, 20)
        sign, log_size = linalg.slogdet(a * power)
        assert_near(sign, complex(mp.sign(mp.det(exact))), 20)
        assert_near(log_size, float(mp.log(abs(mp.det(exact))) + n * k * mp.ln2), 2)
        w, v = map(np.asarray, linalg.eigh(hermitian * power))
        assert_near(hermitian @ v, v * values, 20)
        if k >= info.minexp:
            assert_near(w / power, values, 20)


@pytest.mark.parametrize("dtype", DTYPES)
def test_rows_and_columns_may_differ_by_the_whole_range(dtype):
    a, big = random(4, 4, dtype=dtype), 2.0 ** (np.finfo(dtype).maxexp - 10)
    scales = np.array([big, 1 / big, 1 / big, big], a.real.dtype)
    exact = mp.matrix(a.tolist())
    inverse = np.array((exact**-1).tolist(), complex)
    for rows, columns in ((scales[:, None], scales**0), (scales[:, None] ** 0, scales)):
        assert_near(linalg.det(a * rows * columns), complex(mp.det(exact)), 30)
        assert_near(
            np.asarray(linalg.inv(a * rows * columns)) * rows.T * columns[:, None], inverse, 30
        )


@pytest.mark.parametrize("n", [4, 40])
def test_a_determinant_keeps_an_exponent_of_its_own(n):
    a = np.diag(np.repeat([2.0**100, 1j * 2.0**-100], n // 2)).astype(np.complex64)
    assert linalg.det(a) == 1j ** (n // 2)
    assert_near(jax.grad(linalg.det, holomorphic=True)(a)[0, 0], 1j ** (n // 2) * 2.0**-100, 2)


@pytest.mark.parametrize("n", [2, 3, 8, PAST_THE_KERNELS])
def test_eigenvectors_follow_the_rule_for_phases(n):
    a = random(50, n, n)
    a[0], a[1] = np.eye(n)[::-1], np.diag(np.arange(n)[::-1])
    w, v = map(np.asarray, linalg.eigh(a))
    assert (np.diff(w) >= 0).all()
    assert_near((a + a.conj().swapaxes(1, 2)) / 2 @ v, v * w[:, None], 50)
    first = (abs(v) ** 2 > 0.3 * (abs(v) ** 2).max(1, keepdims=True)).argmax(1, keepdims=True)
    anchors = np.take_along_axis(v, first, 1)
    assert (anchors.imag == 0).all() and (anchors.real > 0).all()
    assert_array_equal(linalg.eigvalsh(a), w)
    assert_array_equal(linalg.eigh(a, subset_by_index=(1, n))[1], v[..., 1:])


@pytest.mark.parametrize("n", [3, PAST_THE_KERNELS])
def test_only_the_named_triangle_is_read(n):
    a = random(n, n)
    a += a.conj().T
    for uplo, ignored in (("L", np.triu), ("U", np.tril)):
        spoiled = np.where(ignored(np.ones((n, n))) - np.eye(n), np.nan, a + 5j * np.eye(n))
        assert_near(linalg.eigh(spoiled, uplo, False)[1], linalg.eigh(a)[1], 2)
        assert_near(linalg.eigvalsh(spoiled, uplo, symmetrize_input=False), linalg.eigvalsh(a), 2)


@pytest.mark.cpu
@pytest.mark.each("function")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 9, 16])
@pytest.mark.parametrize("function", JOBS)
def test_bits_depend_on_the_matrix_alone(function, n, dtype, instruction_sets):
    a, run = assorted(n, dtype), jax.jit(functools.partial(call, function))
    order = np.random.default_rng(0).integers(len(a), size=1003)  # enough for several threads
    alone = [np.stack(results) for results in zip(*map(run, a), strict=True)]
    for _ in instruction_sets:
        for actual, expected in zip(run(a[order]), alone, strict=True):
            assert_same_bits(actual, expected[order])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("columns", [17, 300])
def test_a_column_s_bits_do_not_depend_on_the_others(columns, dtype):
    a = assorted(4, dtype)
    b = random(len(a), 4, columns, dtype=dtype)
    b[..., 3] *= np.finfo(dtype).tiny
    for part in (slice(0, 3), slice(3, 4), slice(-16, None)):
        assert_same_bits(np.asarray(linalg.solve(a, b))[..., part], linalg.solve(a, b[..., part]))


@pytest.mark.each("n")
@pytest.mark.parametrize("n", [1, 3, PAST_THE_KERNELS])
@pytest.mark.parametrize("function", JOBS)
def test_a_bad_matrix_affects_only_its_own_result(function, n):
    a = random(5, n, n)
    spoiled = a.copy()
    spoiled[1, -1, 0], spoiled[2, -1, -1], spoiled[3] = np.nan, np.inf, 0
    for actual, clean in zip(call(function, spoiled), call(function, a), strict=True):
        assert_near(actual[::4], clean[::4], 100)
        assert not np.isfinite(actual[1]).all()
        if n < 5:
            assert np.isnan(actual[1:3]).all()
    if function in ("solve", "inv"):
        assert not np.isfinite(actual[3]).any()


def test_a_singular_determinant_is_zero():
    a = np.array([[1, 2j, 0], [2, 4j, 0], [5, 1, 1]])
    assert (linalg.det(a), *linalg.slogdet(a)) == (0, 0, -np.inf)


@pytest.mark.each("function")
@pytest.mark.parametrize("shape", [(3, 3), (2, 1, 4, 4), (0, 3, 3), (2, 0, 0), (20, 20)], ids=str)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_results_have_jax_s_types(function, shape):
    a = jax.ShapeDtypeStruct(shape, np.complex64)
    given = [a, jax.ShapeDtypeStruct(shape[-1:], np.float32)][: 1 + (function == "solve")]
    results = getattr(linalg, function)(*(np.ones(x.shape, x.dtype) for x in given))
    expected = jax.eval_shape(jax_function(function), *given)
    assert jax.tree.structure(results) == jax.tree.structure(expected)
    for actual, wanted in zip(*map(jax.tree.leaves, (results, expected)), strict=True):
        assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
        assert not actual.weak_type


@pytest.mark.parametrize("n", [3, 9, PAST_THE_KERNELS])
@pytest.mark.parametrize(
    "batches", [((5, 1), (4,)), ((), (60,)), ((3,), ()), ((1,), (0,))], ids=str
)
def test_solve_broadcasts(batches, n):
    a, b = random(*batches[0], n, n), random(*batches[1], n, 2)
    x = linalg.solve(a, b)
    assert_allclose(a @ x, np.broadcast_to(b, x.shape), atol=1e-12)
    assert x.shape == (*np.broadcast_shapes(*batches), n, 2)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_real_input_is_jax_s(function):
    given = [np.array([[2, 1], [1, 3]]), np.array([1, 2], np.float32)][: 1 + (function == "solve")]
    results = getattr(linalg, function)(*given), jax_function(function)(*given)
    for actual, expected in zip(*map(jax.tree.leaves, results), strict=True):
        assert_array_equal(actual, expected, strict=True)


def test_real_input_to_what_jax_lacks_gives_real_results():
    a = np.array([[5, 4], [4, 5]], np.float32)
    assert_allclose(linalg.funmh(a, jnp.sqrt), np.array([[2, 1], [1, 2]], "f"), 1e-6, strict=True)
    assert linalg.funmh(a, jc.cis).dtype == np.complex64
    top = linalg.eigh(a, subset_by_index=(1, 2)).eigenvectors
    assert_allclose(top, np.full((2, 1), 0.5**0.5, "f"), 1e-6, strict=True)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_views_and_strict_promotion(function):
    a = random(2, 3, 3)
    rest = [random(3).real] * (function == "solve")
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        lazy = getattr(linalg, function)(jc.adjoint(a), *rest)
    eager = getattr(linalg, function)(a.conj().swapaxes(1, 2).astype(">c16"), *rest)
    jax.tree.map(assert_array_equal, lazy, eager)


@pytest.mark.each("function")
@pytest.mark.parametrize("function", [*FUNCTIONS, "funmh"])
def test_a_wrong_shape_is_named(function):
    rest = {"solve": [np.ones(2)], "funmh": [jnp.exp]}.get(function, [])
    for shape in ((), (2,), (2, 3)):
        with pytest.raises(ValueError, match=rf"linalg\.{function} takes square") as error:
            getattr(linalg, function)(np.ones(shape, complex), *rest)
        assert str(shape) in str(error.value)
    with pytest.raises(TypeError, match=rf"linalg\.{function} takes numeric arrays"):
        getattr(linalg, function)([[1j]], *rest)


def test_other_bad_arguments_are_named():
    a = np.ones((5, 2, 2), complex)
    for shape in ((), (3,), (5, 2), (4, 2, 1)):
        with pytest.raises(ValueError, match=r"linalg\.solve takes .* got \(5, 2, 2\) and"):
            linalg.solve(a, np.ones(shape))
    for subset in ((1, 1), (-1, 1), (0, 3), 1, (0.0, 1.0)):
        with pytest.raises((TypeError, ValueError), match="subset_by_index"):
            linalg.eigh(a, subset_by_index=subset)
    with pytest.raises(ValueError, match="UPLO"):
        linalg.eigvalsh(a, "X")
    with pytest.raises(ValueError, match="method"):
        linalg.slogdet(a, method="svd")
    with pytest.raises(ValueError, match="one eigenvalue to one number"):
        linalg.funmh(a, lambda w: w * np.ones((5, 1)))
    with pytest.raises(ValueError, match="this one combines them"):
        linalg.funmh(a, lambda w: jnp.exp(w - w.max()))
    with pytest.raises(TypeError, match="takes a function"):
        linalg.funmh(a, "sqrt")
