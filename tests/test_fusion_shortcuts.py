"""The cheaper formulas that JAX's functions get where their results are only summed over pairs."""

import jax
import jax.numpy as jnp
import mpmath
import numpy as np
import pytest
from fusion_cases import normal
from numpy.testing import assert_array_equal
from op_table import BY_NAME, DTYPES
from reference import assert_same_bits
from zones import hostile_operands

import jaxcomplex as jc
from jaxcomplex._fusion import native
from jaxcomplex._fusion.assembler import Opcode

COLUMNS = 64

# Each with its instruction, the truth, and its bound in ULP in norm.
QUICK = {
    "cis": (lambda z: jnp.exp(1j * z.imag), Opcode.QUICK_CIS, lambda z: mpmath.expj(z.imag), 1),
    "exp": (jnp.exp, Opcode.QUICK_EXP, mpmath.exp, 2),
    "log": (jnp.log, Opcode.QUICK_LOG, mpmath.log, 2),
    "reciprocal": (lambda z: 1 / z, Opcode.QUICK_DIVIDE, lambda z: 1 / z, 2),
}


def one_term_of_many(function, z):
    """function(z), from a sum over pairs in which only one term of each row counts."""
    is_first = np.arange(COLUMNS) == 0

    def total(z, is_first):
        pairs = jnp.where(is_first, z[:, None], 1 + 1j)
        return jnp.where(is_first, function(pairs), 0).sum(1)

    return np.asarray(jax.jit(jc.upgrade(total))(z, is_first))


@pytest.fixture
def opcodes(monkeypatch):
    """Those of every region that is lowered."""
    seen, assembled = set(), native.assembled

    def recorded(region):
        seen.update(x.opcode for x in assembled(region).instructions)
        return assembled(region)

    monkeypatch.setattr(native, "assembled", recorded)
    return seen


def errors_in_norm(results, truths):
    sizes = np.array([float(abs(x)) for x in truths], results.real.dtype)
    gaps = [float(abs(x - complex(y))) for x, y in zip(truths, results, strict=True)]
    return gaps / np.spacing(sizes).astype(float)


@pytest.mark.each("name")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", QUICK)
def test_a_term_is_within_its_bound(name, dtype, opcodes, instruction_sets):
    function, opcode, truth, bound = QUICK[name]
    z = np.asarray(normal(0, (1500,)))
    z = np.concatenate([z, z / abs(z) + z[::-1] / 1e4, 9 * z.real + 2e4j * z.imag]).astype(dtype)
    results = one_term_of_many(function, z)
    assert opcode in opcodes
    with mpmath.workprec(150):
        assert errors_in_norm(results, [truth(mpmath.mpc(complex(x))) for x in z]).max() <= bound
    for _ in instruction_sets:
        assert_same_bits(one_term_of_many(function, z), results, z)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", ["exp", "log"])
def test_its_cuts_range_and_special_values_are_the_op_s(name, dtype):
    [z] = hostile_operands(BY_NAME[name], dtype, 300)
    results, expected = one_term_of_many(QUICK[name][0], z), np.asarray(getattr(jc, name)(z))
    is_finite, info = np.isfinite(expected), np.finfo(dtype)
    for part in (np.real, np.imag):
        ours, theirs = part(results), part(expected)
        assert_array_equal(ours[~np.isfinite(theirs)], theirs[~np.isfinite(theirs)])
        gaps = abs(ours[is_finite] - theirs[is_finite])
        # XLA's sum takes a subnormal term for zero.
        assert (gaps <= 6 * info.eps * abs(expected[is_finite] / 2) + 2 * info.tiny).all()


@pytest.mark.parametrize(
    "function", [jc.exp, lambda z: jnp.sqrt(jnp.exp(z))], ids=["called", "before a cut"]
)
def test_any_other_keeps_the_op_s_bits(function, opcodes):
    z = np.asarray(normal(0, (2000,)))
    alone = jc.upgrade(function, ops="all")
    assert_array_equal(one_term_of_many(function, z), alone(z))
    assert Opcode.CALL in opcodes and Opcode.QUICK_EXP not in opcodes


@pytest.mark.parametrize("dtype", DTYPES)
def test_real_tanh_and_powers_are_within_an_ulp(dtype, opcodes):
    z = np.asarray(normal(0, (2000,)))
    z = (np.exp(3 * z.real) + 2j * z.imag).astype(dtype)
    results = one_term_of_many(lambda z: jax.lax.complex(jnp.tanh(z.real), z.real**z.imag), z)
    assert {Opcode.TANH, Opcode.POWER} <= opcodes
    with mpmath.workprec(150):
        points = [(mpmath.mpf(x.real), x.imag) for x in z.tolist()]
        assert errors_in_norm(results.real, [mpmath.tanh(x) for x, _ in points]).max() <= 1
        assert errors_in_norm(results.imag, [x**y for x, y in points]).max() <= 1


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("exponent", [0.5, -0.5, -1.5, 2.0, -3.0, 3.5, -4.0])
def test_so_is_a_real_power_by_products_and_a_root(exponent, dtype):
    z = np.exp(4 * np.asarray(normal(0, (2000,))).real).astype(dtype)
    results = one_term_of_many(lambda z: jax.lax.complex(z.real**exponent, z.imag), z)
    with mpmath.workprec(150):
        truths = [mpmath.mpf(x) ** exponent for x in z.real.tolist()]
        assert errors_in_norm(results.real, truths).max() <= 1
