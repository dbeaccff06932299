"""Products whose factors, or partial products, lie at the ends of the exponent range.

This is plain `jax.lax`, which XLA fuses. XLA's arithmetic takes subnormals for zero.
"""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

# Complex arrays, real ones and Python numbers, to be multiplied together.
Factors = Sequence[Any]


def wide_product(factors: Factors) -> Array:
    """A product that overflows or underflows only if its result does: exponents add as integers."""
    arrays = [x for x in factors if isinstance(x, Array)]
    split = {id(x): _split(x) for x in {id(x): x for x in arrays}.values()}
    mantissas, exponents = zip(*(split[id(x)] for x in arrays), strict=True)
    numbers = [x for x in factors if not isinstance(x, Array)]
    product, power = chained([*mantissas, *numbers]), functools.reduce(operator.add, exponents)
    half, info = power >> 1, np.finfo(product.dtype)
    return chained([product, _two_to(half, info), _two_to(power - half, info)])


def chained(factors: Factors) -> Array:
    """The product from left to right. The first factor is a complex array."""
    product = factors[0]
    for factor in factors[1:]:
        if jnp.iscomplexobj(factor):
            product = product * factor
        else:  # a complex product would multiply an infinity by a zero imaginary part
            product = lax.complex(product.real * factor, product.imag * factor)
    return product


def inverse(z: Array) -> Factors:
    """1 / z to a few ULP, and NaN at 0, in a fraction of the time of XLA's division."""
    mantissa, exponent = _split(z)
    x, y = mantissa.real, mantissa.imag
    return [
        chained([lax.complex(x, -y), 1 / (x * x + y * y)]),
        _two_to(-exponent, np.finfo(z.dtype)),
    ]


def lifted(z: Array) -> Factors:
    """z as two factors, in which no part that matters is subnormal."""
    info = np.finfo(z.dtype)
    faint, lift = is_faint(z), float(info.eps / info.tiny)

    def part(x: Array) -> Array:
        # With the exponent of 1 written over it, a subnormal's bits are ±(1 + x / tiny).
        marked = lax.bitcast_convert_type(_bits(x) | ((1 - info.minexp) << info.nmant), x.dtype)
        exact = (marked - lax.sign(marked)) * float(info.eps)
        scaled = x * jnp.where(faint, lift, jnp.ones_like(x))
        return scaled + lax.stop_gradient(
            jnp.where(faint & (abs(x) < info.tiny), exact - scaled, 0)
        )

    return [
        lax.complex(part(z.real), part(z.imag)),
        jnp.where(faint, 1 / lift, jnp.ones_like(z.real)),
    ]


def size(z: Array) -> Array:
    """The larger part's magnitude."""
    return lax.max(lax.abs(z.real), lax.abs(z.imag))


def is_faint(z: Array) -> Array:
    """Whether a part that matters in norm may be subnormal, or zero."""
    info = np.finfo(z.dtype)
    return size(z) < info.tiny / info.eps


def is_finite(z: Array) -> Array:
    return size(z) < np.inf


def _split(z: Array) -> tuple[Array, Array]:
    """A mantissa whose larger part is near 1, unless it is zero, and its exponent."""
    info = np.finfo(z.dtype)
    largest = size(z) if jnp.iscomplexobj(z) else lax.abs(z)
    field = _bits(jnp.where(largest < info.tiny, 1, largest)) >> info.nmant
    exponent = jnp.minimum(field + (info.minexp - 1), -info.minexp)
    scale = _two_to(-exponent, info)
    return chained([z, scale]) if jnp.iscomplexobj(z) else z * scale, exponent


def _bits(x: Array) -> Array:
    return lax.bitcast_convert_type(lax.stop_gradient(x), np.dtype(f"int{8 * x.dtype.itemsize}"))


def _two_to(power: Array, info: Any) -> Array:
    """The nearest normal power of two."""
    field = jnp.clip(power + (1 - info.minexp), 1, 2 * info.maxexp - 2)
    return lax.bitcast_convert_type(field << info.nmant, info.dtype)
