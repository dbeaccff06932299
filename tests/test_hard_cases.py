"""Inputs of kinds that have gone wrong, here or elsewhere. Right values are from MPC or mpmath."""

from math import inf, nan

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from reference import along, assert_same_bits

import jaxcomplex as jc

pytestmark = pytest.mark.device

c64, c128 = np.complex64, np.complex128

VALUES = [
    (jc.acos, c128(complex(2, -0.0)), 1.31695789692482j),
    (jc.asin, c128(complex(2, -0.0)), 1.5707963267949 - 1.31695789692482j),
    (jc.acosh, c128(complex(-2, -0.0)), 1.31695789692482 - 3.14159265358979j),
    (jc.asinh, c128(complex(-0.0, 2)), -1.31695789692482 + 1.5707963267949j),
    (jc.log1p, c128(1e-18 + 1e-18j), 1e-18 + 1e-18j),
    (jc.log1p, c128(-5e-9 + 1e-4j), 1.25000003746046e-17 + 0.000100000000166667j),
    (jc.log1p, c64(5e19), 45.35855),
    (jc.sqrt, c128(complex(-1, -0.0)), -1j),
    (jc.log, c64(1e-40), -92.10341),
    (jc.sinh, c64(1e-6 + 1e-6j), 1e-6 + 1e-6j),
    (jc.cosh, c128(1e-20 + 1j), 0.54030230586814 + 8.41470984807896e-21j),
    (jc.expm1, c64(-20 + 1j), -1 + 1.734401e-9j),
    (jc.expm1, c128(710 + 0.8j), 1.55643914223132e308 + 1.60256975254376e308j),
    (jc.softplus, c64(-20 + 1j), 1.113646e-9 + 1.734401e-9j),
    (jc.log_cosh, c64(100 + 1j), 99.30685 + 1j),
    (jc.log_cosh, c64(1e-4 + 2e-4j), -1.5e-8 + 2e-8j),
    (lambda z: jc.power(z, 1025), c128(-1.001 + 1e-32j), -2.78566839116011 + 2.8524576432958e-29j),
    (
        lambda z: jc.logaddexp(z, 1 - 1e308j),
        c128(1e308j),
        1.2250906818178368 - 2.9107119066534254j,
    ),
]
DERIVATIVES = [
    (jc.asin, c128(2), 0.577350269189626j),
    (jc.acos, c128(2), -0.577350269189626j),
    (jc.acosh, c128(-0.75 - 0.125j), -0.278339362843336 + 1.40062013419017j),
    (jc.asin, c64(1e22 + 1e22j), 5e-23 + 5e-23j),
    (jc.tanh, c64(10 + 1j), -3.43097e-9 - 7.496807e-9j),
    (jc.sigmoid, c128(40 + 1j), 2.29539560027877e-18 - 3.57486683901303e-18j),
    (jc.exprel, c64(-0.0005), 0.4998334),
    (lambda z: jc.log(jc.reciprocal(z)), c64(1e-20 + 1e-20j), -5e19 + 5e19j),
    (lambda z: jc.log(jc.reciprocal(z)), c64(1e20 + 1e20j), -5e-21 + 5e-21j),
    (lambda w: jnp.where(False, jc.divide(1, w), 0), c64(1e-20), 0),
    (jax.grad(lambda z: jc.power(z, 3), holomorphic=True), c64(1e-25), 6e-25),
]


def assert_to_the_digits_given(actual, expected):
    rtol = 1e-6 if actual.dtype == c64 else 1e-14
    actual = complex(actual)
    np.testing.assert_allclose(
        [actual.real, actual.imag], [expected.real, expected.imag], rtol=rtol
    )


@pytest.mark.each("z")
@pytest.mark.parametrize(("function", "z", "expected"), VALUES)
def test_value(function, z, expected):
    assert_to_the_digits_given(function(z), expected)


@pytest.mark.each("z")
@pytest.mark.parametrize(("function", "z", "expected"), DERIVATIVES)
def test_derivative(function, z, expected):
    assert_to_the_digits_given(jax.grad(function, holomorphic=True)(z), expected)


def test_expressions_that_give_nan_elsewhere():
    assert_same_bits(jc.complex(0, inf), c128(complex(0, inf)))
    assert jc.divide(c64(3e38 + 3e38j), c64(3e38 + 3e38j)) == 1
    assert jc.power(0j, 1 - 1j) == 0
    assert_same_bits(jc.tanh(complex(0, inf)), c128(complex(0, nan)))
    assert_same_bits(jc.expm1(complex(-inf, inf)), c128(-1))
    assert jc.logaddexp(complex(-inf, 0), complex(-inf, 0)) == -inf


def test_derivatives_that_give_nan_elsewhere():
    assert jax.grad(lambda z: jc.power(z, 0.0), holomorphic=True)(0j) == 0
    assert jax.grad(lambda z: 0 * jc.angle(z))(0j) == 0
    hessian = jax.hessian(lambda v: jc.abs2(jc.complex(v[0], v[1])))(np.zeros(2))
    np.testing.assert_array_equal(hessian, 2 * np.eye(2))


@pytest.mark.parametrize(
    ("function", "derivatives"),
    [
        (jc.exprel, [1, 1 / 2, 1 / 3, 1 / 4]),
        (jc.sinc, [1, 0, -(np.pi**2) / 3, 0]),
        (lambda z: jc.power(z, 0), [1, 0, 0, 0]),
        (lambda z: jc.power(z, 1), [0, 1, 0, 0]),
        (lambda z: jc.power(z, 2), [0, 0, 2, 0]),
        (lambda z: jc.power(z, 3), [0, 0, 0, 6]),
    ],
)
@pytest.mark.long
def test_smooth_through_zero(function, derivatives):
    forward = backward = function
    for expected in derivatives:
        np.testing.assert_allclose([forward(0j), backward(0j)], expected, rtol=1e-15)
        forward, backward = along(forward, 0), jax.grad(backward, holomorphic=True)


@pytest.mark.parametrize("outer", [jax.jacfwd, jax.jacrev])
@pytest.mark.parametrize("inner", [jax.jacfwd, jax.jacrev])
def test_sign_is_flat_along_the_real_axis(outer, inner):
    assert outer(inner(lambda x: jc.sign(x + 0j).real))(np.float32(1e-20)) == 0
