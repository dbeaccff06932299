"""Writes an elementwise op's custom call, with no operand expanded. See docs/formats.md."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo

from jaxcomplex._runtime.compat import partition_count
from jaxcomplex._runtime.kernels import Kernel
from jaxcomplex._runtime.targets import GENERAL_TARGET

Shape = tuple[int, ...]


def custom_call(
    kernel: Kernel, ctx: Any, *operands: ir.Value, slopes: Sequence[int] = ()
) -> Sequence[ir.Value]:
    shape, devices = ctx.avals_out[0].shape, partition_count(ctx)
    if devices > 1 and shape and all(isinstance(size, int) for size in shape):
        return _partitionable_call(kernel, slopes, ctx, operands, devices)
    return _call(kernel, slopes, ctx, operands)


def _call(
    kernel: Kernel,
    slopes: Sequence[int],
    ctx: Any,
    operands: Sequence[ir.Value],
    copies: int = 1,
    **options: Any,
) -> Any:
    """Uses the op's own custom call where the shapes allow, since a profile then shows its name."""
    is_flat = all(aval.shape in ((), ctx.avals_out[0].shape) for aval in ctx.avals_in)
    if is_flat and len(slopes) in (0, kernel.slopes):
        return jax.ffi.ffi_lowering(kernel.target, **options)(ctx, *operands)
    return jax.ffi.ffi_lowering(GENERAL_TARGET, **options)(
        ctx,
        *operands,
        op=kernel.target.removeprefix("jaxcomplex_"),
        slopes=np.int64(sum(1 << i for i in slopes)),
        copies=np.int64(copies),
    )


def _partitionable_call(
    kernel: Kernel, slopes: Sequence[int], ctx: Any, operands: Sequence[ir.Value], devices: int
) -> list[ir.Value]:
    # XLA splits every operand as it splits the result. So along an axis where an operand repeats,
    # it gets a copy for each device, of which every shard then has at least one.
    # Older versions of XLA never split the last axis, so an axis of length 1 is added. That is not
    # done on one device, where the reshapes would keep XLA from reusing a slope's buffer.
    shape = ctx.avals_out[0].shape
    padded = (*shape, 1)

    def with_copies(aval: Any) -> Shape:
        pairs = itertools.zip_longest(aval.shape, padded, fillvalue=1)
        return tuple(min(full, devices) if own == 1 else own for own, full in pairs)

    def prepared(x: ir.Value, aval: Any) -> ir.Value:
        axes = list(range(aval.ndim))
        if with_copies(aval)[:-1] != aval.shape:
            x = stablehlo.broadcast_in_dim(_with_shape(x, with_copies(aval)[:-1]), x, axes)
        return stablehlo.reshape(_with_shape(x, with_copies(aval)), x)

    shapes = list(map(with_copies, ctx.avals_in))
    padded_ctx = ctx.replace(
        avals_in=[jax.core.ShapedArray(with_copies(aval), aval.dtype) for aval in ctx.avals_in],
        avals_out=[jax.core.ShapedArray(padded, aval.dtype) for aval in ctx.avals_out],
    )
    attributes = partitionable(len(shape), shapes, [padded] * len(ctx.avals_out))
    operands = list(map(prepared, operands, ctx.avals_in))
    results = _call(kernel, slopes, padded_ctx, operands, devices, extra_attributes=attributes)
    return [stablehlo.reshape(_with_shape(result, shape), result) for result in results]


def _with_shape(value: ir.Value, shape: Shape) -> ir.Type:
    return ir.RankedTensorType.get(shape, ir.RankedTensorType(value.type).element_type)


def partitionable(rank: int, operands: Sequence[Shape], results: Sequence[Shape]) -> dict[str, Any]:
    """The attributes that let XLA split a call along the first `rank` axes of its results.

    In Shardy's rule, an axis of copies shares its leading factor with the results' axis, and so is
    split alike. XLA would gather a split operand that stands between two whole ones.
    """
    sizes: dict[Any, int] = {}

    def name(factor: Any) -> str:
        index = list(sizes).index(factor)
        return chr(ord("i") + index) if index < 18 else f"z_{index - 17}"  # as Shardy has them

    def factors_of(axis: int, size: int) -> str:
        own: dict[Any, int] = {len(sizes): size}
        if axis < rank and size > 1:
            common = math.gcd(*(shape[axis] for shape in (*operands, *results)))
            parts = {(axis,): common, (axis, size): size // common}
            own = {factor: length for factor, length in parts.items() if length > 1}
        sizes.update(own)
        return "".join(map(name, own))

    def axes_of(shape: Shape) -> str:
        return f"[{','.join(itertools.starmap(factors_of, enumerate(shape)))}]"

    mapping = f"({','.join(map(axes_of, operands))})->({','.join(map(axes_of, results))})"
    factors = ",".join(f"{name(factor)}={size}" for factor, size in sizes.items())
    rule = ir.Attribute.parse(f"#sdy.op_sharding_rule<{mapping} {{{factors}}}, custom>")
    batch = ir.DictAttr.get({"num_batch_dims": ir.StringAttr.get(str(rank))})
    return {"mhlo.frontend_attributes": batch, "sdy.sharding_rule": rule}
