"""A region's custom call in a program that XLA splits between devices.

XLA splits a custom call only along leading dimensions that all its arrays share. So each axis of
the box is cut into as many blocks as could go to different devices, and every array gets a
dimension for the blocks of every axis: an operand has copies along the axes that it lacks, and a
result has partial sums. Adding those up takes the collective that the plain sum would take.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
from jax import lax
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.interpreters import mlir

from jaxcomplex._elementwise.custom_call import partitionable
from jaxcomplex._fusion import native
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned

_blocks_p = Primitive("jaxcomplex_region_in_blocks")  # only ever lowered
_blocks_p.multiple_results = True


def block_counts(sizes: Sequence[int], devices: int) -> list[int]:
    return [math.gcd(size, devices) for size in sizes]


def in_blocks(region: Region, devices: int, *operands: Any) -> list[Any]:
    sizes, rank = region.sizes(operands), region.rank
    counts = block_counts(sizes, devices)
    lengths = [size // blocks for size, blocks in zip(sizes, counts, strict=True)]

    def cut_shape(axes: Axes) -> list[int]:
        return [n for axis in spanned(axes) for n in (counts[axis], lengths[axis])]

    def places(axes: Axes) -> list[int]:
        """Where the dimensions of the cut shape go. Older XLA needs the last one, of length 1."""
        return [n for i, axis in enumerate(spanned(axes)) for n in (axis, rank + i)]

    def blocked_axes(axes: Axes) -> Axes:
        return (*range(rank), *(rank + axis for axis in spanned(axes)), None)

    def blocked(array: Any, axes: Axes) -> Any:
        order = sorted(range(len(places(axes))), key=places(axes).__getitem__)
        moved = array.reshape(cut_shape(axes)).transpose(order)
        shape = shape_of(blocked_axes(axes), counts + lengths)
        return lax.broadcast_in_dim(moved, shape, sorted(places(axes)))

    def whole(array: Any, axes: Axes) -> Any:
        summed = region.reduce(array, [axis for axis in range(rank) if axis not in axes]).squeeze(
            -1
        )
        order = [*map(sorted(places(axes)).index, places(axes))]
        return summed.transpose(order).reshape(shape_of(axes, sizes))

    wider = region._replace(
        rank=2 * rank,
        operands=tuple(map(blocked_axes, region.operands)),
        results=tuple(map(blocked_axes, region.results)),
    )
    results = _blocks_p.bind(*map(blocked, operands, region.operands), region=wider)
    return list(map(whole, results, region.results))


@_blocks_p.def_abstract_eval
def _result_types(*operands: Any, region: Region) -> list[Any]:
    dtypes, sizes = region.expression.dtypes_of(region.expression.outputs), region.sizes(operands)
    return [
        jax.core.ShapedArray(shape_of(axes, sizes), dtype)
        for axes, dtype in zip(region.results, dtypes, strict=True)
    ]


@functools.partial(mlir.register_lowering, _blocks_p)
def _lowered(ctx: Any, *operands: ir.Value, region: Region) -> Sequence[ir.Value]:
    shapes = [[aval.shape for aval in avals] for avals in (ctx.avals_in, ctx.avals_out)]
    attributes = partitionable(region.rank // 2, *shapes)
    return native.custom_call(region, ctx, *operands, extra_attributes=attributes)
