"""Checks what nvcc made of the kernels, with no GPU.

    python tools/check_cuda_code.py BUILD_DIR LOG

BUILD_DIR is a CMake build configured with -DJAXCOMPLEX_CUDA_REPORT=ON, and LOG holds its output.
"""

import re
import sys
from pathlib import Path

# Only arithmetic with an explicit rounding mode is safe from being fused by ptxas.
INEXACT = re.compile(r"\b[a-z0-9.]+\.(approx|ftz|full)\b[a-z0-9.]*|\b(add|sub|mul|mad)\.f(32|64)\b")


def inexact_instructions(ptx: str) -> list[str]:
    return [f"inexact instruction {name}" for name in {m[0] for m in INEXACT.finditer(ptx)}]


def hot_kernel_faults(ptx: str, log: str) -> list[str]:
    hot = dict(re.findall(r"\.entry (\w*hot_kernel\w+)(.*?)\n}\n", ptx, re.DOTALL))
    total = dict(re.findall(r"\.entry (\w*total_kernel\w+)(.*?)\n}\n", ptx, re.DOTALL))
    single = [name for name in hot if re.search(r"EfLi\dE", name)]  # <..., float, slopes>
    found = []
    if not (single and total) or 2 * len(single) != len(hot):
        found.append("the hot kernels were not found in the PTX")
    found += [f"{name} uses double" for name in single if ".f64" in hot[name]]
    hot |= total  # which compute both dtypes in double
    found += [f"{name} makes a call" for name, body in hot.items() if re.search(r"\bcall\b", body)]

    frames = re.findall(r"Function properties for (\w*_kernel\w+)\n\s*(.*)", log)
    frames = [(name, frame) for name, frame in frames if name in hot]
    if {name for name, _ in frames} != hot.keys():
        found.append("the build log lacks ptxas's report")
    found += [f"{name}: {frame}" for name, frame in frames if re.search(r"[1-9]", frame)]
    return found


def main() -> int:
    build, log = Path(sys.argv[1]), Path(sys.argv[2]).read_text()
    names = ("hot", "cold", "total", "batched")
    ptx = "".join((build / f"{name}.ptx").read_text() for name in names)
    found = inexact_instructions(ptx) + hot_kernel_faults(ptx, log)
    print("\n".join(found) or "CUDA code: exact arithmetic only, and no spills on hot paths")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
