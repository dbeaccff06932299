"""The special functions' derivative rule, which holds where a derivative has left the range.

High orders and steep Gaussians overflow as a matter of course, often in a result, or a part of one,
that the program never uses. So a derivative is multiplied by its tangents in two ways: directly,
with a zero outweighing an overflow, and from factors that are in range.
"""

import functools
import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Evaluation
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.wide import (
    Factors,
    chained,
    chained_past_overflow,
    is_faint,
    is_finite,
    is_zero,
    lifted,
    size,
    wide_product,
)
from jaxcomplex._elementwise.wide_rule import WideRule


class Wide(NamedTuple):
    """A factor of a derivative, and a formula that splits it where it has left the range.

    The formula gets NaN for the other elements, which a kernel passes over quickly.
    """

    computed: Array
    formula: Callable[..., Factors]


def only_if(holds: Array, factor: Array) -> Array:
    """For a formula that is not right everywhere."""
    return jnp.where(holds, factor, jnp.nan)


@dataclass(frozen=True, eq=False, repr=False)
class SpecialRule(WideRule):
    """As a `WideRule`, but any factor may be `Wide`. A slope is, with its formula from `first`.

    Args:
        slope: the derivative from the operands and the value, if the kernel gives none.
        reads: the slopes that the rule needs, if not all.
    """

    slope: Callable[..., Array] | None = None
    reads: Collection[int] | None = None

    def of_values(self, at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        if self.slope:
            at = at._replace(slopes=[self.slope(*at.flat())])
        return super().of_values(at, *tangents)

    def slopes_read(self, count: int, *_: Any) -> Collection[int]:
        return range(count) if self.reads is None else self.reads

    def factors(self, at: Evaluation, by: tuple[int, ...]) -> Factors:
        return [x.computed if isinstance(x, Wide) else x for x in super().factors(at, by)]

    def product(self, at: Evaluation, by: tuple[int, ...], *tangents: Array) -> Array:
        factors = self.factors(at, by)
        every = [*factors, *tangents]
        steps = [chained(every[: i + 1]) for i in range(len(every))]
        # A tangent of at most 1 cannot lift a tiny slope back into range.
        faded = _either(map(is_faint, steps[:-1])) & (len(by) > 1 or size(tangents[0]) > 1)

        split = [y for x in WideRule.factors(self, at, by) for y in self._split(at, x)]
        wide = (chained if len(by) == 1 else wide_product)([*tangents, *split])
        direct = chained_past_overflow(every)
        # Each part is chosen alone, since one may be exact beside another that has overflowed.
        re, im = (
            jnp.where(jnp.isfinite(again) & (faded | ~jnp.isfinite(own)), again, own)
            for own, again in ((direct.real, wide.real), (direct.imag, wide.imag))
        )
        is_unused = _either(size(x) == 0 for x in tangents)
        unused = jnp.where(_is_singular(at) & ~is_finite(steps[len(factors) - 1]), jnp.nan, 0)
        mended = jnp.where(is_unused, unused.astype(direct.dtype), lax.complex(re, im))
        is_unusual = (faded | ~is_finite(steps[-1])) & ~_either(~is_finite(x) for x in tangents)
        return jnp.where(is_unusual, mended, steps[-1])

    def differentiable_product(self, at: Evaluation, by: tuple[int, ...], *others: Array) -> Array:
        # The NaNs of a formula that was not chosen would spoil a gradient, so there is only one.
        is_used = ~_either(size(x) == 0 for x in others) | _is_singular(at)
        return jnp.where(is_used, chained([*others, *self.factors(_masked(is_used, at), by)]), 0)

    def _split(self, at: Evaluation, factor: Any) -> Factors:
        for i, slope in enumerate(at.slopes):
            if factor is slope and i in self.first:
                factor = Wide(slope, self.first[i])
        if not isinstance(factor, Wide):
            return [factor]
        computed = factor.computed
        is_lost = (size(computed) < np.finfo(computed.dtype).tiny) | ~is_finite(computed)
        given = _masked(is_lost, at)
        again = [y for x in factor.formula(*given.flat()) for y in self._split(given, x)]
        is_lost &= ~_either(~jnp.isfinite(x) for x in again)
        own, one = lifted(computed), jnp.ones_like(computed.real)
        padded = [*own, *[one] * (len(again) - len(own))]
        return [jnp.where(is_lost, x, y) for x, y in zip(again, padded, strict=True)]


def _masked(is_kept: Array, at: Evaluation) -> Evaluation:
    def masked(x: Any) -> Any:
        return x if x is None or not jnp.issubdtype(x.dtype, jnp.inexact) else only_if(is_kept, x)

    return Evaluation(*(list(map(masked, part)) for part in at))


def _either(masks: Any) -> Array:
    return functools.reduce(operator.or_, masks)


def _is_singular(at: Evaluation) -> Array:
    """Whether a derivative that is not finite may truly be so. Each pole is at 0, or has a NaN in
    its value."""
    points: Sequence[Array] = [x for x in at.operands if jnp.iscomplexobj(x)] or at.operands
    is_far = _either(~is_finite(x) for x in points)
    return is_far | ~_either(~is_zero(x) for x in points) | jnp.isnan(at.values[0])
