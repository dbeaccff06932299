"""Compiles the CUDA sources and the fakes into one library for the host."""

import functools
import runpy
from pathlib import Path

import native_build
from native_build import ROOT

HERE = Path(__file__).parent


@functools.cache
def build_library() -> Path:
    lists = runpy.run_path(str(ROOT / "xla_kernels/sources.bzl"))
    patterns = lists["CUDA_SOURCES"] + lists["CUBLAS_SOURCES"]
    sources = sorted(path for x in patterns for path in ROOT.glob(f"xla_kernels/{x}"))
    # As one unit, the handlers instantiate XLA's templates only once.
    handlers = [path for path in sources if path.suffix == ".cc"]
    groups = [handlers, *([path] for path in sources if path not in handlers)]
    groups += [[path] for path in sorted(HERE.glob("*.cc"))]
    return native_build.build_library(list(map(_unit, groups)))


def _unit(paths: list[Path]) -> list[str]:
    # The fakes' own loops are quick to optimise, unlike the kernels and XLA's templates.
    is_plain = paths[0].parent == HERE and "xla_kernels/" not in paths[0].read_text()
    *included, last = (str(path.relative_to(ROOT)) for path in paths)
    flags = ["-O2" if is_plain else "-O0", "-DJAXCOMPLEX_LANES_SCALAR", "-Itests/fake_cuda/include"]
    return [*flags, *(f"--include={path}" for path in included), "-x", "c++", last]
