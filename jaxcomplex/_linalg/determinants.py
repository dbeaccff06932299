"""Determinants. Their slope is the adjugate, which exists where the inverse does not."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._linalg.matrices import (
    TRANSPOSED,
    adjoint,
    as_read,
    diagonal_of,
    indices,
    is_finite,
    largest_order,
    matrix_job,
    power_of_two,
    scaled,
    times,
    times_real,
)
from jaxcomplex._linalg.series import by_series
from jaxcomplex._linalg.solves import INVERSE


def _determinant_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    [cofactors] = _ADJUGATE(*operands, options=TRANSPOSED)
    return DETERMINANT(*operands), [(cofactors * tangents[0]).sum((-2, -1))]


def _logarithm_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    # d log det A = tr(A⁻¹ dA). Its imaginary part turns the sign.
    sign, log_size = LOG_DETERMINANT(*operands)
    change = (INVERSE(*operands, options=TRANSPOSED)[0] * tangents[0]).sum((-2, -1))
    return [sign, log_size], [times_real(1j * sign, change.imag), change.real]


def _adjugate_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    def adjugate(a: Array) -> Array:
        a = as_read(a, options)
        return by_series(_adjugate_term, a, *_singular_basis(lax.stop_gradient(a)))

    _, change = jax.jvp(adjugate, list(operands), list(tangents))
    return _ADJUGATE(*operands, options=options), [change]


def _singular_basis(a: Array) -> list[Array]:
    """P and Q for which P a Q is diagonal, that diagonal, and det(P Q)⁻¹ as a phase and a log."""
    finite = is_finite(a)
    a = jnp.where(finite, a, 0)  # LAPACK may never return from an infinity
    rows = largest_order(a, -1)
    columns = largest_order(scaled(a, -rows), -2)
    u, sizes, vh = jnp.linalg.svd(scaled(a, -rows - columns))
    left, right = scaled(u, -rows), scaled(vh, -columns)
    phase = jnp.where(finite[..., 0, 0], LOG_DETERMINANT(times(u, vh))[0], jnp.nan)
    return [left, right, sizes, phase, (rows.sum((-2, -1)) + columns.sum((-2, -1))) * math.log(2)]


def _adjugate_term(
    k: int, step: Array, left: Array, right: Array, sizes: Array, phase: Array, log_scale: Array
) -> Array:
    """The gradient of det's term of degree k + 1, where the matrix is diagonal."""

    def determinant(x: Array) -> Array:
        return _minors(k + 1, x, sizes, log_scale).sum()

    turned = times(times(adjoint(left), step), adjoint(right))
    cofactors = jax.grad(determinant, holomorphic=True)(turned) * phase[..., None, None]
    return times(times(adjoint(right), cofactors.mT), adjoint(left))


def _minors(k: int, x: Array, sizes: Array, log_scale: Array) -> Array:
    """det(diag(sizes) + x)'s term of degree k, as a tensor to sum over: each principal minor of x
    with k rows, times the sizes in the other rows."""
    rank = sizes.ndim - 1

    def placed(array: Array, *axes: int) -> Array:
        return lax.expand_dims(array, [rank + axis for axis in range(k) if axis not in axes])

    def entries(i: int, j: int) -> Array:
        return placed(diagonal_of(x), i) if i == j else placed(x if i < j else x.mT, i, j)

    # Logarithms keep the products in range. Zeros are counted apart, so that they can be left out.
    is_zero = sizes == 0
    logs = jnp.log(jnp.where(is_zero, 1, sizes))
    log_rest = placed(logs.sum(-1) + log_scale) - sum(placed(logs, i) for i in range(k))
    counts = placed(is_zero.sum(-1)) == sum(placed(is_zero, i).astype(int) for i in range(k))
    pairs = list(itertools.combinations(range(k), 2))
    for i, j in pairs:
        counts &= indices(log_rest, rank + i) != indices(log_rest, rank + j)
    minors: Any = sum(
        (-1) ** sum(order[i] > order[j] for i, j in pairs)
        * math.prod(itertools.starmap(entries, enumerate(order)))
        for order in itertools.permutations(range(k))
    )
    return times_real(minors, jnp.where(counts, jnp.exp(log_rest), 0) / math.factorial(k))


def _fraction_and_exponent(a: Array) -> tuple[Array, Array]:
    """The determinant from LAPACK's factors, where a plain product could leave the range."""
    factors, swaps, _ = lax.linalg.lu(a)
    pivots = jnp.diagonal(factors, axis1=-2, axis2=-1)
    pivots = jnp.where(swaps == indices(swaps, -1), pivots, -pivots)
    start = np.ones((), a.dtype), np.zeros((), a.real.dtype)
    return lax.reduce(
        _split(pivots, 0), start, lambda x, y: _split(x[0] * y[0], x[1] + y[1]), [a.ndim - 2]
    )


def _split(z: Array, exponent: Any) -> tuple[Array, Array]:
    """z 2^exponent again, with a first factor of about 1."""
    info, size = jnp.finfo(z.dtype), jnp.maximum(abs(z.real), abs(z.imag))
    biased = lax.bitcast_convert_type(size, f"int{info.bits}") >> info.nmant
    order = jnp.minimum(biased + (info.minexp - 1), -info.minexp).astype(size.dtype)
    return times_real(z, power_of_two(-order)), exponent + order


def _plain_adjugate(a: Array, options: int) -> list[Array]:
    # With the same factors, this is accurate however near singular a is (Stewart, 1998).
    fraction, exponent = (x[..., None, None] for x in _fraction_and_exponent(a))
    usual = scaled(INVERSE(a)[0] * fraction, exponent)
    holds = is_finite(usual) | ~is_finite(a)

    def with_singular() -> Array:
        return jnp.where(holds, usual, _adjugate_term(0, a, *_singular_basis(a)))

    return [as_read(lax.cond(holds.all(), lambda: usual, with_singular), options)]


DETERMINANT = matrix_job(
    "det", _determinant_jvp, lambda a, options: [scaled(*_fraction_and_exponent(a))]
)
LOG_DETERMINANT = matrix_job("slogdet", _logarithm_jvp, lambda a, options: jnp.linalg.slogdet(a))
_ADJUGATE = matrix_job("adjugate", _adjugate_jvp, _plain_adjugate)
