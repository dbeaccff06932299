"""Values and derivatives against mpmath, in every hazard zone."""

from fractions import Fraction

import jax
import numpy as np
import pytest
from mpmath import mp
from op_table import BY_NAME, DTYPES, OPS
from reference import along, exact, flushed, norm_error, slope_errors, value_errors
from zones import ZONES, join, operands

pytestmark = pytest.mark.device

POINTS = 24  # a zone; tools/accuracy.py tries many more

each_dtype = pytest.mark.parametrize("dtype", DTYPES)


def sample(op, dtype, count=POINTS):
    samples = [operands(op, zone, dtype, count) for zone in ZONES]
    return [np.concatenate(column) for column in zip(*samples, strict=True)]


def assert_within(bound, errors, columns):
    worst = int(np.argmax(errors))
    zone = list(ZONES)[worst * len(ZONES) // len(errors)]
    point = [column[worst] for column in columns]
    assert errors[worst] <= bound, f"{errors[worst]:.3g} ULP at {point!r}, in '{zone}'"


@pytest.mark.each("op")
@each_dtype
@pytest.mark.parametrize("op", OPS, ids=str)
def test_value(op, dtype):
    columns = sample(op, dtype)
    assert_within(op.bound.ulps, value_errors(op, *columns), columns)


@pytest.mark.each("op")
@each_dtype
@pytest.mark.parametrize("op", OPS, ids=str)
def test_first_derivative(op, dtype):
    columns = sample(op, dtype)
    assert_within(2, slope_errors(op, *columns), columns)


@each_dtype
@pytest.mark.parametrize("op", [op for op in OPS if op.holomorphic], ids=str)
def test_second_derivative_neither_cancels_nor_overflows(op, dtype):
    columns = sample(op, dtype, POINTS // 2)
    pairs = [(0, 0), (0, 1), (1, 1)][: 2 * op.inputs - 1]
    functions = [op.function, *(along(along(op.function, i), j) for i, j in pairs)]
    values, *seconds = map(np.asarray, jax.jit(lambda *xs: [f(*xs) for f in functions])(*columns))

    # These are XLA's own products of our results, and XLA flushes subnormal factors.
    info = np.finfo(dtype)
    smallest, largest = float(info.tiny) / float(info.eps), float(info.max) / 4
    errors, judged = np.zeros(len(values)), 0
    for i in np.flatnonzero(np.isfinite(values)):
        point = [column[i] for column in columns]
        factors = [*point, exact(op, op.value, *point), *exact(op, op.slopes, *point)]
        if not all(smallest < abs(factor) < largest for factor in factors):
            continue
        for second, truth in zip(seconds, exact(op, op.second, *point), strict=True):
            if smallest < abs(truth) < largest:
                errors[i] = max(errors[i], norm_error(second[i], flushed(truth, second[i])))
                judged += 1
    assert judged > len(values) / 20
    assert_within(32, errors, columns)


@each_dtype
def test_logaddexp_of_signed_terms_takes_the_right_side_of_its_cut(dtype):
    # Logarithms of negative numbers, of nearly equal size: their sum is a hair off the cut.
    rng = np.random.default_rng(0)
    sizes = rng.uniform(-1, 1, (2, 200)) * np.finfo(dtype).eps ** rng.uniform(0, 1.4, 200)
    phases = np.pi * rng.choice([-3, -1, 1, 3], (2, 200))
    assert value_errors(BY_NAME["logaddexp"], *join(sizes, phases, dtype)).max() <= 2


@each_dtype
def test_logaddexp_where_the_difference_of_its_terms_overflows(dtype):
    rng, largest = np.random.default_rng(0), float(np.finfo(dtype).max)
    opposite = rng.uniform(0.5, 1, (2, 30)) * largest * [[1], [-1]] * rng.choice([-1, 1], 30)
    small = rng.uniform(-2, 2, (2, 30))
    for x, y in ((small, opposite), (opposite, small)):
        assert value_errors(BY_NAME["logaddexp"], *join(x, y, dtype)).max() <= 2


@each_dtype
@pytest.mark.parametrize("name", ["exp", "expm1", "tanh", "sigmoid", "softplus", "log_cosh"])
def test_the_floats_that_are_nearest_to_far_quarter_turns(name, dtype):
    # Their numerators are the convergents of π/2, scaled by each power of two.
    precision, angles = np.finfo(dtype).nmant + 1, []
    with mp.workprec(300):
        for power in range(4, 40):
            unit = mp.ldexp(1, power - precision)
            ratio = Fraction(int(mp.ldexp(unit / (mp.pi / 2), 200)), 2**200)
            count = ratio.limit_denominator(2**precision).denominator
            angles += [float(count * unit), float(count * unit * 2)]
    y = np.array(angles)
    gap = np.array([float(abs(mp.sin(2 * mp.mpf(angle)))) for angle in angles])
    op, z = BY_NAME[name], join([0 * gap, gap, gap**2 / 2], y, dtype).ravel()
    assert_within(op.bound.ulps, value_errors(op, z), [z])
    assert_within(2, slope_errors(op, z), [z])
