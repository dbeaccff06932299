"""Each primitive that a region can hold, in the instructions of its custom call.

JAX's arithmetic keeps XLA's roundings and special values. Its real functions use our kernels.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jax import lax

from jaxcomplex._fusion.assembler import Assembler, Opcode, Scalar, is_wide
from jaxcomplex._fusion.expression import Expression, Operation, constant_p
from jaxcomplex._fusion.sum_start import plus_zero_p
from jaxcomplex._programs.modelled import OPTIONS
from jaxcomplex._runtime.kernels import COMPLEX, kernel_named, kernel_of

DTYPES = frozenset(map(np.dtype, ["bool", "i4", "i8", "f4", "f8", "c8", "c16"]))


class Pair(NamedTuple):
    re: Scalar
    im: Scalar

    def one(self) -> "Pair":
        return Pair(self.re.like(1), self.re.like(0))


Value = Any  # a Pair if it is complex, and otherwise a Scalar


def can_translate(expression: Expression) -> bool:
    return DTYPES.issuperset(expression.dtypes) and all(
        _rule(expression, x) for x in expression.operations
    )


def is_known(primitive_name: str) -> bool:
    """Whether it is elementwise, and a region takes it for some dtypes."""
    in_tables = any(primitive_name in table for table in _BY_KIND.values())
    return in_tables or primitive_name in _CASTS or bool(kernel_of(primitive_name))


def is_arithmetic(primitive_name: str) -> bool:
    """Whether it takes a few instructions, and no function."""
    return is_known(primitive_name) and not (
        primitive_name in _FUNCTIONS or kernel_of(primitive_name)
    )


def translate(
    assembler: Assembler,
    expression: Expression,
    inputs: Sequence[Sequence[Scalar]],
    shortcuts: Mapping[Operation, Callable[..., Any]],
) -> Any:
    """Takes and gives the parts of each value. A shortcut replaces its operation's usual rule."""

    def apply(operation: Operation, *operands: Value) -> Sequence[Value]:
        if operation.primitive is constant_p:
            return [
                _constant(assembler, operation.constant(expression.dtypes[operation.results[0]]))
            ]
        results = (shortcuts.get(operation) or _rule(expression, operation))(*operands)
        return results if isinstance(results, list) else [results]

    return list(map(_parts, expression.run(list(map(_joined, inputs)), apply)))


def _rule(expression: Expression, operation: Operation) -> Any:
    name, params = operation.primitive.name, dict(operation.params)
    if operation.primitive is constant_p:
        return _constant
    before, after = expression.dtypes_of(operation.inputs), expression.dtypes[operation.results[0]]
    if any(params.get(option) is not None for option in OPTIONS):  # a derivative rule can set one
        return None
    if kernel := kernel_of(name):
        return functools.partial(_call, kernel, params.get("slopes", ()), is_wide(after))
    if name in _CASTS:
        return _CASTS[name](before[0], after)
    if name == "select_n" and (len(before) != 3 or before[0].kind != "b"):
        return None
    if name == "pow" and before[0].kind == "f":  # the exponent may be an integer
        return lambda x, y: _real_power(x, _conversion(before[1], before[0])(y))
    rule = _BY_KIND[before[-1].kind].get(name) if before else None
    passed = [params[key] for key in ("y", "rounding_method") if key in params]
    return rule and (lambda *operands: rule(*operands, *passed))


def _parts(value: Value) -> Sequence[Scalar]:
    return value if isinstance(value, Pair) else [value]


def _joined(parts: Sequence[Scalar]) -> Value:
    return Pair(*parts) if len(parts) == 2 else parts[0]


def _constant(assembler: Assembler, value: np.ndarray) -> Value:
    if value.dtype.kind == "b":
        return assembler.constant(np.int32(-1 if value else 0))
    parts = [value.real, value.imag] if value.dtype.kind == "c" else [value]
    return _joined(list(map(assembler.constant, parts)))


def _call(kernel: Any, slopes: Sequence[int], wide: bool, *operands: Value) -> list[Value]:
    inputs = [scalar for operand in operands for scalar in _parts(operand)]
    scalars = iter(inputs[0].assembler.call(kernel, inputs, wide))
    kinds = kernel.values + COMPLEX * kernel.slopes
    results = [
        Pair(next(scalars), next(scalars)) if kind == COMPLEX else next(scalars) for kind in kinds
    ]
    return results[: len(kernel.values)] + [results[len(kernel.values) + i] for i in slopes]


def _op(name: str, *operands: Value) -> Value:
    return _call(kernel_named(name), (), _parts(operands[0])[0].wide, *operands)[0]


def _instruction(opcode: Opcode) -> Callable[..., Scalar]:
    return lambda first, *others: first.apply(opcode, *others)


def _conversion(before: np.dtype, after: np.dtype) -> Any:
    wide = is_wide(after)

    def to_float(x: Scalar) -> Scalar:
        if before.kind == "b":
            return x.as_wide_as(wide) & x.assembler.constant(np.finfo(after).dtype.type(1))
        if before.kind == "i":
            x = x.as_wide_as(wide or x.wide).apply(Opcode.INTEGER_TO_FLOAT)
        return x if x.wide == wide else x.apply(Opcode.RESIZE_FLOAT)

    def to_complex(z: Value) -> Pair:
        re = to_float(_parts(z)[0])
        return Pair(re, to_float(z.im) if before.kind == "c" else re.like(0))

    if after.kind == "c":
        return to_complex
    if after.kind == "f":
        return lambda z: to_float(_parts(z)[0])
    return {
        "bb": lambda x: x,
        "ii": lambda x: x.as_wide_as(wide),
        "bi": lambda x: (mask := x.as_wide_as(wide)) & mask.integer(1),
        "ib": lambda x: ~x.apply(Opcode.INTEGER_EQUAL, x.integer(0)),
        "fb": lambda x: ~x.equals(0),
    }.get(before.kind + after.kind)


def _bitcast(before: np.dtype, after: np.dtype) -> Any:
    is_plain = before.itemsize == after.itemsize and {before.kind, after.kind} <= {"i", "f"}
    return (lambda x: x) if is_plain else None


def is_number(value: Value, number: float) -> bool:
    """Whether it is a constant equal to this real number."""
    re, *im = _parts(value)
    is_zero = [x.bits in (0, x.like(-0.0).bits) for x in (re, *im)]
    return (re.bits == re.like(number).bits if number else is_zero[0]) and all(is_zero[1:])


def _unless_neutral(rule: Callable[..., Value], neutral: float, commutes: bool = False) -> Any:
    """XLA drops a constant 0 from a sum and 1 from a product, which keeps -0 and infinities.

    It is exact for no other constant: 0 × x may be NaN, and x + x - x may overflow.
    """
    return lambda a, b: (
        a if is_number(b, neutral) else b if commutes and is_number(a, neutral) else rule(a, b)
    )


def _each_part(rule: Callable[..., Scalar]) -> Callable[..., Pair]:
    return lambda *numbers: Pair(*map(rule, *numbers))


def whole_power(multiply: Any, divide: Any, one: Any) -> Callable[[Value, int], Value]:
    def power(x: Value, n: int) -> Value:
        """In the order of JAX's own products."""
        unit, product = one(x), None
        for bit in range(abs(n).bit_length()):
            if abs(n) >> bit & 1:
                product = x if product is None else multiply(product, x)
            x = multiply(x, x)
        return unit if n == 0 else product if n > 0 else divide(unit, product)

    return power


def _ordered(less: Any, less_equal: Any, equal: Any) -> dict[str, Any]:
    return {
        "lt": less,
        "le": less_equal,
        "gt": lambda a, b: less(b, a),
        "ge": lambda a, b: less_equal(b, a),
        "eq": equal,
        "ne": lambda a, b: ~equal(a, b),
    }


def complex_product(z: Pair, w: Pair) -> Pair:
    return Pair(*z.re.assembler.compute(Opcode.COMPLEX_MULTIPLY, *z, *w))


def complex_quotient(z: Pair, w: Pair) -> Pair:
    return Pair(*z.re.assembler.compute(Opcode.COMPLEX_DIVIDE, *z, *w))


def _complex_square(z: Pair) -> Pair:
    x, y = z
    cancels = (abs(x) < math.inf) & abs(x).equals(abs(y))
    return Pair(cancels.choose(0, (x - y) * (x + y)), x * y * 2)


def _on_the_real_line(name: str, is_partial: bool = False) -> Callable[[Scalar], Scalar]:
    """A real function by its complex kernel. A partial one is NaN where that is not real."""

    def rule(x: Scalar) -> Scalar:
        re, im = _op(name, Pair(x, x.like(0)))
        re = x.equals(0).choose(x, re) if name == "expm1" else re  # for -0
        return im.equals(0).choose(re, math.nan) if is_partial else re

    return rule


def _floor(x: Scalar) -> Scalar:
    nearest = x.apply(Opcode.ROUND)
    return (nearest > x).choose(nearest - 1, nearest)


def _round(x: Scalar, method: Any) -> Scalar:
    nearest = x.apply(Opcode.ROUND)
    if method == lax.RoundingMethod.TO_NEAREST_EVEN:
        return nearest
    return abs(nearest - x).equals(0.5).choose(x + x.like(0.5).with_sign_of(x), nearest)


def _real_power(x: Scalar, y: Scalar) -> Scalar:
    if is_number(y, 0):
        return x.like(1)
    return x if is_number(y, 1) else x * x if is_number(y, 2) else x.apply(Opcode.POWER, y)


def _real_log1p(x: Scalar) -> Scalar:
    """The logarithm of the rounded sum, and the first-order term for what that rounding lost."""
    rounded = x + 1
    log, lost = rounded.apply(Opcode.LOG), x - (rounded - 1)
    return rounded.equals(1).choose(x, (abs(log) < math.inf).choose(log + lost / rounded, log))


def _plus_zero(x: Scalar) -> Scalar:
    is_never_minus_zero = x.assembler.maker_of(x).opcode == Opcode.ADD_SQUARED_GAP
    return x if is_never_minus_zero else x + 0


def _shift_right_arithmetic(x: Scalar, by: Scalar) -> Scalar:
    sign = x.apply(Opcode.INTEGER_LESS, x.integer(0))
    return (x ^ sign).apply(Opcode.SHIFT_RIGHT, by) ^ sign


_CASTS = {"convert_element_type": _conversion, "bitcast_convert_type": _bitcast}
_ANY_SCALAR: dict[str, Any] = {
    "stop_gradient": lambda x: x,
    "select_n": lambda which, if_false, if_true: which.choose(
        if_true, if_false.as_wide_as(if_true.wide)
    ),
}
_BITWISE = {
    "and": Scalar.__and__,
    "or": Scalar.__or__,
    "xor": Scalar.__xor__,
    "not": Scalar.__invert__,
}

_BOOLEAN = _ANY_SCALAR | _BITWISE | {"eq": lambda a, b: ~(a ^ b), "ne": Scalar.__xor__}

_less, _times = _instruction(Opcode.INTEGER_LESS), _instruction(Opcode.INTEGER_MULTIPLY)
_minus, _over = _instruction(Opcode.INTEGER_SUBTRACT), _instruction(Opcode.INTEGER_DIVIDE)
_INTEGER = {
    **_ANY_SCALAR,
    **_BITWISE,
    **_ordered(_less, lambda a, b: ~_less(b, a), _instruction(Opcode.INTEGER_EQUAL)),
    "add": _instruction(Opcode.INTEGER_ADD),
    "sub": _minus,
    "mul": _times,
    "div": _over,
    "rem": lambda a, b: _minus(a, _times(_over(a, b), b)),
    "neg": lambda x: _minus(x.integer(0), x),
    "abs": lambda x: _less(x, x.integer(0)).choose(_minus(x.integer(0), x), x),
    "sign": lambda x: _minus(_less(x, x.integer(0)), _less(x.integer(0), x)),
    "max": lambda a, b: _less(a, b).choose(b, a),
    "min": lambda a, b: _less(a, b).choose(a, b),
    "square": lambda x: _times(x, x),
    "integer_pow": whole_power(_times, _over, lambda x: x.integer(1)),
    "shift_left": _instruction(Opcode.SHIFT_LEFT),
    "shift_right_logical": _instruction(Opcode.SHIFT_RIGHT),
    "shift_right_arithmetic": _shift_right_arithmetic,
}

_FUNCTIONS = {
    "pow": _real_power,
    "exp": _instruction(Opcode.EXP),
    "log": _instruction(Opcode.LOG),
    "log1p": _real_log1p,
    "tanh": _instruction(Opcode.TANH),
    "exp2": lambda x: _real_power(x.like(2), x),
    "log2": lambda x: _on_the_real_line("log2", is_partial=True)(x + 0),  # which makes -0 into +0
    "logistic": lambda x: x.like(1) / ((-x).apply(Opcode.EXP) + 1),
    "cos": lambda x: _op("cis", x).re,
    "sin": lambda x: _op("cis", x).im,
    "atan2": lambda y, x: _op("angle", Pair(x, y)),
    **{x: _on_the_real_line(x) for x in ["expm1", "tan", "sinh", "cosh", "atan", "asinh"]},
    **{x: _on_the_real_line(x, is_partial=True) for x in ["asin", "acos", "acosh", "atanh"]},
}
_REAL = {
    **_FUNCTIONS,
    **_ANY_SCALAR,
    **_ordered(Scalar.__lt__, _instruction(Opcode.LESS_EQUAL), Scalar.equals),
    **dict.fromkeys(["add", "add_any"], _unless_neutral(Scalar.__add__, 0, commutes=True)),
    "sub": _unless_neutral(Scalar.__sub__, 0),
    "mul": _unless_neutral(Scalar.__mul__, 1, commutes=True),
    "div": _unless_neutral(Scalar.__truediv__, 1),
    "rem": _instruction(Opcode.REMAINDER),
    "neg": Scalar.__neg__,
    "abs": Scalar.__abs__,
    "sign": lambda x: (abs(x) > 0).choose(x.like(1).with_sign_of(x), x * 0),
    "max": _instruction(Opcode.MAXIMUM),
    "min": _instruction(Opcode.MINIMUM),
    "clamp": lambda low, x, high: x.apply(Opcode.MAXIMUM, low).apply(Opcode.MINIMUM, high),
    "is_finite": lambda x: abs(x) < math.inf,
    "round": _round,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "square": lambda x: x * x,
    "one_minus_square": lambda x: (x + 1) * (x.like(1) - x),
    "integer_pow": whole_power(Scalar.__mul__, Scalar.__truediv__, lambda x: x.like(1)),
    "sqrt": _instruction(Opcode.SQRT),
    "rsqrt": lambda x: x.like(1) / x.apply(Opcode.SQRT),
    "complex": Pair,
    "conj": lambda x: Pair(x, x.like(0)),  # JAX gives +0, as for a cast
    plus_zero_p.name: _plus_zero,
}

_COMPLEX = {
    "stop_gradient": lambda z: z,
    "select_n": lambda which, if_false, if_true: _each_part(which.choose)(if_true, if_false),
    "eq": lambda z, w: z.re.equals(w.re) & z.im.equals(w.im),
    "ne": lambda z, w: ~(z.re.equals(w.re) & z.im.equals(w.im)),
    **dict.fromkeys(
        ["add", "add_any"], _unless_neutral(_each_part(Scalar.__add__), 0, commutes=True)
    ),
    "sub": _unless_neutral(_each_part(Scalar.__sub__), 0),
    "mul": _unless_neutral(complex_product, 1, commutes=True),
    "div": _unless_neutral(complex_quotient, 1),
    "neg": _each_part(Scalar.__neg__),
    plus_zero_p.name: _each_part(_plus_zero),
    "real": lambda z: z.re,
    "imag": lambda z: z.im,
    "conj": lambda z: Pair(z.re, -z.im),
    "abs": lambda z: z.re.apply(Opcode.QUICK_ABS, z.im),
    "sign": functools.partial(_op, "sign"),
    "square": _complex_square,
    "one_minus_square": lambda z: complex_product(
        Pair(z.re + 1, z.im + 0), Pair(z.re.like(1) - z.re, z.re.like(0) - z.im)
    ),
    "integer_pow": whole_power(complex_product, complex_quotient, Pair.one),
}

_BY_KIND: dict[str, dict[str, Any]] = {"b": _BOOLEAN, "i": _INTEGER, "f": _REAL, "c": _COMPLEX}
