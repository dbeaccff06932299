"""Lambert's W, on every branch."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.wide import Factors, chained, inverse, inverse_of_any
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops.division import RECIPROCAL
from jaxcomplex._ops.special._arguments import mask_option, only_where
from jaxcomplex._ops.special._rule import SpecialRule, only_if

__all__ = ["lambertw"]

_INT32 = np.iinfo(np.int32)


def _slope(z: Array, k: Array, f: Array, d: Array) -> Factors:
    return [chained([f, *inverse(1 + f)]), *inverse_of_any(z)]


def _second(z: Array, k: Array, f: Array, d: Array) -> Factors:
    # Beside the branch point, 1 + f has lost the digits that d = f / (z (1 + f)) still has.
    near = jnp.abs(1 + f) < 0.5
    over = RECIPROCAL(jnp.where(near, f, 1 + f))
    return [d, d, -1 - over * jnp.where(near, jnp.where(near, z, 1) * jnp.where(near, d, 1), 1)]


LAMBERTW = Op("lambertw", None, SpecialRule({(0, 0): _second}, first={0: _slope}), cost=17)


@jitted
def _lambertw(z: OperandLike, k: Array | np.ndarray, where: Any = True) -> Array:
    branch = jnp.asarray(k).astype(jnp.int32)
    fits = np.can_cast(k.dtype, np.int32) or branch.astype(k.dtype) == k

    def function(z: Any) -> Array:
        value = LAMBERTW(*as_complex(z), branch)
        return value if fits is True else chained([value, only_if(fits, jnp.ones_like(value.real))])

    return only_where("lambertw", where, function, z)


def lambertw(
    z: OperandLike, k: OperandLike = 0, tol: float = 1e-8, *, where: OperandLike = True
) -> Array:
    """The w for which w exp(w) = z, on branch `k`. The result is complex for real input too.

    `k` is a whole number of 32 bits, or an array of them that broadcasts with `z`. SciPy's `tol` is
    accepted, and changes nothing.

    Cut: the real axis left of -1/e for k = 0, and left of 0 for the others. Within 2 ULP in norm.

    >>> print(f"{jc.special.lambertw(-0.2, k=-1):.4f}")
    -2.5426+0.0000j
    """
    return _lambertw(
        checked("lambertw", z), _branch(checked("lambertw", k)), **mask_option("lambertw", where)
    )


def _branch(k: OperandLike) -> Array | np.ndarray:
    """A traced branch that is not whole, or is too large, gives NaN."""
    if any_complex(k):
        raise TypeError(
            f"jaxcomplex.lambertw takes an integer branch k, but got {jnp.result_type(k)}. "
            "The branch comes second, after z."
        )
    if isinstance(k, jax.Array):
        return k
    given = np.asarray(k, float)
    if np.any(given != given.round()):
        raise TypeError(f"jaxcomplex.lambertw takes an integer branch k, but got {k}.")
    if np.any((given < _INT32.min) | (given > _INT32.max)):
        raise ValueError(f"jaxcomplex.lambertw takes a branch k of 32 bits, but got {k}.")
    return given.astype(np.int32)
