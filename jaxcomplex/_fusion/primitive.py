"""A region as a primitive. Its JVP, its transpose and its batches are regions again."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import JaxprEqn, Primitive
from jax.interpreters import ad, mlir, partial_eval, xla
from jax.sharding import PartitionSpec

from jaxcomplex._fusion import costs, lowering
from jaxcomplex._fusion.derivatives import add_jvp, add_transpose
from jaxcomplex._fusion.expression import Builder, Expression, Operation
from jaxcomplex._fusion.faults import show_faults_in
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned
from jaxcomplex._fusion.translation import can_translate
from jaxcomplex._fusion.versions import Version
from jaxcomplex._programs.steps import in_type
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import PLAIN_FORMS
from jaxcomplex._runtime.saving import Originals, dot_parameters, register_saving

region_p = Primitive("jaxcomplex_region")
region_p.multiple_results = True


def run_region(region: Region, sizes: Sequence[Any], operands: Sequence[Any]) -> list[Any]:
    """Binds the primitive, without unread operands. `sizes` gives any axis that all lack."""
    if not region.results:
        return []
    with _precision_of(region.expression):
        expression, read = region.expression.only(range(len(region.results)))
        axes = [region.operands[i] for i in read]
        # A vector that is never read carries the size of an axis that no operand has.
        missing = sorted({*range(region.rank)}.difference(*axes))
        vectors = [jnp.zeros(sizes[axis], bool) for axis in missing]
        if not read and not missing:  # a primitive with no operand would lose the mesh
            missing, vectors = [None], [jnp.zeros(1, bool)]  # type: ignore[list-item]
        arrays = compat.vary_alike(*map(jnp.asarray, operands), *vectors)
        if vectors:
            builder = Builder()
            inputs = builder.inputs(
                [*expression.dtypes[: expression.arity], *[bool] * len(vectors)]
            )
            expression = builder.finish(
                inputs, builder.splice(expression, inputs[: expression.arity])
            )
        region = region._replace(expression=expression, operands=(*axes, *((i,) for i in missing)))
        return region_p.bind(*(arrays[i] for i in read), *arrays[len(operands) :], region=region)


def run_checked(region: Region, sizes: Sequence[Any], operands: Sequence[Any]) -> list[Any]:
    """Also shows `checkify` its faults. A part or a batch of a region has shown them already."""
    results = run_region(region, sizes, operands)
    show_faults_in(region, sizes, operands, results, run_region)
    return results


def sharded_as(aval: Any, array: Any) -> Any:
    if jax.typeof(array).sharding.spec == aval.sharding.spec:
        return array
    return jax.sharding.reshard(array, aval.sharding)


def _precision_of(expression: Expression) -> Any:
    return compat.precision_for(expression.dtypes)


def _result_types(*operands: Any, region: Region) -> list[Any]:
    sizes = region.sizes(operands)
    split = {
        axis: mesh_axes
        for axes, aval in zip(region.operands, operands, strict=True)
        for axis, mesh_axes in zip(axes, aval.sharding.spec, strict=True)
        if axis is not None and mesh_axes is not None
    }
    like = next((aval for aval in operands if not aval.sharding.mesh.empty), operands[0])
    dtypes = region.expression.dtypes_of(region.expression.outputs)
    return [
        like.update(
            shape=shape_of(axes, sizes),
            dtype=dtype,
            weak_type=False,
            sharding=like.sharding.update(spec=PartitionSpec(*map(split.get, axes))),  # type: ignore[arg-type]
        )
        for axes, dtype in zip(region.results, dtypes, strict=True)
    ]


def _part(region: Region, results: Sequence[int]) -> Region:
    """The region for some of the results, on all the operands."""
    builder = Builder()
    inputs = builder.inputs(region.expression.dtypes[: region.expression.arity])
    outputs = builder.splice(region.expression, inputs)
    expression = builder.finish(inputs, [outputs[i] for i in results])
    return region._replace(expression=expression, results=tuple(region.results[i] for i in results))


def _split_results(region: Region, operands: Sequence[int]) -> tuple[list[int], list[int]]:
    """The results that depend on none of these operands, and the rest."""
    reached = region.expression.reached_from(operands)
    outputs = list(enumerate(region.expression.outputs))
    return [i for i, x in outputs if x not in reached], [i for i, x in outputs if x in reached]


def _in_order(positions: Sequence[int], values: Sequence[Any]) -> list[Any]:
    return [value for _, value in sorted(zip(positions, values, strict=True), key=lambda x: x[0])]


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
            once = _value(region, term, box, sizes, operands, kept)
            results[i] = jnp.broadcast_to(once, shape_of(axes, sizes))
    return _with_the_rest(results, region, sizes, operands)


def _with_the_rest(
    results: dict[int, Any], region: Region, sizes: Sequence[Any], operands: Sequence[Any]
) -> list[Any]:
    rest = [i for i in range(len(region.results)) if i not in results]
    others = run_region(_part(region, rest), sizes, operands)
    return _in_order([*results, *rest], [*results.values(), *others])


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


def _batched(operands: Sequence[Any], dims: Sequence[int | None], *, region: Region) -> Any:
    """The mapped axis becomes one more axis of the box, so no array is transposed."""
    operands, shifted = list(map(jnp.asarray, operands)), region.renumbered(lambda axis: axis + 1)

    def with_new_axis(axes: Axes, dim: int | None) -> Axes:
        return axes if dim is None else (*axes[:dim], 0, *axes[dim:])

    widened = region._replace(
        rank=region.rank + 1, operands=tuple(map(with_new_axis, shifted.operands, dims))
    )
    sizes = widened.sizes(operands)
    mapped = [i for i, dim in enumerate(dims) if dim is not None]
    same, differing = _split_results(region, mapped)
    # A result follows the layout of an operand like it.
    layouts = {region.operands[i]: dims[i] for i in mapped}
    result_dims = [layouts.get(region.results[i], 0) for i in differing]
    part = _part(shifted, differing)
    batch = widened._replace(
        expression=part.expression, results=tuple(map(with_new_axis, part.results, result_dims))
    )
    results = run_region(_part(region, same), sizes[1:], operands)
    results += _with_matrix_products(batch, sizes, operands)
    order = same + differing
    return _in_order(order, results), _in_order(order, [None] * len(same) + result_dims)


def _products(region: Region) -> dict[int, list[tuple[int, list[int]]]]:
    """For each result that is a matrix product: its two factors, each with the axes that it has."""
    expression, is_product = region.expression, region.has_product and not region.is_maximum
    makers = {x.results[0]: x for x in expression.operations if x.primitive is lax.mul_p}
    axes = region.axes_of_values()
    return {
        i: [(x, sorted(axes[x])) for x in makers[output].inputs]
        for i, output in enumerate(expression.outputs)
        if is_product and output in makers and region.is_summed(region.results[i])
    }


def _as_dots(eqn: JaxprEqn) -> Originals:
    region, dots = eqn.params["region"], {}
    for i, factors in _products(region).items():
        shared = sorted(set.intersection(*(set(axes) for _, axes in factors)))
        summed, batch = (
            tuple(tuple(map(axes.index, kind)) for _, axes in factors)
            for is_kept in (False, True)
            for kind in [[x for x in shared if (x in region.results[i]) == is_kept]]
        )
        dots[i] = lax.dot_general_p, dot_parameters(summed, batch)
    return dots


def _with_matrix_products(
    region: Region, sizes: Sequence[Any], operands: Sequence[Any]
) -> list[Any]:
    """A matrix times a large batch of vectors is quicker as a product, and the matrix is small.

    Only the order of the sum changes.
    """
    results = {}
    is_sharded = any(any(jax.typeof(x).sharding.spec) for x in operands)
    for i, factors in ({} if is_sharded else _products(region)).items():
        axes, spans = region.results[i], [axes for _, axes in factors]
        if {*spans[0], *spans[1]} == {*range(region.rank)} and costs.is_matrix_product(
            spans, axes, sizes
        ):
            a, b = (_value(region, *factor, sizes, operands) for factor in factors)
            product = jnp.einsum(a, spans[0], b, spans[1], spanned(axes), precision="highest")
            results[i] = product.reshape(shape_of(axes, sizes))
    return _with_the_rest(results, region, sizes, operands)


def _value(
    region: Region,
    value: int,
    axes: list[int],
    sizes: Sequence[Any],
    operands: Sequence[Any],
    kept: Axes | None = None,
) -> Any:
    """One of the expression's values, over the axes that it depends on, or summed to `kept`."""
    expression, read = dataclasses.replace(region.expression, outputs=(value,)).only([0])
    part = region._replace(
        expression=expression,
        rank=len(axes),
        operands=tuple(
            tuple(x if x is None else axes.index(x) for x in region.operands[i]) for i in read
        ),
        results=(tuple(range(len(axes))) if kept is None else kept,),
    )
    return run_region(part, [sizes[axis] for axis in axes], [operands[i] for i in read])[0]


def _needed_operands(region: Region) -> tuple[Region, list[int]]:
    """The region on the operands that it reads, and on enough others to give its sizes."""
    builder = Builder()
    inputs = builder.inputs(region.expression.dtypes[: region.expression.arity])
    outputs = builder.splice(region.expression, inputs)
    kept = builder.sources(outputs)
    for i in sorted(inputs, key=lambda i: len(spanned(region.operands[i]))):
        if not kept or {*spanned(region.operands[i])}.difference(
            *(region.operands[j] for j in kept)
        ):
            kept = sorted([*kept, i])
    operands = tuple(region.operands[i] for i in kept)
    return region._replace(expression=builder.finish(kept, outputs), operands=operands), kept


def _pruned(used: Sequence[bool], *rest: Any) -> tuple[list[bool], JaxprEqn | None]:
    eqn = rest[-1]  # newer versions first say which operands are live
    if all(used) or not any(used):
        return [any(used)] * len(eqn.invars), eqn if any(used) else None
    results = [i for i, is_used in enumerate(used) if is_used]
    region, kept = _needed_operands(_part(eqn.params["region"], results))
    pruned = eqn.replace(
        invars=[eqn.invars[i] for i in kept],
        outvars=[eqn.outvars[i] for i in results],
        params={"region": region},
    )
    return [i in kept for i in range(len(eqn.invars))], pruned


def _partially_evaluated(trace: Any, *operands: Any, region: Region) -> list[Any]:
    """Computes now the results that depend only on known operands. Otherwise they would count as
    unknown, and JAX would take a linear function for a nonlinear one."""
    unknown = [i for i, operand in enumerate(operands) if not operand.is_known()]
    now, later = _split_results(region, unknown)
    if not now or not later:
        return trace.default_process_primitive(region_p, operands, {"region": region})
    known = [i for i in range(len(operands)) if i not in unknown]
    part, sizes = _part(region, now), region.sizes([operand.aval for operand in operands])
    builder = Builder()
    inputs = builder.inputs(part.expression.dtypes[: part.expression.arity])
    expression = builder.finish(known, builder.splice(part.expression, inputs))
    part = part._replace(expression=expression, operands=tuple(region.operands[i] for i in known))
    results = run_region(part, sizes, [operands[i].pval.get_known() for i in known])
    results += trace.default_process_primitive(region_p, operands, {"region": _part(region, later)})
    return _in_order(now + later, results)


def _eagerly(*operands: Any, region: Region) -> Any:
    with _precision_of(region.expression):
        return xla.apply_primitive(region_p, *operands, region=region)


region_p.def_impl(_eagerly)
region_p.def_abstract_eval(_result_types)
ad.primitive_jvps[region_p] = compat.in_own_settings(_jvp)
ad.primitive_transposes[region_p] = compat.in_own_settings(_transpose)
compat.register_batching(region_p, _batched)
partial_eval.dce_rules[region_p] = _pruned
partial_eval.custom_partial_eval_rules[region_p] = _partially_evaluated
mlir.register_lowering(region_p, lowering.on_cpu, platform="cpu")
mlir.register_lowering(region_p, lowering.elsewhere)
PLAIN_FORMS[region_p] = lowering.plain_form
register_saving(region_p, _as_dots)
