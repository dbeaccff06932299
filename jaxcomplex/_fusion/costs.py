"""Rough times, from which it follows how a region runs and what it saves for its derivative.

They are nanoseconds on one recent core, in single precision, with the fastest XLA measured.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jaxcomplex._fusion.assembler import is_wide
from jaxcomplex._fusion.expression import Expression, Operation, apart
from jaxcomplex._fusion.region import Axes, Region, shape_of, spanned
from jaxcomplex._fusion.shortcuts import QUICK_KERNELS
from jaxcomplex._fusion.translation import is_arithmetic
from jaxcomplex._fusion.versions import FOR_JAX, Version, resolved
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime.call_cost import KERNEL_CALL, count, pays
from jaxcomplex._runtime.kernels import kernel_of

_REGION_CALL, _PLANNING = 1200, 25  # for a call, and for each of its operations
# For each element: of a real function in a region, of arithmetic, and of a complex array that is
# read or written. A kernel's time is in its op's definition.
_FUNCTION, _ARITHMETIC, _TRANSFER, _GATHER = 2.5, 0.04, 0.35, 2
_QUICK = 0.5  # the share of a kernel's time that its quick formula takes
# The functions that are quicker than usual in a region, and in XLA in single and double precision.
_IN_A_REGION = {
    **dict.fromkeys(["exp", "log", "log1p", "logistic"], 0.4),
    **dict.fromkeys(["sin", "cos", "tanh", "atan2"], 0.9),
    **dict.fromkeys(["abs", "sign", "div"], 0.3),
}
_IN_XLA = {
    **dict.fromkeys([("c", "exp"), ("c", "sin"), ("c", "cos")], (2.7, 12)),
    **dict.fromkeys([("c", "abs"), ("c", "sign")], (0.5, 1.5)),
    ("c", "div"): (1.2, 3.5),
    **{("f", x): (0.4, 2) for x in ["exp", "exp2", "log", "log1p", "tanh", "logistic", "atan"]},
    **{("f", x): (0.8, 6) for x in ["sin", "cos", "sinh", "cosh", "expm1"]},
    **{("f", x): (2.3, 6) for x in ["asinh", "acosh", "atanh"]},
    **{("f", x): (0.6, 30) for x in ["asin", "acos"]},
}
_OTHER_FUNCTION, _LONG_SUM_IN_XLA, _LONG_REAL_SUM_IN_XLA = 15, 1, 0.15
_CACHED_POINTS, _SHORT_ROW, _SHORT_SUM = 2**16, 16, 32

# A region is *over pairs* if its box has at least so many points, and so many times as many as its
# largest operand or result. Then it stores no array of the box's size, if it can help it.
_MANY_POINTS, _EXPANSION = 2**14, 8
_MOST_STORED = 2**27  # bytes of pairs that are stored because that is quicker


def is_over_pairs(region: Region, sizes: Sequence[Any]) -> bool:
    arrays = (*region.operands, *region.results)
    return has_pairs(count(sizes), max(count(shape_of(axes, sizes)) for axes in arrays))


def has_pairs(points: int, largest: int) -> bool:
    return points >= max(_MANY_POINTS, _EXPANSION * largest)


def pays_to_repeat(
    work: Sequence[tuple[Expression, int]], aval: Any, readers: int, sums: int
) -> bool:
    """Whether each reader of an array of pairs should compute it, rather than read it.

    `work` has each step that makes it, with its number of points, and `sums` of the readers would
    be XLA's reductions. Linear memory is worth some time, so the array is computed again unless
    the program would be quicker with no fusion at all.
    """
    size = count(aval.shape) * aval.dtype.itemsize
    unfused = fused = 0.0
    for expression, points in work:
        with apart(expression.dtypes):
            times = _times(resolved(expression, Version.SUMMED))
        unfused, fused = unfused + points * times[0], fused + points * times[1]
    # A reader's own arithmetic takes as long as reading would, so only the writing counts.
    stored = unfused + size / 8 * 2 * _TRANSFER + count(aval.shape) * sums * _LONG_SUM_IN_XLA
    return size > _MOST_STORED or readers * fused <= stored


def kernels_pay(expression: Expression, shape: Sequence[Any], is_alone: bool = False) -> bool:
    """Whether to take the CPU's version of each op that has two, outside a region's call.

    An op that `is_alone` has no known neighbours, whose fusion by XLA a kernel would end.
    """
    with apart(expression.dtypes):
        fast, plain = (resolved(expression, x) for x in (Version.FAST, Version.PLAIN))
    saved = _times(plain)[0] - _times(fast)[1 if is_alone else 0]
    return pays(count(shape) * saved, calls_in(fast) - calls_in(plain))


def is_better_fused(fast: Region, plain: Region, sizes: Sequence[Any]) -> bool:
    """`fast` has the CPU's version of each op that has two, and `plain` has the other."""
    if would_store_pairs(fast, plain, sizes):
        return True
    is_one_op = len(fast.expression.operations) == 1 and not fast.has_sums
    return not is_one_op and _time_fused(fast, sizes) < 1.1 * _time_in_xla(plain, sizes)


def would_store_pairs(region: Region, in_xla: Region, sizes: Sequence[Any]) -> bool:
    """XLA keeps the terms of a long sum in memory, and the operands and results of a kernel."""
    has_long_sum = _longest_sum(region, sizes) > _SHORT_SUM
    return is_over_pairs(region, sizes) and (has_long_sum or calls_in(in_xla.expression) > 0)


def _longest_sum(region: Region, sizes: Sequence[Any]) -> int:
    return max(count(n for i, n in enumerate(sizes) if i not in axes) for axes in region.results)


def is_matrix_product(factors: Sequence[Sequence[int]], result: Axes, sizes: Sequence[Any]) -> bool:
    """Whether each of two factors, over these axes, is used often enough to be worth storing."""
    largest = max(count(sizes[axis] for axis in axes) for axes in factors)
    uses = _SHORT_ROW // 2 if largest <= 2**20 else 2 * _SHORT_ROW
    return len(spanned(result)) < len(sizes) and count(sizes) > uses * max(largest, 1)


def calls_in(expression: Expression) -> int:
    return sum(map(is_call, expression.operations))


def _time_in_xla(region: Region, sizes: Sequence[Any]) -> float:
    each = _times(region.expression)[0] + _ARITHMETIC * len(region.results)
    if count(sizes) >= _CACHED_POINTS and _longest_sum(region, sizes) > _SHORT_SUM:
        is_real = all(x.kind != "c" for x in region.expression.dtypes_of(region.expression.outputs))
        each += (_LONG_REAL_SUM_IN_XLA if is_real else _LONG_SUM_IN_XLA) * _scale(region.expression)
    return calls_in(region.expression) * KERNEL_CALL + count(sizes) * each


def _time_fused(region: Region, sizes: Sequence[Any]) -> float:
    arrays = (*region.operands, *region.results)
    widest = spanned(max(arrays, key=lambda axes: count(shape_of(axes, sizes))))

    def transfer(axes: Axes, dtype: np.dtype) -> float:
        share = count(shape_of(axes, sizes)) / max(count(sizes), 1)
        if share * _SHORT_ROW < 1:
            return 0
        own = spanned(axes)
        is_packed = len(own) == region.rank and own == widest
        is_packed |= bool(own) and own[-1:] == widest[-1:] and count([sizes[own[-1]]]) >= _SHORT_ROW
        return share * _TRANSFER * dtype.itemsize / 8 if is_packed else _GATHER / 2

    expression = region.expression
    dtypes = (*expression.dtypes[: expression.arity], *expression.dtypes_of(expression.outputs))
    each = _times(expression)[1] + sum(map(transfer, arrays, dtypes))
    each += region.copies * 2 * _TRANSFER * _scale(expression)
    return _REGION_CALL + _PLANNING * len(expression.operations) + count(sizes) * each


def _scale(expression: Expression) -> int:
    return 1 + any(map(is_wide, expression.dtypes))


@functools.lru_cache(maxsize=1024)
def _times(expression: Expression) -> tuple[float, float]:
    """For each element, in XLA and in a region's call."""
    in_xla = fused = 0.0
    for operation in (x for x in expression.operations if x.inputs):
        dtype, name = expression.dtypes[operation.inputs[-1]], _name_of(operation)
        scale = 1 + is_wide(dtype)
        if is_call(operation):  # XLA's fusion ends on either side of it
            kernel = kernel_of(operation.primitive.name)
            own = (kernel.cost if kernel else _FUNCTION) * scale
            theirs = own + 4 * _TRANSFER * scale
            if FOR_JAX in operation.params and name in QUICK_KERNELS:
                own *= _QUICK
        elif is_arithmetic(name) and (dtype.kind, name) not in _IN_XLA:
            is_free = name in ("real", "imag", "complex", "stop_gradient")
            own = 0 if is_free else _ARITHMETIC * scale * (1 + (dtype.kind == "c"))
            theirs = own / 2
        else:
            own = _IN_A_REGION.get(name, _FUNCTION) * scale
            theirs = _IN_XLA.get((dtype.kind, name), [_OTHER_FUNCTION] * 2)[is_wide(dtype)]
        in_xla, fused = in_xla + theirs, fused + own
    return in_xla, fused


def _name_of(operation: Operation) -> str:
    name = operation.primitive.name
    return "div" if name == "integer_pow" and dict(operation.params)["y"] < 0 else name


def is_call(operation: Operation) -> bool:
    return operation.primitive is two_versions_p or bool(kernel_of(operation.primitive.name))


# A small region saves every slow op's results, as JAX would. These are the most points that count
# as small: over pairs, with other sums, and without sums.
_FEW_PAIRS, _FEW_TERMS, _FEW_POINTS = 16, 256, 2048


def worth_saving(
    region: Region, sizes: Sequence[Any], moving: Sequence[int]
) -> Callable[[Operation], bool]:
    """The test of whether the forward pass saves an operation's results for the backward one."""
    if not region.has_only_sums:
        return _is_slow if count(sizes) <= _FEW_POINTS else is_call
    expands = all(map(region.is_summed, region.operands))
    if count(sizes) <= (_FEW_PAIRS if expands else _FEW_TERMS):
        return _is_slow
    # The rest computes its terms again, unless an op is too costly for that.
    if any(not region.is_summed(region.operands[i]) for i in moving):
        return _is_costly  # a tangent is as large as what is saved
    if region.rank == 1 and count(sizes) < _MANY_POINTS:
        return _never  # a later vmap could turn this row into pairs
    size = count(sizes) * 2 * 8 * _scale(region.expression)  # of a value and a slope
    return _never if size > _MOST_STORED and is_over_pairs(region, sizes) else _is_costly


def _is_costly(operation: Operation) -> bool:
    """Whether running it twice takes longer than the program would with no fusion at all. That
    moves a value, a slope and their cotangents to memory and back, and sums twice in XLA."""
    kernel = kernel_of(operation.primitive.name)
    return kernel is not None and kernel.cost > 8 * _TRANSFER + 2 * _LONG_SUM_IN_XLA


def _is_slow(operation: Operation) -> bool:
    name = _name_of(operation)
    return bool(operation.inputs) and (name in ("div", "sqrt", "abs") or not is_arithmetic(name))


def _never(_: Operation) -> bool:
    return False
