"""What each elementwise kernel takes and gives, as the library itself reports it."""

import ctypes
from typing import NamedTuple

from jaxcomplex._runtime.library import cpu_library
from jaxcomplex._runtime.targets import ELEMENTWISE_TARGETS

COMPLEX, REAL = "c", "r"  # the other kinds of xla_kernels/math/signature.h are 32-bit integers


class Kernel(NamedTuple):
    """A custom call. `operands` and `values` have a letter for each one's kind."""

    target: str
    operands: str
    values: str
    slopes: int
    cost: float = 0  # from its op's definition


class _Signature(ctypes.Structure):
    _fields_ = (
        ("operands", ctypes.c_int),
        ("values", ctypes.c_int),
        ("slopes", ctypes.c_int),
        ("operand_kinds", ctypes.c_char * 4),
        ("value_kinds", ctypes.c_char * 4),
    )


def kernel_named(name: str) -> Kernel:
    """The row of that name in xla_kernels/elementwise/op_table.h."""
    target = f"jaxcomplex_{name}"
    prototype = ctypes.CFUNCTYPE(ctypes.POINTER(_Signature), ctypes.c_int)
    signature_of = prototype(("jaxcomplex_elementwise_signature", cpu_library))
    row = signature_of(ELEMENTWISE_TARGETS.index(target)).contents
    operands, values = row.operand_kinds[: row.operands], row.value_kinds[: row.values]
    return Kernel(target, operands.decode(), values.decode(), row.slopes)


_BY_PRIMITIVE: dict[str, Kernel] = {}


def record_kernel(primitive_name: str, kernel: Kernel) -> None:
    if kernel.target in ELEMENTWISE_TARGETS:
        _BY_PRIMITIVE[primitive_name] = kernel


def kernel_of(primitive_name: str) -> Kernel | None:
    """The kernel that either of an op's primitives calls, or None for any other primitive."""
    return _BY_PRIMITIVE.get(primitive_name)
