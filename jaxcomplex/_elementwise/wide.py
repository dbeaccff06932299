"""Products whose factors, or partial products, lie at the ends of the exponent range.

This is plain `jax.lax`, which XLA fuses. XLA's arithmetic takes subnormals for zero.
"""

import functools
import operator
from collections.abc import Callable, Sequence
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


def chained_past_overflow(factors: Factors) -> Array:
    """As `chained`, but the product of a zero part and an infinite one is 0."""

    def times(a: Array, b: Any) -> Array:
        product = a * b
        return jnp.where(jnp.isnan(product) & ~(jnp.isnan(a) | jnp.isnan(b)), 0, product)

    return functools.reduce(functools.partial(by_parts, times), factors)


def sum_past_overflow(z: Array, w: Array) -> Array:
    """z + w. Where a part of each has overflowed, it is z's, and not NaN."""
    re, im = (
        a + jnp.where(jnp.isinf(a) & jnp.isinf(b), 0, b)
        for a, b in ((z.real, w.real), (z.imag, w.imag))
    )
    return lax.complex(re, im)


def by_parts(times: Callable[[Array, Any], Array], z: Array, w: Any) -> Array:
    """z × w, with `times` for each product of two parts."""
    x, y = z.real, z.imag
    if not jnp.iscomplexobj(w):
        return lax.complex(times(x, w), times(y, w))
    return lax.complex(times(x, w.real) - times(y, w.imag), times(x, w.imag) + times(y, w.real))


def bounded(z: Array) -> Array:
    """With the largest number for an infinite part, whose product with 0 is then 0."""
    most = float(np.finfo(z.dtype).max)
    if not jnp.iscomplexobj(z):
        return jnp.where(jnp.isinf(z), lax.sign(z) * most, z)
    return lax.complex(bounded(z.real), bounded(z.imag))


def inverse(z: Array) -> Factors:
    """1 / z to a few ULP, and NaN at 0, in a fraction of the time of XLA's division."""
    mantissa, exponent = _split(z)
    x, y = mantissa.real, mantissa.imag
    return [
        chained([lax.complex(x, -y), 1 / (x * x + y * y)]),
        _two_to(-exponent, np.finfo(z.dtype)),
    ]


def inverse_of_any(z: Array) -> Factors:
    """As `inverse`, for a z that may be subnormal."""
    normal, unit = lifted(z)
    return [*inverse(normal), 1 / unit]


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


def is_zero(z: Array) -> Array:
    """A subnormal does not count, as it would in a comparison."""
    return size(lifted(z)[0]) == 0


def unit_near(x: Array) -> Array:
    """The power of two that brings a real x near 1, as far as a normal one can."""
    return _two_to(-_split(x)[1], np.finfo(x.dtype))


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
