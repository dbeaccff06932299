"""Between a complex number and its parts, modulus and phase. None of these is holomorphic."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.interpreters import ad

from jaxcomplex._elementwise.op import Evaluation, Op
from jaxcomplex._elementwise.operands import as_complex, as_real, jitted
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.rules import (
    Tangents,
    derivative_is,
    linear_combination,
)
from jaxcomplex._elementwise.wide_rule import WideRule
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops._portable import (
    times_i,
)

__all__ = ["abs", "abs2", "angle", "cis", "complex", "imag", "polar", "real", "sign"]


def _complex_tangent(at: Evaluation, real: Tangent, imag: Tangent) -> list[Array]:
    zero = jnp.zeros_like(at.values[0].real)
    parts = (zero if part is None else jnp.broadcast_arrays(part, zero)[0] for part in (real, imag))
    return [lax.complex(*parts)]


COMPLEX = Op(
    "complex",
    lambda real, imag: [lax.complex(real, imag)],
    Tangents(_complex_tangent),
    cost=0.2,
    transpose=lambda ct, index, *_: -ct.imag if index else ct.real,
)


def _portable_polar(radius: Array, angle: Array) -> tuple[Array, Array]:
    radius, angle = jnp.broadcast_arrays(radius, angle)
    cos, sin = lax.cos(angle), lax.sin(angle)
    return lax.complex(radius * cos, radius * sin), lax.complex(cos, sin)


def _radius_cotangent(ct: Array, index: int, radius: Any, angle: Any) -> Array | None:
    return None if ad.is_undefined_primal(angle) else (ct * CIS(angle)).real


# dz = exp(iθ) dr + iz dθ. The slope is exp(iθ) itself, so that radius 0 needs no division.
POLAR = Op(
    "polar",
    _portable_polar,
    Tangents(
        lambda at, *tangents: [linear_combination([at.slopes[0], times_i(at.values[0])], tangents)],
        lambda at, *tangents: [linear_combination([None, times_i(at.slopes[0])], tangents)],
    ),
    cost=0.9,
    transpose=_radius_cotangent,
    linear_in_first=True,
)
CIS = Op(
    "cis",
    lambda angle: [lax.complex(lax.cos(angle), lax.sin(angle))],
    derivative_is(lambda angle, f: times_i(f)),
    cost=0.6,
)


def _reciprocal_or_zero(z: Array) -> Array:
    return jnp.where(z == 0, 0, 1 / z)


def _portable_sign(z: Array) -> tuple[Array, Array, Array]:
    turned, inverse = times_i(lax.sign(z)), _reciprocal_or_zero(z)
    return lax.sign(z), turned * as_complex(inverse.imag)[0], turned * as_complex(inverse.real)[0]


# d sign = i sign Im(dz / z), so the slopes by x and y are a = i sign Im(1/z) and
# b = i sign Re(1/z). Their ratio is real, so none of these sums cancels.
_ROOT = 3**0.5 / 2 + 0.5j
SIGN = Op(
    "sign",
    _portable_sign,
    WideRule(
        {
            (0, 0): lambda z, f, a, b: [f.conj(), a, a + b * 2j],
            (0, 1): lambda z, f, a, b: [f.conj(), b - a * _ROOT, b + a * _ROOT.conjugate(), 1j],
            (1, 1): lambda z, f, a, b: [f.conj(), b, b - a * 2j],
        },
        also_read={0: [1], 1: [0]},
        variables=lambda dz: (None, None) if dz is None else (dz.real, dz.imag),
    ),
    cost=0.6,
)

# d|z| = Re(conj(sign z) dz).
ABS = Op(
    "abs",
    lambda z: (lax.abs(z), lax.conj(lax.sign(z))),
    Tangents(
        lambda at, dz: [(at.slopes[0] * dz).real],
        lambda at, dz: [lax.conj(jax.jvp(SIGN, at.operands, (dz,))[1])],
    ),
    cost=0.5,
)

# d angle = Im(dz / z).
ANGLE = Op(
    "angle",
    lambda z: (lax.atan2(z.imag, z.real), _reciprocal_or_zero(z)),
    WideRule({(0, 0): lambda z, f, d: [d, d, -1]}, part=jnp.imag),
    cost=0.6,
)

# d|z|² = 2 Re(conj(z) dz).
ABS2 = Op(
    "abs2",
    lambda z: [z.real * z.real + z.imag * z.imag],
    Tangents(lambda at, dz: [(lax.conj(at.operands[0]) * dz).real * 2]),
    cost=0.2,
)


@jitted
def complex(real: OperandLike, imag: OperandLike) -> Array:
    """real + i imag, from two real arrays that broadcast.

    Exact: it keeps infinities, NaNs and signed zeros, so it can pick the side of a cut.

    >>> print(f"{jc.complex(0, jnp.inf):.4f}")
    0.0000+infj
    """
    return COMPLEX(*as_real("complex", real, imag))


@jitted
def polar(abs: OperandLike, angle: OperandLike) -> Array:
    """abs × exp(i angle), from two real arrays that broadcast.

    No cut. Each component is within 1 ULP, for an angle of any size. Special values are
    those of `cmath.rect`.

    >>> print(f"{jc.polar(2, jnp.pi / 6):.4f}")
    1.7321+1.0000j
    """
    return POLAR(*as_real("polar", abs, angle))


@jitted
def cis(angle: OperandLike, /) -> Array:
    """exp(i angle), for a real angle of any size.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.cis(jnp.pi / 6):.4f}")
    0.8660+0.5000j
    """
    return CIS(*as_real("cis", angle))


@jitted
def abs(z: OperandLike, /) -> Array:
    """The modulus |z|, with no overflow on the way. Its derivative at 0 is 0.

    No cut. Within 1 ULP.

    >>> print(f"{jc.abs(3 + 4j):.4f}")
    5.0000
    """
    return ABS.apply(jnp.abs, z)


@jitted
def abs2(z: OperandLike, /) -> Array:
    """|z|², smooth at 0 to every order.

    No cut. Within 1 ULP. Real input gives a real result.

    >>> print(f"{jc.abs2(3 + 4j):.4f}")
    25.0000
    """
    return ABS2.apply(None, z)


@functools.partial(jitted, static_argnames="deg")
def angle(z: OperandLike, deg: bool = False) -> Array:
    """The phase of z, in [-π, π]. Its derivative at 0 is 0.

    Cut along the negative real axis. Within 1 ULP; with `deg=True` it is then converted to degrees,
    within 3 ULP.

    >>> print(f"{jc.angle(complex(-1, -0.0)):.4f}")
    -3.1416
    """
    radians = ANGLE.apply(jnp.angle, z)
    return jnp.degrees(radians) if deg else radians


@jitted
def sign(z: OperandLike, /) -> Array:
    """z / |z|. It is 0 at 0, with derivative 0, and the direction of z at infinity.

    No cut. Each component is within 1 ULP.

    >>> print(f"{jc.sign(3 + 4j):.4f}")
    0.6000+0.8000j
    """
    return SIGN.apply(jnp.sign, z)


def real(z: OperandLike, /) -> Array:
    """The real part, exactly, as plain JAX that XLA can fuse.

    >>> print(f"{jc.real(3 + 4j):.4f}")
    3.0000
    """
    return jnp.real(checked("real", z))


def imag(z: OperandLike, /) -> Array:
    """The imaginary part, exactly, as plain JAX that XLA can fuse.

    >>> print(f"{jc.imag(3 + 4j):.4f}")
    4.0000
    """
    return jnp.imag(checked("imag", z))
