"""exprel and sinc, whose singularity at 0 is removable."""

import math
from collections.abc import Callable

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.rules import (
    second_derivative_is,
)
from jaxcomplex._elementwise.wide import Factors
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops.division import DIVIDE
from jaxcomplex._ops.exponentials import EXP

__all__ = ["exprel", "sinc"]

_EXPREL_TERMS = np.array([1 / math.factorial(n + 1) for n in range(24)])
_SINC_TERMS = np.array(
    [0 if n % 2 else (-(math.pi**2)) ** (n // 2) / math.factorial(n + 1) for n in range(34)]
)


def _derivative(z: Array, terms: np.ndarray, order: int, away: Callable[[Array], Array]) -> Array:
    """A derivative from the Taylor series where |z| < 1, since the formula `away` cancels there."""
    # Each branch gets a harmless input where it is not taken, or its NaNs would reach gradients.
    near = jnp.abs(lax.stop_gradient(z)) < 1  # `jet` cannot take a complex number's modulus
    small = jnp.where(near, z, 0)
    series = jnp.zeros_like(z)
    for term in np.polyder(terms[::-1], order):
        series = series * small + float(term)
    return jnp.where(near, series, away(jnp.where(near, 1, z)))


def _portable_exprel(z: Array) -> tuple[Array, Array]:
    value = _derivative(z, _EXPREL_TERMS, 0, lambda z: lax.expm1(z) / z)
    return value, _derivative(z, _EXPREL_TERMS, 1, lambda z: (lax.exp(z) - value) / z)


def _portable_sinc(z: Array) -> tuple[Array, Array]:
    value = _derivative(z, _SINC_TERMS, 0, jnp.sinc)
    return value, _derivative(z, _SINC_TERMS, 1, lambda z: (lax.cos(math.pi * z) - value) / z)


def _exprel_second(z: Array, f: Array, d: Array) -> Array:
    # (exp z - 2d) / z. On the right exp z may overflow first, and is written as z f + 1.
    def away(z: Array) -> Array:
        right = z.real > 0
        return jnp.where(right, f, 0) + DIVIDE(EXP(jnp.where(right, 0, z)) * 0.5 - d, z) * 2

    return _derivative(z, _EXPREL_TERMS, 2, away)


def _is_far_left(z: Array) -> Array:
    """Where exp z vanishes beside any power of z, so that f = -1/z, f' = f² and f'' = 2f³."""
    return z.real < 4 * math.log(np.finfo(z.dtype).tiny)


def _far_exprel_slope(z: Array, f: Array, d: Array) -> Factors:
    return [f, jnp.where(_is_far_left(z), f, jnp.nan)]


def _exprel_second_factors(z: Array, f: Array, d: Array) -> Factors:
    far = _is_far_left(z)
    return [jnp.where(far, f * 2, _exprel_second(z, f, d)), *[jnp.where(far, f, 1)] * 2]


def _sinc_second(z: Array, f: Array, d: Array) -> Array:
    return _derivative(z, _SINC_TERMS, 2, lambda z: f * -(math.pi**2) - DIVIDE(d, z) * 2)


EXPREL = Op(
    "exprel",
    _portable_exprel,
    WideRule({(0, 0): _exprel_second_factors}, first={0: _far_exprel_slope}),
    cost=3.4,
)
SINC = Op("sinc", _portable_sinc, second_derivative_is(_sinc_second), cost=3)


@jitted
def exprel(z: OperandLike, /) -> Array:
    """expm1(z) / z, smooth through 0, where it is 1.

    No cut. Within 2 ULP in norm. Real input gives a real result.

    >>> print(f"{jax.grad(jc.exprel, holomorphic=True)(0j):.4f}")
    0.5000+0.0000j
    """
    return EXPREL.apply(None, z)


@jitted
def sinc(z: OperandLike, /) -> Array:
    """sin(πz) / (πz), smooth through 0, where it is 1. It is exactly 0 at the other integers.

    No cut. Within 2 ULP in norm.

    >>> print(f"{jc.sinc(0.5 + 0.5j):.4f}")
    0.7987-0.7987j
    """
    return SINC.apply(jnp.sinc, z)
