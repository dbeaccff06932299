"""The Riccati-Bessel functions at all orders, and Mie scattering from them."""

import functools
import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from bessel_table import RICCATI, operands, riccati_errors
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from jax.test_util import check_grads
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES
from reference import along, assert_same_bits
from zones import special_grid

import jaxcomplex as jc
from jaxcomplex import special

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
each_name = pytest.mark.parametrize("name", RICCATI)
MIE = runpy.run_path(str(Path(__file__).parent.parent / "examples/mie_sphere.py"))


def up_to(n, name):
    return functools.partial(getattr(special, name), n)


@each_dtype
@pytest.mark.parametrize(("n", "count"), [(0, 4), (1, 4), (16, 10), (300, 2)])
def test_values(n, count, dtype):
    orders, z = operands("riccati", dtype, count, highest=n)
    for found in riccati_errors(n, z, orders.astype(int)):
        worst = found.argmax()
        assert 0 < found[worst] <= 2, f"{found[worst]:.3g} ULP at {orders[worst]}, {z[worst]!r}"


@each_dtype
def test_the_highest_order(dtype):
    z = np.array([19_990, 3000 + 9000j, 25_000 - 3j, 1e7, 0.01], dtype)
    assert riccati_errors(20_000, z, [20_000, 20_000, 12_345, 20_000, 7]).max() <= 2


def test_the_logarithmic_derivative_is_finite_where_psi_is_not():
    z = np.array([10 + 1e4j, 1e-3])
    assert np.isinf(special.riccati_psi(500, z)[0]).all()
    assert not special.riccati_psi(500, z)[1, 200:].any()
    assert np.isfinite(special.riccati_log_derivative(500, z)).all()


@pytest.mark.long
def test_at_zero():
    assert_array_equal(special.riccati_psi(2, 0.0), [0, 0, 0])
    assert_array_equal(jax.jacfwd(up_to(2, "riccati_psi"))(0.0), [1, 0, 0])
    assert_allclose(jax.hessian(up_to(2, "riccati_psi"))(0.0), [0, 2 / 3, 0])
    assert_array_equal(special.riccati_xi(2, 0.0).imag, [-1, -np.inf, -np.inf])
    assert_array_equal(special.riccati_log_derivative(2, 0.0), np.inf)


@pytest.mark.each("name")
@each_dtype
@each_name
def test_the_same_bits_beside_any_neighbours(name, dtype, instruction_sets):
    z = np.concatenate([operands(name, dtype, 20, highest=40)[1], special_grid(dtype)])
    rows = np.asarray(up_to(40, name)(z))
    if name != "riccati_xi":
        assert_same_bits(up_to(40, name)(z.conj()), rows.conj())
    shuffle = np.random.default_rng(0).permutation(z.size)
    for _ in instruction_sets:
        assert_same_bits(up_to(40, name)(z[shuffle]), rows[shuffle])


def test_real_input():
    x = np.float32([-3, 0.01, 2, 50])
    psi, xi, d = (up_to(9, name)(x) for name in RICCATI)
    assert [psi.dtype, xi.dtype, d.dtype] == [np.float32, np.complex64, np.float32]
    assert_same_bits(xi.real, psi)


def by_mpmath(name, n, z):
    def riccati(cylinder, n):
        return mp.sqrt(mp.pi / 2) * mp.sqrt(z) * cylinder(n + 0.5, z)

    if name == "riccati_log_derivative":
        return riccati(mp.besselj, n - 1) / riccati(mp.besselj, n) - n / z
    return riccati(mp.besselj if name == "riccati_psi" else mp.hankel1, n)


@each_name
def test_three_derivatives(name):
    z, orders = np.array([1e-3 + 1e-3j, -2 + 0.5j, 30 - 1j]), [0, 1, 12]
    function = up_to(12, name)
    for count in (1, 2, 3):
        function = along(function, 0)
        with mp.workprec(80):
            formulas = [functools.partial(by_mpmath, name, n) for n in orders]
            truth = [[complex(mp.diff(f, x, count)) for f in formulas] for x in z]
        assert_allclose(jax.jit(function)(z)[:, orders], truth, rtol=1e-13)


@each_name
@pytest.mark.long
def test_both_modes_and_vmap(name):
    function, z = up_to(3, name), np.array([[1 + 2j, -3 - 1j, 2j], [4, 2 - 1j, 1]])
    for given in (z, z.real + 0.75):  # clear of the poles
        check_grads(jax.jit(function), [given], order=2, eps=1e-5)
    assert_same_bits(jax.vmap(function, 1, 1)(z), function(z))
    assert function(z[:0]).shape == (0, 3, 4)


@pytest.mark.cpu
@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_a_sharded_batch_stays_sharded(kind):
    mesh = jax.make_mesh((4,), ("x",), (kind,), devices=jax.devices("cpu"))
    z = np.linspace(1, 9, 8) + 0.5j
    function = jax.jit(lambda z: [along(up_to(3, name), 0)(z) for name in RICCATI])
    with jax.set_mesh(mesh):
        placed = jax.device_put(z, NamedSharding(mesh, PartitionSpec("x")))
        assert "all-" not in function.lower(placed).compile().as_text()
        results = function(placed)
    assert_allclose(results, function(z), rtol=1e-14)


@pytest.mark.long
def test_orders_that_overflow_and_are_left_out_do_not_spoil_a_gradient():
    def first_orders(n, x):
        return special.riccati_xi(n, x)[:3].imag.sum()

    for derivative in (jax.grad(first_orders, 1), jax.grad(jax.grad(first_orders, 1), 1)):
        assert_allclose(derivative(400, 0.01), derivative(2, 0.01), rtol=1e-14)


def test_the_highest_order_is_a_static_integer_in_range():
    for n in (-1, 20_001):
        with pytest.raises(ValueError, match=f"riccati_xi takes .* from 0 to 20000, but got {n}"):
            special.riccati_xi(n, 1j)
    for function, n in ((special.riccati_psi, 1.5), (jax.jit(special.riccati_psi), 1)):
        with pytest.raises(TypeError, match="riccati_psi takes one static integer"):
            function(n, 1j)


def test_a_malformed_custom_call_is_refused():
    call = jax.ffi.ffi_call("jaxcomplex_riccati_psi", jax.ShapeDtypeStruct((3, 4), complex))
    with pytest.raises(Exception, match="riccati_psi needs operands whose batches broadcast"):
        call(np.ones((2, 1), complex)).block_until_ready()


@pytest.mark.parametrize("index", [1.33, 0.75 + 1e-8j, 1.5 + 0.1j, 0.2 + 3.5j, 10 + 10j])
def test_mie_efficiencies_match_miepython(index):
    miepython = pytest.importorskip("miepython")
    x = np.geomspace(0.01, 1000, 16)
    ours = np.array(jax.jit(MIE["efficiencies"], static_argnums=2)(index, x, 1000))
    theirs = np.array(miepython.efficiencies_mx(np.conj(index), x)[:2])
    small = abs(index) * x < 0.1  # where it takes a series in x
    assert_allclose(ours[:, small], theirs[:, small], rtol=1e-4)
    assert_allclose(ours[:, ~small], theirs[:, ~small], rtol=1e-8)


@pytest.mark.long
def test_mie_gradients_over_sizes_whose_last_orders_differ():
    def total(index, scale):
        return sum(MIE["efficiencies"](index, scale * jnp.array([0.01, 3, 300]), 400))

    for function in (total, jc.upgrade(total)):
        check_grads(jax.jit(function), [1.5 + 0.1j, 1.0], order=1, eps=1e-7)


@pytest.mark.long
def test_the_mie_fit_recovers_the_sphere():
    assert_allclose(MIE["fit"](MIE["GUESS"], MIE["measure"]()), MIE["TRUTH"], atol=2e-3)
