"""The matrix exponential and its Fréchet derivative, L(A, E)."""

import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.interpreters import ad

from jaxcomplex._elementwise.rules import total
from jaxcomplex._linalg.matrices import (
    TRANSPOSED,
    as_read,
    diagonal_of,
    indices,
    is_finite,
    largest_order,
    matrix_job,
    on_diagonal,
    power_of_two,
    scaled,
    times,
    times_real,
)

# A matrix, and then its derivative if that is wanted.
_Parts = list[Array]


def _jvp(operands: Sequence[Array], tangents: Sequence[Array], options: int) -> Any:
    return EXPONENTIAL(*operands), _FRECHET(*operands, *tangents)


def _frechet_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    (a, e), (da, de) = operands, tangents
    by_direction = None if de is None else _FRECHET(a, de, options=options)[0]
    by_matrix = None if da is None else _second(as_read(a, options), e, as_read(da, options))
    return _FRECHET(a, e, options=options), [total([by_direction, by_matrix])]


def _second(a: Array, e: Array, da: Array) -> Array:
    """L(A, E) is the top right block of exp [[A, E], [0, A]], so its change is that of L there."""
    order = largest_order(lax.stop_gradient(e), (-2, -1))  # a large E would only add squarings
    a, e, da = jnp.broadcast_arrays(a, scaled(e, -order), da)
    zero, n = jnp.zeros_like(a), a.shape[-1]
    [change] = _FRECHET(jnp.block([[a, e], [zero, a]]), jnp.block([[da, zero], [zero, da]]))
    return scaled(change[..., :n, n:], order)


def _frechet_transpose(cotangents: Sequence[Array], a: Any, e: Any, options: int) -> list[Any]:
    if ad.is_undefined_primal(a):
        return [None, None]
    return [None, *_FRECHET(a, *cotangents, options=options ^ TRANSPOSED)]


def _plain(a: Array, *direction: Array, options: int) -> list[Array]:
    """The method of xla_kernels/math/matrices/exponential.h, which gives the reasons."""
    finite, a = is_finite(a), as_read(a, options)
    a = jnp.where(finite, a, 0)
    squarings, cube, powers = _scaled_powers(a, direction)
    parts, ones = _squared(_series(powers, cube), squarings, a)
    result = parts[1] if direction else jnp.where(on_diagonal(a), parts[0] + ones, parts[0])
    return [jnp.where(finite, result, jnp.nan)]


def _slopes(x: _Parts, y: _Parts) -> _Parts:
    return [times(dx, y[0]) + times(x[0], dy) for dx, dy in zip(x[1:], y[1:], strict=True)]


def _product(x: _Parts, y: _Parts) -> _Parts:
    return [times(x[0], y[0]), *_slopes(x, y)]


def _scaled_powers(a: Array, direction: Sequence[Array]) -> tuple[Array, Array, list[_Parts]]:
    def norm(x: Array) -> Array:
        return jnp.sqrt((x.real**2 + x.imag**2).sum((-2, -1), keepdims=True))

    room = jnp.finfo(a.dtype).maxexp // 6 - 1 - jnp.log2(jnp.asarray(a.shape[-1], a.real.dtype))
    early = jnp.maximum(jnp.ceil(largest_order(a, (-2, -1)) - room), 0)
    a = times_real(a, power_of_two(-early))
    square = times(a, a)
    third = times(square, a)
    cube = jnp.maximum(norm(square) ** 1.5, norm(third))
    late = jnp.maximum(jnp.ceil(jnp.log2(cube) / 3), 0)
    first, second, last = (
        [times_real(x, power_of_two(-k * late))] for k, x in enumerate((a, square, third), 1)
    )
    first += direction
    second += _slopes(first, first)
    last += _slopes(second, first)
    return early + late, cube * power_of_two(-3 * late), [first, second, last]


def _series(powers: list[_Parts], cube: Array) -> _Parts:
    info = jnp.finfo(cube.dtype)
    blocks = 6 if info.bits == 64 else 4
    coefficients = np.array([1 / math.factorial(k + 1) for k in range(3 * blocks)], cube.dtype)
    needed = sum(cube**i * coefficients[3 * i - 1] > info.eps / 4 for i in range(2, blocks))
    last = jnp.asarray(1 + needed, jnp.int32)

    def block(i: Array) -> _Parts:
        own = lax.dynamic_slice_in_dim(jnp.asarray(coefficients), 3 * i, 3)
        return [
            sum(times_real(xs[k], jnp.where(i <= last, own[k], 0)) for k in (2, 1, 0))  # type: ignore[misc]
            for xs in zip(*powers, strict=True)
        ]

    def step(i: Array, higher: _Parts) -> _Parts:
        return list(map(jnp.add, _product(higher, powers[2]), block(top - 1 - i)))

    top = last.max(initial=1)
    return lax.fori_loop(np.int32(0), top, step, block(top))


def _squared(parts: _Parts, squarings: Array, a: Array) -> tuple[_Parts, Array]:
    """Also gives the ones that are still to be added to the diagonal, as a column."""
    below = indices(a, -2) - indices(a, -1)
    is_triangular = ((a == 0) | (below >= 0)).all((-2, -1), keepdims=True)
    is_triangular |= ((a == 0) | (below <= 0)).all((-2, -1), keepdims=True)
    diagonal = diagonal_of(a)[..., None]

    def step(state: tuple[_Parts, Array, Array]) -> tuple[_Parts, Array, Array]:
        (x, *slope), ones, remaining = state
        active = remaining > 0
        joins = jnp.where(active & (diagonal_of(x.real)[..., None] < -0.5), ones, 0)
        parts, ones = [jnp.where(below == 0, x + joins, x), *slope], ones - joins
        x, *slope = (
            jnp.where(active, times_real(squared + times_real(old, ones + ones.mT), share), old)
            for old, squared, share in zip(parts, _product(parts, parts), (1, 0.5), strict=False)
        )
        z = scaled(diagonal, 1 - remaining)
        renews = active & is_triangular & (abs(z) > 0.5)
        x = jnp.where(renews & (below == 0), jnp.exp(z), x)
        return [x, *slope], jnp.where(renews, 0, ones), remaining - 1

    start = parts, jnp.ones_like(diagonal.real), squarings
    return lax.while_loop(lambda state: (state[2] > 0).any(), step, start)[:2]


EXPONENTIAL = matrix_job("expm", _jvp, _plain)
_FRECHET = matrix_job("expm_frechet", _frechet_jvp, _plain, transpose=_frechet_transpose)
