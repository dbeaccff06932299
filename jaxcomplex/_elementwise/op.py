"""Turns a native kernel and its derivative rule into JAX primitives.

Each op has two: one for the values, and one for the values together with their slopes, which the
kernel computes in the same pass. Differentiating the first binds the second, and differentiating
the second uses a formula in its own results or in other ops, so that any order works.

The second has the parameter `slopes`: the numbers of those that it returns, in order. It is bound
with those that a rule reads, and loses any that turn out to be unused.
"""

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.extend.core import JaxprEqn, Primitive
from jax.interpreters import ad

from jaxcomplex._elementwise.lowering import register_lowerings
from jaxcomplex._elementwise.operands import aligned, any_complex, as_complex
from jaxcomplex._elementwise.primitive import (
    Tangent,
    elementwise_primitive,
    known,
    register_transpose,
)
from jaxcomplex._inputs import checked
from jaxcomplex._runtime.compat import register_pruning
from jaxcomplex._runtime.kernels import COMPLEX, REAL, Kernel, kernel_named, record_kernel


class Evaluation(NamedTuple):
    """An op's operands, and its kernel's results for them. A slope not computed is None."""

    operands: Sequence[Array]
    values: Sequence[Array]
    slopes: Sequence[Any]

    def flat(self) -> list[Any]:
        return [*self.operands, *self.values, *self.slopes]


class Rule(Protocol):
    """How an op's results change. It gets a tangent for each operand but the parameters."""

    def of_values(self, at: Evaluation, *tangents: Tangent) -> Sequence[Tangent]: ...

    def of_slopes(self, at: Evaluation, *tangents: Tangent) -> Sequence[Tangent]:
        """What it gives for a slope that `at` lacks is ignored."""

    def slopes_read(
        self, count: int, moving: Sequence[bool], changing: Collection[int]
    ) -> Collection[int]:
        """Which of `count` slopes it needs, to give the tangents of the values and of `changing`.

        `moving` says which of its own tangents are not zero.
        """


class Op:
    """An elementwise op. A real or integer operand beside a complex one is a *parameter*.

    Args:
        name: the op's row in xla_kernels/elementwise/op_table.h.
        portable: operands -> (*values, *slopes) in `jax.lax`, for platforms without kernels. A
            special function has None, and is an error there.
        rule: its derivatives; see rules.py.
        cost: the kernel's time for a complex64 element, by which fusion decides what to store and
            what to compute again. It is in proportion to `exp`'s, which is 1.1.
        transpose: (cotangent, index, *operands) -> that operand's cotangent, or None where the op
            is not linear in it.
        linear_in_first: whether the op is proportional to its first operand. Its first slope then
            depends on the others alone, and is computed at their size.
        for_series: (order, *operands) -> (*values, *slopes), right in their Taylor series up to
            that order, if the series that follows from `rule` would take too long to trace.
        kernel: the custom call, if it is not that of the row.
    """

    def __init__(
        self,
        name: str,
        portable: Callable[..., Sequence[Array]] | None,
        rule: Rule,
        *,
        cost: float,
        transpose: Callable[..., Array | None] = lambda *_: None,
        linear_in_first: bool = False,
        for_series: Callable[..., Sequence[Array]] | None = None,
        kernel: Kernel | None = None,
    ) -> None:
        self.name, self._rule = name, rule
        self.kernel = (kernel or kernel_named(name))._replace(cost=cost)
        self._linear_in_first, self.for_series = linear_in_first, for_series
        self._values = self._define(name, portable, len(self.kernel.values) > 1)
        self._with_slopes = self._values
        if self.kernel.slopes:
            self._with_slopes = self._define(f"{name}_with_slopes", portable, True)
            register_pruning(self._with_slopes, self._without_unused_slopes)
        if len(self.kernel.values) == 1:
            register_transpose(self._values, transpose)

    def __call__(self, *operands: Array) -> Any:
        """The value, or a list of several. The operands have their kinds, in one precision."""
        return self._values.bind(*aligned(self.name, *operands))

    def at(self, *operands: Array, slopes: Collection[int] | None = None) -> Evaluation:
        """The values, and the slopes with these numbers, or else all."""
        every = range(self.kernel.slopes)
        wanted = tuple(i for i in every if slopes is None or i in slopes)
        operands = tuple(aligned(self.name, *operands))
        bound = self._with_slopes.bind(*operands, slopes=wanted) if wanted else self(*operands)
        results, count = jax.tree.leaves(bound), len(self.kernel.values)
        found = dict(zip(wanted, results[count:], strict=True))
        return Evaluation(operands, results[:count], list(map(found.get, every)))

    def apply(self, on_real: Callable[..., Array] | None, *operands: Any) -> Array:
        """The op as users call it. Real input goes to `on_real`, or else gives the real part."""
        operands = tuple(checked(self.name, operand) for operand in operands)
        if any_complex(*operands):
            return self(*as_complex(*operands))
        return on_real(*operands) if on_real else jnp.real(self(*as_complex(*operands)))

    def changes(self, at: Evaluation, tangents: Sequence[Array]) -> list[Array]:
        """The tangents of all the values and slopes in `at`. Those of parameters are ignored."""
        kinds = self.kernel.operands
        moving = [x for x, kind in zip(tangents, kinds, strict=True) if not self.is_parameter(kind)]
        changes = [*self._rule.of_values(at, *moving), *self._rule.of_slopes(at, *moving)]
        return list(map(_expanded, changes, [*at.values, *at.slopes]))

    def is_parameter(self, kind: str) -> bool:
        return kind != COMPLEX and COMPLEX in self.kernel.operands

    def _define(self, name: str, portable: Callable[..., Any] | None, several: bool) -> Primitive:
        def result_types(common: Any, slopes: Sequence[int] = ()) -> Any:
            real = np.finfo(common.dtype).dtype
            dtypes = {REAL: real, COMPLEX: np.promote_types(real, np.complex64)}
            kinds = self.kernel.values + COMPLEX * len(slopes)
            return _alone_or_listed([common.update(dtype=dtypes[kind]) for kind in kinds])

        primitive = elementwise_primitive(f"jaxcomplex_{name}", result_types, self._jvp, several)
        register_lowerings(primitive, self.name, self.kernel, portable)
        record_kernel(primitive.name, self.kernel)
        OP_OF[primitive] = self
        return primitive

    def _without_unused_slopes(self, used: Sequence[bool], eqn: JaxprEqn) -> JaxprEqn:
        count = len(self.kernel.values)
        if all(used[count:]):
            return eqn
        slopes = tuple(itertools.compress(eqn.params["slopes"], used[count:]))
        results = [*eqn.outvars[:count], *itertools.compress(eqn.outvars[count:], used[count:])]
        if slopes:
            return eqn.replace(outvars=results, params={"slopes": slopes})
        return eqn.replace(outvars=results, primitive=self._values, params={})

    def _jvp(
        self, operands: Sequence[Array], given: Sequence[Any], slopes: Sequence[int] = ()
    ) -> tuple[Any, Any]:
        tangents = self._without_parameters(list(map(known, given)))
        moving = [tangent is not None for tangent in tangents]
        read = self._rule.slopes_read(self.kernel.slopes, moving, slopes)
        at = self._at_for_rule(aligned(self.name, *operands), slopes, read)
        changes = self._rule.of_values(at, *tangents)
        if not slopes:
            filled = list(map(_expanded, changes, at.values))
            return _alone_or_listed(at.values), _alone_or_listed(filled)
        of_slopes = self._rule.of_slopes(at, *tangents)
        results = [*at.values, *(at.slopes[i] for i in slopes)]
        return results, [
            ad.Zero(jax.typeof(result).to_tangent_aval())
            if change is None
            else _expanded(change, result)
            for result, change in zip(
                results, [*changes, *(of_slopes[i] for i in slopes)], strict=True
            )
        ]

    def _at_for_rule(
        self, operands: Sequence[Array], returned: Collection[int], read: Collection[int]
    ) -> Evaluation:
        first, *others = operands
        if self._linear_in_first and 0 in read and 0 not in returned:
            shape = jnp.broadcast_shapes(*(x.shape for x in others))
            if jnp.broadcast_shapes(first.shape, shape) != shape:
                at = self.at(*operands, slopes={*returned, *read} - {0})
                small = self.at(jnp.ones((), first.dtype), *others, slopes=[0])
                return at._replace(slopes=[small.slopes[0], *at.slopes[1:]])
        return self.at(*operands, slopes={*returned, *read})

    def _without_parameters(self, tangents: list[Tangent]) -> list[Tangent]:
        pairs = list(zip(self.kernel.operands, tangents, strict=True))
        for index, (kind, tangent) in enumerate(pairs):
            if self.is_parameter(kind) and tangent is not None:
                raise TypeError(
                    f"jaxcomplex.{self.name} has no derivative by operand {index}, which is a "
                    "parameter, such as an order. Pass it through jax.lax.stop_gradient, or leave "
                    "it out of argnums."
                )
        return [tangent for kind, tangent in pairs if not self.is_parameter(kind)]


OP_OF: dict[Primitive, Op] = {}  # for both primitives of each op


def _expanded(change: Tangent, result: Array) -> Array:
    if change is None:
        return jnp.zeros_like(result)
    return change if change.shape == result.shape else jnp.broadcast_arrays(change, result)[0]


def _alone_or_listed(results: Sequence[Any]) -> Any:
    return list(results) if len(results) > 1 else results[0]
