"""The exponential integral E₁."""

from jax import Array

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import jitted
from jaxcomplex._elementwise.wide import Factors, bounded, chained, inverse_of_any
from jaxcomplex._inputs import OperandLike
from jaxcomplex._ops.division import DIVIDE
from jaxcomplex._ops.exponentials import EXP
from jaxcomplex._ops.special._arguments import applied
from jaxcomplex._ops.special._rule import SpecialRule

__all__ = ["exp1"]


def _slope(z: Array, *_: Array) -> Factors:
    half = EXP(chained([z, -0.5]))
    return [half, *inverse_of_any(z), -half]


def _second(z: Array, f: Array, d: Array) -> Factors:
    z = bounded(z)
    return [d, -DIVIDE(z + 1, z)]


EXP1 = Op("exp1", None, SpecialRule({(0, 0): _second}, first={0: _slope}), cost=16)


@jitted
def exp1(z: OperandLike, /, *, where: OperandLike = True) -> Array:
    """E₁(z), the integral of exp(-t) / t from z to infinity.

    Cut: the negative real axis, on which real input gives NaN. Within 4 ULP in norm.

    >>> print(f"{jc.special.exp1(complex(-1, -0.0)):.4f}")
    -1.8951+3.1416j
    """
    return applied(EXP1, z, where, has_cut=True)
