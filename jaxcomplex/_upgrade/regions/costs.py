"""Rough times, from which it follows how a region runs and what it saves for its derivative.

They are nanoseconds on one core, in single precision, with the fastest XLA that was measured.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from jaxcomplex._runtime.kernels import kernel_of
from jaxcomplex._upgrade.cpu_only import cpu_only_p
from jaxcomplex._upgrade.regions.assembler import is_wide
from jaxcomplex._upgrade.regions.formula import Formula, Operation
from jaxcomplex._upgrade.regions.region import Axes, Region, count, shape_of, spanned
from jaxcomplex._upgrade.regions.translation import is_arithmetic

# For each call.
_REGION_CALL, _KERNEL_CALL = 1500, 400
# For each element: of a kernel, of arithmetic, and of a complex array that is read or written.
_KERNEL, _ARITHMETIC, _TRANSFER, _GATHER = 1.3, 0.04, 0.35, 2
# XLA's functions, in single and double precision. It has vector code for a few.
_IN_XLA = {
    **dict.fromkeys([("c", "exp"), ("c", "sin"), ("c", "cos")], (2.7, 12)),
    **dict.fromkeys([("f", "sin"), ("f", "cos")], (0.8, 8)),
    **dict.fromkeys([("f", "exp"), ("f", "log"), ("f", "tanh"), ("f", "logistic")], (0.4, 2)),
    **dict.fromkeys([("c", "abs"), ("c", "sign")], (0.5, 1.5)),
    ("c", "div"): (1.2, 3.5),
}
_OTHER_FUNCTION, _LONG_SUM_IN_XLA = 15, 1
_CACHED_POINTS, _SHORT_ROW = 2**16, 16

# A box with so many points, and so many more than any of its arrays, must not be in memory.
_MANY_POINTS, _EXPANSION = 2**14, 8


def is_over_pairs(region: Region, sizes: Sequence[Any]) -> bool:
    arrays = (*region.operands, *region.results)
    largest = max(count(shape_of(axes, sizes)) for axes in arrays)
    return count(sizes) >= max(_MANY_POINTS, _EXPANSION * largest)


def is_better_fused(fast: Region, plain: Region, sizes: Sequence[Any]) -> bool:
    """`fast` has the swaps for speed, and `plain` lacks them."""
    if is_over_pairs(fast, sizes):
        return True
    is_one_op = len(fast.formula.operations) == 1 and not fast.has_sums
    return not is_one_op and _time_fused(fast, sizes) < 1.1 * time_in_xla(plain, sizes)


def is_matrix_product(factors: Sequence[Sequence[int]], result: Axes, sizes: Sequence[Any]) -> bool:
    """Whether each of two factors, over these axes, is used often enough to be worth storing."""
    largest = max(count(sizes[axis] for axis in axes) for axes in factors)
    uses = _SHORT_ROW // 2 if largest <= 2**20 else 2 * _SHORT_ROW
    return len(spanned(result)) < len(sizes) and count(sizes) > uses * max(largest, 1)


def time_in_xla(region: Region, sizes: Sequence[Any]) -> float:
    calls = sum(map(is_call, region.formula.operations))
    each = _times(region.formula)[0] + _ARITHMETIC * len(region.results)
    if count(sizes) >= _CACHED_POINTS:
        each += _LONG_SUM_IN_XLA * _scale(region.formula) * region.has_sums
    return calls * _KERNEL_CALL + count(sizes) * each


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

    formula = region.formula
    dtypes = (*formula.dtypes[: formula.arity], *formula.dtypes_of(formula.outputs))
    each = _times(formula)[1] + sum(map(transfer, arrays, dtypes))
    return _REGION_CALL + count(sizes) * (each + region.copies * 2 * _TRANSFER * _scale(formula))


def _scale(formula: Formula) -> int:
    return 1 + any(map(is_wide, formula.dtypes))


@functools.lru_cache(maxsize=1024)
def _times(formula: Formula) -> tuple[float, float]:
    """For each element, in XLA and in a region's call."""
    in_xla = fused = 0.0
    for operation in (x for x in formula.operations if x.inputs):
        dtype, name = formula.dtypes[operation.inputs[-1]], _name_of(operation)
        scale = 1 + is_wide(dtype)
        if is_call(operation):  # XLA's fusion ends on either side of it
            own, theirs = _KERNEL * scale, (_KERNEL + 4 * _TRANSFER) * scale
        elif (dtype.kind, name) in _IN_XLA:
            theirs = _IN_XLA[dtype.kind, name][is_wide(dtype)]
            own = min(theirs, (0.3 if name == "div" else _KERNEL / 2) * scale)
        elif is_arithmetic(name):
            is_free = name in ("real", "imag", "complex", "stop_gradient")
            own = 0 if is_free else _ARITHMETIC * scale * (1 + (dtype.kind == "c"))
            theirs = own / 2
        else:
            own, theirs = _KERNEL * scale, _OTHER_FUNCTION
        in_xla, fused = in_xla + theirs, fused + own
    return in_xla, fused


def _name_of(operation: Operation) -> str:
    name = operation.primitive.name
    return "div" if name == "integer_pow" and dict(operation.params)["y"] < 0 else name


def is_call(operation: Operation) -> bool:
    return operation.primitive is cpu_only_p or bool(kernel_of(operation.primitive.name))


# Up to so many points a region saves as JAX would: over pairs, with other sums, and without sums.
_FEW_PAIRS, _FEW_TERMS, _FEW_POINTS = 16, 256, 2048


def worth_saving(
    region: Region, sizes: Sequence[Any], moving: Sequence[int]
) -> Callable[[Operation], bool]:
    """The test of whether the forward pass saves an operation's results for the backward one."""
    if not region.has_sums:
        return _is_slow if count(sizes) <= _FEW_POINTS else is_call
    expands = all(map(region.is_summed, region.operands))
    if count(sizes) <= (_FEW_PAIRS if expands else _FEW_TERMS):
        return _is_slow
    # A later vmap may make pairs of any box, so it is stored only if a tangent is as large anyway.
    return _never if all(region.is_summed(region.operands[i]) for i in moving) else _is_special


def _is_special(operation: Operation) -> bool:
    kernel = kernel_of(operation.primitive.name)
    return kernel is not None and kernel.is_special


def _is_slow(operation: Operation) -> bool:
    name = _name_of(operation)
    return bool(operation.inputs) and (name in ("div", "sqrt", "abs") or not is_arithmetic(name))


def _never(_: Operation) -> bool:
    return False
