"""upgrade on models from other libraries. Each test runs only where its library is installed."""

import importlib.util
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import jaxcomplex as jc

SPINS = np.random.default_rng(0).choice([-1.0, 1.0], (16, 8))


def swapped_ops(f, *args):
    return {entry.op for entry in jc.explain(f)(*args).swapped}


def assert_trees_close(ours, plain):
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=1e-10, atol=1e-13), ours, plain)


def test_flax_model():
    nn = pytest.importorskip("flax.linen")

    class Model(nn.Module):
        @nn.compact
        def __call__(self, x, *, train):
            x = jnp.arcsinh(nn.Dense(12, param_dtype=complex)(x))
            x = nn.Dropout(0.25, deterministic=not train)(x)
            return jnp.tanh(nn.remat(nn.Dense)(2, param_dtype=complex)(x))

    def loss(apply, params):
        return jnp.sum(abs(apply(params, SPINS, train=True, rngs=jax.random.key(1))) ** 2)

    model = Model()
    params = model.init(jax.random.key(0), SPINS, train=False)
    assert swapped_ops(loss, model.apply, params) == {"matmul", "asinh", "tanh"}
    step = jax.jit(jc.value_and_grad(loss, argnums=1), static_argnums=0)
    assert_trees_close(step(jc.upgrade(model.apply), params), step(model.apply, params))


def test_equinox_model():
    eqx = pytest.importorskip("equinox")
    model = eqx.nn.MLP(8, 2, 12, 2, activation=jnp.tanh, dtype=complex, key=jax.random.key(0))

    def loss(model, x):
        return jnp.log(jax.vmap(model)(x)).real.sum()

    def step(loss):
        value, gradient = eqx.filter_jit(eqx.filter_value_and_grad(loss))(model, SPINS)
        return value, jax.tree.leaves(gradient)

    assert swapped_ops(loss, model, SPINS) == {"matmul", "tanh", "log"}
    assert_trees_close(step(jc.upgrade(loss)), step(loss))
    assert_trees_close(jc.upgrade(model)(SPINS[0]), model(SPINS[0]))


@pytest.mark.skipif(not importlib.util.find_spec("netket"), reason="needs NetKet")
def test_netket_rbm():
    # Importing NetKet changes how JAX shards every later program, so it gets its own process.
    code = f"import runpy; runpy.run_path({__file__!r})['check_netket_rbm']()"
    subprocess.run([sys.executable, "-c", code], check=True)


def check_netket_rbm():
    import netket as nk

    hilbert = nk.hilbert.Spin(0.5, 8)
    hamiltonian = nk.operator.IsingJax(hilbert, nk.graph.Chain(8), h=1.0)
    model = nk.models.RBM(alpha=2, param_dtype=complex)
    variables = model.init(jax.random.key(0), SPINS)

    def energy_and_gradient(apply):
        sampler = nk.sampler.MetropolisLocal(hilbert)
        state = nk.vqs.MCState(
            sampler, apply_fun=apply, variables=variables, n_samples=256, sampler_seed=0
        )
        energy, gradient = state.expect_and_grad(hamiltonian)
        return energy.mean, gradient

    assert swapped_ops(model.apply, variables, SPINS) == {"matmul", "log_cosh"}
    assert_trees_close(
        energy_and_gradient(jc.upgrade(model.apply)), energy_and_gradient(model.apply)
    )
