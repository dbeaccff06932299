"""Orders a region's instructions, and writes them as integers. docs/formats.md has the format."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxcomplex._fusion.assembler import STORES, Assembler, Instruction, Opcode, Scalar

FORMAT_VERSION, MAX_RANK = 2, 16
_WORTH_A_GUARD = 4  # instructions

# For each instruction: a condition that is true wherever its result is used, or None if unknown.
_Guards = dict[Instruction, Scalar | None]


def encoded(assembler: Assembler, rank: int) -> np.ndarray:
    codes: list[int] = [FORMAT_VERSION, rank]
    numbers: dict[Scalar, int] = {}
    for x in _ordered(_needed(assembler)):
        codes += [x.opcode, *x.immediates, *(numbers[scalar] for scalar in x.inputs)]
        for scalar in x.outputs:
            numbers[scalar] = len(numbers)
    return np.array(codes, np.int32)


def _needed(assembler: Assembler) -> _Guards:
    """The instructions whose results are used, from the last to the first, each with its guard.

    A derivative often has a long alternative formula that `select` picks for rare elements only.
    A guard lets the interpreter skip it on a tile that has no such element.
    """

    def first_conjunct(truth: Scalar) -> Scalar | None:
        while (maker := assembler.maker_of(truth)).opcode == Opcode.AND:
            truth = maker.inputs[0]
        return truth if truth.bits is None else None

    guards: _Guards = {}
    uses: dict[Scalar, set[Scalar | None]] = collections.defaultdict(set)
    for whole in reversed(assembler.instructions):
        for x in reversed(_without_unused_part(whole, [bool(uses[y]) for y in whole.outputs])):
            conditions = set[Scalar | None]().union(*(uses[scalar] for scalar in x.outputs))
            if x.opcode in (Opcode.LOAD, *STORES) or (conditions and x.opcode == Opcode.CONSTANT):
                conditions = {None}  # a load is kept for the sizes of its axes
            if not conditions:
                continue
            guard = guards[x] = conditions.pop() if len(conditions) == 1 else None
            for i, scalar in enumerate(x.inputs):
                is_masked = i == 1 and x.opcode in (Opcode.SELECT, Opcode.AND)
                uses[scalar].add(guard or (first_conjunct(x.inputs[0]) if is_masked else None))
    return guards


def _without_unused_part(x: Instruction, used: Sequence[bool]) -> list[Instruction]:
    """One part of a complex product alone, with the same two roundings."""
    if x.opcode != Opcode.COMPLEX_MULTIPLY or used[0] == used[1]:
        return [x]
    a, b, c, d = x.inputs
    fused, first = ((a, c), (b, d)) if used[0] else ((a, d), (b, c))
    # A product with 0 rounds nothing. It goes first, since it often runs along fewer axes.
    if used[1] and 0 in (a.bits, d.bits):
        fused, first = first, fused
    product = Scalar(a.assembler, -1, a.wide)
    opcode = Opcode.MULTIPLY_SUBTRACT if used[0] else Opcode.MULTIPLY_ADD
    return [
        Instruction(Opcode.MULTIPLY, (), first, (product,)),
        Instruction(opcode, (), (*fused, product), (x.outputs[used[1]],)),
    ]


def _ordered(guards: _Guards) -> list[Instruction]:
    """Loads and guarded work wait for a reader, and stores go at once, to keep few values live."""
    makers = {scalar: x for x in guards for scalar in x.outputs}
    places = {x: -i for i, x in enumerate(guards)}
    stores = collections.defaultdict(list)
    for x in reversed(guards):
        if x.opcode in STORES:
            stores[max((makers[scalar] for scalar in x.inputs), key=places.__getitem__)].append(x)
    ordered: list[Instruction] = []
    done: set[Instruction] = set()

    def add(x: Instruction) -> None:
        late, waiting = [], [x]
        while waiting:
            for maker in (makers[scalar] for scalar in waiting.pop().inputs):
                if maker not in done:
                    done.add(maker)
                    late.append(maker)
                    waiting.append(maker)
        blocks: dict[Any, list[Instruction]] = {None: []}
        for maker in sorted(late, key=places.__getitem__):
            blocks.setdefault(guards[maker], []).append(maker)
        for guard, block in blocks.items():
            if guard and (len(block) >= _WORTH_A_GUARD or Opcode.CALL in (y.opcode for y in block)):
                ordered.append(Instruction(Opcode.GUARD, (len(block),), (guard,), ()))
            ordered.extend(block)
        ordered.append(x)
        done.add(x)

    for x in reversed(guards):
        if guards[x] is None and x.opcode not in (Opcode.LOAD, *STORES, Opcode.CONSTANT):
            add(x)
        for store in stores[x]:
            add(store)
    return ordered + [x for x in guards if x not in done]
