"""Prints each op's worst errors found against mpmath, in ULP.

    python tools/accuracy.py [--points 100000] [op ...]

mpmath is too slow for millions of points, so a wider type picks the suspects: complex128 for
complex64, and NumPy's long double for complex128. mpmath judges those, and a random sample.
"""

import argparse
import sys
import textwrap
from pathlib import Path
from typing import Any

import jax
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from op_table import BY_NAME, DTYPES
from reference import kernel_results, slope_errors, value_errors
from zones import ZONES, operands

SUSPECTS = 40
RANDOM_POINTS = 800


def suspects(got: np.ndarray, wider: np.ndarray, in_norm: bool) -> np.ndarray:
    def ulps(difference: Any, size: Any) -> Any:
        return np.abs(difference) / np.spacing(np.abs(size).astype(got.real.dtype))

    gap = got - wider
    errors = (
        ulps(gap, wider)
        if in_norm
        else np.fmax(ulps(gap.real, wider.real), ulps(gap.imag, wider.imag))
    )
    # A large gap is usually the wider type's own cancellation, so each size gets its own quota.
    picks = []
    for low, high in ((0.5, 0.6), (0.6, 0.7), (0.7, 0.8), (0.8, 1), (1, 2), (2, 16), (16, np.inf)):
        band = np.flatnonzero((errors > low) & (errors <= high))
        picks.append(band[np.argsort(errors[band])[-SUSPECTS:]])
    return np.concatenate([*picks, np.flatnonzero(np.isnan(got))[:SUSPECTS]])


def worst_errors(op: Any, dtype: type, points: int) -> list[tuple[float, list[Any]]]:
    samples = [operands(op, zone, dtype, points, seed=1) for zone in ZONES]
    columns = [np.concatenate(column) for column in zip(*samples, strict=True)]
    results = kernel_results(op, *columns)
    if dtype == np.complex64:
        wider = kernel_results(op, *(x.astype(np.promote_types(x.dtype, float)) for x in columns))
    else:
        function = op.wider or op.written_in(np)
        wider = [function(*(x.astype(np.promote_types(x.dtype, np.longdouble)) for x in columns))]
    picks = [
        suspects(got, wide, op.bound.ulps > 1 or i > 0)
        for i, (got, wide) in enumerate(zip(results, wider, strict=False))
    ]
    picks.append(np.random.default_rng(0).integers(len(columns[0]), size=RANDOM_POINTS))
    judged = [x[np.concatenate(picks)] for x in columns]
    errors = [value_errors(op, *judged), slope_errors(op, *judged)]
    return [(e.max(), [x[e.argmax()] for x in judged]) for e in errors]


def comment(name: str, dtype: type, error: float, point: list[Any]) -> str:
    numbers = ", ".join(str(x).strip("()") for x in point)
    text = f"Worst of {name} in {dtype.__name__}: {error:.2f} at {numbers}"
    return textwrap.fill(
        text, 100, initial_indent="// ", subsequent_indent="//     ", break_on_hyphens=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", default=list(BY_NAME))
    parser.add_argument("--points", type=int, default=100_000, help="in each hazard zone")
    parser.add_argument("--where", action="store_true", help="also print the kernels' comments")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    np.seterr(all="ignore")

    print("| Op | Value, complex64 | complex128 | Derivative, complex64 | complex128 |")
    print("|---|---|---|---|---|")
    for name in options.ops:
        single, double = (worst_errors(BY_NAME[name], dtype, options.points) for dtype in DTYPES)
        worst = [single[0], double[0], single[1], double[1]]
        print(f"| `{name}` | {' | '.join(f'{error:.2f}' for error, _ in worst)} |", flush=True)
        if options.where:
            for dtype, (error, point) in zip(DTYPES, worst, strict=False):
                print(comment(name, dtype, error, point))


if __name__ == "__main__":
    main()
