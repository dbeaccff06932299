"""The Riccati-Bessel functions at all orders from 0 to n, along a new last axis."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._batched.job import Job
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.rules import complex_tangent
from jaxcomplex._elementwise.wide import (
    chained_past_overflow,
    sum_past_overflow,
)
from jaxcomplex._elementwise.zero_product import zero_product
from jaxcomplex._inputs import OperandLike, checked, static_order
from jaxcomplex._ops.division import RECIPROCAL
from jaxcomplex._ops.exponentials import COS
from jaxcomplex._ops.special._arguments import mask_option, only_where

__all__ = ["riccati_log_derivative", "riccati_psi", "riccati_xi"]

HIGHEST_ORDER = 20_000


def _job(name: str, change: Callable[[Array, Array, Array], Array]) -> Job:
    """Its operand has a last axis of length 1. `change` gets that, the result and the tangent.

    High orders overflow as a matter of course, and are then masked out, so each product is one in
    which a zero wins. A slope's factors meet the tangent in turn, as it may overflow by itself.
    """

    def jvp(operands: Sequence[Array], tangents: Sequence[Array], **params: Any) -> Any:
        [rows] = job(*operands, **params)
        return [rows], [change(operands[0], rows, complex_tangent(tangents[0]))]

    job = Job(name, jvp)
    return job


def _orders(rows: Array) -> Array:
    return jnp.arange(rows.shape[-1], dtype=rows.real.dtype).reshape(*[1] * (rows.ndim - 1), -1)


def _psi_change(z: Array, psi: Array, dz: Array) -> Array:
    # From both neighbours, with no division by z.
    k, more = _orders(psi), _PSI(z, n=psi.shape[-1] + 1)[0]
    below = jnp.concatenate([COS(z), psi[..., :-1]], -1)
    terms = [below, (k + 1) / (2 * k + 1)], [more[..., 1:], -k / (2 * k + 1)]
    return zero_product(sum_past_overflow(*map(chained_past_overflow, terms)), dz)


def _xi_change(z: Array, xi: Array, dz: Array) -> Array:
    first = xi[..., :1]
    below = jnp.concatenate([lax.complex(-first.imag, first.real), xi[..., :-1]], -1)
    rate = zero_product(_orders(xi).astype(z.dtype), RECIPROCAL(z))
    return zero_product(below, dz) - zero_product(xi, zero_product(rate, dz))


def _log_derivative_change(z: Array, d: Array, dz: Array) -> Array:
    k, over = _orders(d), RECIPROCAL(z)
    pole = (k + 1) * over
    # Where |z| < k + 1, the usual k(k + 1)/z² - 1 - D² cancels by a factor of k. There the slope is
    # written with psi(k + 1) / psi(k), which comes from the next order's D.
    small = jnp.abs(z) < k + 1
    above = _LOG_DERIVATIVE(z, n=d.shape[-1] + 1)[0][..., 1:]
    ratio = RECIPROCAL(jnp.where(small, above + pole, 1))
    slope = jnp.where(small, (ratio * (pole + d) - 1) * z - pole, k * over * pole - d * d - 1)
    return zero_product(slope, zero_product(jnp.where(small, over, 1), dz))


_PSI = _job("riccati_psi", _psi_change)
_XI = _job("riccati_xi", _xi_change)
_LOG_DERIVATIVE = _job("riccati_log_derivative", _log_derivative_change)


@functools.partial(jitted, static_argnums=(0, 1))
def _riccati(job: Job, n: int, z: Any, where: Any = True) -> Array:
    def function(z: Array) -> Array:
        [rows] = job(*as_complex(z), n=n + 1)
        return rows if any_complex(z) or job is _XI else rows.real

    mask = where if where is True else jnp.asarray(where)[..., None]
    return only_where(job.name, mask, function, jnp.asarray(z)[..., None])


def _all_orders(job: Job, n: int, z: OperandLike, where: Any) -> Array:
    order = static_order(job.name, n, HIGHEST_ORDER)
    return _riccati(job, order, checked(job.name, z), **mask_option(job.name, where))


def riccati_psi(n: int, z: OperandLike, *, where: OperandLike = True) -> Array:
    """ψ(z) = z j(z) at orders 0 to `n`, along a new last axis. `n` is static, up to 20,000.

    Within 2 ULP in norm, relative to the envelope where it oscillates.

    >>> print(jc.special.riccati_psi(2, 1.5).round(4))
    [0.9975 0.5943 0.191 ]
    """
    return _all_orders(_PSI, n, z, where)


def riccati_xi(n: int, z: OperandLike, *, where: OperandLike = True) -> Array:
    """ξ(z) = z (j(z) + i y(z)) at orders 0 to `n`, along a new last axis. It is complex.

    `n` is static, up to 20,000. Orders far above |z| overflow, and do not spoil a gradient if they
    are masked out with `where`. For real z, the real part is `riccati_psi`'s result.

    Within 2 ULP in norm. Beside its zeros below the axis, that is relative to 2ψ.

    >>> print(jc.special.riccati_xi(1, 1.5).round(4))
    [0.9975-0.0707j 0.5943-1.0447j]
    """
    return _all_orders(_XI, n, z, where)


def riccati_log_derivative(n: int, z: OperandLike, *, where: OperandLike = True) -> Array:
    """D(z) = ψ′(z) / ψ(z) at orders 0 to `n`, along a new last axis. `n` is static, up to 20,000.

    It stays finite where ψ overflows. Within 2 ULP in norm. Where ψ oscillates, that is relative to
    1 + |D|², as an error in its phase would be.

    >>> print(jc.special.riccati_log_derivative(2, 3 + 1000j).imag.round(4))
    [-1. -1. -1.]
    """
    return _all_orders(_LOG_DERIVATIVE, n, z, where)
