"""Recognises the step of a loop that multiplies its state by a factor, and perhaps adds a term."""

import functools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex._linalg.chains import CHAIN, STATES, after_each, no_terms
from jaxcomplex._linalg.matrices import LARGEST, TRANSPOSED
from jaxcomplex._linalg.recurrences import RECURRENCE
from jaxcomplex._linalg.steps import REVERSED, shifted
from jaxcomplex._programs.modelled import is_modelled
from jaxcomplex._upgrade.graph import Graph

RESHAPES = {"transpose", "reshape", "squeeze", "broadcast_in_dim", "slice"}


class LinearStep(NamedTuple):
    op: str
    factor: Any
    term: Any  # or None
    # From `reverse`, whether only the last state is wanted, the first state, and the factors and
    # terms along a new first axis, to the states before each step, those after each, and the last.
    run: Callable[..., tuple[Array, Array, Array]]


def linear_step(
    eqns: Sequence[JaxprEqn], state: Any, new: Any, reached: Collection[Any]
) -> LinearStep | None:
    """`reached` has the variables that depend on the state."""
    graph = Graph({x: eqn for eqn in filter(is_modelled, eqns) for x in eqn.outvars})
    real = np.finfo(state.aval.dtype).dtype

    def is_input(atom: Any) -> bool:
        is_free = isinstance(atom, Literal) or atom not in reached
        return is_free and atom.aval.dtype in (state.aval.dtype, real)

    def split(atom: Any, name: str) -> tuple[Any, Any]:
        """The operand that depends on the state, and the other. Only it may come first in `sub`."""
        operands = graph.operands(atom, name)
        for own, other in [operands, operands[::-1]][: bool(operands) * (1 + (name != "sub"))]:
            if is_input(other) and not is_input(own):
                return own, other
        return None, None

    def split_complex(atom: Any, name: str) -> tuple[Any, Any]:
        """Newer versions of JAX combine a complex number and a real one part by part."""
        if not (parts := graph.operands(atom, "complex")):
            return split(atom, name)
        (re, other), (im, again) = split(parts[0], name), split(parts[1], name)
        im, again = (im, again) if name == "mul" else (parts[1], other)
        own = graph.origin(re, "real")
        fits = own is not None and own is graph.origin(im, "imag") and _are_same(other, again)
        return (own, other) if fits else (None, None)

    product, term, sign = new, None, 1
    for name, own_sign in (("add", 1), ("sub", -1)):
        if (found := split_complex(new, name))[0] is not None:
            (product, term), sign = found, own_sign
    scaled, factor = split_complex(product, "mul")
    if scaled is state:
        return LinearStep("recurrence", factor, term, functools.partial(_recurrence, sign))

    after, dot_result = _reshapes_before(graph, product)
    own, factor = split(dot_result, "dot_general")
    before, source = _reshapes_before(graph, own)
    if source is not state or product.aval.shape != state.aval.shape:
        return None
    layout = _layout(state.aval, before, graph.producers[dot_result], factor, after)
    return layout and LinearStep("chain", factor, term, functools.partial(_chain, layout, sign))


def _are_same(a: Any, b: Any) -> bool:
    are_literals = isinstance(a, Literal) and isinstance(b, Literal)
    return np.asarray(a.val).tobytes() == np.asarray(b.val).tobytes() if are_literals else a is b


def _long_axes(shape: Sequence[int]) -> list[int]:
    return [n for n in shape if n != 1]


def _reshapes_before(graph: Graph, atom: Any) -> tuple[list[JaxprEqn], Any]:
    """The equations that lead to it by only ordering axes, or adding or dropping short ones."""
    eqns: list[JaxprEqn] = []
    while name := next((x for x in RESHAPES if graph.operands(atom, x)), None):
        eqn = graph.producers[atom]
        [source, *_] = graph.operands(atom, name)
        # A reshape or a broadcast can also be given an order for the axes.
        axes = list(eqn.params.get("broadcast_dimensions", ()))
        is_in_order = axes == sorted(axes) and (name != "reshape" or not eqn.params["dimensions"])
        keeps_axes = _long_axes(source.aval.shape) == _long_axes(atom.aval.shape)
        if name != "transpose" and not (keeps_axes and is_in_order):
            break
        eqns, atom = [eqn, *eqns], source
    return eqns, atom


class _Layout(NamedTuple):
    state_order: list[int]  # the state's axes as the batch, the summed axis and the columns
    batch_rank: int
    factor_order: list[int]  # the factor's axes, the batch first
    options: int


def _layout(
    state: Any, before: Sequence[JaxprEqn], dot: JaxprEqn, factor: Any, after: Sequence[JaxprEqn]
) -> _Layout | None:
    """Follows the state's long axes through the step, which must put each back in its place."""

    def followed(axes: list[Any], eqns: Sequence[Any]) -> list[Any]:
        for eqn in eqns:
            if eqn.primitive.name == "transpose":
                axes = [axes[i] for i in eqn.params["permutation"]]
            else:
                rest = (x for x in axes if x is not None)
                axes = [None if n == 1 else next(rest) for n in eqn.outvars[0].aval.shape]
        return axes

    start = [None if n == 1 else i for i, n in enumerate(state.shape)]
    axes, side = followed(start, before), int(dot.invars[0] is factor)
    summed, batch = dot.params["dimension_numbers"]
    factor_free = [
        i for i in range(factor.aval.ndim) if i not in (*summed[1 - side], *batch[1 - side])
    ]
    asks_for_algorithm = not isinstance(dot.params["precision"], tuple | None)
    if len(summed[side]) != 1 or len(factor_free) != 1 or asks_for_algorithm:
        return None
    [inner], [factor_inner] = [axes[i] for i in summed[side]], summed[1 - side]
    shared = [axes[i] for i in batch[side]]
    columns = [x for i, x in enumerate(axes) if i not in (*summed[side], *batch[side])]
    n = factor.aval.shape[factor_inner]
    if not 1 < n <= LARGEST["cpu"] or factor.aval.shape[factor_free[0]] != n:
        return None
    if followed(shared + ([inner, *columns] if side else [*columns, inner]), after) != start:
        return None
    order = [x for x in (*shared, inner, *columns) if x is not None]
    return _Layout(
        order + [i for i in range(state.ndim) if i not in order],
        order.index(inner),
        [*batch[1 - side], *sorted([*factor_free, factor_inner])],
        TRANSPOSED * (factor_inner < factor_free[0]),
    )


def _with_rank(x: Array, rank: int) -> Array:
    """For an array of steps, each of which may be a scalar."""
    return lax.expand_dims(x, range(1, 1 + rank - (x.ndim - 1)))


def _recurrence(sign: int, reverse: bool, _: bool, initial: Array, a: Array, b: Any = None) -> Any:
    # Adding −0 changes nothing.
    b = jnp.full(1, -0.0, initial.real.dtype) if b is None else b if sign == 1 else -b
    operands = (*(_with_rank(x, initial.ndim) for x in (a, b)), initial[None])
    strong = (x.astype(x.dtype) for x in operands)
    after, last = RECURRENCE(*strong, options=REVERSED * reverse, axis=-1 - initial.ndim)
    return shifted(after, initial, 0, not reverse), after, last[0]


def _chain(
    layout: _Layout,
    sign: int,
    reverse: bool,
    wants_last_only: bool,
    initial: Array,
    a: Array,
    b: Any = None,
) -> Any:
    shape = [initial.shape[i] for i in layout.state_order]
    *batch, n = shape[: layout.batch_rank + 1]

    def as_matrices(x: Array) -> Array:
        x = x.astype(initial.dtype).transpose(0, *(1 + i for i in layout.state_order))
        return x.reshape(len(x), *batch, n, math.prod(shape[layout.batch_rank + 1 :]))

    def as_states(x: Array) -> Array:
        return x.reshape(len(x), *shape).transpose(0, *(1 + np.argsort(layout.state_order)))

    a = a.astype(initial.dtype).transpose(0, *(1 + i for i in layout.factor_order))
    a, x = a.reshape(len(a), *batch, n, n), as_matrices(initial[None])
    params = {"options": layout.options | REVERSED * reverse, "axis": -1 - len(batch)}
    if b is not None:
        b = jnp.broadcast_to(_with_rank(b, initial.ndim), (len(b), *initial.shape))
    before, last = STATES(
        a, x, no_terms(x) if b is None else as_matrices(b if sign == 1 else -b), **params
    )
    after = after_each(before, last, **params)
    if b is None and wants_last_only:
        [last] = CHAIN(a, x, **params)
    return as_states(before), as_states(after), as_states(last)[0]
