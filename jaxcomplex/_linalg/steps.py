"""What the jobs that step along an axis share. The axis is counted back from the batch's end."""

from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._linalg.matrices import indices

REVERSED = 2  # an option, beside TRANSPOSED


def one_step(x: Array, axis: int, index: int) -> Array:
    """Keeps the axis."""
    return lax.slice_in_dim(x, index, index + 1 or None, axis=axis % x.ndim)


def shifted(x: Array, entering: Array, axis: int, is_forward: bool) -> Array:
    """x moved one place along the axis, with `entering` in the place that this frees."""
    length, axis = x.shape[axis], axis % x.ndim
    widths = [(0, 0, 0)] * x.ndim
    widths[axis] = (1, -1, 0) if is_forward else (-1, 1, 0)
    moved = lax.pad(x, jnp.zeros((), x.dtype), widths)
    return jnp.where(indices(x, axis) == (0 if is_forward else length - 1), entering, moved)


def scanned(
    step: Callable[..., tuple[Array, Any]],
    initial: Array,
    xs: Sequence[Array],
    axis: int,
    options: int,
) -> tuple[Array, Any]:
    """`lax.scan` along an axis that every array keeps, and along which some of `xs` may repeat."""
    [length] = jnp.broadcast_shapes(*((x.shape[axis],) for x in xs))
    running = [None if x.shape[axis] == 1 else jnp.moveaxis(x, axis, 0) for x in xs]

    def body(state: Array, now: Sequence[Any]) -> tuple[Array, Any]:
        pairs = zip(xs, now, strict=True)
        return step(state, *(x.squeeze(axis) if own is None else own for x, own in pairs))

    length = length if isinstance(length, int) else None  # scan reads a symbolic one from `running`
    last, each = lax.scan(body, initial.squeeze(axis), running, length, bool(options & REVERSED))
    return jnp.expand_dims(last, axis), None if each is None else jnp.moveaxis(each, 0, axis)
