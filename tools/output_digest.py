"""Prints the library in use and a digest of every op's results, to compare two builds."""

import hashlib
import sys
from pathlib import Path

import jax

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from op_table import DTYPES
from reference import bits, kernel_results
from special_table import ALL_OPS
from zones import hostile_operands

from jaxcomplex._runtime import library

jax.config.update("jax_enable_x64", True)
digest = hashlib.sha256()
for op in ALL_OPS:
    for dtype in DTYPES:
        for result in kernel_results(op, *hostile_operands(op, dtype, 500)):
            digest.update(bits(result).tobytes())
print(library.cpu_library._name, digest.hexdigest())
