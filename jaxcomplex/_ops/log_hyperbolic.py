"""log(cosh z), which overflows and cancels when written by hand."""

import functools
import math

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.rules import second_derivative_is
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops.exponentials import TANH

__all__ = ["log_cosh"]


def _portable_log_cosh(z: Array) -> tuple[Array, Array]:
    x, y = jnp.abs(z.real), z.imag
    re = x + lax.log1p(lax.exp(lax.complex(-2 * x, 2 * y))).real - math.log(2)
    return lax.complex(re, lax.atan2(lax.tanh(z.real) * lax.sin(y), lax.cos(y))), lax.tanh(z)


def _portable_unwrapped(z: Array) -> tuple[Array, Array]:
    w = jnp.where(jnp.signbit(z.real), -z, z)
    return w + lax.log1p(lax.exp(-(w + w))) - math.log(2), lax.tanh(z)


_RULE = second_derivative_is(lambda z, f, d: TANH.at(z).slopes[0])
LOG_COSH = Op("log_cosh", _portable_log_cosh, _RULE, cost=2.9)
LOG_COSH_UNWRAPPED = Op("log_cosh_unwrapped", _portable_unwrapped, _RULE, cost=2.9)


@functools.partial(jitted, static_argnames="unwrapped")
def log_cosh(z: OperandLike, /, *, unwrapped: bool = False) -> Array:
    """log(cosh z), with no overflow for large z and no cancellation for small z.

    By default it is the principal logarithm. Cut where cosh z is real and negative.

    `unwrapped=True` gives the branch of z + log1p(exp(-2z)) - log 2, taken at -z if Re z has a
    minus sign. Its imaginary part grows with that of z, and its cuts are the imaginary axis beyond
    ±iπ/2. Pass it to replace NetKet's `nk.nn.log_cosh`: the two branches differ by multiples of
    2πi, which exp removes, but which a second layer turns into another wave function.

    Within 2 ULP in norm. Real input gives a real result.

    >>> print(f"{jc.log_cosh(100 + 1j):.4f}")
    99.3069+1.0000j
    >>> print(f"{jc.log_cosh(0.3 + 4j):.4f} {jc.log_cosh(0.3 + 4j, unwrapped=True):.4f}")
    -0.3270-2.8163j -0.3270+3.4669j
    """
    if not isinstance(unwrapped, bool | np.bool_):
        raise TypeError(
            f"jaxcomplex.log_cosh takes unwrapped=True or False, but got {unwrapped!r}."
        )
    return (LOG_COSH_UNWRAPPED if unwrapped else LOG_COSH).apply(None, checked("log_cosh", z))
