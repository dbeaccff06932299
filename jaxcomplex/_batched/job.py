"""Turns a row of xla_kernels/batched/job_table.h and its derivative rule into a JAX primitive.

Shapes, `vmap`, sharding, lowering and export follow from the row's signature.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir, xla
from jax.sharding import PartitionSpec

from jaxcomplex._elementwise.custom_call import partitionable
from jaxcomplex._elementwise.lowering import register_without_kernels
from jaxcomplex._elementwise.primitive import known, merged_type, summed_to
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.library import cpu_library
from jaxcomplex._runtime.targets import BATCHED_TARGETS, PLATFORMS


class Job:
    """Each function below also gets the keywords of the call: `options`, and any sizes.

    Args:
        name: the job's row.
        jvp: (operands, tangents) -> (results, their tangents). A tangent that is zero is None.
        transpose: (cotangent, *operands) -> each operand's share of it, or None, for a job with one
            result that is linear in some. Shares are summed over the axes that were broadcast.
        plain: operands -> results in plain JAX. Without it, the job needs a kernel to run.
        has_kernel: (platform, sizes by letter) -> whether to call the kernel, and not `plain`.
        signature: that of the row, if the row is not in the library.
    """

    def __init__(
        self,
        name: str,
        jvp: Callable[..., tuple[Sequence[Array], Sequence[Any]]],
        *,
        transpose: Callable[..., Sequence[Any]] | None = None,
        plain: Callable[..., Sequence[Array]] | None = None,
        has_kernel: Callable[[str, dict[str, Any]], bool] = lambda *_: True,
        signature: str | None = None,
    ) -> None:
        self.name, self._jvp, self._has_kernel = name, jvp, has_kernel
        self._primitive = primitive = Primitive(f"jaxcomplex_{name}")
        # For each array: "c" or "r", and a character for each axis of an item.
        self._operands, self._results = (
            [array.split(":") for array in side.split()]
            for side in (signature or _signature_of(primitive.name)).split("->")
        )
        primitive.multiple_results = True
        primitive.def_impl(
            compat.in_own_settings(functools.partial(xla.apply_primitive, primitive))
        )
        primitive.def_abstract_eval(self._result_types)
        compat.register_batching(primitive, self._batched)
        ad.primitive_jvps[primitive] = compat.in_own_settings(self._differentiated)
        if transpose:
            ad.primitive_transposes[primitive] = compat.in_own_settings(
                functools.partial(self._transposed, transpose)
            )
        self._in_plain_jax = register_without_kernels(primitive, name, plain)
        for platform in PLATFORMS:
            lowering = functools.partial(self._lowered, platform)
            mlir.register_lowering(primitive, lowering, platform=platform)

    def __call__(self, *operands: Array, options: int = 0, **sizes: int) -> list[Array]:
        """The operands have their kinds, in one precision, and their batches broadcast.

        `sizes` has each letter that only the results have. The kernel reads `options`.
        """
        arrays = list(map(jnp.asarray, operands))
        ranks = list(map(len, self._batches(arrays)))
        arrays = [
            lax.expand_dims(x, range(max(ranks) - n)) for x, n in zip(arrays, ranks, strict=True)
        ]
        return self._primitive.bind(*compat.vary_alike(*arrays), options=options, **sizes)

    def _batches(self, operands: Sequence[Any]) -> list[tuple[int, ...]]:
        pairs = zip(operands, self._operands, strict=True)
        return [x.shape[: x.ndim - len(axes)] for x, (_, axes) in pairs]

    def _item_sizes(self, operands: Sequence[Any], given: dict[str, int]) -> dict[str, int]:
        sizes = {"1": 1, **given}
        for x, (_, axes) in zip(operands, self._operands, strict=True):
            if x.ndim < len(axes) or any(
                sizes.setdefault(letter, size) != size
                for letter, size in zip(axes, x.shape[x.ndim - len(axes) :], strict=True)
            ):
                wanted = " and ".join(f"({', '.join(['...', *own])})" for _, own in self._operands)
                got = " and ".join(str(operand.shape) for operand in operands)
                raise ValueError(f"jaxcomplex.{self.name} takes shapes {wanted}, but got {got}.")
        return sizes

    def _result_types(self, *operands: Any, options: int, **given: int) -> list[Any]:
        sizes, batches = self._item_sizes(operands, given), self._batches(operands)
        try:
            jnp.broadcast_shapes(*batches)
        except ValueError:
            got = " and ".join(map(str, batches))
            raise ValueError(f"jaxcomplex.{self.name} cannot broadcast batches {got}.") from None
        rank = len(batches[0])
        if any(any(tuple(x.sharding.spec)[rank:]) for x in operands):
            raise ValueError(f"jaxcomplex.{self.name} can be sharded only along its batch's axes.")
        batch = merged_type([with_item(x, rank, ()) for x in operands])
        real = np.finfo(batch.dtype).dtype
        dtypes = {"r": real, "c": np.promote_types(real, np.complex64)}
        return [
            with_item(batch, rank, [sizes[x] for x in axes]).update(dtype=dtypes[kind])
            for kind, axes in self._results
        ]

    def _batched(self, operands: Sequence[Array], axes: Sequence[Any], **params: Any) -> Any:
        leading = [
            lax.expand_dims(x, [0]) if axis is None else jnp.moveaxis(x, axis, 0)
            for x, axis in zip(operands, axes, strict=True)
        ]
        return self(*leading, **params), [0] * len(self._results)

    def _differentiated(
        self, operands: Sequence[Any], tangents: Sequence[Any], **params: Any
    ) -> Any:
        results, changes = self._jvp(operands, list(map(known, tangents)), **params)
        return results, [
            ad.Zero(jax.typeof(result).to_tangent_aval()) if change is None else change
            for result, change in zip(results, changes, strict=True)
        ]

    def _transposed(
        self, rule: Callable[..., Any], cotangents: Sequence[Any], *operands: Any, **params: Any
    ) -> list[Any]:
        [cotangent] = cotangents
        if isinstance(cotangent, ad.Zero):
            return [None] * len(operands)
        shares = list(rule(cotangent, *operands, **params))
        for i, x in enumerate(operands):
            if not ad.is_undefined_primal(x):
                shares[i] = None
            elif shares[i] is None:
                raise TypeError(
                    f"jaxcomplex.{self.name} is not linear in operand {i}, so it has no transpose. "
                    "Use jax.vjp to linearise it."
                )
            else:
                shares[i] = summed_to(x.aval, shares[i])
        return shares

    def _lowered(self, platform: str, ctx: Any, *operands: Any, **params: Any) -> Any:
        has_kernel = self._has_kernel(platform, self._item_sizes(ctx.avals_in, params))
        return (self._custom_call if has_kernel else self._in_plain_jax)(ctx, *operands, **params)

    def _custom_call(self, ctx: Any, *operands: Any, options: int, **sizes: int) -> Any:
        batches = self._batches(ctx.avals_in)
        extra: dict[str, Any] = {}
        batch = ctx.avals_out[0].shape[: len(batches[0])]
        shapes = [[aval.shape for aval in avals] for avals in (ctx.avals_in, ctx.avals_out)]
        is_static = all(isinstance(n, int) for side in shapes for shape in side for n in shape)
        if compat.is_partitioned(ctx) and batch and is_static:
            if any(own != batch for own in batches):  # XLA splits only axes that all arrays have

                def expanded(*arrays: Array) -> list[Array]:
                    whole = (jnp.broadcast_to(x, batch + x.shape[len(batch) :]) for x in arrays)
                    return self(*whole, options=options, **sizes)

                return mlir.lower_fun(compat.in_own_settings(expanded))(ctx, *operands)
            extra = {"extra_attributes": partitionable(len(batch), *shapes)}
        attributes = {"options": np.int64(options)} if options else {}
        return jax.ffi.ffi_lowering(self._primitive.name, **extra)(ctx, *operands, **attributes)


def _signature_of(target: str) -> str:
    prototype = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)
    signature_of = prototype(("jaxcomplex_batched_signature", cpu_library))
    return signature_of(BATCHED_TARGETS.index(target)).decode()


def with_item(aval: Any, batch_rank: int, item: Sequence[int]) -> Any:
    """The type of an array with the same batch, and items of another shape."""
    spec = PartitionSpec(*tuple(aval.sharding.spec)[:batch_rank], *[None] * len(item))
    shape = (*aval.shape[:batch_rank], *item)
    return aval.update(shape=shape, sharding=aval.sharding.update(spec=spec))
