"""Powers."""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import aligned, any_complex, as_complex, jitted
from jaxcomplex._elementwise.rules import derivative_is
from jaxcomplex._elementwise.wide import Factors, inverse, is_faint, is_finite
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops._portable import principal_log
from jaxcomplex._ops.logarithms import LOG

__all__ = ["pow", "power"]


_BASE = 2**24  # of the digits of a whole exponent
_SMALL = 32  # the kernel for small exponents scales any base so that such a power stays in range


def _portable_power(z: Array, w: Array) -> tuple[Array, Array, Array]:
    zero = z == 0
    log = principal_log(jnp.where(zero, 1, z))

    def raised(exponent: Array) -> Array:
        at_zero = jnp.where(exponent.real > 0, 0, jnp.where(exponent == 0, 1, jnp.inf))
        return jnp.where(zero, at_zero.astype(z.dtype), lax.exp(exponent * log))

    return raised(w), jnp.where(w == 0, 0, w * raised(w - 1)), raised(w) * log


def _lowered(z: Array, w: Array, f: Array, steps: int) -> Factors:
    """z^(w - steps), given f = z^w."""
    # Dividing f by z avoids rounding w - steps, an error that log z would amplify. The power is
    # computed again only where that subtraction is exact, or where f has left the range.
    anew = (w.real >= steps / 2) & (w.real < 2.0 ** np.finfo(z.dtype).nmant)
    anew |= (z == 0) | is_faint(f) | ~is_finite(f)
    # For these the derivative is 0, and not 0 × inf.
    vanishes = (z == 0) & (steps == 2) & ((w == 0) | (w == 1))
    # Each branch gets a harmless z where it is not taken, or its NaNs would reach gradients.
    power = jnp.where(anew, POWER(jnp.where(anew & ~vanishes, z, 1), w - steps), f)
    return [power, *list(inverse(jnp.where(anew, 1, z))) * steps]


def _by_base(z: Array, w: Array, f: Array) -> Factors:
    return [
        jnp.where(is_faint(f), jnp.nan, f),
        *inverse(z),
        w,
    ]  # a nearly subnormal f has too few digits


def _twice_by_base(z: Array, w: Array, f: Array) -> Factors:
    return [*_lowered(z, w, f, 2), w, w - 1]


def _log_or_zero(z: Array) -> Array:
    return LOG(jnp.where(z == 0, 1, z))


def _binomial_series(order: int, z: Array, w: Array) -> Array:
    """z^w as a polynomial in the change of z, times the factor that the change of w brings."""
    at_z, at_w = lax.stop_gradient(z), lax.stop_gradient(w)
    binomials = [jnp.ones_like(at_w)]
    for n in range(order):
        binomials.append(binomials[n] * (at_w - n) / (n + 1))
    total = jnp.zeros_like(z)
    for n, binomial in reversed(list(enumerate(binomials))):
        total = total * (z - at_z) + jnp.where(binomial == 0, 0, binomial * POWER(at_z, at_w - n))
    return total * lax.exp((w - at_w) * _log_or_zero(z))


def _power_for_series(order: int, z: Array, w: Array) -> tuple[Array, Array, Array]:
    f = _binomial_series(order, z, w)
    return f, w * _binomial_series(order, z, w - 1), f * _log_or_zero(z)


POWER = Op(
    "power",
    _portable_power,
    WideRule(
        {
            (0, 0): lambda z, w, f, *_: _twice_by_base(z, w, f),
            (0, 1): lambda z, w, f, *_: [*_lowered(z, w, f, 1), 1 + w * _log_or_zero(z)],
            (1, 1): lambda z, w, f, *_: [f, *[_log_or_zero(z)] * 2],
        },
        first={0: lambda z, w, f, *_: _by_base(z, w, f)},
    ),
    cost=4.6,
    for_series=_power_for_series,  # the rule calls this op again, several times for each order
)


def _rounded(z: Array, digits: Sequence[Array]) -> Array:
    """The exponent with these digits, in z's dtype."""
    reals = (x.astype(z.real.dtype) for x in digits)
    return functools.reduce(lambda high, low: high * float(_BASE) + low, reals).astype(z.dtype)


def _whole_power_op(name: str, cost: float) -> Op:
    """Its operands are the base and the exponent's digits."""
    return Op(
        name,
        lambda z, *digits: _portable_power(z, _rounded(z, digits))[:2],
        WideRule(
            {(0, 0): lambda z, *rest: _twice_by_base(z, _rounded(z, rest[:-2]), rest[-2])},
            first={0: lambda z, *rest: _by_base(z, _rounded(z, rest[:-2]), rest[-2])},
        ),
        cost=cost,
    )


WHOLE_POWER = _whole_power_op("whole_power", cost=3.9)
SMALL_POWER = _whole_power_op("small_power", cost=2)
CUBE = Op(
    "cube",
    lambda z: (z * z * z, 3 * z * z),
    WideRule({(0, 0): lambda z, f, d: [z, 6]}, first={0: lambda z, f, d: [z, z, 3]}),
    cost=0.6,
)
SQUARE = Op("square", lambda z: [z * z], derivative_is(lambda z, f: z + z), cost=0.5)


def _digits(n: Any) -> list[Any]:
    """A Python integer or an integer array as three int32 digits, each with its sign."""
    if isinstance(n, int):
        high, low = divmod(abs(n), _BASE)
        if high // _BASE >= 2**31:
            raise ValueError(
                f"jaxcomplex.power takes whole exponents below 2**79 in size, but got {n}. "
                "Pass float(n) if it may be rounded."
            )
        return [np.int32(-x if n < 0 else x) for x in (*divmod(high, _BASE), low)]
    if n.dtype == np.int32:
        return [np.int32(0), np.int32(0), n]
    base = n.dtype.type(_BASE)
    upper = lax.div(n, base)
    return [
        x.astype(np.int32) for x in (lax.div(upper, base), lax.rem(upper, base), lax.rem(n, base))
    ]


@jitted
def _whole_power(z: Array, *digits: Array) -> Array:
    return WHOLE_POWER(z, *digits)


def _as_small_exponent(w: Any) -> int | None:
    """Only a Python number counts: any other may widen the result's dtype."""
    return int(w) if type(w) in (int, float) and abs(w) <= _SMALL and w == int(w) else None


@functools.partial(jitted, static_argnums=1)
def _small_power(z: Array, n: int) -> Array:
    return SQUARE(z) if n == 2 else CUBE(z) if n == 3 else SMALL_POWER(z, jnp.int32(n))


@jitted
def _complex_power(z: Any, w: Any) -> Array:
    base, exponent = as_complex(z, w)
    if (
        jnp.issubdtype(w.dtype, jnp.integer)
        and jnp.iinfo(w.dtype).bits > jnp.finfo(base.dtype).nmant
    ):
        base, w = aligned("power", base, w)
        return WHOLE_POWER(base, *_digits(w))
    return POWER(base, exponent)


def power(z: OperandLike, w: OperandLike, /) -> Array:
    """z to the power w, exp(w log z), with broadcasting.

    Cut along the negative real axis of z, unless w is an integer. Within 2 ULP in norm for
    |w log z| up to 100; beyond that the bound grows in proportion. An exponent of integer type is
    never rounded, and whole ones up to 1024 in size give exact results where those are
    representable. `power(z, 0)` is 1 for every z, and `power(0, w)` is 0 where Re w > 0.

    >>> print(f"{jc.power(1 + 1j, 2):.4f}")
    0.0000+2.0000j
    """
    # Not jitted here: jnp.power treats a Python integer exponent specially.
    z = checked("power", z)
    if (n := _as_small_exponent(w)) is not None and any_complex(z):
        return _small_power(z, n)
    if isinstance(w, int) and any_complex(z):
        if abs(w) <= _BASE:  # any float holds it
            return _complex_power(z, float(w))
        return _whole_power(z, *_digits(w))
    w = checked("power", w)
    return _complex_power(z, w) if any_complex(z, w) else jnp.power(z, w)


pow = power
