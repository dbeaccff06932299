"""h[t] = a[t] h[t − 1] + b[t]. Its transpose is the same recurrence, run backward (Martin and
Cundy, 2018), which adds b before it multiplies."""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.interpreters import ad
from jax.typing import ArrayLike

from jaxcomplex._batched.job import Job
from jaxcomplex._elementwise.operands import as_complex, jitted
from jaxcomplex._elementwise.rules import total
from jaxcomplex._inputs import OperandLike, checked, static_axis
from jaxcomplex._linalg.matrices import TRANSPOSED
from jaxcomplex._linalg.steps import REVERSED, one_step, scanned, shifted
from jaxcomplex._runtime.compat import in_own_settings


def _zero(like: Array) -> Array:
    return jnp.zeros((), like.dtype)


def _jvp(operands: Sequence[Array], tangents: Sequence[Any], options: int, axis: int) -> Any:
    (a, _, initial), (da, db, d_initial) = operands, tangents
    h, _ = results = RECURRENCE(*operands, options=options, axis=axis)
    is_forward, added_last = not options & REVERSED, None
    if da is None or h.shape[axis] == 0:
        change = None
    elif options & TRANSPOSED:  # a step's product enters the next step
        change = shifted(da * h, _zero(h), axis, is_forward)
        added_last = one_step(da * h, axis, -1 if is_forward else 0)
    else:
        [change] = _TERMS(da, h, initial, options=options, axis=axis)
    # At full size, so that the kernel's results are too.
    change = jnp.broadcast_to(_or_zero(total([change, db]), h), h.shape)
    dh, d_last = RECURRENCE(a, change, _or_zero(d_initial, h), options=options, axis=axis)
    return results, [dh, total([d_last, added_last])]


def _or_zero(x: Any, like: Array) -> Array:
    return _zero(like) if x is None else x


def _transpose(cotangents: Sequence[Any], a: Any, *_: Any, options: int, axis: int) -> list[Any]:
    if ad.is_undefined_primal(a):
        return [None] * 3
    of_each, of_last = map(ad.instantiate_zeros, cotangents)
    backward = options ^ (TRANSPOSED | REVERSED)
    return [None, *RECURRENCE(a, of_each, of_last, options=backward, axis=axis)]


def _plain(a: Array, b: Array, initial: Array, options: int, axis: int) -> list[Array]:
    def step(h: Array, a: Array, b: Array) -> tuple[Array, Array]:
        return (a * (h + b), h + b) if options & TRANSPOSED else (a * h + b,) * 2

    start = initial + jnp.zeros_like(a * b).sum(axis, keepdims=True)  # in the results' type
    return list(scanned(step, start, [a, b], axis, options))[::-1]


def _terms(x: Array, h: Array, initial: Array, options: int, axis: int) -> list[Array]:
    """Each x times the h before its step."""
    return [x * shifted(h, initial, axis, not options & REVERSED)]


def _plain_sum(x: Array, h: Array, initial: Array, options: int, axis: int) -> list[Array]:
    return [_terms(x, h, initial, options, axis)[0].sum(axis, keepdims=True)]


def _terms_transpose(
    cotangents: Sequence[Array], x: Any, h: Array, initial: Array, **params: Any
) -> Any:
    repeats = x.aval.shape[params["axis"]] == 1
    return [*(_SUM if repeats else _TERMS)(cotangents[0], h, initial, **params), None, None]


_TERMS = Job("recurrence_terms", plain=_terms, transpose=_terms_transpose)
_SUM = Job("recurrence_sum", plain=_plain_sum)
# A backward pass has no further use for the cotangent, so the result takes its place.
RECURRENCE = Job(
    "recurrence",
    _jvp,
    transpose=_transpose,
    plain=_plain,
    overwrites=lambda options: 1 if options & TRANSPOSED else None,
)


def in_one_precision(*operands: Any) -> list[Array]:
    """Real ones stay real, and none has a weak type."""
    dtype = as_complex(*operands)[0].dtype
    real = np.finfo(dtype).dtype
    return [jnp.asarray(x).astype(dtype if jnp.iscomplexobj(x) else real) for x in operands]


@functools.partial(jitted, static_argnums=(3, 4))
@in_own_settings
def _recurrence(a: Any, b: Any, initial: Any, axis: int, reverse: bool) -> Array:
    a, b, initial = in_one_precision(a, b, initial)
    initial = jnp.expand_dims(
        jnp.expand_dims(initial, range(max(-axis - 1 - initial.ndim, 0))), axis
    )
    return RECURRENCE(a, b, initial, options=REVERSED * reverse, axis=axis)[0]


def recurrence(
    a: OperandLike,
    b: OperandLike,
    initial: OperandLike | ArrayLike | None = None,
    *,
    axis: int = 0,
    reverse: bool = False,
) -> Array:
    """Every h[t] = a[t] h[t − 1] + b[t] along an axis, as one kernel.

    `a` broadcasts against `b`, along that axis too, and `axis` refers to their common shape. Either
    may be real. `initial` is h[−1]: it is 0 by default, and broadcasts to that shape without the
    axis. With `reverse`, the steps run from the last to the first.

    The error is that of a sequential loop with fused multiply-adds. As in XLA's loops, a subnormal
    state becomes 0.

    >>> print(jc.recurrence(0.5j, jnp.array([4, 0, 1])))
    [4.+0.j 0.+2.j 0.+0.j]
    """
    a, b, initial = (checked("recurrence", x) for x in (a, b, 0 if initial is None else initial))
    shapes = list(map(jnp.shape, (a, b, initial)))
    complaint = (
        "jaxcomplex.recurrence takes a and b that broadcast, and an initial value that broadcasts "
        f"to one step of them, but got shapes {shapes[0]}, {shapes[1]} and {shapes[2]}."
    )
    try:
        step = list(jnp.broadcast_shapes(*shapes[:2]))
    except ValueError:
        raise ValueError(complaint) from None
    axis = static_axis("recurrence", axis, len(step)) - len(step)
    del step[axis]
    pairs = zip(shapes[2][::-1], step[::-1], strict=False)
    if len(shapes[2]) > len(step) or any(own not in (1, full) for own, full in pairs):
        raise ValueError(complaint)
    return _recurrence(a, b, initial, axis, bool(reverse))
