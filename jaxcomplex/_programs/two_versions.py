"""A function with one version for the CPU and another for every other platform.

The platform is known only at lowering, so a primitive carries both versions until then, through
`grad` and `vmap` to any order.

Each version's derivative saves different arrays for the backward pass: its *residuals*.
`lax.platform_dependent` would save both sets, and so cost the CPU memory and time. Here JAX
linearises each version, and the program saves only the CPU's residuals. On another platform those
same arrays hold the operands, from which that version's derivative is computed again.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir, xla

from jaxcomplex._programs.steps import evaluate, replaced, run_steps
from jaxcomplex._runtime.compat import (
    INLINE,
    constants,
    in_own_settings,
    opened,
    register_batching,
    register_pruning,
    with_only,
)
from jaxcomplex._runtime.float_checks import show_nans
from jaxcomplex._runtime.plain import register_plain_form

_Function = Callable[..., Sequence[Any]]

# `on_cpu` is a program and `elsewhere` a function, with the same types of operands and results.
two_versions_p = Primitive("jaxcomplex_two_versions")
two_versions_p.multiple_results = True


@functools.partial(jax.jit, static_argnums=(0, 1), inline=INLINE)
def two_versions(ours: Callable[[Any], Any], original: Callable[[Any], Any], z: Any) -> jax.Array:
    """`ours(z)` on the CPU, and `original(z)` on any other platform."""
    return bind_versions(lambda z: [ours(z)], lambda z: [original(z)], [z])[0]


def bind_versions(on_cpu: _Function, elsewhere: _Function, operands: Sequence[Any]) -> list[Any]:
    program = jax.make_jaxpr(on_cpu)(*map(jax.typeof, operands))
    return two_versions_p.bind(*operands, on_cpu=program, elsewhere=elsewhere)


def _pick(values: Sequence[Any], positions: Sequence[int]) -> list[Any]:
    return [values[position] for position in positions]


def _linearize(
    function: _Function, operands: Sequence[Any], moving: Sequence[int]
) -> tuple[list[Any], _Function]:
    """The results, and the map from the moving operands' tangents to the inexact results'."""

    def of_moving(*moved: Any) -> tuple[list[Any], list[Any]]:
        results = list(function(*replaced(operands, moving, moved)))
        return list(filter(_is_inexact, results)), results

    _, linear, results = jax.linearize(of_moving, *_pick(operands, moving), has_aux=True)
    return results, linear


def _is_inexact(x: Any) -> bool:
    return jnp.issubdtype(x.dtype, jnp.inexact)


class _Passes(NamedTuple):
    """A function's JVP as two programs."""

    forward: Any  # from the operands to the values: the operands, results and residuals
    saved: list[int]  # for each residual, the first of the values that is the same array
    linear: Any  # from the residuals and the operands' tangents to the results' tangents


def _split(function: _Function, types: Sequence[Any], moving: Sequence[int]) -> _Passes:
    linear_programs = []

    def forward(*operands: Any) -> list[Any]:
        results, linear = _linearize(function, operands, moving)
        tangents = [types[position].to_tangent_aval() for position in moving]
        closed = jax.make_jaxpr(linear)(*tangents)
        residuals = constants(closed)
        trace = jax.make_jaxpr(lambda *inputs: run_steps(opened(closed), inputs))
        linear_programs.append(trace(*map(jax.typeof, residuals), *tangents))
        return [*operands, *results, *residuals]

    program = jax.make_jaxpr(forward)(*types)
    [linear] = linear_programs
    values, count = opened(program).outvars, len(linear.in_avals) - len(moving)
    saved = [
        next(position for position, value in enumerate(values) if value is residual)
        for residual in values[len(values) - count :]
    ]
    return _Passes(program, saved, linear)


def _jvp(
    operands: Sequence[Any], tangents: Sequence[Any], *, on_cpu: Any, elsewhere: _Function
) -> tuple[list[Any], list[Any]]:
    moving = tuple(i for i, tangent in enumerate(tangents) if not isinstance(tangent, ad.Zero))
    results, changes = _differentiated(on_cpu, elsewhere, moving)(operands, _pick(tangents, moving))
    rest = iter(changes)
    return results, [
        next(rest) if _is_inexact(x) else ad.Zero(jax.typeof(x).to_tangent_aval()) for x in results
    ]


@functools.lru_cache(maxsize=256)  # a model tends to repeat a few ops on a few shapes
def _differentiated(on_cpu: Any, elsewhere: _Function, moving: tuple[int, ...]) -> Any:
    """The JVP, as a function that binds one primitive for each pass."""
    operand_count, result_count = len(on_cpu.in_avals), len(on_cpu.out_avals)
    shared = operand_count + result_count  # the operands and results come first among the values
    cpu = _split(functools.partial(evaluate, on_cpu), on_cpu.in_avals, moving)
    other = _split(elsewhere, on_cpu.in_avals, moving)
    types = [aval.update(weak_type=False) for aval in cpu.forward.out_avals]
    # The CPU's other residuals, such as a slope.
    private = sorted({position for position in cpu.saved if position >= shared})

    # Unless the other version needs only operands and results that the CPU saves anyway, it saves
    # its operands. `homes` has the residual that holds each one: any of the right type will do.
    homes: list[int] = []
    if not all(position < shared and position in cpu.saved for position in other.saved):
        for operand in range(operand_count):
            free = (i for i in private if i not in homes and types[i] == types[operand])
            homes.append(operand if operand in cpu.saved else next(free, operand))
    kept = sorted({*cpu.saved, *homes})

    def forward_on_cpu(*operands: Any) -> list[Any]:
        return _pick(evaluate(cpu.forward, *operands), [*range(operand_count, shared), *private])

    def forward_elsewhere(*operands: Any) -> list[Any]:
        stored = dict(zip(homes, operands, strict=False))
        fill = [
            stored[i] if i in stored else ad.instantiate_zeros(ad.Zero(types[i])) for i in private
        ]
        return [*elsewhere(*operands), *fill]

    def linear_pass(passes: _Passes, *inputs: Any) -> list[Any]:
        residuals = [inputs[kept.index(position)] for position in passes.saved]
        return evaluate(passes.linear, *residuals, *inputs[len(kept) :])

    def linear_elsewhere(*inputs: Any) -> Sequence[Any]:
        if not homes:
            return linear_pass(other, *inputs)
        operands = [inputs[kept.index(position)] for position in homes]
        return _linearize(elsewhere, operands, moving)[1](*inputs[len(kept) :])

    forward = jax.make_jaxpr(forward_on_cpu)(*on_cpu.in_avals)
    linear = jax.make_jaxpr(functools.partial(linear_pass, cpu))(
        *_pick(cpu.forward.out_avals, kept), *cpu.linear.in_avals[len(cpu.saved) :]
    )

    def jvp(operands: Sequence[Any], tangents: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        outputs = two_versions_p.bind(*operands, on_cpu=forward, elsewhere=forward_elsewhere)
        values = dict(zip([*range(shared), *private], [*operands, *outputs], strict=True))
        inputs = [*(values[position] for position in kept), *tangents]
        changes = two_versions_p.bind(*inputs, on_cpu=linear, elsewhere=linear_elsewhere)
        show_nans(*changes)
        return outputs[:result_count], changes

    return jvp


def _transpose(
    cotangents: Sequence[Any], *operands: Any, on_cpu: Any, elsewhere: _Function
) -> list[Any]:
    unknown = [i for i, operand in enumerate(operands) if ad.is_undefined_primal(operand)]
    known = [i for i in range(len(operands)) if i not in unknown]
    live = [i for i, cotangent in enumerate(cotangents) if not isinstance(cotangent, ad.Zero)]
    blank = [None] * len(operands)
    if not live:
        return blank
    types = [operands[position].aval for position in unknown]

    def transposed(function: _Function) -> _Function:
        def pull_back(*inputs: Any) -> Sequence[Any]:
            fixed = replaced(blank, known, inputs[: len(known)])
            transpose = jax.linear_transpose(
                lambda *xs: _pick(function(*replaced(fixed, unknown, xs)), live), *types
            )
            return transpose(list(inputs[len(known) :]))

        return pull_back

    inputs = _pick(operands, known) + _pick(cotangents, live)
    results = bind_versions(
        transposed(functools.partial(evaluate, on_cpu)), transposed(elsewhere), inputs
    )
    show_nans(*results)
    return replaced(blank, unknown, results)


def _batched(
    operands: Sequence[Any], axes: Sequence[int | None], *, on_cpu: Any, elsewhere: _Function
) -> tuple[list[Any], list[int]]:
    # The mapped axis stays where it is, since moving it would copy.
    axis = next(axis for axis in axes if axis is not None)
    result_axes = [min(axis, aval.ndim) for aval in on_cpu.out_avals]

    def mapped(function: _Function) -> _Function:
        return jax.vmap(lambda *xs: tuple(function(*xs)), tuple(axes), tuple(result_axes))

    results = bind_versions(
        mapped(functools.partial(evaluate, on_cpu)), mapped(elsewhere), operands
    )
    return results, result_axes


def _pruned(used: Sequence[bool], eqn: Any) -> Any:
    if all(used):
        return eqn
    kept, elsewhere = [i for i, is_used in enumerate(used) if is_used], eqn.params["elsewhere"]
    params = {
        "on_cpu": with_only(eqn.params["on_cpu"], used),
        "elsewhere": lambda *operands: _pick(elsewhere(*operands), kept),
    }
    return eqn.replace(outvars=_pick(eqn.outvars, kept), params=params)


def _run_on_cpu(*operands: Any, on_cpu: Any, elsewhere: _Function) -> Sequence[Any]:
    return evaluate(on_cpu, *operands)


def _run_elsewhere(*operands: Any, on_cpu: Any, elsewhere: _Function) -> Sequence[Any]:
    return elsewhere(*operands)


two_versions_p.def_impl(functools.partial(xla.apply_primitive, two_versions_p))
two_versions_p.def_abstract_eval(lambda *_, on_cpu, elsewhere: on_cpu.out_avals)
ad.primitive_jvps[two_versions_p] = in_own_settings(_jvp)
ad.primitive_transposes[two_versions_p] = in_own_settings(_transpose)
register_batching(two_versions_p, _batched)
register_pruning(two_versions_p, _pruned)
mlir.register_lowering(two_versions_p, mlir.lower_fun(_run_on_cpu), platform="cpu")
register_plain_form(two_versions_p, _run_elsewhere)
