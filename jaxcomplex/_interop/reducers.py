"""Puts plain JAX in the place of our kernels inside the body of a reduction or a scatter.

XLA compiles such a body as a function of scalars, and aborts the process if it holds a custom call.
A lowering cannot tell that it is inside one, so these three primitives look at their bodies as they
are bound. A body with none of our primitives stays the same object.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
from jax import lax
from jax.extend import source_info_util
from jax.extend.core import JaxprEqn, Primitive

from jaxcomplex._programs.steps import (
    evaluate,
    holding,
    in_type,
    live_steps,
    programs_in,
    retraced,
    with_programs_mapped,
)
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import PLAIN_FORMS, plain_jax

_has_ours = holding(lambda eqn: eqn.primitive in PLAIN_FORMS)


def _is_ours(eqn: JaxprEqn) -> bool:
    return eqn.primitive in PLAIN_FORMS or any(map(_has_ours, programs_in(eqn)))


def _run_without_ours(program: Any, *operands: Any) -> list[Any]:
    steps = [
        x._replace(function=functools.partial(_without_ours, x.eqn)) if _is_ours(x.eqn) else x
        for x in live_steps(compat.opened(program))
    ]
    return evaluate(program, *operands, steps=steps)


def _without_ours(eqn: JaxprEqn, *operands: Any) -> Sequence[Any]:
    name, params = compat.name_and_params(eqn)
    if form := PLAIN_FORMS.get(eqn.primitive):  # which may hold others of ours
        inner = jax.make_jaxpr(functools.partial(form, **params))(*map(jax.typeof, operands))
        results = _run_without_ours(inner, *operands)
        return [in_type(x.aval, y) for x, y in zip(eqn.outvars, results, strict=True)]
    if name in ("custom_jvp_call", "custom_vjp_call", "remat3"):  # only their value is wanted
        return _run_without_ours(next(programs_in(eqn)), *operands)
    if name == "cond":  # XLA also aborts on one in a scatter, unless its branches are very short
        index, *rest = operands
        choices = [_run_without_ours(branch, *rest) for branch in params["branches"]]
        return [lax.select_n(index, *choice) for choice in zip(*choices, strict=True)]
    plain = with_programs_mapped(
        lambda inner: retraced(functools.partial(_run_without_ours, inner), inner), params
    )
    results = compat.bind(eqn.primitive, operands, plain)
    return results if eqn.primitive.multiple_results else [results]


@functools.lru_cache(maxsize=256)  # the same body again must not mean compiling again
def _plain_body(body: Any) -> Any:
    """It keeps the old body's derivative, since only a plain form's value is right on a cut."""

    @jax.custom_jvp
    def plain(*operands: Any) -> list[Any]:
        with plain_jax(), compat.promoting_freely():
            return _run_without_ours(body, *operands)

    @plain.defjvp
    def _(operands: Any, tangents: Any) -> Any:
        return jax.jvp(functools.partial(evaluate, body), operands, tangents)

    with compat.precision_for_values(compat.opened(body).invars):
        return retraced(plain, body)


def _watch(primitive: Primitive, parameter: str) -> None:
    original = primitive.bind

    @functools.wraps(original)
    def bind(*operands: Any, **params: Any) -> Any:
        if (body := params.get(parameter)) is not None and _has_ours(body):
            params[parameter] = _plain_body(body)
        return original(*operands, **params)

    primitive.bind = bind  # type: ignore[method-assign]


source_info_util.register_exclusion(__file__)  # so that equations name the user's line
_watch(lax.reduce_p, "jaxpr")
_watch(lax.reduce_window_p, "jaxpr")
_watch(lax.scatter_p, "update_jaxpr")
