"""Lowers an elementwise primitive to its custom call, or to `jax.lax` where there is no kernel."""

import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.interpreters import mlir

from jaxcomplex._elementwise.custom_call import custom_call
from jaxcomplex._runtime.kernels import Kernel
from jaxcomplex._runtime.plain import PLAIN_FORMS, register_plain_form, without_plain_form
from jaxcomplex._runtime.targets import PLATFORMS


def register_lowerings(
    primitive: Primitive, op: str, kernel: Kernel, portable: Callable[..., Any] | None
) -> None:
    for platform in PLATFORMS:
        mlir.register_lowering(primitive, functools.partial(custom_call, kernel), platform=platform)

    def plain_form(*operands: Any, slopes: Sequence[int] = ()) -> Any:
        assert portable
        results, count = portable(*jnp.broadcast_arrays(*operands)), len(kernel.values)
        wanted = [*results[:count], *(results[count + i] for i in slopes)]
        return wanted if primitive.multiple_results else wanted[0]

    register_without_kernels(primitive, op, portable and plain_form)


def register_without_kernels(primitive: Primitive, op: str, form: Callable[..., Any] | None) -> Any:
    """Where no kernel can run, the primitive becomes its plain form, or else an error.

    Returns the plain form's lowering, if there is one.
    """
    if form is None:
        PLAIN_FORMS[primitive] = without_plain_form(op)
        mlir.register_lowering(primitive, lambda ctx, *_, **__: _no_kernel(op, ctx))
        return None
    in_plain_jax = register_plain_form(primitive, form)

    def without_kernels(ctx: mlir.LoweringRuleContext, *operands: ir.Value, **params: Any) -> Any:
        _warn_once()
        return in_plain_jax(ctx, *operands, **params)

    mlir.register_lowering(primitive, without_kernels)
    return in_plain_jax


def _no_kernel(op: str, ctx: mlir.LoweringRuleContext) -> NoReturn:
    platforms = " or ".join(ctx.platforms or ctx.module_context.platforms)
    raise NotImplementedError(
        f"jaxcomplex.{op} has no kernel for {platforms}, and JAX has nothing to use in its place. "
        "Run it on CPU, or for an NVIDIA GPU reinstall with nvcc on the PATH."
    )


@functools.cache
def _warn_once() -> None:
    warnings.warn(
        "jaxcomplex has no kernels for this platform, so its ops run as plain jax.lax code. Cuts "
        "and derivative rules are unchanged, but accuracy and speed are JAX's. For an NVIDIA GPU, "
        "reinstall jaxcomplex with nvcc on the PATH.",
        stacklevel=2,
    )
