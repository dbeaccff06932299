"""Registers every custom call with XLA."""

import ctypes
import itertools
from typing import Any

import jax

from jaxcomplex._runtime import blas
from jaxcomplex._runtime.library import cpu_library, cuda_library


class _Target(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("handler", ctypes.c_void_p))


def read_targets(library: ctypes.CDLL | None, kind: str) -> dict[str, Any]:
    """A library's handlers of one kind, by name; none if those were not built."""
    entry_point = f"jaxcomplex_{kind}_targets"
    if library is None or not hasattr(library, entry_point):
        return {}
    table = ctypes.CFUNCTYPE(ctypes.POINTER(_Target))((entry_point, library))()
    rows = itertools.takewhile(lambda row: row.name, table)
    return {
        row.name.decode(): jax.ffi.pycapsule(ctypes.CFUNCTYPE(None)(row.handler)) for row in rows
    }


def _register(kind: str, **cpu_stages: Any) -> list[str]:
    on_cpu = read_targets(cpu_library, kind)
    for name, execute in on_cpu.items():
        jax.ffi.register_ffi_target(name, {"execute": execute, **cpu_stages})
    for name, execute in read_targets(cuda_library, kind).items():
        jax.ffi.register_ffi_target(name, execute, platform="CUDA")
    return list(on_cpu)


PLATFORMS = ["cpu"] if cuda_library is None else ["cpu", "cuda"]

# One for each op, and last the one that takes any op, shapes that broadcast and any of the slopes.
ELEMENTWISE_TARGETS = _register("elementwise")
GENERAL_TARGET = ELEMENTWISE_TARGETS[-1]

# A deserialised program skips our lowering, so it is XLA's instantiate stage that loads BLAS.
cpu_library.jaxcomplex_set_blas_loader(blas.loader)
PRODUCT_TARGETS = _register(
    "product", instantiate=jax.ffi.pycapsule(cpu_library.jaxcomplex_instantiate_product)
)

BATCHED_TARGETS = _register("batched")
[REGION_TARGET] = _register("region")

for _name in (*ELEMENTWISE_TARGETS, *BATCHED_TARGETS, REGION_TARGET):
    jax.ffi.register_ffi_target_as_batch_partitionable(_name)

ALL_TARGETS = [*ELEMENTWISE_TARGETS, *PRODUCT_TARGETS, *BATCHED_TARGETS, REGION_TARGET]
