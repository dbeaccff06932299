"""Walks a jaxpr and the jaxprs inside it, and evaluates it with equations swapped."""

import functools
import weakref
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
from jax import lax
from jax.extend.core import Jaxpr, JaxprEqn

from jaxcomplex._fusion.fuse import RegionNote, fused
from jaxcomplex._fusion.inlining import Inliner
from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.modelled import is_modelled
from jaxcomplex._programs.recognition import name_of_call
from jaxcomplex._programs.steps import (
    Step,
    Verdict,
    evaluate,
    holding,
    live_steps,
    needed,
    precision_of,
    programs_in,
    retraced,
    source_of,
    step_of,
    variables,
    with_programs_mapped,
)
from jaxcomplex._programs.two_versions import bind_versions
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.compat import name_and_params, opened
from jaxcomplex._runtime.float_checks import show_faults
from jaxcomplex._runtime.plain import PLAIN_FORMS
from jaxcomplex._upgrade.advice import special_function_notes, why_left
from jaxcomplex._upgrade.choice import CPU_ONLY, FUSE, Choice, judge
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.report import Note, Report, note_of
from jaxcomplex._upgrade.scans import judge_scan
from jaxcomplex._upgrade.selections import narrowed
from jaxcomplex._upgrade.swaps import FUSIBLE, ONE_CALL, REDUCING

# These run their jaxprs and have no rule of their own that a swap could contradict.
_TRANSPARENT = {"jit", "eval_jaxpr", "scan", "while", "cond", "remat2", "remat3", "shard_map"}
_REMEMBERED_SCANS = 64


_has_complex_work = holding(
    lambda eqn: (
        eqn.primitive in PLAIN_FORMS or any(is_complex(x.aval) for x in (*eqn.invars, *eqn.outvars))
    )
)


@dataclass
class _Plan:
    steps: list[Step] | None  # None if nothing changes
    regions: Sequence[RegionNote] = ()
    summed_products: Sequence[Step] = ()  # these were to be swapped, and are in regions instead
    retraced: Any = None


class _Mode(NamedTuple):
    """How a jaxpr is planned."""

    # False for a call that was already searched for regions as a part of its caller.
    seeks_regions: bool = True
    # Outside `jit` each region is compiled by itself, so a new float must not make a new region.
    is_eager: bool = False


class Rewriter:
    def __init__(self, choice: Choice) -> None:
        # It registers rules, and is too slow to load for users who never upgrade.
        from jaxcomplex._upgrade import sparse  # noqa: F401

        self._choice = choice
        # A jitted helper is one jaxpr however often it is called. Mapping it to one new jaxpr
        # keeps the work linear, and lets JAX find the compiled code again on the next call.
        self._swaps: weakref.WeakKeyDictionary[Jaxpr, list[Step]] = weakref.WeakKeyDictionary()
        self._plans: weakref.WeakKeyDictionary[Jaxpr, dict[_Mode, _Plan]]
        self._plans = weakref.WeakKeyDictionary()
        self._scans: dict[Any, Verdict | None] = {}
        self._inliner = Inliner(narrowed, self._swapped)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rewriter, (self._choice,)  # the plans are a cache, of use only in this process

    def run(self, program: Any, *args: Any) -> list[Any]:
        return self._run(_Mode(is_eager=not compat.is_staged()), program, *args)

    def _run(self, mode: _Mode, program: Any, *args: Any) -> list[Any]:
        steps = self._plan(program, mode).steps
        program = narrowed(program)
        if steps is None:
            steps = list(map(step_of, opened(program).eqns))
        return evaluate(program, *args, steps=steps)

    def report(self, program: Any) -> Report:
        @functools.cache
        def swaps(program: Any) -> Counter[Note]:
            notes: Counter[Note] = Counter()
            jaxpr = opened(narrowed(program))
            steps = self._swapped(jaxpr)
            for step in (
                needed(steps, jaxpr.outvars) if any(x.replacement for x in steps) else steps
            ):
                eqn, verdict = step.eqn, step.verdict
                inside = sum(map(swaps, _programs_run_by(step)), Counter[Note]())
                if _is_transparent(eqn) or self._was_opened(jaxpr, step):
                    notes.update(inside)
                elif inside and not eqn.primitive.name.startswith("jaxcomplex_"):
                    notes[note_of(_left_whole(eqn), source_of(eqn), inside)] += 1
                    continue
                if verdict and verdict.reason:
                    notes[note_of(verdict, source_of(eqn))] += 1
            return notes

        @functools.cache
        def fusions(program: Any, mode: _Mode) -> Counter[Any]:
            plan, jaxpr = self._plan(program, mode), opened(narrowed(program))
            notes: Counter[Any] = Counter(plan.regions)
            notes.update(
                note_of(x.verdict, source_of(x.eqn)) for x in plan.summed_products if x.verdict
            )
            for step in (x for x in plan.steps or () if _is_entered(x) or x.replacement):
                for inner in _programs_run_by(step):
                    notes.update(fusions(inner, self._mode_inside(jaxpr, step, mode)))
            return notes

        fused = fusions(program, _Mode())
        regions = Counter({x: n for x, n in fused.items() if isinstance(x, RegionNote)})
        return Report(swaps(program) - fused + special_function_notes(opened(program)), regions)

    def _swapped(self, jaxpr: Jaxpr) -> list[Step]:
        """A step for each equation."""
        if jaxpr not in self._swaps:
            makers = {x: eqn for eqn in filter(is_modelled, jaxpr.eqns) for x in eqn.outvars}
            read = [*jaxpr.outvars, *(x for step in live_steps(jaxpr) for x in step.operands)]
            graph = Graph(makers, makers.keys() - variables(read))
            steps = (step_of(eqn, self._judge(eqn, graph)) for eqn in jaxpr.eqns)
            self._swaps[jaxpr] = list(map(_showing_faults, steps))
        return self._swaps[jaxpr]

    def _plan(self, program: Any, mode: _Mode) -> _Plan:
        jaxpr = opened(narrowed(program))
        plans = self._plans.setdefault(jaxpr, {})
        if mode in plans:
            return plans[mode]
        steps, plan = self._swapped(jaxpr), _Plan(None)
        seeks_regions = self._fuses(jaxpr) and mode.seeks_regions
        if seeks_regions and (
            fusion := fused(self._inliner.flat(jaxpr, mode.is_eager), jaxpr.outvars)
        ):
            steps, plan = fusion.steps, _Plan(None, fusion.notes, fusion.products)
        is_changed = bool(plan.regions) or any(step.replacement for step in steps)
        steps = needed(steps, jaxpr.outvars)
        for i, step in enumerate(steps):
            if not _is_entered(step):
                continue
            inside = self._mode_inside(jaxpr, step, mode)
            for inner in programs_in(step.eqn):
                if self._plan(inner, inside).steps is not None:
                    enter = functools.partial(self._enter, inside, step.eqn)
                    steps[i], is_changed = step._replace(function=enter), True
        plan.steps = steps if is_changed else None
        plans[mode] = plan
        return plan

    def _fuses(self, jaxpr: Jaxpr) -> bool:
        return FUSE in self._choice.ops and _has_complex_work(jaxpr)

    def _was_opened(self, jaxpr: Jaxpr, step: Step) -> bool:
        return self._fuses(jaxpr) and self._inliner.opens(jaxpr, step)

    def _mode_inside(self, jaxpr: Jaxpr, step: Step, mode: _Mode) -> _Mode:
        # Of the calls, only a checkpoint is not compiled as a whole.
        is_eager = mode.is_eager and name_and_params(step.eqn)[0].startswith("remat")
        return _Mode(not self._was_opened(jaxpr, step), is_eager)

    def _judge(self, eqn: JaxprEqn, graph: Graph) -> Verdict | None:
        if (name := name_of_call(eqn)) in FUSIBLE:
            return Verdict(str(name), may_equal=FUSIBLE[name])
        if name in REDUCING:
            return Verdict(str(name), may_reduce_as=REDUCING[name])
        if eqn.primitive is lax.scan_p and not compat.is_annotated(eqn):
            return self._judge_scan(eqn)
        swap = judge(eqn, graph, self._choice) if is_modelled(eqn) else None
        return swap or why_left(eqn, graph)

    def _judge_scan(self, eqn: JaxprEqn) -> Verdict | None:
        # Outside `jit` the same loop comes again and again, and must not be compiled each time.
        key = tuple(x.aval for x in eqn.invars), *eqn.params.items()
        if key not in self._scans:
            if len(self._scans) == _REMEMBERED_SCANS:
                self._scans.clear()
            with eqn.ctx.manager, precision_of(eqn):
                self._scans[key] = self._scan_verdict(eqn)
        verdict = self._scans[key]
        return verdict and verdict._replace(operands=eqn.invars)

    def _scan_verdict(self, eqn: JaxprEqn) -> Verdict | None:
        def is_swapped(inner: JaxprEqn) -> bool:
            verdict = inner.primitive.name == "jit" and self._judge(inner, Graph({}))
            return bool(verdict and verdict.function)

        verdict = judge_scan(eqn, is_swapped, must_pay=self._choice.is_default)
        if not (verdict and verdict.program):
            return verdict
        if verdict.op not in self._choice.ops:
            return Verdict(verdict.op, "not in ops=")
        loopless = functools.partial(self._run, _Mode(), verdict.program)
        if not self._choice.is_default:
            return verdict._replace(
                reason=ONE_CALL, function=jax.jit(loopless, inline=compat.INLINE)
            )
        as_loop = functools.partial(self._enter, _Mode(), eqn)
        function = jax.jit(lambda *xs: bind_versions(loopless, as_loop, xs), inline=compat.INLINE)
        return verdict._replace(reason=ONE_CALL + CPU_ONLY, function=function)

    def _enter(self, mode: _Mode, eqn: JaxprEqn, *operands: Any) -> Any:
        name, params = name_and_params(eqn)

        def body(*inputs: Any) -> tuple[Any, ...]:
            return tuple(self._run(mode, params["jaxpr"], *inputs))

        if name == "shard_map":  # its body can be traced only under its mesh
            return compat.mapped_like(params, body)(*operands)
        if name == "remat3":  # it has no public constructor but this one
            options = {key: value for key, value in params.items() if key != "jaxpr"}
            return jax.checkpoint(body, **options)(*operands)
        upgraded = with_programs_mapped(functools.partial(self._retrace, mode), params)
        return compat.bind(eqn.primitive, operands, upgraded)

    def _retrace(self, mode: _Mode, program: Any) -> Any:
        plan = self._plan(program, mode)
        if plan.steps is None:
            return program
        if plan.retraced is None:
            # The innermost calls go first. Tracing each inside its caller would overflow the stack.
            for step in (x for x in plan.steps if _is_entered(x) and x.eqn.primitive.name == "jit"):
                with step.eqn.ctx.manager, precision_of(step.eqn):
                    inside = self._mode_inside(opened(narrowed(program)), step, mode)
                    self._retrace(inside, step.eqn.params["jaxpr"])
            plan.retraced = retraced(functools.partial(self._run, mode, program), program)
        return plan.retraced


def _showing_faults(step: Step) -> Step:
    """Shows `checkify` the NaNs that a kernel makes. That includes kernels already in the program,
    since their checks have no used result and are dropped as it is run again."""
    if not step.replacement and step.eqn.primitive not in PLAIN_FORMS:
        return step

    def run(*operands: Any) -> Sequence[Any]:
        results = step.function(*operands)
        show_faults(step.eqn.primitive, operands, results)
        return results

    return step._replace(function=run)


def _is_transparent(eqn: JaxprEqn) -> bool:
    """A `shard_map` is built again from its parameters. The others keep whatever they have."""
    name, _ = name_and_params(eqn)
    return name in _TRANSPARENT and (name != "shard_map" or is_modelled(eqn))


def _is_entered(step: Step) -> bool:
    return _is_transparent(step.eqn) and not (step.is_copy or step.is_region or step.replacement)


def _programs_run_by(step: Step) -> Iterable[Any]:
    if step.verdict and step.verdict.function:
        return filter(None, [step.verdict.program])
    return programs_in(step.eqn)


def _left_whole(eqn: JaxprEqn) -> Verdict:
    name, params = name_and_params(eqn)
    if name in ("custom_jvp_call", "custom_vjp_call"):
        function = opened(params["call_jaxpr"]).debug_info.func_name
        return Verdict(function, f"it has its own {name.removesuffix('_call')} rule")
    return Verdict(name, "upgrade does not reach inside it")
