"""What a region's custom call computes, to the bit, and what it refuses."""

import itertools
import math

import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from fusion_cases import ONE_CALL, at_any_size, calls, normal  # noqa: F401
from jax import lax
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES, OPS
from reference import assert_same_bits
from zones import hostile_operands

import jaxcomplex as jc
from jaxcomplex._fusion.assembler import Opcode
from jaxcomplex._runtime import library

pytestmark = pytest.mark.usefixtures("at_any_size")
each_dtype = pytest.mark.parametrize("dtype", DTYPES)


def in_regions(functions, operands):
    """Each function's results for its own operands, each from inside a region."""

    def every(keep, operands):
        return [
            jax.tree.map(lambda y: jnp.where(keep[: len(y)], y, 0), f(*xs))
            for f, xs in zip(functions, operands, strict=True)
        ]

    keep = np.ones(max(len(xs[0]) for xs in operands), bool)
    assert set(calls(jc.upgrade(every), keep, operands)) == set(ONE_CALL)
    return jax.jit(jc.upgrade(every))(keep, operands)


@each_dtype
def test_every_op_gives_the_bits_that_it_gives_alone(dtype):
    operands = [hostile_operands(op, dtype, 100) for op in OPS]
    results = in_regions([op.function for op in OPS], operands)
    for op, columns, result in zip(OPS, operands, results, strict=True):
        assert_same_bits(result, op.function(*columns), columns[0])


@each_dtype
def test_exp_of_imaginary_tiles_does_too(dtype):
    [z] = hostile_operands(next(op for op in OPS if op.function is jc.exp), dtype, 2000)
    z = z.copy()
    z.real = np.copysign(0, z.real)
    assert_same_bits(in_regions([jnp.exp], [[z]])[0], jc.exp(z), z)


def special_reals(dtype):
    info = np.finfo(dtype)
    sizes = [0, info.tiny, 1e-9, 0.3, 0.5, 1, 1.5, 2, 2.5, 3, 80, 1e9, info.max, np.inf]
    return np.array([*sizes, *(-x for x in np.array(sizes)), np.nan], info.dtype)


def assert_as_jax(functions, operands, ulps=0):
    """A complex sum joins each function's result, since real arithmetic alone makes no region."""

    def joined(f):
        def function(z, *operands):
            y = f(*operands)
            return y if jnp.iscomplexobj(y) else lax.complex(y.astype(z.real.dtype), z.imag)

        return function

    z = np.zeros(len(operands[0]), np.result_type(operands[0], np.complex64))
    results = in_regions(list(map(joined, functions)), [[z, *operands]] * len(functions))
    expected = jax.jit(lambda *xs: [joined(f)(*xs) for f in functions])(z, *operands)
    for f, ours, theirs in zip(functions, results, expected, strict=True):
        ours, theirs = (np.asarray(x).view(z.real.dtype) for x in (ours, theirs))
        info = np.finfo(z.dtype)
        assert_allclose(
            ours, theirs, rtol=ulps * info.eps, atol=4 * info.tiny * ulps, err_msg=str(f)
        )
        is_zero = (theirs == 0) & (ours == 0)
        assert_array_equal(np.signbit(ours[is_zero]), np.signbit(theirs[is_zero]), str(f))


@each_dtype
def test_real_arithmetic_is_xla_s(dtype):
    operands = list(np.array(list(itertools.product(special_reals(dtype), repeat=2))).T)
    binary = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.max, lax.min, lax.lt, lax.le, lax.ne]
    unary = [lax.neg, lax.abs, lax.sign, lax.floor, lax.ceil, lax.round, jnp.rint, lax.is_finite]
    unary += [lax.sqrt, lambda x: x**3, lambda x: x.astype(np.float32), lambda x: x.astype(bool)]
    assert_as_jax(binary + [lambda x, _, f=f: f(x) for f in unary], operands)


@each_dtype
def test_real_functions_have_jax_s_special_values(dtype):
    x, y = np.array(list(itertools.product(special_reals(dtype), repeat=2))).T
    assert_as_jax([lax.pow, lax.atan2], [x, y], ulps=4)
    functions = [lax.exp, lax.log, lax.sin, lax.cos, lax.tanh, lax.rsqrt, lax.log1p, lax.acos]
    assert_as_jax([*functions, jnp.log2], [special_reals(dtype)], ulps=4)


@each_dtype
def test_real_exp_and_log_are_within_an_ulp(dtype):
    info = np.finfo(dtype)
    x = np.random.default_rng(0).uniform(-1, 1, 300) ** 3 * 0.98 * math.log(info.max)
    x, positive = x.astype(info.dtype), np.exp(x).astype(info.dtype)
    [result] = in_regions([lambda x, y: lax.complex(jnp.exp(x), jnp.log(y))], [[x, positive]])
    with mpmath.workprec(120):
        for f, points, ours in ((mpmath.exp, x, result.real), (mpmath.log, positive, result.imag)):
            pairs = zip(points, np.asarray(ours), strict=True)
            assert all(abs(f(float(a)) - float(b)) <= abs(np.spacing(b)) for a, b in pairs)


@each_dtype
def test_real_log1p_is_within_two_ulp(dtype):
    real = np.finfo(dtype).dtype
    sizes = np.exp2(np.random.default_rng(0).uniform(-60, 0, 300))
    x = np.concatenate([sizes, -sizes, 1 / sizes, np.linspace(-0.99, 3, 300)]).astype(real)
    [result] = in_regions([lambda x: lax.complex(jnp.log1p(x), x)], [[x]])
    with mpmath.workprec(120):
        for a, b in zip(x, np.asarray(result.real), strict=True):
            assert abs(mpmath.log1p(float(a)) - float(b)) <= 2 * abs(np.spacing(b))


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_integer_arithmetic_is_xla_s(dtype):
    info = np.iinfo(dtype)
    values = np.array([0, 1, -1, 2, 7, -7, 31, 64, info.max, info.min], dtype)
    operands = list(np.array(list(itertools.product(values, repeat=2))).T)
    functions = [lax.add, lax.sub, lax.mul, lax.div, lax.rem, lax.max, lax.min, lax.le, lax.eq]
    functions += [lax.shift_left, lax.shift_right_logical, lax.shift_right_arithmetic]
    functions += [lambda a, b: abs(a) ^ ~lax.sign(b), lambda a, b: (a > b) + (-a) ** 2]
    assert_as_jax(functions, operands)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32, np.float64])
def test_division_of_a_broadcast_scalar_reaches_every_element(dtype):
    def f(z, scalar):
        x = jnp.broadcast_to(scalar, z.shape)
        return jnp.where((lax.rem(x + 2, x - 93) == 4) & (lax.div(x + 5, x - 85) == 7), -z, z)

    z = np.ones(100, f"c{2 * np.dtype(dtype).itemsize}")
    assert calls(jc.upgrade(f), z, dtype(100)) == ONE_CALL
    assert_array_equal(jax.jit(jc.upgrade(f))(z, dtype(100)), -z)


@each_dtype
def test_complex_arithmetic_has_xla_s_special_values(dtype):
    parts = [0, -0.0, 1, -2, np.inf, np.nan]
    numbers = [complex(*pair) for pair in itertools.product(parts, repeat=2)]
    z, w = np.array(list(itertools.product(numbers, repeat=2)), dtype).T
    assert_as_jax(
        [lax.add, lax.sub, lax.mul, lax.eq, lambda z, w: z.conj() + 0, lambda z, w: z**2], [z, w]
    )
    quotient, expected = np.asarray(in_regions([lax.div], [[z, w]])[0]), np.asarray(lax.div(z, w))
    is_number = ~np.isnan(expected)
    assert_allclose(quotient[is_number], expected[is_number], rtol=2 * np.finfo(dtype).eps)


@each_dtype
def test_a_quotient_of_numbers_in_proportion_is_exact(dtype, instruction_sets):
    info, factors = np.finfo(dtype), np.array([[1], [-1], [1j], [-1j], [-8], [0.25j]], dtype)
    sizes = 2.0 ** np.random.default_rng(0).integers(info.minexp + 12, info.maxexp - 6, 500)
    w = np.array([0.3 + 0.7j, 1 - 1j, *np.asarray(normal(0, (500,))) * sizes], dtype)
    z, w, expected = (x.ravel() for x in np.broadcast_arrays(factors * w, w, factors))
    # XLA's zero, where it finds one, has the sign of the denominator's larger part.
    zero = np.copysign(0, np.where(abs(w.real) < abs(w.imag), w.imag, w.real))
    expected = lax.complex(*(np.where(x, x, zero) for x in (expected.real, expected.imag)))
    is_easy = w == 1 - 1j
    assert_same_bits(lax.div(z, w)[is_easy], expected[is_easy])
    for _ in instruction_sets:
        assert_same_bits(in_regions([lax.div], [[z, w]])[0], expected, w)


@each_dtype
def test_a_quotient_beside_a_cut_keeps_its_side(dtype):
    steps = np.finfo(dtype).eps * np.array([-1, -0.5, 1, 2])
    z = np.array([*(-1 - steps - 1j), *(-1 - 1j - 1j * steps)], dtype)
    [quotient] = in_regions([lax.div], [[z, np.full_like(z, 1 + 1j)]])
    assert_array_equal(quotient.imag, np.array([*steps, *-steps]) / 2)


@each_dtype
def test_quotients_on_the_axes_have_xla_s_zeros(dtype):
    parts = [0.0, -0.0, 3, -3]
    numbers = [complex(x, y) for x, y in itertools.product(parts, repeat=2)]
    z, w = np.array(list(itertools.product(numbers, filter(None, numbers))), dtype).T
    assert_as_jax([lax.div], [z, w])


SHAPES = [(1 << 20,), (3, 300_001), (300_001, 3), (700, 900), (40, 50, 301)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_sums_are_pairwise_and_the_same_on_every_instruction_set(shape):
    # Equal terms are the worst case, since their roundings do not cancel.
    z = np.full(shape, 0.1 + 0.7j, np.complex64)
    z[..., ::5] += np.asarray(normal(0, z[..., ::5].shape, np.complex64)) / 100
    axes = [*range(z.ndim), None]
    sums = jax.jit(jc.upgrade(lambda z: [negated.sum(axis) for negated in [-z] for axis in axes]))
    results, before = sums(z), library.active_instruction_set()
    for axis, result in zip(axes, results, strict=True):
        terms = z.size // result.size
        assert_allclose(result, -z.astype(complex).sum(axis), rtol=math.log2(terms) * 2.0**-24)
    try:
        for name in library.instruction_sets():
            library.use_instruction_set(name)
            for result, expected in zip(sums(z), results, strict=True):
                assert_array_equal(result, expected)
    finally:
        library.use_instruction_set(before)


# Σ_j exp(z_i) × w_j, as docs/formats.md has it. Programs that users have saved are like this one.
STORED = [1, 2, 0, 0, 0, 3, 0, 0, 0, 1, 0, 1, 1, 36, 2, 3, 4, 5, 1, 0, 0, 6, 7]


def run_encoded(words, ops="exp", result_shape=(3,), dtype=np.complex64):
    call = jax.ffi.ffi_call("jaxcomplex_region", jax.ShapeDtypeStruct(result_shape, np.complex64))
    z, w = (
        np.array([0, 1j, 1] if np.dtype(dtype).kind == "c" else [0, 1, 1], dtype),
        np.array([1, 2j], np.complex64),
    )
    return np.asarray(call(z, w, program=np.array(words, np.int32), ops=ops))


def test_the_stored_format_keeps_its_meaning():
    assert_allclose(run_encoded(STORED), np.exp([0, 1j, 1]) * (1 + 2j), rtol=1e-6)
    assert len(Opcode) == 48 and (Opcode.ADD, Opcode.AND, Opcode.SELECT) == (12, 22, 33)


def changed(position, word):
    return [*STORED[:position], word, *STORED[position + 1 :]]


@pytest.mark.parametrize(
    "cause, arguments",
    [
        ("version", [changed(0, 3)]),
        ("instruction is unknown", [changed(13, Opcode.QUICK_DIVIDE)]),  # in version 1
        ("too many axes", [changed(1, 17)]),
        ("no array spans", [changed(1, 3)]),
        ("operand is missing", [changed(3, 2)]),
        ("axis is wrong", [changed(4, -1)]),
        ("differ along an axis", [STORED, "exp", (4,)]),
        ("instruction is unknown", [changed(13, 99)]),
        ("before it is defined", [changed(14, 6)]),
        ("wrong width", [STORED, "exp", (3,), np.complex128]),
        ("wrong dtype", [STORED, "exp", (3,), np.float16]),
        ("not one that this jaxcomplex has", [STORED, "cbrt"]),
        ("cut short", [STORED[:-1]]),
        ("each result once", [STORED[:-5]]),
        ("guard covers a store", [[*STORED[:-5], 4, 1, 0, *STORED[-5:]]]),
    ],
)
def test_a_malformed_encoding_is_refused(cause, arguments):
    with pytest.raises(Exception, match=f"jaxcomplex: malformed region: .*{cause}"):
        run_encoded(*arguments)
