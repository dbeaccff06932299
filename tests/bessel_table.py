"""The Bessel functions' hazards, and their errors against Arb in the sense of docs/special.md."""

import functools
import math
import zlib

import jax
import numpy as np
from arb import flint, settled
from mpmath import mp
from reference import along, flushed, norm_error
from special_zones import COMMON, on_the_real_axis
from zones import Sampler, join

from jaxcomplex import special

UNSCALED = ["jv", "yv", "iv", "kv", "hankel1", "hankel2"]
SCALED = ["jve", "yve", "ive", "kve", "hankel1e", "hankel2e"]
SPHERICAL = ["spherical_jn", "spherical_yn", "spherical_in", "spherical_kn"]
BESSEL = UNSCALED + SCALED + SPHERICAL
RICCATI = ["riccati_psi", "riccati_xi", "riccati_log_derivative"]


def letter(name):
    """j, y, i or k, and 1 or 2 for a Hankel function."""
    return name[6] if name.startswith("hankel") else name.removeprefix("spherical_")[0]


def _orders(s, highest):
    size = np.abs(np.choose(s.choice(3), [s.uniform(0, 3), s.uniform(0, highest), s.sized(-1, 10)]))
    size = np.where(size > highest, s.uniform(0, highest), size)
    nudge = s.sign() * 2.0 ** s.uniform(-50, -10)
    kinds = [size, size, size.round(), size.round() + nudge, np.floor(size) + 0.5]
    order = np.choose(s.choice(7), [*kinds, np.floor(size) + 0.5 + nudge, s.sized(-200, 0)])
    return np.clip(order * s.choice([1, 1, -1]), -highest, highest)


def _polar(s, radius):
    """At any angle, and often on an axis or a hair off it."""
    turn = np.choose(s.choice(3), [s.uniform(0, 1), s.sized(-30, -1), np.zeros(s.count)])
    return s.either_way(s.sign() * radius * np.cos(turn), s.sign() * radius * np.sin(turn))


def _end_of_upward(s, order):
    size = (
        np.maximum(order, 32) * 2 ** s.uniform(0, 1) ** 2 * (order / 4 + 1) ** s.choice([0, 0, 1])
    )
    x = np.minimum(2 * size**2 / (order**2 + 1) * (1 + s.nudge() / 4), size)
    return s.either_way(s.sign() * x, s.sign() * np.sqrt(size**2 - x**2))


ZONES = {
    **{name: lambda s, order, own=zone: own(s) for name, zone in COMMON.items()},
    "real axis": lambda s, order: on_the_real_axis(s, 750, [1, 4, 8, 2.0**40]),
    "end of the series": lambda s, order: _polar(s, 1 + s.nudge() / 4),
    "start of the expansion": lambda s, order: _polar(s, 32 + s.nudge() * 8),
    "oscillating": lambda s, order: _polar(s, s.uniform(1, 40) + order * s.uniform(0, 2)),
    "turning point": lambda s, order: _polar(s, order + s.nudge() * 6 * np.cbrt(order + 1)),
    "below the order": lambda s, order: _polar(s, order * s.uniform(0, 1)),
    "end of the upward recurrence": _end_of_upward,
    "overflow at the origin": lambda s, order: _polar(
        s, (order + 1) * 2 ** (-s.info.maxexp / (order + 1) + s.uniform(-1, 0))
    ),
    "overflow far out": lambda s, order: s.either_way(
        s.sign() * (s.info.maxexp * math.log(2) + s.uniform(-8, 40)), s.uniform(-40, 40)
    ),
}


def operands(name, dtype, count, seed=0, highest=1000):
    """Orders, and `count` finite points from each zone in turn."""
    orders, points = [], []
    for label, zone in ZONES.items():
        s = Sampler(dtype, count, [seed, zlib.crc32((name + label).encode())])
        order = s.choice(min(highest + 1, 2)) if label == "real axis" else _orders(s, highest)
        order = order.astype(s.info.dtype)
        orders.append(order if name in UNSCALED + SCALED else np.abs(order).round())
        with np.errstate(all="ignore"):
            points.append(join(*zone(s, np.abs(orders[-1]).astype(float)), dtype))
    z = np.concatenate(points)
    return np.concatenate(orders), np.where(np.isfinite(z) & (z != 0), z, dtype(0.5))


def _pi():
    return flint().arb.pi()


def _cylinder(kind, order, z):
    """In the upper half-plane, where Arb takes the upper side of the cut."""
    if kind in "jyik":
        return getattr(z, f"bessel_{kind}")(order)
    first = (-1j * z).bessel_k(order) * flint().acb(-(order + 1) / 2).exp_pi_i() * 2 / _pi()
    return first if kind == "1" else 2 * z.bessel_j(order) - first


def _in_the_right_half(kind, z):
    return (-z if z.real < 0 else z) if kind in "ik" else -1j * z


def _truths(name, order, z):
    """The value, and its derivatives along x and y, with the scaling and root that they include."""
    kind, shift = letter(name), 0.5 * (name in SPHERICAL)
    factor = (_pi() / 2).sqrt() / z.sqrt() if shift else 1
    f, above = (factor * _cylinder(kind, order + shift + n, z) for n in (0, 1))
    slope = order / z * f + (above if kind == "i" else -above)
    by_x, by_y = (0, 0)  # of the scaling's logarithm
    if name in SCALED:
        rates = {"i": (1 if z.real < 0 else -1, 0), "k": (1, 1j), "1": (-1j, 1), "2": (1j, -1)}
        by_x, by_y = rates.get(kind, (0, -1))
    scaling = (flint().acb(by_x) * z.real + flint().acb(by_y) * z.imag).exp()
    values = [f, slope + by_x * f, 1j * slope + by_y * f]
    return [*(x * scaling for x in values), factor * scaling]


def derivative_along_x(name, order, count, z):
    """The first or the second, for z in the upper half-plane."""

    def derivative(order, z):
        if count == 1:
            return _truths(name, order, z)[1]
        step = min(abs(z).mid(), flint().arb(1)) / 2**60
        above, below = (_truths(name, order, z + x)[1] for x in (2 * step, step))
        return (above - below) / step

    return settled(derivative, float(order), complex(z))


def _terms(order, w):
    """I at two orders, whose zeros differ, and 2 K / pi at two."""
    return [w.bessel_i(order + n) for n in (0, 1)] + [
        w.bessel_k(order + n) * 2 / _pi() for n in (0, 1)
    ]


def _envelopes(name, order, z):
    """For the value, its slope, and the slope in which the scaling cancels."""
    kind, order = letter(name), order + 0.5 * (name in SPHERICAL)
    size, w = abs(order), _in_the_right_half(kind, z)
    if kind == "1" or (kind == "k" and z.real >= 0):
        return 0, 0, 0
    i, i_above, k, k_above = map(abs, settled(_terms, size, w))
    of_i, of_k = 1, 1
    if kind in "k2":
        of_i, of_k = (mp.pi, mp.pi / 2) if kind == "k" else (2, 1)
    elif kind != "y":
        of_k = abs(mp.sinpi(size)) * (order < 0)
    elif order < 0:
        of_k = abs(mp.cospi(size))
    reach = abs(mp.mpc(w))
    i = of_i * mp.hypot(i, i_above) / mp.sqrt(2)
    slope = max(i * (reach > max(size, 1)), of_k * (k_above - size / reach * k) / 2)
    # The part with the other exponential is not damped. Beside its cut alone is it missing.
    is_pure = kind in "k2" and w.imag <= 0 and reach > 2 * size + 4
    other = 0 if is_pure else k * max(of_k, of_i * (reach > size))
    return max(i, of_k * k), slope, max(other, i / reach if reach > 1 else 0)


def truths_and_floors(name, order, z):
    if math.copysign(1, z.imag) < 0:
        mirror = name.translate(str.maketrans("12", "21"))
        (f, by_x, by_y), floors = truths_and_floors(mirror, order, z.conjugate())
        return [mp.conj(f), mp.conj(by_x), -mp.conj(by_y)], floors
    *truths, factor = settled(functools.partial(_truths, name), order, z)
    value, slope, damped = (abs(factor) * x for x in _envelopes(name, order, z))
    if name not in SCALED:
        return truths, [value, slope, slope]
    along_x, along_y = {"i": (damped, slope), "j": (slope, damped), "y": (slope, damped)}.get(
        letter(name), (damped, damped)
    )
    return truths, [value, along_x, along_y]


def errors(name, order, z):
    """In ULP: a row for the value, and for its derivative along each axis."""
    function = getattr(special, name)
    functions = [function, along(function, 1), along(function, 1, 1j)]
    results = np.array(jax.jit(lambda *xs: [f(*xs) for f in functions])(order, z))
    found, largest = np.zeros(results.shape), float(np.finfo(z.dtype).max)
    for i, point in enumerate(zip(map(float, order), map(complex, z), strict=True)):
        truths, floors = truths_and_floors(name, *point)
        found[0, i] = norm_error(results[0, i], truths[0], floors[0])
        if max(*map(abs, truths), *floors) < largest / 2:
            for j in (1, 2):
                got = results[j, i]
                found[j, i] = norm_error(got, flushed(truths[j], got), floors[j])
    return found


def _riccati_truths(order, z):
    factor = (_pi() / 2).sqrt() * z.sqrt()
    psi, above = (factor * _cylinder("j", order + n + 0.5, z) for n in (0, 1))
    xi, mirrored = (factor * _cylinder(kind, order + 0.5, z) for kind in "12")
    return [psi, above, xi, mirrored, (order + 1) / z - above / psi]


def riccati_errors(n, z, orders):
    """In ULP: a row for each function, at one of the orders up to n for each z."""
    results = [
        np.asarray(getattr(special, name)(n, z))[np.arange(z.size), orders] for name in RICCATI
    ]
    found = np.zeros((3, z.size))
    for i, (order, point) in enumerate(zip(map(int, orders), map(complex, z), strict=True)):
        upper = complex(point.real, abs(point.imag))
        psi, above, xi, mirrored, d = settled(_riccati_truths, order, upper)
        envelope, oscillates = (
            mp.hypot(abs(psi), abs(above)) / mp.sqrt(2),
            abs(mp.mpc(point)) > order + 1,
        )
        truths, floors = [psi, xi, d], [envelope, 0, (1 + abs(d) ** 2) / 2 * oscillates]
        if point.imag < 0:
            truths, floors[1] = list(map(mp.conj, [psi, mirrored, d])), 2 * envelope
        found[:, i] = [
            norm_error(x[i], *pair) for x, *pair in zip(results, truths, floors, strict=True)
        ]
    return found
