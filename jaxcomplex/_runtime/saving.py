"""Lets a `checkpoint` policy that saves one of JAX's ops, such as dots, save ours in its place."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
from jax import lax
from jax.ad_checkpoint import Recompute
from jax.extend.core import JaxprEqn, Literal, Primitive
from jax.interpreters import partial_eval

from jaxcomplex._runtime import compat

# For some of an equation's results, by position: JAX's primitive and parameters for that result.
Originals = Mapping[int, tuple[Primitive, Mapping[str, Any]]]


def register_saving(primitive: Primitive, originals_of: Callable[[JaxprEqn], Originals]) -> None:
    partial_eval.partial_eval_jaxpr_custom_rules[primitive] = functools.partial(
        _split, originals_of
    )


def dot_parameters(summed: Any, batch: Any) -> dict[str, Any]:
    options = ("precision", "preferred_element_type", "out_sharding")
    return {"dimension_numbers": (summed, batch), **dict.fromkeys(options)}


def _split(
    originals_of: Callable[[JaxprEqn], Originals],
    policy: Callable[..., Any],
    is_unknown: Sequence[bool],
    is_in_backward_pass: Sequence[bool],
    eqn: JaxprEqn,
) -> tuple[Any, ...]:
    """Splits an equation under `checkpoint`. It returns, in order:

    the equation for the forward pass; the one for the backward pass; which results are unknown;
    which are computed in the backward pass; and the operands that must be saved for that.
    """
    pairs = zip(eqn.invars, is_in_backward_pass, strict=True)
    residuals = [x for x, is_there in pairs if not is_there and not isinstance(x, Literal)]
    count = len(eqn.outvars)
    if any(is_unknown):
        return None, eqn, [True] * count, [True] * count, residuals

    def is_saved(primitive: Primitive, params: Mapping[str, Any]) -> bool:
        answer = policy(primitive, *(x.aval for x in eqn.invars), **params)
        return bool(answer) and answer is not Recompute

    saved = [i for i, original in originals_of(eqn).items() if is_saved(*original)]
    saved = list(range(count)) if is_saved(eqn.primitive, eqn.params) else saved
    if not saved:
        return eqn, eqn, [False] * count, [True] * count, residuals

    # JAX rounds a saved value that the forward pass reads too, and its rounding refuses complex
    # numbers. So what is saved is a second result, which nothing reads.
    def forward(*operands: Any) -> list[Any]:
        results = jax.tree.leaves(compat.bind(eqn.primitive, operands, eqn.params))
        return results + [results[i] for i in saved]

    def backward(*arrays: Any) -> list[Any]:
        copies = dict(zip(saved, arrays[len(eqn.invars) :], strict=True))
        again = forward(*arrays[: len(eqn.invars)])  # JAX prunes what is not needed
        return [lax.copy_p.bind(copies[i]) if i in copies else again[i] for i in range(count)]

    first = _as_call(forward, eqn, eqn.invars)
    copies = first.outvars[count:]
    second = _as_call(backward, eqn, [*eqn.invars, *copies])
    return (
        first.replace(outvars=[*eqn.outvars, *copies]),
        second.replace(outvars=eqn.outvars),
        [False] * count,
        [True] * count,
        residuals + copies,
    )


def _as_call(function: Callable[..., Any], like: JaxprEqn, operands: Sequence[Any]) -> JaxprEqn:
    with like.ctx.manager, compat.precision_for_values([*operands, *like.outvars]):
        [call] = jax.make_jaxpr(jax.jit(function))(*(x.aval for x in operands)).eqns
    return call.replace(invars=list(operands), source_info=like.source_info)
