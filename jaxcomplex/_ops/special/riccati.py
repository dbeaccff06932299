"""The Riccati-Bessel functions at all orders from 0 to n, along a new last axis."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array

from jaxcomplex._batched.job import Job
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.rules import complex_tangent
from jaxcomplex._elementwise.zero_product import zero_product
from jaxcomplex._inputs import OperandLike, checked, static_order
from jaxcomplex._ops.division import RECIPROCAL
from jaxcomplex._ops.exponentials import COS

__all__ = ["riccati_log_derivative", "riccati_psi", "riccati_xi"]

HIGHEST_ORDER = 20_000


def _job(name: str, slope: Callable[[Array, Array], Array]) -> Job:
    """Its operand has a last axis of length 1. `slope` gets that and the result."""

    def jvp(operands: Sequence[Array], tangents: Sequence[Array], **params: Any) -> Any:
        [rows] = job(*operands, **params)
        # High orders overflow as a matter of course, and are then masked out.
        return [rows], [zero_product(slope(operands[0], rows), complex_tangent(tangents[0]))]

    job = Job(name, jvp)
    return job


def _orders(rows: Array) -> Array:
    return jnp.arange(rows.shape[-1], dtype=rows.real.dtype).reshape(*[1] * (rows.ndim - 1), -1)


def _psi_slope(z: Array, psi: Array) -> Array:
    # From both neighbours, with no division by z.
    k, more = _orders(psi), _PSI(z, n=psi.shape[-1] + 1)[0]
    below = jnp.concatenate([COS(z), psi[..., :-1]], -1)
    return (k + 1) / (2 * k + 1) * below - k / (2 * k + 1) * more[..., 1:]


def _xi_slope(z: Array, xi: Array) -> Array:
    below = jnp.concatenate([1j * xi[..., :1], xi[..., :-1]], -1)
    return below - zero_product(zero_product(_orders(xi).astype(z.dtype), RECIPROCAL(z)), xi)


def _log_derivative_slope(z: Array, d: Array) -> Array:
    k, over = _orders(d), RECIPROCAL(z)
    pole = (k + 1) * over
    # Where |z| < k, the usual k(k + 1)/z² - 1 - D² cancels by a factor of k. There the slope is
    # written with psi(k + 1) / psi(k), which comes from the next order's D.
    small = jnp.abs(z) < k
    above = _LOG_DERIVATIVE(z, n=d.shape[-1] + 1)[0][..., 1:]
    ratio = RECIPROCAL(jnp.where(small, above + pole, 1))
    return jnp.where(small, ratio * (pole + d) - pole * over, k * over * pole - d * d) - 1


_PSI = _job("riccati_psi", _psi_slope)
_XI = _job("riccati_xi", _xi_slope)
_LOG_DERIVATIVE = _job("riccati_log_derivative", _log_derivative_slope)


@functools.partial(jitted, static_argnums=(0, 1))
def _riccati(job: Job, n: int, z: Any) -> Array:
    [rows] = job(as_complex(z)[0][..., None], n=n + 1)
    return rows if any_complex(z) or job is _XI else rows.real


def _all_orders(job: Job, n: int, z: OperandLike) -> Array:
    return _riccati(job, static_order(job.name, n, HIGHEST_ORDER), checked(job.name, z))


def riccati_psi(n: int, z: OperandLike) -> Array:
    """ψ(z) = z j(z) at orders 0 to `n`, along a new last axis. `n` is static, up to 20,000.

    Within 2 ULP in norm, relative to the envelope where it oscillates.

    >>> print(jc.special.riccati_psi(2, 1.5).round(4))
    [0.9975 0.5943 0.191 ]
    """
    return _all_orders(_PSI, n, z)


def riccati_xi(n: int, z: OperandLike) -> Array:
    """ξ(z) = z (j(z) + i y(z)) at orders 0 to `n`, along a new last axis. It is complex.

    `n` is static, up to 20,000. Orders far above |z| overflow, and do not spoil a gradient if they
    are masked out with `where`. For real z, the real part is `riccati_psi`'s result.

    Within 2 ULP in norm. Beside its zeros below the axis, that is relative to 2ψ.

    >>> print(jc.special.riccati_xi(1, 1.5).round(4))
    [0.9975-0.0707j 0.5943-1.0447j]
    """
    return _all_orders(_XI, n, z)


def riccati_log_derivative(n: int, z: OperandLike) -> Array:
    """D(z) = ψ′(z) / ψ(z) at orders 0 to `n`, along a new last axis. `n` is static, up to 20,000.

    It stays finite where ψ overflows. Within 2 ULP in norm. Where ψ oscillates, that is relative to
    1 + |D|², as an error in its phase would be.

    >>> print(jc.special.riccati_log_derivative(2, 3 + 1000j).imag.round(4))
    [-1. -1. -1.]
    """
    return _all_orders(_LOG_DERIVATIVE, n, z)
