"""Does elementwise work on a repeated value once, before the broadcast that repeats it.

XLA does so by itself, but cannot for a kernel. It is exact, as is moving a selection.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from jax import lax
from jax.extend.core import Jaxpr

from jaxcomplex._fusion.translation import is_known
from jaxcomplex._programs.modelled import can_open, is_modelled
from jaxcomplex._programs.steps import Step, evaluate, live_steps
from jaxcomplex._runtime import compat

_MANY, _OFTEN = 2**10, 4  # elements, and repeats of each

_Source = tuple[Any, list[int]]  # what an array repeats, and its own axis for each of that one's


class _Repeats(NamedTuple):
    """Follows a program's steps, and knows which of their results are broadcasts."""

    sources: dict[int, tuple[Any, _Source]]  # by id, with the array, to keep that id taken

    def source_of(self, x: Any) -> _Source:
        return self.sources.get(id(x), (x, (x, list(range(len(_shape_of(x)))))))[1]

    def note(self, eqn: Any, operands: Sequence[Any], results: Sequence[Any]) -> None:
        if eqn.primitive is lax.broadcast_in_dim_p and is_modelled(eqn):
            source, axes = self.source_of(operands[0])
            own = [eqn.params["broadcast_dimensions"][axis] for axis in axes]
            self.sources[id(results[0])] = results[0], (source, own)

    def distinct_shape(self, eqn: Any, operands: Sequence[Any]) -> tuple[int, ...] | None:
        """That of an elementwise equation's distinct results, if they are repeated often."""
        if not any(id(x) in self.sources for x in operands) or not _is_elementwise(eqn):
            return None
        aval = eqn.outvars[0].aval
        if not aval.sharding.mesh.empty or not all(isinstance(n, int) for n in aval.shape):
            return None
        shape = [1] * aval.ndim
        for x in operands:
            source, axes = self.source_of(x)
            for axis, size in zip(axes, _shape_of(source), strict=True):
                axis -= len(_shape_of(x))  # a call broadcasts its operands from the right
                shape[axis] = max(shape[axis], size)
        return tuple(shape) if aval.size >= max(_MANY, _OFTEN * math.prod(shape)) else None

    def run(self, program: Any, *operands: Any) -> list[Any]:
        def run_step(step: Step) -> Callable[..., Sequence[Any]]:
            return lambda *arrays: self._results(step, arrays)

        steps = [x._replace(function=run_step(x)) for x in live_steps(compat.opened(program))]
        return evaluate(program, *operands, steps=steps)

    def _results(self, step: Step, operands: Sequence[Any]) -> Sequence[Any]:
        eqn = step.eqn
        if not (shape := self.distinct_shape(eqn, operands)):
            results = step.function(*operands)
            self.note(eqn, operands, results)
            return results
        if eqn.primitive.name == "jit":
            return self.run(eqn.params["jaxpr"], *operands)

        def distinct(x: Any) -> Any:
            source, axes = self.source_of(x)
            # With nothing in between, a formula of several steps is still recognised.
            is_ready = not _shape_of(x) or _shape_of(source) == shape
            return source if is_ready else lax.broadcast_in_dim(source, shape, axes)

        results, axes = [], list(range(len(shape)))
        with compat.precision_for_values([*eqn.invars, *eqn.outvars]):
            for once in step.function(*map(distinct, operands)):
                results.append(lax.broadcast_in_dim(once, step.results[0].aval.shape, axes))
                self.sources[id(results[-1])] = results[-1], (once, axes)
        return results


def _shape_of(x: Any) -> tuple[Any, ...]:
    return getattr(getattr(x, "aval", x), "shape", ())


def _is_elementwise(eqn: Any) -> bool:
    name = eqn.primitive.name
    if name == "jit" and can_open(eqn.primitive, eqn.params) and len(eqn.outvars) == 1:
        rank, inner = eqn.outvars[0].aval.ndim, compat.opened(eqn.params["jaxpr"]).eqns
        is_aligned = all(len(_shape_of(x)) <= rank for x in eqn.invars)
        return is_modelled(eqn) and is_aligned and all(map(_is_elementwise, inner))
    return is_known(name) and name != "bitcast_convert_type" and is_modelled(eqn)


def has_repeated_work(jaxpr: Jaxpr) -> bool:
    repeats = _Repeats({})
    for eqn in jaxpr.eqns:
        if repeats.distinct_shape(eqn, eqn.invars):
            return True
        repeats.note(eqn, eqn.invars, eqn.outvars)
    return False


def run_without_repeats(program: Any, *operands: Any) -> list[Any]:
    return _Repeats({}).run(program, *operands)
