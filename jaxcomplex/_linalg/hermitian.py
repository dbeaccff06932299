"""Eigenvalues and eigenvectors of Hermitian matrices."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.interpreters import ad

from jaxcomplex._batched.job import Job
from jaxcomplex._linalg.matrices import adjoint, indices, is_finite, matrix_job, times, times_real
from jaxcomplex._runtime.compat import in_own_settings

MEAN, LOWER, UPPER = range(3)  # the jobs' options: which entries stand for the matrix

# A vector's anchor is its first entry whose squared modulus is over this share of the largest.
_ANCHOR_SHARE = 0.3


def hermitian_part(a: Array, part: int) -> Array:
    if part == MEAN:
        half = times_real(a, 0.5)  # before the sum, which could overflow
        return half + jnp.conj(half.mT)
    below = indices(a, -2) - indices(a, -1)
    given = below > 0 if part == LOWER else below < 0
    return jnp.where(below == 0, a.real, jnp.where(given, a, jnp.conj(a.mT)))


def _at_anchors(v: Array, is_candidate: Any = True, share: float = _ANCHOR_SHARE) -> Array:
    sizes, rows = v.real**2 + v.imag**2, indices(v, -2)
    is_large = is_candidate & (sizes > share * sizes.max(-2, keepdims=True, initial=0))
    return rows == jnp.where(is_large, rows, v.shape[-2]).min(-2, keepdims=True, initial=2**31 - 1)


def _plain_eigh(a: Array, options: int) -> list[Array]:
    a = hermitian_part(a, options)
    finite = is_finite(a)
    v, w = lax.linalg.eigh(jnp.where(finite, a, 0), symmetrize_input=False)
    anchors = _at_anchors(v)
    v *= jnp.conj(jnp.sign(jnp.where(anchors, v, 0).sum(-2, keepdims=True)))
    v = jnp.where(anchors, v.real, v)
    return [jnp.where(finite[..., 0], w, jnp.nan), jnp.where(finite, v, jnp.nan)]


def _value_changes(v: Array, moved: Array) -> Array:
    """dw = vᴴ dA v, from dA v."""
    return (v.real * moved.real + v.imag * moved.imag).sum(-2)


def _over_gaps(w: Array, chosen: slice, on_own: Any = 0) -> Array:
    """1 / (w[j] − w[i]) for each chosen j. A gap that may be rounding error alone gives NaN."""
    gaps = w[..., None, chosen] - w[..., None]
    noise = 4 * jnp.sqrt(jnp.asarray(w.shape[-1], w.dtype)) * jnp.finfo(w.dtype).eps * _norm(w)
    is_own = indices(gaps, -2) == indices(gaps, -1) + (chosen.start or 0)
    over = 1 / jnp.where(is_own, 1, jnp.where(abs(gaps) > noise, gaps, jnp.nan))
    return jnp.where(is_own, on_own, over)


def _norm(w: Array) -> Array:
    return abs(lax.stop_gradient(w)).max(-1, initial=0)[..., None, None]


def _keeping_phases(v: Array, dv: Array) -> Array:
    """Adds to each vector's change the turn that keeps its anchor real."""
    fixed = lax.stop_gradient(v)
    # The kernel may have rounded a borderline entry's size the other way. Its choice is real.
    share = _ANCHOR_SHARE * (1 - 16 * jnp.finfo(v.dtype).eps)
    anchors = _at_anchors(fixed, (fixed.imag == 0) & (fixed.real > 0), share)
    drift, size = (jnp.where(anchors, x, 0).sum(-2, keepdims=True) for x in (dv.imag, v.real))
    turn = drift / size
    return lax.complex(dv.real + v.imag * turn, dv.imag - v.real * turn)


def _changes(w: Array, v: Array, da: Array, options: int) -> list[Array]:
    # dv[j] is the sum over the other i of v[i] (v[i]ᴴ dA v[j]) / (w[j] − w[i]).
    moved = times(hermitian_part(da, options), v)
    dv = times(v, times_real(times(adjoint(v), moved), _over_gaps(w, slice(None))))
    return [_value_changes(v, moved), _keeping_phases(v, dv)]


def _changes_transpose(cotangents: Sequence[Any], w: Any, v: Any, _: Any, options: int) -> Any:
    of_values, of_vectors = ad.instantiate_zeros(cotangents[0]), cotangents[1]
    if isinstance(of_vectors, ad.Zero):  # then no gap matters
        return [None, None, *_VALUES_PULLBACK(v, of_values, options=options)]
    return [None, None, *_PULLBACK(v, of_values, w, of_vectors, options=options)]


def _plain_pullback(v: Array, of_values: Array, *of_vectors: Array, options: int) -> Any:
    """The vectors' cotangent, if there is one, comes after the eigenvalues."""

    def changes(da: Array) -> list[Array]:
        if of_vectors:
            return _changes(of_vectors[0], v, da, options)
        return [_value_changes(v, times(hermitian_part(da, options), v))]

    whole = jnp.zeros_like(sum(of_vectors[1:], v * of_values[..., None]))  # batches broadcast
    cotangents = [of_values + whole.real[..., 0], *(x + whole for x in of_vectors[1:])]
    return jax.linear_transpose(changes, whole)(cotangents)


def _eigh_jvp(operands: Sequence[Array], tangents: Sequence[Array], options: int) -> Any:
    results = EIGH(*operands, options=options)
    return results, _CHANGES(*results, *tangents, options=options)


def _eigenvalues_jvp(operands: Sequence[Array], tangents: Sequence[Array], options: int) -> Any:
    results, changes = _eigh_jvp(operands, tangents, options)
    return results[:1], changes[:1]


@functools.partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def eigh_subset(a: Array, part: int, bounds: tuple[int, int]) -> tuple[Array, Array]:
    """Its derivatives never divide by a gap between two eigenvalues that are not chosen."""
    w, v = EIGH(a, options=part)
    return w[..., slice(*bounds)], v[..., slice(*bounds)]


@eigh_subset.defjvp
@in_own_settings
def _subset_jvp(
    part: int, bounds: tuple[int, int], operands: Sequence[Array], tangents: Sequence[Array]
) -> Any:
    # dv solves (w − A) dv = dA v − dw v, and is orthogonal to v. As a linear solve, its own
    # derivatives need no derivative of the other vectors.
    [a], [da] = operands, tangents
    w, v = eigh_subset(a, part, bounds)
    every_w, basis = EIGH(lax.stop_gradient(a), options=part)
    along_own = jnp.where(_norm(every_w) == 0, 1, _norm(every_w))  # makes the system regular
    over_gaps = _over_gaps(every_w, slice(*bounds), 1 / along_own)

    def shifted(x: Array) -> Array:
        own = v * (jnp.conj(v) * x).sum(-2, keepdims=True)
        return x * w[..., None, :] - times(hermitian_part(a, part), x) + own * along_own

    def solve(_: Any, x: Array) -> Array:
        return times(basis, times_real(times(adjoint(basis), x), over_gaps))

    moved = times(hermitian_part(da, part), v)
    dw = _value_changes(v, moved)
    dv = lax.custom_linear_solve(
        shifted,
        moved - times_real(v, dw[..., None, :]),
        solve,
        transpose_solve=lambda _, x: jnp.conj(solve(_, jnp.conj(x))),
    )
    return (w, v), (dw, _keeping_phases(v, dv))


EIGH = matrix_job("eigh", _eigh_jvp, _plain_eigh)
EIGENVALUES = matrix_job(
    "eigvalsh", _eigenvalues_jvp, lambda a, options: _plain_eigh(a, options)[:1]
)
# It has no kernel, and is a job so that its transpose can have one.
_CHANGES = Job(
    "eigh_changes",
    plain=_changes,
    transpose=_changes_transpose,
    has_kernel=lambda *_: False,
    signature="r:n c:nn c:nn -> r:n c:nn",
)
_VALUES_PULLBACK = matrix_job("eigvalsh_pullback", None, _plain_pullback)
_PULLBACK = matrix_job("eigh_pullback", None, _plain_pullback)
