"""A product in which zero outweighs infinity, so an unused overflow leaves a gradient finite."""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array

from jaxcomplex._elementwise.operands import aligned
from jaxcomplex._elementwise.primitive import elementwise_primitive, known, register_transpose
from jaxcomplex._elementwise.rules import total
from jaxcomplex._elementwise.wide import by_parts
from jaxcomplex._runtime.plain import register_plain_form


def zero_product(a: Array, b: Array) -> Array:
    return _product_p.bind(*aligned(_product_p.name, a, b))


def _times(a: Array, b: Array) -> Array:
    return jnp.where((a == 0) | (b == 0), 0, a * b)


def _jvp(operands: Sequence[Array], tangents: Sequence[Any]) -> tuple[Array, Any]:
    pairs = zip(map(known, tangents), operands[::-1], strict=True)
    change = total(zero_product(other, tangent) for tangent, other in pairs if tangent is not None)
    return zero_product(*operands), change


_product_p = elementwise_primitive("jaxcomplex_zero_product", lambda common: common, _jvp, False)
register_transpose(_product_p, lambda ct, index, *operands: zero_product(operands[1 - index], ct))
register_plain_form(_product_p, functools.partial(by_parts, _times))
