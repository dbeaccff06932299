"""Writes xla_kernels/math/arithmetic/coefficients.h: `python tools/coefficients.py`. Needs mpmath.

Each polynomial gets the fewest terms that meet its tolerance, in units of u = 2**-precision. It is
a least-squares fit at Chebyshev nodes, which is close to minimax. Coefficients are rounded one at
a time and the rest refitted, so that later ones absorb the rounding of earlier ones.
"""

import itertools
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 400
PRECISIONS = {"float": 24, "double": 53}
HEADER = Path(__file__).parent.parent / "xla_kernels/math/arithmetic/coefficients.h"


@dataclass
class Fit:
    name: str
    formula: str
    function: Callable[[mpf], mpf]
    interval: tuple[float, float]
    exact_terms: tuple[float, ...]  # leading Taylor coefficients, kept as they are
    double_words: int  # how many leading coefficients are stored and used as hi + lo
    tolerance: float


def of_square(function: Callable[[mpf], mpf]) -> Callable[[mpf], mpf]:
    return lambda v: function(mp.sqrt(v))


EXPM1 = ("expm1(r) / r", lambda r: mp.expm1(r) / r, (-0.3468, 0.3468), (1, 0.5))
SINE = ("sin(r) / r, in r^2", of_square(mp.sinc), (0, 0.795**2), (1,))
VERSINE = (
    "(1 - cos(r)) / r^2, in r^2",
    of_square(lambda r: mp.sinc(r / 2) ** 2 / 2),
    SINE[2],
    (0.5,),
)
SINH = ("sinh(r) / r, in r^2", of_square(lambda r: mp.sinh(r) / r), (0, 0.3468**2), (1,))
COSH = ("cosh(r), in r^2", of_square(mp.cosh), SINH[2], (1, 0.5))
ATANH = ("atanh(s) / s, in s^2", of_square(lambda s: mp.atanh(s) / s), (0, 0.2007**2), (1,))
ATAN = ("atan(t) / t, in t^2", of_square(lambda t: mp.atan(t) / t), (0, 0.2501**2), (1,))

FITS = [
    Fit("Expm1", *EXPM1, 2, 0.04),
    Fit("Expm1High", *EXPM1, 3, 0.004),
    Fit("Sine", *SINE, 1, 0.04),
    Fit("SineHigh", *SINE, 2, 0.004),
    Fit("Versine", *VERSINE, 1, 0.04),
    Fit("VersineHigh", *VERSINE, 2, 0.004),
    Fit("Sinh", *SINH, 1, 0.02),
    Fit("Cosh", *COSH, 2, 0.01),
    Fit("Atanh", *ATANH, 1, 0.11),
    Fit("AtanhHigh", *ATANH, 2, 0.0005),
    Fit("Atan", *ATAN, 1, 0.11),
    Fit("AtanHigh", *ATAN, 2, 0.0005),
]

# Taylor series for complex arguments: name, formula, nth coefficient, radius, double words.
SERIES = [
    ("ExprelSeries", "exprel(z)", lambda n: 1 / mp.factorial(n + 1), 1 / 8, 0),
    ("ExprelSlopeSeries", "exprel'(z)", lambda n: (n + 1) / mp.factorial(n + 2), 1 / 8, 0),
    ("SincSeries", "sinc(z), in z^2", lambda n: sinc_term(n), 1 / 16, 0),
    (
        "SincSlopeSeries",
        "sinc'(z) / z, in z^2",
        lambda n: (2 * n + 2) * sinc_term(n + 1),
        1 / 16,
        1,
    ),
]

CONSTANTS = {
    "HalfPi": mp.pi / 2,
    "TwoOverPi": 2 / mp.pi,
    "OneOverPi": 1 / mp.pi,
    "Ln2": mp.ln2,
    "Log2E": 1 / mp.ln2,
    "Log10E": 1 / mp.ln10,
    "AtanHalf": mp.atan(0.5),
}


def sinc_term(n: int) -> mpf:
    return (-(mp.pi**2)) ** n / mp.factorial(2 * n + 1)


def split(value: mpf, precision: int, count: int) -> list[mpf]:
    words = []
    for _ in range(count):
        rest = value - sum(words)
        with mp.workprec(precision):
            words.append(+rest)
    return words


def short_turns(precision: int) -> list[mpf]:
    """Sums of these words below 4 are exact, and one product gives any such sum's low word."""
    step = mpf(2) ** (2 - precision)
    eighth, half = mp.pi / 4 / step, mp.atan(0.5) / step

    def miss(count: mpf) -> mpf:
        return abs(count * half / eighth - mp.nint(count * half / eighth))

    count = min((mp.nint(eighth) + k for k in range(-1000, 1000)), key=miss)
    words = [count * step, mp.nint(count * half / eighth) * step]
    words += split(eighth / count - 1, precision, 1)
    return words + split(mp.atan(0.5) - words[1] * (1 + words[2]), precision, 1)


def nodes(interval: tuple[float, float], count: int) -> list[mpf]:
    low, high = map(mpf, interval)
    return [low + (high - low) * mp.cospi((i + 0.5) / (2 * count)) ** 2 for i in range(count)]


def fit_terms(fit: Fit, precision: int, count: int) -> list[mpf]:
    points = [(v, fit.function(v)) for v in nodes(fit.interval, 40)]
    terms = [mpf(term) for term in fit.exact_terms]
    for n in range(len(terms), count):
        matrix = mp.matrix([[v**k / f for k in range(n, count)] for v, f in points])
        residual = mp.matrix([1 - mp.polyval(terms[::-1], v) / f for v, f in points])
        best = mp.lu_solve(matrix, residual)[0]
        terms.append(sum(split(best, precision, 2 if n < fit.double_words else 1)))
    return terms


def shortest_fit(fit: Fit, precision: int) -> tuple[list[mpf], mpf]:
    points = [(v, fit.function(v)) for v in nodes(fit.interval, 500)]
    for count in range(3, 16):
        terms = fit_terms(fit, precision, count)
        error = max(abs(mp.polyval(terms[::-1], v) / f - 1) for v, f in points) * 2**precision
        if error <= fit.tolerance:
            return terms, error
    raise ValueError(f"{fit.name} needs more double words to meet its tolerance")


def array(name: str, kind: str, values: list[mpf]) -> str:
    literals = [float(v).hex().split("p") for v in values]
    suffix = "f" if kind == "float" else ""
    body = ", ".join(
        f"{digits.rstrip('0').rstrip('.')}p{power}{suffix}" for digits, power in literals
    )
    return wrap(f"static constexpr {kind} {name}[] = {{{body}}};")


def wrap(line: str) -> str:
    return textwrap.fill(
        line, 100, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
    )


def polynomial(kind: str, terms: list[mpf], double_words: int) -> str:
    words = [split(term, PRECISIONS[kind], 2) for term in terms]
    lows = [
        lo if n < double_words else 0 for n, (_, lo) in enumerate(words[: max(1, double_words)])
    ]
    counts = f"  static constexpr int kTerms = {len(terms)}, kDoubleWords = {double_words};"
    return "\n".join(
        [counts, array("kHi", kind, [hi for hi, _ in words]), array("kLo", kind, lows)]
    )


def table(name: str, comment: str, bodies: dict[str, str]) -> str:
    structs = (
        f"template <> struct {name}<{kind}> {{\n{body}\n}};" for kind, body in bodies.items()
    )
    return "\n".join([f"// {comment}", f"template <class T> struct {name};", *structs])


def tables() -> Iterator[str]:
    for name, value in CONSTANTS.items():
        bodies = {kind: array("kWords", kind, split(value, p, 4)) for kind, p in PRECISIONS.items()}
        yield table(name, mp.nstr(value, 20), bodies)
    yield table(
        "ShortTurns",
        "pi/4 and atan(1/2) in multiples of 4u, the fraction that both lack, and what is left",
        {kind: array("kWords", kind, short_turns(p)) for kind, p in PRECISIONS.items()},
    )
    for fit in FITS:
        fitted = {kind: shortest_fit(fit, p) for kind, p in PRECISIONS.items()}
        errors = " and ".join(f"{mp.nstr(error, 2)}u" for _, error in fitted.values())
        bodies = {kind: polynomial(kind, fitted[kind][0], fit.double_words) for kind in fitted}
        yield table(f"{fit.name}Fit", f"{fit.formula}; relative error {errors}", bodies)
    for name, formula, term, radius, double_words in SERIES:
        for kind, p in PRECISIONS.items():
            negligible = abs(term(0)) / 2 ** (p + 4)
            count = next(n for n in itertools.count() if abs(term(n)) * radius**n < negligible)
            bodies[kind] = polynomial(kind, [term(n) for n in range(count)], double_words)
        yield table(name, f"{formula}, up to {radius}", bodies)
    with mp.workprec(1400):
        rows = [2 / mp.pi * 2 ** (32 * row) / 4 for row in range(32)]
        words = [word for x in rows for word in split(4 * (x - mp.nint(x)), 53, 4)]
    entries = array("kEntries", "double", words).replace(
        "double kEntries[]", "TableOf<double, 128> kEntries"
    )
    yield table(
        "TurnWords", "Four words of 2^(32 row) 2/pi modulo 4, for each row", {"double": entries}
    )


def header() -> str:
    preamble = (
        "// Written by tools/coefficients.py. u is 2^-24 for float and 2^-53 for double.\n"
        "// clang-format off\n#pragma once\n\nnamespace jaxcomplex {\n\n"
        "template <class T, int kSize>\nstruct TableOf {\n  T at[kSize];\n};"
    )
    return "\n\n".join([preamble, *tables(), "}  // namespace jaxcomplex\n"])


if __name__ == "__main__":
    HEADER.write_text(header())
