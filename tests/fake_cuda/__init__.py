"""Runs the CUDA handlers on the host, against fakes of CUDA, cuBLAS and XLA's GPU runtime.

The fakes check their arguments, and fail the call if it breaks one of NVIDIA's rules. They do
not show what nvcc makes of the kernels, nor anything about timing or threads that run at once.
"""

import ctypes
import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax
from jax.extend.mlir import ir

from fake_cuda.build import build_library
from jaxcomplex._runtime import blas, library

# Each custom call's name, and the address of the handler to run for it.
Handlers = dict[str, int]


class Settings(ctypes.Structure):
    """As in device.h."""

    DEFAULTS = (
        ("overlapping_operand", -1),
        ("overlapped_result", 0),
        ("shift", 0),
        ("launch_status", 0),
        ("copy_status", 0),
        ("driver_version", 13000),
        ("compute_capability", 90),
        ("out_of_memory", 0),
    )
    _fields_ = tuple((name, ctypes.c_int64) for name, _ in DEFAULTS)


class _Target(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("handler", ctypes.c_void_p))


def read_handlers(source: ctypes.CDLL, entry_point: str, *arguments: Any) -> Handlers:
    function = source[entry_point]
    function.restype = ctypes.POINTER(_Target)
    rows = itertools.takewhile(lambda row: row.name, function(*arguments))
    return {row.name.decode(): row.handler for row in rows}


def _handlers_of(source: ctypes.CDLL) -> Handlers:
    kinds = ("elementwise", "product", "batched")
    tables = (read_handlers(source, f"jaxcomplex_{kind}_targets") for kind in kinds)
    return functools.reduce(dict.__or__, tables)


@functools.cache
def _load() -> tuple[ctypes.CDLL, list[str]]:
    """The library, and the custom call that each trampoline serves."""
    path = build_library()
    loaded = ctypes.CDLL(str(path))
    loaded.jaxcomplex_set_cublas_name(bytes(path))
    loaded.fake_cuda_connect.argtypes = (ctypes.c_size_t, ctypes.c_void_p)
    loaded.fake_cuda_connect.restype = ctypes.CFUNCTYPE(None)
    handlers = _handlers_of(loaded)
    for slot, (name, handler) in enumerate(handlers.items()):
        trampoline = jax.ffi.pycapsule(loaded.fake_cuda_connect(slot, handler))
        jax.ffi.register_ffi_target(f"fake_cuda_{name}", trampoline, platform="cpu")
    blas.load_blas()
    return loaded, list(handlers)


def cuda() -> Handlers:
    return _handlers_of(_load()[0])


def cpu() -> Handlers:
    """The installed CPU handlers, which can then be given overlapping buffers too."""
    return _handlers_of(library.cpu_library)


def limited_products(
    routines: Any = None, *, tile: int = 2**20, integer: int = 2**30 - 1, one_by_one: int = 2**60
) -> Callable[[], Handlers]:
    """Products that all go to BLAS under these limits: to cuBLAS, or to a table of `routines`."""
    limits = (ctypes.c_int64 * 3)(tile, integer, one_by_one)
    return lambda: cuda() | read_handlers(_load()[0], "fake_cuda_limited_targets", limits, routines)


def _redirect(operation: ir.Operation) -> int:
    """Sends jaxcomplex's custom calls within an operation to the trampolines, and counts them."""
    if "call_target_name" in operation.attributes:
        name = ir.StringAttr(operation.attributes["call_target_name"]).value
        if name.startswith("jaxcomplex_"):
            target = ir.StringAttr.get(f"fake_cuda_{name}", operation.context)
            operation.attributes["call_target_name"] = target
            return 1
    blocks = (block for region in operation.regions for block in region)
    return sum(_redirect(inner.operation) for block in blocks for inner in block)


class Program:
    """`function(*arguments)`, compiled so that its custom calls run on the fake CUDA."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        _load()
        self._arguments = jax.device_put(arguments)
        # A new function, so that the edited module is one that JAX's caches give to nobody else.
        lowered = jax.jit(lambda *xs: function(*xs)).lower(*self._arguments)
        module: Any = lowered.compiler_ir()
        assert _redirect(module.operation), "the function calls no kernel"
        self._compiled = lowered.compile()

    def run(self, handlers: Callable[[], Handlers] = cuda, **settings: int) -> Any:
        loaded, names = _load()
        chosen = handlers()
        for slot, name in enumerate(names):
            loaded.fake_cuda_connect(slot, chosen[name])
        assert settings.keys() <= dict(Settings.DEFAULTS).keys()
        for name, default in Settings.DEFAULTS:
            setattr(
                Settings.in_dll(loaded, "fake_cuda_settings"), name, settings.get(name, default)
            )
        return jax.device_get(self._compiled(*self._arguments))
