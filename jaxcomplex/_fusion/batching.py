"""A region under `vmap`: one with a further axis, or a matrix product where that is quicker."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import JaxprEqn

from jaxcomplex._fusion import costs
from jaxcomplex._fusion.primitive import (
    in_order,
    part_of,
    region_p,
    run_region,
    split_results,
    value_in,
    with_the_rest,
)
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.saving import Originals, dot_parameters, register_saving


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
    same, differing = split_results(region, mapped)
    # A result follows the layout of an operand like it.
    layouts = {region.operands[i]: dims[i] for i in mapped}
    result_dims = [layouts.get(region.results[i], 0) for i in differing]
    part = part_of(shifted, differing)
    batch = widened._replace(
        expression=part.expression, results=tuple(map(with_new_axis, part.results, result_dims))
    )
    results = run_region(part_of(region, same), sizes[1:], operands)
    results += _with_matrix_products(batch, sizes, operands)
    order = same + differing
    return in_order(order, results), in_order(order, [None] * len(same) + result_dims)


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
            a, b = (value_in(region, *factor, sizes, operands) for factor in factors)
            product = jnp.einsum(a, spans[0], b, spans[1], spanned(axes), precision="highest")
            results[i] = product.reshape(shape_of(axes, sizes))
    return with_the_rest(results, region, sizes, operands)


compat.register_batching(region_p, _batched)
register_saving(region_p, _as_dots)
