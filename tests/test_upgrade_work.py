"""Work that must not grow faster upgraded than it does in plain JAX."""

import math
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import assert_close, normal, temporaries
from jax import lax
from numpy.testing import assert_array_equal

import jaxcomplex as jc
from jaxcomplex._fusion import inlining

Z, W = normal(0, (600,)) / 2, normal(1, (600,)) / 2


@pytest.mark.parametrize("step", [lambda y, z: y * z + 1, lambda y, z: y], ids=["fused", "alone"])
def test_nested_calls_are_examined_a_fixed_number_of_times(step, monkeypatch):
    def examined(depth):
        f = jnp.sqrt
        for _ in range(depth):
            f = jax.jit(lambda z, inner=f: step(inner(z), z))
        steps.clear()
        jax.eval_shape(jc.upgrade(f), Z)
        return len(steps)

    steps, nodes_of = [], inlining.nodes_of
    monkeypatch.setattr(inlining, "nodes_of", lambda x: steps.append(x) or nodes_of(x))
    assert 0 < examined(30) <= 3.3 * examined(10)


def test_calls_that_are_not_opened_can_nest_as_deep_as_in_plain_jax():
    f = jnp.sqrt
    for _ in range(100):
        f = jax.jit(lambda z, inner=f: jnp.fft.fft(inner(z)))
        f.trace(Z)  # from the inside out, or older JAX's own stack would overflow
    assert jax.eval_shape(jc.upgrade(f), Z) == jax.eval_shape(f, Z)


def test_an_eager_call_compiles_nothing_for_a_new_python_number(caplog):
    @jc.upgrade
    def f(z, s):
        inside = jax.checkpoint(lambda w: jnp.sqrt(w * s + s))(z)
        return jnp.exp(1j * s * z.real) * jnp.where(z.real > s, s, inside) + s

    gradient = jax.grad(lambda z, s: f(z, s).real.sum())
    f(Z, 0.3), jax.grad(lambda z: jc.upgrade(lambda z: jnp.exp(z * 0.3).sum().real)(z))(Z)
    with jax.log_compiles():
        result = f(Z, 0.4)
        jax.grad(lambda z: jc.upgrade(lambda z: jnp.exp(z * 0.4).sum().real)(z))(Z)
    assert "Compiling" not in caplog.text
    assert_close(result, f.__wrapped__(Z, 0.4))
    assert_close(gradient(Z, 0.4), jax.jit(gradient, static_argnums=1)(Z, 0.4))


PAIRS = {
    "exp": lambda z, w: jnp.exp(z[:, None] * w),
    "chain": lambda z, w: jnp.where(w.real > 0, jnp.sqrt(z[:, None] - w), 1).T * 2 + z,
    "helper": jax.jit(jax.vmap(lambda z, w: jnp.tanh(z * w), (0, None))),
}
SELECTIONS = [
    jnp.diagonal,
    lambda a: jnp.diagonal(a, 3),
    lambda a: a[:8],
    lambda a: a[::16, ::16],
    lambda a: (a[5], a[:, -1]),
    lambda a: a[jnp.array([1, 7])],
    lambda a: jnp.take(a, jnp.array([1, 9999]), 0, fill_value=0),
    lambda a: lax.dynamic_slice_in_dim(a, jnp.argmax(Z.real), 2),
]


@pytest.mark.parametrize("way", ["upgraded", "installed", "both"])
@pytest.mark.long
def test_a_few_elements_of_an_array_of_pairs_are_all_that_is_computed(way):
    def every(z, w):
        return [select(pairs(z, w)) for pairs in PAIRS.values() for select in SELECTIONS]

    def slope(f):
        return jax.grad(lambda z: sum(x.real.sum() for x in jax.tree.leaves(f(z, W)[:8])))

    expected = jax.jit(every)(Z, W), jax.jit(slope(every))(Z)
    try:
        if way != "upgraded":
            jc.install()
        f = every if way == "installed" else jc.upgrade(every)
        with jax.checking_leaks():
            compiled = jax.jit(f).lower(Z, W).compile()
        assert compiled.memory_analysis().temp_size_in_bytes < Z.nbytes * W.size / 3
        assert_close((compiled(Z, W), jax.jit(slope(f))(Z)), expected)
    finally:
        jc.uninstall()


REPEATED = {
    "a scalar": lambda z, w: jnp.sqrt(jnp.full((600, 600), z[0]) + 1) * w,
    "a column": lambda z, w: jnp.log(jnp.cosh(jnp.broadcast_to(z[:, None], (600, 600)))) + w,
    "a row and a scalar": lambda z, w: jnp.broadcast_to(z, (40, 600)) ** jnp.full((40, 600), w[0]),
    "in a call": lambda z, w: jax.jit(jnp.tanh)(lax.broadcast_in_dim(z, (3, 600, 5), [1])),
    "a weak type": lambda z, w: jnp.sqrt(lax.broadcast(2j, (4, 600))),
}


@pytest.mark.parametrize("case", REPEATED)
def test_a_kernel_runs_once_on_a_repeated_value(case):
    f, upgraded = REPEATED[case], jc.upgrade(REPEATED[case], exclude="fuse")
    text = jax.jit(upgraded).lower(Z, W).as_text()
    shapes = re.findall(r"@jaxcomplex_.*-> \(?tensor<((?:\d+x)*)", text)
    assert shapes
    assert max(math.prod(map(int, x.split("x")[:-1])) for x in shapes) <= Z.size
    assert jax.make_jaxpr(upgraded)(Z, W).out_avals == jax.make_jaxpr(f)(Z, W).out_avals

    def with_slopes(g):
        return jax.jit(lambda *xs: (g(*xs), jax.grad(lambda xs: g(*xs).real.mean())(xs)))(Z, W)

    assert_close(with_slopes(upgraded), with_slopes(f))


def test_a_selection_inside_a_loop_moves_too():
    def f(z, w):
        return lax.map(lambda t: jnp.diagonal(jnp.exp(t * z[:, None] * w)), z[:2])

    assert temporaries(jc.upgrade(f), Z, W) < Z.nbytes * W.size / 10


@pytest.mark.parametrize("way", ["upgraded", "installed"])
def test_an_array_that_is_used_whole_agrees_with_its_elements_and_is_not_traced_for_each(way):
    def f(z, w):
        pairs = jnp.exp(z[:, None] * w)
        return pairs, [pairs[i, :50] for i in range(30)]

    try:
        if way == "installed":
            jc.install()
        lowered = jax.jit(f if way == "installed" else jc.upgrade(f)).lower(Z, W)
        whole, rows = lowered.compile()(Z, W)
    finally:
        jc.uninstall()
    assert_array_equal(rows, np.asarray(whole)[:30, :50])
    assert lowered.as_text().count("@jaxcomplex") <= 5


@pytest.mark.each("select")
@pytest.mark.parametrize("select", [jnp.diagonal, lambda x: x[:2], lambda x: x[jnp.arange(3)]])
def test_a_moved_selection_keeps_its_type_when_the_array_is_weak(select):
    def f(n):
        z = (0.5 - 0.25j) + n
        return select(jnp.sqrt(z[:, None] * z))

    n = jnp.arange(256)
    expected = jax.make_jaxpr(lambda n: f(n))(n).out_avals
    assert jax.make_jaxpr(jc.upgrade(f))(n).out_avals == expected
    jc.install()
    try:
        assert jax.make_jaxpr(lambda n: f(n))(n).out_avals == expected
    finally:
        jc.uninstall()
