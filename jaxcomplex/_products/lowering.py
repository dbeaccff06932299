"""Lowers each product to its custom call, or to XLA's dot where the platform has none."""

from collections.abc import Callable
from typing import Any

import jax
from jax.extend.core import Primitive
from jax.interpreters import mlir

from jaxcomplex._products.factor import Factor, Flags
from jaxcomplex._products.in_xla import xla_gram, xla_product
from jaxcomplex._products.primitives import gram_p, matmul_add_p, matmul_p
from jaxcomplex._runtime import blas
from jaxcomplex._runtime.call_cost import count, pays
from jaxcomplex._runtime.compat import is_partitioned
from jaxcomplex._runtime.plain import register_plain_form

# The nanoseconds that our product saves over XLA's: for each term, and for each matrix of a batch.
_SAVED_ON_A_TERM, _SAVED_ON_A_MATRIX = 0.16, 80


def _sums_nothing(a: Any, *, a_flags: Flags, summed: tuple[int, ...], **_: Any) -> bool:
    """XLA fuses such a product, like a per-sample gradient, as the multiplication that it is."""
    return not summed and Factor(a, *a_flags).shape[-1] == 1


def _pays(ctx: Any, *, a_flags: Flags, **_: Any) -> bool:
    shape, depth = ctx.avals_out[0].shape, Factor(ctx.avals_in[0], *a_flags).shape[-1]
    batch = max(count(aval.shape[:-2]) for aval in (*ctx.avals_in, *ctx.avals_out))
    if len(ctx.avals_in) == 1:  # a Gram matrix sums over its operand's rows
        depth = Factor(ctx.avals_in[0], *a_flags).shape[-2]
    return pays(
        batch * (count([*shape[-2:], depth]) * _SAVED_ON_A_TERM + (batch > 1) * _SAVED_ON_A_MATRIX)
    )


def _register(primitive: Primitive, in_xla: Callable[..., jax.Array], **call: Any) -> None:
    as_dot = register_plain_form(primitive, in_xla)
    custom_call = jax.ffi.ffi_lowering(primitive.name, **call)

    def as_custom_call(ctx: Any, *operands: Any, **params: Any) -> Any:
        if is_partitioned(ctx):
            return as_dot(ctx, *operands, **params)
        attributes = {
            f"{flag}_{operand}": value
            for operand in "ab"
            if f"{operand}_flags" in params
            for flag, value in params[f"{operand}_flags"]._asdict().items()
        }
        return custom_call(ctx, *operands, **attributes)

    def on_cpu(ctx: Any, *operands: Any, **params: Any) -> Any:
        fuses = primitive is matmul_p and _sums_nothing(ctx.avals_in[0], **params)
        is_small = params.get("dot_off_cpu") is not None and not _pays(ctx, **params)
        return (as_dot if fuses or is_small else as_custom_call)(ctx, *operands, **params)

    def on_cuda(ctx: Any, *operands: Any, **params: Any) -> Any:
        use_cublas = params.get("dot_off_cpu") is None and blas.has_cublas()
        return (as_custom_call if use_cublas else as_dot)(ctx, *operands, **params)

    mlir.register_lowering(primitive, on_cpu, platform="cpu")
    mlir.register_lowering(primitive, on_cuda, platform="cuda")


def _matmul(a: Any, b: Any, *, a_flags: Flags, b_flags: Flags, **options: Any) -> jax.Array:
    return xla_product(Factor(a, *a_flags), Factor(b, *b_flags), **options)


def _matmul_add(a: Any, b: Any, c: Any, alpha: Any, **flags: Flags) -> jax.Array:
    return c + alpha * _matmul(a, b, **flags)


def _gram(a: Any, *, a_flags: Flags, dot_off_cpu: Any = None) -> jax.Array:
    factor = Factor(a, *a_flags)
    if dot_off_cpu is None:
        return xla_gram(factor)
    return xla_product(factor.adjoint(), factor, dot_off_cpu=dot_off_cpu)


_register(matmul_p, _matmul)
_register(matmul_add_p, _matmul_add, operand_output_aliases={2: 0})
_register(gram_p, _gram)
