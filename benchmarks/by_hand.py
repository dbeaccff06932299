"""Compiles by_hand.cc for the instruction set that jaxcomplex is using, and calls its loops."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from jaxcomplex._runtime.library import active_instruction_set

_SOURCE = Path(__file__).with_suffix(".cc")
_FLAGS = "-std=c++17 -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math -fopenmp"
_TARGETS = {
    "avx512": "-mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mprefer-vector-width=512",
    "avx2": "-mavx2 -mfma",
}


@functools.cache
def _library() -> ctypes.CDLL:
    flags = f"{_FLAGS} {_TARGETS.get(active_instruction_set(), '')} -shared -fPIC".split()
    with tempfile.NamedTemporaryFile(suffix=".so") as file:
        subprocess.run(
            ["c++", *flags, "-I", _SOURCE.parents[1], _SOURCE, "-o", file.name], check=True
        )
        return ctypes.CDLL(file.name)


def by_hand(name: str, arguments: Sequence[Any]) -> Callable[[], np.ndarray]:
    """The loop for one of pair_sums.py's sums. It gets its arrays laid out as suits it best."""
    rows, columns, weights, *wavenumber = map(np.asarray, arguments)
    assert len(columns) % 32 == 0, "the loops need a multiple of 32 columns"
    planes = [
        np.ascontiguousarray([x.real, x.imag] if np.iscomplexobj(x) else x.T)
        for x in (rows, columns, weights)
    ]
    loop, sums = _library()[weights.dtype.name], np.empty(len(rows), weights.dtype)
    k = ctypes.c_double(sum(wavenumber))

    def run() -> np.ndarray:
        loop(ord(name[0]), len(rows), len(columns), *(x.ctypes for x in planes), k, sums.ctypes)
        return sums

    return run
