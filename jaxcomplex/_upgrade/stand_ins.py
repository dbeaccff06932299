"""The primitives that `install` puts in the place of JAX's.

A stand-in has the name, the parameters, the types and the batching rule of its original. So
`upgrade` reads it as it would the original, and can still fuse it. Only its lowering and its JVP
make the swap, and they know the final sizes, which say whether a swap for speed pays.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.experimental.jet import jet_rules
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir, xla

from jaxcomplex._runtime import compat
from jaxcomplex._runtime.kernels import kernel_named
from jaxcomplex._runtime.plain import is_plain_jax, plain_jax, register_plain_form
from jaxcomplex._runtime.saving import register_saving
from jaxcomplex._upgrade.choice import COUNTERPARTS, Installed
from jaxcomplex._upgrade.elementwise import judge_elementwise
from jaxcomplex._upgrade.evaluate import in_type
from jaxcomplex._upgrade.products import judge_product
from jaxcomplex._upgrade.signs import with_our_signs

# Below these XLA is done before a custom call has begun, and can compile a loop around it whole.
_FEW_ELEMENTS = 100
_FEW_TERMS = 2500
_TERMS_TO_START_A_MATRIX = 500  # XLA's cost for each item of a batch


class StandIn(Primitive):
    def __init__(self, original: Primitive) -> None:
        super().__init__(original.name)
        self.original = original


@functools.cache
def stand_in_for(original: Primitive) -> StandIn:
    # Imported here, since it is slow to load.
    from jax.experimental.sparse.transform import sparse_rules_bcoo, sparse_rules_bcsr

    stand_in = StandIn(original)
    stand_in.def_impl(compat.in_own_settings(functools.partial(xla.apply_primitive, stand_in)))
    stand_in.def_effectful_abstract_eval(original.abstract_eval)
    anywhere = register_plain_form(stand_in, functools.partial(_lowered, original))
    mlir.register_lowering(stand_in, functools.partial(_on_cpu, original, anywhere), platform="cpu")
    ad.primitive_jvps[stand_in] = functools.partial(_jvp, original)
    # These rules bind the original, and so its stand-in again.
    compat.copy_batching(original, stand_in)
    for rules in (ad.primitive_transposes, jet_rules, sparse_rules_bcoo, sparse_rules_bcsr):
        if original in rules:
            rules[stand_in] = rules[original]
    register_saving(stand_in, lambda eqn: {0: (original, eqn.params)})
    return stand_in


def originals() -> list[Primitive]:
    names = COUNTERPARTS.keys() - {"reciprocal"} | {"integer_pow", "dot_general"}
    if not hasattr(lax, "log2"):  # older versions write it with `log`
        names.remove("log2")
    return [getattr(lax, f"{name}_p") for name in sorted(names)]


def _lowered(original: Primitive, *operands: Any, **params: Any) -> Any:
    swap = swap_for(original, operands, params)
    return swap(*operands) if swap else with_our_signs(original, *operands, **params)


def _on_cpu(
    original: Primitive, anywhere: Callable[..., Any], ctx: Any, *operands: Any, **params: Any
) -> Any:
    """A unary kernel writes over its operand. With no fusion, a chain would otherwise need a
    temporary more than XLA does, and a large one costs more in page faults than the kernel."""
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
    """The swap to make, or None. A stand-in that outlives `install` makes none."""
    if (choice := Installed.choice) is None:
        return None
    trace = jax.make_jaxpr(functools.partial(original.bind, **params))
    with plain_jax():
        [eqn] = trace(*types).eqns
    is_product = original.name == "dot_general"
    verdict = judge_product(eqn, {}, choice) if is_product else judge_elementwise(eqn, choice)
    is_made = verdict and verdict.function and not (verdict.on_cpu_only and _is_small(eqn))
    return verdict if is_made else None


def _is_small(eqn: Any) -> bool:
    work, least = math.prod(eqn.outvars[0].aval.shape), _FEW_ELEMENTS
    if eqn.primitive.name == "dot_general":
        shape, dimensions = eqn.invars[0].aval.shape, eqn.params["dimension_numbers"]
        depth, batch = (math.prod(shape[axis] for axis in axes) for axes, _ in dimensions)
        work, least = work * depth + batch * _TERMS_TO_START_A_MATRIX, _FEW_TERMS
    return isinstance(work, int) and work < least  # a symbolic size may be any


def _in_type_of(aval: Any, function: Callable[..., Any], *operands: Any) -> Any:
    with compat.promoting_freely():
        return in_type(aval, function(*map(jnp.asarray, operands)))
