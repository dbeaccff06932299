"""Square roots."""

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted, on_floats
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops._portable import (
    principal_sqrt,
)

__all__ = ["rsqrt", "sqrt"]


def _portable_sqrt(z: Array) -> tuple[Array, Array]:
    root = principal_sqrt(z)
    return root, 0.5 / root


def _portable_rsqrt(z: Array) -> tuple[Array, Array]:
    value = 1 / principal_sqrt(z)
    return value, -0.5 * value / z


SQRT = Op("sqrt", _portable_sqrt, WideRule({(0, 0): lambda z, f, d: [d, d, d, -2]}), cost=0.6)
RSQRT = Op(
    "rsqrt",
    _portable_rsqrt,
    WideRule(
        {(0, 0): lambda z, f, d: [f, f, f, f, f, 0.75]}, first={0: lambda z, f, d: [f, f, f, -0.5]}
    ),
    cost=0.9,
)


@jitted
def sqrt(z: OperandLike, /) -> Array:
    """Square root, with real part ≥ 0.

    Cut along the negative real axis. Each component is within 1 ULP.

    >>> print(f"{jc.sqrt(complex(-1, -0.0)):.4f}")
    0.0000-1.0000j
    """
    return SQRT.apply(jnp.sqrt, z)


@jitted
def rsqrt(z: OperandLike, /) -> Array:
    """1 / sqrt(z). Real input goes to `jax.lax.rsqrt`.

    Cut along the negative real axis. Each component is within 1 ULP.

    >>> print(f"{jc.rsqrt(3 + 4j):.4f}")
    0.4000-0.2000j
    """
    return RSQRT.apply(on_floats(lax.rsqrt), z)
