"""What the special functions share in taking their arguments: a mask, and real input."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import aligned, any_complex, as_complex
from jaxcomplex._inputs import checked
from jaxcomplex._runtime.compat import promoting_freely


def only_where(name: str, where: Any, function: Callable[..., Array], *operands: Any) -> Array:
    """`function(*operands)`, which is 0 with all its derivatives wherever the mask is false."""
    operands = tuple(checked(name, x) for x in operands)
    if where is True:
        return function(*operands)
    mask = jnp.asarray(checked(name, where))
    if mask.dtype != bool:
        raise TypeError(
            f"jaxcomplex.{name} takes a boolean mask for `where`, but got dtype {mask.dtype}. "
            "Make one by a comparison, such as r > 0."
        )
    aligned(name, mask, *operands)  # for its error
    with promoting_freely():
        # No function has a pole at 1, so nothing on the way is NaN.
        result = function(*(jnp.where(mask, x, jnp.ones_like(x, shape=())) for x in operands))
        return jnp.where(mask, result, 0)


def mask_option(name: str, where: Any) -> dict[str, Any]:
    """The mask as a keyword for a jitted function, which would trace even True."""
    return {} if where is True else {"where": checked(name, where)}


def real_unless(is_on_the_cut: Array, value: Array) -> Array:
    """The real part, or NaN. Multiplying by NaN, and not selecting it, makes derivatives NaN."""
    real = value.real
    return real * jnp.where(is_on_the_cut, jnp.nan, jnp.ones_like(real, shape=()))


def is_left_of_zero(z: Array, value: Array) -> Array:
    """The value is tested as well as z, since XLA's comparisons take a subnormal for zero."""
    return (z.real < 0) | (jnp.abs(value.imag) > 0)


def applied(op: Op, z: Any, where: Any, has_cut: bool = False) -> Array:
    """The op as users call it. With a cut, a negative real number gives NaN, as in SciPy."""

    def function(given: Any) -> Array:
        [z] = as_complex(given)
        value = op(z)
        if any_complex(given):
            return value
        return real_unless(is_left_of_zero(z, value), value) if has_cut else value.real

    return only_where(op.name, where, function, z)
