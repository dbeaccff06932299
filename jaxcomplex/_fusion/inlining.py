"""Opens calls to jitted functions, such as `jnp.where`, so that a region can run through them."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax.extend.core import Jaxpr, Literal

from jaxcomplex._fusion.nodes import Node, nodes_of
from jaxcomplex._programs.modelled import can_open
from jaxcomplex._programs.recognition import body_of_call, is_reduction_by
from jaxcomplex._programs.steps import Step, live_steps
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.call_cost import count

# Helpers that call each other twice would otherwise grow without limit.
_MOST_STEPS = 1000


class Flat(NamedTuple):
    steps: list[Step]
    nodes: list[Sequence[Node]]  # of each step
    calls: list[Step | None]  # for each step, the opened call that it comes from

    def closing_all_but(self, positions: Iterable[int]) -> "Flat":
        """With a call closed again unless one of these steps comes from it."""
        kept_open = {id(self.calls[position]) for position in positions}
        flat = Flat([], [], [])
        for step, nodes, call in zip(*self, strict=True):
            if call is None or id(call) in kept_open:
                flat.add(step, nodes, call)
            elif not flat.steps or flat.steps[-1] is not call:
                flat.add(call, [], None)
        return flat

    def add(self, step: Step, nodes: Sequence[Node], call: Step | None) -> None:
        self.steps.append(step)
        self.nodes.append(nodes)
        self.calls.append(call)


class _Variable:
    def __init__(self, aval: Any) -> None:
        self.aval = aval


class _Outline(NamedTuple):
    """What a jaxpr would be like with its calls opened. Opening them at every level of a deep nest,
    only to find that out, would take quadratic time."""

    steps: list[Step]
    opened: set[int]  # the ids of the equations whose calls are opened
    length: int
    is_all_fusible: bool


class Inliner:
    def __init__(
        self, body_of: Callable[[Any], Any], steps_of: Callable[[Jaxpr], list[Step]]
    ) -> None:
        self._body_of, self._steps_of = body_of, steps_of
        self._outlines: weakref.WeakKeyDictionary[Jaxpr, _Outline] = weakref.WeakKeyDictionary()

    def opens(self, jaxpr: Jaxpr, step: Step) -> bool:
        return id(step.eqn) in self._outline(jaxpr).opened

    def flat(self, jaxpr: Jaxpr, literals_as_operands: bool) -> Flat:
        flat = Flat([], [], [])
        for step in self._outline(jaxpr).steps:
            *constants, step = (
                _with_variables_for_literals(step) if literals_as_operands else [step]
            )
            for constant in constants:
                flat.add(constant, [], None)
            if self.opens(jaxpr, step):
                for inner in self._opened(step, []):
                    flat.add(inner, nodes_of(inner), step)
            else:
                flat.add(step, nodes_of(step), None)
        return flat

    def _outline(self, jaxpr: Jaxpr) -> _Outline:
        if jaxpr not in self._outlines:
            largest = max(map(_size, (*jaxpr.constvars, *jaxpr.invars)), default=1)
            live = {id(step.eqn) for step in live_steps(jaxpr)}
            steps = [step for step in self._steps_of(jaxpr) if id(step.eqn) in live]
            opened, length, is_all_fusible = set(), 0, True
            for step in steps:
                is_fusible = bool(nodes_of(step))
                # It is worth opening if all of it can fuse, or if pairs may cross its edge.
                is_crossed = any(_size(x) > largest for x in (*step.given, *step.results))
                if not is_fusible and _can_open(step, is_crossed):
                    inner = self._outline(compat.opened(self._body_of(body_of_call(step.eqn))))
                    if inner.length <= _MOST_STEPS and (inner.is_all_fusible or is_crossed):
                        opened.add(id(step.eqn))
                        length, is_fusible = length + inner.length, inner.is_all_fusible
                length, is_all_fusible = length + 1, is_all_fusible and is_fusible
            self._outlines[jaxpr] = _Outline(steps, opened, length, is_all_fusible)
        return self._outlines[jaxpr]

    def _opened(self, call: Step, steps: list[Step]) -> list[Step]:
        """Adds the steps of a call, with variables of their own, since it may be called twice."""
        program = self._body_of(body_of_call(call.eqn))
        jaxpr = compat.opened(program)
        names = dict(zip(jaxpr.invars, call.given, strict=True))
        scope = call.scope
        if call.eqn.primitive.name == "jit":
            scope = scope.extend(f"jit({call.eqn.params['name']})")

        def renamed(atoms: Sequence[Any]) -> list[Any]:
            return [
                x if isinstance(x, Literal) else names.setdefault(x, _Variable(x.aval))
                for x in atoms
            ]

        edge = Step(call.eqn, lambda x: [jnp.asarray(x)], (), (), (), is_copy=True)
        if constants := compat.constants(program):
            steps.append(
                edge._replace(function=lambda: constants, results=renamed(jaxpr.constvars))
            )
        for x in self._outline(jaxpr).steps:
            step = x._replace(
                operands=renamed(x.operands),
                results=renamed(x.results),
                given=renamed(x.given),
                renamed_scope=scope + x.scope,
            )
            if self.opens(jaxpr, x):
                self._opened(step, steps)
            else:
                steps.append(step)
        steps += [
            edge._replace(operands=[inner], results=[outer], given=[inner])
            for inner, outer in zip(renamed(jaxpr.outvars), call.results, strict=True)
        ]
        return steps


def _can_open(step: Step, is_crossed: bool) -> bool:
    if function := step.verdict and step.verdict.may_reduce_as:  # the proof takes time
        return is_crossed and step.is_modelled and is_reduction_by(function, step.eqn)
    is_kept = step.is_modelled and not step.replacement
    return is_kept and can_open(step.eqn.primitive, step.eqn.params)


def _with_variables_for_literals(step: Step) -> list[Step]:
    """A step that makes a variable of each literal, and then the step, which reads those."""
    literals = {id(x): x for x in (*step.operands, *step.given) if isinstance(x, Literal)}
    names = {key: _Variable(x.aval) for key, x in literals.items()}
    constants = [
        Step(step.eqn, lambda x: [jnp.asarray(x)], [x], [names[key]], (), is_copy=True)
        for key, x in literals.items()
    ]
    operands, given = ([names.get(id(x), x) for x in xs] for xs in (step.operands, step.given))
    return [*constants, step._replace(operands=operands, given=given)]


def _size(atom: Any) -> int:
    return count(getattr(atom.aval, "shape", ()))
