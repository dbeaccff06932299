"""Ops inside the body of a reduction or a scatter, where XLA cannot call a kernel."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from numpy.testing import assert_allclose
from op_table import OPS

import jaxcomplex as jc

pytestmark = pytest.mark.device

BELOW_THE_CUT = complex(-4, -0.0)


@pytest.fixture(params=["direct", "upgraded", "installed"])
def sqrt(request):
    if request.param == "installed":
        jc.install()
    yield {"direct": jc.sqrt, "upgraded": jc.upgrade(jnp.sqrt), "installed": jnp.sqrt}[
        request.param
    ]
    jc.uninstall()


def test_each_kind_of_body_has_the_right_value_and_side_of_the_cut(sqrt):
    def norm(a, b):
        return sqrt(a * a + b * b)

    def nested(z):
        return lax.cond(z.real < 0, jax.jit(sqrt), lambda w: w, z)

    def every(z, w):
        pair = lax.reduce((z, z), (0j, 0j), lambda a, b: (norm(a[0], b[0]), a[1] + b[1]), (0,))
        return [
            w.at[:2].apply(sqrt),
            w.at[1].apply(nested),
            jax.vmap(lambda v: v.at[0].apply(sqrt))(w[:, None])[:, 0],
            lax.reduce(z, 0j, norm, (0,)),
            lax.reduce_window(z, 0j, norm, (3,), (1,), "VALID"),
            pair[0],
        ]

    z, w = jnp.array([3j, 4, 1]), jnp.array([1j, BELOW_THE_CUT, 4])
    root = (1 + 1j) / 2**0.5
    expected = [[root, -2j, 4], [1j, -2j, 4], [root, -2j, 2], 8**0.5, [8**0.5], 8**0.5]
    for results in (every(z, w), jax.jit(jc.upgrade(every))(z, w)):
        for result, truth in zip(results, expected, strict=True):
            assert_allclose(result, truth, atol=1e-14)


def test_a_reduction_s_derivative_is_that_of_the_ops(sqrt):
    def norm(z):
        return lax.reduce(z, 0j, lambda a, b: sqrt(a * a + b * b), (0,))

    z = jnp.array([3, complex(4, -0.0)])
    assert_allclose(jax.jvp(norm, (z,), (jnp.array([1j, 0]),)), [5, 0.6j])


def test_every_op_and_its_derivative_has_a_plain_form():
    def applied(op, z):
        def function(v):
            return op.function(*[v.real if op.real_inputs else v] * op.inputs) + 0j

        def slope(v):
            return jax.jvp(function, (v,), (jnp.ones_like(v),))[1]

        return z.at[0].apply(function).at[1].apply(slope), jnp.stack([function(z[0]), slope(z[1])])

    results = jax.jit(lambda z: [applied(op, z) for op in OPS])(jnp.full(2, 0.3 + 0.4j))
    for op, (inside, outside) in zip(OPS, results, strict=True):
        assert_allclose(inside, outside, atol=1e-13, err_msg=op.name)


def test_regions_and_products_have_one_too():
    def f(z):
        return jnp.log(z * 2) + jnp.vdot(jnp.stack([z, z]), jnp.stack([z, -2 * z]))

    z = jnp.array([0.3 + 0.4j])
    for ops in (None, "all"):
        assert_allclose(z.at[0].apply(jc.upgrade(f, ops=ops)), [f(z[0])])


@pytest.mark.parametrize(
    "name, function",
    [
        ("gamma", jc.special.gamma),
        ("hankel1", lambda z: jc.special.hankel1(0, z)),
        ("riccati_psi", lambda z: jc.special.riccati_psi(0, z)[0]),
    ],
)
def test_a_special_function_is_refused_by_name(name, function):
    with pytest.raises(NotImplementedError, match=f"jaxcomplex.{name} has no form in plain JAX"):
        jnp.array([1j]).at[0].apply(function)


def test_a_body_in_plain_jax_is_untouched():
    def f(x):
        return x.at[0].apply(jnp.sin), lax.reduce(x, 1.0, lambda a, b: a * b + a, (0,))

    assert "custom_jvp" not in str(jax.make_jaxpr(f)(np.ones(3)))
