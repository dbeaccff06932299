"""Fits the amplitude S = sqrt(2w / pi) exp(w) K(w), for |order| <= 1/2, Re w >= 0 and |w| >= 1.

S = 1 + c u^2 p(4u - 1, c), with c = order^2 - 1/4 and u = 1 / (1 + sqrt(w)). The root keeps the cut
away from the zone. Least squares on its boundary bound the error inside, and take in w S' too.
"""

import functools
from collections.abc import Callable

from mpmath import mp, mpc, mpf

POINTS = 40  # on the quarter circle, and on the imaginary axis


def boundary() -> list[mpc]:
    """Crowded towards the corners."""
    steps = [mpf(2 * k + 1) / (4 * POINTS) for k in range(POINTS)]
    return [mp.expjpi(mp.sinpi(s) / 2) for s in steps] + [1j / mp.sinpi(s) ** 3 for s in steps]


def targets(c: mpf, w: mpc) -> list[mpc]:
    """(S - 1) / c and w S' / c."""
    order = mp.sqrt(c + 0.25)
    own, above = (mp.sqrt(2 * w / mp.pi) * mp.exp(w) * mp.besselk(order + n, w) for n in (0, 1))
    return [(own - 1) / c, ((order + 0.5) * own - w * (above - own)) / c]


def basis(k: int, w: mpc) -> list[mpc]:
    """What the kth power in p adds to the targets."""
    u = 1 / (1 + mp.sqrt(w))
    t = 4 * u - 1
    return [u * u * t**k, u * u * (u - 1) * (t**k + 2 * u * k * t ** (k - 1))]


def weighted(pair: Callable[[mpc], list[mpc]]) -> list[mpf]:
    """Up to |w| = 32, a scaled function's slope can amplify an error in proportion to |w|."""
    errors = [x * min(1 + abs(w) / 2, 16) for w in boundary() for x in pair(w)]
    return [part for x in errors for part in (x.real, x.imag)]


@mp.workprec(300)
def amplitude_fit(rows: int, columns: int) -> list[mpf]:
    """p's coefficients, row by row. In c they interpolate at Chebyshev's points."""
    nodes = [(mp.cospi(mpf(2 * j + 1) / (2 * columns)) - 1) / 8 for j in range(columns)]
    design = mp.matrix([weighted(functools.partial(basis, k)) for k in range(rows)])
    wanted = mp.matrix([weighted(functools.partial(targets, c)) for c in nodes])
    at_nodes = mp.inverse(design * design.T) * (design * wanted.T)
    powers = mp.matrix([[c**j for c in nodes] for j in range(columns)])
    return list(at_nodes * mp.inverse(powers))
