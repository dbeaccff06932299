"""Cheaper instructions for the terms of a sum over pairs.

A value is *only summed* if nothing but products and additions lie between it and the sums. Then no
cut can follow it, the sign of its zeros cannot show, and its error counts only in norm. So one of
JAX's functions may get it from a formula of xla_kernels/math/quick.h. An op that the user called
keeps its own bits.
"""

import functools
from collections.abc import Callable
from typing import Any

from jaxcomplex._fusion.assembler import Opcode, Scalar
from jaxcomplex._fusion.expression import Operation
from jaxcomplex._fusion.region import Region
from jaxcomplex._fusion.sum_start import plus_zero_p
from jaxcomplex._fusion.translation import (
    Pair,
    complex_product,
    complex_quotient,
    is_number,
    whole_power,
)
from jaxcomplex._fusion.versions import FOR_JAX

Shortcuts = dict[Operation, Callable[..., Any]]

# For each op that may lie between a term and its sum, the operands for which that holds.
_PASSED_ON = {
    **dict.fromkeys(["add", "add_any", "sub", "mul", "complex"], (0, 1)),
    **dict.fromkeys(["neg", "conj", "real", "imag", "square", "div", plus_zero_p.name], (0,)),
    **dict.fromkeys(["stop_gradient", "convert_element_type"], (0,)),
    "select_n": (1, 2),
}


def shortcuts_in(region: Region) -> Shortcuts:
    """For a region whose results are all sums."""
    expression, shortcuts = region.expression, Shortcuts()
    read = {*expression.outputs, *(x for y in expression.operations for x in y.inputs)}
    axes, closely_read = region.axes_of_values(), set[int]()
    for operation in reversed(expression.operations):
        name, params = operation.primitive.name, dict(operation.params)
        kind = expression.dtypes[operation.results[0]].kind
        is_only_summed = kind in "fc" and closely_read.isdisjoint(operation.results)
        passed = (0,) if name == "integer_pow" and params["y"] > 0 else _PASSED_ON.get(name, ())
        closely_read.update(
            x for i, x in enumerate(operation.inputs) if not (is_only_summed and i in passed)
        )
        rule: Any = (_IN_DERIVATIVES if region.is_derivative else _IN_VALUES).get((kind, name))
        if FOR_JAX in operation.params and read.isdisjoint(operation.results[1:]):
            rule = QUICK_KERNELS.get(name.removesuffix("_with_slopes"))
        # A quotient such as z / z must be exact, or a sum of them could leave a cut. That cannot
        # happen where the numerator is a mere weight, with fewer axes than the divisor.
        if rule is _quotient and not region.is_derivative:
            is_weight = axes[operation.inputs[0]] < axes[operation.inputs[1]]
            rule = rule if is_weight else functools.partial(_quotient, usual=complex_quotient)
        if rule and is_only_summed:
            shortcuts[operation] = functools.partial(_apply, rule, operation)
        elif kind == "f" and name == "add":
            shortcuts[operation] = _add_squares
    return shortcuts


def _apply(rule: Callable[..., Any], operation: Operation, *operands: Any) -> list[Any]:
    """Nothing reads any result but the first."""
    exponent = [value for key, value in operation.params if key == "y"]
    return [rule(*operands, *exponent)] * len(operation.results)


def _quick(opcode: Opcode, *scalars: Scalar) -> Pair:
    return Pair(*scalars[0].assembler.compute(opcode, *scalars))


def _add_squares(a: Scalar, b: Scalar) -> Scalar:
    """A square joins its sum in one instruction, as in a distance. That only spares a rounding."""
    for square, other in ((a, b), (b, a)):
        if root := _root_of(square):
            gap = square.assembler.maker_of(root)
            if gap.opcode != Opcode.SUBTRACT:
                return root.apply(Opcode.MULTIPLY_ADD, root, other)
            other = _add_squares(other, other.like(0)) if _root_of(other) else other
            return square.assembler.compute(Opcode.ADD_SQUARED_GAP, *gap.inputs, other)[0]
    return a if is_number(b, 0) else b if is_number(a, 0) else a + b


def _root_of(x: Scalar) -> Scalar | None:
    made = x.assembler.maker_of(x)
    is_square = made.opcode == Opcode.MULTIPLY and made.inputs[0] is made.inputs[1]
    return made.inputs[0] if is_square else None


def _quick_quotient(z: Pair, w: Pair) -> Pair:
    return _quick(Opcode.QUICK_DIVIDE, *z, *w)


def _quotient(z: Pair, w: Pair, usual: Callable[..., Pair] = _quick_quotient) -> Pair:
    if is_number(w, 1):
        return z
    if is_number(w.im, 0):
        return Pair(z.re / w.re, z.im if is_number(z, 1) else z.im / w.re)
    return usual(z, w)


def _sum_without_zeros(z: Pair, w: Pair) -> Pair:
    return Pair(*map(_add_squares, z, w))


def _product_without_zeros(z: Pair, w: Pair) -> Pair:
    """JAX's rules make real numbers complex. Their zero parts could only turn an infinite
    derivative into NaN, so they are left out."""
    if not any(is_number(x.re, 0) != is_number(x.im, 0) for x in (z, w)):
        return z if is_number(w, 1) else w if is_number(z, 1) else complex_product(z, w)

    def times(a: Scalar, b: Scalar) -> list[Scalar]:
        if is_number(a, 0) or is_number(b, 0):
            return []
        return [a if is_number(b, 1) else b if is_number(a, 1) else a * b]

    re = times(z.re, w.re) or [-x for x in times(z.im, w.im)]
    im = times(z.re, w.im) or times(z.im, w.re)
    return Pair(*(part[0] if part else z.re.like(0) for part in (re, im)))


QUICK_KERNELS: dict[str, Callable[..., Any]] = {
    "jaxcomplex_cis": lambda x: _quick(Opcode.QUICK_CIS, x),
    "jaxcomplex_exp": lambda z: _quick(Opcode.QUICK_EXP, *z),
    "jaxcomplex_log": lambda z: _quick(Opcode.QUICK_LOG, *z),
}
_IN_VALUES: dict[tuple[str, str], Callable[..., Any]] = {
    ("f", "cos"): lambda x: _quick(Opcode.QUICK_CIS, x).re,
    ("f", "sin"): lambda x: _quick(Opcode.QUICK_CIS, x).im,
    ("c", "div"): _quotient,
    ("c", "integer_pow"): whole_power(complex_product, _quotient, Pair.one),
}
_IN_DERIVATIVES = _IN_VALUES | {
    **dict.fromkeys([("c", "add"), ("c", "add_any")], _sum_without_zeros),
    ("c", "mul"): _product_without_zeros,
    ("c", "integer_pow"): whole_power(_product_without_zeros, _quotient, Pair.one),
}
