"""`recurrence` and `linalg.chain`."""

import functools
import re

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from jax.test_util import check_grads
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES
from reference import assert_same_bits
from test_linalg import PAST_THE_KERNELS, random
from test_linalg_derivatives import assert_trees_close

import jaxcomplex as jc
from jaxcomplex.linalg import chain

pytestmark = pytest.mark.device


def whole(*shape, kind=complex):
    """Small enough that a few steps are exact."""
    z = random(*shape).round()
    return z if kind is complex else z.real


def in_a_loop(step, state, xs, reverse=False):
    """Every state, for steps along the first axis. It works on mpmath's numbers too."""
    states = [None] * len(xs[0])
    for t in range(len(states))[:: -1 if reverse else 1]:
        states[t] = state = step(state, *(x[t] for x in xs))
    return np.array(states)


def looped_recurrence(a, b, initial, axis=0, reverse=False):
    xs = [np.moveaxis(x, axis, 0) for x in np.broadcast_arrays(a, b)]
    return np.moveaxis(in_a_loop(lambda h, a, b: a * h + b, initial, xs, reverse), 0, axis)


def looped_chain(a, initial, reverse=False):
    return in_a_loop(lambda x, a: a @ x, initial, [a], reverse)


def exact(x):
    return np.vectorize(mp.mpc, "O")(np.asarray(x, complex))


@pytest.mark.each("shapes")
@pytest.mark.parametrize("kinds", ["ccc", "rcc", "crr", "rrc", "rrr"])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "shapes",
    [
        ((6,), (6,), (), 0),
        ((), (6, 37), (37,), 0),
        ((37,), (3, 6, 37), (3, 1), 1),
        ((5, 6), (1, 6), (5,), -1),
        ((6, 3, 1), (1, 1, 20), (20,), -3),
        ((2, 1, 1, 3), (2, 6, 17, 3), (), 1),
        ((6, 2100), (6, 2100), (), 0),
    ],
    ids=str,
)
def test_a_recurrence_broadcasts_along_any_axis(shapes, reverse, kinds):
    *shapes, axis = shapes
    given = [whole(*x, kind={"c": complex}.get(k)) for x, k in zip(shapes, kinds, strict=True)]
    actual = jc.recurrence(*given, axis=axis, reverse=reverse)
    assert_array_equal(actual, looped_recurrence(*given, axis, reverse), strict=True)


@pytest.mark.each("sizes")
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("batch", [(), (19,), (2, 9)], ids=str)
@pytest.mark.parametrize("sizes", [(1, 1), (2, 2), (3, 1), (9, 9), (4, 300), (17, 2)], ids=str)
def test_a_chain_along_any_axis(sizes, batch, reverse):
    n, k = sizes
    a, initial = whole(5, *batch, n, n), whole(*batch[1:], n, k)
    expected = looped_chain(a, initial, reverse)
    for axis in {0, len(batch)}:
        run = functools.partial(chain, np.moveaxis(a, 0, axis), initial, axis=axis, reverse=reverse)
        assert_array_equal(run(), expected[0 if reverse else -1], strict=True)
        assert_array_equal(run(cumulative=True), np.moveaxis(expected, 0, axis), strict=True)


def test_defaults_and_types():
    a = whole(2, 4, 3, 3).astype(np.complex64)
    assert_array_equal(chain(a), a[:, 3] @ a[:, 2] @ a[:, 1] @ a[:, 0], strict=True)
    assert_array_equal(chain(jc.adjoint(a), reverse=True), chain(a).conj().mT)
    assert chain(a.real).dtype == np.float32
    assert chain(a[0], whole(7, 3, 2), cumulative=True).shape == (7, 4, 3, 2)
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        h = jc.recurrence(0.5j, jnp.ones(3, np.float32))
    assert_array_equal(h, np.array([1, 1 + 0.5j, 0.75 + 0.5j], np.complex64), strict=True)
    assert_array_equal(jc.recurrence(1, np.arange(4)), [0, 1, 3, 6])


def test_empty_axes():
    for shape in ((0, 3), (3, 0)):
        value, slopes = jax.value_and_grad(lambda *xs: jc.recurrence(*xs).real.sum(), (0, 1, 2))(
            np.ones(shape[1:], complex), np.ones(shape, complex), 1j
        )
        assert value == 0 and not any(x.any() for x in slopes)
    initial = whole(2, 3)
    assert_array_equal(chain(np.ones((0, 2, 2)), initial), initial)
    assert chain(np.ones((0, 2, 2)), initial, cumulative=True).shape == (0, 2, 3)
    assert chain(np.ones((0, 4, 2, 2)), initial).shape == (0, 2, 3)
    check_grads(chain, (np.ones((0, 2, 2), complex), initial), order=1)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_error_is_no_larger_than_a_plain_loop_s(dtype):
    def errors(ours, plain, truth):
        return [float((abs(exact(x) - truth) ** 2).sum()) for x in (ours, plain)]

    a, b = (0.99 * np.exp(1j * random(300, 20).real)).astype(dtype), random(300, 20, dtype=dtype)
    truth = looped_recurrence(exact(a), exact(b), 0)
    ours, plain = errors(jc.recurrence(a, b), looped_recurrence(a, b, 0), truth)
    assert ours <= plain
    a, x = np.linalg.qr(random(30, 40, 3, 3))[0].astype(dtype), random(40, 3, 1, dtype=dtype)
    by_terms = in_a_loop(lambda x, a: (a[..., None] * x[:, None]).sum(-2), x, [a])[-1]
    ours, plain = errors(chain(a, x, axis=0), by_terms, looped_chain(exact(a), exact(x))[-1])
    assert ours <= plain


@pytest.mark.cpu
@pytest.mark.parametrize("dtype", DTYPES)
def test_bits_depend_on_the_sequence_alone(dtype, instruction_sets):
    def with_pull_back(function, *operands):
        result, pull_back = jax.vjp(function, *operands)
        return np.asarray(result), np.asarray(pull_back(result)[1])

    a, b = random(2, 150, 1003, dtype=dtype) / 2
    a[:, 1], b[1:, 1], a[70, 2] = 0.003j, 0, np.nan
    m, x = random(30, 67, 3, 3, dtype=dtype) / 2, random(67, 3, 2, dtype=dtype)
    along = functools.partial(chain, axis=0)
    alone = [with_pull_back(jc.recurrence, a[:, i], b[:, i]) for i in range(4)]
    chain_alone = with_pull_back(along, m[:, 5], x[5])
    for _ in instruction_sets:
        by_rows = with_pull_back(functools.partial(jc.recurrence, axis=1), a.T, b.T)
        for part, (wide, rows) in enumerate(
            zip(with_pull_back(jc.recurrence, a, b), by_rows, strict=True)
        ):
            assert_same_bits(wide, rows.T.copy())
            assert_same_bits(wide[:, :4], np.stack([own[part] for own in alone], 1))
        for actual, expected in zip(with_pull_back(along, m, x), chain_alone, strict=True):
            assert_same_bits(actual[5], expected)
        assert_same_bits(along(m, x)[5], chain_alone[0])


@pytest.mark.parametrize("width", [1, 32])
def test_a_nan_spreads_only_forward_and_a_decay_ends_at_zero(width):
    b = np.ones((9, width), complex)
    b[4, 0] = np.nan
    assert_array_equal(np.argwhere(np.isnan(jc.recurrence(0.5j, b))), [[t, 0] for t in range(4, 9)])
    a = np.full((2000, width), 0.9, np.complex64)
    for h in (jc.recurrence(a, 0, 1), chain(a[..., None, None], axis=0, cumulative=True)):
        assert h.real.ravel()[800 * width] > 0 and not h[830:].any()


def of_recurrence(a, b, initial, **options):
    return jc.recurrence(a, b, initial, axis=1, **options)


# Each has a function and its operands. Zeros and singular factors are among them.
CASES = {
    "recurrence": (of_recurrence, (whole(4, 5, 3), random(4, 5, 3), random(4, 3))),
    "reversed, with real operands": (
        functools.partial(of_recurrence, reverse=True),
        (random(4, 1, 3).real, random(4, 5, 1).real, random(4, 1)),
    ),
    "constant terms": (of_recurrence, (random(4, 5), random(4, 1), random(4).real)),
    "chain": (chain, (whole(4, 5, 2, 2) / 2, random(4, 2, 3))),
    "cumulative": (
        functools.partial(chain, axis=1, reverse=True, cumulative=True),
        (random(4, 3, 1, 2, 2), random(4, 2, 2, 1)),
    ),
    "large chain": (
        chain,
        (random(4, 3, *[PAST_THE_KERNELS] * 2) / 5, random(4, PAST_THE_KERNELS, 1)),
    ),
}


def with_gradient(function, count):
    return jax.value_and_grad(lambda *xs: (function(*xs).real ** 2).sum(), range(count))


@pytest.mark.parametrize("case", CASES)
def test_first_derivatives(case):
    function, operands = CASES[case]
    check_grads(function, operands, order=1, eps=1e-6)
    check_grads(lambda last: function(*operands[:-1], last), operands[-1:], order=1, eps=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_higher_derivatives_never_divide(case):
    function, operands = CASES[case]
    gradient = jax.jit(with_gradient(function, len(operands)))
    check_grads(gradient, operands, order=1, eps=1e-6)
    hessian = jax.jit(jax.grad(lambda *xs: gradient(*xs)[1][0].real.sum()))
    check_grads(hessian, operands, order=1, modes=["rev"], eps=1e-6)
    assert "divide" not in hessian.lower(*operands).as_text()


@pytest.mark.parametrize("case", CASES)
def test_vmap_and_linear_transpose(case):
    function, (first, *rest) = CASES[case]
    several, gradient = np.stack([first, first / 2], -1), with_gradient(function, 1)
    mapped = jax.vmap(lambda a: gradient(a, *rest), -1)(several)
    assert_trees_close(jax.tree.map(lambda x: x[1], mapped), gradient(first / 2, *rest))
    result, pull_back = jax.vjp(linear := functools.partial(function, first), *rest)
    assert_trees_close(jax.linear_transpose(linear, *rest)(result), pull_back(result))


@pytest.mark.cpu
@pytest.mark.each("kind")
@pytest.mark.parametrize("kind", ["Auto", "Explicit", "Manual"])
@pytest.mark.parametrize("case", CASES)
def test_a_sharded_batch(case, kind):
    function, operands = CASES[case]

    def run(*operands):
        result, pull_back = jax.vjp(function, *operands)
        return result, pull_back(result)

    expected, spec = run(*operands), PartitionSpec("x")
    mesh = jax.make_mesh((4,), ("x",), (AxisType.Auto if kind == "Auto" else AxisType.Explicit,))
    run = jax.shard_map(run, mesh=mesh, in_specs=spec, out_specs=spec) if kind == "Manual" else run
    with jax.set_mesh(mesh):
        operands = jax.device_put(operands, NamedSharding(mesh, spec))
        compiled = jax.jit(run).lower(*operands).compile()
        assert "all-" not in compiled.as_text()
        assert_trees_close(compiled(*operands), expected)


@pytest.mark.cpu
def test_sharding_after_the_stepped_axis():
    mesh, b = jax.make_mesh((4,), ("x",), (AxisType.Auto,)), whole(6, 8)
    sharded = jax.device_put(b, NamedSharding(mesh, PartitionSpec(None, "x")))
    compiled = jax.jit(lambda b: jc.recurrence(1j, b)).lower(sharded).compile()
    assert "all-" not in compiled.as_text()
    assert_array_equal(compiled(sharded), looped_recurrence(1j, b, 0))


@pytest.mark.cpu
@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
@pytest.mark.parametrize("platform", ["cpu", "tpu"])
@pytest.mark.parametrize("case", CASES)
def test_export_with_any_length_and_without_kernels(case, platform):
    function, operands = CASES[case]
    gradient = jax.jit(with_gradient(function, len(operands)))
    batch, steps = jax.export.symbolic_shape("b, t")
    shapes = [(batch, *(steps if n == 5 else n for n in x.shape[1:])) for x in operands]
    types = [
        jax.ShapeDtypeStruct(shape, x.dtype) for shape, x in zip(shapes, operands, strict=True)
    ]
    checks = [*jc.export_checks(), jax.export.DisabledSafetyCheck.platform()]
    exported = jax.export.export(gradient, platforms=[platform], disabled_checks=checks)(*types)
    assert_trees_close(exported.call(*operands), gradient(*operands))


@pytest.mark.cpu
@pytest.mark.parametrize("shape", [(512, 64), (64,)], ids=str)
def test_a_gradient_needs_one_temporary_array(shape):
    def pulled_back(a, b, cotangent):
        return jax.vjp(jc.recurrence, a, b)[1](cotangent)

    b = random(512, 64)
    compiled = jax.jit(pulled_back).lower(random(*shape), b, b).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 1.1 * b.nbytes
    assert compiled.as_text().count('custom_call_target="jaxcomplex_recurrence"') == 2


def test_bad_arguments_are_named():
    for shapes in (((3,), (4,), ()), ((3,), (3,), (3,)), ((3, 2), (3, 2), (3,))):
        with pytest.raises(
            ValueError, match=re.escape(f"{shapes[0]}, {shapes[1]} and {shapes[2]}")
        ):
            jc.recurrence(*map(np.ones, shapes))
    with pytest.raises(ValueError, match="recurrence cannot step along axis 0 of 0"):
        jc.recurrence(1j, 1)
    with pytest.raises(TypeError, match="static integer"):
        jc.recurrence(1j, np.ones(3), axis=0.0)
    with pytest.raises(ValueError, match=r"chain takes square"):
        chain(np.ones((4, 2, 3)))
    for shape, axis in (((2, 2), -3), ((2, 2, 2), -1)):
        with pytest.raises(ValueError, match=r"linalg\.chain .* axis"):
            chain(np.ones(shape), axis=axis)
    for shape in ((2,), (3, 2), (4, 2, 1)):
        with pytest.raises(ValueError, match=r"chain takes an initial .* \(3, 4, 2, 2\)"):
            chain(np.ones((3, 4, 2, 2)), np.ones(shape))
    assert_allclose(chain(np.ones((3, 4, 2, 2)), np.ones((3, 2, 1))), 16)
