"""The inverse circular and hyperbolic functions."""

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.wide import Factors, inverse, size
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops._portable import (
    first_quadrant,
    mirrored,
    odd,
    principal_sqrt,
    rotated,
    shifted,
    signed_like,
    times_i,
)

__all__ = [
    "acos",
    "acosh",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atanh",
]


@odd
def _portable_asin(z: Array) -> tuple[Array, Array]:
    # Two roots, since 1 - z² would overflow and cancel.
    return lax.asin(z), 1 / principal_sqrt(shifted(-z, 1)) / principal_sqrt(shifted(z, 1))


def _portable_acos(z: Array) -> tuple[Array, Array]:
    value = lax.acos(z)
    return lax.complex(value.real, jnp.copysign(value.imag, -z.imag)), -_portable_asin(z)[1]


@mirrored
def _portable_acosh(z: Array) -> tuple[Array, Array]:
    value, slope = _portable_acos(z)
    return times_i(value), times_i(slope)


def _portable_atanh(z: Array) -> tuple[Array, Array]:
    return signed_like(lax.atanh(first_quadrant(z)), z), 1 / (1 - z) / (1 + z)


def _arcsine_rule(sign: int) -> WideRule:
    return WideRule({(0, 0): lambda z, f, d: [z, d, d, d, sign]})


def _arctangent_rule(sign: int) -> WideRule:
    def far_slope(z: Array, f: Array, d: Array) -> Factors:
        over_z = inverse(jnp.where(size(z) < 2, 0, z))  # NaN beside the poles
        return [*over_z, *over_z, -sign]

    return WideRule({(0, 0): lambda z, f, d: [z, d, d, 2 * sign]}, first={0: far_slope})


ASIN = Op("asin", _portable_asin, _arcsine_rule(1), cost=1.7)
ACOS = Op("acos", _portable_acos, _arcsine_rule(1), cost=1.7)
ASINH = Op("asinh", rotated(_portable_asin), _arcsine_rule(-1), cost=1.7)
ACOSH = Op("acosh", _portable_acosh, _arcsine_rule(-1), cost=1.7)
ATANH = Op("atanh", _portable_atanh, _arctangent_rule(1), cost=1.2)
ATAN = Op("atan", rotated(_portable_atanh), _arctangent_rule(-1), cost=1.2)


@jitted
def acos(z: OperandLike, /) -> Array:
    """Inverse cosine, with real part in [0, π].

    Cut along the real axis outside [-1, 1]. Each component is within 1 ULP.

    >>> print(f"{jc.acos(complex(2, -0.0)):.4f}")
    0.0000+1.3170j
    """
    return ACOS.apply(jnp.acos, z)


@jitted
def asin(z: OperandLike, /) -> Array:
    """Inverse sine, with real part in [-π/2, π/2].

    Cut along the real axis outside [-1, 1]. Each component is within 1 ULP.

    >>> print(f"{jc.asin(complex(2, -0.0)):.4f}")
    1.5708-1.3170j
    """
    return ASIN.apply(jnp.asin, z)


@jitted
def atan(z: OperandLike, /) -> Array:
    """Inverse tangent, with real part in [-π/2, π/2].

    Cut along the imaginary axis outside [-i, i]. Each component is within 1 ULP.

    >>> print(f"{jc.atan(2j):.4f}")
    1.5708+0.5493j
    """
    return ATAN.apply(jnp.atan, z)


@jitted
def acosh(z: OperandLike, /) -> Array:
    """Inverse hyperbolic cosine, with real part ≥ 0 and imaginary part in [-π, π].

    Cut along the real axis left of 1. Each component is within 1 ULP.

    >>> print(f"{jc.acosh(complex(-2, -0.0)):.4f}")
    1.3170-3.1416j
    """
    return ACOSH.apply(jnp.acosh, z)


@jitted
def asinh(z: OperandLike, /) -> Array:
    """Inverse hyperbolic sine, with imaginary part in [-π/2, π/2].

    Cut along the imaginary axis outside [-i, i]. Each component is within 1 ULP.

    >>> print(f"{jc.asinh(complex(-0.0, 2)):.4f}")
    -1.3170+1.5708j
    """
    return ASINH.apply(jnp.asinh, z)


@jitted
def atanh(z: OperandLike, /) -> Array:
    """Inverse hyperbolic tangent, with imaginary part in [-π/2, π/2].

    Cut along the real axis outside [-1, 1]. Each component is within 1 ULP.

    >>> print(f"{jc.atanh(2 + 0j):.4f}")
    0.5493+1.5708j
    """
    return ATANH.apply(jnp.atanh, z)


arccos, arcsin, arctan, arccosh, arcsinh, arctanh = acos, asin, atan, acosh, asinh, atanh
