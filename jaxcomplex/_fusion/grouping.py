"""Decides which nodes run together, and which values are written to memory.

A value that must be in memory is the root of a group, whose box is the value's shape with any axes
that it sums over. Going back from the outputs, a group takes in each node that feeds it, until it
meets a sum, a smaller array or a step that is no node. Groups that meet at a node become one,
unless one of them needs the other's results. Then a value that is larger than all that it comes
from is computed in each, which keeps the memory linear, unless that would cost too much time. Any
other is stored.
"""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from jax.extend.core import Literal

from jaxcomplex._fusion import costs
from jaxcomplex._fusion.expression import Expression
from jaxcomplex._fusion.nodes import At, Node, Read
from jaxcomplex._programs.steps import Step, variables
from jaxcomplex._runtime.call_cost import count
from jaxcomplex._runtime.compat import varying_axes

SHORT = 9  # a sum of up to so many terms is unrolled, as over the components of a vector
_FEW = 4  # an axis of up to so many results is unrolled, if they can then share a large node
_NEGLIGIBLE = 32  # a value this many times smaller than a box costs little to store
# Past these, copying a value's nodes makes the program too long to compile.
_MOST_NODES, _MOST_GROUPS, _MOST_INDICES = 200, 16, 32


class _Mergeable:
    def __init__(self) -> None:
        self._successor: Self | None = None

    @property
    def current(self) -> Self:
        found = self
        while found._successor:
            found = found._successor
        if self._successor:
            self._successor = found
        return found


class Axis(_Mergeable):
    def __init__(self, size: Any) -> None:
        super().__init__()
        self.size = size


# An element of an array: along each dimension, a fixed position or an axis of a group's box.
Index = tuple[Axis | int, ...]


def current(index: Index) -> Index:
    return tuple(x.current if isinstance(x, Axis) else x for x in index)


def followed(read: Read, index: Index) -> Index:
    return tuple(dim.position if isinstance(dim, At) else index[dim] for dim in read.dims)


def terms(node: Node, index: Index) -> list[Index]:
    """The indices of the terms of one element. One that has the summed axes already is returned."""
    if len(index) > len(node.shape):
        return [index]
    return [(*index, *rest) for rest in itertools.product(*map(range, node.summed))]


class Unit(_Mergeable):
    """Something that runs as a whole: a step that is left as it is, or a group."""

    def __init__(self, step: Step | None) -> None:
        super().__init__()
        self.step = step
        self.followers: set[Unit] = set()


class Member(NamedTuple):
    position: int
    step: Step
    node: Node
    index: Index  # type: ignore[assignment]


class Root(NamedTuple):
    """A stored value. It has several indices if some of its dimensions are unrolled."""

    var: Any
    node: Node
    indices: list[Index]
    readers: list[Unit]


class Group(Unit):
    def __init__(self, step: Step, axes: list[Axis], extreme: int) -> None:
        super().__init__(step)
        self.extreme = extreme  # that of each of its roots
        self.ends_in_a_sum = step.eqn.primitive.name.startswith("reduce_")  # and not in a product
        self.axes, self.varying = axes, varying_axes(step.results[0].aval)
        self.members: list[Member] = []
        self.roots: list[Root] = []

    def is_spanned_by(self, index: Index) -> bool:
        return len(_axes_in(index)) == len(self.axes)

    def absorb(self, other: "Group", pairs: Iterable[tuple[Any, Any]]) -> None:
        for own, theirs in pairs:
            if isinstance(own, Axis):
                theirs._successor = own
        other._successor = self
        self.members += other.members
        self.roots += other.roots
        self.followers |= other.followers


class _Origin(NamedTuple):
    """What a value comes from, if every node behind it is computed again."""

    largest: int  # the size of the largest array that is read, or 0 for a constant
    nodes: int = 0  # a bit for each that computes
    repeating: frozenset[int] = frozenset()  # dimensions along which a large node stays the same


def groups_of(
    steps: Sequence[Step], nodes: Sequence[Sequence[Node]], outputs: Sequence[Any]
) -> list[Group]:
    grouping = _Grouping()
    nodes = [grouping.survey(position, own) for position, own in enumerate(nodes)]
    grouping.read_by(Unit(None), outputs)
    for position in reversed(range(len(steps))):
        grouping.place(position, steps[position], nodes[position])
    return [group for group in grouping.groups if group.current is group]


class _Grouping:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        self._origins: dict[Any, _Origin] = {}
        self._repeating: dict[Any, frozenset[int]] = {}  # with the summed dimensions
        self._is_computed: set[Any] = set()  # by more than rearranging or taking parts
        self._readers: dict[Any, list[Unit]] = collections.defaultdict(list)  # from memory
        self._wanted: dict[Any, list[tuple[Group, Index]]] = collections.defaultdict(list)
        self._next_effect: Unit | None = None
        self._expressions: dict[int, tuple[Expression, int]] = {}  # by position, with their sizes

    def survey(self, position: int, nodes: Sequence[Node]) -> Sequence[Node]:
        """Notes where a step's results come from. It drops a product that is better left whole,
        and a maximum that is not over pairs."""
        for node in nodes:
            origins = [self._origin(read.atom) for read in node.reads]
            largest, size = max(origin.largest for origin in origins), count(node.shape)
            box = size * count(node.summed)
            if node.extreme and not costs.has_pairs(box, max(largest, size)):
                return []
            if node.expression:
                self._expressions[position] = node.expression, box
            is_inner = not node.summed or (_is_short(node.summed) and size > largest)
            if not is_inner and len(node.reads) == 2 and not self._is_matrix_vector(node):
                return []
            behind, repeating = (not node.is_free) << position, set[int]()
            for read, origin in zip(node.reads, origins, strict=True):
                behind |= origin.nodes
                repeating.update(read.dims[dim] for dim in origin.repeating)  # type: ignore[misc]
                if origin.nodes and origin.largest and self._is_virtual(read.atom):
                    repeating.update({*range(len(node.shape) + len(node.summed))} - {*read.dims})
            dims = frozenset(dim for dim in repeating if not isinstance(dim, At))
            self._repeating[node.results[0]] = dims
            if is_inner:
                own = frozenset(dim for dim in dims if dim < len(node.shape))
                self._origins.update(
                    dict.fromkeys(node.results, _Origin(min(largest, size), behind, own))
                )
                passes_on = node.is_free or only_takes_parts(node)
                if not passes_on or any(self._computes(read.atom) for read in node.reads):
                    self._is_computed.update(node.results)
        return nodes

    def _origin(self, atom: Any) -> _Origin:
        if isinstance(atom, Literal):
            return _Origin(0)
        return self._origins.get(atom) or _Origin(max(count(atom.aval.shape), 1))

    def _computes(self, atom: Any) -> bool:
        return not isinstance(atom, Literal) and atom in self._is_computed

    def _is_virtual(self, atom: Any) -> bool:
        """Whether it is larger than every array that it comes from, and so must not be stored."""
        return count(atom.aval.shape) > self._origin(atom).largest

    def _is_matrix_vector(self, node: Node) -> bool:
        """Whether a factor that is computed has every dimension, but for a few columns."""
        box = count((*node.shape, *node.summed))
        return any(
            self._computes(atom)
            and box <= count(atom.aval.shape) * (SHORT if self._is_virtual(atom) else 1)
            for atom, _ in node.reads
        )

    def read_by(self, unit: Unit, atoms: Iterable[Any]) -> None:
        for var in variables(atoms):
            self._readers[var].append(unit)

    def place(self, position: int, step: Step, nodes: Sequence[Node]) -> None:
        if nodes and not nodes[0].is_free:
            return self._place_node(position, step, nodes[0])
        for node in nodes:
            for group, indices in self._wanted_of(node.results).items():
                self._join(group, position, step, node, indices)
        readers = [unit for var in step.results for unit in self._readers[var]]
        if not nodes:
            readers += self._wanted_of(step.results)
        if readers or step.eqn.effects:
            unit = Unit(step)
            unit.followers.update(readers)
            self.read_by(unit, step.operands)
            if step.eqn.effects:
                unit.followers.update(filter(None, [self._next_effect]))
                self._next_effect = unit

    def _wanted_of(self, results: Sequence[Any]) -> dict[Group, list[Index]]:
        wanted: dict[Group, dict[Index, None]] = {}
        for var in results:
            for group, index in self._wanted[var]:
                wanted.setdefault(group.current, {})[current(index)] = None
        return {group: list(indices) for group, indices in wanted.items()}

    def _join(
        self, group: Group, position: int, step: Step, node: Node, indices: list[Index]
    ) -> None:
        for index in indices:
            group.members.append(Member(position, step, node, index))
            for point, read in itertools.product(terms(node, index), node.reads):
                if not isinstance(read.atom, Literal):
                    self._wanted[read.atom].append((group, followed(read, point)))

    def _place_node(self, position: int, step: Step, node: Node) -> None:
        takers = self._merged_takers(node)
        wanted = self._wanted_of(node.results)
        readers = [unit for var in node.results for unit in self._readers[var]]
        readers += [group for group in wanted if group not in takers]
        if not readers and (len(takers) <= 1 or self._is_worth_repeating(node, takers)):
            for group in takers:
                self._join(group, position, step, node, wanted[group])
            return

        for host in takers:
            whole = [x for x in wanted[host] if host.is_spanned_by(x) and _is_whole(node, x)]
            others = [*readers, *(group for group in takers if group is not host)]
            if (
                whole
                and not host.extreme
                and host.varying == varying_axes(node.results[0].aval)
                and not _reaches(others, host)
            ):
                indices, computed = whole[:1], wanted[host]
                break
        else:
            host, indices = self._new_group(step, node)
            computed = indices
        for var in node.results:
            others = [*self._readers[var], *(g for g in self._wanted_of([var]) if g is not host)]
            if others:
                host.roots.append(Root(var, node, indices, others))
                host.followers.update(others)
        self._join(host, position, step, node, computed)

    def _merged_takers(self, node: Node) -> list[Group]:
        """The groups that can compute a node themselves, after merging those that can be."""
        takers: list[tuple[Group, list[Index]]] = []
        if node.results[0] not in self._origins:  # a sum that ends its group
            return []
        for group, indices in self._wanted_of(node.results).items():
            if len(indices) > _MOST_INDICES or not all(
                self._takes(group, node, x) for x in indices
            ):
                continue
            for other, its_indices in takers:
                if pairs := _matching_axes(other, its_indices, group, indices):
                    other.absorb(group, pairs[0])
                    break
            else:
                takers.append((group, indices))
        return [group for group, _ in takers]

    def _takes(self, group: Group, node: Node, index: Index) -> bool:
        if group.is_spanned_by(index):
            return True
        own, box = (count(axis.size for axis in x) for x in (_axes_in(index), group.axes))
        origin = self._origin(node.results[0])
        return origin.largest == 0 or (own > origin.largest and own * _NEGLIGIBLE > box)

    def _is_worth_repeating(self, node: Node, takers: Sequence[Group]) -> bool:
        origin = self._origin(node.results[0])
        if not self._is_virtual(node.results[0]) or origin.nodes.bit_count() > _MOST_NODES:
            return False
        behind = [x for position, x in self._expressions.items() if origin.nodes >> position & 1]
        large = [(expression, size) for expression, size in behind if size > origin.largest]
        sums = sum(x.ends_in_a_sum for x in takers)
        return origin.largest == 0 or (
            len(takers) <= _MOST_GROUPS
            and costs.pays_to_repeat(large, node.results[0].aval, len(takers), sums)
        )

    def _new_group(self, step: Step, node: Node) -> tuple[Group, list[Index]]:
        ends_in_a_sum = node.results[0] not in self._origins
        shape = (*node.shape, *node.summed) if ends_in_a_sum else node.shape
        # A short axis is unrolled if that lets its elements share a large node.
        unrolled: list[int] = []
        for dim in sorted(self._repeating[node.results[0]]) if ends_in_a_sum else ():
            if dim < len(node.shape) and 0 < count(shape[i] for i in (*unrolled, dim)) <= _FEW:
                unrolled.append(dim)
        choices: list[Any] = [
            range(size) if size == 1 or dim in unrolled else [Axis(size)]
            for dim, size in enumerate(shape)
        ]
        indices = list(itertools.product(*choices))
        widest = max(node.reads, key=lambda read: len(read.dims))
        axes = _axes_in(
            (*followed(widest, indices[0]), *indices[0]) if ends_in_a_sum else indices[0]
        )
        self.groups.append(Group(step, list(dict.fromkeys(axes)), node.extreme))
        return self.groups[-1], indices


def _axes_in(index: Index) -> list[Axis]:
    return [x for x in index if isinstance(x, Axis)]


def _is_short(sizes: Sequence[Any]) -> bool:
    return 0 < count(sizes) <= SHORT


def _is_whole(node: Node, index: Index) -> bool:
    return all(isinstance(x, Axis) or size == 1 for x, size in zip(index, node.shape, strict=True))


def only_takes_parts(node: Node) -> bool:
    operations = node.expression.operations if node.expression else ()
    return all(x.primitive.name in ("conj", "real", "imag") for x in operations) and not node.summed


def _matching_axes(
    a: Group, a_indices: list[Index], b: Group, b_indices: list[Index]
) -> list[Iterator[tuple[Any, Any]]]:
    """How to pair the axes of two groups that read one array, if they can become one."""
    if (a.varying, a.extreme) != (b.varying, b.extreme):
        return []
    for x, y in itertools.product(
        filter(a.is_spanned_by, a_indices), filter(b.is_spanned_by, b_indices)
    ):
        if all(isinstance(i, Axis) == isinstance(j, Axis) for i, j in zip(x, y, strict=True)):
            is_ordered = _reaches(a.followers, b) or _reaches(b.followers, a)
            return [] if is_ordered else [zip(x, y, strict=True)]
    return []


def _reaches(starts: Iterable[Unit], goal: Unit) -> bool:
    seen, waiting = set(), collections.deque(starts)
    while waiting:
        if (unit := waiting.popleft().current) is goal:
            return True
        if unit not in seen:
            seen.add(unit)
            waiting += unit.followers
    return False
