"""Kinds of complex input for the benchmarks."""

from collections.abc import Callable

import numpy as np

Parts = tuple[np.ndarray, np.ndarray]


def _gaussian_tail(x: np.ndarray, y: np.ndarray, tiny: float) -> Parts:
    """From 1 down through the subnormals to 0."""
    decay = tiny ** (np.linspace(0, 1.55, len(x)) ** 2)
    return x * decay, y * decay


# Standard normal parts, and the dtype's tiny factor -> the input's parts.
AWKWARD: dict[str, Callable[[np.ndarray, np.ndarray, float], Parts]] = {
    "tiny y": lambda x, y, tiny: (x, y * tiny),
    "tiny x": lambda x, y, tiny: (x * tiny, y),
    "1+tiny": lambda x, y, tiny: (np.ones_like(x), y * tiny),
    "tiny": lambda x, y, tiny: (x * tiny, y * tiny),
    "tail": _gaussian_tail,
    "huge x": lambda x, y, tiny: (x / tiny, y),
    "huge y": lambda x, y, tiny: (x, y / tiny),
    "huge": lambda x, y, tiny: (x / tiny, y / tiny),
    "x 1e6": lambda x, y, tiny: (x * 1e6, y),
    "y 1e6": lambda x, y, tiny: (x, y * 1e6),
    "y 1e11": lambda x, y, tiny: (x, y * 1e11),
    "NaN": lambda x, y, tiny: (x * np.nan, y * np.nan),
}
MIXED = ["tiny y", "tiny x", "tiny", "y 1e6", "NaN"]
KINDS = [*AWKWARD, "mixed"]


def draw(kind: str, dtype: type, count: int, seed: int) -> np.ndarray:
    """Any of KINDS, or "normal". Half of "mixed" is normal, and the rest is drawn from MIXED."""
    rng = np.random.default_rng(seed)
    if kind == "mixed":
        options = [draw(other, dtype, count, seed) for other in ["normal", *MIXED]]
        return np.choose(
            rng.integers(1, len(options), count) * rng.integers(2, size=count), options
        )
    x, y = rng.standard_normal((2, count))
    z = np.empty(count, dtype)
    tiny = 1e-20 if dtype == np.complex64 else 1e-170
    z.real, z.imag = (x, y) if kind == "normal" else AWKWARD[kind](x, y, tiny)
    return z
