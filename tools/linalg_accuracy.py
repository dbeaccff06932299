"""Prints the table in docs/linalg.md: the worst errors of jaxcomplex.linalg and of LAPACK or SciPy.

python tools/linalg_accuracy.py [--count 40] [--sizes 2 4 ...] [--by-size] [function ...]
"""

import argparse
import sys
from pathlib import Path

import jax
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from matrix_cases import CLASSES, FUNCTIONS, LITERATURE, family, matrices, worst_errors


def cell(pairs: list[np.ndarray]) -> str:
    return "{:.2g} / {:.2g}".format(*np.max(pairs, axis=0)).replace("e+0", "e").replace("e+", "e")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("functions", nargs="*", default=FUNCTIONS)
    parser.add_argument("--count", type=int, default=40, help="of matrices, in each class and size")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2, 3, 4, 8, 16])
    parser.add_argument("--by-size", action="store_true", help="give each size its own row")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)

    print("| Function | dtype |", " | ".join(kind.capitalize() for kind in CLASSES), "|")
    print("|---" * (2 + len(CLASSES)) + "|")
    for function in options.functions:
        for dtype in ("complex64", "complex128"):
            for sizes in [[n] for n in options.sizes] if options.by_size else [options.sizes]:
                batches = [
                    [matrices(function, x, n, dtype, options.count) for n in sizes] for x in CLASSES
                ]
                cells = [cell([worst_errors(function, a) for a in own]) for own in batches]
                name = f"`{function}`" + f", {sizes[0]}" * options.by_size
                print(f"| {name} | {dtype} |", " | ".join(cells), "|", flush=True)
    if "expm" in options.functions:
        print("\n| Matrix | complex64 | complex128 |\n|---|---|---|")
        for name, a in LITERATURE.items():
            cells = [cell([worst_errors("expm", family(a, x))]) for x in "FD"]
            print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
