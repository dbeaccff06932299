"""Rewrites a `scan` whose state takes a linear step, as one recurrence between loopless work."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex._fusion.translation import is_arithmetic
from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.modelled import can_open, is_jax_s
from jaxcomplex._programs.steps import (
    Verdict,
    evaluate,
    live_steps,
    needed,
    programs_in,
    run_steps,
    variables,
)
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.call_cost import pays
from jaxcomplex._runtime.plain import PLAIN_FORMS
from jaxcomplex._upgrade.linear_steps import RESHAPES, LinearStep, linear_step

# The bytes that an array of every step may take, if the scan has no larger one itself. A loop's
# elementwise steps stay in the cache, and XLA runs them well. Its small products it does not.
_ALLOWANCE = {"recurrence": 4 * 2**20, "chain": 128 * 2**20}
_SAVED_ON_A_STEP = {"recurrence": 10, "chain": 200}  # nanoseconds, if it is more than arithmetic
_FEWEST_SEQUENCES = 6  # that repay a partly filled register. A lone one has a loop of its own.
_MOST_CALLS_OPENED = 8
_UNEXPORTED = ("stack", "unstack")  # primitives of JAX's that it does not make public


def judge_scan(
    eqn: JaxprEqn, is_swapped: Callable[[JaxprEqn], bool], must_pay: bool
) -> Verdict | None:
    """Its `program` computes the same as the scan. `is_swapped` is asked about its calls."""
    constants, carries = compat.scan_arity(eqn.params)
    types: list[Any] = [x.aval for x in (*eqn.invars, *eqn.outvars)]
    if carries != 1 or eqn.effects or not is_complex(types[constants]):
        return None
    length = eqn.params["length"]
    if not isinstance(length, int) or not length or not all(map(_is_plain, types)):
        return None
    body = _with_calls_opened(eqn.params["jaxpr"], constants)
    jaxpr = compat.opened(body)
    state, *sliced = jaxpr.invars[constants:]
    eqns = [step.eqn for step in live_steps(jaxpr)]
    if not (step := linear_step(eqns, state, jaxpr.outvars[0], _downstream(eqns, [state]))):
        return None
    if not all(_can_map(x) or is_swapped(x) for x in eqns):
        return Verdict(step.op, "the rest of the loop cannot be taken out of it")

    varying = _downstream(eqns, sliced)
    stored = varying - _downstream(eqns, [state])
    work = {x.primitive.name for x in eqns if not stored.isdisjoint(x.outvars)} - RESHAPES
    is_light = step.op == "recurrence" and all(map(is_arithmetic, work))
    if must_pay and is_light and len(jaxpr.outvars) == 1:
        return Verdict(step.op, "XLA's loop is as quick, since it stores only the last state")
    if must_pay and is_light and 1 < math.prod(types[constants].shape) < _FEWEST_SEQUENCES:
        return Verdict(step.op, "XLA's loop is as quick on so few sequences")
    if step.op == "recurrence" or step.term is not None or len(jaxpr.outvars) > 1:
        stored |= _downstream(eqns, [state])
    sizes = (_largest_made_by(x) for x in eqns if not stored.isdisjoint(x.outvars))
    largest = length * max([_bytes(step.factor.aval), *sizes])
    if largest > max(_ALLOWANCE[step.op], *map(_bytes, types)):
        return Verdict(step.op, "all its steps at once would take too much memory")
    if must_pay and not pays(length * _SAVED_ON_A_STEP[step.op] * (not is_light) + largest / 16):
        return Verdict(step.op, "too short to repay a call")
    loopless = functools.partial(_loopless, body, constants, step, varying, eqn.params)
    return Verdict(step.op, program=jax.make_jaxpr(loopless)(*types[: len(eqn.invars)]))


def _is_plain(aval: Any) -> bool:
    is_array = type(aval) is jax.core.ShapedArray and not any(aval.sharding.spec)
    return is_array and all(isinstance(n, int) for n in aval.shape)


def _bytes(aval: Any) -> int:
    return math.prod(aval.shape) * aval.dtype.itemsize


def _largest_made_by(eqn: JaxprEqn) -> int:
    inner = (x for body in programs_in(eqn) for x in compat.opened(body).eqns)
    return max([0, *(_bytes(x.aval) for x in eqn.outvars), *map(_largest_made_by, inner)])


def _downstream(eqns: Sequence[JaxprEqn], sources: Sequence[Any]) -> set[Any]:
    reached = set(sources)
    for eqn in eqns:
        if not reached.isdisjoint(variables(eqn.invars)):
            reached.update(eqn.outvars)
    return reached


def _with_calls_opened(body: Any, state_position: int) -> Any:
    """Opens the jitted functions that the state goes through."""
    for _ in range(_MOST_CALLS_OPENED):
        jaxpr = compat.opened(body)
        steps, reached = live_steps(jaxpr), _downstream(jaxpr.eqns, [jaxpr.invars[state_position]])
        calls = [
            i
            for i, x in enumerate(steps)
            if x.is_modelled
            and can_open(x.eqn.primitive, x.eqn.params)
            and reached & variables(x.operands)
        ]
        if not calls:
            break
        for i in calls:
            steps[i] = steps[i]._replace(
                function=functools.partial(evaluate, steps[i].eqn.params["jaxpr"])
            )
        body = jax.make_jaxpr(functools.partial(evaluate, body, steps=steps))(
            *(x.aval for x in jaxpr.invars)
        )
    return body


def _can_map(eqn: JaxprEqn) -> bool:
    """Whether `vmap` keeps its meaning and its cost. It would run both branches of a `cond`."""
    name = compat.name_and_params(eqn)[0]
    if inner := list(programs_in(eqn)):
        is_call = name in ("jit", "custom_jvp_call") or eqn.primitive in PLAIN_FORMS
        return is_call and all(_can_map(x) for body in inner for x in compat.opened(body).eqns)
    is_known = is_jax_s(eqn.primitive) or eqn.primitive in PLAIN_FORMS or name in _UNEXPORTED
    return is_known and not compat.is_annotated(eqn) and not name.startswith(("rng", "random"))


def _loopless(
    body: Any,
    constants: int,
    step: LinearStep,
    varying: set[Any],
    params: Mapping[str, Any],
    *operands: Any,
) -> list[Any]:
    jaxpr, length = compat.opened(body), params["length"]
    fixed = dict(zip(jaxpr.constvars, compat.constants(body), strict=True))
    fixed |= dict(zip(jaxpr.invars[:constants], operands, strict=False))
    (state, *sliced), (initial, *xs) = jaxpr.invars[constants:], operands[constants:]

    def computed(wanted: Sequence[Any], given: Mapping[Any, Any]) -> list[Any]:
        known = fixed | dict(given)
        steps = needed([x for x in live_steps(jaxpr) if not known.keys() >= set(x.results)], wanted)
        ends: Any = SimpleNamespace(constvars=(), invars=list(known), outvars=wanted)
        return list(map(jnp.asarray, run_steps(ends, list(known.values()), steps)))

    def at_every_step(wanted: Sequence[Any], given: Mapping[Any, Any]) -> list[Any]:
        def at_one(arrays: list[Any]) -> list[Any]:
            return computed(wanted, dict(zip(given, arrays, strict=True)))

        return jax.vmap(at_one, axis_size=length)(list(given.values()))

    # What is the same at every step gets an axis of length 1, unless nothing else has the steps.
    inputs = [x for x in (step.factor, step.term) if x is not None]
    moving = [x for x in inputs if not isinstance(x, Literal) and x in varying] or inputs[-1:]
    per_step: dict[Any, Any] = dict(zip(sliced, xs, strict=True))
    values = dict(zip(map(id, moving), at_every_step(moving, per_step), strict=True))
    arrays = [values[id(x)] if id(x) in values else computed([x], {})[0][None] for x in inputs]
    before, after, last = step.run(
        params["reverse"], len(jaxpr.outvars) == 1, jnp.asarray(initial), *arrays
    )
    per_step |= {state: before, jaxpr.outvars[0]: after}
    per_step |= {x: values[id(x)] for x in moving if not isinstance(x, Literal) and x in varying}
    return [last, *at_every_step(jaxpr.outvars[1:], per_step)]
