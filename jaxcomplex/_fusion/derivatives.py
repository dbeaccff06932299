"""An expression's JVP and transpose, pieced together from each primitive's own rules."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxcomplex._fusion.expression import (
    Builder,
    Expression,
    NotScalar,
    Operation,
    apart,
    traced,
    traced_whole,
)
from jaxcomplex._programs.steps import replaced

# A value, or None for a tangent that is known to be zero.
Change = int | None


def add_jvp(
    builder: Builder,
    expression: Expression,
    inputs: Sequence[int],
    tangents: Sequence[Change],
    repeats_bits: bool,
) -> tuple[list[int], list[Change]]:
    """Adds the expression and its derivative, and returns the outputs and their tangents.

    A rule may compute its op's value by another formula, as JAX's for `abs` does. With
    `repeats_bits`, the outputs and the comparisons take the op's own value.
    """
    every = dataclasses.replace(expression, outputs=tuple(range(len(expression.dtypes))))
    own = builder.splice(every, inputs) if repeats_bits else []

    def apply(operation: Operation, *pairs: tuple[int, Change]) -> Any:
        values = [value for value, _ in pairs]
        moving = tuple(i for i, (_, tangent) in enumerate(pairs) if tangent is not None)
        dtypes = expression.dtypes_of(operation.results)
        changing = [i for i, dtype in enumerate(dtypes) if _is_inexact(dtype)]
        if repeats_bits and not changing:
            return [(own[result], None) for result in operation.results]
        if not moving or not changing:
            return [(result, None) for result in builder.copy(expression, operation, *values)]
        rule = _jvp_of(_alone(operation), expression.dtypes_of(operation.inputs), moving)
        outputs = builder.splice(rule, [*values, *(pairs[i][1] for i in moving)])  # type: ignore[list-item]
        changes = dict(
            zip(changing, _linear_outputs(rule, len(values), outputs)[len(dtypes) :], strict=True)
        )
        return [(outputs[i], changes.get(i)) for i in range(len(dtypes))]

    pairs = expression.run(list(zip(inputs, tangents, strict=True)), apply)
    outputs = [own[x] for x in expression.outputs] if repeats_bits else [x for x, _ in pairs]
    return outputs, [tangent for _, tangent in pairs]


def add_transpose(
    builder: Builder,
    expression: Expression,
    inputs: Sequence[int | None],
    cotangents: Sequence[Change],
) -> list[Change]:
    """The cotangents of the inputs that are None, in which the expression is linear."""
    linear = expression.reached_from(i for i, value in enumerate(inputs) if value is None)
    known: dict[int, Any] = dict(enumerate(inputs))
    for operation in expression.operations:
        if linear.isdisjoint(operation.inputs):
            results = builder.copy(expression, operation, *(known[x] for x in operation.inputs))
            known.update(zip(operation.results, results, strict=True))

    totals: dict[int, int] = {}

    def accumulate(values: Sequence[int], shares: Sequence[Change]) -> None:
        for value, share in zip(values, shares, strict=True):
            if share is not None and value in linear:
                totals[value] = builder.add(totals[value], share) if value in totals else share

    accumulate(expression.outputs, cotangents)
    for operation in reversed(expression.operations):
        live = tuple(i for i, result in enumerate(operation.results) if result in totals)
        if not live:
            continue
        unknown = tuple(i for i, value in enumerate(operation.inputs) if value in linear)
        rule = _transpose_of(
            _alone(operation),
            expression.dtypes_of(operation.inputs),
            unknown,
            expression.dtypes_of(operation.results),
            live,
        )
        fixed = [known[value] for value in operation.inputs if value not in linear]
        shares = builder.splice(rule, [*fixed, *(totals[operation.results[i]] for i in live)])
        accumulate(
            [operation.inputs[i] for i in unknown], _linear_outputs(rule, len(fixed), shares)
        )
    return [totals.get(i) for i in range(expression.arity)]


def _is_inexact(dtype: np.dtype) -> bool:
    return jnp.issubdtype(dtype, jnp.inexact)


def _alone(operation: Operation) -> Operation:
    return operation._replace(inputs=(), results=())


def _linear_outputs(rule: Expression, first_linear: int, outputs: Sequence[int]) -> list[Change]:
    """JAX has filled in the zeros. They are the outputs that no linear input reaches."""
    reached = rule.reached_from(range(first_linear, rule.arity))
    return [x if own in reached else None for own, x in zip(rule.outputs, outputs, strict=True)]


@functools.lru_cache(maxsize=4096)
def _jvp_of(
    operation: Operation, dtypes: tuple[np.dtype, ...], moving: tuple[int, ...]
) -> Expression:
    """From the inputs and their tangents, to the results and the inexact ones' tangents."""

    def jvp(*given: Any) -> tuple[list[Any], list[Any]]:
        inputs, tangents = given[: len(dtypes)], list(given[len(dtypes) :])
        results, changes = jax.jvp(
            lambda *moved: operation.bind(*replaced(inputs, moving, moved)),
            [inputs[i] for i in moving],
            tangents,
        )
        return results, [change for change in changes if _is_inexact(change.dtype)]

    every = [*dtypes, *(dtypes[i] for i in moving)]
    try:
        return traced(jvp, every)
    except NotScalar:  # the results must stay apart from the tangents, to be known in a transpose
        builder = Builder()
        inputs = builder.inputs(every)
        results = builder.splice(_traced_somehow(operation.bind, dtypes), inputs[: len(dtypes)])
        changes = builder.splice(traced_whole(lambda *given: jvp(*given)[1], every), inputs)
        return builder.finish(inputs, results + changes)


@functools.lru_cache(maxsize=4096)
def _transpose_of(
    operation: Operation,
    dtypes: tuple[np.dtype, ...],
    unknown: tuple[int, ...],
    result_dtypes: tuple[np.dtype, ...],
    live: tuple[int, ...],
) -> Expression:
    """From the known inputs and the live results' cotangents, to the unknown inputs' cotangents."""
    known = [i for i in range(len(dtypes)) if i not in unknown]

    def transpose(*given: Any) -> Sequence[Any]:
        inputs = replaced([None] * len(dtypes), known, given[: len(known)])

        def linear(*moved: Any) -> list[Any]:
            results = operation.bind(*replaced(inputs, unknown, moved))
            return [results[i] for i in live]

        types = [jax.ShapeDtypeStruct((), dtypes[i]) for i in unknown]
        return jax.linear_transpose(linear, *types)(list(given[len(known) :]))

    every = [*(dtypes[i] for i in known), *(result_dtypes[i] for i in live)]
    with apart(dtypes):
        return _traced_somehow(transpose, every)


def _traced_somehow(function: Callable[..., Any], dtypes: Sequence[np.dtype]) -> Expression:
    try:
        return traced(function, dtypes)
    except NotScalar:
        return traced_whole(function, dtypes)
