"""Real input to a function that is real only to the right of 0."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import any_complex, as_complex
from jaxcomplex._inputs import checked


def undefined_on_the_cut(op: Op, z: Any) -> Array:
    """The op as users call it. A negative real number gives NaN, as in SciPy."""
    z = checked(op.name, z)
    value = op(*as_complex(z))
    if any_complex(z):
        return value
    # The value is tested as well as z, since XLA's comparisons take a subnormal for zero.
    return jnp.where((z < 0) | (jnp.abs(value.imag) > 0), jnp.nan, value.real)
