"""The exponential, circular and hyperbolic functions."""

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.rules import (
    derivative_is,
    second_derivative_is,
)
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops._portable import (
    rotated,
)

__all__ = ["cos", "cosh", "exp", "expm1", "sin", "sinh", "tan", "tanh"]


def _portable_tanh(z: Array) -> tuple[Array, Array]:
    # 1 / cosh² z through exp(-|z|), which cannot overflow: 1 - tanh² z would cancel.
    decay = lax.exp(jnp.where(z.real < 0, z, -z))
    return lax.tanh(z), jnp.square(2 * decay / (1 + decay * decay))


EXP = Op("exp", lambda z: [lax.exp(z)], derivative_is(lambda z, f: f), cost=1.1)
EXPM1 = Op(
    "expm1", lambda z: (lax.expm1(z), lax.exp(z)), second_derivative_is(lambda z, f, d: d), cost=1.6
)
SIN = Op(
    "sin", lambda z: (lax.sin(z), lax.cos(z)), second_derivative_is(lambda z, f, d: -f), cost=1.3
)
COS = Op(
    "cos", lambda z: (lax.cos(z), -lax.sin(z)), second_derivative_is(lambda z, f, d: -f), cost=1.3
)
SINH = Op(
    "sinh", lambda z: (lax.sinh(z), lax.cosh(z)), second_derivative_is(lambda z, f, d: f), cost=1.3
)
COSH = Op(
    "cosh", lambda z: (lax.cosh(z), lax.sinh(z)), second_derivative_is(lambda z, f, d: f), cost=1.3
)
TANH = Op("tanh", _portable_tanh, second_derivative_is(lambda z, f, d: f * d * -2), cost=1.6)
TAN = Op("tan", rotated(_portable_tanh), second_derivative_is(lambda z, f, d: f * d * 2), cost=1.7)


@jitted
def exp(z: OperandLike, /) -> Array:
    """The exponential function, accurate for an imaginary part of any size.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.exp(1 + 1j):.4f}")
    1.4687+2.2874j
    """
    return EXP.apply(jnp.exp, z)


@jitted
def expm1(z: OperandLike, /) -> Array:
    """exp(z) - 1, accurate for tiny z.

    No cut. Each component is within 1 ULP, except that where the real part is under 1/16 of the
    imaginary part, the result is within 1 ULP in norm.

    >>> print(f"{jc.expm1(-20 + 1j):.4g}")
    -1+1.734e-09j
    """
    return EXPM1.apply(jnp.expm1, z)


@jitted
def sin(z: OperandLike, /) -> Array:
    """Sine.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.sin(1 + 1j):.4f}")
    1.2985+0.6350j
    """
    return SIN.apply(jnp.sin, z)


@jitted
def cos(z: OperandLike, /) -> Array:
    """Cosine.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.cos(1 + 1j):.4f}")
    0.8337-0.9889j
    """
    return COS.apply(jnp.cos, z)


@jitted
def tan(z: OperandLike, /) -> Array:
    """Tangent.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.tan(1 + 1j):.4f}")
    0.2718+1.0839j
    """
    return TAN.apply(jnp.tan, z)


@jitted
def sinh(z: OperandLike, /) -> Array:
    """Hyperbolic sine.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.sinh(1e-6 + 1e-6j):.4g}")
    1e-06+1e-06j
    """
    return SINH.apply(jnp.sinh, z)


@jitted
def cosh(z: OperandLike, /) -> Array:
    """Hyperbolic cosine.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.cosh(1e-20 + 1j):.4g}")
    0.5403+8.415e-21j
    """
    return COSH.apply(jnp.cosh, z)


@jitted
def tanh(z: OperandLike, /) -> Array:
    """Hyperbolic tangent. Its derivative stays accurate where it saturates.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.tanh(1 + 1j):.4f}")
    1.0839+0.2718j
    """
    return TANH.apply(jnp.tanh, z)
