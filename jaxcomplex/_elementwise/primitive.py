"""What all elementwise primitives share: operands of one rank that broadcast, or scalars."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, xla

from jaxcomplex._elementwise.operands import aligned
from jaxcomplex._runtime.compat import in_own_settings, register_batching

# None stands for a tangent that is known to be zero. Multiplying by it would turn inf into NaN.
Tangent = Array | None


def known(tangent: Any) -> Tangent:
    if isinstance(tangent, ad.Zero) or jax.typeof(tangent).dtype == jax.dtypes.float0:
        return None
    return tangent


def elementwise_primitive(
    name: str, result_types: Callable[..., Any], jvp: Callable[..., Any], multiple_results: bool
) -> Primitive:
    """`result_types` gets the type that the operands have in common, and the parameters."""
    primitive = Primitive(name)
    primitive.multiple_results = multiple_results
    primitive.def_impl(in_own_settings(functools.partial(xla.apply_primitive, primitive)))
    primitive.def_abstract_eval(lambda *types, **params: result_types(merged_type(types), **params))
    register_batching(primitive, functools.partial(_batched, primitive))
    ad.primitive_jvps[primitive] = in_own_settings(jvp)
    return primitive


def merged_type(types: Sequence[Any]) -> Any:
    # lax.max's rule merges shapes, weak types, shardings and varying axes as ours must.
    inexact = [aval for aval in types if jnp.issubdtype(aval.dtype, jnp.inexact)]
    alike = [aval.update(dtype=inexact[0].dtype) for aval in types]
    merged = functools.reduce(lambda a, b: lax.max_p.abstract_eval(a, b)[0], alike)
    return merged.update(dtype=inexact[0].dtype, weak_type=all(x.weak_type for x in inexact))


def _batched(
    primitive: Primitive, operands: Sequence[Array], axes: Sequence[int | None], **params: Any
) -> tuple[Any, Any]:
    operands = list(map(jnp.asarray, operands))
    # The widest mapped operand keeps its layout, since moving an axis copies. In a tie the earliest
    # axis wins, as it tends to in the ops around.
    pairs = list(zip(operands, axes, strict=True))
    mapped = [(x.shape, axis) for x, axis in pairs if axis is not None]
    _, result_axis = max(mapped, key=lambda pair: (sum(n != 1 for n in pair[0]), -pair[1]))
    rank = max(x.ndim + (axis is None) for x, axis in pairs)

    def placed(x: Array, axis: int | None) -> Array:
        if axis is None:
            return lax.expand_dims(x, [result_axis]) if x.shape else x
        return jnp.moveaxis(lax.expand_dims(x, range(x.ndim, rank)), axis, result_axis)

    results = primitive.bind(*aligned(primitive.name, *(placed(*pair) for pair in pairs)), **params)
    return results, [result_axis] * len(results) if primitive.multiple_results else result_axis


def register_transpose(primitive: Primitive, cotangent: Callable[..., Array | None]) -> None:
    """`cotangent(ct, index, *operands, **params)` is None if that operand is not linear."""

    def transpose(ct: Any, *operands: Any, **params: Any) -> list[Array | None]:
        shares: list[Array | None] = [None] * len(operands)
        for index, x in enumerate(operands):
            if isinstance(ct, ad.Zero) or not ad.is_undefined_primal(x):
                continue
            share = cotangent(ct, index, *operands, **params)
            if share is None:
                raise TypeError(
                    f"{primitive.name} is not linear in operand {index}, so it has no transpose. "
                    "Use jax.vjp to linearise it."
                )
            shares[index] = summed_to(x.aval, share)
        return shares

    ad.primitive_transposes[primitive] = in_own_settings(transpose)


def summed_to(aval: Any, share: Array) -> Array:
    """The cotangent of an operand of this type, from its share in each element of the result."""
    if not aval.shape:
        return lax.reduce_sum(share, range(share.ndim))  # which keeps a weak type
    repeated = tuple(axis for axis, n in enumerate(aval.shape) if n != share.shape[axis])
    share = share.sum(repeated, keepdims=True) if repeated else share
    if jax.typeof(share).sharding.spec == aval.sharding.spec:
        return share
    return jax.sharding.reshard(share, aval.sharding)
