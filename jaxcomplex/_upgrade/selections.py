"""Takes a few elements of a large array before the elementwise ops that make it, and not after.

XLA computes only the diagonal for `diagonal(exp(z[:, None] * w))`, since it fuses the ops into the
selection. It cannot do so with a kernel, which would compute and store every pair. Moving the
selection is exact, since each element of such an op depends only on its operands at that place.
"""

import functools
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Jaxpr, Primitive

from jaxcomplex._fusion.translation import is_known
from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.modelled import can_open, is_modelled, unmodelled_part_of
from jaxcomplex._programs.steps import (
    Step,
    evaluate,
    holding,
    in_type,
    live_steps,
    programs_in,
    step_of,
    variables,
)
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.call_cost import count
from jaxcomplex._upgrade.repeats import has_repeated_work, run_without_repeats

SELECTIONS = {"slice", "dynamic_slice", "gather"}
# These only move the elements of their one operand.
_REARRANGEMENTS = {"broadcast_in_dim", "copy", "reshape", "rev", "slice", "squeeze", "transpose"}

_LARGE = 2**10  # elements
_FEW = 4  # a selection takes few elements if it takes at most one in so many
# Moving a selection in front of an op makes a small copy of that op. To keep the program from
# growing much, these limit the copies of one op, and the ops that one selection is moved past.
_MOST_PASSES, _MOST_DEPTH = 4, 100
_passes: weakref.WeakValueDictionary[tuple[int, int], Any] = weakref.WeakValueDictionary()

_Select = Callable[[Any], Any]


class Narrowing(NamedTuple):
    """Moves selections in a program that is being traced."""

    is_costly: Callable[[Any], bool]  # whether an equation should not run on the whole array
    function_of: Callable[[Any], Callable[..., Sequence[Any]]]  # an equation, for any shape

    def bind(self, primitive: Primitive, operands: Sequence[Any], params: Mapping[str, Any]) -> Any:
        """The primitive's results, or None if moving a selection would not save any work."""
        types, move = list(map(jax.typeof, operands)), _Move(self)
        in_part = _read_in_part(primitive, types, params)
        if not any(move.saves_work(operands[i], _MOST_DEPTH) for i in in_part):
            return None
        # A selection may drop a weak type, which the ops that now come after it would keep.
        wanted, _ = compat.in_own_settings(primitive.abstract_eval)(*types, **params)
        results = self._moved(move, primitive, operands, params)
        return list(map(in_type, jax.tree.leaves(wanted), results))

    def _moved(
        self, move: "_Move", primitive: Primitive, operands: Sequence[Any], params: Any
    ) -> list[Any]:
        if body := _body_of(primitive, params):
            return self.run(body, *_passed_to(body, operands))
        array, *indices = operands

        def select(x: Any, **changed: Any) -> Any:
            # Not by `primitive.bind`, through which `install` would come here again.
            return type(primitive).bind(primitive, x, *indices, **{**params, **changed})

        if params.get("mode") is not lax.GatherScatterMode.FILL_OR_DROP:
            return [move.selected(select, array)]
        # What fills a place outside the array must not go through the ops.
        clipping = functools.partial(select, mode=lax.GatherScatterMode.CLIP, fill_value=None)
        clipped = move.selected(clipping, array)
        is_inside = select(jnp.ones(array.shape, bool), fill_value=False)
        return [lax.select(is_inside, clipped, lax.full_like(clipped, params["fill_value"]))]

    def run(self, program: Any, *operands: Any) -> list[Any]:
        jaxpr = compat.opened(program)
        whole = _reading_of(jaxpr).whole

        def run_step(step: Step, *arrays: Any) -> Sequence[Any]:
            eqn = step.eqn
            moved = not compat.is_annotated(eqn) and self.bind(eqn.primitive, arrays, eqn.params)
            results = moved or step.function(*arrays)
            for var, array in zip(step.results, results, strict=True):
                if var in whole and compat.maker_of(array):  # computing it again would be waste
                    _passes.update({(id(array), n): array for n in range(_MOST_PASSES)})
            return results

        steps = [x._replace(function=functools.partial(run_step, x)) for x in live_steps(jaxpr)]
        return evaluate(program, *operands, steps=steps)


class _Move:
    """Moves one selection back through the ops that make its array."""

    def __init__(self, narrowing: Narrowing) -> None:
        self._narrowing = narrowing
        self._saves_work: dict[int, tuple[bool, Any]] = {}  # with the array, to keep its id taken
        self._results: dict[tuple[int, Any], Sequence[Any]] = {}

    def saves_work(self, array: Any, depth: int) -> bool:
        if id(array) not in self._saves_work:
            eqn, _ = compat.maker_of(array) or (None, None)
            is_spent = (id(array), _MOST_PASSES - 1) in _passes
            saves = []
            if eqn and depth and not is_spent and _is_large(array.aval) and _lets_through(eqn):
                # Every operand is visited, since `selected` goes by what is noted here.
                saves = [self._is_costly(eqn), *(self.saves_work(x, depth - 1) for x in eqn.invars)]
            self._saves_work[id(array)] = any(saves), array
        return self._saves_work[id(array)][0]

    def _is_costly(self, eqn: Any) -> bool:
        is_costly = self._narrowing.is_costly
        return is_costly(eqn) or any(map(holding(is_costly), programs_in(eqn)))

    def selected(self, select: _Select, array: Any) -> Any:
        """`select(array)`, by way of the operands of the equation that made it."""
        if not self.saves_work(array, _MOST_DEPTH):
            return select(array)
        eqn, position = compat.maker_of(array)  # type: ignore[misc]
        if (id(eqn), select) not in self._results:
            free = next((n for n in range(_MOST_PASSES) if (id(array), n) not in _passes), None)
            if free is None:
                return select(array)
            _passes[id(array), free] = array
        if eqn.primitive.name == "jit":
            return self.selected(select, self._once(eqn, select, self._opened)[position])
        return self._once(eqn, select, self._passed)[position]

    def _once(self, eqn: Any, select: _Select, results_of: Any) -> Sequence[Any]:
        if (id(eqn), select) not in self._results:
            self._results[id(eqn), select] = results_of(eqn, select)
        return self._results[id(eqn), select]

    def _opened(self, eqn: Any, _: _Select) -> Sequence[Any]:
        return evaluate(eqn.params["jaxpr"], *eqn.invars)

    def _passed(self, eqn: Any, select: _Select) -> Sequence[Any]:
        if eqn.primitive.name in _REARRANGEMENTS:
            rearrange = step_of(eqn).function
            return [self.selected(lambda x: select(*rearrange(x)), eqn.invars[0])]
        shape = eqn.outvars[0].aval.shape

        def select_repeated(x: Any) -> Any:
            return select(jnp.broadcast_to(x, shape))

        operands = [
            self.selected(select if x.shape == shape else select_repeated, x) if x.shape else x
            for x in eqn.invars
        ]
        with compat.precision_for_values([*eqn.invars, *eqn.outvars]):
            return self._narrowing.function_of(eqn)(*operands)


def _is_large(aval: Any) -> bool:
    is_plain = type(aval) is jax.core.ShapedArray and aval.sharding.mesh.empty
    return is_plain and count(aval.shape) >= _LARGE


def _lets_through(eqn: Any) -> bool:
    """Whether a selection from its results can move to its operands."""
    name = eqn.primitive.name
    if name == "jit" or name in _REARRANGEMENTS:
        return is_modelled(eqn) and (name != "jit" or can_open(eqn.primitive, eqn.params))
    return is_known(name) and name != "bitcast_convert_type" and is_modelled(eqn)


def _read_in_part(primitive: Primitive, types: Sequence[Any], params: Any) -> list[int]:
    """The positions of the large operands of which only a few elements are used."""
    if primitive.name in SELECTIONS:
        if not _is_large(types[0]) or unmodelled_part_of(primitive, params):
            return []
        result, _ = compat.in_own_settings(primitive.abstract_eval)(*types, **params)
        return [0] * (_FEW * count(result.shape) <= count(types[0].shape))
    if not any(map(_is_large, types)) or not (body := _body_of(primitive, params)):
        return []
    whole, selected = _reading_of(compat.opened(body))
    pairs = zip(_passed_to(body, range(len(types))), compat.opened(body).invars, strict=True)
    return [i for i, var in pairs if selected and _is_large(var.aval) and var not in whole]


def _body_of(primitive: Primitive, params: Mapping[str, Any]) -> Any:
    """The program that can run in the place of a call, or None."""
    # `jnp.diagonal` has a second version for Pallas, where no kernel of ours can run anyway.
    if primitive is lax.cond_p and params.get("branches_platforms") == (("mosaic",), None):
        return params["branches"][1]
    return params["jaxpr"] if can_open(primitive, params) else None


def _passed_to(body: Any, operands: Sequence[Any]) -> Sequence[Any]:
    """A `cond`'s first operand is the number of its branch."""
    return operands[len(operands) - len(body.in_avals) :]


class _Reading(NamedTuple):
    whole: set[Any]  # the variables that are needed whole
    selected: set[Any]  # the others of which a few elements are taken


_readings: weakref.WeakKeyDictionary[Jaxpr, _Reading] = weakref.WeakKeyDictionary()


def _reading_of(jaxpr: Jaxpr) -> _Reading:
    if jaxpr not in _readings:
        whole, selected = variables(jaxpr.outvars), set()
        for eqn in (step.eqn for step in reversed(live_steps(jaxpr))):
            in_part = _read_in_part(eqn.primitive, [x.aval for x in eqn.invars], eqn.params)
            selected |= variables(eqn.invars[i] for i in in_part)
            if in_part or not whole.isdisjoint(eqn.outvars) or not _lets_through(eqn):
                whole |= variables(x for i, x in enumerate(eqn.invars) if i not in in_part)
        _readings[jaxpr] = _Reading(whole, selected - whole)
    return _readings[jaxpr]


def _is_complex_arithmetic(eqn: Any) -> bool:
    is_complex_op = any(is_complex(x.aval) for x in (*eqn.invars, *eqn.outvars))
    return is_complex_op and is_known(eqn.primitive.name)


_FOR_UPGRADE = Narrowing(_is_complex_arithmetic, lambda eqn: step_of(eqn).function)
_PASSES: list[tuple[Callable[[Jaxpr], Any], Callable[..., Any]]] = [
    (has_repeated_work, run_without_repeats),
    (lambda jaxpr: _reading_of(jaxpr).selected.difference(jaxpr.invars), _FOR_UPGRADE.run),
]
_narrowed: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def narrowed(program: Any) -> Any:
    """The program, with its selections moved in front of its complex arithmetic, and its broadcasts
    behind."""
    if program not in _narrowed:
        now, results = program, (x for eqn in compat.opened(program).eqns for x in eqn.outvars)
        has_complex = any(is_complex(x.aval) for x in results)
        for applies, run in _PASSES if has_complex else ():
            if applies(jaxpr := compat.opened(now)):
                with compat.precision_for_values(jaxpr.invars):
                    now = jax.make_jaxpr(functools.partial(run, now))(
                        *(x.aval for x in jaxpr.invars)
                    )
        # Not the program itself, which would then never be freed.
        _narrowed[program] = None if now is program else now
    return _narrowed[program] or program
