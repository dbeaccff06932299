"""The Faddeeva function, the error functions, Dawson's integral and the Voigt profile."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Evaluation, Op
from jaxcomplex._elementwise.operands import as_complex, as_real, jitted
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.rules import (
    Tangents,
    derivative_is,
    linear_combination,
    second_derivative_is,
    total,
)
from jaxcomplex._inputs import OperandLike, checked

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


def _voigt_tangent(at: Evaluation, *tangents: Tangent) -> list[Tangent]:
    by_point, by_sigma = at.slopes
    pairs = zip((by_point.real, by_sigma.real, -by_point.imag), tangents, strict=True)
    return [total(slope * tangent for slope, tangent in pairs if tangent is not None)]


def _voigt_slope_tangents(at: Evaluation, *tangents: Tangent) -> list[Tangent]:
    x, sigma, gamma = jnp.broadcast_arrays(*at.operands)
    second, third, fourth = (
        _profile_derivative(n, lax.complex(x, gamma), sigma) for n in (2, 3, 4)
    )
    mixed = _scaled(third, sigma)
    by_sigma = second + _scaled(_scaled(fourth, sigma), sigma)
    return [
        linear_combination([second, mixed, _times_i(second)], tangents),
        linear_combination([mixed, by_sigma, _times_i(mixed)], tangents),
    ]


ERFCX_DERIVATIVE: Op = Op(
    "erfcx_derivative", None, derivative_is(lambda z, n, f: ERFCX_DERIVATIVE(z, n + 1)), cost=32
)
WOFZ = Op("wofz", None, second_derivative_is(lambda z, f, d: _wofz_derivative(z, 2)), cost=5.5)
ERFCX = Op("erfcx", None, second_derivative_is(lambda z, f, d: _erfcx_derivative(z, 2)), cost=5.5)
ERF = Op("erf", None, second_derivative_is(lambda z, f, d: z * d * -2), cost=7)
ERFC = Op("erfc", None, second_derivative_is(lambda z, f, d: z * d * -2), cost=7)
ERFI = Op("erfi", None, second_derivative_is(lambda z, f, d: z * d * 2), cost=10)
DAWSN = Op("dawsn", None, second_derivative_is(_dawsn_second), cost=10)
VOIGT_PROFILE = Op("voigt_profile", None, Tangents(_voigt_tangent, _voigt_slope_tangents), cost=10)


@jitted
def wofz(z: OperandLike, /) -> Array:
    """The Faddeeva function, exp(-z²) erfc(-iz). The result is complex for real input too.

    No cut. Within 2 ULP in norm, and in the closed upper half-plane the real part is within 4 ULP
    of itself. Beside a zero, the bound is relative to the terms of 2 exp(-z²) - wofz(-z).

    >>> print(f"{jc.special.wofz(6 + 1e-12j):.4g}")
    1.661e-14+0.0954j
    """
    return WOFZ(*as_complex(checked("wofz", z)))


@jitted
def erfcx(z: OperandLike, /) -> Array:
    """exp(z²) erfc(z), which is wofz(iz).

    No cut. Within 2 ULP in norm. Beside a zero, the bound is relative to the terms of
    2 exp(z²) - erfcx(-z).

    >>> print(f"{jc.special.erfcx(100 + 100j):.4g}")
    0.002821-0.002821j
    """
    return ERFCX.apply(None, z)


@jitted
def erf(z: OperandLike, /) -> Array:
    """The error function.

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    1 - erfc(z).

    >>> print(f"{jc.special.erf(5j):.5g}")
    0+8.2983e+09j
    """
    return ERF.apply(None, z)


@jitted
def erfc(z: OperandLike, /) -> Array:
    """1 - erf(z), without cancellation.

    No cut. Within 2 ULP in norm. Beside a zero, the bound is relative to the terms of
    2 - erfc(-z).

    >>> print(f"{jc.special.erfc(5 + 1j):.4g}")
    -2.96e-12+2.846e-12j
    """
    return ERFC.apply(None, z)


@jitted
def erfi(z: OperandLike, /) -> Array:
    """The imaginary error function, -i erf(iz).

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    1 - erfc(iz).

    >>> print(f"{jc.special.erfi(1.0):.4f}")
    1.6504
    """
    return ERFI.apply(None, z)


@jitted
def dawsn(z: OperandLike, /) -> Array:
    """Dawson's integral, √π exp(-z²) erfi(z) / 2.

    No cut. Within 2 ULP in norm. Beside a zero other than 0, the bound is relative to the terms of
    i √π (exp(-z²) - wofz(z)) / 2.

    >>> print(f"{jc.special.dawsn(1 + 1j):.4f}")
    0.9904-0.6389j
    """
    return DAWSN.apply(None, z)


@jitted
def voigt_profile(x: OperandLike, sigma: OperandLike, gamma: OperandLike) -> Array:
    """A Gaussian of standard deviation `sigma`, convolved with a Lorentzian of half-width `gamma`.

    The operands are real, and broadcast. Either width may be 0, and a negative one gives NaN.

    No cut. Within 4 ULP, however far into the wings. Where the derivative by a width changes sign,
    its bound is relative to the profile over the larger of the widths.

    >>> print(f"{jc.special.voigt_profile(1e4, 1.0, 1e-3):.4e}")
    3.1831e-12
    """
    return VOIGT_PROFILE(*as_real("voigt_profile", x, sigma, gamma))
