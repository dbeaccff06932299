"""The elementwise ops, a row each, for the generic tests, the benchmarks and the tools."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf, nan, pi

import jax
import jax.numpy as jnp
import numpy as np
from mpmath import mp

import jaxcomplex as jc
from jaxcomplex import _ops
from jaxcomplex._elementwise.op import Op as Definition
from jaxcomplex._ops import special as _special

DTYPES = [np.complex64, np.complex128]

# The library's own descriptions, which know each kernel's operands and results.
DEFINITIONS = {
    x.name: x
    for family in filter(inspect.ismodule, [*vars(_ops).values(), *vars(_special).values()])
    for x in vars(family).values()
    if isinstance(x, Definition)
}


@dataclass(frozen=True)
class Bound:
    ulps: float = 1
    in_norm: Callable = lambda truth: False  # where it is not for each component
    floor: Callable = lambda truth, *point: 0  # the least size that an error is measured against


PER_COMPONENT, IN_NORM = Bound(), Bound(2, lambda _: True)


@dataclass
class Op:
    """The formulas are in mpmath, and are functions of the operands that are not parameters."""

    name: str
    value: Callable
    # Holomorphic: the derivative by each operand. Otherwise: by x and y, or by each real operand.
    slopes: Callable
    # For holomorphic ops: the second derivative, or the Hessian's entries zz, zw and ww.
    second: Callable | None = None
    bound: Bound = PER_COMPONENT
    slope_floor: Callable = lambda value, *point: 0
    parity: int = 0  # 1 if even, -1 if odd
    cut: Callable | None = None  # t > 0 -> a point on the cut
    nudged: bool = False  # whether the sign of a zero matters, though there is no `cut`
    # Rows of (x, y, result) in the upper half-plane: C11 Annex G with N1886, and the array API
    # standard for the ops that C lacks.
    special: Sequence = ()
    partner: Callable | None = None  # (sampler, z, a w from z's zone) -> an easy w and a hard one
    kernel: str = ""  # its row in the native table, if that has another name
    parameters: Sequence = ()  # that follow the operands
    kernel_parameters: Sequence = ()  # the same, as the kernel takes them
    keywords: dict = field(default_factory=dict)  # that choose this kernel
    group: str = ""  # in benchmarks/elementwise.py
    spelled: Callable | None = None  # (array module, *operands): as users write it, lacking the op
    wider: Callable | None = None  # in NumPy's long double, where `spelled` or NumPy's own is poor

    def __post_init__(self):
        self.kernel = self.kernel or self.name
        self.definition = DEFINITIONS.get(self.kernel) or DEFINITIONS[self.name]
        kinds = self.definition.kernel.operands
        self.inputs, self.real_inputs = len(kinds) - len(self.kernel_parameters), "c" not in kinds
        self.holomorphic = self.second is not None
        self.public = getattr(self.home(), self.name)
        chosen = functools.partial(self.public, **self.keywords) if self.keywords else self.public
        self.function = self.with_parameters(chosen)
        # What JAX itself offers under this name, if anything.
        homes = [home for home in (jnp, jax.nn, jax.lax) if hasattr(home, self.name)]
        self.on_real = self.with_parameters(getattr(homes[0], self.name)) if homes else None

    def home(self):
        return jc

    def kernel_operands(self, *columns):
        return [*columns, *self.kernel_parameters]

    def with_parameters(self, function):
        return (lambda *xs: function(*xs, *self.parameters)) if self.parameters else function

    def written_in(self, xp, name=None):
        """The op in NumPy or a library like it."""
        # Where NumPy has the name of a spelled op, it takes no complex numbers.
        if hasattr(xp, name or self.name) and not (xp is np and self.spelled):
            return self.with_parameters(getattr(xp, name or self.name))
        return functools.partial(self.spelled, xp)

    def __str__(self):
        return self.kernel


def unary(name, value, slope, second, **traits):
    return Op(name, value, lambda z: [slope(z)], lambda z: [second(z)], **traits)


def logarithm(name, base, **traits):
    return unary(
        name,
        lambda z: mp.log(z) / mp.log(base),
        lambda z: 1 / (z * mp.log(base)),
        lambda z: -1 / (z * z * mp.log(base)),
        cut=negative_axis,
        **traits,
    )


def asin_slope(z):
    return 1 / (mp.sqrt(1 - z) * mp.sqrt(1 + z))


def asinh_slope(z):
    return asin_slope(mp.mpc(-z.imag, z.real))


def acosh_slope(z):
    return 1 / (mp.sqrt(z - 1) * mp.sqrt(z + 1))


def sigmoid(z):
    return 1 / (1 + mp.exp(-z))


def sigmoid_slope(z):
    return mp.sech(z / 2) ** 2 / 4


def exprel(z):
    return mp.expm1(z) / z


def exprel_slope(z):
    return (mp.exp(z) - exprel(z)) / z


def sinc(z):
    return mp.sinpi(z) / (mp.pi * z)


def sinc_slope(z):
    return (mp.cospi(z) - sinc(z)) / z


def power(z, w):
    return mp.exp(w * mp.log(z))


def logaddexp(z, w):
    top, bottom = (z, w) if z.real > w.real else (w, z)
    total = top + mp.log1p(mp.exp(bottom - top))
    return total - 2j * mp.pi * mp.nint(total.imag / (2 * mp.pi))


def negative_axis(t):
    return complex(-t, 0)


def beyond_one(t):
    return complex(1 + t, 0)


def beyond_i(t):
    return complex(0, 1 + t)


def logaddexp_floor(truth, *point):
    return min(1 / 32, abs(truth - complex(max(point, key=lambda z: z.real))))


def cancelling_terms(value, z):
    """Beside their zeros, the slopes of exprel and sinc are a difference of terms this big."""
    return abs(complex(value) / complex(z)) / 4 if abs(z) > 1 else 0


def same_direction(s, z, w):
    return w, z * (s.choice([1, 1j]) * s.uniform(0.25, 1))


def nearby_term(s, z, w):
    return w, z + s.choice([0, 1j * np.pi, -40]) + s.nudge()


def amplifying_exponent(s, z, _):
    size = np.abs(np.log(z.astype(complex)))
    phase = s.choice([1, -1, 1j, 0.6 + 0.8j, -0.8 + 0.6j])
    w = phase * np.minimum(s.uniform(0, 99) / size, 1e30)
    return w, np.where(s.choice([False, True]), np.trunc(w.real), w * s.nudge() / 2)


def stable_log_cosh(xp, z):
    z = xp.where(z.real < 0, -z, z)
    return z + xp.log1p(xp.exp(-2 * z)) - math.log(2)


def unwrapped_log_cosh(z):
    w = -z if z.real < 0 else z
    return w + mp.log1p(mp.expm1(-2 * w) / 2)


def wide_log1p(z):
    near_zero = np.log1p(z.real * (2 + z.real) + z.imag**2) / 2 + 1j * np.angle(1 + z)
    return np.where(np.abs(z) < 0.5, near_zero, np.log(1 + z))


def wide_unwrapped_log_cosh(z):
    w = np.where(np.signbit(z.real), -z, z)
    near_zero = wide_log1p(2 * np.sinh(z / 2) ** 2)
    return np.where(np.abs(z) < 1, near_zero, w + np.log((1 + np.exp(-2 * w)) / 2))


def cis(y, size):
    return complex(size * np.cos(y), size * np.sin(y))


WIDE_PI = np.arccos(np.longdouble(-1))
FINITE = (0.5, 2.0, 4.0)  # stands for any finite y > 0

# fmt: off
LOGARITHM = [
    (FINITE, inf, (inf, pi / 2)), (-inf, FINITE, (inf, pi)), (inf, FINITE, (inf, 0)),
    (-inf, inf, (inf, 3 * pi / 4)), (inf, inf, (inf, pi / 4)), ((inf, -inf), nan, (inf, nan)),
    ((0, *FINITE), nan, (nan, nan)), (nan, (0, *FINITE, nan), (nan, nan)), (nan, inf, (inf, nan)),
]
OPS = [
    unary("acos", mp.acos, lambda z: -asin_slope(z), lambda z: -z * asin_slope(z) ** 3,
          cut=beyond_one, group="core", special=[
        ((0.0, -0.0), 0, (pi / 2, -0.0)), ((0.0, -0.0), nan, (pi / 2, nan)),
        ((0, *FINITE), inf, (pi / 2, -inf)), (FINITE, nan, (nan, nan)),
        (-inf, (0, *FINITE), (pi, -inf)), (inf, (0, *FINITE), (0, -inf)),
        (-inf, inf, (3 * pi / 4, -inf)), (inf, inf, (pi / 4, -inf)),
        ((inf, -inf), nan, (nan, -inf)), (nan, (0, *FINITE, nan), (nan, nan)),
        (nan, inf, (nan, -inf)), (1, 0, (0, -0.0)), (-1, 0, (pi, -0.0)),
    ]),
    unary("asin", mp.asin, asin_slope, lambda z: z * asin_slope(z) ** 3,
          parity=-1, cut=beyond_one, group="core"),
    unary("atan", mp.atan, lambda z: 1 / (1 + z * z), lambda z: -2 * z / (1 + z * z) ** 2,
          parity=-1, cut=beyond_i, group="core"),
    unary("acosh", lambda z: mp.log(z + 1 / acosh_slope(z)), acosh_slope,
          lambda z: -z * acosh_slope(z) ** 3, cut=lambda t: complex(1 - t, 0), group="core",
          special=[
        ((0.0, -0.0), 0, (0, pi / 2)), ((0, *FINITE), inf, (inf, pi / 2)), (0, nan, (nan, pi / 2)),
        (FINITE, nan, (nan, nan)), (-inf, (0, *FINITE), (inf, pi)), (inf, (0, *FINITE), (inf, 0)),
        (-inf, inf, (inf, 3 * pi / 4)), (inf, inf, (inf, pi / 4)), ((inf, -inf), nan, (inf, nan)),
        (nan, (0, *FINITE, nan), (nan, nan)), (nan, inf, (inf, nan)), (1, 0, (0, 0)),
    ]),
    unary("asinh", mp.asinh, asinh_slope, lambda z: -z * asinh_slope(z) ** 3,
          parity=-1, cut=beyond_i, group="core", special=[
        (0, 0, (0, 0)), ((0, *FINITE), inf, (inf, pi / 2)), ((0, *FINITE), nan, (nan, nan)),
        (inf, (0, *FINITE), (inf, 0)), (inf, inf, (inf, pi / 4)), (inf, nan, (inf, nan)),
        (nan, 0, (nan, 0)), (nan, (*FINITE, nan), (nan, nan)), (nan, inf, (inf, nan)),
        (0, 1, (0, pi / 2)),
    ]),
    unary("atanh", mp.atanh, lambda z: 1 / (1 - z * z), lambda z: 2 * z / (1 - z * z) ** 2,
          parity=-1, cut=beyond_one, group="core", special=[
        (0, 0, (0, 0)), (0, nan, (0, nan)), (1, 0, (inf, 0)), ((0, *FINITE), inf, (0, pi / 2)),
        (FINITE, nan, (nan, nan)), (inf, (0, *FINITE, inf), (0, pi / 2)), (inf, nan, (0, nan)),
        (nan, (0, *FINITE, nan), (nan, nan)), (nan, inf, (0, pi / 2)),
    ]),
    logarithm("log", mp.e, group="logarithmic",
              special=[*LOGARITHM, (-0.0, 0, (-inf, pi)), (0, 0, (-inf, 0)), (1, 0, (0, 0))]),
    logarithm("log2", 2, group="logarithmic",
              special=[(0, 0, (-inf, 0)), (8, 0, (3, 0)), (-inf, 0, (inf, pi / np.log(2)))]),
    logarithm("log10", 10, group="logarithmic",
              special=[(0, 0, (-inf, 0)), (1000, 0, (3, 0)), (nan, inf, (inf, nan))]),
    unary("log1p", lambda z: mp.log(1 + z), lambda z: 1 / (1 + z), lambda z: -1 / (1 + z) ** 2,
          cut=lambda t: complex(-1 - t, 0), group="core", wider=wide_log1p,
          special=[*LOGARITHM, (-1, 0, (-inf, 0)), (0, 0, (0, 0))]),
    unary("exp", mp.exp, mp.exp, mp.exp, group="exponential", special=[
        ((0.0, -0.0), 0, (1, 0)), ((0, *FINITE), (inf, nan), (nan, nan)), (inf, 0, (inf, 0)),
        (-inf, FINITE, lambda y: cis(y, 0.0)), (inf, FINITE, lambda y: cis(y, inf)),
        (-inf, (0, inf, nan), (0, 0)), (inf, (inf, nan), (inf, nan)), (nan, 0, (nan, 0)),
        (nan, (*FINITE, inf, nan), (nan, nan)),
    ]),
    unary("expm1", lambda z: mp.exp(z) - 1, mp.exp, mp.exp, group="exponential",
          bound=Bound(in_norm=lambda truth: abs(truth.real) < abs(truth.imag) / 16), special=[
        ((0.0, -0.0), 0, (0, 0)), ((0, *FINITE), (inf, nan), (nan, nan)), (inf, 0, (inf, 0)),
        (-inf, FINITE, lambda y: complex(-1, 0 * np.sin(y))), (inf, FINITE, lambda y: cis(y, inf)),
        (-inf, (0, inf, nan), (-1, 0)), (inf, (inf, nan), (inf, nan)), (nan, 0, (nan, 0)),
        (nan, (*FINITE, inf, nan), (nan, nan)),
    ]),
    unary("sin", mp.sin, mp.cos, lambda z: -mp.sin(z), parity=-1, group="exponential"),
    unary("cos", mp.cos, lambda z: -mp.sin(z), lambda z: -mp.cos(z), parity=1, group="exponential"),
    unary("tan", mp.tan, lambda z: mp.sec(z) ** 2, lambda z: 2 * mp.tan(z) * mp.sec(z) ** 2,
          parity=-1, group="exponential"),
    unary("sinh", mp.sinh, mp.cosh, mp.sinh, parity=-1, group="exponential", special=[
        (0, 0, (0, 0)), (0, (inf, nan), (0, nan)), (FINITE, (inf, nan), (nan, nan)),
        (inf, 0, (inf, 0)), (inf, FINITE, lambda y: cis(y, inf)), (inf, (inf, nan), (inf, nan)),
        (nan, 0, (nan, 0)), (nan, (*FINITE, inf, nan), (nan, nan)),
        (0, FINITE, lambda y: complex(0 * np.cos(y), np.sin(y))),
    ]),
    unary("cosh", mp.cosh, mp.sinh, mp.cosh, parity=1, group="exponential", special=[
        (0, 0, (1, 0)), (0, (inf, nan), (nan, 0)), (FINITE, (inf, nan), (nan, nan)),
        (inf, 0, (inf, 0)), (inf, FINITE, lambda y: cis(y, inf)), (inf, (inf, nan), (inf, nan)),
        (nan, 0, (nan, 0)), (nan, (*FINITE, inf, nan), (nan, nan)),
    ]),
    unary("tanh", mp.tanh, lambda z: mp.sech(z) ** 2, lambda z: -2 * mp.tanh(z) * mp.sech(z) ** 2,
          parity=-1, group="exponential", special=[
        (0, 0, (0, 0)), (0, (inf, nan), (0, nan)), (FINITE, (inf, nan), (nan, nan)),
        (inf, FINITE, lambda y: complex(1, 0 * np.sin(2 * y))), (inf, (0, inf, nan), (1, 0)),
        (nan, 0, (nan, 0)), (nan, (*FINITE, inf, nan), (nan, nan)),
    ]),
    unary("sqrt", mp.sqrt, lambda z: 0.5 / mp.sqrt(z), lambda z: -0.25 / mp.sqrt(z) / z,
          cut=negative_axis, group="exponential", special=[
        ((0.0, -0.0), 0, (0, 0)), ((0, 2, -inf, inf, nan), inf, (inf, inf)),
        ((0, *FINITE), nan, (nan, nan)), (-inf, (0, *FINITE), (0, inf)),
        (inf, (0, *FINITE), (inf, 0)), (-inf, nan, (nan, inf)), (inf, nan, (inf, nan)),
        (nan, (0, *FINITE, nan), (nan, nan)),
    ]),
    unary("rsqrt", lambda z: 1 / mp.sqrt(z), lambda z: -0.5 / mp.sqrt(z) / z,
          lambda z: 0.75 / mp.sqrt(z) / z**2, cut=negative_axis, group="logarithmic",
          spelled=lambda xp, z: 1 / xp.sqrt(z),
          special=[(0, 0, (inf, nan)), ((inf, -inf, nan), inf, (0, -0.0)), (4, 0, (0.5, -0.0))]),
    unary("reciprocal", lambda z: 1 / z, lambda z: -1 / z**2, lambda z: 2 / z**3, parity=-1,
          group="memory-bound",
          special=[(0, 0, (inf, nan)), (inf, (2, inf, nan), (0, -0.0)), (nan, 2, (nan, nan))]),
    Op("divide", lambda z, w: z / w, lambda z, w: [1 / w, -z / w**2],
       lambda z, w: [0, -1 / w**2, 2 * z / w**3], group="memory-bound", partner=same_direction),
    Op("power", power, lambda z, w: [w * power(z, w) / z, power(z, w) * mp.log(z)],
       lambda z, w: [power(z, w) * factor for factor in
                     (w * (w - 1) / z**2, (1 + w * mp.log(z)) / z, mp.log(z) ** 2)], bound=IN_NORM,
       group="logarithmic", partner=amplifying_exponent, nudged=True),
    unary("power", lambda z: z**7, lambda z: 7 * z**6, lambda z: 42 * z**5, bound=IN_NORM,
          kernel="whole_power", parameters=(np.int64(7),), kernel_parameters=np.int32([0, 0, 7])),
    unary("power", lambda z: z**5, lambda z: 5 * z**4, lambda z: 20 * z**3, bound=IN_NORM,
          kernel="small_power", parameters=(5,), kernel_parameters=np.int32([5])),
    unary("power", lambda z: z**3, lambda z: 3 * z**2, lambda z: 6 * z, bound=IN_NORM,
          kernel="cube", parameters=(3,), group="memory-bound"),
    unary("power", lambda z: z**2, lambda z: 2 * z, lambda z: mp.mpc(2), bound=IN_NORM,
          kernel="square", parameters=(2,), group="memory-bound"),
    Op("complex", mp.mpc, lambda x, y: [1, 1j], group="phase", bound=Bound(0),
       spelled=lambda xp, x, y: x + 1j * y),
    Op("polar", lambda r, t: r * mp.expj(t), lambda r, t: [mp.expj(t), 1j * r * mp.expj(t)],
       group="phase", spelled=lambda xp, r, t: r * xp.exp(1j * t)),
    Op("cis", mp.expj, lambda t: [1j * mp.expj(t)], group="phase",
       spelled=lambda xp, t: xp.exp(1j * t)),
    Op("abs", abs, lambda z: [z.real / abs(z), z.imag / abs(z)], parity=1, group="memory-bound",
       special=[((0.0, -0.0), 0, 0), ((inf, -inf), (2, inf, nan), inf), (nan, inf, inf),
                (nan, 2, nan)]),
    Op("abs2", lambda z: abs(z) ** 2, lambda z: [2 * z.real, 2 * z.imag], parity=1,
       group="memory-bound", spelled=lambda xp, z: z.real**2 + z.imag**2,
       special=[(0, 0, 0), ((inf, -inf), (2, inf, nan), inf), (nan, 2, nan)]),
    Op("angle", mp.arg, lambda z: [(1 / z).imag, (1 / z).real], cut=negative_axis, group="phase",
       special=[
        (0, 0, 0), (-0.0, 0, pi), (-inf, 2, pi), (inf, 2, 0), (2, inf, pi / 2),
        (-inf, inf, 3 * pi / 4), (nan, (0, inf), nan),
    ]),
    Op("sign", lambda z: z / abs(z),
       lambda z: [1j * z / abs(z) * part for part in ((1 / z).imag, (1 / z).real)], parity=-1,
       group="memory-bound", special=[
        (0, 0, (0, 0)), (inf, 2, (1, 0)), (2, inf, (0, 1)), (inf, inf, (0.5**0.5, 0.5**0.5)),
        (nan, (0, inf), (nan, nan)),
    ]),
    unary("log_cosh", lambda z: mp.log(mp.cosh(z)), mp.tanh, lambda z: mp.sech(z) ** 2,
          parity=1, bound=IN_NORM, cut=lambda t: complex(0, 2 + t / 4), group="composite",
          spelled=stable_log_cosh, wider=lambda z: wide_log1p(2 * np.sinh(z / 2) ** 2),
          special=[(0, 0, (0, 0)), (inf, 2, (inf, 2)), (inf, 4, (inf, -2.28318530717958648))]),
    unary("log_cosh", unwrapped_log_cosh, mp.tanh, lambda z: mp.sech(z) ** 2,
          kernel="log_cosh_unwrapped", keywords={"unwrapped": True}, parity=1, bound=IN_NORM,
          cut=lambda t: complex(0, 2 + t), spelled=stable_log_cosh, wider=wide_unwrapped_log_cosh,
          special=[(0, 0, (0, 0)), (inf, 2, (inf, 2)), (inf, 4, (inf, 4)), (-inf, 9, (inf, -9))]),
    unary("exprel", exprel, exprel_slope, lambda z: (mp.exp(z) - 2 * exprel_slope(z)) / z,
          bound=IN_NORM, group="composite", slope_floor=cancelling_terms,
          spelled=lambda xp, z: xp.expm1(z) / z,
          special=[(0, 0, (1, 0)), (inf, 0, (inf, 0)), (-inf, inf, (0, 0)), (2, inf, (0, 0))]),
    unary("sinc", sinc, sinc_slope, lambda z: -mp.pi**2 * sinc(z) - 2 * sinc_slope(z) / z,
          parity=1, bound=IN_NORM, group="composite", slope_floor=cancelling_terms,
          wider=lambda z: np.sin(WIDE_PI * z) / (WIDE_PI * z),
          special=[(0, 0, (1, 0)), (0, inf, (inf, 0)), (nan, 2, (nan, nan))]),
    unary("sigmoid", sigmoid, sigmoid_slope, lambda z: -sigmoid_slope(z) * mp.tanh(z / 2),
          bound=IN_NORM, group="composite", spelled=lambda xp, z: 1 / (1 + xp.exp(-z)),
          special=[(0, 0, (0.5, 0)), (inf, (0, 2, inf), (1, 0)), (-inf, (0, 0.5, inf), (0, 0))]),
    unary("softplus", lambda z: mp.log1p(mp.exp(z)), sigmoid, sigmoid_slope, bound=IN_NORM,
          group="composite", spelled=lambda xp, z: xp.log1p(xp.exp(z)),
          wider=lambda z: wide_log1p(np.exp(z)),
          special=[(inf, 2, (inf, 2)), (-inf, (0, 0.5, inf), (0, 0)), (nan, 0, (nan, 0))]),
    Op("logaddexp", logaddexp, lambda z, w: [sigmoid(z - w), sigmoid(w - z)],
       lambda z, w: [sign * sigmoid_slope(z - w) for sign in (1, -1, 1)], group="composite",
       bound=Bound(2, lambda _: True, logaddexp_floor), partner=nearby_term,
       spelled=lambda xp, z, w: xp.log(xp.exp(z) + xp.exp(w))),
]
# fmt: on

BY_NAME = {op.kernel: op for op in OPS}
UNARY_COMPLEX = [op for op in OPS if op.inputs == 1 and not op.real_inputs and not op.parameters]
