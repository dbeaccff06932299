"""The Bessel functions against Arb and mpmath, and what their docstrings promise."""

import functools
from math import inf, nan

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from bessel_table import BESSEL, SCALED, SPHERICAL, UNSCALED, errors, letter, operands
from fusion_cases import temporaries
from jax.test_util import check_grads
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES
from reference import along, assert_same_bits, norm_error
from zones import join, special_grid

import jaxcomplex as jc
from jaxcomplex import special

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
each_name = pytest.mark.parametrize("name", BESSEL)


def with_special_points(name, dtype, count):
    order, z = operands(name, dtype, count, highest=60)
    grid = special_grid(dtype)
    return np.concatenate([order, np.resize(order, grid.size)]), np.concatenate([z, grid])


@pytest.mark.each("name")
@each_dtype
@each_name
def test_value_and_first_derivative(name, dtype):
    samples = operands(name, dtype, 8, highest=16), operands(name, dtype, 1)
    order, z = map(np.concatenate, zip(*samples, strict=True))
    for bound, found in zip([4, 8, 8], errors(name, order, z), strict=True):
        worst = found.argmax()
        assert 0 < found[worst] <= bound, (
            f"{found[worst]:.3g} ULP at {order[worst]!r}, {z[worst]!r}"
        )


def test_high_orders_just_above_z_where_roundings_die_out_slowly():
    order, z = np.array([462.5, 656.92, 911.62]), np.array([424.95, 627.88 + 2.1j, 884.34 + 0.07j])
    assert errors("jv", order, z).max() <= 2


@pytest.mark.parametrize(
    ("name", "order", "z", "right"),
    [
        ("hankel1", 10, 1e-30 + 0j, "-1.1828049049433484e308j"),
        ("kve", 0, 2**30 + 0j, "3.824811209624009e-5"),
        ("kv", 0, complex(-1, -0.0), "0.42102443824070833+3.9774632605064226j"),
        ("spherical_kn", 10, -5 + 0j, "-11.165977657150502"),
    ],
)
def test_cases_that_other_libraries_get_wrong(name, order, z, right):
    assert norm_error(np.asarray(getattr(special, name)(order, z)), mp.mpmathify(right)) <= 2


@pytest.mark.parametrize(
    ("name", "order", "z", "right"),
    [
        ("hankel1", 85.5, 0.001 + 0j, complex(0, -inf)),
        *((name, order, 0.0, order == 0) for name in ("jv", "ive") for order in (0, 0.1, 2, -3)),
        *((name, n, 0.0, n == 0) for name in ("spherical_jn", "spherical_in") for n in (0, 1)),
        *((name, order, 0.0, -inf) for name in ("yv", "spherical_yn") for order in (0, 1)),
        *((name, order, 0.0, inf) for name in ("kv", "spherical_kn") for order in (0, 1)),
        ("jv", -0.5, 0.0, inf),
        ("jv", -1.5, 0.0, -inf),
        ("yv", -0.5, 0.0, 0),
        ("hankel1", 0, 0.0, complex(1, -inf)),
        ("hankel2", 1, 0.0, complex(0, inf)),
        *((name, 2, inf, 0) for name in BESSEL if name not in ("iv", "spherical_in")),
        ("iv", 2.5, inf, inf),
        ("iv", 3, -inf, -inf),
        ("spherical_in", 1, -inf, -inf),
        ("hankel1", 2.5, complex(1, inf), 0),
        ("jv", nan, 1.0, nan),
        ("kv", 1, nan, nan),
    ],
)
def test_zeros_infinities_and_nans(name, order, z, right):
    assert_array_equal(getattr(special, name)(order, z), right)


@each_dtype
def test_the_real_part_of_a_hankel_function_is_not_lost_beside_y(dtype):
    order, x = np.array([[3, 9.5, 20, 7], [1e-3, 0.5, 4, 6]], dtype).real
    truths = [mp.besselj(*map(float, point)) for point in zip(order, x, strict=True)]
    for function in (special.hankel1, special.hankel2):
        assert max(map(norm_error, np.asarray(function(order, x)).real, truths)) <= 2


@each_dtype
@each_name
def test_symmetry_and_the_same_bits_beside_any_neighbours(name, dtype, instruction_sets):
    order, z = with_special_points(name, dtype, 30)
    function, mirror = (getattr(special, x) for x in (name, name.translate({49: 50, 50: 49})))
    both = jax.jit(lambda order, z: jax.jvp(functools.partial(function, order), [z], [z]))
    value, change = map(np.asarray, both(order, z))
    assert_same_bits(function(order, z), value, z)
    assert_same_bits(mirror(order, z.conj()), value.conj(), z)
    shuffle = np.random.default_rng(0).permutation(z.size)
    for _ in instruction_sets:
        for got, wanted in zip(both(order[shuffle], z[shuffle]), (value, change), strict=True):
            assert_same_bits(got, wanted[shuffle], z[shuffle])


@each_dtype
@each_name
def test_real_input_gives_scipy_s_type(name, dtype):
    x = np.array([-40.5, -3, -0.3, 0.3, 2.5, 9, 60], dtype).real
    order = np.array([[0], [1], [4]] if name in SPHERICAL else [[0], [1], [-3], [2.25], [-0.75]])
    got = np.asarray(getattr(special, name)(order.astype(x.dtype), x))
    expected = getattr(scipy.special, name)(order, x.astype(float))
    assert got.dtype == (dtype if np.iscomplexobj(expected) else x.dtype)
    if name == "spherical_kn":  # SciPy's is wrong on the left
        got, expected = got[:, 3:], expected[:, 3:]
    assert_allclose(got, expected, rtol=1e-6)
    if not np.iscomplexobj(got):
        assert not np.asarray(getattr(special, name)(order, join(abs(x), 0, dtype))).imag.any()


def by_mpmath(name, order):
    cylinder = getattr(mp, ("hankel" if "hankel" in name else "bessel") + letter(name))
    if name in SPHERICAL:
        return lambda z: mp.sqrt(mp.pi / 2) / mp.sqrt(z) * cylinder(order + 0.5, z)
    rate = {"kve": 1, "hankel1e": -1j, "hankel2e": 1j}.get(name, 0)
    return lambda z: cylinder(order, z) * mp.exp(rate * z)


@pytest.mark.parametrize("name", [*UNSCALED, *SPHERICAL, *SCALED[3:]])
def test_three_derivatives(name):
    orders = [0, 1, 5, 4, 2] if name in SPHERICAL else [0.25, -1.5, 7.75, 4.25, -0.75]
    z, function = np.array([1e-3 + 2e-3j, -2 + 0.5j, 6 - 3j, 2.5, 9]), getattr(special, name)
    for count in (1, 2, 3):
        function = along(function, 1)
        with mp.workprec(80):
            pairs = zip(orders, z, strict=True)
            truth = [complex(mp.diff(by_mpmath(name, v), x, count)) for v, x in pairs]
        assert_allclose(jax.jit(function)(np.array(orders), z), truth, rtol=1e-12)


@pytest.mark.parametrize("name", ["jv", "iv", "spherical_jn", "spherical_in"])
@pytest.mark.parametrize("zero", [0.0, 0j])
@pytest.mark.long
def test_derivatives_at_zero_are_the_taylor_coefficients(name, zero):
    def truth(n, count):
        k, odd = divmod(count - n, 2)
        if odd or k < 0:
            return 0
        rest = mp.fac2(2 * n + 2 * k + 1) if name in SPHERICAL else mp.fac(n + k) * 2 ** (n + k)
        sign = (-1) ** k if letter(name) == "j" else 1
        return float(sign * mp.fac(count) / (2**k * mp.fac(k) * rest))

    function = getattr(special, name)
    for count in range(1, 5):
        function = jax.grad(function, 1, holomorphic=isinstance(zero, complex))
        got = jax.jit(jax.vmap(function, (0, None)))(np.arange(6), zero)
        assert_allclose(got, [truth(n, count) for n in range(6)], rtol=1e-15)


@pytest.mark.long
def test_derivatives_at_zero_of_a_fractional_order_vanish_and_then_diverge():
    first = jax.grad(functools.partial(special.jv, 2.5))
    assert [first(0.0), jax.grad(first)(0.0)] == [0, 0]
    assert not np.isfinite(jax.grad(jax.grad(first))(0.0))


@pytest.mark.parametrize("name", SCALED)
@pytest.mark.long
def test_both_modes_through_a_scaling(name):
    function = jax.jit(functools.partial(getattr(special, name), -1.25))
    check_grads(function, [np.array([1 + 2j, -3 + 1j, -0.5 - 0.2j, 40 - 3j])], order=2, eps=1e-5)


@pytest.mark.parametrize("name", SPHERICAL)
@pytest.mark.long
def test_the_derivative_flag(name):
    function, n, z = getattr(special, name), np.arange(4), np.array([[0.5 + 2j], [7 + 0j]])
    assert_allclose(function(n, z, derivative=True), along(function, 1)(n, z), rtol=1e-15)
    assert_allclose(function(n, z.real, 1), along(function, 1)(n, z.real), rtol=1e-15)
    check_grads(lambda z: function(n, z, True), [z], order=1, eps=1e-6)
    with pytest.raises(TypeError, match=f"{name} takes True or False"):
        function(n, z, 2)


def test_the_order_broadcasts_and_may_be_traced():
    order, z = np.array([[0], [-2.5], [7]]), np.array([1j, 3, -2 + 1j, 50])
    table = special.yv(order, z)
    assert_same_bits([[special.yv(v, x) for x in z] for [v] in order.tolist()], table)
    assert_same_bits(jax.jit(jax.vmap(special.yv, (0, None)))(order[:, 0], z), table)
    assert_same_bits(special.yv(np.uint8(7), z), table[2])
    assert special.jv(np.arange(3), np.complex64(1j)).dtype == np.complex64
    assert special.jv(1, np.zeros((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("name", "order"),
    [("jv", 1000.5), ("kv", -1e300), ("iv", inf), *(("spherical_jn", n) for n in (-1, 0.5, 1001))],
)
def test_an_order_out_of_range_is_an_error_or_nan(name, order):
    function = getattr(special, name)
    for given in (order, np.array([1, order]), jnp.array(order)):
        with pytest.raises(ValueError, match=f"{name} takes .* to 1000, but got"):
            function(given, 1j)
    assert np.isnan(jax.jit(function)(np.array([order, 1000]), 900.0j)).tolist() == [True, False]


def test_the_order_is_real_and_has_no_derivative():
    with pytest.raises(TypeError, match="jv takes a real order"):
        special.jv(1j, 2)
    for function in (special.jv, jc.upgrade(lambda v, x: jnp.abs(2j * special.jv(v, x + 0j)))):
        with pytest.raises(TypeError, match=r"no derivative by operand 0.*order"):
            jax.grad(function)(1.5, 2.0)


@pytest.mark.cpu
def test_a_sum_over_pairs_is_fused():
    def field(k, x, sources):
        return (special.hankel1(0, k * jnp.abs(x[:, None] - sources)) ** 2).sum(1).real.sum()

    arguments = 2 + 0.1j, np.linspace(0, 9, 300) + 1j, np.linspace(0, 9, 200)
    plain, fused = (
        jax.jit(jax.value_and_grad(f, (0, 2))).lower(*arguments).compile()
        for f in (field, jc.upgrade(field))
    )
    assert temporaries(jc.upgrade(field), *arguments) < 300 * 200
    many = 2 + 0.1j, np.zeros(3000, complex), np.zeros(2000)  # too many pairs to save the slopes
    assert temporaries(jax.value_and_grad(jc.upgrade(field), (0, 2)), *many) < 3000 * 2000 / 10
    jax.tree.map(
        functools.partial(assert_allclose, rtol=1e-9), fused(*arguments), plain(*arguments)
    )
