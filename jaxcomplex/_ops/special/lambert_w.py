"""Lambert's W, on every branch."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import as_complex, jitted
from jaxcomplex._elementwise.rules import second_derivative_is
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops.division import RECIPROCAL

__all__ = ["lambertw"]

_INT32 = np.iinfo(np.int32)


def _second(z: Array, k: Array, f: Array, d: Array) -> Array:
    # Beside the branch point, 1 + f has lost the digits that d = f / (z (1 + f)) still has.
    near = jnp.abs(1 + f) < 0.5
    over = RECIPROCAL(jnp.where(near, f, 1 + f))
    return -d * (d * (1 + over * jnp.where(near, z * d, 1)))


LAMBERTW = Op("lambertw", None, second_derivative_is(_second), cost=17)


@jitted
def _lambertw(z: OperandLike, k: Array | np.ndarray) -> Array:
    branch = jnp.asarray(k, jnp.int32)
    value = LAMBERTW(*as_complex(z), branch)
    fits = np.can_cast(jnp.result_type(k), np.int32)
    return value if fits else jnp.where(branch.astype(k.dtype) == k, value, jnp.nan)


def lambertw(z: OperandLike, k: OperandLike = 0, tol: float = 1e-8) -> Array:
    """The w for which w exp(w) = z, on branch `k`. The result is complex for real input too.

    `k` is an integer of 32 bits, or an array of them that broadcasts with `z`. SciPy's `tol` is
    accepted, and changes nothing.

    Cut: the real axis left of -1/e for k = 0, and left of 0 for the others. Within 2 ULP in norm.

    >>> print(f"{jc.special.lambertw(-0.2, k=-1):.4f}")
    -2.5426+0.0000j
    """
    return _lambertw(checked("lambertw", z), _branch(checked("lambertw", k)))


def _branch(k: OperandLike) -> Array | np.ndarray:
    is_traced = isinstance(k, jax.Array)
    given = k if isinstance(k, jax.Array) else np.asarray(k)
    if not (jnp.issubdtype(given.dtype, jnp.integer) or isinstance(k, int)):
        raise TypeError(
            f"jaxcomplex.lambertw takes an integer branch k, but got dtype {given.dtype}. "
            "Convert it with int or .astype(int)."
        )
    if is_traced:
        return given
    if np.any((given < _INT32.min) | (given > _INT32.max)):
        raise ValueError(f"jaxcomplex.lambertw takes a branch k of 32 bits, but got {k}.")
    return given.astype(np.int32)
