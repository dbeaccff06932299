"""Derivative rules that multiply a tangent by a slope in plain JAX, which JAX can transpose.

Their formulas take the operands, the values and the slopes, in that order.
"""

import functools
import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from jaxcomplex._elementwise.op import Evaluation
from jaxcomplex._elementwise.operands import as_complex
from jaxcomplex._elementwise.primitive import Tangent


def total(terms: Iterable[Tangent]) -> Tangent:
    present = [term for term in terms if term is not None]
    return functools.reduce(operator.add, present) if present else None


def complex_tangent(tangent: Array) -> Array:
    return tangent if jnp.iscomplexobj(tangent) else as_complex(tangent)[0]


def linear_combination(factors: Sequence[Array | None], tangents: Sequence[Tangent]) -> Any:
    """The sum of factor × tangent over the pairs in which neither is None, or else None."""
    return total(
        factor * complex_tangent(tangent)
        for factor, tangent in zip(factors, tangents, strict=True)
        if factor is not None and tangent is not None
    )


@dataclass(frozen=True)
class Tangents:
    """Any rule, as two functions of (evaluation, *tangents)."""

    of_values: Callable[..., Sequence[Tangent]]
    of_slopes: Callable[..., Sequence[Tangent]] = lambda *_: ()
    # Whether the slopes are the values' derivatives, so that each tangent needs only its own.
    has_partials: bool = False

    def slopes_read(
        self, count: int, moving: Sequence[bool], changing: Collection[int]
    ) -> Collection[int]:
        if changing or not self.has_partials:
            return range(count)
        return [i for i in range(count) if moving[i % len(moving)]]


def derivative_is(formula: Callable[..., Any]) -> Tangents:
    """For a holomorphic op of one complex operand, whose kernel has no slopes.

    The formula gives the derivative of the value, or a list for several. It may call any op, this
    one included, so no order needs a closed form.
    """

    def of_values(at: Evaluation, dz: Tangent) -> list[Tangent]:
        derivatives = jax.tree.leaves(formula(*at.flat()))
        return [linear_combination([derivative], [dz]) for derivative in derivatives]

    return Tangents(of_values)


def second_derivative_is(formula: Callable[..., Any]) -> Tangents:
    """For a holomorphic op whose slopes are its derivatives, value by value.

    The formula gives the derivative of the slope; for several, a row for each, with a column for
    each complex operand. It may call any op.
    """

    def of_values(at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        starts = range(0, len(at.slopes), len(tangents))
        return [linear_combination(at.slopes[i : i + len(tangents)], tangents) for i in starts]

    def of_slopes(at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        rows = formula(*at.flat())
        return [linear_combination(row, tangents) for row in (rows if at.slopes[1:] else [[rows]])]

    return Tangents(of_values, of_slopes, has_partials=True)
