"""Truths from Arb, whose error bounds are rigorous."""

import functools

import pytest
from mpmath import mp


@functools.cache
def flint():
    """Imported at its first use, so that a machine without it skips only the tests that need it."""
    return pytest.importorskip("flint")


def to_mpmath(ball):
    return mp.mpc(*(mp.mpf(tuple(map(int, x.mid().man_exp()))) for x in (ball.real, ball.imag)))


def settled(formula, *operands):
    """The formula's result or list of results, at rising precision until each ball is tight."""
    acb, arb = flint().acb, flint().arb
    for bits in (128, 384, 1200, 3600, 10_000, 30_000):
        flint().ctx.prec = bits
        results = formula(*(acb(x) if isinstance(x, complex) else arb(x) for x in operands))
        balls = [acb(x) for x in (results if isinstance(results, list) else [results])]
        if all(x.rel_accuracy_bits() > 70 or abs(x) < arb(2) ** -3000 for x in balls):
            mids = list(map(to_mpmath, balls))
            return mids if isinstance(results, list) else mids[0]
    raise ArithmeticError(f"Arb gives no digits at {operands}")
