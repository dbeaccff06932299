"""Replaces the steps of each group that holds complex arithmetic or a kernel with one step."""

import functools
import heapq
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from jax import lax
from jax.extend import source_info_util
from jax.extend.core import Literal

from jaxcomplex._fusion.costs import is_call
from jaxcomplex._fusion.expression import Builder
from jaxcomplex._fusion.grouping import (
    Axis,
    Group,
    Index,
    Member,
    Root,
    current,
    followed,
    groups_of,
    only_takes_parts,
    terms,
)
from jaxcomplex._fusion.inlining import Flat
from jaxcomplex._fusion.nodes import Counter, Node
from jaxcomplex._fusion.primitive import run_checked, sharded_as
from jaxcomplex._fusion.region import Axes, Region, counted
from jaxcomplex._fusion.sum_start import plus_zero_p
from jaxcomplex._programs.recognition import name_of_call
from jaxcomplex._programs.steps import Step, in_type, source_of, variables
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.call_cost import count

# XLA fuses these into what reads them, where a custom call needs their results in memory.
_READ_IN_PLACE = {"slice", "dynamic_slice", "gather", "concatenate", "pad", "rev", "_roll_static"}


class RegionNote(NamedTuple):
    """A region, in words."""

    ops: str
    shape: tuple[Any, ...]
    ended_by: tuple[str, ...]
    source: str


class Fused(NamedTuple):
    steps: list[Step]
    notes: list[RegionNote]
    products: list[Step]  # those that have become sums


def fused(flat: Flat, outputs: Sequence[Any]) -> Fused | None:
    steps = flat.steps
    every = groups_of(steps, flat.nodes, outputs)
    tied = _tied_to_extremes(every, flat.nodes)
    groups = [group for group in every if group in tied or _is_worth_a_region(group)]
    if not groups:
        return None
    members = [member for group in groups for member in group.members]
    tighter = flat.closing_all_but(member.position for member in members)
    if len(tighter.steps) < len(steps):
        return fused(tighter, outputs)
    products = {x.position: x.step for x in members if x.step.eqn.primitive.name == "dot_general"}
    notes = [_note(group) for group in reversed(groups)]
    in_place = {var for step in steps if _name_of(step) in _READ_IN_PLACE for var in step.results}
    regions = [_step_of(in_place, group, group in tied) for group in groups]
    return Fused(_in_order(steps, regions, outputs), notes, list(products.values()))


def _computing(group: Group) -> list[Member]:
    members = {member.position: member for member in group.members if not member.node.is_free}
    return [members[position] for position in sorted(members)]


def _is_worth_a_region(group: Group) -> bool:
    members = _computing(group)
    atoms = (x for member in members for x in (*member.step.given, *member.step.results))
    expressions = [member.node.expression for member in members if member.node.expression]
    calls_kernel = any(is_call(x) for expression in expressions for x in expression.operations)
    if not calls_kernel and not any(atom.aval.dtype.kind == "c" for atom in atoms):
        return False
    is_product = members[-1].step.eqn.primitive.name == "dot_general"
    if is_product and all(only_takes_parts(member.node) for member in members[:-1]):
        return False  # of stored arrays, for which a conjugate is a flag
    # Even alone, an op with two versions is a region, whose lowering picks one by the final size.
    expression = members[0].node.expression
    return len(members) > 1 or any(
        x.primitive is two_versions_p for x in (expression.operations if expression else ())
    )


def _tied_to_extremes(groups: Sequence[Group], nodes: Sequence[Sequence[Node]]) -> set[Group]:
    """A program may look for the place of a maximum, by comparing it with its terms. So groups that
    compute any of the same values must get the same bits: all of them become regions, or none."""
    extremes = [group for group in groups if group.extreme]
    first = _first_alike(nodes) if extremes else {}
    terms = {first[member.node.results[0]] for x in extremes for member in _computing(x)}
    tied = {x for x in groups if any(first.get(y.node.results[0]) in terms for y in x.members)}
    return tied if any(map(_is_worth_a_region, tied)) else set()


def _first_alike(nodes: Sequence[Sequence[Node]]) -> dict[Any, Any]:
    """For each value, the first that has the same formula. A program may write one twice."""
    first: dict[Any, Any] = {}
    by_formula: dict[Any, Any] = {}

    def key(atom: Any) -> Any:
        if isinstance(atom, Literal):
            return str(atom)
        return atom.aval if isinstance(atom, Counter) else first.get(atom, atom)

    for node in itertools.chain(*nodes):
        reads = tuple((key(atom), tuple(dims)) for atom, dims in node.reads)
        formula = node.expression, node.shape, node.summed, node.extreme, reads
        first.update(zip(node.results, by_formula.setdefault(formula, node.results), strict=True))
    return first


def _step_of(in_place: set[Any], group: Group, repeats_bits: bool) -> Step:
    builder, axes = Builder(), [axis.current for axis in group.axes]
    values: dict[tuple[Any, Index], int] = {}
    inputs: dict[tuple[Any, Index], int] = {}

    def value(atom: Any, index: Index) -> int:
        aval = atom.aval
        if isinstance(atom, Literal) and not aval.shape:
            return builder.constant(atom.val, aval.dtype)
        if isinstance(atom, Counter) and not isinstance(index[0], Axis):
            return builder.constant(index[0], atom.aval.dtype)
        if (atom, index) not in values:
            [inputs[atom, index]] = [values[atom, index]] = builder.inputs([atom.aval.dtype])
        return values[atom, index]

    def results_at(node: Node, points: Sequence[Index]) -> list[int]:
        if len(points) > 1:
            half = len(points) // 2
            return [builder.add(*results_at(node, points[:half]), *results_at(node, points[half:]))]
        operands = [value(read.atom, followed(read, points[0])) for read in node.reads]
        if not node.expression:
            return operands
        return _masked(builder, node, operands) or builder.splice(node.expression, operands)

    for _, _, node, index in sorted(group.members, key=lambda member: member.position):
        index = current(index)
        points = terms(node, index)
        results = results_at(node, points)
        if len(points) > 1:  # XLA too leaves a single term as it is
            results = list(builder.apply(plus_zero_p, (), results, [node.results[0].aval.dtype]))
        values.update({(var, index): x for var, x in zip(node.results, results, strict=True)})

    def numbered(index: Index) -> Axes:
        return tuple(axes.index(x) if isinstance(x, Axis) else None for x in index)

    def is_copied(atom: Any, index: Index) -> bool:
        return atom in in_place or count(atom.aval.shape) > count(axis.size for axis in axes)

    stored = [(root, current(index)) for root in group.roots for index in root.indices]
    region = Region(
        builder.finish(list(inputs.values()), [values[root.var, index] for root, index in stored]),
        len(axes),
        tuple(numbered(index) for _, index in inputs),
        tuple(numbered(index[: root.var.aval.ndim]) for root, index in stored),
        copies=sum(is_copied(*pair) for pair in inputs if group.is_spanned_by(pair[1])),
        has_product=any(
            member.step.eqn.primitive.name == "dot_general" for member in group.members
        ),
        is_maximum=bool(group.extreme),
        repeats_bits=repeats_bits,
    )
    cuts = [(atom, [None if isinstance(x, Axis) else x for x in index]) for atom, index in inputs]
    operands = list(dict.fromkeys(atom for atom, _ in inputs if not isinstance(atom, Counter)))
    results = [root.var for root in group.roots]
    layouts = [(root.var.aval, len(root.indices), group.extreme < 0) for root in group.roots]
    run = functools.partial(_run, region, [axis.size for axis in axes], operands, cuts, layouts)
    # A profile then shows every scope that has work in the call.
    scopes = dict.fromkeys(str(member.step.scope) for member in _computing(group))
    scope = source_info_util.new_name_stack("+".join(filter(None, scopes)))
    last = _computing(group)[-1].step.eqn
    return Step(last, run, operands, results, operands, is_region=True, renamed_scope=scope)


def _masked(builder: Builder, node: Node, operands: Sequence[int]) -> list[int]:
    """XLA takes x × mask for where(mask, x, 0), if the mask is not broadcast. Programs rely on that
    to drop a NaN or an infinity, as on the diagonal of pairs."""
    primitives = [x.primitive for x in node.expression.operations] if node.expression else []
    if node.summed or primitives != [lax.mul_p]:
        return []
    for read, factor, other in zip(node.reads, operands, operands[::-1], strict=True):
        cast, dtype = builder.makers[factor], builder.dtypes[factor]
        if cast and cast.primitive is lax.convert_element_type_p:
            [mask] = cast.inputs
            if builder.dtypes[mask].kind == "b" and read.atom.aval.shape == node.shape:
                choice = mask, builder.constant(0, dtype), other
                return list(builder.apply(lax.select_n_p, (), choice, [dtype]))
    return []


def _run(
    region: Region,
    sizes: Sequence[Any],
    atoms: Sequence[Any],
    cuts: Sequence[tuple[Any, Sequence[int | None]]],
    layouts: Sequence[tuple[Any, int, bool]],
    *arrays: Any,
) -> list[Any]:
    given = dict(zip(atoms, arrays, strict=True))

    def operand(atom: Any, positions: Sequence[int | None]) -> Any:
        if isinstance(atom, Counter):
            return lax.iota(atom.aval.dtype, atom.aval.shape[0])
        array = given[atom]
        for dim, position in enumerate(positions):
            if position is not None and atom.aval.shape[dim] != 1:
                array = lax.index_in_dim(array, position, dim)
        return array

    def assembled(aval: Any, piece_count: int, is_negated: bool) -> Any:
        whole = [-next(pieces) if is_negated else next(pieces) for _ in range(piece_count)]
        for dim in reversed(range(aval.ndim)):
            if (size := aval.shape[dim]) != whole[0].shape[dim]:
                whole = [
                    lax.concatenate(whole[i : i + size], dim) for i in range(0, len(whole), size)
                ]
        return in_type(aval, compat.varying_as(aval, sharded_as(aval, whole[0])))

    with compat.precision_for(region.expression.dtypes):
        pieces = iter(run_checked(region, sizes, [operand(*cut) for cut in cuts]))
        return [assembled(*layout) for layout in layouts]


def _in_order(steps: Sequence[Step], regions: Sequence[Step], outputs: Sequence[Any]) -> list[Step]:
    """The steps that are still needed, as near to their old order as the regions allow."""
    every = [*steps, *regions]
    makers = {var: i for i, step in enumerate(every) for var in step.results}
    places = {var: i for i, step in enumerate(steps) for var in step.results}
    effects = [i for i, step in enumerate(steps) if step.eqn.effects]
    earlier_effect = dict(zip(effects[1:], effects, strict=False))

    awaited: dict[int, set[int]] = {}
    followers: dict[int, list[int]] = {}
    waiting = [*effects, *(makers[var] for var in variables(outputs) if var in makers)]
    while waiting:
        if (i := waiting.pop()) not in awaited:
            awaited[i] = {makers[var] for var in variables(every[i].operands) if var in makers}
            awaited[i].update([earlier_effect[i]] if i in earlier_effect else [])
            waiting += awaited[i]
            for earlier in awaited[i]:
                followers.setdefault(earlier, []).append(i)

    def ranked(i: int) -> tuple[int, int]:
        return (i if i < len(steps) else min(places[var] for var in every[i].results)), i

    ready, ordered = sorted(ranked(i) for i, earlier in awaited.items() if not earlier), []
    while ready:
        _, i = heapq.heappop(ready)
        ordered.append(every[i])
        for later in followers.get(i, ()):
            awaited[later].remove(i)
            if not awaited[later]:
                heapq.heappush(ready, ranked(later))
    assert len(ordered) == len(awaited), "two regions wait for each other"
    return ordered


def _name_of(step: Step) -> str:
    if step.verdict and step.eqn.primitive.name != "dot_general":
        return step.verdict.op
    name = name_of_call(step.eqn) or compat.name_and_params(step.eqn)[0]
    return name.removeprefix("jaxcomplex_").removeprefix("reduce_")


def _endings(group: Group, root: Root) -> list[str]:
    if len(root.indices[0]) > len(root.node.shape):
        return [{0: "a sum", 1: "a maximum", -1: "a minimum"}[group.extreme]]
    endings = []
    for reader in (unit.current for unit in root.readers):
        if reader.step is None:
            endings.append("the return")
        elif not isinstance(reader, Group):
            verdict = reader.step.verdict
            reason = verdict.reason if verdict and not verdict.function else ""
            endings.append(_name_of(reader.step) + f" ({reason})" * bool(reason))
        elif count(x.size for x in reader.axes) > count(x.size for x in group.axes):
            endings.append("a broadcast to a larger shape")
        else:
            endings.append("a later region")
    return endings


def _note(group: Group) -> RegionNote:
    members = _computing(group)
    return RegionNote(
        counted(_name_of(member.step) for member in members),
        tuple(axis.size for axis in group.axes),
        tuple(dict.fromkeys(x for root in group.roots for x in _endings(group, root))),
        source_of(members[-1].step.eqn),
    )
