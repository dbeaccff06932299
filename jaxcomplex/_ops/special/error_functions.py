"""The Faddeeva function, the error functions, Dawson's integral and the Voigt profile."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import as_complex, as_real, jitted
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.rules import (
    complex_tangent,
    derivative_is,
    total,
)
from jaxcomplex._elementwise.wide import (
    Factors,
    bounded,
    chained,
    inverse,
    lifted,
    size,
    unit_near,
)
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops.special._arguments import applied, only_where
from jaxcomplex._ops.special._rule import SpecialRule, Wide, only_if

__all__ = ["dawsn", "erf", "erfc", "erfcx", "erfi", "voigt_profile", "wofz"]


def _times_i(z: Array, turns: int = 1) -> Array:
    for _ in range(turns % 4):
        z = lax.complex(-z.imag, z.real)
    return z


def _scaled(z: Array, factor: Any) -> Array:
    return lax.complex(z.real * factor, z.imag * factor)


def _erfcx_derivative(z: Array, order: int) -> Array:
    return ERFCX_DERIVATIVE(z, jnp.int32(order))


def _wofz_derivative(z: Array, order: int) -> Array:
    return _times_i(_erfcx_derivative(_times_i(z, -1), order), -order)


def _dawsn_second(z: Array, f: Array, d: Array) -> Array:
    # dawsn(z) is i √π (w(-z) - w(z)) / 4, which cancels near 0, as -2 (f + z d) does far from it.
    near = jnp.abs(z) < 1
    away = _scaled(_wofz_derivative(-z, 2) - _wofz_derivative(z, 2), math.sqrt(math.pi) / 4)
    return jnp.where(near, (f + jnp.where(near, z, 0) * jnp.where(near, d, 0)) * -2, _times_i(away))


def _scaled_gaussian_rule(sign: int, second: Callable[..., Array]) -> SpecialRule:
    """For a function that far out goes as exp(sign z²) where it is large, and otherwise as 1/z."""

    def split(order: int, z: Array, f: Array, _: Array) -> Factors:
        is_large, over = size(f) > 1, chained(inverse(only_if(size(z) > 4, z)))
        rate = jnp.where(is_large, _scaled(z, 2 * sign), -over)
        return [f, rate, jnp.where(is_large, rate + over, rate + rate)][: order + 1]

    return SpecialRule(
        {(0, 0): lambda *at: [Wide(second(*at), functools.partial(split, 2))]},
        first={0: functools.partial(split, 1)},
    )


def _error_function(name: str, sign: int, at_zero: float, cost: float) -> Op:
    """Its slope is at_zero × exp(sign z²)."""

    def slope(z: Array, *_: Array) -> Factors:
        # Halving z is exact, and takes the fourth root of the exponential.
        root = op.at(_scaled(z, 0.5)).slopes[0]
        return [root, root, root, root, at_zero**-3]

    def second(z: Array, f: Array, d: Array) -> Factors:
        return [d, bounded(z), 2 * sign]

    op = Op(name, None, SpecialRule({(0, 0): second}, first={0: slope}), cost=cost)
    return op


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _profile_derivative(order: int, point: Array, sigma: Array) -> Array:
    """Of the complex profile, whose real part is Voigt's, by point = x + i gamma."""
    # A narrower Gaussian than this changes nothing, and at 0 it could not be divided by.
    least = jnp.abs(point) * (math.sqrt(np.finfo(sigma.dtype).eps) / 4)
    over_width = 1 / jnp.maximum(sigma * math.sqrt(2), least)
    result = _wofz_derivative(_scaled(point, over_width), order)
    for _ in range(order):
        result = _scaled(result, over_width)
    return _scaled(result, over_width / math.sqrt(math.pi))


@_profile_derivative.defjvp
def _profile_derivative_jvp(order: int, at: Sequence[Array], tangents: Sequence[Array]) -> Any:
    # The profile obeys the heat equation: d/dsigma is sigma times the second derivative.
    value, first, second = (_profile_derivative(order + i, *at) for i in range(3))
    return value, first * tangents[0] + second * (at[1] * tangents[1])


def _in_own_unit(*operands: Array) -> tuple[list[Array], Array]:
    """The profile's operands times the power of two that brings the largest near 1, and that power.
    In their own unit the derivatives are in range, whatever the user's is."""
    x, sigma, gamma = jnp.broadcast_arrays(*map(bounded, operands[:3]))
    factor = unit_near(jnp.maximum(jnp.abs(x), jnp.maximum(sigma, gamma)))
    return [own.real * factor * unit for own, unit in map(lifted, (x, sigma, gamma))], factor


def _voigt_slope(index: int, *at: Array) -> Factors:
    operands, factor = _in_own_unit(*at)
    return [VOIGT_PROFILE.at(*operands, slopes=[index]).slopes[index], factor, factor]


def _voigt_second(by_sigma: int, *at: Array) -> Factors:
    """So many of its two derivatives are by sigma, and the rest by x + i gamma."""
    (x, sigma, gamma), factor = _in_own_unit(*at)
    second = _profile_derivative(2 + by_sigma, lax.complex(x, gamma), sigma)
    second = chained([second, *[sigma] * by_sigma])
    if by_sigma == 2:
        second += _profile_derivative(2, lax.complex(x, gamma), sigma)
    return [second, factor, factor, only_if(~jnp.isnan(at[3]), factor)]


def _voigt_variables(dx: Tangent, dsigma: Tangent, dgamma: Tangent) -> list[Tangent]:
    along_x = None if dx is None else complex_tangent(dx)
    return [total([along_x, None if dgamma is None else _times_i(complex_tangent(dgamma))]), dsigma]


_AT_ZERO = 2 / math.sqrt(math.pi)
_VOIGT_RULE = SpecialRule(
    {pair: functools.partial(_voigt_second, sum(pair)) for pair in [(0, 0), (0, 1), (1, 1)]},
    first={index: functools.partial(_voigt_slope, index) for index in (0, 1)},
    variables=_voigt_variables,
    part=jnp.real,
)

ERFCX_DERIVATIVE: Op = Op(
    "erfcx_derivative", None, derivative_is(lambda z, n, f: ERFCX_DERIVATIVE(z, n + 1)), cost=32
)
WOFZ = Op("wofz", None, _scaled_gaussian_rule(-1, lambda z, *_: _wofz_derivative(z, 2)), cost=5.5)
ERFCX = Op("erfcx", None, _scaled_gaussian_rule(1, lambda z, *_: _erfcx_derivative(z, 2)), cost=5.5)
DAWSN = Op("dawsn", None, _scaled_gaussian_rule(-1, _dawsn_second), cost=10)
ERF = _error_function("erf", -1, _AT_ZERO, cost=7)
ERFC = _error_function("erfc", -1, -_AT_ZERO, cost=7)
ERFI = _error_function("erfi", 1, _AT_ZERO, cost=10)
VOIGT_PROFILE: Op = Op("voigt_profile", None, _VOIGT_RULE, cost=10)


@jitted
def wofz(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The Faddeeva function, exp(-z²) erfc(-iz). The result is complex for real input too.

    No cut. Within 2 ULP in norm, and in the closed upper half-plane the real part is within 4 ULP
    of itself. Beside a zero, the bound is relative to the terms of 2 exp(-z²) - wofz(-z).

    >>> print(f"{jc.special.wofz(6 + 1e-12j):.4g}")
    1.661e-14+0.0954j
    """
    return only_where("wofz", where, lambda z: WOFZ(*as_complex(z)), z)


@jitted
def erfcx(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """exp(z²) erfc(z), which is wofz(iz).

    No cut. Within 2 ULP in norm. Beside a zero, the bound is relative to the terms of
    2 exp(z²) - erfcx(-z).

    >>> print(f"{jc.special.erfcx(100 + 100j):.4g}")
    0.002821-0.002821j
    """
    return applied(ERFCX, z, where)


@jitted
def erf(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The error function.

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    1 - erfc(z).

    >>> print(f"{jc.special.erf(5j):.5g}")
    0+8.2983e+09j
    """
    return applied(ERF, z, where)


@jitted
def erfc(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """1 - erf(z), without cancellation.

    No cut. Within 2 ULP in norm. Beside a zero, the bound is relative to the terms of
    2 - erfc(-z).

    >>> print(f"{jc.special.erfc(5 + 1j):.4g}")
    -2.96e-12+2.846e-12j
    """
    return applied(ERFC, z, where)


@jitted
def erfi(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """The imaginary error function, -i erf(iz).

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    1 - erfc(iz).

    >>> print(f"{jc.special.erfi(1.0):.4f}")
    1.6504
    """
    return applied(ERFI, z, where)


@jitted
def dawsn(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """Dawson's integral, √π exp(-z²) erfi(z) / 2.

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    i √π (exp(-z²) - wofz(z)) / 2.

    >>> print(f"{jc.special.dawsn(1 + 1j):.4f}")
    0.9904-0.6389j
    """
    return applied(DAWSN, z, where)


@jitted
def voigt_profile(
    x: OperandLike, sigma: OperandLike, gamma: OperandLike, *, where: OperandLike = True
) -> Array:
    """A Gaussian of standard deviation `sigma`, convolved with a Lorentzian of half-width `gamma`.

    The operands are real, and broadcast. Either width may be 0, and a negative one gives NaN.

    No cut. Within 4 ULP, however far into the wings. Where the derivative by a width changes sign,
    its bound is relative to the profile over the larger of the widths.

    >>> print(f"{jc.special.voigt_profile(1e4, 1.0, 1e-3):.4e}")
    3.1831e-12
    """

    def profile(*operands: Any) -> Array:
        return VOIGT_PROFILE(*as_real("voigt_profile", *operands))

    return only_where("voigt_profile", where, profile, x, sigma, gamma)
