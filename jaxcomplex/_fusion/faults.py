"""Shows `checkify` what goes wrong inside a region, even where a `where` then hides it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxcomplex._fusion.expression import Builder, Expression
from jaxcomplex._fusion.region import Region
from jaxcomplex._runtime.float_checks import (
    NEVER_CHECKED,
    show_nans,
    show_nans_where,
    show_zero_divisors_where,
)

_BOOL, _COUNT = np.dtype(bool), np.dtype(np.float32)


def show_faults_in(
    region: Region,
    sizes: Sequence[Any],
    operands: Sequence[Any],
    results: Sequence[Any],
    run: Callable[..., Sequence[Any]],
) -> None:
    """`run(region, sizes, operands)` runs a region. Here that only counts the faults."""
    for show, counter in zip(
        (show_zero_divisors_where, show_nans_where), _counters(region.expression), strict=True
    ):
        if counter:
            expression, read = counter
            axes = tuple(region.operands[i] for i in read)
            counting = Region(
                expression, region.rank, axes, ((),), keeps_kernels=region.keeps_kernels
            )
            show(functools.partial(_has_any, run, counting, sizes), [operands[i] for i in read])
    show_nans(
        *(x for x, axes in zip(results, region.results, strict=True) if region.is_summed(axes))
    )


def _has_any(run: Any, counting: Region, sizes: Sequence[Any], *operands: Any) -> Any:
    return run(counting, sizes, operands)[0] > 0


@functools.lru_cache(maxsize=256)
def _counters(expression: Expression) -> list[tuple[Expression, list[int]] | None]:
    """For zero divisors and for NaNs: an expression that is 1 at each, and what it reads."""
    builder = Builder()
    values = builder.inputs(expression.dtypes[: expression.arity])
    zero_divisors: list[int] = []
    nans: list[int] = []
    for operation in expression.operations:
        inputs = [values[x] for x in operation.inputs]
        values += (results := builder.copy(expression, operation, *inputs))
        if operation.primitive.name in ("div", "jaxcomplex_divide"):
            zero = builder.constant(0, builder.dtypes[inputs[1]])
            zero_divisors += builder.apply(lax.eq_p, (), (inputs[1], zero), (_BOOL,))
        if inputs and operation.primitive.name not in NEVER_CHECKED:
            for x in (x for x in results if jnp.issubdtype(builder.dtypes[x], jnp.inexact)):
                nans += builder.apply(lax.ne_p, (), (x, x), (_BOOL,))

    def counter(truths: list[int]) -> tuple[Expression, list[int]]:
        either = functools.reduce(lambda *x: builder.apply(lax.or_p, (), x, (_BOOL,))[0], truths)
        choices = (builder.constant(n, _COUNT) for n in (0, 1))
        count = builder.apply(lax.select_n_p, (), (either, *choices), (_COUNT,))
        read = builder.sources(count)
        return builder.finish(read, count), read

    return [counter(truths) if truths else None for truths in (zero_divisors, nans)]
