"""Named zones of the plane where complex functions go wrong, as seeded samples."""

import zlib

import numpy as np


class Sampler:
    def __init__(self, dtype, count, seed):
        self.info = np.finfo(dtype)
        self.count = count
        self.rng = np.random.default_rng(seed)
        self.precision = self.info.nmant + 1
        self.lowest = self.info.minexp - self.info.nmant

    def uniform(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def choice(self, options):
        return self.rng.choice(options, self.count)

    def sign(self):
        return self.choice([-1.0, 1.0])

    def sized(self, low, high):
        """Either sign, and any exponent from low up to high."""
        exponents = self.rng.integers(low, high, self.count)
        return self.sign() * np.ldexp(self.uniform(1, 2 - self.info.eps), exponents)

    def any_size(self):
        return self.sized(self.lowest, self.info.maxexp)

    def nudge(self):
        """From about 1 down to far below the last place of 1."""
        return self.sized(-self.precision - 4, 0)

    def either_way(self, a, b):
        swap = self.choice([False, True])
        return np.where(swap, b, a), np.where(swap, a, b)

    def circle(self, centre):
        angle = np.where(
            self.choice([False, True]), self.uniform(-np.pi, np.pi), self.sized(-self.precision, 0)
        )
        drift = self.nudge() * self.choice([0, 1])
        return (centre + 1) + drift - 2 * np.sin(angle / 2) ** 2, np.sin(angle)

    def quarter_turns(self):
        return np.round(self.sized(0, 22) / 16) * (np.pi / 2)

    def overflow_edge(self):
        edges = np.array(
            [self.info.maxexp, self.info.minexp, self.lowest, self.info.maxexp - self.lowest]
        )
        return self.sign() * self.choice(edges * np.log(2)) * self.choice(
            [0.5, 1, 1, 1 / np.pi]
        ) + self.uniform(-3, 3)


def _expm1_curve(s):
    y = s.sized(-s.precision // 2, 0) * 0.75
    return -np.log(np.cos(y)) + np.tan(y) * s.uniform(-0.15, 0.15), y


def _hyperbola(s):
    """Where Re z² is ±1, and so far out the diagonals. The parts of a root are equal there."""
    y = s.sized(-s.precision // 2, s.precision)
    return s.either_way(s.sign() * np.hypot(1, y) * (1 + s.nudge() * s.choice([0, 1])), y)


def _far_apart(s):
    """Across the ratios at which a part becomes slight, at any scale."""
    x = np.where(s.choice([False, True]), s.sized(-4, 4), s.any_size())
    return s.either_way(x, x * s.sized(-6 * s.precision, -4))


ZONES = {
    "ordinary": lambda s: (s.uniform(-2, 2), s.uniform(-2, 2)),
    "moderate": lambda s: (s.sized(-8, 7), s.sized(-8, 7)),
    "wide": lambda s: (s.sized(-60, 60), s.sized(-60, 60)),
    "whole range": lambda s: (s.any_size(), s.any_size()),
    "huge": lambda s: tuple(s.sized(s.info.maxexp - 3, s.info.maxexp) for _ in "xy"),
    "subnormal": lambda s: tuple(s.sized(s.lowest, s.info.minexp + 2) for _ in "xy"),
    "branch points": lambda s: s.either_way(
        s.sign() + s.nudge() * s.choice([0, 1, 1]),
        np.where(s.choice([False, True]), s.nudge(), s.sized(s.lowest, 0)),
    ),
    "on the axes": lambda s: s.either_way(s.sized(-6, 6), s.sign() * 0.0),
    "far on the axes": lambda s: s.either_way(s.any_size(), s.sign() * 0.0),
    "near the axes": lambda s: s.either_way(s.sized(-6, 6), s.sized(s.lowest, -6)),
    "unit circle": lambda s: s.either_way(*s.circle(0)),
    "circle about -1": lambda s: s.circle(-1),
    "quarter turns": lambda s: s.either_way(s.sized(-2 * s.precision, 3), s.quarter_turns()),
    "far quarter turns": lambda s: s.either_way(
        s.sized(-s.precision, 2), np.round(s.sized(14, 38)) * (np.pi / 2)
    ),
    "parts far apart": _far_apart,
    "hyperbolas": _hyperbola,
    "huge angles": lambda s: s.either_way(s.uniform(-3, 3), s.sized(8, s.info.maxexp)),
    "overflow edge": lambda s: s.either_way(
        s.overflow_edge(), np.where(s.choice([False, True]), s.uniform(-4, 4), s.sized(s.lowest, 0))
    ),
    "zeros of expm1's real part": _expm1_curve,
}


def join(x, y, dtype):
    """x + iy, with infinities and the signs of zeros kept."""
    x, y = np.broadcast_arrays(x, y)
    z = np.empty(x.shape, dtype)
    z.real, z.imag = x, y
    return z


def _partner(op, s, z, zone):
    """A second operand: half from the same zone, half chosen to cancel against the first."""
    other = join(*ZONES[zone](s), z.dtype)
    with np.errstate(all="ignore"):
        other, hard = op.partner(s, z, other) if op.partner else (other, other)
        w = np.where(s.choice([False, True]), hard, other).astype(z.dtype)
    return np.where(np.isfinite(w) & (w != 0), w, z.dtype.type(0.125))


def operands(op, zone, dtype, count, seed=0):
    """Finite operands from the zone, without the singular points 0, ±1 and ±i."""
    s = Sampler(dtype, count, [seed, zlib.crc32(zone.encode())])
    z = join(*ZONES[zone](s), dtype)
    z[np.isin(z, [0, 1, -1, 1j, -1j])] = 0.5
    if op.inputs == 3:  # a position and two widths
        return [z.real.copy(), np.abs(z.imag), np.abs(np.roll(z.real, 1))]
    if op.real_inputs:
        return [z.real.copy(), z.imag.copy()][-op.inputs :]
    return [z] if op.inputs == 1 else [z, _partner(op, s, z, zone)]


def special_grid(dtype):
    """Every pair of zeros, infinities, NaNs and a few finite values."""
    sizes = [0, 0.5, 1, 2, 4, np.inf, np.nan]
    parts = np.array([sign * size for size in sizes for sign in (1.0, -1.0)])
    return join(parts[:, None], parts, dtype).ravel()


def hostile_operands(op, dtype, count):
    """All zones and the special values, shuffled together."""
    grid = special_grid(dtype)
    rng = np.random.default_rng(1)
    extra = [grid, rng.permutation(grid)]
    if op.real_inputs:
        extra = [grid.real, grid.imag, extra[1].real]
    samples = [operands(op, zone, dtype, count) for zone in ZONES]
    columns = [np.concatenate(column) for column in zip(*samples, extra[: op.inputs], strict=True)]
    order = rng.permutation(len(columns[0]))
    return [column[order] for column in columns]


def ordinary_operands(op, dtype, shape, seed=0):
    """Points of all four quadrants, clear of the axes and so of the cuts."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0.2, 1.2, (2, op.inputs, *shape))
    quadrant = np.arange(x.size).reshape(x.shape)
    z = join(x * (-1) ** quadrant, y * (-1) ** (quadrant // 2), dtype)
    if op.inputs == 3:
        return [z[0].real.copy(), *np.abs(z[1:].real)]
    return list(z.real.copy() if op.real_inputs else z)


def sides_of_cut(op, dtype):
    """Points on the cut with +0, the same with -0, and unit steps along it and to their side."""
    points = np.array([op.cut(t) for t in (0.25, 1.5, 3, 7)], dtype)
    if op.parity:
        points = np.concatenate([points, -points])
    zeros = np.repeat([0.0, -0.0], len(points))
    points, side = np.tile(points, 2), np.copysign(1, zeros)
    if points[0].real == 0:
        return join(zeros, points.imag, dtype), np.full_like(points, 1j), side.astype(dtype)
    return join(points.real, zeros, dtype), np.ones_like(points), (1j * side).astype(dtype)
