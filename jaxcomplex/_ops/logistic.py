"""The functions of 1 + exp(z), which overflow or cancel when written by hand."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted, on_floats
from jaxcomplex._elementwise.rules import (
    second_derivative_is,
)
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops._portable import (
    mirrored,
)
from jaxcomplex._ops.exponentials import TANH

__all__ = ["logaddexp", "sigmoid", "softplus"]


def _portable_softplus(z: Array) -> tuple[Array, Array]:
    return jnp.logaddexp(z, 0), _portable_sigmoid(z)[0]


def _portable_sigmoid(z: Array) -> tuple[Array, Array]:
    left = z.real < 0
    decay = lax.exp(jnp.where(left, z, -z))
    high = 1 / (1 + decay)
    return jnp.where(left, decay * high, high), decay * high * high


def _portable_logaddexp(z: Array, w: Array) -> tuple[Array, Array, Array]:
    empty = (z.real == -jnp.inf) & (w.real == -jnp.inf)
    value = jnp.where(empty, -jnp.inf, jnp.logaddexp(z, w))
    return value, _portable_sigmoid(z - w)[0], _portable_sigmoid(w - z)[0]


def _logaddexp_hessian(z: Array, w: Array, f: Array, by_z: Array, by_w: Array) -> Any:
    bend = by_z * by_w
    return [[bend, -bend], [-bend, bend]]


# sigmoid'' = -sigmoid' tanh(z/2): the usual factor 1 - 2 sigmoid cancels near 0.
SIGMOID = Op(
    "sigmoid", _portable_sigmoid, second_derivative_is(lambda z, f, d: -d * TANH(z * 0.5)), cost=2.2
)
SOFTPLUS = Op(
    "softplus",
    mirrored(_portable_softplus),
    second_derivative_is(lambda z, f, d: SIGMOID.at(z).slopes[0]),
    cost=2.9,
)
LOGADDEXP = Op("logaddexp", _portable_logaddexp, second_derivative_is(_logaddexp_hessian), cost=5)


@jitted
def sigmoid(z: OperandLike, /) -> Array:
    """1 / (1 + exp(-z)). Real input goes to `jax.nn.sigmoid`.

    No cut; poles at odd multiples of iπ. Within 2 ULP in norm.

    >>> print(f"{jc.sigmoid(1 + 1j):.4f}")
    0.7820+0.2019j
    """
    return SIGMOID.apply(on_floats(jax.nn.sigmoid), z)


@jitted
def softplus(z: OperandLike, /) -> Array:
    """The principal log(1 + exp z). Real input goes to `jax.nn.softplus`.

    Cut where Re z > 0 and Im z is an odd multiple of π. Within 2 ULP in norm.

    >>> print(f"{jc.softplus(-20 + 1j):.4g}")
    1.114e-09+1.734e-09j
    """
    return SOFTPLUS.apply(jax.nn.softplus, z)


@jitted
def logaddexp(z: OperandLike, w: OperandLike, /) -> Array:
    """The principal log(exp z + exp w), with broadcasting.

    Cut where exp z + exp w is real and negative. Within 2 ULP in norm. Next to the zeros, where
    exp z + exp w = 1, the bound is absolute, and at most 2 ULP of 1/32. Where the terms' imaginary
    parts cancel to within 1/32 ULP, which side of the cut results is not defined.

    >>> print(f"{jc.logaddexp(1000 + 1j, 1000 + 2j):.2f}")
    1000.56+1.50j
    """
    return LOGADDEXP.apply(jnp.logaddexp, z, w)
