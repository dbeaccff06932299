"""Where each family of special functions goes wrong: its seams, zeros, poles and overflow edges."""

import math
import zlib

import numpy as np
import scipy.special
from zones import ZONES, Sampler, join


def _beside(s, value):
    """On either side of `value`, at any distance from a quarter down to none."""
    return value + s.nudge() / 4


def _circle(s, centre, radius):
    z = centre + radius * (1 + s.nudge() / 4) * np.exp(1j * s.uniform(-np.pi, np.pi))
    return z.real, z.imag


def _height(s):
    """On the axis, a hair off it, or well away."""
    return np.choose(
        s.choice(4), [s.sign() * 0.0, s.sized(s.lowest, 0), s.nudge(), s.uniform(-8, 8)]
    )


def _about(s, points):
    z = s.choice(points)
    return z.real + s.nudge() / 4, z.imag + s.nudge() / 4 * s.choice([0, 1, 1])


def _exponent_edge(s):
    edges = np.array([s.info.maxexp, s.info.minexp, s.lowest]) * math.log(2)
    return s.choice(edges) + s.uniform(-8, 8)


def _hyperbola(s, exponent):
    """Where |exp(z²)| is exp(±exponent), out to a phase of 2^42."""
    x = s.sized(-4, 21) * s.choice([0, 1, 1, 1, 1])
    return s.either_way(x, s.sign() * np.sqrt(x * x + np.abs(exponent)))


def on_the_real_axis(s, reach, seams):
    """Anywhere within reach, near 0, or beside a point where the formula changes."""
    choices = [s.uniform(0, reach), s.uniform(0, 9), s.sized(-110, 2), _beside(s, s.choice(seams))]
    return s.sign() * np.choose(s.choice(4), choices), s.sign() * 0.0


def _error_function_zeros(s):
    x, y = _about(
        s, np.concatenate([scipy.special.erf_zeros(6), [1.3548101 + 1.9914668j, 0.9241389]])
    )
    return s.either_way(s.sign() * x, s.sign() * y)


def _gamma_in_range(s):
    """Along the curve on which |Γ| stays in range, out to a phase of 2^42."""
    y, x, log = s.sized(7, 37), 0, _exponent_edge(s) * s.choice([0, 1, -1])
    for _ in range(12):
        z = x + 1j * y
        x = x + (log - scipy.special.loggamma(z).real) / np.log(np.abs(z))
    return x, y


def _digamma_zeros(s):
    x = -np.floor(np.abs(s.sized(-2, 12))) - 0.6
    for _ in range(12):
        x = x - scipy.special.digamma(x) / scipy.special.polygamma(1, x)
    return _about(s, x)


def _parabola(s):
    y = s.uniform(-17, 17) * s.choice([0.2, 1])
    return _beside(s, (9 - y * y) / 6), y


COMMON = {
    **{name: ZONES[name] for name in ("ordinary", "moderate", "wide", "whole range", "huge")},
    **{
        name: ZONES[name]
        for name in ("subnormal", "on the axes", "far on the axes", "near the axes")
    },
    "benchmark": lambda s: 3 * s.rng.normal(size=(2, s.count)),
}
ERROR_FUNCTIONS = {
    **COMMON,
    "end of the series": lambda s: _circle(s, 0, 1),
    "real axis": lambda s: on_the_real_axis(s, 27, [0.9241389, 1, 26]),
    "change of nodes": lambda s: s.either_way(
        s.sign() * _beside(s, (s.choice(35) + 0.5) * 29 / 128), _height(s)
    ),
    "end of the pole's term": lambda s: s.either_way(
        s.uniform(-8, 8), s.sign() * _beside(s, np.pi * 64 / 29)
    ),
    "end of the rule": lambda s: s.either_way(s.sign() * _beside(s, 8), _height(s)),
    "fewer terms": lambda s: _circle(s, 0, s.choice([16, 45.25, 362]) * s.uniform(1, 1.2)),
    "end of the Gaussian": lambda s: s.either_way(s.uniform(-30, 30), s.sized(-40, -10)),
    "Gaussian wings": lambda s: s.either_way(s.uniform(-30, 30), _height(s)),
    "zeros": _error_function_zeros,
    "diagonals": lambda s: _hyperbola(s, s.uniform(0, 20)),
    "overflow edge": lambda s: _hyperbola(s, _exponent_edge(s)),
}
GAMMA = {
    **COMMON,
    "zeros": lambda s: _about(s, [1, 2, 1.4616321449683623]),
    "end of the series": lambda s: _circle(s, s.choice([1, 2, 1.4616321449683623]), 0.25),
    "real axis": lambda s: on_the_real_axis(s, 180, [0.75, 1, 1.25, 1.4616321, 1.75, 2, 2.25, 256]),
    "start of the reflection": lambda s: (s.nudge(), s.sized(-4, 9)),
    "poles": lambda s: (_beside(s, -np.floor(np.abs(s.sized(-1, 10)))), _height(s)),
    "above the poles": lambda s: (-np.floor(np.abs(s.sized(-1, 60))) / 2, s.sized(s.lowest, 9)),
    "far left": lambda s: (-np.abs(s.sized(8, 52)), s.sized(-4, 9)),
    "negative zeros": _digamma_zeros,
    "end of the shift": lambda s: s.either_way(s.sign() * _beside(s, 256), s.uniform(-256, 256)),
    "overflow edge": lambda s: (s.uniform(-1.5, 1.5) * (30 + s.info.maxexp / 7), _height(s)),
    "underflow edge": lambda s: (s.uniform(-4, 4), _exponent_edge(s) / (np.pi / 2)),
    "large phases": _gamma_in_range,
}
LAMBERT_W = {
    **COMMON,
    "branch point": lambda s: (_beside(s, -1 / np.e), _height(s) / 8),
    "end of the series": lambda s: _circle(s, -1 / np.e, 0.0115),
    "change of start": lambda s: _circle(s, -1 / np.e, 0.22256),
    "end of the root's start": lambda s: _circle(s, 0, 8),
    "tiny": lambda s: _circle(s, 0, 2.0**-22 * s.uniform(1, 1.5)),
    "cut": lambda s: (-np.abs(s.sized(-6, 4)), _height(s) / 64),
}
EXPONENTIAL_INTEGRAL = {
    **COMMON,
    "parabola": _parabola,
    "end of the fraction": lambda s: _circle(s, 0, 48),
    "cut": lambda s: (s.uniform(-60, 0), _height(s)),
    "overflow edge": lambda s: (-_exponent_edge(s), _height(s)),
    "large phases": lambda s: (s.uniform(-30, 3), s.sized(8, 44)),
}


def points(zones, dtype, count, seed=0):
    """`count` finite points from each zone in turn."""
    with np.errstate(all="ignore"):
        parts = [
            join(*zone(Sampler(dtype, count, [seed, zlib.crc32(name.encode())])), dtype)
            for name, zone in zones.items()
        ]
    z = np.concatenate(parts)
    return np.where(np.isfinite(z) & (z != 0), z, dtype(0.5))


def voigt_operands(dtype, count, seed=0):
    """The error functions' zones, in units of a width of any size, and then three free sizes."""
    z = points(ERROR_FUNCTIONS, dtype, count, seed)
    s = Sampler(dtype, z.size, seed)
    sigma = np.abs(np.choose(s.choice(3), [s.sized(-2, 2), s.sized(-40, 40), s.any_size()]))
    with np.errstate(all="ignore"):
        stretch = math.sqrt(2) * s.choice([1, 1, 1, 1.4])
        scaled = [z.real * stretch * sigma, sigma, np.abs(z.imag) * stretch * sigma]
        free = [s.any_size(), np.abs(s.any_size()) * s.choice([0, 1]), np.abs(s.any_size())]
        columns = np.concatenate([scaled, np.array(free)[:, : 3 * count]], 1).astype(s.info.dtype)
    return list(np.where(np.isfinite(columns), columns, s.info.dtype.type(0.5)))
