"""A derivative that is out of range by itself must not spoil its product with the tangents."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from mpmath import mp
from op_table import DTYPES, OPS
from reference import directions, exact, flushed, norm_error
from zones import operands

import jaxcomplex as jc
from jaxcomplex._runtime.compat import enable_x64

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
ZONES = ["whole range", "huge", "wide", "far on the axes", "overflow edge"]
# Their slopes are simple enough to be right wherever the value is, whatever JAX does.
ALGEBRAIC = [
    "atan",
    "atanh",
    "log",
    "log2",
    "log10",
    "log1p",
    "sqrt",
    "rsqrt",
    "reciprocal",
    "divide",
]


def sample(op, dtype):
    samples = [operands(op, zone, dtype, 16) for zone in ZONES]
    return [np.concatenate(column) for column in zip(*samples, strict=True)]


def is_comfortable(x, info):
    return float(info.tiny) / float(info.eps) < abs(x) < float(info.max) / 16


def offsetting(truths, order, dtype):
    """Tangents that bring the derivatives as near to 1 as they can."""
    limit = np.finfo(dtype).maxexp - 8
    powers = [np.clip(-float(mp.log(abs(x) or 1, 2)) / order, -limit, limit) for x in truths]
    return (np.exp2(np.round(powers)) * (0.5 + 0.75j)).astype(dtype)


def directional(function, index, tangent, reverse):
    def derivative(*args):
        def partial(x):
            return function(*args[:index], x, *args[index + 1 :])

        if reverse:
            return jax.vjp(partial, args[index])[1](tangent)[0]
        return jax.jvp(partial, (args[index],), (tangent,))[1]

    return derivative


@each_dtype
@pytest.mark.parametrize("op", [op for op in OPS if op.holomorphic], ids=str)
def test_right_wherever_jax_is(op, dtype):
    columns, info = sample(op, dtype), np.finfo(dtype)
    points = list(zip(*columns, strict=True))
    seconds = zip(*(exact(op, op.second, *point) for point in points), strict=True)
    slopes = zip(*(exact(op, op.slopes, *point) for point in points), strict=True)
    cases = [((index,), truths) for (index, _), truths in zip(directions(op), slopes, strict=True)]
    cases += zip([(0, 0), (0, 1), (1, 1)], seconds, strict=False)
    tangents = [offsetting(truths, len(by), dtype) for by, truths in cases]

    @jax.jit
    def derivatives(columns, tangents):
        def of(function, by, tangent, reverse):
            for index in by:
                function = directional(function, index, tangent, reverse)
            return function(*columns)

        functions = [op.function] + [op.on_real or op.written_in(jnp)] * (op.name not in ALGEBRAIC)
        return [
            [[of(f, by, t, reverse) for f in functions] for reverse in (False, True)]
            for (by, _), t in zip(cases, tangents, strict=True)
        ]

    results = jax.device_get(derivatives(columns, tangents))
    values, compared = np.asarray(op.function(*columns)), 0
    for (by, truths), tangent, modes in zip(cases, tangents, results, strict=True):
        for i, (ours, *theirs) in itertools.product(range(len(points)), modes):
            truth = truths[i] * mp.mpc(complex(tangent[i])) ** len(by)
            if not is_comfortable(truth, info) or not np.isfinite(values[i]):
                continue
            if theirs:
                applies = norm_error(theirs[0][i], truth) < 32
            else:
                applies = all(abs(x) >= info.tiny for x in (values[i], *points[i]))
            if applies:
                compared += 1
                error = norm_error(ours[i], flushed(truth, ours[i]))
                assert error <= 64, (by, points[i], tangent[i], ours[i], truth)
    assert compared > 10


@each_dtype
@pytest.mark.parametrize(
    "op", [jc.reciprocal, jc.rsqrt, lambda z: jc.divide(1, z), lambda z: jc.power(z, -1)]
)
def test_a_masked_branch_adds_nothing_though_its_slope_overflows(op, dtype):
    z = dtype(np.finfo(dtype).tiny * (64 + 32j))
    gradient = jax.grad(lambda z: jnp.where(False, op(z), z * z * 0 + z), holomorphic=True)
    assert gradient(z) == 1
    assert jax.grad(gradient, holomorphic=True)(z) == 0


@each_dtype
@pytest.mark.parametrize("name", ["abs", "angle", "sign"])
def test_second_derivatives_that_are_not_holomorphic_scale_with_the_input(name, dtype):
    function, z, t = getattr(jc, name), dtype(0.75 - 1.25j), dtype(0.5 + 1j)

    @jax.jit
    def second(scale):
        def first(x):
            return jax.jvp(function, (x,), (t * scale,))[1]

        return jax.jvp(first, (z * scale,), (t * scale,))[1] / (scale if name == "abs" else 1)

    with mp.workprec(200):
        formula = next(op.value for op in OPS if op.name == name)
        truth = mp.diff(lambda h: formula(complex(z) + h * complex(t)), 0, 2)
    for power in (-0.8, 0, 0.8):
        scale = np.finfo(dtype).dtype.type(2.0 ** round(power * np.finfo(dtype).maxexp))
        assert norm_error(np.asarray(second(scale)), truth) <= 32


def test_the_rules_keep_double_precision_after_its_scope_has_ended():
    def loss(z):
        with enable_x64(True):
            tiny = jc.divide(z.astype(np.complex128), 1e200)
            return jc.log(jc.reciprocal(tiny)).astype(np.complex64)

    with enable_x64(False):
        slope = jax.jit(jax.grad(loss, holomorphic=True))(np.complex64(2))
    assert slope == -0.5
