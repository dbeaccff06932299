"""Prints the errors of the special functions: the worst found against Arb, in ULP.

A line has those of a value and then of its derivatives. --where adds the "Worst of" lines for the
headers in xla_kernels/math/special/. An order or branch that is not an operand is in brackets.

python tools/special_accuracy.py [--points 2000] [--peers] [--where] [name ...]
"""

import argparse
import collections
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.scipy.special
import numpy as np
import scipy.special
from flint import acb, arb
from mpmath import mp

sys.path.insert(0, str(Path(__file__).parent))  # for a test that loads this file
sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import bessel_table
import special_table as table
import special_zones as zones
from accuracy import comment
from arb import settled
from op_table import DTYPES
from reference import norm_error


class Arb:
    """Arb, under the names that mpmath has."""

    pi = property(lambda _: arb.pi())
    mpc = acb

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = {"loggamma": "lgamma", "sinpi": "sin_pi", "cospi": "cos_pi"}.get(name, name)
        return lambda z, *more: getattr(z if isinstance(z, acb) else arb(z), method)(*more)

    def erfc(self, z: acb) -> acb:
        if z.real > 100:  # where Arb's own gives no digits for a ball that is not a point
            return (-z * z).exp() * (z * z).hypgeom_u(0.5, 0.5) / arb.pi().sqrt()
        return z.erfc()

    def e1(self, z: acb) -> acb:
        return z.expint(1)

    def psi(self, n: int, z: acb) -> acb:
        return z.polygamma(n) if n else z.digamma()


def by_arb(formula: Callable[..., Any], *operands: Any) -> Any:
    return settled(functools.partial(formula, Arb()), *operands)


class Hunt(NamedTuple):
    title: str
    values: list[str]  # the functions whose values' errors are the first rows of `errors`
    operands: Callable[[type, int, int], Any]  # (dtype, count, seed) -> a column for each operand
    errors: Callable[..., Any]  # those columns -> rows of errors


def of_the_plane(op: Any) -> Hunt:
    return Hunt(
        table.label(op),
        [table.label(op)],
        lambda *sample: [zones.points(op.zones, *sample)],
        lambda z: (table.errors(op, order, z, by_arb) for order in range(3)),
    )


def bessel(name: str, highest: int) -> Hunt:
    def operands(dtype: type, count: int, seed: int) -> Any:
        share = count if highest == 16 else count // 8 + 1  # Arb is slow at high orders
        return bessel_table.operands(name, dtype, share, seed, highest)

    errors = functools.partial(bessel_table.errors, name)
    return Hunt(f"{name}[orders to {highest}]", [name], operands, errors)


def riccati(n: int) -> Hunt:
    return Hunt(
        f"riccati[psi, xi and D to {n}]",
        [f"{name}[{n}]" for name in bessel_table.RICCATI],
        lambda dtype, count, seed: bessel_table.operands("riccati", dtype, count // 4 + 1, seed, n),
        lambda orders, z: bessel_table.riccati_errors(n, z, orders.astype(int)),
    )


HUNTS = [
    *map(of_the_plane, table.OF_THE_PLANE + table.VARIANTS),
    Hunt(
        "Re wofz",
        ["Re wofz"],
        lambda *sample: [zones.points(zones.ERROR_FUNCTIONS, *sample)],
        lambda z: [table.real_part_errors(z, by_arb)],
    ),
    Hunt(
        "voigt_profile",
        ["voigt_profile"],
        zones.voigt_operands,
        lambda *columns: table.voigt_errors(*columns, by_arb),
    ),
    *(bessel(name, highest) for name in bessel_table.BESSEL for highest in (16, 1000)),
    *map(riccati, (16, 1000)),
]


def without_parameters(name: str) -> str:
    return name.partition("[")[0]


def print_peers(count: int) -> None:
    """SciPy's and JAX's worst errors, at the benchmark's points alone."""
    for op in [op for op in table.OF_THE_PLANE if op.name != "polygamma"]:  # theirs are real
        for dtype in DTYPES:
            z = zones.points({"benchmark": zones.COMMON["benchmark"]}, dtype, count)
            truths = [table.truth_at(op, 0, point, by_arb) for point in z]
            floors = [op.terms(0, t, mp.mpc(complex(x))) for t, x in zip(truths, z, strict=True)]
            for home in (scipy.special, jax.scipy.special):
                try:
                    got = np.asarray(op.with_parameters(getattr(home, op.name))(z), dtype)
                except (AttributeError, TypeError, ValueError):  # it takes no complex input
                    continue
                worst = max(map(norm_error, got, truths, floors))
                print(f"{op} in {dtype.__name__}, {home.__name__}: {worst:.3g}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--points", type=int, default=2000, help="in each hazard zone")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", action="store_true", help="measure SciPy and JAX instead")
    parser.add_argument("--where", action="store_true", help="also print the kernels' comments")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    if options.peers:
        return print_peers(options.points)
    found = collections.defaultdict(list)
    for hunt in HUNTS:
        if options.names and without_parameters(hunt.title) not in options.names:
            continue
        for dtype in DTYPES:
            columns = hunt.operands(dtype, options.points, options.seed)
            rows = list(hunt.errors(*columns))
            worst = ", ".join(f"{row.max():.2f}" for row in rows)
            print(f"{hunt.title} in {dtype.__name__}: {worst}", flush=True)
            for name, row in zip(hunt.values, rows, strict=False):
                text = comment(name, dtype, row.max(), [x[row.argmax()] for x in columns])
                found[without_parameters(name), dtype].append((row.max(), text))
    if options.where:
        print("\n".join(max(candidates)[1] for candidates in found.values()))


if __name__ == "__main__":
    main()
