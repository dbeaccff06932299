"""Picks one version of each op that has two: the CPU's, which calls a kernel, or the plain one."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxcomplex._elementwise.wide_rule import derivative_p, derivative_product
from jaxcomplex._fusion.expression import Builder, Expression, NotScalar, Operation, traced
from jaxcomplex._programs.steps import evaluate
from jaxcomplex._programs.two_versions import two_versions_p


@functools.lru_cache(maxsize=1024)
def resolved(expression: Expression, for_speed: bool) -> Expression:
    """Also opens each op that is there only for its derivative rule, as lowering needs no rules."""
    builder = Builder()

    def apply(operation: Operation, *inputs: int) -> Sequence[int]:
        alone = operation._replace(inputs=(), results=())
        if inside := _inside(alone, expression.dtypes_of(operation.inputs), for_speed):
            return builder.splice(inside, inputs)
        return builder.copy(expression, operation, *inputs)

    inputs = builder.inputs(expression.dtypes[: expression.arity])
    return builder.finish(inputs, expression.run(inputs, apply))


@functools.lru_cache(maxsize=4096)
def _inside(
    operation: Operation, dtypes: tuple[np.dtype, ...], for_speed: bool
) -> Expression | None:
    params = dict(operation.params)
    function: Any
    if operation.primitive is two_versions_p:
        function = (
            functools.partial(evaluate, params["on_cpu"]) if for_speed else params["elsewhere"]
        )
    elif operation.primitive is derivative_p:
        function = functools.partial(derivative_product, **params)
    elif "call_jaxpr" in params:
        function = functools.partial(evaluate, params["call_jaxpr"])
    else:
        return None
    try:
        return resolved(traced(lambda *inputs: function(*inputs), dtypes), for_speed)
    except NotScalar:
        return None
