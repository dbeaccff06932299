"""Finds and loads the kernel libraries, and chooses the instruction set."""

import ctypes
import itertools
import os
import pkgutil
import sys
from pathlib import Path

# As in xla_kernels/runtime/version.cc.
VERSION = "0.3.0"

_HOW_TO_BUILD = (
    "Run `pip install .` in the root of the jaxcomplex checkout; it needs a C++17 compiler."
)


def load_library(stem: str) -> ctypes.CDLL | None:
    """The library of that name, or None if it was not built."""
    name = f"{stem}.dll" if sys.platform == "win32" else f"lib{stem}.so"
    # A source checkout shadows the installed package, which is the one that has the libraries.
    folders = pkgutil.extend_path([str(Path(__file__).parents[1])], "jaxcomplex")
    path = next((path for folder in folders if (path := Path(folder, name)).exists()), None)
    if path is None:
        return None
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(f"jaxcomplex cannot load {path}: {error}. {_HOW_TO_BUILD}") from error
    version = "0.1.0"  # which did not say
    if hasattr(library, "jaxcomplex_version"):
        version = ctypes.CFUNCTYPE(ctypes.c_char_p)(("jaxcomplex_version", library))().decode()
    if version != VERSION:
        raise ImportError(
            f"{path} belongs to jaxcomplex {version}, but this is {VERSION}. Delete it and build "
            f"again. {_HOW_TO_BUILD}"
        )
    return library


def _load_cpu_library() -> ctypes.CDLL:
    library = load_library("jaxcomplex_cpu")
    if library is None:
        raise ImportError(f"jaxcomplex's kernel library has not been built. {_HOW_TO_BUILD}")
    library.jaxcomplex_isa_name.restype = ctypes.c_char_p
    return library


cpu_library = _load_cpu_library()
cuda_library = load_library("jaxcomplex_cuda")


def instruction_sets() -> list[str]:
    """The instruction sets that this machine can run, the best last."""
    names = map(cpu_library.jaxcomplex_isa_name, itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


def active_instruction_set() -> str:
    return instruction_sets()[cpu_library.jaxcomplex_active_isa()]


def use_instruction_set(name: str) -> None:
    cpu_library.jaxcomplex_set_active_isa(instruction_sets().index(name))


if _forced := os.environ.get("JAXCOMPLEX_CPU", "").strip().lower():
    if _forced not in instruction_sets():
        raise ImportError(
            f"JAXCOMPLEX_CPU={_forced} names no instruction set that this machine can run. "
            f"Unset it, or choose one of: {', '.join(instruction_sets())}."
        )
    use_instruction_set(_forced)
