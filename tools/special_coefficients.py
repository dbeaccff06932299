"""Writes the special functions' tables: `python tools/special_coefficients.py`. Needs mpmath.

Each number is stored as two doubles. A series gets the terms that bring it within u/32 of its first
one, for each precision's u, and is summed in double words until the rest is under 1% of that.
"""

import functools
import itertools
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bessel_fit import amplitude_fit
from coefficients import PRECISIONS, array, split, table
from mpmath import mp, mpf
from real_axis_fits import chebyshev_series, fits

HEADER = Path(__file__).parent.parent / "xla_kernels/math/special/shared/coefficients.h"

STEP = mpf(29) / 64  # of the trapezoidal rule in faddeeva.h
DIGAMMA_ZERO = mp.findroot(mp.digamma, 1.46)
HIGHEST_POLYGAMMA = 16

CONSTANTS = {
    "Pi": mp.pi,
    "OneOverRootPi": 1 / mp.sqrt(mp.pi),
    "HalfRootPi": mp.sqrt(mp.pi) / 2,
    "RootHalf": mp.sqrt(0.5),
    "TrapezoidFrequency": 2 * mp.pi / STEP,
    "HalfLogTwoPi": mp.log(2 * mp.pi) / 2,
    "DigammaZero": DIGAMMA_ZERO,
    "TwoE": 2 * mp.e,
    "MinusOneOverE": -1 / mp.e,
    "EulerGamma": mp.euler,
    "RootTwoOverPi": mp.sqrt(2 / mp.pi),
}


@functools.cache
def branch_term(n: int) -> mpf:
    """Of W in p = sqrt(2 (e z + 1)), by the recurrence of Corless et al. (1996)."""

    def products(k: int) -> mpf:
        return [2, -1][k] if k < 2 else sum(mu(j) * mu(k + 1 - j) for j in range(2, k))

    mu = branch_term
    if n < 2:
        return mpf(2 * n - 1)
    earlier = mu(n - 2) / 2 + mpf(products(n - 2)) / 4
    return (n - 1) * earlier / (n + 1) - mpf(products(n)) / 2 - mu(n - 1) / (n + 1)


def log_gamma_term(centre: int) -> Callable[[int], mpf]:
    return lambda n: mp.psi(n, centre) / mp.factorial(n + 1)


@functools.cache
def reciprocal_gamma_term(n: int) -> mpf:
    """Of 1 / gamma(1 + t), which is exp(-loggamma)."""
    lower = (mp.psi(k, 1) / mp.factorial(k) * reciprocal_gamma_term(n - 1 - k) for k in range(n))
    return -sum(lower) / n if n else mpf(1)


def bessel_term(sign: int, order: int, is_rest: bool) -> Callable[[int], mpf]:
    """Of J or I over x^order, in x^2. Or of the power series in Y or K (DLMF 10.8.1, 10.31.1)."""

    def term(n: int) -> mpf:
        own = mpf(sign) ** n / (4**n * 2**order * mp.factorial(n) * mp.factorial(n + order))
        weight = mp.log(2) + (mp.digamma(n + 1) + mp.digamma(n + order + 1)) / 2
        return own * weight if is_rest else own

    return term


BESSEL_SERIES = [
    (f"{letter}{n}{'Rest' * is_rest}Series", f"{what} / x^{n}, in x^2", term, radius)
    for n in (0, 1)
    for letter, what, sign, is_rest, radius in (
        ("J", f"J{n}(x)", -1, False, 16),
        ("I", f"I{n}(x)", 1, False, 64),
        ("Y", f"(log(x) J{n}(x) - {n} / x - pi Y{n}(x) / 2)", -1, True, 16),
        ("K", f"(log(x) I{n}(x) + {n} / x {'+-'[n]} K{n}(x))", 1, True, 1),
    )
    for term in [bessel_term(sign, n, is_rest)]
]

# Name, formula, nth coefficient, radius.
SERIES = [
    ("ExcessSeries", "expm1(r) / r", lambda n: 1 / mp.factorial(n + 1), 0.3468),
    ("SineSeries", "sin(r) / r, in r^2", lambda n: (-1) ** n / mp.factorial(2 * n + 1), 0.633),
    ("CosineSeries", "cos(r), in r^2", lambda n: (-1) ** n / mp.factorial(2 * n), 0.633),
    (
        "ErfSeries",
        "erf(z) / z, in z^2",
        lambda n: 2 / mp.sqrt(mp.pi) * (-1) ** n / mp.factorial(n) / (2 * n + 1),
        1,
    ),
    ("DawsonSeries", "dawsn(z) / z, in z^2", lambda n: (-2) ** n / mp.fac2(2 * n + 1), 1),
    ("LogGammaAtOne", "loggamma(1 + t) / t", log_gamma_term(1), 0.25),
    ("LogGammaAtTwo", "loggamma(2 + t) / t", log_gamma_term(2), 0.25),
    (
        "DigammaAtZero",
        "digamma(DigammaZero + t) / t",
        lambda n: mp.psi(n + 1, DIGAMMA_ZERO) / mp.factorial(n + 1),
        0.25,
    ),
    ("BranchSeries", "(1 + W) / p, in p", lambda n: branch_term(n + 1), 0.25),
    (
        "ReciprocalGammaEven",
        "the even part of 1 / gamma(1 - t), in t^2",
        lambda n: reciprocal_gamma_term(2 * n),
        0.25,
    ),
    (
        "ReciprocalGammaOdd",
        "its odd part over t, in t^2",
        lambda n: -reciprocal_gamma_term(2 * n + 1),
        0.25,
    ),
]

# These diverge, and are only corrections. Name, formula, nth coefficient, terms for each precision.
ASYMPTOTIC = [
    (
        "StirlingSeries",
        "z times Stirling's correction, in 1/z^2, for |z| >= 7",
        lambda n: mp.bernoulli(2 * n + 2) / ((2 * n + 2) * (2 * n + 1)),
        (5, 14),
    ),
    (
        "DigammaSeries",
        "z^2 (log z + 1/2z - digamma(1 + z)), in 1/z^2, for |z| >= 7",
        lambda n: mp.bernoulli(2 * n + 2) / (2 * n + 2),
        (6, 16),
    ),
]


def cotangent_derivatives() -> Iterator[mpf]:
    """With s = csc^2, the nth derivative of cot is s p(s) for odd n, and cot s p(s) for even n."""
    row = [0, 1]  # s p(s), less the sign
    for n in range(1, HIGHEST_POLYGAMMA + 1):
        padded = row[1:] + [0] * (HIGHEST_POLYGAMMA // 2 + 1 - len(row))
        yield from (c * mp.pi ** (n + 1) / mp.factorial(n) for c in padded)
        if n % 2:
            row = [2 * k * c for k, c in enumerate(row)]
        else:
            pairs = enumerate(zip([0, *row], [*row, 0], strict=True))
            row = [(2 * k - 1) * lower - 2 * k * own for k, (lower, own) in pairs]


def trapezoid_weight(m: int) -> mpf:
    return (2 if m else 1) * STEP / mp.pi * mp.exp(-((m * STEP / 2) ** 2))


LISTS = [
    ("OddReciprocals", "1 / (2n + 1)", [1 / mpf(2 * n + 1) for n in range(25)]),
    (
        "TrapezoidWeights",
        "of the nodes at plus and minus m half steps",
        [trapezoid_weight(m) for m in range(32)],
    ),
    ("TrapezoidSquares", "of m half steps", [(m * STEP / 2) ** 2 for m in range(32)]),
    (
        "BernoulliRatios",
        "B(2n) / (2n)!, from n = 1",
        [mp.bernoulli(2 * n) / mp.factorial(2 * n) for n in range(1, 19)],
    ),
    (
        "CotangentDerivatives",
        "for n = 1 to 16, 8 terms of a polynomial in csc^2, times pi^(n + 1) / n!",
        list(cotangent_derivatives()),
    ),
    ("EinTerms", "1 / (n n!), from n = 1", [1 / (n * mp.factorial(n)) for n in range(1, 129)]),
]


def literal(x: mpf) -> str:
    digits, power = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{power}"


def listed(name: str, comment: str, values: Sequence[mpf], **counts: int) -> str:
    pairs = ", ".join(f"{{{','.join(map(literal, split(x, 53, 2)))}}}" for x in values)
    lines = [f"// {comment}", f"struct {name} {{"]
    if counts:
        named = ", ".join(f"{name} = {count}" for name, count in counts.items())
        lines.append(f"  static constexpr int {named};")
    lines.append(f"  static constexpr Terms<{len(values)}> kTable = {{{{")
    lines += textwrap.wrap(
        pairs + "}};", 100, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False
    )
    return "\n".join([*lines, "};"])


def series(name: str, formula: str, term: Callable[[int], mpf], radius: float) -> str:
    def first_below(size: float) -> int:
        return next(n for n in itertools.count() if abs(term(n) / term(0)) * radius**n < size)

    counts = [first_below(2.0 ** -(p + 5)) for p in PRECISIONS.values()]
    return truncated(name, f"{formula}, up to {radius}", term, counts, first_below(0.01))


def fitted(name: str, formula: str, function: Callable[[mpf], mpf], size: float) -> str:
    terms = chebyshev_series(function)

    def first_below(share: float) -> int:
        return next(n for n in itertools.count() if sum(map(abs, terms[n:])) < share * size)

    counts = [first_below(2.0 ** -(p + 3)) for p in PRECISIONS.values()]
    return truncated(name, f"Chebyshev: {formula}", terms.__getitem__, counts, first_below(0.25))


def truncated(
    name: str, comment: str, term: Callable[[int], mpf], counts: Sequence[int], head: int = 0
) -> str:
    terms = list(map(term, range(counts[1])))
    return listed(name, comment, terms, kFloatTerms=counts[0], kTerms=counts[1], kDoubleWords=head)


def tables() -> Iterator[str]:
    for name, value in CONSTANTS.items():
        yield table(
            name, mp.nstr(value, 20), {"double": array("kWords", "double", split(value, 53, 3))}
        )
    yield from itertools.starmap(series, SERIES + BESSEL_SERIES)
    yield from itertools.starmap(fitted, fits())
    yield from itertools.starmap(truncated, ASYMPTOTIC)
    yield from itertools.starmap(listed, LISTS)
    for name, rows, columns in (("AmplitudeFit", 34, 7), ("AmplitudeFloatFit", 14, 4)):
        terms = [mpf(float(x)) for x in amplitude_fit(rows, columns)]
        comment = "p of bessel_starts.h: a row for each power of 4u - 1, in mu^2 - 1/4"
        yield listed(name, comment, terms, kRows=rows, kColumns=columns)


PREAMBLE = """// Written by tools/special_coefficients.py.
// clang-format off
#pragma once

namespace jaxcomplex {

struct Term { double hi, lo; };
template <int kSize> struct Terms { Term at[kSize]; };"""

if __name__ == "__main__":
    HEADER.write_text("\n\n".join([PREAMBLE, *tables(), "}  // namespace jaxcomplex\n"]))
