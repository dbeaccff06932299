"""Zeros, infinities, NaNs and symmetry."""

import cmath
import itertools
from math import inf, nan

import mpmath
import numpy as np
import pytest
from op_table import BY_NAME, DTYPES, UNARY_COMPLEX
from reference import along, assert_same_bits
from special_table import ALL_OPS
from zones import hostile_operands, join, special_grid

import jaxcomplex as jc

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)


@pytest.mark.each("op")
@each_dtype
@pytest.mark.parametrize("op", [op for op in ALL_OPS if op.special], ids=str)
def test_special_values(op, dtype):
    points, expected = [], []
    for xs, ys, result in op.special:
        for x, y in itertools.product(np.atleast_1d(xs), np.atleast_1d(ys)):
            points.append(complex(x, y))
            value = result(y) if callable(result) else result
            expected.append(complex(*value) if isinstance(value, tuple) else value)
    actual = op.function(np.array(points, dtype))
    assert_same_bits(actual, np.array(expected, actual.dtype), points)


def times_i(z):
    return join(-z.imag, z.real, z.dtype)


@each_dtype
@pytest.mark.parametrize("name", ["sin", "tan", "asin", "atan", "cos"])
def test_circular_functions_are_the_hyperbolic_ones_turned(name, dtype):
    z = special_grid(dtype)
    turned = np.asarray(getattr(jc, name + "h")(times_i(z)))
    actual, expected = (
        np.asarray(getattr(jc, name)(z)),
        turned if name == "cos" else -times_i(turned),
    )
    assert_same_bits(actual[~np.isnan(z)], expected[~np.isnan(z)], z[~np.isnan(z)])
    np.testing.assert_array_equal(np.abs(actual.real), np.abs(expected.real))
    np.testing.assert_array_equal(np.abs(actual.imag), np.abs(expected.imag))


@each_dtype
@pytest.mark.parametrize("op", UNARY_COMPLEX, ids=str)
def test_symmetry_to_the_bit(op, dtype):
    (z,) = hostile_operands(op, dtype, 100)
    z = z[~np.isnan(z)]
    value = np.asarray(op.function(z))
    assert_same_bits(op.function(z.conj()), -value if op.name == "angle" else value.conj(), z)
    if op.parity:
        assert_same_bits(op.function(-z), value if op.parity > 0 else -value, z)


@each_dtype
def test_complex_keeps_every_bit(dtype):
    (z,) = hostile_operands(BY_NAME["exp"], dtype, 20)
    assert np.asarray(jc.complex(z.real, z.imag)).tobytes() == z.tobytes()


def test_polar_has_the_special_values_of_cmath_rect():
    grid = special_grid(np.complex128)
    radii, angles = grid.real, grid.imag
    for radius, angle, got in zip(radii, angles, np.asarray(jc.polar(radii, angles)), strict=True):
        try:
            expected = cmath.rect(radius, angle)
        except ValueError:
            expected = complex(inf if np.isinf(radius) else nan, nan)
        parts = [got.real, got.imag], [expected.real, expected.imag]
        np.testing.assert_allclose(*parts, rtol=3e-16, err_msg=f"{radius}, {angle}")
        signs = [np.signbit(pair) & ~np.isnan(pair) for pair in parts]
        np.testing.assert_array_equal(*signs, err_msg=f"{radius}, {angle}")


@each_dtype
def test_divide_follows_annex_g_on_infinities_and_zeros(dtype):
    z, w = np.meshgrid(special_grid(dtype), special_grid(dtype))
    quotient = np.asarray(jc.divide(z, w))
    assert np.isinf(quotient[np.isinf(z) & np.isfinite(w)]).all()
    assert (quotient[np.isfinite(z) & np.isinf(w)] == 0).all()
    assert np.isinf(quotient[np.isfinite(z) & (z != 0) & (w == 0)]).all()
    assert np.isnan(quotient[((z == 0) & (w == 0)) | (np.isinf(z) & np.isinf(w))]).all()
    assert np.signbit(jc.divide(dtype(complex(-4, -0.0)), dtype(2)).imag) == np.False_
    assert np.signbit(jc.divide(dtype(complex(4, -0.0)), dtype(2)).imag) == np.True_


@each_dtype
def test_a_quotient_of_an_infinity_is_the_limit(dtype):
    parts = [1.5, -1.5, 0.25, -3e7, 2e-8, 1e-30, -1e30]
    headings = [1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j]
    pairs = list(itertools.product(headings, itertools.product(parts, parts)))
    z = np.array(
        [complex(h.real * inf if h.real else 3, h.imag * inf if h.imag else -5) for h, _ in pairs],
        dtype,
    )
    w = np.array([complex(*own) for _, own in pairs], dtype)

    def limit(z, w):
        with mpmath.workprec(8000):
            far = [
                int(np.sign(x)) * mpmath.ldexp(1, 2000) if np.isinf(x) else x
                for x in (z.real, z.imag)
            ]
            return complex(mpmath.mpc(*far) / w)

    expected = np.array([limit(complex(a), complex(b)) for a, b in zip(z, w, strict=True)], dtype)
    np.testing.assert_array_equal(jc.divide(z, w), expected)


@each_dtype
def test_power_at_zero_and_infinity(dtype):
    assert (np.asarray(jc.power(special_grid(dtype), 0)) == 1).all()
    z, w, expected = np.array(
        [
            (0, 2, 0),
            (0, 0.5 + 3j, 0),
            (inf, 2, inf),
            (inf, 0.5, inf),
            (inf, -1.5, 0),
            (inf, -1 + 1j, 0),
            (0.5, inf, 0),
            (2, inf, inf),
            (1, inf, 1),
        ],
        dtype,
    ).T
    np.testing.assert_array_equal(jc.power(z, w), expected)
    assert np.isinf(jc.power(dtype(0), -1))


@each_dtype
def test_integer_powers_are_exact(dtype):
    for (a, b), n in itertools.product([(1, 1), (3, -2), (-2, 0), (0, 5), (-7, 4)], range(1, 8)):
        re, im = 1, 0
        for _ in range(n):
            re, im = re * a - im * b, re * b + im * a
        assert complex(jc.power(dtype(complex(a, b)), n)) == complex(re, im)
    assert complex(jc.power(dtype(1 + 1j), -6)) == 0.125j
    assert complex(jc.power(dtype(1j), 1023)) == -1j
    assert complex(jc.power(dtype(1 + 1j), 248)) == 2.0**124


@each_dtype
def test_logaddexp_ignores_an_empty_term(dtype):
    z = np.array([1 + 2j, -700 - 3j, complex(5, -0.0), inf], dtype)
    assert_same_bits(jc.logaddexp(z, dtype(-inf)), z)
    assert_same_bits(jc.logaddexp(dtype(-inf), z), z)


POLES = {"acos": 1, "asin": -1, "acosh": 1, "asinh": 1j, "atan": -1j, "atanh": 1, "log1p": -1}
POLES |= dict.fromkeys(["log", "log2", "log10", "sqrt", "rsqrt", "reciprocal"], 0)


@each_dtype
@pytest.mark.parametrize("name", POLES)
def test_poles_of_derivatives_stay_non_finite(name, dtype):
    assert not np.isfinite(along(getattr(jc, name), 0)(np.array(POLES[name], dtype)))


@each_dtype
@pytest.mark.parametrize("name", ["abs", "angle", "sign"])
def test_derivative_is_zero_at_zero(name, dtype):
    for unit in (1, 1j):
        first = along(getattr(jc, name), 0, unit)
        assert first(np.zeros((), dtype)) == 0
        assert along(first, 0, unit)(np.zeros((), dtype)) == 0
