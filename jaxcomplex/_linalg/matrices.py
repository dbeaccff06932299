"""What the functions of matrices share."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from jaxcomplex._batched.job import Job
from jaxcomplex._products.factor import Factor
from jaxcomplex._products.sharding import product

# The largest size that has a kernel: JAXCOMPLEX_LARGEST_MATRIX in xla_kernels/.
LARGEST = {"cpu": 16, "cuda": 4}

TRANSPOSED = 1  # the option that makes a job read its first operand transposed


def matrix_job(name: str, jvp: Any, plain: Callable[..., Any], **rules: Any) -> Job:
    """`plain` serves the sizes and platforms that have no kernel."""
    return Job(name, jvp, plain=plain, has_kernel=_has_kernel, **rules)


def _has_kernel(platform: str, sizes: dict[str, Any]) -> bool:
    return isinstance(sizes["n"], int) and 1 <= sizes["n"] <= LARGEST[platform]


def as_read(a: Array, options: int) -> Array:
    return a.mT if options & TRANSPOSED else a


def as_factor(a: Array, options: int) -> Factor:
    return Factor(jnp.asarray(a), transpose=bool(options & TRANSPOSED))


def times(a: Array | Factor, b: Array | Factor) -> Array:
    return product(*(x if isinstance(x, Factor) else Factor(jnp.asarray(x)) for x in (a, b)))


def adjoint(a: Array) -> Factor:
    return Factor(jnp.asarray(a), conj=True, transpose=True)


def indices(like: Array, axis: int) -> Array:
    """Each element's index along an axis, in a shape that broadcasts against `like`."""
    axis %= like.ndim
    shape = [size if i == axis else 1 for i, size in enumerate(like.shape)]
    return lax.broadcasted_iota(jnp.int32, shape, axis)


def on_diagonal(a: Array) -> Array:
    return indices(a, -2) == indices(a, -1)


def diagonal_of(a: Array) -> Array:
    return jnp.where(on_diagonal(a), a, 0).sum(-1)


def is_finite(a: Array) -> Array:
    """For each matrix, with its two axes kept."""
    return jnp.isfinite(a).all((-2, -1), keepdims=True)


def largest_order(a: Array, axis: Any) -> Array:
    """The least whole k, as a float, for which every part along the axes is under 2^k."""
    largest = jnp.maximum(abs(a.real), abs(a.imag)).max(axis, keepdims=True, initial=0)
    return jnp.frexp(largest)[1].astype(largest.dtype)


def power_of_two(k: Array) -> Array:
    """Exact, as `exp2` is not. k is a float, and is clipped to the normal exponents."""
    info = jnp.finfo(k.dtype)
    biased = jnp.clip(k, info.minexp, info.maxexp - 1) + (1 - info.minexp)
    return lax.bitcast_convert_type(biased.astype(f"int{info.bits}") << info.nmant, k.dtype)


def times_real(z: Array, x: Array | float) -> Array:
    """With half the work of a complex product, and none of its NaNs."""
    return lax.complex(z.real * x, z.imag * x)


def scaled(z: Array, k: Array) -> Array:
    """z 2^k, in two steps, since the power alone may be out of range."""
    half = jnp.round(k / 2)
    return times_real(times_real(z, power_of_two(half)), power_of_two(k - half))
