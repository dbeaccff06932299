"""The gamma function, its logarithm and that logarithm's derivatives."""

import functools
import math

import jax.numpy as jnp
from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.rules import derivative_is, second_derivative_is
from jaxcomplex._inputs import OperandLike, checked, static_order
from jaxcomplex._ops.special._real_input import undefined_on_the_cut

__all__ = ["digamma", "gamma", "loggamma", "polygamma", "psi", "rgamma"]

# The kernel goes on to 16, which leaves room for derivatives.
_HIGHEST_ORDER = 8


def _trigamma(z: Array) -> Array:
    return POLYGAMMA(z, jnp.int32(1))


def _rgamma_second(z: Array, f: Array, d: Array) -> Array:
    # Beside the negative axis digamma(z) has poles, so the equation is written in 1 - z there.
    left = (z.real < 0.5) & (jnp.abs(z.imag) < 0.5)
    point = jnp.where(left, 1 - z, z)
    psi, slope = DIGAMMA(point), _trigamma(point)
    return f * jnp.where(left, slope - psi * psi - math.pi**2, -slope) - d * jnp.where(
        left, 2 * psi, psi
    )


POLYGAMMA: Op = Op("polygamma", None, derivative_is(lambda z, n, f: POLYGAMMA(z, n + 1)), cost=20)
DIGAMMA = Op("digamma", None, derivative_is(lambda z, f: _trigamma(z)), cost=13)
LOGGAMMA = Op("loggamma", None, second_derivative_is(lambda z, f, d: _trigamma(z)), cost=15)
GAMMA = Op(
    "gamma", None, second_derivative_is(lambda z, f, d: d * DIGAMMA(z) + f * _trigamma(z)), cost=15
)
RGAMMA = Op("rgamma", None, second_derivative_is(_rgamma_second), cost=15)


@jitted
def loggamma(z: OperandLike, /) -> Array:
    """The principal branch of log Γ. It differs from log(gamma(z)) by whole turns.

    Cut: the negative real axis, on which real input gives NaN. Within 2 ULP in norm, also beside
    the zeros at 1 and 2.

    >>> print(f"{jc.special.loggamma(-2.5 + 0j):.4f}")
    -0.0562-9.4248j
    """
    return undefined_on_the_cut(LOGGAMMA, z)


@jitted
def gamma(z: OperandLike, /) -> Array:
    """The gamma function. It is not finite at 0 and the negative integers.

    No cut. Within 2 ULP in norm.

    >>> print(f"{jc.special.gamma(1j):.4f}")
    -0.1549-0.4980j
    """
    return GAMMA.apply(None, z)


@jitted
def rgamma(z: OperandLike, /) -> Array:
    """1 / Γ(z), which is smooth through its zeros at 0 and the negative integers.

    No cut. Within 2 ULP in norm.

    >>> print(jc.special.rgamma(-3.0), jax.grad(jc.special.rgamma)(-3.0))
    0.0 -6.0
    """
    return RGAMMA.apply(None, z)


@jitted
def digamma(z: OperandLike, /) -> Array:
    """The derivative of log Γ. It is not finite at 0 and the negative integers.

    No cut. Within 2 ULP in norm, also beside the zero at 1.4616…. Beside a negative zero, the bound
    is relative to the terms of digamma(1 - z) - π cot(πz).

    >>> print(f"{jc.special.digamma(1j):.4f}")
    0.0947+2.0767j
    """
    return DIGAMMA.apply(None, z)


psi = digamma


@functools.partial(jitted, static_argnums=0)
def _polygamma(n: int, z: OperandLike) -> Array:
    value = POLYGAMMA(*as_complex(z), jnp.int32(n)) if n else DIGAMMA(*as_complex(z))
    return value if any_complex(z) else value.real


def polygamma(n: int, z: OperandLike) -> Array:
    """The nth derivative of `digamma`, for a static integer n from 0 to 8.

    No cut. Within 4 ULP in norm. Beside a zero, the bound is relative to the largest term of the
    sum of n! / (z + k)^(n + 1) over k = 0, 1, ….

    >>> print(f"{jc.special.polygamma(1, 1j):.4f}")
    -0.5370-0.7942j
    """
    order = static_order("polygamma", n, _HIGHEST_ORDER)
    return _polygamma(order, checked("polygamma", z))
