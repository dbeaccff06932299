"""Shows `checkify` the NaNs and the divisions by zero that happen inside our primitives.

It checks only JAX's own primitives, but it does so even where nothing uses the result. So one of
ours is followed by an unused addition, of a number that is NaN if ours made one. Without
`checkify`, lowering drops that addition and all that leads to it.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad

from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import is_plain_jax, register_plain_form

# Its result is `fault` if `test(*operands)` is true anywhere, and otherwise 1. As a primitive, it
# costs no tracing of `test` unless the result is used.
probe_p = Primitive("jaxcomplex_probe")

# The elementwise ops that `checkify` takes to be unable to make a NaN.
NEVER_CHECKED = {
    *("abs", "add_any", "bitcast_convert_type", "ceil", "clamp", "complex", "conj", "floor"),
    *("convert_element_type", "imag", "max", "min", "neg", "real", "round", "select_n", "sign"),
    *("square", "stop_gradient", probe_p.name),
}


def show_nans(*arrays: Any) -> None:
    if inexact := [x for x in arrays if jnp.issubdtype(jax.typeof(x).dtype, jnp.inexact)]:
        show_nans_where(_has_nan, inexact)


def show_faults(primitive: Primitive, operands: Sequence[Any], results: Sequence[Any]) -> None:
    """For the results of a kernel that stands for this primitive."""
    if primitive.name == "div":
        show_zero_divisors_where(_is_zero, operands[1:])
    if primitive.name not in NEVER_CHECKED:
        show_nans(*results)


def show_nans_where(test: Callable[..., Any], operands: Sequence[Any]) -> None:
    _show(lax.add, np.nan, test, operands)


def show_zero_divisors_where(test: Callable[..., Any], operands: Sequence[Any]) -> None:
    _show(lax.div, 0, test, operands)


def _show(checked_op: Any, fault: float, test: Any, operands: Sequence[Any]) -> None:
    if not is_plain_jax() and compat.is_staged():
        checked_op(np.float32(1), probe_p.bind(*operands, test=test, fault=str(fault)))


def _has_nan(*arrays: Any) -> Any:
    return functools.reduce(jnp.logical_or, (jnp.isnan(x).any() for x in arrays))


def _is_zero(x: Any) -> Any:
    return jnp.asarray(x) == 0


@compat.in_own_settings
def _probe(*operands: Any, test: Callable[..., Any], fault: str) -> jax.Array:
    return jnp.where(jnp.any(test(*operands)), np.float32(fault), np.float32(1))


def _jvp(operands: Sequence[Any], _: Sequence[Any], **params: Any) -> tuple[Any, Any]:
    result = probe_p.bind(*operands, **params)
    return result, ad.Zero(jax.typeof(result).to_tangent_aval())


def _batched(operands: Sequence[Any], axes: Sequence[int | None], test: Any, fault: str) -> Any:
    return probe_p.bind(*operands, test=jax.vmap(test, tuple(axes)), fault=fault), None


probe_p.def_impl(_probe)
probe_p.def_abstract_eval(lambda *_, **__: jax.core.ShapedArray((), np.float32))
ad.primitive_jvps[probe_p] = _jvp
ad.primitive_transposes[probe_p] = lambda _, *operands, **__: [None] * len(operands)
compat.register_batching(probe_p, _batched)
register_plain_form(probe_p, _probe)
