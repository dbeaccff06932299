"""JAX's op with our signs, for where a swap that is only for speed is not made.

JAX loses the sign of a zero in a few ops: cos(3 + 0j) has the imaginary part +0, and should have
-0. A logarithm of that would then change its side of the cut with the size of the array.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad, xla

from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import plain_jax, register_plain_form


def _sign(x: Any) -> Any:
    return jnp.copysign(jnp.ones_like(x), x)


# From z = x + iy and JAX's result w, two numbers that have the signs of the true result's parts.
_SIGNS: dict[Primitive, Callable[..., tuple[Any, Any]]] = {
    lax.exp_p: lambda x, y, w: (w.real, jnp.where(y == 0, y, w.imag)),
    lax.sin_p: lambda x, y, w: (lax.sin(x), lax.cos(x) * _sign(y)),
    lax.cos_p: lambda x, y, w: (w.real, -lax.sin(x) * _sign(y)),
    lax.atan_p: lambda x, y, w: (x, y),
    lax.atanh_p: lambda x, y, w: (x, y),
}


def _define(original: Primitive) -> Primitive:
    """The new primitive has the original's name, so that the cost model gives it the same time."""
    signed = Primitive(original.name)

    def with_signs(z: Any, **params: Any) -> Any:
        w = original.bind(z, **params)
        return lax.complex(
            *map(jnp.copysign, (w.real, w.imag), _SIGNS[original](z.real, z.imag, w))
        )

    def jvp(operands: Sequence[Any], tangents: Sequence[Any], **params: Any) -> tuple[Any, Any]:
        result = signed.bind(*operands, **params)
        if original is lax.exp_p:  # JAX's rule would keep a second copy of the result
            return result, lax.mul(tangents[0], result)
        with plain_jax():
            return result, ad.primitive_jvps[original](operands, tangents, **params)[1]

    def batched(operands: Sequence[Any], axes: Sequence[int], **params: Any) -> tuple[Any, int]:
        return signed.bind(*operands, **params), axes[0]

    signed.def_impl(compat.in_own_settings(functools.partial(xla.apply_primitive, signed)))
    signed.def_abstract_eval(lambda z, **_: z)
    ad.primitive_jvps[signed] = compat.in_own_settings(jvp)
    compat.register_batching(signed, batched)
    register_plain_form(signed, with_signs)
    return signed


SIGNED = {original: _define(original) for original in _SIGNS}


def with_our_signs(original: Primitive, *operands: Any, **params: Any) -> Any:
    with plain_jax():
        return SIGNED.get(original, original).bind(*operands, **params)
