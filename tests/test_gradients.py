"""grad, value_and_grad and wirtinger."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax import lax
from numpy.testing import assert_allclose, assert_array_equal

import jaxcomplex as jc

pytestmark = pytest.mark.device


def normal(*shape, seed=0):
    real, imag = np.random.default_rng(seed).normal(size=(2, *shape))
    return real + 1j * imag


def square_norm(z):
    return jnp.sum(jnp.real(z) ** 2 + jnp.imag(z) ** 2)


@pytest.mark.parametrize("z", [3 + 4j, np.complex64(3 + 4j), np.array(3 + 4j), jnp.array(3 + 4j)])
def test_grad_points_uphill(z):
    assert jc.grad(square_norm)(z) == 6 + 8j
    assert jc.grad(square_norm)(z).dtype == jnp.asarray(z).dtype
    assert jc.value_and_grad(square_norm)(z) == (25, 6 + 8j)


def model_loss(xp, params, x):
    hidden = xp.tanh(x @ params["weight"]) * params["gain"]
    return (abs(hidden + xp.log(params["bias"]).conj()) ** 2).sum()


MIXED = {"weight": normal(3, 2) / 2, "bias": normal(2, seed=1), "gain": np.array([0.5, -2.0])}


def test_a_mixed_pytree_matches_pytorch():
    torch = pytest.importorskip("torch")
    x = normal(5, 3, seed=2)
    leaves = {name: torch.tensor(value, requires_grad=True) for name, value in MIXED.items()}
    model_loss(torch, leaves, torch.tensor(x)).backward()
    ours = jax.jit(jc.grad(model_loss, argnums=1), static_argnums=0)(jnp, MIXED, jnp.asarray(x))
    for name, leaf in leaves.items():
        assert ours[name].dtype == MIXED[name].dtype
        assert_allclose(ours[name], leaf.grad.resolve_conj().numpy(), rtol=1e-12)


def test_optax_descends_with_our_gradient_and_not_with_jax_s():
    x, weight = normal(20, 3), normal(3, seed=1)

    def loss(params):
        return square_norm(x @ (params["weight"] - weight) + params["offset"] - 2) / 20

    def fit(grad):
        optimiser = optax.adam(0.05)

        def step(carry, _):
            params, state = carry
            updates, state = optimiser.update(grad(loss)(params), state)
            return (optax.apply_updates(params, updates), state), None

        start = {"weight": jnp.zeros(3, complex), "offset": jnp.zeros(())}
        return lax.scan(step, (start, optimiser.init(start)), length=500)[0][0]

    fitted = fit(jc.grad)
    assert_allclose(fitted["weight"], weight, atol=1e-6)
    assert_allclose(fitted["offset"], 2, atol=1e-6)
    assert loss(fit(jax.grad)) > 1


def test_takes_the_arguments_of_jax_grad():
    def loss(z, count, w, *, scale):
        return scale * square_norm(z * count - w), {"note": 1j * z}

    options = {"argnums": (0, 1, -1), "has_aux": True, "allow_int": True}
    (dz, dcount, dw), aux = jc.grad(loss, **options)(1 + 1j, 2, 1j, scale=0.5)
    assert (dz, dw, aux["note"]) == (4 + 2j, -2 - 1j, -1 + 1j)
    assert dcount.dtype == jax.dtypes.float0
    (value, aux), gradients = jc.value_and_grad(loss, **options)(1 + 1j, 2, 1j, scale=0.5)
    assert (value, aux["note"], gradients[0]) == (2.5, -1 + 1j, dz)
    assert jc.grad(loss).__name__ == "loss"


def test_holomorphic_gives_the_ascent_of_the_real_part():
    assert_allclose(
        jc.grad(jnp.sin, holomorphic=True)(1 + 2j), jc.grad(lambda z: jnp.sin(z).real)(1 + 2j)
    )


def test_composes_with_jit_vmap_and_itself():
    z = normal(4)
    assert_allclose(jax.jit(jax.vmap(jc.grad(square_norm)))(z), 2 * z)
    assert_allclose(jc.grad(lambda w: square_norm(jc.grad(square_norm)(w)))(z), 8 * z)


def test_the_gradient_in_a_view_is_the_gradient_in_its_values():
    z = normal(2, 3)
    gradient = jc.grad(lambda view: square_norm(view - 1j))(jc.adjoint(z))
    assert_allclose(np.asarray(gradient), 2 * (z.conj().T - 1j))


@pytest.mark.parametrize("make_view", [jc.conj_view, jc.adjoint])
@pytest.mark.parametrize("optimiser", [optax.sgd(0.1), optax.adam(0.05)], ids=["sgd", "adam"])
def test_optax_descends_on_a_view(make_view, optimiser):
    target = normal(2, 2, seed=1)

    def step(carry, _):
        view, state = carry
        updates, state = optimiser.update(jc.grad(lambda v: square_norm(v - target))(view), state)
        return (optax.apply_updates(view, updates), state), None

    start = make_view(normal(2, 2))
    fitted = lax.scan(step, (start, optimiser.init(start)), length=600)[0][0]
    assert jc.is_conj(fitted)
    assert_allclose(np.asarray(fitted), target, atol=1e-6)


def test_a_holomorphic_loss_may_be_a_view():
    def square(z):
        return jc.conj_view(z.conj() ** 2)

    assert jc.grad(square, holomorphic=True)(1 + 2j) == 2 - 4j
    assert jc.grad(lambda z: (square(z), 7), has_aux=True, holomorphic=True)(1 + 2j) == (2 - 4j, 7)


@pytest.mark.parametrize("transform", [jc.grad, jc.value_and_grad])
@pytest.mark.parametrize("has_aux", [False, True])
def test_a_complex_loss_says_what_to_do(transform, has_aux):
    def loss(z):
        return (z * z.conj(), 0) if has_aux else z * z.conj()

    with pytest.raises(TypeError, match=rf"{transform.__name__} needs a real loss.*loss\.real"):
        transform(loss, has_aux=has_aux)(jnp.array(1j))


@pytest.mark.parametrize("transform", [jc.grad, jc.value_and_grad, jc.wirtinger])
def test_a_result_in_place_of_a_function_is_refused(transform):
    with pytest.raises(TypeError, match=f"{transform.__name__} takes a function"):
        transform(1.0)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("outputs", [1, 5], ids=["reverse", "forward"])
def test_wirtinger_separates_the_two_linear_parts(dtype, outputs):
    a, b = normal(2, outputs, 3).astype(dtype)
    pair = jax.jit(jc.wirtinger(lambda z: a @ z + b @ z.conj()))(normal(3, seed=1).astype(dtype))
    for jacobian, expected in zip(pair, (a, b), strict=True):
        assert jacobian.dtype == dtype
        assert_allclose(jacobian, expected, atol=8 * np.finfo(dtype).eps)


def test_wirtinger_under_jit_and_vmap():
    z = normal(6)
    dz, dconj = jax.jit(jax.vmap(jc.wirtinger(jnp.abs)))(z)
    assert_allclose(dz, z.conj() / abs(z) / 2)
    assert_allclose(dconj, z / abs(z) / 2)
    assert_array_equal(jax.vmap(jax.jit(jc.wirtinger(jnp.exp)))(z)[1], 0)


def test_wirtinger_of_pytrees_is_laid_out_like_a_jacobian():
    def f(scale, p, *, shift):
        return {"product": scale * p["u"] * p["v"].conj() + shift}

    dz, dconj = jax.jit(jc.wirtinger(f, argnum=1))(2, {"u": normal(3), "v": 1 + 1j}, shift=1)
    assert_allclose(dz["product"]["u"], (2 - 2j) * np.eye(3))
    assert_allclose(dconj["product"]["v"], 2 * normal(3))
    assert not dz["product"]["v"].any() and not dconj["product"]["u"].any()


@pytest.mark.parametrize("x", [3, 3.0, np.float32(3)])
def test_wirtinger_reads_a_real_point_as_complex(x):
    assert jc.wirtinger(lambda z: z * z * z.conj())(x) == (18, 9)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_wirtinger_uses_the_only_mode_that_a_function_has(wrap):
    reverse_only = jax.custom_vjp(lambda z: z * z)
    reverse_only.defvjp(lambda z: (z * z, z), lambda z, g: (2 * z * g,))

    def forward_only(z):
        return lax.while_loop(lambda w: abs(w).sum() < 100, lambda w: 2 * w, z).sum()

    assert wrap(jc.wirtinger(reverse_only))(1 + 2j) == (2 + 4j, 0)
    assert_array_equal(wrap(jc.wirtinger(forward_only))(jnp.array([10j, 10])), [[8, 8], [0, 0]])


def test_wirtinger_differentiates_the_value_of_a_view():
    assert jc.wirtinger(lambda x: x * x)(jc.conj_view(jnp.array(1 + 2j))) == (2 - 4j, 0)
    assert jc.wirtinger(jc.conj_view)(1 + 2j) == (0, 1)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("stored", [normal(2, 3), normal(2, 3).real], ids=["complex", "real"])
@pytest.mark.long
def test_wirtinger_of_views_in_pytrees_is_that_of_their_values(wrap, stored):
    def on_views(p):
        return {"y": jc.adjoint(p["a"].H @ p["a"] * p["b"][0]), "same": p["a"]}

    def on_arrays(p):
        return {"y": (p["a"].conj().T @ p["a"] * p["b"][0]).conj().T, "same": p["a"]}

    got = wrap(jc.wirtinger(on_views))({"a": jc.adjoint(stored), "b": [jc.conj_view(2 + 1j)]})
    want = jc.wirtinger(on_arrays)({"a": stored.conj().T, "b": [2 - 1j]})
    jax.tree.map(lambda x, y: assert_allclose(x, y, atol=1e-13, strict=True), got, want)


def test_wirtinger_names_a_missing_argument():
    with pytest.raises(TypeError, match="positional argument 1, but the call has 1"):
        jc.wirtinger(lambda z, w=1: z * w, argnum=1)(1j)
