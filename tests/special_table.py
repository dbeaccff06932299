"""The special functions' rows, and their errors in the sense of their docstrings."""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf, nan, pi

import jax
import numpy as np
import special_zones as zones
from mpmath import mp
from op_table import OPS, Bound, Op
from reference import along, flushed, norm_error

from jaxcomplex import special
from jaxcomplex._ops.special._bessel_rule import Y
from jaxcomplex._ops.special.error_functions import ERFCX_DERIVATIVE


@dataclass
class Special(Op):
    """`value`, `slopes` and `second` take the library of formulas first: mpmath, or one like it."""

    zones: Mapping | None = None
    # (order, truth, z) -> the size of the terms that cancel in that derivative, or 0
    terms: Callable = lambda order, truth, z: 0
    phase: Callable = lambda z: 0  # past 2^40 it loosens the bound
    call: Callable | None = None

    def __post_init__(self):
        super().__post_init__()
        self.function, self.on_real = self.call or self.function, None

    def home(self):
        return special


class AtOneOrder(Special):
    """The Bessel kernel, for the generic tests. bessel_table.py has its functions' truths."""

    def with_parameters(self, function):
        return functools.partial(function, *self.parameters)

    def kernel_operands(self, z):
        order, *others = self.kernel_parameters
        return [z.real.dtype.type(order), z, *np.int32(others)]


def row(name, value, slope, second, ulps=2, **traits):
    return Special(name, value, slope, second, Bound(ulps, lambda _: True), **traits)


def gaussian_slope(m, z):
    return 2 / m.sqrt(m.pi) * m.exp(-z * z)


def erfcx(m, z, order=0):
    earlier, now = 0, m.exp(z * z) * m.erfc(z)
    for n in range(order):
        earlier, now = now, 2 * z * now + (2 * n * earlier if n else -2 / m.sqrt(m.pi))
    return now


def wofz(m, z, order=0):
    return (-1j) ** order * erfcx(m, -1j * z, order)


def dawsn(m, z, order=0):
    value = m.sqrt(m.pi) / 2 * m.exp(-z * z) * m.erfi(z)
    slope = 1 - 2 * z * value
    return [value, slope, -2 * (value + z * slope)][order]


def orders(formula):
    return [functools.partial(formula, order=order) for order in range(3)]


def gaussian_term(order, z):
    """The size of that derivative of exp(-z²), away from its own zeros."""
    with mp.workprec(working_bits(z.real, z.imag)):
        return mp.exp(-(z * z).real) * (2 * abs(z)) ** order


def gaussian_phase(z):
    return abs(2 * z.real * z.imag)


def wofz_terms(order, truth, z):
    return 2 * gaussian_term(order, z) * loosened(gaussian_phase(z)) if z.imag < 0 else 0


def dawsn_terms(order, truth, z):
    beside_zeros = gaussian_term(order, z) * loosened(gaussian_phase(z)) / 2
    return beside_zeros if abs(z) > (1 if order == 0 else 0.75) else 0


def erf_terms(size, where):
    def terms(order, truth, z):
        return size if order == 0 and abs(z) > 1 and where(z) else 0

    return terms


def psi(m, n, z):
    """On the left by reflection, since both libraries would shift z all the way to the right."""
    if not z.real < 0:
        return m.psi(n, z)
    # The derivatives of cot are csc² times polynomials in cot, which is -i beside csc² = 0.
    polynomial = [-1]
    for _ in range(n - 1):
        product = np.convolve(np.array(polynomial, object), [1, 0, 1])
        polynomial = [-k * c for k, c in enumerate(product)][1:]
    cosecant = 1 / m.sinpi(z)
    cot = m.cospi(z) * cosecant
    poles = cosecant**2 * sum(c * cot**k for k, c in enumerate(polynomial)) if n else cot
    return (-1) ** n * m.psi(n, 1 - z) - m.pi ** (n + 1) * poles


def reflected_digamma(z):
    return abs(mp.log(0.5 - z)) if z.real < 0 else 0


def gamma_terms(power):
    def terms(order, truth, z):
        if order == 0 or abs(z.imag) > 1 or abs(z) > 400:
            return 0
        return abs(mp.rgamma(z)) ** -power * (reflected_digamma(z) if order == 1 else 2) ** order

    return terms


def polygamma_terms(n):
    def terms(order, truth, z):
        if n + order == 0:
            return reflected_digamma(z)
        nearest = abs(z - min(0, mp.nint(z.real)))
        return mp.factorial(n + order) / nearest ** (n + order + 1) * (nearest < n + order)

    return terms


def gamma_phase(z):
    return abs(z.imag * mp.log(abs(z)))


def polygamma(n):
    return row(
        "polygamma", *(lambda m, z, j=j: psi(m, n + j, z) for j in range(3)), ulps=4,
        zones=zones.GAMMA, terms=polygamma_terms(n), parameters=(n,),
        kernel_parameters=np.int32([n]), call=lambda z: special.polygamma(n, z),
        special=[(inf, (0, 2), (0, 0)), (nan, 2, (nan, nan))] if n == 3 else (),
    )  # fmt: skip


def lambertw(k):
    def derivative(m, z, order):
        w = m.lambertw(z, k)
        slope = w / (z * (1 + w))
        return [w, slope, -slope * slope * (2 + w) / (1 + w)][order]

    return row(
        "lambertw", *orders(derivative), zones=zones.LAMBERT_W, parameters=(k,),
        kernel_parameters=np.int32([k]), cut=lambda t: complex(-0.25 - t, 0),
        terms=lambda order, truth, z: 1 / abs(z) ** 2 if order == 2 and k else 0,
        special=[(0, 0, (0, 0)), (inf, (0, 2), (inf, 0)), (-inf, 0, (inf, pi))],
    )  # fmt: skip


def voigt(m, x, sigma, gamma):
    """The profile, and its derivatives by each operand."""
    point = m.mpc(x, gamma)
    is_lorentzian = sigma * 2**60 < abs(point)  # to 2^-115
    if is_lorentzian:
        f = [factor / (m.pi * point**n) for n, factor in enumerate([1j, -1j, 2j], 1)]
    else:
        width = sigma * m.sqrt(2)
        f = [wofz(m, point / width, n) / (width ** (n + 1) * m.sqrt(m.pi)) for n in range(3)]
    if gamma == 0 and not is_lorentzian:  # the real parts are too far below the imaginary ones
        u, height = x / sigma, m.exp(-((x / sigma) ** 2) / 2) / (sigma * m.sqrt(2 * m.pi))
        return [height, -height * u / sigma, height * (u * u - 1) / sigma, -f[1].imag]
    return [f[0].real, f[1].real, sigma * f[2].real, -f[1].imag]


ERRORS = {"zones": zones.ERROR_FUNCTIONS}
GAUSSIAN = {**ERRORS, "phase": gaussian_phase}
# fmt: off
SPECIAL = [
    row("wofz", *orders(wofz), **ERRORS, terms=wofz_terms, special=[
        (0, 0, (1, 0)), (inf, (0, 2, inf), (0, 0)), (0, inf, (0, 0)), (nan, 2, (nan, nan)),
    ]),
    row("erfcx", *orders(erfcx), **ERRORS, terms=lambda n, truth, z: wofz_terms(n, truth, 1j * z),
        special=[(inf, 0, (0, -0.0)), (-inf, 0, (inf, -0.0)), (-inf, 2, (inf, nan))]),
    row("erf", lambda m, z: m.erf(z), gaussian_slope, lambda m, z: -2 * z * gaussian_slope(m, z),
        **GAUSSIAN, parity=-1, terms=erf_terms(1, lambda z: True), special=[
        (0, 0, (0, 0)), (inf, 0, (1, 0)), (0, inf, (0, inf)), (2, inf, (inf, nan)),
        (inf, inf, (nan, nan)), (0, 40, (0, inf)),
    ]),
    row("erfc", lambda m, z: m.erfc(z), lambda m, z: -gaussian_slope(m, z),
        lambda m, z: 2 * z * gaussian_slope(m, z), **GAUSSIAN,
        terms=erf_terms(2, lambda z: z.real < 0),
        special=[(inf, 0, (0, -0.0)), (-inf, 0, (2, -0.0)), (0, (40, inf), (1, -inf))]),
    row("erfi", lambda m, z: m.erfi(z), lambda m, z: gaussian_slope(m, 1j * z),
        lambda m, z: 2 * z * gaussian_slope(m, 1j * z), **GAUSSIAN, parity=-1,
        terms=erf_terms(1, lambda z: True),
        special=[(0, 0, (0, 0)), ((40, inf), 0, (inf, 0)), (0, inf, (0, 1))]),
    row("dawsn", *orders(dawsn), **ERRORS, parity=-1, terms=dawsn_terms,
        special=[(0, 0, (0, 0)), (inf, 0, (0, 0)), (0, (40, inf), (0, inf))]),
    row("erfcx", *(functools.partial(erfcx, order=order) for order in (2, 3, 4)), ulps=16,
        kernel="erfcx_derivative", parameters=(2,), kernel_parameters=np.int32([2]),
        call=jax.jit(lambda z: ERFCX_DERIVATIVE(z, np.int32(2)))),
    Special("voigt_profile", voigt, voigt, bound=Bound(4)),
    row("loggamma", lambda m, z: m.loggamma(z), *(lambda m, z, n=n: psi(m, n, z) for n in (0, 1)),
        zones=zones.GAMMA, cut=lambda t: complex(-t - 0.1, 0),
        terms=lambda n, truth, z: polygamma_terms(0)(n - 1, truth, z) if n else 0, special=[
        ((1, 2), 0, (0, 0)), ((0, -3), 0, (inf, nan)), (inf, 0, (inf, 0)), (2, inf, (-inf, inf)),
    ]),
    row("gamma", lambda m, z: m.gamma(z), lambda m, z: m.gamma(z) * psi(m, 0, z),
        lambda m, z: m.gamma(z) * (psi(m, 0, z) ** 2 + psi(m, 1, z)), zones=zones.GAMMA,
        terms=gamma_terms(1), phase=gamma_phase, special=[
        ((1, 2), 0, (1, 0)), (6, 0, (120, 0)), (0, 0, (inf, nan)), (-0.0, 0, (-inf, nan)),
        ((-3, -inf), 0, (nan, nan)), ((200, inf), 0, (inf, 0)),
    ]),
    row("rgamma", lambda m, z: m.rgamma(z), lambda m, z: -m.rgamma(z) * psi(m, 0, z),
        lambda m, z: m.rgamma(z) * (psi(m, 0, z) ** 2 - psi(m, 1, z)), zones=zones.GAMMA,
        terms=gamma_terms(-1), phase=gamma_phase, special=[
        ((0, -1, -35, -1e30, 200, inf), 0, (0, 0)), (3, 0, (0.5, 0)), (2, inf, (inf, nan)),
    ]),
    row("digamma", *(lambda m, z, n=n: psi(m, n, z) for n in range(3)), zones=zones.GAMMA,
        terms=polygamma_terms(0), special=[
        (0, 0, (-inf, nan)), (-0.0, 0, (inf, nan)), ((-3, -inf), 0, (nan, nan)), (inf, 0, (inf, 0)),
        (2, inf, (inf, pi / 2)),
    ]),
    polygamma(3),
    lambertw(0),
    row("exp1", lambda m, z: m.e1(z), lambda m, z: -m.exp(-z) / z,
        lambda m, z: m.exp(-z) * (z + 1) / z**2, ulps=4, zones=zones.EXPONENTIAL_INTEGRAL,
        cut=lambda t: complex(-t, 0), phase=lambda z: abs(z.imag), special=[
        (0, 0, (inf, 0)), (inf, 0, (0, 0)), ((-800, -inf), 0, (-inf, -pi)), (-inf, inf, (nan, nan)),
    ]),
    AtOneOrder("yv", None, None, kernel="bessel", parameters=(2.25,),
               kernel_parameters=(2.25, Y, 0), cut=lambda t: complex(-t, 0)),
]
# fmt: on

ALL_OPS = OPS + SPECIAL
SPECIAL_BY_NAME = {op.kernel: op for op in SPECIAL}
PUBLIC_SPECIAL = [op for op in SPECIAL if op.name == op.kernel]
# One complex operand, and the orders and branches whose code differs.
OF_THE_PLANE = [op for op in SPECIAL if op.zones]
VARIANTS = [*map(polygamma, (1, 2, 8)), *map(lambertw, (-1, 1, -2, 1000, 1 - 2**31))]


def label(op):
    return f"{op}{list(op.parameters) or ''}"


def loosened(phase):
    return max(1, phase / 2**40)


def working_bits(*parts):
    """The derivatives' formulas cancel by up to the fourth power of a large argument."""
    return 160 + 4 * max(0, *(math.frexp(part)[1] for part in parts))


def by_mpmath(formula, z):
    """In the upper half-plane, where mpmath takes the upper side of a cut."""
    with mp.workprec(working_bits(z.real, z.imag)):
        return formula(mp, mp.mpc(z))


def truth_at(op, order, z, reference=by_mpmath):
    z = complex(z)
    if math.copysign(1, z.imag) > 0 or not op.cut:
        return reference([op.value, op.slopes, op.second][order], z)
    mirror = lambertw(-op.parameters[0]) if op.name == "lambertw" else op
    return mp.conj(truth_at(mirror, order, z.conjugate(), reference))


def is_pole(op, z):
    return op.zones is zones.GAMMA and z.imag == 0 and z.real <= 0 and z.real % 1 == 0


def errors(op, order, z, reference=by_mpmath):
    """Of that derivative, in ULP. They are 0 where no bound applies."""
    functions = [op.function]
    for _ in range(order):
        functions.append(along(functions[-1], 0))
    *lower, results = map(np.asarray, jax.jit(lambda z: [f(z) for f in functions])(z))
    info, found = np.finfo(z.dtype), np.zeros(z.size)
    # Past the first derivative these are XLA's own products, and it flushes subnormal factors.
    least, most = map(
        float, (info.tiny / info.eps, info.max / 2**16) if order == 2 else (0, info.max)
    )
    for i, point in enumerate(map(complex, z)):
        factors = [abs(mp.mpc(complex(x[i]))) for x in (z, *lower)] if order else []
        if is_pole(op, point) or not all(least <= factor <= most for factor in factors):
            continue
        truth, at = truth_at(op, order, point, reference), mp.mpc(point)
        if order and not least <= abs(truth) <= most:
            continue
        floor = max(op.terms(order, truth, at), abs(truth) * loosened(op.phase(at)))
        found[i] = norm_error(results[i], flushed(truth, results[i]) if order else truth, floor)
    return found


def by_mpmath_on_reals(formula, *operands):
    """A real part can be as far below the modulus as one operand is below another."""
    exponents = [math.frexp(x)[1] for x in operands if x]
    with mp.workprec(400 + 6 * (max(exponents) - min(exponents))):
        return formula(mp, *map(mp.mpf, operands))


def real_part_errors(z, reference=by_mpmath_on_reals):
    """Of Re wofz, relative to itself, in the closed upper half-plane."""

    def real_part(m, x, y, _):
        return [m.exp(-x * x) if y == 0 else wofz(m, m.mpc(x, y)).real]

    z = zones.join(z.real, np.abs(z.imag), z.dtype)
    truths = [reference(real_part, w.real, w.imag, 1.0)[0] for w in map(complex, z)]
    got = np.asarray(special.wofz(z)).real
    return np.array([norm_error(*pair) for pair in zip(got, truths, strict=True)])


def voigt_errors(x, sigma, gamma, reference=by_mpmath_on_reals):
    """A row for the profile, and one for its derivative by each operand."""
    functions = [special.voigt_profile, *(along(special.voigt_profile, i) for i in range(3))]
    results = np.array(jax.jit(lambda *xs: [f(*xs) for f in functions])(x, sigma, gamma))
    found = np.zeros(results.shape)
    for i, point in enumerate(np.array([x, sigma, gamma], float).T.tolist()):
        if not any(point[1:]):
            continue
        truths = [truth.real for truth in reference(voigt, *point)]
        found[0, i] = norm_error(results[0, i], truths[0])
        # The derivatives by the widths change sign within twice their sum.
        size = max(map(abs, point))
        crossing = truths[0] / size if abs(point[0]) / 2 < point[1] + point[2] else 0
        floors = [0, crossing * point[1] / size, crossing]
        for j in range(1, 4) if np.isfinite(results[0, i]) else ():
            found[j, i] = norm_error(
                results[j, i], flushed(truths[j], results[j, i]), floors[j - 1]
            )
    return found
