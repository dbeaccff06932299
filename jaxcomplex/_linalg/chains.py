"""Ordered products of matrices. Every derivative is one job: X = A X + B at each step, which gives
X before each step and after the last. Its transpose is itself, backward and with Aᵀ."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.interpreters import ad

from jaxcomplex._elementwise.rules import total
from jaxcomplex._linalg.matrices import TRANSPOSED, as_factor, matrix_job, times
from jaxcomplex._linalg.steps import REVERSED, scanned, shifted


def no_terms(x: Array) -> Array:
    """A B that changes nothing, not even the sign of a zero."""
    return jnp.full(x.shape[-2:], complex(-0.0, -0.0), x.dtype)


def after_each(before: Array, last: Array, options: int, axis: int) -> Array:
    return shifted(before, last, axis - 2, is_forward=bool(options & REVERSED))


def _states_jvp(operands: Sequence[Array], tangents: Sequence[Any], **params: Any) -> Any:
    (a, *_), (da, d_initial, db) = operands, tangents
    before, _ = results = STATES(*operands, **params)
    terms = total([db, None if da is None else times(as_factor(da, params["options"]), before)])
    terms = no_terms(before) if terms is None else terms
    initial = no_terms(before) if d_initial is None else d_initial
    if da is None:  # the other operands may have had a longer batch, or more steps
        terms = jnp.broadcast_to(terms, before.shape)
    return results, STATES(a, initial, terms, **params)


def _chain_jvp(operands: Sequence[Array], tangents: Sequence[Any], **params: Any) -> Any:
    results, changes = _states_jvp([*operands, no_terms(operands[1])], [*tangents, None], **params)
    return results[1:], changes[1:]


def _states_transpose(cotangents: Sequence[Any], a: Any, *_: Any, options: int, axis: int) -> Any:
    if ad.is_undefined_primal(a):
        return [None] * 3
    of_each, of_last = cotangents[0], ad.instantiate_zeros(cotangents[1])
    if isinstance(of_each, ad.Zero):  # a whole array is needed only to tell the number of steps
        repeats = a.shape[axis - 2] != cotangents[0].aval.shape[axis - 2]
        of_each = ad.instantiate_zeros(of_each) if repeats else no_terms(of_last)
    before, last = STATES(a, of_last, of_each, options=options ^ (TRANSPOSED | REVERSED), axis=axis)
    return [None, last, before]


def _chain_transpose(cotangents: Sequence[Any], a: Any, _: Any, options: int, axis: int) -> Any:
    if ad.is_undefined_primal(a):
        return [None] * 2
    return [None, *CHAIN(a, *cotangents, options=options ^ (TRANSPOSED | REVERSED), axis=axis)]


def _plain(a: Array, initial: Array, *b: Array, options: int, axis: int) -> list[Array]:
    def step(x: Array, a: Array, *b: Array) -> tuple[Array, Array | None]:
        product = times(as_factor(a, options), x)
        return (product + b[0], x) if b else (product, None)

    for x in (a[..., :1], *b):  # to the results' shape
        initial += jnp.zeros_like(x).sum(axis - 2, keepdims=True)
    last, before = scanned(step, initial, [a, *b], axis - 2, options)
    return [before, last] if b else [last]


CHAIN = matrix_job("chain", _chain_jvp, _plain, transpose=_chain_transpose)
STATES = matrix_job("chain_states", _states_jvp, _plain, transpose=_states_transpose)
