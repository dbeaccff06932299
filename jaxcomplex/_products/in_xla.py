"""The products in plain XLA, which can partition them and run them anywhere."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import lax

from jaxcomplex._products.factor import Factor


def xla_product(
    a: Factor,
    b: Factor,
    summed: Sequence[int] = (),
    real: bool = False,
    dot_off_cpu: lax.PrecisionLike = None,
) -> jax.Array:
    x, y = a.resolved(), b.resolved()
    precision = dot_off_cpu or lax.Precision.HIGHEST  # the CPU has only one
    if summed:
        batch = list(range(3, x.ndim + 1))
        kept = [label for axis, label in enumerate(batch) if axis not in summed]
        out = jnp.einsum(x, [*batch, 0, 1], y, [*batch, 1, 2], [*kept, 0, 2], precision=precision)
        out = lax.expand_dims(out, summed)
    else:
        out = jnp.matmul(x, y, precision=precision)
    return out.real if real else out


def xla_gram(a: Factor, dot_off_cpu: lax.PrecisionLike = None) -> jax.Array:
    return mirrored(xla_product(a.adjoint(), a, dot_off_cpu=dot_off_cpu))


def mirrored(x: jax.Array) -> jax.Array:
    """The Hermitian matrix that has x's lower triangle."""
    row, column = (lax.broadcasted_iota(jnp.int32, x.shape[-2:], axis) for axis in (0, 1))
    # A conjugate would give -0, where the product's own sum gives +0.
    upper = lax.complex(x.mT.real, 0 - x.mT.imag) if jnp.iscomplexobj(x) else x.mT
    out = jnp.where(row >= column, x, upper)
    return jnp.where(row == column, x.real, out)
