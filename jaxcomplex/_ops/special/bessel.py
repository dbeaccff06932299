"""The Bessel functions. Their order broadcasts with z, may be traced, and has no derivative."""

from jax import Array

from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops.special._bessel_op import Bessel
from jaxcomplex._ops.special._bessel_rule import HANKEL, SCALED, SPHERICAL, I, J, K, Y

__all__ = [
    "hankel1",
    "hankel1e",
    "hankel2",
    "hankel2e",
    "iv",
    "ive",
    "jv",
    "jve",
    "kv",
    "kve",
    "spherical_in",
    "spherical_jn",
    "spherical_kn",
    "spherical_yn",
    "yv",
    "yve",
]

_JV = Bessel("jv", J)
_YV = Bessel("yv", Y)
_IV = Bessel("iv", I)
_KV = Bessel("kv", K)
_HANKEL1 = Bessel("hankel1", HANKEL)
_HANKEL2 = Bessel("hankel2", -HANKEL)
_JVE = Bessel("jve", J + SCALED)
_YVE = Bessel("yve", Y + SCALED)
_IVE = Bessel("ive", I + SCALED)
_KVE = Bessel("kve", K + SCALED)
_HANKEL1E = Bessel("hankel1e", HANKEL + SCALED)
_HANKEL2E = Bessel("hankel2e", -(HANKEL + SCALED))
_SPHERICAL_JN = Bessel("spherical_jn", J + SPHERICAL)
_SPHERICAL_YN = Bessel("spherical_yn", Y + SPHERICAL)
_SPHERICAL_IN = Bessel("spherical_in", I + SPHERICAL)
_SPHERICAL_KN = Bessel("spherical_kn", K + SPHERICAL)


def jv(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """J, the Bessel function of the first kind.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0, unless `v` is whole.
    Real input gives NaN there. Within 8 ULP in norm. Where it oscillates, that is relative to the
    envelope.

    >>> print(f"{jc.special.jv(2.5, 3 + 1j):.4f}")
    0.5034+0.1619j
    """
    return _JV.of(v, z, where)


def yv(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """Y, the Bessel function of the second kind.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0. Real input gives NaN
    there. Within 8 ULP in norm. Where it oscillates, that is relative to the envelope.

    >>> print(f"{jc.special.yv(2.5, 3 + 1j):.4f}")
    -0.3821+0.3854j
    """
    return _YV.of(v, z, where)


def iv(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """I, the modified Bessel function of the first kind.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0, unless `v` is whole.
    Real input gives NaN there. Within 8 ULP in norm. Where it oscillates, that is relative to the
    envelope.

    >>> print(f"{jc.special.iv(2.5, 3 + 1j):.4f}")
    0.6166+1.5253j
    """
    return _IV.of(v, z, where)


def kv(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """K, the modified Bessel function of the second kind.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0. Real input gives NaN
    there. Within 8 ULP in norm. Left of the imaginary axis, that is relative to the envelope of
    K(-z) and π I(-z).

    >>> print(f"{jc.special.kv(2.5, 3 + 1j):.4f}")
    0.0145-0.0756j
    """
    return _KV.of(v, z, where)


def hankel1(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """The Hankel function of the first kind, J + iY.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0. The result is complex
    for real input too. Within 8 ULP in norm. Below the axis, that is relative to the envelope. For
    z > 0 the real part is `jv`'s to the same bound.

    >>> print(f"{jc.special.hankel1(2.5, 3 + 1j):.4f}")
    0.1181-0.2201j
    """
    return _HANKEL1.of(v, z, where)


def hankel2(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """The Hankel function of the second kind, J - iY.

    The order `v` is real, from -1000 to 1000. Cut: the real axis left of 0. The result is complex
    for real input too. Within 8 ULP in norm. Above the axis, that is relative to the envelope. For
    z > 0 the real part is `jv`'s to the same bound.

    >>> print(f"{jc.special.hankel2(2.5, 3 + 1j):.4f}")
    0.8888+0.5440j
    """
    return _HANKEL2.of(v, z, where)


def jve(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`jv(v, z) * exp(-|Im z|)`, which is not holomorphic.

    The order, the cut and the bound of 8 ULP are those of `jv`.

    >>> print(f"{jc.special.jve(2.5, 3 + 1000j):.4f}")
    0.0075+0.0101j
    """
    return _JVE.of(v, z, where)


def yve(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`yv(v, z) * exp(-|Im z|)`, which is not holomorphic.

    The order, the cut and the bound of 8 ULP are those of `yv`.

    >>> print(f"{jc.special.yve(2.5, 3 + 1000j):.4f}")
    -0.0101+0.0075j
    """
    return _YVE.of(v, z, where)


def ive(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`iv(v, z) * exp(-|Re z|)`, which is not holomorphic.

    The order, the cut and the bound of 8 ULP are those of `iv`.

    >>> print(f"{jc.special.ive(2.5, 1000 + 3j):.4f}")
    -0.0124+0.0018j
    """
    return _IVE.of(v, z, where)


def kve(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`kv(v, z) * exp(z)`.

    The order, the cut and the bound of 8 ULP are those of `kv`.

    >>> print(f"{jc.special.kve(2.5, 1000 + 3j):.4f}")
    0.0398-0.0001j
    """
    return _KVE.of(v, z, where)


def hankel1e(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`hankel1(v, z) * exp(-iz)`.

    The order, the cut and the bound of 8 ULP are those of `hankel1`.

    >>> print(f"{jc.special.hankel1e(2.5, 3 + 1000j):.4f}")
    0.0179+0.0179j
    """
    return _HANKEL1E.of(v, z, where)


def hankel2e(v: OperandLike, z: OperandLike, *, where: OperandLike = True) -> Array:
    """`hankel2(v, z) * exp(iz)`.

    The order, the cut and the bound of 8 ULP are those of `hankel2`.

    >>> print(f"{jc.special.hankel2e(2.5, 3 + 1000j):.4f}")
    -0.0178-0.0178j
    """
    return _HANKEL2E.of(v, z, where)


def spherical_jn(
    n: OperandLike, z: OperandLike, derivative: bool = False, *, where: OperandLike = True
) -> Array:
    """The spherical Bessel function of the first kind, or its derivative.

    The order `n` is whole, from 0 to 1000. There is no cut. Within 8 ULP in norm, relative to the
    envelope where it oscillates.

    >>> print(f"{jc.special.spherical_jn(2, 3 + 1j):.4f}")
    0.3685+0.0558j
    """
    return _SPHERICAL_JN.of(n, z, where, derivative)


def spherical_yn(
    n: OperandLike, z: OperandLike, derivative: bool = False, *, where: OperandLike = True
) -> Array:
    """The spherical Bessel function of the second kind, or its derivative.

    The order `n` is whole, from 0 to 1000. There is no cut. Within 8 ULP in norm, relative to the
    envelope where it oscillates.

    >>> print(f"{jc.special.spherical_yn(2, 3 + 1j):.4f}")
    -0.2223+0.3112j
    """
    return _SPHERICAL_YN.of(n, z, where, derivative)


def spherical_in(
    n: OperandLike, z: OperandLike, derivative: bool = False, *, where: OperandLike = True
) -> Array:
    """The modified spherical Bessel function of the first kind, or its derivative.

    The order `n` is whole, from 0 to 1000. There is no cut. Within 8 ULP in norm, relative to the
    envelope where it oscillates.

    >>> print(f"{jc.special.spherical_in(2, 3 + 1j):.4f}")
    0.6012+0.9915j
    """
    return _SPHERICAL_IN.of(n, z, where, derivative)


def spherical_kn(
    n: OperandLike, z: OperandLike, derivative: bool = False, *, where: OperandLike = True
) -> Array:
    """The modified spherical Bessel function of the second kind, or its derivative.

    The order `n` is whole, from 0 to 1000. There is no cut. Within 8 ULP in norm, relative to the
    envelope where it oscillates.

    >>> print(f"{jc.special.spherical_kn(2, 3 + 1j):.4f}")
    0.0015-0.0542j
    """
    return _SPHERICAL_KN.of(n, z, where, derivative)
