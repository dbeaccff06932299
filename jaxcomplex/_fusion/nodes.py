"""Describes each step that a region can hold as a *node*: which elements of its operands each
element of its result reads, and what it computes from them."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxcomplex._fusion.expression import (
    Expression,
    NotScalar,
    apart,
    of_equation,
    traced,
)
from jaxcomplex._fusion.translation import DTYPES, can_translate, is_known
from jaxcomplex._fusion.versions import Version, resolved
from jaxcomplex._programs.recognition import Vmaps, vmaps_round
from jaxcomplex._programs.steps import Step


class At(NamedTuple):
    """One index along a dimension."""

    position: int


class Counter:
    """The vector 0, 1, 2, ..., which an `iota` repeats along its other dimensions."""

    def __init__(self, length: Any, dtype: np.dtype) -> None:
        self.aval = jax.core.ShapedArray((length,), dtype)


class Read(NamedTuple):
    """An operand. Each of its dimensions runs along one of the node's, or is `At` an index."""

    atom: Any
    dims: tuple[int | At, ...]


class Node(NamedTuple):
    """Its dimensions are those of its results, and then those that it sums over."""

    results: Sequence[Any]
    reads: Sequence[Read]
    expression: Expression | None = None  # None if it passes its operand on
    summed: tuple[Any, ...] = ()
    is_free: bool = False  # whether it merely rearranges an array, or casts it without rounding
    # 1 if it takes the largest term in place of the sum. -1 for the smallest: its expression then
    # negates each term, and the largest of those is to be negated again.
    extreme: int = 0

    @property
    def shape(self) -> tuple[Any, ...]:
        return self.results[0].aval.shape


def nodes_of(step: Step) -> list[Node]:
    """One node, or one for each result of a step that splits an array, or none."""
    eqn, name = step.eqn, step.eqn.primitive.name
    if eqn.effects or not all(map(_can_hold, (*step.given, *step.results))):
        return []
    if step.is_copy:
        return _copy(step) if step.given else []
    if not step.is_modelled:
        return []
    if name == "dot_general":
        return _product(step)
    if name in _STRUCTURAL:
        return _STRUCTURAL[name](step, **eqn.params)
    if step.replacement:
        return [] if name == "jit" else _of_function(step, step.replacement)
    if step.verdict and (function := step.verdict.may_equal):
        is_real = len(step.results) == 1 and all(x.aval.dtype.kind == "f" for x in step.given)
        vmaps = vmaps_round(function, eqn) if is_real else None
        return [] if vmaps is None else _of_function(step, function, vmaps)
    sharding = eqn.params.get("sharding")  # older JAX gives a transposed cast one with no mesh
    if not is_known(name) or (sharding and not _has_no_mesh(sharding)):
        return []
    return _elementwise(step, of_equation(eqn))


def _has_no_mesh(sharding: Any) -> bool:
    return isinstance(sharding, jax.sharding.NamedSharding) and sharding.mesh.empty


def _can_hold(atom: Any) -> bool:
    if type(atom.aval) is not jax.core.ShapedArray or atom.aval.dtype not in DTYPES:
        return False
    spec = atom.aval.sharding.spec
    return not spec.unreduced and not spec.reduced


def _following(atom: Any, dims: Sequence[int | At]) -> Read:
    pairs = zip(atom.aval.shape, dims, strict=True)
    return Read(atom, tuple(At(0) if size == 1 else dim for size, dim in pairs))


def _view(step: Step, dims: Sequence[int | At], result: int = 0) -> Node:
    return Node([step.results[result]], [_following(step.given[0], dims)], is_free=True)


def _of_function(step: Step, function: Any, vmaps: Vmaps = ()) -> list[Node]:
    dtypes = tuple(atom.aval.dtype for atom in step.operands)
    return _elementwise(step, expression_of(function, dtypes, step.results[0].aval.dtype), vmaps)


@functools.lru_cache(maxsize=1024)
def expression_of(
    function: Any, dtypes: tuple[np.dtype, ...], result: np.dtype
) -> Expression | None:
    """What an elementwise function does to each element, or None if it needs arrays to do it."""
    try:
        with apart([result]):
            return traced(lambda *operands: [function(*operands).astype(result)], dtypes)
    except NotScalar:
        return None


def _elementwise(step: Step, expression: Expression | None, vmaps: Vmaps = ()) -> list[Node]:
    rank = step.results[0].aval.ndim
    if expression is None or not _has_instructions(expression):
        return []
    reads = []
    for i, x in enumerate(step.operands):
        # Mapped dimensions come first. The others broadcast from the right, as in NumPy.
        mapped = [dim for dim, is_mapped in enumerate(vmaps) if is_mapped[i]]
        reads.append(_following(x, [*mapped, *range(rank - x.aval.ndim + len(mapped), rank)]))
    if step.eqn.primitive.name != "convert_element_type":
        return [Node(step.results, reads, expression)]
    before, after = expression.dtypes
    if before == after:
        return [Node(step.results, reads, is_free=True)]
    is_free = before.kind == "b" or (after.kind == "c" and before == np.finfo(after).dtype)
    return [Node(step.results, reads, expression, is_free=is_free)]


@functools.lru_cache(maxsize=4096)
def _has_instructions(expression: Expression) -> bool:
    with apart(expression.dtypes):
        return can_translate(resolved(expression, Version.FAST))


def _broadcast(step: Step, broadcast_dimensions: Sequence[int], **_: Any) -> list[Node]:
    return [_view(step, broadcast_dimensions)]


def _transpose(step: Step, permutation: Sequence[int]) -> list[Node]:
    return [_view(step, [permutation.index(dim) for dim in range(len(permutation))])]


def _reshape(step: Step, dimensions: Any = None, **_: Any) -> list[Node]:
    """Only one that adds or removes dimensions of length 1, which moves no element."""
    before, after = step.given[0].aval.shape, step.results[0].aval.shape
    is_squeeze = step.eqn.primitive.name == "squeeze"
    if [n for n in before if n != 1] != [n for n in after if n != 1] or not (
        dimensions is None or is_squeeze
    ):
        return []
    longer = (dim for dim, size in enumerate(after) if size != 1)
    return [_view(step, [At(0) if size == 1 else next(longer) for size in before])]


def _slice(step: Step, start_indices: Sequence[Any], **_: Any) -> list[Node]:
    """Only one that takes each dimension whole, or at one index."""
    dims: list[int | At] = []
    sizes = zip(step.given[0].aval.shape, step.results[0].aval.shape, strict=True)
    for dim, (before, after) in enumerate(sizes):
        if before != after and (after != 1 or not isinstance(start_indices[dim], int)):
            return []
        dims.append(dim if before == after else At(start_indices[dim]))
    return [_view(step, dims)]


def _unstack(step: Step, axis: int) -> list[Node]:
    rank = step.given[0].aval.ndim
    return [
        _view(step, [*range(axis), At(i), *range(axis, rank - 1)], i)
        for i in range(len(step.results))
    ]


def _copy(step: Step, **_: Any) -> list[Node]:
    return [_view(step, range(step.results[0].aval.ndim))] if len(step.results) == 1 else []


def _iota(step: Step, dimension: int, **_: Any) -> list[Node]:
    aval = step.results[0].aval
    if aval.ndim == 1:
        return []
    counter = Counter(aval.shape[dimension], aval.dtype)
    return [Node(step.results, [_following(counter, [dimension])], is_free=True)]


def _sum(step: Step, axes: Sequence[int], **_: Any) -> list[Node]:
    aval = step.given[0].aval
    if not jnp.issubdtype(aval.dtype, jnp.inexact):
        return []
    order = [*(dim for dim in range(aval.ndim) if dim not in axes), *axes]
    read = _following(step.given[0], [order.index(dim) for dim in range(aval.ndim)])
    return [Node(step.results, [read], summed=tuple(aval.shape[dim] for dim in axes))]


def _extreme(sign: int, step: Step, axes: Sequence[int], **_: Any) -> list[Node]:
    dtype = step.given[0].aval.dtype
    negation = expression_of(lax.neg, (dtype,), dtype) if sign < 0 else None
    nodes = _sum(step, axes) if dtype.kind == "f" else []
    return [node._replace(expression=negation, extreme=sign) for node in nodes]


def _product(step: Step) -> list[Node]:
    """A product is a sum, unless it asks for an algorithm or another type, which would round the
    factors. Whether it should run as one is for the grouping to say."""
    params, result = step.eqn.params, step.results[0].aval
    dtypes = tuple(atom.aval.dtype for atom in step.given)
    precision = params["precision"]
    if (
        not jnp.issubdtype(result.dtype, jnp.inexact)
        or not (precision is None or type(precision) is tuple)  # an algorithm is a named tuple
        or result.dtype != functools.reduce(np.promote_types, dtypes)
    ):
        return []
    reads, first_free = [], len(params["dimension_numbers"][1][0])
    # The diagonal of a Gram matrix is exactly real, which rounded products would spoil.
    is_gram = bool(step.verdict and step.verdict.is_hermitian)
    if is_gram and result.ndim > first_free:
        return []
    for atom, summed, batch in zip(step.given, *params["dimension_numbers"], strict=True):
        free = [dim for dim in range(atom.aval.ndim) if dim not in (*summed, *batch)]
        places = {
            **{dim: i for i, dim in enumerate(batch)},
            **{dim: first_free + i for i, dim in enumerate(free)},
            **{dim: result.ndim + i for i, dim in enumerate(summed)},
        }
        reads.append(_following(atom, [places[dim] for dim in range(atom.aval.ndim)]))
        first_free += len(free)
    lengths = tuple(atom.aval.shape[dim] for dim in summed)
    return [Node(step.results, reads, _multiplication(dtypes, result.dtype, is_gram), lengths)]


@functools.cache
def _multiplication(dtypes: tuple[np.dtype, ...], result: np.dtype, is_real: bool) -> Expression:
    def multiply(a: Any, b: Any) -> list[Any]:
        product = lax.mul(a.astype(result), b.astype(result))
        return [product.real.astype(result) if is_real else product]

    with apart([result]):
        return traced(multiply, dtypes)


_STRUCTURAL: dict[str, Any] = {
    "broadcast_in_dim": _broadcast,
    "transpose": _transpose,
    "reshape": _reshape,
    "squeeze": _reshape,
    "slice": _slice,
    "unstack": _unstack,
    "copy": _copy,
    "pvary": _copy,
    "iota": _iota,
    "reduce_sum": _sum,
    "reduce_max": functools.partial(_extreme, 1),
    "reduce_min": functools.partial(_extreme, -1),
}
