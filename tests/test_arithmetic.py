"""Double words, Unbounded and the real functions, against the errors that their comments state."""

import ctypes
import random

import pytest
from mpmath import mp
from probes import probes

pytestmark = pytest.mark.long  # they compile a library of their own

PRECISION = {"float": 24, "double": 53, "unbounded": 53}
each_type = pytest.mark.parametrize("kind", PRECISION)
SAMPLES = 500


def step(name, kind, *operands):
    """The step's exact result, hi + lo."""
    numbers, out = [], (ctypes.c_double * 6)()
    for x in [*operands, 0, 0, 0][:4]:
        numbers += mp.frexp(x)
    given = (ctypes.c_double * 8)(*map(float, numbers))
    probes().probe_step(name.encode(), kind.encode(), given, out)
    hi, lo, k = (mp.ldexp(out[i], int(out[i + 1])) for i in (0, 2, 4))
    return mp.ldexp(mp.fadd(hi, lo, exact=True), int(k))


class Source:
    """Numbers of one type. Unbounded's reach far beyond any double."""

    def __init__(self, kind):
        self.kind, self.precision, self.random = kind, PRECISION[kind], random.Random(0)
        self.u, self.reach = (
            mp.ldexp(1, -self.precision),
            {"float": 20, "double": 200}.get(kind, 5000),
        )

    def rounded(self, x):
        return mp.fadd(x, 0, prec=self.precision)

    def between(self, low, high):
        return self.rounded(self.random.uniform(low, high))

    def sized(self, low=None, high=None):
        power = self.random.randint(*((-self.reach, self.reach) if low is None else (low, high)))
        return mp.ldexp(self.between(1, 2), power)

    def signed(self, *powers):
        return self.sized(*powers) * self.random.choice([-1, 1])

    def beside(self, x):
        """From equal in size to far below x's last place."""
        return self.rounded(x * self.signed(-2 * self.precision, 0))

    def words(self, hi):
        return [hi, self.rounded(hi * self.u * self.between(-0.5, 0.5))]

    def angle(self, words=1):
        highest = {"float": 29 if words == 1 else 15, "double": 35, "unbounded": 1023}[self.kind]
        turns = mp.nint(self.signed(0, min(highest, 35) - 2))
        options = [self.between(-7, 7), self.signed(-20, highest), self.rounded(turns * mp.pi / 2)]
        return self.random.choice(options)

    def exponent(self):
        return self.random.choice([self.between(-60, 50), self.between(-1, 1), self.signed(-20, 0)])

    def on_circle(self, centre):
        angle = self.random.choice([self.between(0, 1.57), self.sized(-12, -1)])
        stretch = 1 + self.beside(1) / 4
        return [self.rounded(x) for x in (centre + stretch * mp.cos(angle), mp.sin(angle))]


def worst(name, kind, draw, truth, scale=None):
    """The largest error, relative to the true value or to `scale`, in units of u."""
    source, errors = Source(kind), []
    with mp.workprec(400):
        for _ in range(SAMPLES):
            xs = draw(source)
            size = abs((scale or truth)(*xs))
            error = abs(step(name, kind, *xs) - truth(*xs))
            errors.append(error / size / source.u if size else error * mp.inf if error else 0)
    assert not any(map(mp.isnan, errors))
    return float(max(errors))


def near_pair(s):
    return [a := s.signed(), s.beside(a) / 2]


def two_double_words(s):
    return s.words(a := s.signed()) + s.words(s.beside(a))


def cancelling(s):
    a, b = near_pair(s)
    return s.random.sample([a, b, -s.rounded(a + b), s.beside(b * s.u)], 4)


@each_type
@pytest.mark.parametrize(
    ("name", "draw", "truth"),
    [
        ("exact_sum", lambda s: s.random.sample(near_pair(s), 2), lambda a, b: a + b),
        ("ordered_sum", near_pair, lambda a, b: a + b),
        ("exact_product", lambda s: [s.signed(), s.signed()], lambda a, b: a * b),
    ],
)
def test_error_free_steps(name, draw, truth, kind):
    assert worst(name, kind, draw, truth) == 0


# Bounds in u².
DOUBLE_WORD = {
    "sum": (4, two_double_words, lambda *xs: sum(xs), lambda a, b, c, d: abs(a) + abs(c)),
    "cancelling_sum": (4, cancelling, lambda *xs: sum(xs)),
    "product": (
        8,
        lambda s: s.words(s.signed()) + s.words(s.signed()),
        lambda a, b, c, d: (a + b) * (c + d),
    ),
    "square": (8, lambda s: s.words(s.signed()), lambda a, b: (a + b) ** 2),
    "nudged": (
        2,
        lambda s: [a := s.signed(), s.rounded(a * s.between(0, 0.25)), s.signed(-9, 0)],
        lambda a, b, c: a + b * c,
    ),
    "quotient": (
        32,
        lambda s: s.words(s.signed()) + s.words(s.sized()),
        lambda a, b, c, d: (a + b) / (c + d),
    ),
    "inverse": (32, lambda s: s.words(s.sized()), lambda a, b: 1 / (a + b)),
    "root": (64, lambda s: s.words(s.sized()), lambda a, b: mp.sqrt(a + b)),
    "hypot": (
        64,
        lambda s: s.words(a := s.sized()) + s.words(s.rounded(a * s.sized(-12, 2))),
        lambda a, b, c, d: mp.hypot(a + b, c + d),
    ),
}


@each_type
@pytest.mark.parametrize("name", DOUBLE_WORD)
def test_double_word_steps(name, kind):
    bound, *rest = DOUBLE_WORD[name]
    assert worst(name, kind, *rest) * 2 ** PRECISION[kind] <= bound


@each_type
def test_reciprocals_are_good_to_a_few_u(kind):
    assert worst("near_reciprocal", kind, lambda s: [s.sized()], lambda a: 1 / a) <= 4
    assert worst("near_rsqrt", kind, lambda s: [s.sized()], lambda a: 1 / mp.sqrt(a)) <= 6


@each_type
def test_rough_reciprocals_are_good_to_a_sixth_of_the_root_of_u(kind):
    bound = 2 ** (PRECISION[kind] / 2) / 6
    assert worst("rough_reciprocal", kind, lambda s: [s.sized()], lambda a: 1 / a) <= bound
    assert worst("rough_rsqrt", kind, lambda s: [s.sized()], lambda a: 1 / mp.sqrt(a)) <= bound


def fma_operands(s):
    a, b = s.signed(), s.signed()
    return [a, b, s.random.choice([s.signed(), -s.rounded(a * b), s.beside(a * b), 0])]


@pytest.mark.parametrize(
    ("name", "draw", "formula"),
    [
        ("fma", fma_operands, lambda a, b, c: mp.fadd(a * b, c, exact=True)),
        ("add", near_pair, lambda a, b: a + b),
        ("add", lambda s: [s.signed(), s.signed()], lambda a, b: mp.fadd(a, b, exact=True)),
        ("multiply", near_pair, lambda a, b: a * b),
        ("max", lambda s: [a := s.signed(), s.rounded(a + s.beside(a))], max),
        ("round", lambda s: [s.random.choice([s.signed(), s.signed(-3, 60)])], mp.nint),
    ],
)
def test_unbounded_rounds_as_a_double_with_no_limit_to_its_exponent(name, draw, formula):
    assert worst(name, "unbounded", draw, lambda *xs: mp.fadd(formula(*xs), 0, prec=53)) == 0


def upper_point(s):
    return [y := s.sized(), s.rounded(y * s.random.choice([s.signed(-3, 2), s.signed(-20, 20)]))]


def two_word_point(s):
    return [word for x in upper_point(s) for word in s.words(x)]


def log1p_argument(s):
    return s.words(s.random.choice([s.between(-0.7, 3), s.signed(-20, -2), s.sized(0, 22)]))


def exponent(s):
    return [s.exponent()]


def angle(s):
    return [s.angle()]


# Bounds in u, at standard and at high accuracy.
REAL = {
    "exp": (0.04, 0.005, exponent, mp.exp),
    "expm1": (0.04, 0.005, exponent, mp.expm1),
    "sin": (0.15, 0.005, angle, mp.sin),
    "cos": (0.15, 0.005, angle, mp.cos),
    "sin_of_sum": (0.15, 0.005, lambda s: s.words(s.angle(2)), lambda a, b: mp.sin(a + b)),
    "one_minus_cos": (0.4, 0.01, angle, lambda a: 1 - mp.cos(a)),
    "one_plus_cos": (0.4, 0.01, angle, lambda a: 1 + mp.cos(a)),
    "half_log": (
        0.15,
        0.001,
        lambda s: [s.random.choice([s.sized(), s.between(0.5, 2)])],
        lambda a: mp.log(a) / 2,
    ),
    "half_log1p": (0.15, 0.001, log1p_argument, lambda a, b: mp.log1p(a + b) / 2),
    "atan2": (0.15, 0.001, upper_point, mp.atan2),
    "atan2_of_sums": (0.15, 0.001, two_word_point, lambda a, b, c, d: mp.atan2(a + b, c + d)),
    "sinh": (0.04, None, lambda s: [abs(s.exponent())], mp.sinh),
    "cosh": (0.04, None, lambda s: [abs(s.exponent())], mp.cosh),
    "log_modulus": (0.15, None, lambda s: s.on_circle(0), lambda x, y: mp.log(mp.hypot(x, y))),
    "log1p_modulus": (
        0.15,
        None,
        lambda s: s.on_circle(-1),
        lambda x, y: mp.log(mp.hypot(1 + x, y)),
    ),
}


@each_type
@pytest.mark.parametrize("name", REAL)
def test_real_functions(name, kind):
    standard, high, draw, truth = REAL[name]
    assert 0 < worst(name, kind, draw, truth) <= standard
    if high:
        assert 0 < worst(f"high {name}", kind, draw, truth) <= high
