"""The gamma function, its logarithm and that logarithm's derivatives."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.wide import (
    Factors,
    chained,
    chained_past_overflow,
    inverse,
    inverse_of_any,
    size,
    sum_past_overflow,
)
from jaxcomplex._inputs import OperandLike, checked, static_order
from jaxcomplex._ops.special._arguments import applied, mask_option, only_where
from jaxcomplex._ops.special._rule import SpecialRule, Wide, only_if

__all__ = ["digamma", "gamma", "loggamma", "polygamma", "psi", "rgamma"]

# The kernel goes on to 16, which leaves room for derivatives.
_HIGHEST_ORDER = 8


def _polygamma_ratio(n: Any, z: Array) -> Factors:
    """polygamma(n + 1, z) / polygamma(n, z), where the former has left the range.

    Beside a pole it is -(n + 1) over the distance. Far out it is -n / (z - 1/2), unless the poles
    on the negative axis still count.
    """
    is_near = (z.real < 0.5) & (jnp.abs(z.imag) < 0.5)
    is_far = (size(z) > 256) & ((z.real > 0) | (jnp.abs(z.imag) > np.finfo(z.dtype).maxexp / 3))
    offset = lax.complex(z.real - jnp.where(is_near, jnp.round(z.real), 0.5), z.imag)
    count = jnp.where(is_near, n + 1, jnp.maximum(n, 1)).astype(z.real.dtype)
    return [*inverse(only_if(is_near | is_far, offset)), -count]


def _polygamma_slope(z: Array, n: Any, f: Array) -> Factors:
    # Far out digamma is a logarithm, whose slope is 1 / (z - 1/2).
    is_logarithm = (n == 0) & ((z.real >= 0.5) | (jnp.abs(z.imag) >= 0.5))
    return [jnp.where(is_logarithm, -1, f), *_polygamma_ratio(n, z)]


def _polygamma_rule(order_of: Callable[..., Any]) -> SpecialRule:
    """`order_of` gets the operands after z, then the value, and perhaps the slope."""

    def second(z: Array, *rest: Array) -> Factors:
        def split(z: Array, *rest: Array) -> Factors:
            return [rest[-1], *_polygamma_ratio(order_of(*rest) + 1, z)]

        return [Wide(POLYGAMMA(z, order_of(*rest) + 2), split)]

    return SpecialRule(
        {(0, 0): second},
        first={0: lambda z, *rest: _polygamma_slope(z, order_of(*rest), rest[-2])},
        slope=lambda z, *rest: POLYGAMMA(z, order_of(*rest) + 1),
    )


def _trigamma(z: Array) -> Array:
    return POLYGAMMA(z, jnp.int32(1))


def _loggamma_slope(z: Array, *_: Array) -> Factors:
    """It overflows only at a subnormal z."""
    return inverse_of_any(only_if(size(z) < 0.5, -z))


def _loggamma_second(z: Array, f: Array, d: Array) -> Factors:
    return [Wide(_trigamma(z), lambda z, f, d: _polygamma_slope(z, 0, d))]


def _gamma_second(z: Array, f: Array, d: Array) -> Factors:
    def beside_a_pole(z: Array, *_: Array) -> Factors:
        psi = DIGAMMA(z)
        return [only_if(size(psi) > 2**20, psi), psi, 2]

    psi = DIGAMMA(z)
    return [f, Wide(chained_past_overflow([psi, psi]) + _trigamma(z), beside_a_pole)]


def _rgamma_second(z: Array, f: Array, d: Array) -> Factors:
    # Beside the negative axis digamma(z) has poles, so the equation is written in 1 - z there.
    left = (z.real < 0.5) & (jnp.abs(z.imag) < 0.5)
    point = jnp.where(left, 1 - z, z)
    psi, slope = DIGAMMA(point), _trigamma(point)
    square = chained_past_overflow([psi, psi])
    of_value = jnp.where(left, slope - square - math.pi**2, square - slope)
    of_slope = jnp.where(left, -2 * psi, 0)

    def split(z: Array, f: Array, _: Array) -> Factors:
        psi = DIGAMMA(z)
        return [f, psi, psi - chained([_trigamma(z), *inverse(psi)])]

    terms = (chained_past_overflow(pair) for pair in ([f, of_value], [d, of_slope]))
    return [Wide(sum_past_overflow(*terms), split)]


POLYGAMMA: Op = Op("polygamma", None, _polygamma_rule(lambda n, *_: n), cost=20)
DIGAMMA = Op("digamma", None, _polygamma_rule(lambda *_: jnp.int32(0)), cost=13)
LOGGAMMA = Op(
    "loggamma", None, SpecialRule({(0, 0): _loggamma_second}, first={0: _loggamma_slope}), cost=15
)
GAMMA = Op(
    "gamma",
    None,
    SpecialRule({(0, 0): _gamma_second}, first={0: lambda z, f, d: [f, DIGAMMA(z)]}),
    cost=15,
)
RGAMMA = Op(
    "rgamma",
    None,
    SpecialRule({(0, 0): _rgamma_second}, first={0: lambda z, f, d: [f, -DIGAMMA(z)]}),
    cost=15,
)


@jitted
def loggamma(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The principal branch of log Γ. It differs from log(gamma(z)) by whole turns.

    Cut: the negative real axis, on which real input gives NaN. Within 2 ULP in norm, also beside
    the zeros at 1 and 2.

    >>> print(f"{jc.special.loggamma(-2.5 + 0j):.4f}")
    -0.0562-9.4248j
    """
    return applied(LOGGAMMA, z, where, has_cut=True)


@jitted
def gamma(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The gamma function. It is not finite at 0 and the negative integers.

    No cut. Within 2 ULP in norm.

    >>> print(f"{jc.special.gamma(1j):.4f}")
    -0.1549-0.4980j
    """
    return applied(GAMMA, z, where)


@jitted
def rgamma(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """1 / Γ(z), which is smooth through its zeros at 0 and the negative integers.

    No cut. Within 2 ULP in norm.

    >>> print(jc.special.rgamma(-3.0), jax.grad(jc.special.rgamma)(-3.0))
    0.0 -6.0
    """
    return applied(RGAMMA, z, where)


@jitted
def digamma(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The derivative of log Γ. It is not finite at 0 and the negative integers.

    No cut. Within 2 ULP in norm, also beside the zero at 1.4616…. Beside a negative zero, the bound
    is relative to the terms of digamma(1 - z) - π cot(πz).

    >>> print(f"{jc.special.digamma(1j):.4f}")
    0.0947+2.0767j
    """
    return applied(DIGAMMA, z, where)


psi = digamma


@functools.partial(jitted, static_argnums=(0, 1))
def _polygamma(
    orders: tuple[int, ...], shape: tuple[int, ...], x: OperandLike, where: Any = True
) -> Array:
    n: Any = np.array(orders, np.int32).reshape(shape)

    def function(given: Any) -> Array:
        [z] = as_complex(given)
        if shape:  # each kernel gets a harmless z where the other is taken
            higher = POLYGAMMA(jnp.where(n > 0, z, 1), np.maximum(n, 1))
            value = jnp.where(n > 0, higher, DIGAMMA(jnp.where(n > 0, 1, z)))
        else:
            value = POLYGAMMA(z, n) if n else DIGAMMA(z)
        return value if any_complex(given) else value.real

    return only_where("polygamma", where, function, x)


def polygamma(
    n: Any, x: OperandLike | None = None, *, z: OperandLike | None = None, where: OperandLike = True
) -> Array:
    """The nth derivative of `digamma` at `x`, which may also be passed as `z`.

    `n` is a static whole number from 0 to 8, or a NumPy array of them that broadcasts with `x`.

    No cut. Within 4 ULP in norm. Beside a zero, the bound is relative to the largest term of the
    sum of n! / (x + k)^(n + 1) over k = 0, 1, ….

    >>> print(f"{jc.special.polygamma(1, 1j):.4f}")
    -0.5370-0.7942j
    """
    if x is not None and z is not None:
        raise TypeError("jaxcomplex.polygamma takes its argument once, as x or as z.")
    given = [n] if isinstance(n, jax.core.Tracer) else np.ravel(n).tolist()
    whole = [int(k) if isinstance(k, float) and k.is_integer() else k for k in given]
    orders = tuple(static_order("polygamma", k, _HIGHEST_ORDER) for k in whole)
    point = checked("polygamma", z if x is None else x)
    return _polygamma(orders, np.shape(n), point, **mask_option("polygamma", where))
