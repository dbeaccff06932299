"""Solutions and inverses."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import jax.scipy.linalg
from jax import Array, lax
from jax.interpreters import ad

from jaxcomplex._elementwise.rules import total
from jaxcomplex._linalg.matrices import TRANSPOSED, as_factor, matrix_job, on_diagonal, times


def _solve_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    # dx = A⁻¹ (db − dA x)
    (a, b), (da, db) = operands, tangents
    [x] = SOLVE(a, b, options=options)
    residual: Any = total([db, None if da is None else times(as_factor(da, options), -x)])
    return [x], SOLVE(a, residual, options=options)


def _solve_transpose(cotangents: Sequence[Array], a: Any, b: Any, options: int) -> list[Any]:
    if ad.is_undefined_primal(a):
        return [None, None]
    return [None, *SOLVE(a, *cotangents, options=options ^ TRANSPOSED)]


def _plain_solve(a: Array, b: Array, options: int) -> list[Array]:
    # A backward pass factors the same matrix, not its transpose, so XLA does that only once.
    factors, pivots, _ = lax.linalg.lu(a)
    return [jax.scipy.linalg.lu_solve((factors, pivots), b, trans=options & TRANSPOSED)]


def _inverse_jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int) -> Any:
    # dX = −X dA X
    [x] = INVERSE(*operands, options=options)
    return [x], [-times(times(x, as_factor(tangents[0], options)), x)]


def _plain_inverse(a: Array, options: int) -> list[Array]:
    return _plain_solve(a, jnp.where(on_diagonal(a), 1, jnp.zeros_like(a)), options)


SOLVE = matrix_job("solve", _solve_jvp, _plain_solve, transpose=_solve_transpose)
INVERSE = matrix_job("inv", _inverse_jvp, _plain_inverse)
