"""The values of matrix products, against NumPy."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from product_cases import (
    DTYPES,
    FLAG_PAIRS,
    FLAGS,
    assert_close,
    assert_product,
    lazy,
    on_every_route,
    random,
    real_dtype,
    stored,
    viewed,
)

import jaxcomplex as jc

pytestmark = pytest.mark.device

dtypes = pytest.mark.parametrize("dtype", DTYPES)

SHAPES = [
    ((7, 5), (5, 9)),
    ((7, 5), (5, 1)),
    ((1, 5), (5, 9)),
    ((19, 2, 2), (19, 2, 2)),
    ((17, 3, 11), (17, 11, 4)),
    ((3, 15, 6), (3, 6, 35)),
    ((3, 18, 5), (3, 5, 1)),
    ((3, 2, 5), (5, 6)),
    ((6, 5), (3, 5, 1)),
    ((2, 1, 3, 5), (4, 5, 6)),
    ((2, 70, 3), (2, 3, 2)),
    ((2, 2, 4), (3, 2, 4, 67)),
]


def check_flag_pairs(a, b, pairs=FLAG_PAIRS):
    multiply = jax.jit(
        lambda left, right: [
            jc.matmul(viewed(left[first], first), viewed(right[second], second))
            for first, second in pairs
        ]
    )
    operands = [{flag: jnp.asarray(stored(x, flag)) for flag in FLAGS} for x in (a, b)]
    for results in on_every_route(multiply, *operands):
        for result in results:
            assert_product(result, a, b)


@pytest.mark.each("dtype")
@dtypes
@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_every_flag_pair(dtype, shapes):
    check_flag_pairs(random(0, shapes[0], dtype), random(1, shapes[1], dtype))


@pytest.mark.parametrize("real", [0, 1])
@pytest.mark.parametrize("shapes", [*SHAPES[:6], ((150, 140), (140, 145))], ids=str)
def test_real_times_complex(real, shapes):
    dtype = DTYPES[(real + shapes[0][0]) % 2]
    a, b = (random(i, shapes[i], real_dtype(dtype) if i == real else dtype) for i in range(2))
    pairs = [pair for pair in FLAG_PAIRS if pair[real] in "NT"]
    if a.size < 5000:
        check_flag_pairs(a, b, pairs)
    else:
        for first, second in pairs:
            assert_product(jc.matmul(lazy(a, first), lazy(b, second)), a, b)


@dtypes
@pytest.mark.parametrize("pair", ["CN", "NC", "CC", "HN"])
def test_operands_larger_than_a_tile(dtype, pair):
    a, b = random(0, (370, 401), dtype), random(1, (401, 365), dtype)
    assert_product(lazy(a, pair[0]) @ lazy(b, pair[1]), a, b)


@dtypes
@pytest.mark.parametrize("shape", [(20011, 2, 2), (301, 16, 16), (3, 70, 70), (2, 9, 140, 140)])
def test_batches_large_enough_for_threads(dtype, shape):
    a, b = random(0, shape, dtype), random(1, shape, dtype)
    assert_product(lazy(a, "H") @ b, a, b)


@pytest.mark.parametrize(("dtype", "k"), [(np.complex64, 4096), (np.complex128, 5003)])
def test_a_long_contraction_with_a_small_result(dtype, k):
    a, b, c = random(0, (19, k), dtype), random(1, (k, 32), dtype), random(2, (19, 32), dtype)
    for first, second in FLAG_PAIRS:
        assert_close(jc.matmul(lazy(a, first), lazy(b, second)), a @ b)
    assert_close(jc.addmm(c, a.real, b, alpha=2j), c + 2j * (a.real @ b))
    assert_close(jax.vjp(lambda x: jc.matmul(x, b.T), c.real)[1](a)[0], (a @ b).real)


@pytest.mark.parametrize("length", [0, 1])
def test_a_length_of_zero_or_one_in_every_position(length):
    cases = [
        (random(0, (batch, m, k)), random(1, (batch, k, n)))
        for batch, m, k, n in itertools.product([length, 3], repeat=4)
    ]
    multiply = jax.jit(
        lambda cases: [
            (jc.adjoint(jc.conj(a).mT) @ b, jc.gram(a), jc.baddbmm(2j, a, b, alpha=3))
            for a, b in cases
        ]
    )
    for results in on_every_route(multiply, cases):
        for (a, b), (product, gram, added) in zip(cases, results, strict=True):
            assert_product(product, a, b)
            assert_product(gram, a.conj().swapaxes(1, 2), a)
            assert_close(added, 2j + 3 * a @ b)


@pytest.mark.parametrize(
    "shapes",
    [((4,), (4,)), ((4,), (2, 4, 3)), ((2, 3, 4), (4,)), ((0,), (0,)), ((0, 2, 3), (1, 3, 4))],
    ids=str,
)
def test_vectors_and_broadcasting_follow_numpy(shapes):
    a, b = random(0, shapes[0]), random(1, shapes[1])
    for first, second in ("NN", "NC", "CN", "CC"):
        assert_product(jc.matmul(lazy(a, first), lazy(b, second)), a, b)


def test_sliced_transposed_and_broadcast_operands():
    a, b = random(0, (9, 12)), random(1, (1, 6))

    def multiply(a, b, np, adjoint):
        return adjoint(a.T[::2, 1:]) @ np.broadcast_to(b, (5, 6)).T[::-1]

    want = multiply(a, b, np, lambda x: x.conj().T)
    assert_close(multiply(a, b, np, jc.adjoint), want)
    assert_close(jax.jit(lambda a, b: multiply(a, b, jnp, jc.adjoint))(a, b), want)


def test_mm_and_bmm():
    a, b = random(0, (2, 3, 4)), random(1, (2, 4, 5))
    assert_product(jc.mm(lazy(a[0], "H"), b[0]), a[0], b[0])
    assert_product(jc.bmm(a, lazy(b, "H")), a, b)


@pytest.mark.parametrize(
    "shapes",
    [
        ((), (3, 4)),
        ((4,), (4,)),
        ((4,), (2, 4, 3)),
        ((2, 3, 4), (4,)),
        ((2, 3, 4), (4, 5)),
        ((3, 4), (2, 4, 5)),
        ((2, 3, 4), (6, 2, 4, 5)),
    ],
    ids=str,
)
def test_dot(shapes):
    a, b = random(0, shapes[0]), random(1, shapes[1])
    left, right = (lazy(x, "H" if x.ndim > 1 else "C") for x in (a, b))
    # NumPy 2.6 deprecates its own dot for such shapes.
    dot = np.dot if b.ndim <= 2 or a.ndim == 0 else lambda x, y: np.tensordot(x, y, (-1, -2))
    assert_product(jc.dot(left, right), a, b, dot, terms=4)


@pytest.mark.parametrize("shape", [(3, 4), (6, 2)])
def test_vdot(shape):
    a, b = random(0, (3, 4)), random(1, shape)
    for first, second in FLAG_PAIRS:
        assert_product(jc.vdot(lazy(a, first), lazy(b, second)), a, b, np.vdot, terms=12)
    assert jc.vdot(1j, 2j) == 2


@dtypes
@pytest.mark.parametrize("shape", [(9, 7), (1, 5), (5, 1), (18, 3, 2), (2, 3, 5, 17), (2, 90, 70)])
def test_gram_is_exactly_hermitian(dtype, shape):
    a = random(0, shape, dtype)
    grams = jax.jit(lambda arrays: [jc.gram(viewed(x, flag)) for flag, x in arrays.items()])
    arrays = {flag: stored(a, flag) for flag in FLAGS}
    for results in on_every_route(grams, arrays) if a.size < 5000 else [grams(arrays)]:
        for result in results:
            assert_product(result, a.conj().swapaxes(-1, -2), a)
            np.testing.assert_array_equal(result, np.conj(result).swapaxes(-1, -2))


@pytest.mark.parametrize(
    ("shapes", "real"), [*((shapes, None) for shapes in SHAPES[:7]), (SHAPES[0], 0), (SHAPES[5], 1)]
)
def test_addmm_and_baddbmm(shapes, real):
    dtype = DTYPES[shapes[1][-1] % 2]
    a, b = (random(i, shapes[i], real_dtype(dtype) if i == real else dtype) for i in range(2))
    c = random(2, (a @ b).shape, dtype)
    add = jc.addmm if a.ndim == 2 else jc.baddbmm
    sums = jax.jit(
        lambda left, right, alpha, beta: [
            add(lazy(c, "H"), viewed(left[i], i), viewed(right[j], j), alpha=alpha, beta=beta)
            for i, j in FLAG_PAIRS
        ]
    )
    operands = [{flag: stored(x, flag) for flag in FLAGS} for x in (a, b)]
    for results in on_every_route(sums, *operands, 2 - 1j, 0.5j):
        for result in results:
            assert_close(result, 0.5j * c + (2 - 1j) * (a @ b))


@pytest.mark.parametrize("shape", [(), (5,), (3, 1), (3, 5)])
def test_addmm_broadcasts_c_and_leaves_it_intact(shape):
    a, b, c = random(0, (3, 4)), random(1, (4, 5)), random(2, shape)
    on_device = jnp.asarray(c)
    assert_close(jc.addmm(on_device, a, b), c + a @ b)
    np.testing.assert_array_equal(on_device, c)


def test_addmm_of_one_array_three_times():
    a = random(0, (6, 6))
    assert_close(jax.jit(lambda x: jc.addmm(x, x, x), donate_argnums=0)(jnp.array(a)), a + a @ a)


@pytest.mark.parametrize("dtype", [np.complex64, np.float64])
def test_beta_of_zero_ignores_what_c_holds(dtype):
    a, b = random(0, (3, 4), dtype), random(1, (4, 2), dtype)
    c = np.array([np.nan, np.inf], dtype)
    assert_close(jc.addmm(c, a, b, beta=0), a @ b)
    assert_close(jax.jit(lambda beta: jc.addmm(c, a, b, beta=beta))(0.0), a @ b)
    assert not np.isfinite(jc.addmm(c, a, b, beta=1e-3)).any()


@pytest.mark.parametrize("shapes", SHAPES[:7], ids=str)
def test_a_nan_reaches_its_row_and_no_other(shapes):
    a, b = random(0, shapes[0]), random(1, shapes[1])
    a.flat[-1] = np.nan
    for result in on_every_route(lambda x, y: jc.adjoint(x) @ y, stored(a, "H"), b):
        np.testing.assert_array_equal(np.isnan(result), np.isnan(a @ b))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (np.complex64, np.complex128),
        (np.float64, np.complex64),
        (np.complex64, np.int32),
        (np.bool_, np.complex64),
        (jnp.bfloat16, np.complex64),
    ],
)
def test_dtypes_promote_as_in_jax(left, right):
    a, b = np.arange(6).reshape(2, 3).astype(left), np.arange(12).reshape(3, 4).astype(right)
    assert_close(jc.matmul(a, b), jnp.matmul(a, b))


def test_weak_types_and_32_bit_mode():
    weak, a = jnp.full((2, 2), 1j), random(0, (2, 2), np.complex64)
    assert_close(jc.matmul(weak, a), np.asarray(weak, a.dtype) @ a)
    assert_close(jc.matmul(weak, weak) * a, jnp.matmul(weak, weak) * a)
    assert jc.addmm(1, a, a, alpha=2.5, beta=1j).dtype == np.complex64
    jax.config.update("jax_enable_x64", False)
    try:
        double = a.astype(np.complex128)
        assert_product(jc.adjoint(double) @ double, a.conj().T, a)
    finally:
        jax.config.update("jax_enable_x64", True)


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.bool_])
def test_real_products_are_jax_numpys(dtype):
    a = (3 * random(0, (4, 4), np.float64)).astype(dtype)
    for ours, theirs in [(jc.matmul, jnp.matmul), (jc.dot, jnp.dot), (jc.vdot, jnp.vdot)]:
        np.testing.assert_array_equal(ours(a, a), theirs(a, a), strict=True)
    gram = np.asarray(jc.gram(a))
    assert gram.dtype == dtype
    np.testing.assert_allclose(gram, a.T @ a, rtol=1e-5)
    np.testing.assert_array_equal(gram, gram.T)


def test_concurrent_calls():
    devices = jax.devices(jnp.zeros(()).device.platform)

    def work(seed):
        shape = [(150, 150), (3000, 4, 4), (200, 16, 16)][seed % 3]
        a, b = random(seed, shape), random(seed + 1, shape)
        left, right = jax.device_put((a.conj(), b), devices[seed % len(devices)])
        for result in [jc.conj_view(left) @ right for _ in range(5)]:
            assert_product(result, a, b)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(12)))


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        (jc.matmul, [(2, 3), (4, 5)]),
        (jc.matmul, [(3,), (4,)]),
        (jc.matmul, [(), (4,)]),
        (jc.matmul, [(2, 3, 4), (5, 4, 3)]),
        (jc.mm, [(2, 3), (3,)]),
        (jc.bmm, [(1, 2, 3), (4, 3, 2)]),
        (jc.dot, [(2, 3), (5, 4, 3)]),
        (jc.vdot, [(2, 3), (5,)]),
        (jc.gram, [(3,)]),
    ],
)
@pytest.mark.parametrize("dtype", [np.complex64, np.float32])
def test_mismatched_shapes_are_named(op, shapes, dtype):
    with pytest.raises(ValueError, match=f"jaxcomplex.{op.__name__} ") as error:
        op(*(lazy(np.ones(shape, dtype), "H" if len(shape) > 1 else "C") for shape in shapes))
    assert all(str(shape) in str(error.value) for shape in shapes)


def test_other_bad_input_is_explained():
    a, b = np.ones((2, 3), complex), np.ones((3, 4), complex)
    with pytest.raises(ValueError, match=r"addmm.*\(2, 3\) and \(2, 3\)"):
        jc.addmm(0, a, a)
    with pytest.raises(ValueError, match=r"addmm.*\(2, 3\).*\(2, 4\)"):
        jc.addmm(a, a, b)
    with pytest.raises(ValueError, match=r"addmm.*\(1, 2, 4\).*\(2, 4\)"):
        jc.addmm(np.ones((1, 2, 4)), a, b)
    with pytest.raises(ValueError, match=r"addmm takes scalars.*\(4,\)"):
        jc.addmm(0, a, b, alpha=np.ones(4))
    with pytest.raises(ValueError, match="baddbmm takes two 3-D"):
        jc.baddbmm(0, a, b)
    with pytest.raises(TypeError, match=r"matmul.*list"):
        jc.matmul([[1j]], a)
