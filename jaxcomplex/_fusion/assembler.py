"""The instructions of a region's custom call."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxcomplex._fusion.region import Axes
from jaxcomplex._runtime.kernels import COMPLEX, Kernel

# The numbers are stored. xla_kernels/regions/program.h repeats them.
Opcode: Any = enum.IntEnum(  # type: ignore[misc]
    "Opcode",
    """LOAD STORE CONSTANT CALL GUARD
    RESIZE_FLOAT RESIZE_INTEGER INTEGER_TO_FLOAT SQRT EXP LOG ROUND
    ADD SUBTRACT MULTIPLY DIVIDE REMAINDER MAXIMUM MINIMUM LESS LESS_EQUAL EQUAL
    AND OR XOR SHIFT_LEFT SHIFT_RIGHT
    INTEGER_ADD INTEGER_SUBTRACT INTEGER_MULTIPLY INTEGER_DIVIDE INTEGER_LESS INTEGER_EQUAL
    SELECT MULTIPLY_ADD MULTIPLY_SUBTRACT COMPLEX_MULTIPLY COMPLEX_DIVIDE
    STORE_MAXIMUM STORE_PRODUCTS TANH POWER ADD_SQUARED_GAP
    QUICK_ABS QUICK_CIS QUICK_EXP QUICK_LOG QUICK_DIVIDE""",
    start=0,
)
STORES = {Opcode.STORE, Opcode.STORE_MAXIMUM, Opcode.STORE_PRODUCTS}
_COMMUTATIVE = {Opcode.ADD, Opcode.MULTIPLY, Opcode.EQUAL, Opcode.AND, Opcode.OR, Opcode.XOR}


@dataclass(frozen=True, eq=False)
class Scalar:
    """32 or 64 bits at each point: a float, an integer, or a boolean that fills every bit.

    The arithmetic operators and comparisons are those of floats. Python numbers mix in.
    """

    assembler: "Assembler"
    number: int
    wide: bool
    bits: int | None = None  # if it is a constant

    def like(self, value: "Scalar | float") -> "Scalar":
        if isinstance(value, Scalar):
            return value
        return self.assembler.constant(np.float64(value) if self.wide else np.float32(value))

    def integer(self, value: int) -> "Scalar":
        return self.assembler.constant(np.int64(value) if self.wide else np.int32(value))

    def apply(self, opcode: Opcode, *others: "Scalar | float") -> "Scalar":
        return self.assembler.compute(opcode, self, *map(self.like, others))[0]

    def as_wide_as(self, wide: bool) -> "Scalar":
        """For an integer or a boolean."""
        return self if self.wide == wide else self.apply(Opcode.RESIZE_INTEGER)

    def choose(self, if_true: "Scalar | float", if_false: "Scalar | float") -> "Scalar":
        model = next(x for x in (if_true, if_false, self) if isinstance(x, Scalar))
        return self.as_wide_as(model.wide).apply(Opcode.SELECT, if_true, if_false)

    def equals(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.EQUAL, other)

    def with_sign_of(self, other: "Scalar") -> "Scalar":
        return abs(self) | (other & self.like(-0.0))

    def __add__(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.ADD, other)

    def __sub__(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.SUBTRACT, other)

    def __mul__(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.MULTIPLY, other)

    def __truediv__(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.DIVIDE, other)

    def __lt__(self, other: "Scalar | float") -> "Scalar":
        return self.apply(Opcode.LESS, other)

    def __gt__(self, other: "Scalar | float") -> "Scalar":
        return self.like(other) < self

    def __and__(self, other: "Scalar") -> "Scalar":
        return self.apply(Opcode.AND, other.as_wide_as(self.wide))

    def __or__(self, other: "Scalar") -> "Scalar":
        return self.apply(Opcode.OR, other.as_wide_as(self.wide))

    def __xor__(self, other: "Scalar") -> "Scalar":
        other = other.as_wide_as(self.wide)
        if self.bits is not None and other.bits is not None:
            return self.integer(self.bits ^ other.bits)
        made = self.assembler.maker_of(self)
        if made.opcode == Opcode.XOR and other in made.inputs:  # two negations cancel, bit for bit
            return made.inputs[made.inputs[0] is other]
        return self.apply(Opcode.XOR, other)

    def __invert__(self) -> "Scalar":
        return self ^ self.integer(-1)

    def __neg__(self) -> "Scalar":
        return self ^ self.like(-0.0)

    def __abs__(self) -> "Scalar":
        return self & ~self.like(-0.0)


@dataclass(frozen=True, eq=False)
class Instruction:
    opcode: Opcode
    immediates: tuple[int, ...]
    inputs: tuple[Scalar, ...]
    outputs: tuple[Scalar, ...]


class Assembler:
    """It writes no instruction twice."""

    def __init__(self) -> None:
        self.op_names: list[str] = []
        self._instructions: dict[Any, Instruction] = {}
        self._makers: list[Instruction] = []

    def maker_of(self, scalar: Scalar) -> Instruction:
        return self._makers[scalar.number]

    def load(self, operand: int, axes: Axes, dtype: np.dtype) -> Sequence[Scalar]:
        parts = 1 + (dtype.kind == "c")
        return self._add(Opcode.LOAD, (operand, *_stored(axes)), (), parts, is_wide(dtype))

    def store(self, opcode: Opcode, result: int, axes: Axes, scalars: Sequence[Scalar]) -> None:
        self._add(opcode, (result, *_stored(axes)), scalars, 0, False)

    def constant(self, value: Any) -> Scalar:
        wide = value.dtype.itemsize == 8
        bits = int(value.view(np.int64 if wide else np.int32))
        halves = map(int, np.array([bits], "<i8").view("<i4"))
        return self._add(Opcode.CONSTANT, (wide, *halves), (), 1, wide, bits)[0]

    def call(self, kernel: Kernel, inputs: Sequence[Scalar], wide: bool) -> Sequence[Scalar]:
        """Every part of every value and slope."""
        name = kernel.target.removeprefix("jaxcomplex_")
        if name not in self.op_names:
            self.op_names.append(name)
        parts = len(kernel.values) + kernel.values.count(COMPLEX) + 2 * kernel.slopes
        return self._add(Opcode.CALL, (self.op_names.index(name), wide), inputs, parts, wide)

    def compute(self, opcode: Opcode, *inputs: Scalar) -> Sequence[Scalar]:
        if opcode in _COMMUTATIVE:
            inputs = tuple(sorted(inputs, key=lambda scalar: scalar.number))
        wide = inputs[0].wide != (opcode in (Opcode.RESIZE_FLOAT, Opcode.RESIZE_INTEGER))
        is_complex = len(inputs) == 4 or opcode >= Opcode.QUICK_CIS
        return self._add(opcode, (), inputs, 1 + is_complex, wide)

    @property
    def instructions(self) -> list[Instruction]:
        return list(self._instructions.values())

    def _add(
        self,
        opcode: Opcode,
        immediates: tuple[int, ...],
        inputs: Sequence[Scalar],
        count: int,
        wide: bool,
        bits: int | None = None,
    ) -> Sequence[Scalar]:
        key = (opcode, immediates, tuple(inputs))
        if key not in self._instructions:
            first = len(self._makers)
            outputs = tuple(Scalar(self, first + i, wide, bits) for i in range(count))
            self._instructions[key] = Instruction(*key, outputs)
            self._makers += [self._instructions[key]] * count
        return self._instructions[key].outputs


def is_wide(dtype: np.dtype) -> bool:
    return dtype.itemsize == (16 if dtype.kind == "c" else 8)


def _stored(axes: Axes) -> list[int]:
    return [-1 if axis is None else axis for axis in axes]
