"""The exponential integral E₁."""

from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.rules import second_derivative_is
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops.division import DIVIDE
from jaxcomplex._ops.special._real_input import undefined_on_the_cut

__all__ = ["exp1"]

EXP1 = Op("exp1", None, second_derivative_is(lambda z, f, d: -d * DIVIDE(z + 1, z)), cost=16)


@jitted
def exp1(z: OperandLike, /) -> Array:
    """E₁(z), the integral of exp(-t) / t from z to infinity.

    Cut: the negative real axis, on which real input gives NaN. Within 4 ULP in norm.

    >>> print(f"{jc.special.exp1(complex(-1, -0.0)):.4f}")
    -1.8951+3.1416j
    """
    return undefined_on_the_cut(EXP1, z)
