"""Large whole exponents, and bases on or beside the axes."""

from math import inf, nan

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from mpmath import mp
from op_table import BY_NAME, DTYPES
from reference import along, assert_same_bits, component_error, exact, norm_error
from zones import hostile_operands, join, special_grid

import jaxcomplex as jc

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
POWER = BY_NAME["power"]


@each_dtype
@pytest.mark.parametrize(
    "n", [2**24 + 1, -(2**31), 2**31 - 1, 2**32 - 2, 2**53 + 1, -(2**63) + 1, 2**64 - 1, 2**70 + 3]
)
def test_a_whole_exponent_is_never_rounded(n, dtype):
    units = np.array([1, 1j, -1, -1j], dtype)
    near_one = dtype(complex(1, 30 / n))
    with mp.workprec(400):
        truth = mp.exp(n * mp.log(mp.mpc(complex(near_one))))
    kinds = [
        k
        for k in (np.int32, np.uint32, np.int64, np.uint64)
        if n in range(np.iinfo(k).min, np.iinfo(k).max + 1)
    ]
    for exponent in [n, *(np.full((), n, kind) for kind in kinds)]:
        result = jc.power(units, exponent)
        assert result.dtype == dtype
        np.testing.assert_array_equal(result, units[np.arange(4) * (n % 4) % 4])
        value, slope = jax.jvp(lambda z, n=exponent: jc.power(z, n), (near_one,), (dtype(1),))
        assert norm_error(np.asarray(value), truth) <= 2
        assert norm_error(np.asarray(slope), truth * n / complex(near_one)) <= 2


def test_upgrade_keeps_an_array_of_whole_exponents():
    n = np.array([2**24 + 1, 2**24 + 2], np.int32)
    assert jc.upgrade(jnp.power)(np.complex64(-1), n).tolist() == [-1, 1]


def test_an_exponent_too_large_to_keep_is_an_error():
    with pytest.raises(ValueError, match=r"power takes whole exponents below 2\*\*79"):
        jc.power(1j, 2**79)


@each_dtype
def test_the_type_of_a_whole_exponent_does_not_change_the_bits(dtype):
    z, _ = hostile_operands(POWER, dtype, 30)
    n = np.random.default_rng(0).choice([0, 1, -1, 2, -7, 1024, 1025, -5000, 2**24 - 1], len(z))
    assert_same_bits(jc.power(z, n), jc.power(z, n.astype(z.real.dtype)), z)


@each_dtype
def test_a_part_that_vanishes_is_zero_beside_an_infinite_one(dtype):
    cases = [
        (-3, 1025, complex(-inf, 0)),
        (-3, 1026, complex(inf, 0)),
        (3j, 1025, complex(0, inf)),
        (-3, 1000.5, complex(0, inf)),
        (3 + 3j, 2002, complex(0, inf)),
        (-3 + 3j, 2004, complex(-inf, 0)),
        (-1, 1e30, 1),
        (-4, 0.5, complex(0, 2)),
        (-4, 1.5, complex(0, -8)),
        (-inf, 1025, complex(-inf, 0)),
        (-inf, 1.5, complex(0, -inf)),
        (complex(0, inf), 1027, complex(0, -inf)),
        (inf, 1 + 1j, complex(inf, nan)),
    ]
    z, w, expected = np.array(cases, dtype).T
    assert_same_bits(jc.power(z, w), expected, z)
    assert_same_bits(jc.power(z.conj(), w.conj()), expected.conj(), z)


@each_dtype
def test_infinite_bases_agree_with_the_roots(dtype):
    z = special_grid(dtype)
    z = z[np.isinf(z) & ~np.isnan(z) & (np.isfinite(z.imag) | np.isinf(z.real))]
    assert_same_bits(jc.power(z, 0.5), jc.sqrt(z), z)
    np.testing.assert_array_equal(jc.power(z, -0.5), jc.rsqrt(z))


@each_dtype
@pytest.mark.parametrize("turn", [1, 1j, -1])
def test_beside_an_axis_the_small_part_keeps_its_digits(turn, dtype):
    rng = np.random.default_rng(0)
    z = (join(rng.uniform(0.99, 1.01, 40), 10 ** rng.uniform(-32, -12, 40), dtype) * turn).astype(
        dtype
    )
    w = (rng.choice([-1, 1], 40) * rng.integers(1025, 3000, 40)).astype(dtype)
    if turn == -1:
        w[::2] += 0.5
    for got, *point in zip(np.asarray(jc.power(z, w)), z, w, strict=True):
        assert component_error(got, exact(POWER, POWER.value, *point)) <= 2, point


@pytest.mark.parametrize("n", [3, np.int32(3), np.int64(3), 3.0])
def test_higher_derivatives_survive_a_power_that_underflows(n):
    z = np.complex64(1e-25)
    forward = backward = along(lambda z: jc.power(z, n), 0)
    for expected in (6e-25, 6):
        forward, backward = along(forward, 0), jax.grad(backward, holomorphic=True)
        np.testing.assert_allclose([jax.jit(forward)(z), jax.jit(backward)(z)], expected, rtol=1e-6)


@each_dtype
@pytest.mark.parametrize("n", [-32, -5, -2, -1, 1, 4, 7, 12, 31, 32])
def test_small_exponents_keep_the_bound_at_any_scale(n, dtype):
    z, _ = hostile_operands(POWER, dtype, 12)
    z = z[np.isfinite(z) & (z != 0)]
    z = np.concatenate([z, (z.astype(complex) ** (1 / abs(n))).astype(dtype)])  # results in range
    with mp.workprec(300):
        for got, base in zip(np.asarray(jc.power(z, n)), z, strict=True):
            assert norm_error(got, mp.mpc(complex(base)) ** n) <= 2, base


@each_dtype
@pytest.mark.parametrize("n", [-3, -2, -1, 0, 1, 2, 3, 4])
def test_small_exponents_have_the_special_values_of_any_other(n, dtype):
    z = special_grid(dtype)
    assert_same_bits(jc.power(z, n), jc.power(z, np.full(z.shape, n, dtype)), z)
