"""upgrade under JAX's settings, and the names by which it knows JAX's primitives."""

import contextlib

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.extend.core import primitives
from numpy.testing import assert_allclose, assert_array_equal
from product_cases import random

import jaxcomplex as jc
from jaxcomplex._runtime.compat import enable_x64
from jaxcomplex._upgrade.swaps import SWAPS_OF

BELOW_THE_CUT = np.full(2, complex(-4, -0.0))  # JAX's sqrt gives +2j here, and ours -2j
NESTINGS = {
    "bare": lambda f: f,
    "jit": jax.jit,
    "scan": lambda f: lambda z: lax.map(f, z[None])[0],
    "cond": lambda f: lambda z: lax.cond(z.real.sum() > 0, f, lambda w: w, z),
    "checkpoint": jax.checkpoint,
}
nestings = pytest.mark.parametrize("nest", NESTINGS.values(), ids=NESTINGS)


@pytest.fixture
def without_x64():
    with enable_x64(False):
        yield


def in_double(f):
    def scoped(z):
        with enable_x64(True):
            return f(z.astype(jnp.complex128)).astype(jnp.complex64)

    return scoped


# Each is the identity to 1e-8 in double precision, and loses it in single.
NEEDING_DOUBLE = {
    "for_speed": lambda z: (jnp.exp(z * 1e-9) - 1) * 1e9,
    "correcting": lambda z: (jnp.sqrt(1 + z * 1e-9) - 1) * 2e9,
    "product": lambda z: (((1 + z * 1e-9)[None] @ jnp.ones((1, 1), z.dtype))[0] - 1) * 1e9,
    "unswapped": lambda z: ((1 + z * 1e-9) - 1) * 1e9,
}


@nestings
@pytest.mark.parametrize("name", NEEDING_DOUBLE)
@pytest.mark.parametrize("ops", [None, "all"])
@pytest.mark.usefixtures("without_x64")
def test_a_scoped_enable_x64_keeps_its_precision(nest, name, ops):
    z = jnp.array([1 + 2j])
    for f in (nest(in_double(NEEDING_DOUBLE[name])), in_double(nest(NEEDING_DOUBLE[name]))):
        upgraded = jc.upgrade(f, ops=ops)
        for result in (upgraded(z), jax.jit(upgraded)(z), jax.vmap(upgraded)(z[None])[0]):
            assert_allclose(result, z, rtol=1e-6, strict=True)


@nestings
@pytest.mark.parametrize("ops", [None, "all"])
@pytest.mark.usefixtures("without_x64")
def test_derivatives_inside_a_scoped_enable_x64_keep_its_precision(nest, ops):
    def f(z):  # its slope, exp(z / 1e9) - 1, cancels
        small = z * (1e-9 + 0j)  # jax 0.12 cannot transpose a real scale once the scope has ended
        return (jnp.exp(small) - small) * (1e18 + 0j)

    z, upgraded = jnp.array([1 + 2j]), jc.upgrade(nest(in_double(f)), ops=ops)
    assert_allclose(jax.jvp(upgraded, (z,), (jnp.ones_like(z),))[1], z, rtol=1e-6, strict=True)
    gradient = jax.grad(lambda z: upgraded(z).real.sum())
    assert_allclose(jax.jit(gradient)(z), z, rtol=1e-6, strict=True)
    if nest is not jax.checkpoint:  # which fails eagerly in jax 0.7.2, with or without upgrade
        assert_allclose(gradient(z), z, rtol=1e-6, strict=True)


@pytest.mark.parametrize(
    "product",
    [jc.gram, lambda a: jc.adjoint(a) @ a, lambda a: jc.addmm(a, a, a, alpha=a.sum())],
    ids=["gram", "matmul", "addmm"],
)
def test_the_rules_of_products_outlive_a_scoped_enable_x64(product):
    def everything(f, a):
        value, pullback = jax.vjp(jax.vmap(f), a)
        return value, pullback(value)[0]

    a = random(0, (2, 3, 3), np.complex64)
    expected = jax.jit(everything, static_argnums=0)(in_double(product), a)
    with enable_x64(False):
        traced = jax.jit(everything, static_argnums=0).trace(jax.jit(in_double(product)), a)
        assert_array_equal(traced.lower().compile()(a), expected)
        in_xla = traced.lower(lowering_platforms=("tpu",)).as_text()
    dots = [line for line in in_xla.splitlines() if "dot_general" in line]
    assert dots and not any("f32" in line for line in dots)


@pytest.mark.usefixtures("without_x64")
def test_single_precision_beside_a_scoped_enable_x64_stays_single():
    def f(z, w):
        return jnp.exp(w) * 2.0, jnp.sqrt(z) + 1, in_double(jnp.log)(z)

    args = np.array([0.1 + 0.2j]), 0.3j
    results = jc.upgrade(f)(*args)
    assert [x.dtype for x in results] == [np.complex64] * 3
    assert_array_equal(results[2], in_double(jc.log)(jnp.asarray(args[0])))


@nestings
@pytest.mark.parametrize("op", [jnp.sqrt, jnp.exp, lambda z: z], ids=["sqrt", "exp", "none"])
def test_debug_nans_stays_on(nest, op):
    f = jc.upgrade(nest(lambda z: op(z) * (z.imag / z.imag)))
    with jax.debug_nans(True):
        f(jnp.array([1 + 1j]))
        with pytest.raises(FloatingPointError):
            f(jnp.array([1 + 0j]))


def test_debug_nans_is_silent_about_those_that_jax_numpy_hides():
    def f(z):
        return jnp.var(jnp.sqrt(z)), jnp.median(z.real), jnp.sinc(z), jax.nn.logsumexp(z)

    with jax.debug_nans(True):
        assert all(np.isfinite(x).all() for x in jc.upgrade(f)(jnp.array([0, 1j])))


def test_byte_swapped_arguments():
    assert_array_equal(jc.upgrade(jnp.sqrt)(BELOW_THE_CUT.astype(">c16")), -2j)


@contextlib.contextmanager
def switched_on(flag):
    if flag and not hasattr(jax.config, flag):
        pytest.skip(f"this JAX has no {flag}")
    before = flag and getattr(jax.config, flag)
    try:
        if flag:
            jax.config.update(flag, True)
        yield
    finally:
        if flag:
            jax.config.update(flag, before)


@pytest.mark.parametrize("flag", [None, "jax_remat3", "jax_custom_jvp3"])
def test_reaches_inside_the_calls_that_differentiation_leaves(flag):
    def f(z):
        return lax.scan(lambda total, x: (total + (jnp.sqrt(z[0]) * x).imag, None), 0.0, z)[0]

    with switched_on(flag):
        step = jax.value_and_grad(jax.checkpoint(f))
        assert not jc.explain(step, ops="all")(BELOW_THE_CUT).left
        assert jc.upgrade(step)(BELOW_THE_CUT)[0] == 16
        assert jax.value_and_grad(jc.upgrade(jax.checkpoint(f)))(BELOW_THE_CUT)[0] == 16
        assert_allclose(jax.jit(jax.grad(jc.upgrade(jnp.sin), holomorphic=True))(1j), np.cos(1j))


def test_reaches_inside_a_plain_call():
    call = primitives.closed_call_p

    def f(z):
        params = call.get_bind_params({"call_jaxpr": jax.make_jaxpr(jnp.sqrt)(z)})
        functions, params = params if isinstance(params, tuple) else ((), params)
        return call.bind(*functions, z, **params)[0]

    assert_array_equal(f(BELOW_THE_CUT), jnp.sqrt(BELOW_THE_CUT))
    assert_array_equal(jc.upgrade(f)(BELOW_THE_CUT), -2j)


@pytest.mark.parametrize("kind", ["jvp", "vjp"])
def test_a_call_with_its_own_rule_is_reported_under_jax_s_next_implementation(kind):
    with switched_on(f"jax_custom_{kind}3"):

        @getattr(jax, f"custom_{kind}")
        def root(z):
            return jnp.sqrt(z)

        if kind == "jvp":
            root.defjvp(lambda primals, tangents: (jnp.sqrt(*primals), tangents[0]))
        else:
            root.defvjp(lambda z: (jnp.sqrt(z), None), lambda _, c: (c,))
        [entry] = jc.explain(root)(1j).left
    assert (entry.op, entry.reason) == ("root", f"it has its own custom_{kind} rule")


def test_every_counterpart_is_listed_under_a_name_that_jax_has():
    names = {value.name for key, value in vars(primitives).items() if key.endswith("_p")}
    absent = set() if hasattr(lax, "log2") else {"log2"}  # older versions decompose it
    names |= {f"jit {name}" for name in [*dir(jnp.linalg), *dir(jax.scipy.linalg)]}
    assert set(SWAPS_OF) - names == absent
