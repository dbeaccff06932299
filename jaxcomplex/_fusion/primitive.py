"""A region as a primitive, and the ways to run only a part of one."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import JaxprEqn, Primitive
from jax.interpreters import mlir, partial_eval, xla
from jax.sharding import PartitionSpec

from jaxcomplex._fusion import lowering
from jaxcomplex._fusion.expression import Builder, Expression
from jaxcomplex._fusion.faults import show_faults_in
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import PLAIN_FORMS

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


def part_of(region: Region, results: Sequence[int]) -> Region:
    """The region for some of the results, on all the operands."""
    builder = Builder()
    inputs = builder.inputs(region.expression.dtypes[: region.expression.arity])
    outputs = builder.splice(region.expression, inputs)
    expression = builder.finish(inputs, [outputs[i] for i in results])
    return region._replace(expression=expression, results=tuple(region.results[i] for i in results))


def split_results(region: Region, operands: Sequence[int]) -> tuple[list[int], list[int]]:
    """The results that depend on none of these operands, and the rest."""
    reached = region.expression.reached_from(operands)
    outputs = list(enumerate(region.expression.outputs))
    return [i for i, x in outputs if x not in reached], [i for i, x in outputs if x in reached]


def in_order(positions: Sequence[int], values: Sequence[Any]) -> list[Any]:
    return [value for _, value in sorted(zip(positions, values, strict=True), key=lambda x: x[0])]


def with_the_rest(
    results: dict[int, Any], region: Region, sizes: Sequence[Any], operands: Sequence[Any]
) -> list[Any]:
    rest = [i for i in range(len(region.results)) if i not in results]
    others = run_region(part_of(region, rest), sizes, operands)
    return in_order([*results, *rest], [*results.values(), *others])


def value_in(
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
    region, kept = _needed_operands(part_of(eqn.params["region"], results))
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
    now, later = split_results(region, unknown)
    if not now or not later:
        return trace.default_process_primitive(region_p, operands, {"region": region})
    known = [i for i in range(len(operands)) if i not in unknown]
    part, sizes = part_of(region, now), region.sizes([operand.aval for operand in operands])
    builder = Builder()
    inputs = builder.inputs(part.expression.dtypes[: part.expression.arity])
    expression = builder.finish(known, builder.splice(part.expression, inputs))
    part = part._replace(expression=expression, operands=tuple(region.operands[i] for i in known))
    results = run_region(part, sizes, [operands[i].pval.get_known() for i in known])
    results += trace.default_process_primitive(
        region_p, operands, {"region": part_of(region, later)}
    )
    return in_order(now + later, results)


def _eagerly(*operands: Any, region: Region) -> Any:
    with _precision_of(region.expression):
        return xla.apply_primitive(region_p, *operands, region=region)


region_p.def_impl(_eagerly)
region_p.def_abstract_eval(_result_types)
partial_eval.dce_rules[region_p] = _pruned
partial_eval.custom_partial_eval_rules[region_p] = _partially_evaluated
mlir.register_lowering(region_p, lowering.on_cpu, platform="cpu")
mlir.register_lowering(region_p, lowering.elsewhere)
PLAIN_FORMS[region_p] = lowering.plain_form
