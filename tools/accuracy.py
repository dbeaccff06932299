"""Prints the table of docs/accuracy.md: the worst errors found against mpmath, in ULP.

    python tools/accuracy.py [--points 100000] [op ...]

mpmath is too slow for millions of points, so a wider type picks the suspects: complex128 for
complex64, and NumPy's long double for complex128. mpmath judges those, and a random sample.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from op_table import BY_NAME, DTYPES
from reference import kernel_results, slope_errors, value_errors
from regions import REGIONS, operands

SUSPECTS = 40
RANDOM_POINTS = 800


def log1p(z: Any) -> Any:
    near_zero = np.log1p(z.real * (2 + z.real) + z.imag**2) / 2 + 1j * np.angle(1 + z)
    return np.where(np.abs(z) < 0.5, near_zero, np.log(1 + z))


IN_LONG_DOUBLE: dict[str, Callable[..., Any]] = {
    "log1p": log1p,
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "complex": lambda x, y: x + 1j * y,
    "polar": lambda r, t: r * np.exp(1j * t),
    "cis": lambda t: np.exp(1j * t),
    "abs2": lambda z: z.real**2 + z.imag**2,
    "log_cosh": lambda z: log1p(2 * np.sinh(z / 2) ** 2),
    "exprel": lambda z: np.expm1(z) / z,
    "sinc": lambda z: np.sin(np.arccos(np.longdouble(-1)) * z) / (np.arccos(np.longdouble(-1)) * z),
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: log1p(np.exp(z)),
    "logaddexp": lambda z, w: np.log(np.exp(z) + np.exp(w)),
}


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
    samples = [operands(op, region, dtype, points, seed=1) for region in REGIONS]
    columns = [np.concatenate(column) for column in zip(*samples, strict=True)]
    results = kernel_results(op, *columns)
    if dtype == np.complex64:
        wider = kernel_results(op, *(x.astype(np.promote_types(x.dtype, float)) for x in columns))
    else:
        function = IN_LONG_DOUBLE.get(op.name) or getattr(np, op.name)
        wider = [function(*(x.astype(np.promote_types(x.dtype, np.longdouble)) for x in columns))]
    picks = [
        suspects(got, wide, op.in_norm or i > 0)
        for i, (got, wide) in enumerate(zip(results, wider, strict=False))
    ]
    picks.append(np.random.default_rng(0).integers(len(columns[0]), size=RANDOM_POINTS))
    judged = [x[np.concatenate(picks)] for x in columns]
    errors = [value_errors(op, *judged), slope_errors(op, *judged)]
    return [(e.max(), [x[e.argmax()].item() for x in judged]) for e in errors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", default=list(BY_NAME))
    parser.add_argument("--points", type=int, default=100_000, help="in each hazard region")
    parser.add_argument("--where", action="store_true", help="also print the worst inputs")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    np.seterr(all="ignore")

    print("| Op | Value, complex64 | complex128 | Derivative, complex64 | complex128 |")
    print("|---|---|---|---|---|")
    for name in options.ops:
        single, double = (worst_errors(BY_NAME[name], dtype, options.points) for dtype in DTYPES)
        worst = [single[0], double[0], single[1], double[1]]
        cells = [
            f"{error:.2f} at {point}" if options.where else f"{error:.2f}" for error, point in worst
        ]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
