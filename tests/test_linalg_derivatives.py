"""jaxcomplex.linalg under JAX's transformations."""

import functools
import re

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from jax.test_util import check_grads
from matrix_cases import normal
from mpmath import mp
from numpy.testing import assert_allclose
from op_table import DTYPES
from test_linalg import PAST_THE_KERNELS, assert_near, random

import jaxcomplex as jc
from jaxcomplex import linalg

pytestmark = pytest.mark.device

# Each is a function of one array. Some also make their other arguments from it.
CASES = {
    "solve": lambda a: linalg.solve(a, a[..., :2] ** 2),
    "solve, one vector": lambda a: linalg.solve(a, a.sum(range(a.ndim - 1))),
    "inv": linalg.inv,
    "det": linalg.det,
    "slogdet": linalg.slogdet,
    "eigh": linalg.eigh,
    "eigh, upper": lambda a: linalg.eigh(a, "U", False),
    "eigh, subset": lambda a: linalg.eigh(a, subset_by_index=(1, 3)),
    "eigvalsh": linalg.eigvalsh,
    "eigvalsh, lower": lambda a: linalg.eigvalsh(a, symmetrize_input=False),
    "expm": linalg.expm,
    "funmh": lambda a: linalg.funmh(a, lambda w: jnp.exp(-1j * w * a.real.mean())),
}


def well_behaved(*shape):
    return random(*shape) / shape[-1] + np.diag(np.linspace(0.5, 1.5, shape[-1]))


def with_gradient(function):
    def loss(a):
        return sum((x.real**3).sum() for x in jax.tree.leaves(function(a)))

    return jax.value_and_grad(loss)


def assert_trees_close(actual, expected):
    for got, wanted in zip(*map(jax.tree.leaves, (actual, expected)), strict=True):
        assert_allclose(got, wanted, rtol=1e-10, atol=1e-11, equal_nan=False, strict=True)


def along(function, a, direction, order):
    """The derivative of this order along a line, with reverse and forward mode in turn."""

    def on_line(t):
        result = function(a + t * direction)
        return jnp.stack([result.real, result.imag])

    for i in range(order):
        on_line = (jax.jacfwd if i % 2 else jax.jacrev)(on_line)
    re, im = np.asarray(jax.jit(on_line)(np.zeros((), a.real.dtype)))
    return re + 1j * im


def exactly_along(function, a, direction, order):
    """By differences, with digits to spare."""
    with mp.workdps(120):
        step, start, line = mp.mpf(10) ** -22, mp.matrix(a.tolist()), mp.matrix(direction.tolist())
        terms = (
            function(start + line * (step * (mp.mpf(order) / 2 - i)))
            * (-1) ** i
            * mp.binomial(order, i)
            for i in range(order + 1)
        )
        result = functools.reduce(lambda x, y: x + y, terms) / step**order
        return np.array(result.tolist() if isinstance(result, mp.matrix) else result, complex)


def exact_function(f):
    def of_matrix(a):
        w, v = mp.eighe(a)
        return v * mp.diag([f(x) for x in w]) * v.H

    return of_matrix


def hermitian(n):
    return random(n, n) + random(n, n).conj().T


def with_spectrum(values):
    q = np.linalg.qr(normal(np.random.default_rng(1), len(values), len(values)))[0]
    a = q * np.array(values) @ q.conj().T
    return (a + a.conj().T) / 2


@pytest.mark.parametrize("n", [3, PAST_THE_KERNELS])
@pytest.mark.parametrize("case", CASES)
def test_first_derivatives(case, n):
    check_grads(jax.jit(CASES[case]), [well_behaved(2, n, n)], order=1, eps=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_second_derivatives(case):
    check_grads(jax.jit(CASES[case]), [well_behaved(2, 3, 3)], order=2, eps=1e-6)


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(
    ("ours", "exact"),
    [
        (linalg.inv, lambda a: a**-1),
        (lambda a: linalg.solve(a, a.mT), lambda a: a**-1 * a.T),
        (lambda a: linalg.slogdet(a).logabsdet, lambda a: mp.log(abs(mp.det(a)))),
        (lambda a: linalg.eigvalsh(a)[1], lambda a: mp.eighe((a + a.H) / 2)[0][1]),
        (linalg.expm, mp.expm),
    ],
    ids=["inv", "solve", "slogdet", "eigvalsh", "expm"],
)
def test_derivatives_match_mpmath(ours, exact, order):
    line = 2 * random(3, 3), 1e3 * random(2, 3, 3)[0], order
    assert_near(along(ours, *line), exactly_along(exact, *line), 100)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [4, PAST_THE_KERNELS])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_determinant_s_derivatives_hold_at_any_rank(order, n, dtype):
    whole = (2 * random(2, n, n)).round()
    low_ranks = [whole[0, :, k:] @ whole[1, k:] / n for k in range(1, order + 1)]
    zero_column = whole[0] * (np.arange(n) > 0)
    batch = np.array([*low_ranks[-2:], zero_column, 2 * np.eye(n, k=1), whole[1] / 2], dtype)
    direction = random(n, n, dtype=dtype)
    for a, actual in zip(batch, along(linalg.det, batch, direction, order), strict=True):
        # The sum over a direction's entries cancels in part.
        assert_near(actual, exactly_along(mp.det, a, direction, order), 100 * n**2)


@pytest.mark.long
def test_a_determinant_s_hard_cases():
    slope = jax.grad(linalg.det, holomorphic=True)
    assert_near(slope(np.diag([0, 1, 2, 3j])), np.diag([6j, 0, 0, 0]), 0)
    assert_near(slope(np.zeros((1, 1), complex)), np.ones((1, 1)), 0)
    assert_near(along(linalg.det, np.diag([1, 2, 3j, 0]), np.eye(4), 2), 4 + 18j, 10)
    graded = np.diag([1e-30, 1e30, 1j, 0])
    assert_near(along(linalg.det, graded, np.diag([1e-30, 0, 0, 1]), 2), 2j, 200)


@pytest.mark.parametrize(
    ("ours", "exact"),
    [
        (jnp.sqrt, mp.sqrt),
        (jnp.log, mp.log),
        (lambda w: jc.cis(-7 * w), lambda w: mp.expj(-7 * w)),
        (
            lambda w: 1e3 + jax.nn.sigmoid(9 * (1 - w)),
            lambda w: 1e3 + 1 / (1 + mp.exp(9 * (w - 1))),
        ),
    ],
    ids=["sqrt", "log", "phase", "step"],
)
@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_funmh_is_right_however_close_its_eigenvalues(order, ours, exact):
    function = jax.jit(lambda a: linalg.funmh(a, ours))
    batch = np.array([with_spectrum([0.5, 0.5 + x, 2]) for x in (0, 1e-13, 1e-8, 1e-4, 0.02, 0.4)])
    actual = along(function, batch, hermitian(3), order)
    for a, got in zip(batch, actual, strict=True):
        expected = exactly_along(exact_function(exact), a, hermitian(3), order)
        assert_near(got, expected, 100 * 30**order)


@pytest.mark.parametrize("n", [2, PAST_THE_KERNELS])
@pytest.mark.long
def test_funmh_at_a_multiple_of_the_identity(n):
    root = functools.partial(linalg.funmh, func=jnp.sqrt)
    assert_near(jax.jvp(root, [np.eye(n) / 2 + 0j], [hermitian(n)])[1], hermitian(n) / 2**0.5, 8)


def test_funmh_differentiates_what_its_function_closes_over():
    def evolved(method, t, a):
        return (method(t, (a + a.conj().T) / 2) * random(3, 3)).sum().real

    by_funmh = functools.partial(evolved, lambda t, h: linalg.funmh(h, lambda w: jc.cis(-t * w)))
    by_expm = functools.partial(evolved, lambda t, h: linalg.expm(-1j * t * h))
    a, times = with_spectrum([1, 1, 3]), np.array([0, 0.7])

    def mixed(f):
        slope = jax.grad(f, 0)
        return jax.jit(jax.vmap(jax.value_and_grad(slope, (0, 1)), (0, None)))(times, a)

    assert_trees_close(mixed(by_funmh), mixed(by_expm))


@pytest.mark.each("order")
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.long
def test_a_subset_s_derivatives_ignore_other_repeats(order):
    def weight(a):
        return jc.abs2(linalg.eigh(a, subset_by_index=(2, 3)).eigenvectors[0, 0])

    for a in (np.diag([4, 1, 1]) + 0j, with_spectrum([1, 1, 4])):
        expected = exactly_along(lambda a: abs(mp.eighe(a)[1][0, 2]) ** 2, a, hermitian(3), order)
        assert_allclose(along(weight, a, hermitian(3), order), expected, atol=1e-13)


def test_repeated_eigenvalues():
    """Rounding parts them, yet their vectors have no derivative. Symmetric functions have one."""
    a = with_spectrum([1, 1, 4])
    _, (_, dv) = jax.jvp(linalg.eigh, [a], [hermitian(3)])
    assert np.isnan(dv[:, :2]).all() and np.isfinite(dv[:, 2]).all()
    for values in (linalg.eigvalsh, lambda a: linalg.eigh(a)[0]):
        assert_near(jax.grad(lambda a, f=values: (f(a) ** 2).sum())(a), 2 * a.T, 20)


def test_an_exponential_s_gradient_is_one_call_that_keeps_only_the_input():
    a = jnp.asarray(random(5, 3, 3))
    result, pull_back = jax.vjp(linalg.expm, a)
    assert [x.shape for x in jax.tree.leaves(pull_back)] == [a.shape]
    text = jax.jit(pull_back).lower(result).as_text()
    assert re.findall(r"custom_call @(\w+)", text) == ["jaxcomplex_expm_frechet"]


@pytest.mark.parametrize("case", CASES)
def test_vmap_scan_and_checkpoint(case):
    function, a = with_gradient(jax.checkpoint(CASES[case])), well_behaved(4, 3, 3)
    mapped = jax.jit(jax.vmap(function, 2))(np.moveaxis(a, 0, 2))
    assert_trees_close(mapped, jax.lax.map(function, a))


@pytest.mark.cpu
@pytest.mark.parametrize(
    ("kind", "n"), [("Auto", 3), ("Explicit", 3), ("Manual", 3), ("Explicit", PAST_THE_KERNELS)]
)
@pytest.mark.parametrize("case", CASES)
def test_a_sharded_batch(case, kind, n):
    function, a = jax.vmap(with_gradient(CASES[case])), well_behaved(8, n, n)
    expected = jax.jit(function)(a)
    mesh = jax.make_mesh((4,), ("x",), (AxisType.Auto if kind == "Auto" else AxisType.Explicit,))
    spec = PartitionSpec("x")
    if kind == "Manual":
        function = jax.shard_map(function, mesh=mesh, in_specs=spec, out_specs=spec)
    with jax.set_mesh(mesh):
        a = jax.device_put(a, NamedSharding(mesh, spec))
        compiled = jax.jit(function).lower(a).compile()
        # XLA does gather in the branch that only a large singular matrix takes, for det's slope.
        gathers = [line for line in compiled.as_text().splitlines() if " all-gather(" in line]
        assert [line for line in gathers if case != "det" or "/cond/" not in line] == []
        assert_trees_close(compiled(a), expected)


@pytest.mark.cpu
@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
@pytest.mark.parametrize("case", CASES)
def test_export_with_any_batch(case):
    function, a = jax.jit(with_gradient(CASES[case])), well_behaved(5, 3, 3)
    given = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 3, 3"), a.dtype)
    export = jax.export.export(
        function, platforms=["cpu", "tpu"], disabled_checks=jc.export_checks()
    )
    assert_trees_close(jax.export.deserialize(export(given).serialize()).call(a), function(a))
