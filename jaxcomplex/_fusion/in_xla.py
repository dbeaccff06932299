"""A region as operations on arrays, for XLA to fuse."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from jaxcomplex._elementwise.operands import aligned
from jaxcomplex._fusion.expression import Operation, constant_p
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned
from jaxcomplex._fusion.translation import is_known
from jaxcomplex._runtime.kernels import kernel_of


def on_arrays(region: Region, *operands: Any) -> list[Any]:
    """Each value has length 1 along the axes that it does not depend on."""
    sizes, expression = region.sizes(operands), region.expression

    def apply(operation: Operation, *inputs: Any) -> Sequence[Any]:
        name = operation.primitive.name
        if operation.primitive is constant_p:
            return [operation.constant(expression.dtypes[operation.results[0]])]
        if kernel_of(name):
            return operation.bind(*aligned(name, *inputs))
        if name in ("select_n", "clamp", "add_any"):  # these do not broadcast
            return operation.bind(*jnp.broadcast_arrays(*inputs))
        if is_known(name):
            return operation.bind(*inputs)
        mapped: Any = operation.bind
        for _ in range(max((x.ndim for x in inputs), default=0)):
            mapped = jax.vmap(mapped)
        return mapped(*jnp.broadcast_arrays(*inputs))

    inputs = [
        _in_the_box(x, axes, sizes) for x, axes in zip(operands, region.operands, strict=True)
    ]
    outputs = expression.run(inputs, apply)
    return [
        _as_result(region, x, axes, sizes) for x, axes in zip(outputs, region.results, strict=True)
    ]


def _in_the_box(array: Any, axes: Axes, sizes: Sequence[Any]) -> Any:
    own = spanned(axes)
    if own != sorted(own):
        array = array.reshape(shape_of(tuple(own), sizes)).transpose([*map(own.index, sorted(own))])
    return array.reshape([size if i in own else 1 for i, size in enumerate(sizes)] if own else ())


def _as_result(region: Region, value: Any, axes: Axes, sizes: Sequence[Any]) -> Any:
    kept = spanned(axes)
    if value.shape != tuple(sizes):
        value = lax.broadcast_in_dim(value, tuple(sizes), range(value.ndim))
    if len(kept) < len(sizes):
        value = region.reduce(value, [i for i in range(len(sizes)) if i not in kept])
    value = lax.transpose(value, [*map(sorted(kept).index, kept)])
    return lax.reshape(value, shape_of(axes, sizes))


def in_pieces(region: Region, most_points: int, *operands: Any) -> list[Any]:
    """As a loop along the longest axis, so that a kernel's operands and results stay small."""
    sizes = region.sizes(operands)
    if math.prod(sizes) <= most_points:
        return on_arrays(region, *operands)
    axis = sizes.index(max(sizes))
    length = max(1, most_points * sizes[axis] // math.prod(sizes))
    pieces, rest = divmod(sizes[axis], length)

    def with_piece(results: list[Any], start: Any, length: int) -> list[Any]:
        cut = [
            lax.dynamic_slice_in_dim(x, start, length, axes.index(axis)) if axis in axes else x
            for x, axes in zip(operands, region.operands, strict=True)
        ]
        shares = in_pieces(region, most_points, *cut)
        return [
            lax.dynamic_update_slice_in_dim(result, share, start, axes.index(axis))
            if axis in axes
            else result + share
            for result, share, axes in zip(results, shares, region.results, strict=True)
        ]

    dtypes = region.expression.dtypes_of(region.expression.outputs)
    results = [
        jnp.zeros(shape_of(x, sizes), t) for x, t in zip(region.results, dtypes, strict=True)
    ]
    results = lax.fori_loop(
        0, pieces, lambda i, so_far: with_piece(so_far, i * length, length), results
    )
    return with_piece(results, pieces * length, rest) if rest else results
