"""The primitives that `install` binds in the place of JAX's.

A *twin* has the name, the parameters, the types and the batching rule of its original. So `upgrade`
reads it as it would the original, and can still fuse it. The swap is made only in the twin's
lowering and its JVP, which know the final sizes and so whether a swap for speed pays.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.experimental.jet import jet_rules
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir, xla

from jaxcomplex._fusion import costs
from jaxcomplex._fusion.nodes import expression_of
from jaxcomplex._programs.steps import Verdict, in_type
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.kernels import kernel_named
from jaxcomplex._runtime.plain import is_plain_jax, plain_jax, register_plain_form
from jaxcomplex._runtime.saving import register_saving
from jaxcomplex._upgrade.choice import Installed, judge
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.signs import with_our_signs
from jaxcomplex._upgrade.swaps import SINGLE_SWAPS, Gain


class Twin(Primitive):
    def __init__(self, original: Primitive) -> None:
        super().__init__(original.name)
        self.original = original


@functools.cache
def twin_of(original: Primitive) -> Twin:
    # Imported here, since it is slow to load.
    from jax.experimental.sparse.transform import sparse_rules_bcoo, sparse_rules_bcsr

    twin = Twin(original)
    twin.def_impl(compat.in_own_settings(functools.partial(xla.apply_primitive, twin)))
    twin.def_effectful_abstract_eval(original.abstract_eval)
    anywhere = register_plain_form(twin, functools.partial(_lowered, original))
    mlir.register_lowering(twin, functools.partial(_on_cpu, original, anywhere), platform="cpu")
    ad.primitive_jvps[twin] = functools.partial(_jvp, original)
    # These rules bind the original, and so its twin again.
    compat.copy_batching(original, twin)
    for rules in (ad.primitive_transposes, jet_rules, sparse_rules_bcoo, sparse_rules_bcsr):
        if original in rules:
            rules[twin] = rules[original]
    register_saving(twin, lambda eqn: {0: (original, eqn.params)})
    return twin


def _lowered(original: Primitive, *operands: Any, **params: Any) -> Any:
    swap = swap_for(original, operands, params)
    return swap(*operands) if swap else with_our_signs(original, *operands, **params)


def _on_cpu(
    original: Primitive, anywhere: Callable[..., Any], ctx: Any, *operands: Any, **params: Any
) -> Any:
    """Lets a kernel of one operand write its result over that operand.

    A chain of kernels would otherwise need one more temporary than XLA's fused loop does, and a
    large temporary costs more in page faults than the kernel itself.
    """
    [result] = ctx.avals_out
    is_unary = [aval.dtype for aval in ctx.avals_in] == [result.dtype]
    is_static = all(isinstance(size, int) for size in result.shape)
    is_plain = is_unary and is_static and not compat.is_partitioned(ctx)
    if not (is_plain and (verdict := _verdict(original, ctx.avals_in, params))):
        return anywhere(ctx, *operands, **params)
    target = kernel_named(verdict.op).target
    return jax.ffi.ffi_lowering(target, operand_output_aliases={0: 0})(ctx, *operands)


def _jvp(
    original: Primitive, operands: Sequence[Any], tangents: Sequence[Any], **params: Any
) -> tuple[Any, Any]:
    # A product's derivatives are products, each of which is judged by its own shape.
    keeps_rule = is_plain_jax() or original.name == "dot_general"
    swap = None if keeps_rule else swap_for(original, operands, params)
    if not swap:
        return ad.primitive_jvps[original](operands, tangents, **params)
    moving = {i: x for i, x in enumerate(operands) if not isinstance(tangents[i], ad.Zero)}

    @compat.in_own_settings
    def differentiated(*operands: Any) -> tuple[Any, Any]:
        return jax.jvp(
            lambda moved: swap(*(moved.get(i, x) for i, x in enumerate(operands))),
            [moving],
            [{i: tangents[i] for i in moving}],
        )

    return differentiated(*operands)


def swap_for(original: Primitive, operands: Sequence[Any], params: dict[str, Any]) -> Any:
    """Our function for these operands, or None."""
    types = list(map(jax.typeof, operands))
    if not (verdict := _verdict(original, types, params)):
        return None
    result, _ = compat.in_own_settings(original.abstract_eval)(*types, **params)
    return functools.partial(_in_type_of, result, verdict.function)


@compat.in_own_settings
def _verdict(original: Primitive, types: Sequence[Any], params: dict[str, Any]) -> Any:
    """The swap to make, or None. A twin that outlives `install` makes none."""
    if (choice := Installed.choice) is None:
        return None
    trace = jax.make_jaxpr(functools.partial(original.bind, **params))
    with plain_jax():
        [eqn] = trace(*types).eqns
    verdict = judge(eqn, Graph({}), choice)
    if not (verdict and verdict.function):
        return None
    is_for_speed = choice.is_default and SINGLE_SWAPS[original.name].gain is Gain.FASTER
    return verdict if not is_for_speed or _pays(eqn, verdict) else None


def _pays(eqn: Any, verdict: Verdict) -> bool:
    operand, result = eqn.invars[0].aval, eqn.outvars[0].aval
    if eqn.primitive is lax.dot_general_p:
        return True  # the product's own lowering decides
    expression = expression_of(verdict.function, (operand.dtype,), result.dtype)
    return expression is not None and costs.kernels_pay(expression, result.shape, is_alone=True)


def _in_type_of(aval: Any, function: Callable[..., Any], *operands: Any) -> Any:
    with compat.promoting_freely():
        return in_type(aval, function(*map(jnp.asarray, operands)))
