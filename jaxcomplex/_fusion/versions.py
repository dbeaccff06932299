"""Picks one version of each op that has two: the CPU's, which calls a kernel, or the plain one."""

import enum
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxcomplex._elementwise.wide_rule import derivative_as_in_jax, derivative_p, derivative_product
from jaxcomplex._fusion.expression import Builder, Expression, NotScalar, Operation, traced
from jaxcomplex._programs.steps import evaluate
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime.kernels import kernel_of

# A parameter that marks a kernel as standing in for one of JAX's functions.
FOR_JAX = ("for_jax", True)


class Version(enum.Enum):
    PLAIN = enum.auto()
    FAST = enum.auto()
    SUMMED = enum.auto()  # as FAST, and ready for shortcuts.py
    WITHIN_JAX_S = enum.auto()  # SUMMED, within what was one of JAX's functions


@functools.lru_cache(maxsize=1024)
def resolved(expression: Expression, version: Version) -> Expression:
    """Also opens each op that is there only for its derivative rule, as lowering needs no rules."""
    builder = Builder()

    def apply(operation: Operation, *inputs: int) -> Sequence[int]:
        alone = operation._replace(inputs=(), results=())
        if inside := _inside(alone, expression.dtypes_of(operation.inputs), version):
            return builder.splice(inside, inputs)
        if version is Version.WITHIN_JAX_S and kernel_of(operation.primitive.name):
            operation = operation._replace(params=(*operation.params, FOR_JAX))
        return builder.copy(expression, operation, *inputs)

    inputs = builder.inputs(expression.dtypes[: expression.arity])
    return builder.finish(inputs, expression.run(inputs, apply))


@functools.lru_cache(maxsize=4096)
def _inside(
    operation: Operation, dtypes: tuple[np.dtype, ...], version: Version
) -> Expression | None:
    params = dict(operation.params)
    function: Any
    if operation.primitive is two_versions_p:
        on_cpu = functools.partial(evaluate, params["on_cpu"])
        function = params["elsewhere"] if version is Version.PLAIN else on_cpu
        version = Version.WITHIN_JAX_S if version is Version.SUMMED else version
    elif operation.primitive is derivative_p:
        product = derivative_as_in_jax if version is Version.WITHIN_JAX_S else derivative_product
        function = functools.partial(product, **params)
    elif "call_jaxpr" in params:
        function = functools.partial(evaluate, params["call_jaxpr"])
    else:
        return None
    try:
        return resolved(traced(lambda *inputs: function(*inputs), dtypes), version)
    except NotScalar:
        return None
