"""The derivative rule for ops whose slopes can leave the range while their values do not.

The slope of 1/z overflows at z = 1e-20 in complex64, though its product with a small or zero
cotangent is finite. Here a first or second derivative *times its tangents* is one primitive, which
is linear in each tangent and takes the derivative as a list of factors.
"""

import functools
import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.interpreters import ad

from jaxcomplex._elementwise.op import Evaluation
from jaxcomplex._elementwise.operands import aligned
from jaxcomplex._elementwise.primitive import (
    Tangent,
    elementwise_primitive,
    known,
    register_transpose,
)
from jaxcomplex._elementwise.rules import complex_tangent, total
from jaxcomplex._elementwise.wide import Factors, chained, is_faint, is_finite, size, wide_product
from jaxcomplex._runtime.float_checks import show_nans
from jaxcomplex._runtime.plain import register_plain_form

_Derivative = Callable[..., Factors]


@dataclass(frozen=True, eq=False, repr=False)
class WideRule:
    """For an op with one value, and a slope for each of its *variables*.

    Each formula takes the operands, the value and the slopes, and returns a derivative as a list of
    factors. Where a formula of `second` returns a slope unchanged, that slope is replaced by its
    factors from `first`.

    Args:
        second: the second derivative by each pair of variables (i, j), i <= j, that is not zero.
        first: a slope as factors, for where the kernel's has overflowed or is nearly subnormal. The
            tangent is multiplied by them in order, so each should bring it nearer to the result's
            size. They are used only where they are finite, so that a pole stays infinite.
        also_read: for a variable, the other slopes that its formulas of either order read. They get
            None for the rest.
        variables: the operands' tangents -> the variables'. By default they are the same.
        part: the linear function that gives the value's tangent, if that is real.
        divisor: the operands -> the number by which JAX's own rule divides a tangent, if it does.
    """

    second: Mapping[tuple[int, int], _Derivative]
    first: Mapping[int, _Derivative] = field(default_factory=dict)
    also_read: Mapping[int, Collection[int]] = field(default_factory=dict)
    variables: Callable[..., Sequence[Tangent]] = lambda *tangents: tangents
    part: Callable[[Array], Array] = lambda change: change
    divisor: Callable[..., Array] | None = None

    def __repr__(self) -> str:
        return "WideRule"

    def of_values(self, at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        change = self.along(at, (), (), tangents)
        return [None if change is None else self.part(change)]

    def of_slopes(self, at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        return [
            None if slope is None else self.along(at, (i,), (jnp.ones((), slope.dtype),), tangents)
            for i, slope in enumerate(at.slopes)
        ]

    def slopes_read(
        self, count: int, moving: Sequence[bool], changing: Collection[int]
    ) -> Collection[int]:
        if count != len(moving):  # the variables are not the operands
            return range(count)
        return self._read_for([*changing, *itertools.compress(range(count), moving)])

    def _read_for(self, variables: Sequence[int]) -> set[int]:
        return {j for i in variables for j in (i, *self.also_read.get(i, ()))}

    def along(
        self, at: Evaluation, by: tuple[int, ...], factors: Sequence[Array], tangents: Any
    ) -> Tangent:
        """How the derivative by the variables `by`, times `factors`, changes with the operands."""
        return total(
            self.bind(at, (*by, i), *factors, complex_tangent(tangent))
            for i, tangent in enumerate(self.variables(*tangents))
            if tangent is not None and (not by or _sorted(*by, i) in self.second)
        )

    def bind(self, at: Evaluation, by: tuple[int, ...], *tangents: Array) -> Array:
        # Only the slopes that the formulas read are passed, as each must be computed and kept.
        slopes = tuple(i in self._read_for(by[:1]) for i in range(len(at.slopes)))
        arrays = [*at.operands, *at.values, *itertools.compress(at.slopes, slopes), *tangents]
        operands = aligned(derivative_p.name, *arrays)
        product = derivative_p.bind(*operands, rule=self, by=by, slopes=slopes)
        show_nans(product)
        return product

    def factors(self, at: Evaluation, by: tuple[int, ...]) -> Factors:
        """Those of a derivative, with no care for the range."""
        return [at.slopes[by[0]]] if len(by) == 1 else self.second[_sorted(*by)](*at.flat())

    def product(self, at: Evaluation, by: tuple[int, ...], *tangents: Array) -> Array:
        if len(by) == 1:
            return self._first_product(at, by[0], tangents[0])
        factors = {
            id(slope): self._factors_of_slope(at, i)
            for i, slope in enumerate(at.slopes)
            if slope is not None
        }
        second = self.factors(at, by)
        return wide_product([*tangents, *(y for x in second for y in factors.get(id(x), [x]))])

    def differentiable_product(self, at: Evaluation, by: tuple[int, ...], *others: Array) -> Array:
        """A product of the second order, in a form that JAX can differentiate for the third."""
        return self.product(at, by, *others)

    def _first_product(self, at: Evaluation, index: int, tangent: Array) -> Array:
        # This runs in every gradient, where `wide_product` would double the time.
        slope = at.slopes[index]
        if index not in self.first:
            return slope * tangent
        shape = jnp.broadcast_shapes(slope.shape, tangent.shape)
        again = chained([tangent, *(_once(x, shape) for x in self.first[index](*at.flat()))])
        # A tangent of at most 1 cannot lift a tiny slope back into range, and there the kernel's
        # slope is the more accurate.
        lost = (is_faint(slope) & (size(tangent) > 1)) | ~is_finite(slope)
        return jnp.where(lost & is_finite(again), again, slope * tangent)

    def _factors_of_slope(self, at: Evaluation, index: int) -> Factors:
        slope = at.slopes[index]
        if index not in self.first:
            return [slope]
        again, lost = self.first[index](*at.flat()), is_faint(slope) | ~is_finite(slope)
        for factor in again:
            lost &= jnp.isfinite(factor)
        others = (jnp.where(lost, factor, jnp.ones_like(slope.real)) for factor in again[1:])
        return [jnp.where(lost, again[0], slope), *others]


def _once(factor: Any, shape: Sequence[int]) -> Any:
    """Keeps XLA from computing a factor that repeats often anew for each element of `shape`."""
    if not jnp.shape(factor):
        return factor
    repeats = math.prod(full for own, full in zip(factor.shape, shape, strict=True) if own == 1)
    is_seldom = isinstance(repeats, int) and repeats < 8  # a temporary would then cost more
    return factor if is_seldom else jax.lax.optimization_barrier(factor)


def _sorted(*variables: int) -> Any:
    return tuple(sorted(variables))


def _split(
    arrays: Sequence[Any], by: Sequence[int], slopes: Sequence[bool]
) -> tuple[Evaluation, list[Any]]:
    """The primitive's operands: an evaluation with the marked `slopes`, then the tangents."""
    value = len(arrays) - len(by) - sum(slopes) - 1
    given = iter(arrays[value + 1 :])
    spread = [next(given) if is_given else None for is_given in slopes]
    at = Evaluation(arrays[:value], arrays[value : value + 1], spread)
    return at, list(arrays[-len(by) :])


@functools.partial(jax.jit, static_argnames=("rule", "by", "slopes", "varies"))
def derivative_product(
    *arrays: Array, rule: WideRule, by: tuple[int, ...], slopes: Any, varies: bool = False
) -> Array:
    at, tangents = _split(arrays, by, slopes)
    product = rule.differentiable_product if varies else rule.product
    return jnp.broadcast_arrays(product(at, by, *tangents), *arrays)[0]


def derivative_as_in_jax(*arrays: Array, **params: Any) -> Array:
    """The same product as a quotient, where JAX's is one. That needs neither slope nor guards."""
    at, tangents = _split(arrays, params["by"], params["slopes"])
    divisor = params["rule"].divisor if len(tangents) == 1 else None
    return tangents[0] / divisor(*at.operands) if divisor else derivative_product(*arrays, **params)


def unguarded_product(
    *arrays: Array, rule: WideRule, by: tuple[int, ...], slopes: tuple[bool, ...]
) -> Array:
    """The same product with no care for the range, in ops that every transformation knows."""
    at, tangents = _split(arrays, by, slopes)
    return jnp.broadcast_arrays(chained([*tangents, *rule.factors(at, by)]), *arrays)[0]


def _jvp(primals: Sequence[Array], given: Sequence[Any], **params: Any) -> tuple[Array, Any]:
    rule, by, changes = params["rule"], params["by"], list(map(known, given))
    result = derivative_p.bind(*primals, **params)
    at, tangents = _split(primals, by, params["slopes"])
    moved, moved_tangents = _split(changes, by, params["slopes"])
    terms = [
        rule.bind(at, by, *tangents[:i], change, *tangents[i + 1 :])
        for i, change in enumerate(moved_tangents)
        if change is not None
    ]
    if len(by) == 1:
        # The value and slopes follow from the operands, so their own tangents are not needed.
        pairs = zip(at.operands, moved.operands, strict=True)
        varied = [dx for x, dx in pairs if jnp.iscomplexobj(x)] or moved.operands
        terms.append(rule.along(at, by, tangents, varied))
    elif active := [i for i, change in enumerate(changes[: -len(by)]) if change is not None]:
        # From the third order on, JAX differentiates the formula for the second.
        def second(*varied: Array) -> Array:
            replaced = dict(zip(active, varied, strict=True))
            return derivative_product(
                *(replaced.get(i, x) for i, x in enumerate(primals)), **params, varies=True
            )

        terms.append(jax.jvp(second, [primals[i] for i in active], [given[i] for i in active])[1])
    change = total(terms)
    return result, ad.Zero(jax.typeof(result).to_tangent_aval()) if change is None else change


def _cotangent(ct: Array, index: int, *arrays: Any, **params: Any) -> Array | None:
    at, tangents = _split(
        [*arrays[:index], ct, *arrays[index + 1 :]], params["by"], params["slopes"]
    )
    is_tangent = index >= len(arrays) - len(tangents)
    return params["rule"].bind(at, params["by"], *tangents) if is_tangent else None


def _result_type(common: Any, **_: Any) -> Any:
    return common.update(dtype=np.promote_types(common.dtype, np.complex64))


derivative_p = elementwise_primitive("jaxcomplex_derivative", _result_type, _jvp, False)
register_transpose(derivative_p, _cotangent)
register_plain_form(derivative_p, derivative_product)
