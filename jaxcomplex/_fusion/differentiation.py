"""A region's JVP and its transpose, which are regions again."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.interpreters import ad

from jaxcomplex._fusion import costs, lowering
from jaxcomplex._fusion.derivatives import add_jvp, add_transpose
from jaxcomplex._fusion.expression import Builder, Operation
from jaxcomplex._fusion.faults import show_faults_in
from jaxcomplex._fusion.primitive import (
    region_p,
    run_checked,
    run_region,
    sharded_as,
    value_in,
    with_the_rest,
)
from jaxcomplex._fusion.region import Region, shape_of, spanned
from jaxcomplex._fusion.translation import can_translate
from jaxcomplex._fusion.versions import Version
from jaxcomplex._programs.steps import in_type
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime import compat


def _jvp(operands: Sequence[Any], tangents: Sequence[Any], *, region: Region) -> Any:
    operands = list(map(jnp.asarray, operands))
    sizes = region.sizes(operands)
    moving = tuple(
        i
        for i, tangent in enumerate(tangents)
        if not isinstance(tangent, ad.Zero) and jnp.issubdtype(operands[i].dtype, jnp.inexact)
    )
    if region.is_maximum:
        return _jvp_of_maximum(region, operands, tangents)
    if not region.has_only_sums and costs.kernels_pay(region.expression, sizes):
        region = region._replace(keeps_kernels=True)
    forward, linear, changing = _linearized(
        region, moving, costs.worth_saving(region, sizes, moving)
    )
    if region.repeats_bits and not can_translate(lowering.version(linear, Version.FAST).expression):
        forward, linear, changing = _linearized(region, moving, _is_comparison)  # XLA's may differ
    computed = region_p.bind(*operands, region=forward)
    changes = run_checked(linear, sizes, [*operands, *(tangents[i] for i in moving), *computed])
    results, found = computed[: len(region.results)], dict(zip(changing, changes, strict=True))
    return results, [
        sharded_as(aval, found[i]) if i in found else ad.Zero(aval.to_tangent_aval())
        for i, aval in enumerate(map(jax.typeof, results))
    ]


def _is_comparison(operation: Operation) -> bool:
    return operation.primitive.name in ("eq", "ne", "lt", "le", "gt", "ge")


def _jvp_of_maximum(region: Region, operands: Sequence[Any], tangents: Sequence[Any]) -> Any:
    """As in JAX, it is the mean of the tangents of the terms that equal the maximum."""
    results = region_p.bind(*operands, region=region)
    ties, chosen = _at_the_maximum(region)
    given = [*operands, *results]
    _, sums = _jvp(given, [*tangents, *map(_zero_tangent, results)], region=chosen)
    counts = run_region(ties, region.sizes(operands), list(map(lax.stop_gradient, given)))
    return results, [
        x if isinstance(x, ad.Zero) else x / count for x, count in zip(sums, counts, strict=True)
    ]


def _zero_tangent(x: Any) -> Any:
    return ad.Zero(jax.typeof(x).to_tangent_aval())


@functools.lru_cache(maxsize=256)
def _at_the_maximum(region: Region) -> list[Region]:
    """From the operands and the maxima: how many terms equal each maximum, and their sum."""
    builder, expression = Builder(), region.expression
    inputs = builder.inputs(expression.dtypes[: expression.arity])
    maxima = builder.inputs(expression.dtypes_of(expression.outputs))
    terms = builder.splice(expression, inputs)

    def where_largest(value: int, term: int, maximum: int) -> int:
        dtype = builder.dtypes[term]
        [is_largest] = builder.apply(lax.eq_p, (), (term, maximum), [np.dtype(bool)])
        choice = is_largest, builder.constant(0, dtype), value
        return builder.apply(lax.select_n_p, (), choice, [dtype])[0]

    ones = [builder.constant(1, builder.dtypes[term]) for term in terms]
    summing = region._replace(operands=(*region.operands, *region.results), is_maximum=False)
    return [
        summing._replace(expression=builder.finish([*inputs, *maxima], outputs))
        for values in (ones, terms)
        for outputs in [list(map(where_largest, values, terms, maxima))]
    ]


@functools.lru_cache(maxsize=256)
def _linearized(
    region: Region, moving: tuple[int, ...], is_saved: Callable[..., bool]
) -> tuple[Region, Region, list[int]]:
    """The region with what it saves as further results, the linear one, and the results it changes.

    The linear one takes the operands, the moving ones' tangents and all the first one's results.
    It computes again whatever is not saved.
    """
    builder, expression = Builder(), region.expression
    inputs = builder.inputs(expression.dtypes[: expression.arity])
    tangents = dict(zip(moving, builder.inputs(expression.dtypes_of(moving)), strict=True))
    given_tangents = list(map(tangents.get, inputs))
    outputs, changes = add_jvp(builder, expression, inputs, given_tangents, region.repeats_bits)
    changing = [i for i, change in enumerate(changes) if change is not None]
    wanted = [change for change in changes if change is not None]

    is_linear = dict.fromkeys(tangents.values(), True)
    for value, maker in enumerate(builder.makers):
        if maker and any(map(is_linear.get, maker.inputs)):
            is_linear[value] = True
    read = {x for maker in builder.makers if maker for x in maker.inputs}

    def is_given(value: int) -> bool:
        maker = builder.makers[value]
        if not maker or value in is_linear:
            return False
        # The versions of an op that has two agree on its value, but not on its residuals.
        is_value = len(maker.inputs) == 1 and read.isdisjoint(maker.results[1:])
        is_agreed = is_value or region.keeps_kernels or maker.primitive is not two_versions_p
        return is_agreed and is_saved(maker)

    saved = [x for x in builder.sources(wanted, is_given) if builder.makers[x]]
    stored = {
        value: position
        for position, value in enumerate(outputs)
        if value in saved and not region.is_summed(region.results[position])
    }
    extra = [value for value in saved if value not in stored]
    computed = [*outputs, *extra]
    axes = (*region.results, *[tuple(range(region.rank))] * len(extra))
    forward = region._replace(expression=builder.finish(inputs, computed), results=axes)
    given = [
        x if i >= len(outputs) or stored.get(x) == i else builder.inputs([builder.dtypes[x]])[0]
        for i, x in enumerate(computed)
    ]
    linear = region._replace(
        expression=builder.finish([*inputs, *tangents.values(), *given], wanted),
        operands=(*region.operands, *(region.operands[i] for i in moving), *axes),
        results=tuple(region.results[i] for i in changing),
        is_derivative=True,
    )
    return forward, linear, changing


def _transpose(cotangents: Sequence[Any], *operands: Any, region: Region) -> list[Any]:
    unknown = tuple(i for i, x in enumerate(operands) if ad.is_undefined_primal(x))
    live = tuple(i for i, cotangent in enumerate(cotangents) if not isinstance(cotangent, ad.Zero))
    types = [x.aval if i in unknown else jax.typeof(x) for i, x in enumerate(operands)]
    transposed, reached = _transposed(region, unknown, live)
    given = [x for i, x in enumerate(operands) if i not in unknown] + [cotangents[i] for i in live]
    sizes = region.sizes(types)
    results = _repeating_where_possible(transposed, sizes, given)
    show_faults_in(transposed, sizes, given, results, run_region)
    shares = dict(zip(reached, results, strict=True))
    return [
        in_type(x, sharded_as(x, shares[i])) if i in shares else None for i, x in enumerate(types)
    ]


def _repeating_where_possible(
    region: Region, sizes: Sequence[Any], operands: Sequence[Any]
) -> list[Any]:
    """A sum whose terms are the same along one of its own axes is found once, and repeated."""
    varying, results = region.axes_of_values(), {}
    for i, (term, axes) in enumerate(zip(region.expression.outputs, region.results, strict=True)):
        box = sorted(varying[term])
        if region.is_summed(axes) and len(box) < region.rank == len({*box, *spanned(axes)}):
            kept = tuple(box.index(x) if x in box else None for x in axes)
            once = value_in(region, term, box, sizes, operands, kept)
            results[i] = jnp.broadcast_to(once, shape_of(axes, sizes))
    return with_the_rest(results, region, sizes, operands)


@functools.lru_cache(maxsize=256)
def _transposed(
    region: Region, unknown: tuple[int, ...], live: tuple[int, ...]
) -> tuple[Region, list[int]]:
    """Sums become repetitions, and repetitions sums. Also says which operands get a cotangent."""
    builder, expression = Builder(), region.expression
    known = [i for i in range(expression.arity) if i not in unknown]
    inputs = dict(zip(known, builder.inputs(expression.dtypes_of(known)), strict=True))
    dtypes = expression.dtypes_of(expression.outputs[i] for i in live)
    cotangents = dict(zip(live, builder.inputs(dtypes), strict=True))
    shares = add_transpose(
        builder,
        expression,
        list(map(inputs.get, range(expression.arity))),
        list(map(cotangents.get, range(len(expression.outputs)))),
    )
    found = {i: share for i, share in enumerate(shares) if share is not None}
    transposed = region._replace(
        expression=builder.finish([*inputs.values(), *cotangents.values()], list(found.values())),
        operands=(*(region.operands[i] for i in known), *(region.results[i] for i in live)),
        results=tuple(region.operands[i] for i in found),
    )
    return transposed, list(found)


ad.primitive_jvps[region_p] = compat.in_own_settings(_jvp)
ad.primitive_transposes[region_p] = compat.in_own_settings(_transpose)
