"""Logarithms."""

import math
from collections.abc import Callable

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.wide import lifted
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops._portable import (
    mirrored,
    principal_log,
)

__all__ = ["log", "log1p", "log2", "log10"]


def _rule(log_of_base: float, divisor: Callable[[Array], Array] | None) -> WideRule:
    # The slope is never far below the normal range, so it keeps most of its bits there.
    second = {(0, 0): lambda z, f, d: [d, d, -log_of_base]}
    return WideRule(second, first={0: lambda z, f, d: lifted(d)}, divisor=divisor)


def _logarithm(name: str, log_of_base: float) -> Op:
    def portable(z: Array) -> tuple[Array, Array]:
        log = principal_log(z)
        return lax.complex(log.real / log_of_base, log.imag / log_of_base), 1 / z / log_of_base

    return Op(
        name, portable, _rule(log_of_base, (lambda z: z) if name == "log" else None), cost=1.1
    )


@mirrored
def _portable_log1p(z: Array) -> tuple[Array, Array]:
    value = lax.log1p(z)
    return lax.complex(value.real, jnp.abs(value.imag)), 1 / (1 + z)


LOG = _logarithm("log", 1)
LOG2 = _logarithm("log2", math.log(2))
LOG10 = _logarithm("log10", math.log(10))
LOG1P = Op("log1p", _portable_log1p, _rule(1, lambda z: z + 1), cost=1.4)


@jitted
def log(z: OperandLike, /) -> Array:
    """Natural logarithm, with imaginary part in [-π, π].

    Cut along the negative real axis. Each component is within 1 ULP.

    >>> print(f"{jc.log(complex(-1, -0.0)):.4f}")
    0.0000-3.1416j
    """
    return LOG.apply(jnp.log, z)


@jitted
def log2(z: OperandLike, /) -> Array:
    """Logarithm to base 2.

    Cut along the negative real axis. Each component is within 1 ULP.

    >>> print(f"{jc.log2(8j):.4f}")
    3.0000+2.2662j
    """
    return LOG2.apply(jnp.log2, z)


@jitted
def log10(z: OperandLike, /) -> Array:
    """Logarithm to base 10.

    Cut along the negative real axis. Each component is within 1 ULP.

    >>> print(f"{jc.log10(60 + 80j):.4f}")
    2.0000+0.4027j
    """
    return LOG10.apply(jnp.log10, z)


@jitted
def log1p(z: OperandLike, /) -> Array:
    """log(1 + z), accurate also for tiny z and along |1 + z| = 1.

    Cut along the real axis left of -1. Each component is within 1 ULP.

    >>> print(f"{jc.log1p(1e-18 + 1e-18j):.3g}")
    1e-18+1e-18j
    """
    return LOG1P.apply(jnp.log1p, z)
