"""Each primitive's plain form: the JAX code that replaces its kernel where none can run."""

import contextlib
from collections.abc import Callable
from typing import Any

import jax
from jax.extend.core import Primitive
from jax.interpreters import mlir

from jaxcomplex._runtime.compat import in_own_settings

# Every primitive of ours has an entry. A form takes the primitive's operands and parameters.
PLAIN_FORMS: dict[Primitive, Callable[..., Any]] = {}

# JAX's user contexts are local to a thread, and are part of the key of every jit cache, so what is
# traced inside this one is cached separately. Making it changes those keys and so discards all
# compiled code. An import must not do that, so `install` makes it.
_context: Any = None


def prepare_plain_jax() -> None:
    global _context
    _context = _context or jax.make_user_context(False)


def plain_jax() -> Any:
    """A context in which JAX's primitives are JAX's, whether or not `install` has been called.

    Without it, a plain form would be swapped for its own kernel again.
    """
    return _context(True) if _context else contextlib.nullcontext()


def is_plain_jax() -> bool:
    return bool(_context and _context.value)


def register_plain_form(primitive: Primitive, form: Callable[..., Any]) -> Callable[..., Any]:
    """Also makes it the lowering on platforms that have no other, and returns that lowering."""
    PLAIN_FORMS[primitive] = form
    lowering = mlir.lower_fun(form, primitive.multiple_results)

    def lowered(ctx: mlir.LoweringRuleContext, *operands: Any, **params: Any) -> Any:
        with plain_jax():
            return in_own_settings(lambda _: lowering(ctx, *operands, **params))(ctx.avals_in)

    mlir.register_lowering(primitive, lowered)
    return lowered


def without_plain_form(op: str) -> Callable[..., Any]:
    def refuse(*_: Any, **__: Any) -> Any:
        raise NotImplementedError(
            f"jaxcomplex.{op} has no form in plain JAX, which `jet` or the body of a reduction or "
            "a scatter needs here. Apply it to the whole array, before or afterwards."
        )

    return refuse
