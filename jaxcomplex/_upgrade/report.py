"""The report that `explain` gives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jaxcomplex._fusion.fuse import RegionNote
from jaxcomplex._programs.steps import Verdict
from jaxcomplex._upgrade.choice import Installed

NOT_SPED_UP = "a heavy op, which jaxcomplex does not speed up"
_SOURCES_SHOWN = 2
# These patterns hold no complex primitive that `install` swaps.
_BEYOND_INSTALL = {"abs2", "angle"}


class Note(NamedTuple):
    swapped: bool
    op: str
    reason: str
    inside: tuple[tuple["Note", int], ...]  # of a call that is left whole, however deep
    source: str


def note_of(verdict: Verdict, source: str, inside: Mapping[Note, int] = {}) -> Note:
    innermost: Counter[Note] = Counter()
    for note, count in inside.items():
        innermost.update({x: count * n for x, n in note.inside or [(note, 1)]})
    held = tuple(innermost.items())
    return Note(bool(verdict.function), verdict.op, verdict.reason, held, source)


@dataclass(frozen=True)
class Entry:
    op: str
    reason: str
    source: str
    count: int
    inside: Mapping[str, int] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class RegionEntry:
    ops: str
    shape: tuple[Any, ...]
    ended_by: tuple[str, ...]
    source: str
    count: int

    def __str__(self) -> str:
        box = " × ".join(map(str, self.shape)) or "1"
        ending = f"ended by {' and '.join(self.ended_by)}" + f"  [{self.source}]" * bool(
            self.source
        )
        return f"  {self.count:>3} × over {box}: {self.ops}; {ending}"


class Report:
    """The complex operations of a program: those that `upgrade` swaps, and those that it leaves."""

    def __init__(self, notes: Counter[Note], regions: Counter[RegionNote]) -> None:
        self.regions = [RegionEntry(*note, count) for note, count in regions.items()]
        self.swapped: list[Entry] = []
        self.left: list[Entry] = []
        heavy, self._out_of_reach = Counter[Note](), Counter[str]()
        for note, count in notes.items():
            inside = Counter[str]()
            for inner, n in note.inside:
                inside[inner.op] += n
                if inner.reason == NOT_SPED_UP:
                    heavy[inner] += n * count
                elif inner.swapped and inner.op not in _BEYOND_INSTALL:
                    self._out_of_reach[inner.op] += n * count
            entry = Entry(note.op, note.reason, note.source, count, dict(inside))
            (self.swapped if note.swapped else self.left).append(entry)
        self.left += [Entry(x.op, x.reason, x.source, count) for x, count in heavy.items()]
        self._is_installed = Installed.choice is not None

    def __repr__(self) -> str:
        width = max((len(entry.op) for entry in self.swapped + self.left), default=0)
        lines = []
        for title, entries in (("Swapped", self.swapped), ("Left", self.left)):
            lines.append(f"{title}:" if entries else f"{title}: nothing")
            alike: dict[tuple[str, str], list[Entry]] = {}
            for entry in entries:
                alike.setdefault((entry.op, entry.reason), []).append(entry)
            lines += [_row(group, width) for group in alike.values()]
        lines += ["Regions:"] * bool(self.regions) + list(map(str, self.regions))
        lines += self._advice()
        return "\n".join(lines)

    def _advice(self) -> list[str]:
        if not self._out_of_reach:
            return []
        found = f"The calls left whole hold {_listed(self._out_of_reach.items())}"
        if self._is_installed:
            return [f"{found}. They are left to jaxcomplex.install, which is in force."]
        return [
            f"{found}, whose values and derivatives stay JAX's.",
            "Call jaxcomplex.install() to swap those too.",
        ]


def _row(alike: Sequence[Entry], width: int) -> str:
    """One line for entries that differ only in where they are, and one for what they hold."""
    row = f"  {sum(e.count for e in alike):>3} × {alike[0].op:<{width}}  {alike[0].reason}"
    if sources := list(dict.fromkeys(e.source for e in alike if e.source)):
        more = len(sources) - _SOURCES_SHOWN
        row += f"  [{', '.join(sources[:_SOURCES_SHOWN])}{f' and {more} more' * (more > 0)}]"
    inside = Counter[str]()
    for entry in alike:
        inside.update({op: n * entry.count for op, n in entry.inside.items()})
    return row + f"\n{'':{width + 10}}inside: {_listed(inside.items())}" * bool(inside)


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{count} × {op}" for op, count in counts)
