"""Turns a row of xla_kernels/batched/job_table.h and its derivative rule into a JAX primitive.

Shapes, `vmap`, sharding, lowering and export follow from the row's signature.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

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
from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.steps import replaced
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.library import cpu_library
from jaxcomplex._runtime.targets import BATCHED_TARGETS, PLATFORMS


class _Array(NamedTuple):
    """One array of a signature."""

    kind: str
    steps: bool
    axes: str  # a character for each axis of an item


class Job:
    """Each function below also gets the keywords of the call: `options`, any sizes, and `axis`.

    Args:
        name: the job's row.
        jvp: (operands, tangents) -> (results, their tangents). A tangent that is zero is None.
            Without it, JAX differentiates and transposes `plain`.
        transpose: (cotangents, *operands) -> each operand's share, or None if the job is not linear
            in it. Shares are then summed over the axes that were broadcast.
        plain: operands -> results in plain JAX. Without it, the job needs a kernel to run.
        has_kernel: (platform, sizes by letter) -> whether to call the kernel, and not `plain`.
        overwrites: options -> the operand whose memory the first result may take, if any.
        signature: that of the row, if the row is not in the library.
    """

    def __init__(
        self,
        name: str,
        jvp: Callable[..., tuple[Sequence[Array], Sequence[Any]]] | None = None,
        *,
        transpose: Callable[..., Sequence[Any]] | None = None,
        plain: Callable[..., Sequence[Array]] | None = None,
        has_kernel: Callable[[str, dict[str, Any]], bool] = lambda *_: True,
        overwrites: Callable[[int], int | None] = lambda _: None,
        signature: str | None = None,
    ) -> None:
        self.name, self._jvp, self._plain = name, jvp or self._plain_jvp, plain
        transpose = transpose or (None if jvp else self._plain_transpose)
        self._has_kernel, self._overwrites = has_kernel, overwrites
        self._primitive = primitive = Primitive(f"jaxcomplex_{name}")
        self._operands, self._results = (
            [_Array(array[0], array[1] == "~", array[2:]) for array in side.split()]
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

        `sizes` has each letter that only the results have. The kernel reads `options`. A job that
        steps also takes `axis`, which is negative and counts back from the end of the batch.
        """
        arrays = list(map(jnp.asarray, operands))
        ranks = list(map(len, self._batches(arrays)))
        arrays = [
            lax.expand_dims(x, range(max(ranks) - n)) for x, n in zip(arrays, ranks, strict=True)
        ]
        return self._primitive.bind(*compat.vary_alike(*arrays), options=options, **sizes)

    def _batches(self, operands: Sequence[Any]) -> list[tuple[int, ...]]:
        pairs = zip(operands, self._operands, strict=True)
        return [x.shape[: x.ndim - len(axes)] for x, (_, _, axes) in pairs]

    def _item_sizes(self, operands: Sequence[Any], given: dict[str, int]) -> dict[str, int]:
        sizes = {"1": 1, **given}
        for x, (_, _, axes) in zip(operands, self._operands, strict=True):
            if x.ndim < len(axes) or any(
                sizes.setdefault(letter, size) != size
                for letter, size in zip(axes, x.shape[x.ndim - len(axes) :], strict=True)
            ):
                wanted = " and ".join(f"({', '.join(['...', *own])})" for *_, own in self._operands)
                got = " and ".join(str(operand.shape) for operand in operands)
                raise ValueError(f"jaxcomplex.{self.name} takes shapes {wanted}, but got {got}.")
        return sizes

    def _result_types(
        self, *operands: Any, options: int, axis: int | None = None, **given: int
    ) -> list[Any]:
        sizes, batches = self._item_sizes(operands, given), self._batches(operands)
        try:
            jnp.broadcast_shapes(*batches)
        except ValueError:
            got = " and ".join(map(str, batches))
            raise ValueError(f"jaxcomplex.{self.name} cannot broadcast batches {got}.") from None
        rank = len(batches[0])
        specs = [tuple(x.sharding.spec) for x in operands]
        if any(any(spec[rank:]) or (axis and spec[rank + axis]) for spec in specs):
            raise ValueError(f"jaxcomplex.{self.name} can be sharded only along its batch's axes.")
        batch = merged_type([with_item(x, rank, ()) for x in operands])
        real = np.finfo(batch.dtype).dtype
        dtypes = {"r": real, "c": np.promote_types(real, np.complex64)}
        dtypes["x"] = np.result_type(*(x.dtype for x in operands))
        once = batch.update(
            shape=tuple(1 if i - rank == axis else n for i, n in enumerate(batch.shape))
        )
        batches_out = (
            (batch if x.steps else once).update(dtype=dtypes[x.kind]) for x in self._results
        )
        pairs = zip(batches_out, self._results, strict=True)
        return [with_item(own, rank, [sizes[letter] for letter in x.axes]) for own, x in pairs]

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

    def _plain_of(self, operands: Sequence[Any], positions: Sequence[int], **params: Any) -> Any:
        """The plain form as a function of some operands."""
        plain: Any = self._plain
        return lambda *xs: list(plain(*replaced(operands, positions, xs), **params))

    def _plain_jvp(self, operands: Sequence[Any], tangents: Sequence[Any], **params: Any) -> Any:
        moving = [i for i, tangent in enumerate(tangents) if tangent is not None]
        at, along = ([arrays[i] for i in moving] for arrays in (operands, tangents))
        return jax.jvp(self._plain_of(operands, moving, **params), at, along)

    def _plain_transpose(self, cotangents: Sequence[Any], *operands: Any, **params: Any) -> Any:
        unknown = [i for i, x in enumerate(operands) if ad.is_undefined_primal(x)]
        linear = self._plain_of(operands, unknown, **params)
        types = [operands[i].aval for i in unknown]
        shares = jax.linear_transpose(linear, *types)(list(map(ad.instantiate_zeros, cotangents)))
        return replaced(operands, unknown, shares)

    def _transposed(
        self, rule: Callable[..., Any], cotangents: Sequence[Any], *operands: Any, **params: Any
    ) -> list[Any]:
        if all(isinstance(x, ad.Zero) for x in cotangents):
            return [None] * len(operands)
        shares = list(rule(cotangents, *operands, **params))
        for i, x in enumerate(operands):
            if not ad.is_undefined_primal(x):
                shares[i] = None
            elif shares[i] is None:
                raise TypeError(
                    f"jaxcomplex.{self.name} is not linear in operand {i}, so it has no transpose. "
                    "Use jax.vjp to linearise it."
                )
            else:
                shares[i] = summed_to(x.aval, shares[i] if is_complex(x.aval) else shares[i].real)
        return shares

    def _lowered(self, platform: str, ctx: Any, *operands: Any, **params: Any) -> Any:
        if not self._has_kernel(platform, self._item_sizes(ctx.avals_in, params)):
            return self._in_plain_jax(ctx, *operands, **params)
        extra: dict[str, Any] = {}
        shapes = [[aval.shape for aval in avals] for avals in (ctx.avals_in, ctx.avals_out)]
        is_static = all(isinstance(n, int) for side in shapes for shape in side for n in shape)
        batches, axis = self._batches(ctx.avals_in), params.get("axis")
        if compat.is_partitioned(ctx) and is_static and (rank := len(batches[0]) - bool(axis)):
            # XLA splits only leading axes, and only those that all arrays have.
            if axis not in (None, -1) or len({own[:rank] for own in batches}) > 1:
                splittable = compat.in_own_settings(self._in_splittable_form)
                return mlir.lower_fun(splittable)(ctx, *operands, **params)
            extra["extra_attributes"] = partitionable(rank, *shapes)
        elif platform == "cpu" and (i := self._overwrites(params["options"])) is not None:
            fits = (shapes[0][i], ctx.avals_in[i].dtype) == (shapes[1][0], ctx.avals_out[0].dtype)
            extra["operand_output_aliases"] = {i: 0} if fits else {}
        attributes = {
            name: np.int64(params[name]) for name in ("options", "axis") if params.get(name)
        }
        return jax.ffi.ffi_lowering(self._primitive.name, **extra)(ctx, *operands, **attributes)

    def _in_splittable_form(self, *operands: Array, **params: Any) -> list[Array]:
        rank, axis = len(self._batches(operands)[0]), params.get("axis")
        places = (rank + axis, rank - 1) if axis else ((), ())
        moved = [jnp.moveaxis(x, *places) for x in operands]
        batch = jnp.broadcast_shapes(*(x.shape[: rank - bool(axis)] for x in moved))
        whole = (jnp.broadcast_to(x, batch + x.shape[len(batch) :]) for x in moved)
        results = self(*whole, **params | ({"axis": -1} if axis else {}))
        return [jnp.moveaxis(x, *places[::-1]) for x in results]


def _signature_of(target: str) -> str:
    prototype = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)
    signature_of = prototype(("jaxcomplex_batched_signature", cpu_library))
    return signature_of(BATCHED_TARGETS.index(target)).decode()


def with_item(aval: Any, batch_rank: int, item: Sequence[int]) -> Any:
    """The type of an array with the same batch, and items of another shape."""
    spec = PartitionSpec(*tuple(aval.sharding.spec)[:batch_rank], *[None] * len(item))
    shape = (*aval.shape[:batch_rank], *item)
    return aval.update(shape=shape, sharding=aval.sharding.update(spec=spec))
