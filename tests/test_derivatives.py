"""Derivative rules against finite differences, off the cuts and on them."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy.sparse.linalg import bicgstab, cg, gmres
from jax.test_util import check_grads
from op_table import DTYPES, OPS
from reference import along
from special_table import ALL_OPS
from zones import join, ordinary_operands, sides_of_cut

import jaxcomplex as jc

pytestmark = pytest.mark.device

INVERSES = [jc.acos, jc.asin, jc.atan, jc.acosh, jc.asinh, jc.atanh]


@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_check_grads_in_all_quadrants(op):
    check_grads(op.function, ordinary_operands(op, np.complex128, (8,)), order=2, eps=1e-6)


@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_third_order(op):
    args = ordinary_operands(op, np.complex128, (8,))
    second = jax.jit(along(along(op.function, 0), op.inputs - 1))
    check_grads(second, args, order=1, eps=1e-6)


@pytest.mark.parametrize("op", [op for op in OPS if op.inputs == 2], ids=str)
def test_broadcast_and_real_operands_get_cotangents_of_their_own_type(op):
    z, w = ordinary_operands(op, np.complex128, (3, 4))
    for args in [(z, w[0, 0]), (np.abs(z[0, 0]), w), (z[:, :1], np.abs(w[0]))]:
        check_grads(jax.jit(op.function), args, order=1, eps=1e-6)
        gradients = jax.grad(lambda *xs: op.function(*xs).imag.sum(), (0, 1))(*args)
        assert [(g.shape, g.dtype) for g in gradients] == [(x.shape, x.dtype) for x in args]


@pytest.mark.parametrize("op", [op for op in ALL_OPS if op.cut], ids=str)
def test_on_a_cut_the_derivative_is_the_slope_of_the_values(op):
    z, on_cut, off_cut = sides_of_cut(op, np.complex128)
    value = np.asarray(op.function(z))
    assert np.abs(value[: len(z) // 2] - value[len(z) // 2 :]).min() > 0.1
    for step in (on_cut * 1e-7, off_cut * 1e-7):
        # Adding to a zero would lose its sign.
        moved = join(
            *(np.where(d == 0, x, x + d) for x, d in ((z.real, step.real), (z.imag, step.imag))),
            z.dtype,
        )
        change = jax.jvp(op.function, (z,), (step,))[1]
        np.testing.assert_allclose(change, op.function(moved) - value, rtol=1e-5, atol=1e-14)


@pytest.mark.parametrize("function", INVERSES)
def test_jacobian_of_twenty_elements_matches_finite_differences(function):
    (z,) = 2 * np.array(ordinary_operands(OPS[0], np.complex128, (20,)))
    jacobian = jax.jacrev(function, holomorphic=True)(z)
    for step in (1e-6, 1e-6j):
        steps = step * np.eye(20)
        np.testing.assert_allclose(
            jacobian.T, (function(z + steps) - function(z - steps)) / (2 * step), atol=1e-8
        )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("function", INVERSES)
def test_values_never_jump_inside_a_quadrant(function, dtype):
    # From one cold path across the hot range to the other, in steps of 2% in size and in angle.
    reach = 40 if dtype == np.complex64 else 270
    sizes = np.exp2(np.arange(-reach, reach, 0.03))[:, None]
    for path in (
        sizes * np.exp([0.3j, 1.3j]),
        np.exp(1j * np.arange(0.1, 1.5, 0.02))[:, None] * [0.5, 1, 2],
    ):
        z = np.hstack([path, -path, path.conj(), -path.conj()]).astype(dtype)
        value, slope = map(np.asarray, jax.jvp(function, (z,), (np.ones_like(z),)))
        allowed = 1.3 * np.abs(slope[1:] * np.diff(z, axis=0)) + 4 * np.finfo(dtype).eps * np.abs(
            value[1:]
        )
        assert (np.abs(np.diff(value, axis=0)) <= allowed).all()


def test_cotangents_of_the_constructors():
    g, angle = 2 + 3j, 0.7
    assert jax.vjp(jc.complex, 1.0, 2.0)[1](g) == (2, -3)
    assert jax.linear_transpose(jc.complex, 1.0, 2.0)(g) == (2, -3)
    for radius in (0.0, 1.5):
        z, pullback = jax.vjp(jc.polar, radius, angle)
        np.testing.assert_allclose(pullback(g), [(g * np.exp(1j * angle)).real, -(g * z).imag])


def test_an_unused_infinite_slope_makes_no_nan():
    # The slope by z is infinite here, but z is not being differentiated.
    assert jax.grad(lambda w: jc.power(0j, w).real)(0.5 + 0j) == 0
    assert jax.jvp(lambda y: jc.complex(jnp.inf, y), (1.0,), (1.0,))[1] == 1j


@pytest.mark.parametrize("op", OPS, ids=str)
def test_value_and_gradient_take_one_kernel_pass(op):
    args = ordinary_operands(op, np.complex64, (8,))
    loss = jax.value_and_grad(lambda *xs: op.function(*xs).real.sum(), range(op.inputs))
    assert jax.jit(loss).lower(*args).as_text().count("custom_call @jaxcomplex") == 1


@pytest.mark.parametrize("solver", [cg, gmres, bicgstab])
def test_linear_ops_work_in_iterative_solvers(solver):
    b, w = np.array([1 + 2j, -3j]), np.array([2.0, 4.0])

    def solution(w):
        return solver(lambda x: jc.divide(x, w), b, tol=1e-12)[0]

    np.testing.assert_allclose(solution(w), w * b)
    np.testing.assert_allclose(jax.grad(lambda w: solution(w).imag.sum())(w), b.imag)
    radii = solver(lambda r: jc.polar(r, 1.0).real, w, tol=1e-12)[0]
    np.testing.assert_allclose(radii, w / np.cos(1))


@pytest.mark.parametrize("shapes", [((3,), (3,)), ((), (3,)), ((3,), ()), ((2, 1), (3,))])
@pytest.mark.parametrize(
    ("function", "dtypes"),
    [(jc.divide, "DD"), (jc.divide, "dD"), (jc.divide, "Dd"), (jc.polar, "dd")],
)
def test_the_transpose_of_a_linear_operand_is_its_pullback(function, dtypes, shapes):
    x, other = (np.full(shape, 0.75, dtype) for shape, dtype in zip(shapes, dtypes, strict=True))
    other = other + (0.5j if np.iscomplexobj(other) else 0)
    value, pullback = jax.vjp(lambda x: function(x, other), x)
    (transposed,) = jax.linear_transpose(lambda x: function(x, other), x)(value * (1 + 2j))
    assert (transposed.shape, transposed.dtype) == (x.shape, x.dtype)
    np.testing.assert_allclose(transposed, *pullback(value * (1 + 2j)), rtol=1e-14)


def test_an_operand_that_is_not_linear_has_no_transpose():
    for function in (lambda z: jc.divide(1j, z), jc.exp):
        with pytest.raises(TypeError, match="is not linear in operand"):
            jax.linear_transpose(function, 1j)(1j)
