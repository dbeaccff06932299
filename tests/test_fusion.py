"""Which regions `upgrade` finds, how they run, and what `explain` says of them."""

import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import (
    ONE_CALL,
    assert_close,
    at_any_size,  # noqa: F401
    calls,
    normal,
    temporaries,
    unfused,
    with_gradient,
)
from jax import lax
from jax.experimental import io_callback

import jaxcomplex as jc

pair_sums = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "pair_sums.py"))
X, K, C = normal(0, (150,), float), normal(1, (130,), float), normal(2, (130,))


def waves(x, k):
    return jnp.exp(1j * x[:, None] * k)


def off_the_diagonal(x, k, c):
    is_self = jnp.eye(len(x), len(k), dtype=bool)
    return jnp.where(is_self, 0, c / jnp.where(is_self, 1, x[:, None] - k)).sum(1)


def potential_and_field(x, k, c):
    d = jnp.stack([x, x**2, -x], -1)[:, None] - jnp.stack([k, -k, k**3], -1)
    r = jnp.sqrt((d * d).sum(-1))
    green = c * jnp.exp(1j * r) / r**1.5
    return green.sum(1), (green[..., None] * d).sum(1), (green * d[..., 2]).sum(0)


def normalised(x, k, c):
    terms = waves(x, k) + 2
    return (terms / terms.sum(1, keepdims=True)) @ c


# Each with the number of regions over the pairs.
OVER_PAIRS = {
    "several_results": (lambda x, k, c: ((w := waves(x, k)) @ c, x @ w, abs(w - c).sum()), 1),
    "adjoint": (lambda x, k, c: waves(k, x).conj().T @ c, 1),
    "columns": (lambda x, k, c: waves(x, k) @ jnp.stack([c, c * c], 1), 1),
    "vectors": (
        lambda x, k, c: jnp.exp(1j * (jnp.stack([x, -x], 1) @ jnp.stack([k, k * k]))) @ c,
        1,
    ),
    "meshgrid": (lambda x, k, c: jnp.mean(jc.sqrt(lax.complex(*jnp.meshgrid(k, x))) * c, 1), 1),
    "helper": (lambda x, k, c: jax.jit(lambda: waves(jnp.sort(x), k))() @ c, 1),
    "integers": (
        lambda x, k, c: jnp.exp(1j * (jnp.outer(jnp.arange(150), jnp.arange(130)) % 7)) @ c,
        1,
    ),
    "powers": (lambda x, k, c: c @ (c / abs(c))[:, None] ** jnp.arange(150), 1),
    "jax_s_own_rules": (
        lambda x, k, c: (
            (jnp.sin(jnp.hypot(x[:, None], k)) * jnp.exp2(jax.nn.relu(x[:, None] - k))) @ c
        ),
        1,
    ),
    "off_the_diagonal": (off_the_diagonal, 1),
    "potential_and_field": (potential_and_field, 1),
    "normalised": (normalised, 2),
}


@pytest.mark.parametrize("name", OVER_PAIRS)
def test_a_sum_over_pairs_is_right_and_keeps_no_pairs(name):
    f, regions = OVER_PAIRS[name]
    large = [x for x in jc.explain(f)(X, K, C).regions if np.prod(x.shape) >= X.size * K.size]
    assert len(large) == regions
    ours = jax.jit(with_gradient(jc.upgrade(f))).lower(X, K, C).compile()
    assert ours.memory_analysis().temp_size_in_bytes < 500 * (X.size + K.size)
    assert_close(ours(X, K, C), jax.jit(with_gradient(f))(X, K, C), 1e-10)


@pytest.mark.parametrize("name", pair_sums["SUMS"])
def test_the_benchmarks_need_under_a_quarter_of_a_byte_a_pair(name):
    f = jc.upgrade(pair_sums["SUMS"][name])
    arguments = pair_sums["arguments_of"](name, np.complex128, 4096, 2048)
    assert calls(f, *arguments) == ONE_CALL
    assert temporaries(pair_sums["with_gradient"](f), *arguments) < 4096 * 2048 / 4


def test_fuse_is_a_name_for_ops():
    def f(x, k, c):
        return waves(x, k) @ c

    assert calls(jc.upgrade(f, ops=["exp", "fuse"]), X, K, C) == ONE_CALL
    assert calls(jc.upgrade(f, ops=["exp"]), X, K, C) == ["jaxcomplex_exp"]
    assert (
        calls(jc.upgrade(lambda x, c: (1 / (x[:, None] - c)).sum(1), ops="fuse"), X, C) == ONE_CALL
    )


@pytest.mark.parametrize("transform", [lambda f: f, with_gradient], ids=["value", "gradient"])
def test_a_scalar_loop_keeps_only_the_swaps_that_correct_jax(transform):
    def loop(op):
        return lambda z: lax.scan(lambda w, _: (op(w) / 3 + z, None), z, length=9)[0]

    assert calls(transform(jc.upgrade(loop(jnp.exp))), C[0]) == []
    assert set(calls(transform(jc.upgrade(loop(jnp.sqrt))), C[0])) == {"jaxcomplex_sqrt"}
    assert set(calls(transform(jc.upgrade(loop(jc.exp))), C[0])) == {"jaxcomplex_exp"}
    many = jax.vmap(transform(jc.upgrade(loop(jnp.exp))))
    assert "jaxcomplex_region" in calls(many, normal(0, (5000,)))
    assert_close(jax.jit(many)(C / 9), jax.jit(jax.vmap(transform(loop(jnp.exp))))(C / 9))


def test_cheap_arithmetic_is_left_to_xla():
    z = normal(0, (100_000,))
    assert calls(jc.upgrade(lambda z: z * jnp.roll(z, 1) + 1), z) == []


def test_explain_shows_each_region_and_what_ended_it():
    def f(x, k, c):
        spectrum = jnp.fft.fft(jnp.log(c) * c)
        return (waves(x, k) * spectrum).sum(1), jnp.exp2(jnp.sqrt(c) + 1), jnp.sin(c) * 2

    report = jc.explain(f)(X, K, C)
    found = {entry.ended_by: entry for entry in report.regions}
    assert found["fft",].ops == "log, mul" and found["fft",].shape == (130,)
    assert found["a sum",].shape == (150, 130) and "cis" in found["a sum",].ops
    assert "sqrt" in found["exp2 (jaxcomplex has no counterpart)",].ops
    assert "sin" in found["the return",].ops
    assert "1 × over 130: log, mul; ended by fft  [test_fusion.py:" in str(report)
    assert "matmul" not in [x.op for x in jc.explain(lambda: waves(X, K) @ C)().swapped]
    inside = jc.explain(lambda c: lax.map(lambda z: jnp.log(z * c).sum(), c))(C)
    assert [entry.ops for entry in inside.regions] == ["mul, log, sum"]


@pytest.mark.usefixtures("at_any_size")
def test_types_are_kept():
    def f(z, single, n, small):
        wave = jnp.exp(z * n)
        return (
            wave,
            wave * single,
            abs(wave) > n - 0.5,
            wave.real.astype(np.float16),
            small * wave,
            z * z + 1,
        )

    arguments = 0.1j, normal(0, (5,), np.complex64), jnp.arange(5, dtype=np.int32), np.int8(3)
    assert_close(jc.upgrade(f)(*arguments), unfused(f)(*arguments), 1e-6)


@pytest.mark.usefixtures("at_any_size")
@pytest.mark.parametrize("rows, columns", [(0, 3), (3, 0), (0, 0), (1, 1)])
def test_empty_and_single_axes(rows, columns):
    def f(x, k, c):
        w = waves(x, k)
        return w @ c, w.sum(0), w, jnp.broadcast_to(jnp.exp(c.sum()) * c, (4, 2, columns)).sum(1)

    arguments = X[:rows], K[:columns], C[:columns]
    assert_close(*(jax.jit(with_gradient(g))(*arguments) for g in (jc.upgrade(f), f)))


def test_effects_keep_their_order_around_a_region():
    seen = []

    def noted(name, x):
        return io_callback(lambda x: seen.append(name) or x, jax.typeof(x), x, ordered=True)

    def f(c):
        shared = jnp.exp(c)
        first = noted("first", (shared * 2).sum())
        return first, shared * noted("second", c)

    assert_close(jax.jit(jc.upgrade(f))(C), (2 * jnp.exp(C).sum(), jnp.exp(C) * C))
    assert seen == ["first", "second"]


def test_a_long_chain_of_normalisations_is_not_recomputed_again_and_again():
    def f(x, k):
        z = waves(x, k)
        for _ in range(150):
            z = z * z / abs(z).mean()
        return z

    counts = [entry.ops for entry in jc.explain(f)(X, K).regions if len(entry.shape) == 2]
    assert counts[-1].count("×") <= 1 and len(counts) <= 301
