"""A region: an expression at every point of a box, between arrays that span some of its axes."""

import collections
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from jax import lax

from jaxcomplex._fusion.expression import Expression, constant_p

# For each dimension of an array, its axis of the box, or None if it has length 1.
Axes = tuple[int | None, ...]


class Region(NamedTuple):
    """An operand is repeated along the axes that it lacks, and a result is summed over them.

    Some operand spans each axis, and so gives its size.
    """

    expression: Expression
    rank: int
    operands: tuple[Axes, ...]
    results: tuple[Axes, ...]
    copies: int = 0  # large operands that XLA could have read in place, such as slices
    has_product: bool = False  # whether a sum was written as a matrix product
    is_maximum: bool = False  # whether each result is the largest of its terms, and not their sum
    # Whether its values may be compared with a maximum of the same values from another region.
    # Both must then get the same bits.
    repeats_bits: bool = False
    is_derivative: bool = False
    # Whether the CPU must take its own version of each op that has two, at any size. The versions
    # save different arrays for a derivative, so regions that share such arrays must agree.
    keeps_kernels: bool = False
    takes_shortcuts: bool = False  # set at lowering; see shortcuts.py

    def __repr__(self) -> str:
        def letters(arrays: Sequence[Axes]) -> str:
            return ",".join("".join("1" if i is None else chr(97 + i) for i in x) for x in arrays)

        names = (
            x.primitive.name for x in self.expression.operations if x.primitive is not constant_p
        )
        return f"<{letters(self.operands)}->{letters(self.results)}: {counted(names)}>"

    def sizes(self, operands: Sequence[Any]) -> list[Any]:
        sizes = {
            axis: size
            for axes, operand in zip(self.operands, operands, strict=True)
            for axis, size in zip(axes, operand.shape, strict=True)
        }
        return [sizes[axis] for axis in range(self.rank)]

    def in_memory_order(self) -> "Region":
        """With the axes of its widest array numbered as that has them, so that it need not move."""
        widest = max(map(spanned, (*self.operands, *self.results)), key=len)
        turns = iter(widest)
        order = [next(turns) if axis in widest else axis for axis in range(self.rank)]
        return self.renumbered(order.index)

    def renumbered(self, number: Callable[[int], int]) -> "Region":
        def each(arrays: Sequence[Axes]) -> tuple[Axes, ...]:
            return tuple(tuple(x if x is None else number(x) for x in axes) for axes in arrays)

        return self._replace(operands=each(self.operands), results=each(self.results))

    def axes_of_values(self) -> list[set[int]]:
        """For each of the expression's values, the axes along which it varies."""
        axes = [set(spanned(own)) for own in self.operands]
        for operation in self.expression.operations:
            axes += [set().union(*(axes[x] for x in operation.inputs))] * len(operation.results)
        return axes

    def reduce(self, terms: Any, dims: Sequence[int]) -> Any:
        return (lax.reduce_max if self.is_maximum else lax.reduce_sum)(terms, dims)

    @property
    def has_only_sums(self) -> bool:
        return all(map(self.is_summed, self.results))

    def is_summed(self, axes: Axes) -> bool:
        return len(spanned(axes)) < self.rank

    @property
    def has_sums(self) -> bool:
        return any(map(self.is_summed, self.results))


def spanned(axes: Axes) -> list[int]:
    return [axis for axis in axes if axis is not None]


def shape_of(axes: Axes, sizes: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(1 if axis is None else sizes[axis] for axis in axes)


def counted(names: Iterable[str]) -> str:
    tally = collections.Counter(names)
    return ", ".join(name if n == 1 else f"{n} × {name}" for name, n in tally.items())
