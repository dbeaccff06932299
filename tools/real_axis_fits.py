"""Chebyshev series in t from -1 to 1, for the special functions' formulas on the real axis."""

import functools
from collections.abc import Callable, Iterator

from mpmath import mp, mpf

NODES = 80


def chebyshev_series(function: Callable[[mpf], mpf]) -> list[mpf]:
    turns = [mpf(2 * j + 1) / (2 * NODES) for j in range(NODES)]
    values = [function(mp.cospi(turn)) for turn in turns]
    sums = (mp.fdot(values, [mp.cospi(n * turn) for turn in turns]) for n in range(NODES))
    return [x * (2 if n else 1) / NODES for n, x in enumerate(sums)]


def _erfcx(order: int, t: mpf) -> mpf:
    x = 4 * (1 + t) / (1 - t)
    value = mp.exp(x * x) * mp.erfc(x)
    return (2 * x * value - 2 / mp.sqrt(mp.pi) if order else value) * (x + 4) ** (order + 1)


def _dawson(order: int, t: mpf) -> mpf:
    square = 24 * (1 + t) / (1 - t)
    ratio = mp.hyp1f1(1, 1.5, -square)
    return (1 - 2 * square * ratio if order else ratio) * (2 * square + 1)


def _hankel(order: int, part: Callable[..., mpf], t: mpf) -> mpf:
    x = 8 / (t + 1)
    return part(mp.hankel1(order, x) * mp.sqrt(x) / mp.expj(x))


def _modified(letter: str, is_gap: bool, t: mpf) -> mpf:
    x = 16 / (t + 1) if letter == "I" else 4 / (t + 1) ** 2
    function, rate = (mp.besseli, -1) if letter == "I" else (mp.besselk, 1)
    value = x * (function(1, x) - function(0, x)) if is_gap else function(0, x)
    return value * mp.sqrt(x) * mp.exp(rate * x)


def fits() -> Iterator[tuple[str, str, Callable[[mpf], mpf], float]]:
    """Name, formula, function, and the size against which an error counts."""
    for order, (slope, mark) in enumerate([("", ""), ("Slope", "'")]):
        formula = f"erfcx{mark}(x) (x + 4)^{order + 1}, in (x - 4) / (x + 4)"
        yield f"Erfcx{slope}Fit", formula, functools.partial(_erfcx, order), 0.56 * (1 + order)
        formula = f"dawsn{mark}(x) (2x^2 + 1){'' if order else ' / x'}, in (x^2 - 24) / (x^2 + 24)"
        yield f"Dawson{slope}Fit", formula, functools.partial(_dawson, order), 1
        for name, part in (("Re", mp.re), ("Im", mp.im)):
            formula = f"{name} H{order}(x) sqrt(x) exp(-ix), in 8 / x - 1"
            yield f"Hankel{order}{name}Fit", formula, functools.partial(_hankel, order, part), 1
    for letter, rest in (("I", "exp(-x), in 16 / x - 1"), ("K", "exp(x), in 2 / sqrt(x) - 1")):
        own, gap = (functools.partial(_modified, letter, is_gap) for is_gap in (False, True))
        yield f"{letter}0Fit", f"{letter}0(x) sqrt(x) {rest}", own, own(mpf(0))
        yield (
            f"{letter}GapFit",
            f"({letter}1(x) - {letter}0(x)) x^1.5 {rest}",
            gap,
            abs(gap(mpf(0))),
        )
