"""The differences between the supported versions of JAX."""

from collections.abc import Hashable
from typing import Any

import jax
from jax import lax


def varying_axes(aval: Any) -> frozenset[Hashable]:
    """The `shard_map` axes along which a value of this type differs between devices."""
    if hasattr(aval, "manual_axis_type"):
        return aval.manual_axis_type.varying
    return aval.vma


def vary_alike(*arrays: jax.Array) -> list[jax.Array]:
    """Marks each array as varying along every `shard_map` axis that any of them varies along."""
    own = [varying_axes(jax.typeof(array)) for array in arrays]
    every = frozenset().union(*own)
    return [_vary(array, tuple(every - axes)) for array, axes in zip(arrays, own, strict=True)]


def _vary(array: jax.Array, axes: tuple[Hashable, ...]) -> jax.Array:
    if not axes:
        return array
    if hasattr(lax, "pcast"):
        return lax.pcast(array, axes, to="varying")
    return lax.pvary(array, axes)  # type: ignore[attr-defined, unused-ignore]


def is_partitioned(lowering_context: Any) -> bool:
    """Whether XLA may split the operands of the op being lowered between devices."""
    context = lowering_context.module_context.axis_context
    if hasattr(context, "manual_axes"):  # inside shard_map
        mesh = context.mesh
        return any(size > 1 for axis, size in mesh.shape.items() if axis not in context.manual_axes)
    return getattr(context, "num_devices", 1) > 1  # the older pmap has no such count
