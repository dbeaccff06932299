"""Evaluates a jaxpr, each equation in the precision that it was traced in.

JAX's own evaluators narrow what was traced inside a scoped `enable_x64`, and `jaxpr_as_fun` also
turns off `jax_debug_nans`.
"""

import contextlib
import functools
import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend import source_info_util
from jax.extend.core import Jaxpr, JaxprEqn, Literal
from jax.extend.core.primitives import convert_element_type_p

from jaxcomplex._programs.modelled import is_modelled
from jaxcomplex._runtime import compat


class Verdict(NamedTuple):
    """What an earlier pass has decided about an equation."""

    op: str  # the name to report it by
    reason: str = ""
    # To run in its place, if any. It may leave out the last results, if nothing uses them.
    function: Callable[..., Any] | None = None
    operands: Sequence[Any] = ()  # of that function
    program: Any = None  # what that function runs on the CPU, if it is itself to be upgraded
    is_hermitian: bool = False  # whether it is a product of a matrix and its own adjoint
    may_equal: Callable[..., Any] | None = None  # an elementwise function of JAX's; not yet proved
    may_reduce_as: Callable[..., Any] | None = None  # likewise, one that works along some axes


class Step(NamedTuple):
    """One equation as it will be run: `function(*operands)` gives the list of `results`."""

    eqn: JaxprEqn
    function: Callable[..., Sequence[Any]]
    operands: Sequence[Any]
    results: Sequence[Any]
    given: Sequence[Any]  # the equation's own operands
    verdict: Verdict | None = None
    is_copy: bool = False  # whether it only hands on a constant, or a result of an inlined call
    is_region: bool = False  # if so, `eqn` is the last of its equations
    renamed_scope: source_info_util.NameStack | None = None

    @property
    def scope(self) -> source_info_util.NameStack:
        """The names from `jax.named_scope` and calls, which a profile shows."""
        scope = self.renamed_scope
        return self.eqn.source_info.name_stack if scope is None else scope

    @property
    def is_modelled(self) -> bool:
        return is_modelled(self.eqn)

    @property
    def replacement(self) -> Callable[..., Any] | None:
        return self.verdict.function if self.verdict else None


def step_of(eqn: JaxprEqn, verdict: Verdict | None = None) -> Step:
    def run(*operands: Any) -> Sequence[Any]:
        if verdict and verdict.function:
            results = jax.tree.leaves(verdict.function(*map(jnp.asarray, operands)))
            results += [0] * (len(eqn.outvars) - len(results))
            types: list[Any] = [x.aval for x in eqn.outvars]
            # A replacement may not read the operand that gave the result its shape.
            pairs = zip(types, results, strict=True)
            return [in_type(aval, jnp.broadcast_to(x, aval.shape)) for aval, x in pairs]
        results = compat.bind(eqn.primitive, operands, eqn.params)
        return results if eqn.primitive.multiple_results else [results]

    operands = verdict.operands if verdict and verdict.function else eqn.invars
    return Step(eqn, run, operands, eqn.outvars, eqn.invars, verdict)


def in_type(aval: Any, result: Any) -> Any:
    """Casts a result to the equation's dtype and weak type, on which loops and promotion depend."""
    if (result.dtype, jax.typeof(result).weak_type) == (aval.dtype, aval.weak_type):
        return result
    return convert_element_type_p.bind(
        result, new_dtype=aval.dtype, weak_type=aval.weak_type, sharding=None
    )


def needed(steps: Sequence[Step], outputs: Sequence[Any]) -> list[Step]:
    """Drops the steps whose results nothing uses. Outside `jit`, JAX would run them."""
    used, kept = variables(outputs), []
    for step in reversed(steps):
        if step.eqn.effects or not used.isdisjoint(step.results):
            kept.append(step)
            used |= variables(step.operands)
    return kept[::-1]


def live_steps(jaxpr: Jaxpr) -> list[Step]:
    return needed(list(map(step_of, jaxpr.eqns)), jaxpr.outvars)


def source_of(eqn: JaxprEqn) -> str:
    return os.path.basename(source_info_util.summarize(eqn.source_info))


def evaluate(program: Any, *operands: Any, steps: Sequence[Step] | None = None) -> list[Any]:
    return run_steps(compat.opened(program), [*compat.constants(program), *operands], steps)


def run_steps(
    jaxpr: Jaxpr, inputs: Sequence[Any], steps: Sequence[Step] | None = None
) -> list[Any]:
    """Runs `steps`, or else the needed equations, on the constants and then the operands."""
    steps = live_steps(jaxpr) if steps is None else steps
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], inputs, strict=True))
    last_reader = {var: step for step in steps for var in variables(step.operands)}
    for var in variables(jaxpr.outvars):
        last_reader.pop(var, None)

    def read(atom: Any) -> Any:
        return atom.val if isinstance(atom, Literal) else values[atom]

    def read_operand(atom: Any) -> Any:
        # A 64-bit literal becomes an array now. As a Python number it would be cut to 32 bits by
        # a backward pass that runs after `enable_x64` has ended.
        if not x64_was_on and isinstance(atom, Literal) and compat.any_64_bit([atom]):
            return jnp.asarray(atom.val)
        return read(atom)

    x64_was_on = _x64_is_on()
    for step in steps:
        eqn = step.eqn
        names = source_info_util.current_name_stack() + step.scope
        source = source_info_util.user_context(eqn.source_info.traceback, name_stack=names)
        with source, eqn.ctx.manager, precision_of(eqn):
            results = step.function(*map(read_operand, step.operands))
        values.update(zip(step.results, results, strict=True))
        for var in variables(step.operands):  # outside jit, this frees the arrays
            if last_reader.get(var) is step:
                del values[var]
    return list(map(read, jaxpr.outvars))


def variables(atoms: Iterable[Any]) -> set[Any]:
    return {atom for atom in atoms if not isinstance(atom, Literal)}


def replaced(values: Sequence[Any], positions: Sequence[int], new: Sequence[Any]) -> list[Any]:
    replacements = dict(zip(positions, new, strict=True))
    return [replacements.get(position, value) for position, value in enumerate(values)]


def programs_in(eqn: JaxprEqn) -> Iterator[Any]:
    for param in compat.name_and_params(eqn)[1].values():
        yield from filter(compat.is_program, param if isinstance(param, tuple) else [param])


def with_programs_mapped(
    function: Callable[[Any], Any], params: Mapping[str, Any]
) -> dict[str, Any]:
    def mapped(param: Any) -> Any:
        if type(param) is tuple:
            return tuple(map(mapped, param))
        return function(param) if compat.is_program(param) else param

    return {name: mapped(param) for name, param in params.items()}


def retraced(function: Callable[..., Sequence[Any]], program: Any) -> Any:
    """`function` as a program that can take the place of this one."""
    jaxpr = compat.opened(program)
    types = [var.aval for var in jaxpr.invars]
    traced = jax.make_jaxpr(function)(*types)
    # An opened call can bring constants, which the body of a `checkpoint` must not have.
    if compat.constants(traced) and not compat.constants(program):
        traced = jax.make_jaxpr(jax.jit(functools.partial(evaluate, traced)))(*types)
    return compat.opened(traced) if program is jaxpr else traced


def precision_of(eqn: JaxprEqn) -> Any:
    """A context in which 64-bit types are on if the equation has any, inside it or out."""
    needed = not _x64_is_on() and (_is_wide(eqn) or any(map(_has_wide_equation, programs_in(eqn))))
    return compat.enable_x64(True) if needed else contextlib.nullcontext()


def _x64_is_on() -> bool:
    return jax.dtypes.canonicalize_dtype(np.float64) == np.float64


def holding(test: Callable[[JaxprEqn], bool]) -> Callable[[Any], bool]:
    """Returns a cached test of whether a program, or one inside it, has such an equation."""
    seen: weakref.WeakKeyDictionary[Jaxpr, bool] = weakref.WeakKeyDictionary()

    def holds(program: Any) -> bool:
        if (jaxpr := compat.opened(program)) not in seen:
            found = False
            for eqn in jaxpr.eqns:  # a plain loop, which keeps the stack shallow
                found = found or test(eqn) or any(map(holds, programs_in(eqn)))
            seen[jaxpr] = found
        return seen[jaxpr]

    return holds


def _is_wide(eqn: JaxprEqn) -> bool:
    return compat.any_64_bit([*eqn.invars, *eqn.outvars])


_has_wide_equation = holding(_is_wide)
