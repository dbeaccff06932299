"""The +0 that every sum starts from.

It makes a sum of negative zeros +0, and that sign can pick the side of a cut. A sum that is written
out as additions needs it as an op of its own, since XLA drops a constant 0.
"""

from typing import Any

import jax.numpy as jnp
from jax import lax
from jax.interpreters import ad

from jaxcomplex._elementwise.primitive import elementwise_primitive
from jaxcomplex._runtime.plain import register_plain_form


def _plus_zero(x: Any) -> Any:
    if jnp.iscomplexobj(x):
        return lax.complex(_plus_zero(x.real), _plus_zero(x.imag))
    return lax.select(x == 0, jnp.zeros_like(x), x)


def _jvp(operands: Any, tangents: Any) -> tuple[Any, Any]:
    return plus_zero_p.bind(*operands), tangents[0]


plus_zero_p = elementwise_primitive("jaxcomplex_plus_zero", lambda common: common, _jvp, False)
ad.primitive_transposes[plus_zero_p] = lambda cotangent, _: [cotangent]
register_plain_form(plus_zero_p, _plus_zero)
