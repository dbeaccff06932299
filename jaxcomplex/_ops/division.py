"""Quotients."""

from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.interpreters import ad

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.wide import lifted
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike

__all__ = ["divide", "reciprocal"]


def _portable_divide(z: Array, w: Array) -> tuple[Array, Array, Array]:
    z, w = jnp.broadcast_arrays(z, w)
    return z / w, 1 / w, -z / w / w


def _numerator_cotangent(ct: Array, index: int, z: Any, w: Any) -> Array | None:
    return None if ad.is_undefined_primal(w) else DIVIDE(ct, w)


RECIPROCAL = Op(
    "reciprocal",
    lambda z: (1 / z, -1 / z / z),
    WideRule({(0, 0): lambda z, f, d: [f, f, f, 2]}, first={0: lambda z, f, d: [f, -f]}),
    cost=0.6,
)
DIVIDE = Op(
    "divide",
    _portable_divide,
    WideRule(
        {
            (0, 1): lambda z, w, f, by_z, by_w: [by_z, by_z, -1],
            (1, 1): lambda z, w, f, by_z, by_w: [z, by_z, by_z, by_z, 2],
        },
        first={
            0: lambda z, w, f, by_z, by_w: lifted(by_z),
            1: lambda z, w, f, by_z, by_w: [*lifted(by_z), -z, *lifted(by_z)],
        },
        also_read={1: [0]},
    ),
    cost=1.4,
    transpose=_numerator_cotangent,
    linear_in_first=True,
)


@jitted
def reciprocal(z: OperandLike, /) -> Array:
    """1 / z.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.reciprocal(3 + 4j):.4f}")
    0.1200-0.1600j
    """
    return RECIPROCAL.apply(jnp.reciprocal, z)


@jitted
def divide(z: OperandLike, w: OperandLike, /) -> Array:
    """z / w, with broadcasting, and no overflow on the way.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.divide(3e38 + 3e38j, 3e38 + 3e38j):.4f}")
    1.0000+0.0000j
    """
    return DIVIDE.apply(jnp.divide, z, w)
