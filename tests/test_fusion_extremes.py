"""Maxima, minima and `logsumexp` over pairs, which need no more memory than a sum."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import assert_close, calls, normal, temporaries, with_gradient, with_tangent
from numpy.testing import assert_array_equal

import jaxcomplex as jc

Z, W = normal(0, (600,)), normal(1, (500,))


def gaps(z, w):
    return abs(z[:, None] - w)


def scores(z, w):
    return (z[:, None] * w).real


EXTREMES = {
    "max": lambda z, w: gaps(z, w).max(1),
    "min": lambda z, w: gaps(z, w).min(0),
    "max_of_all": lambda z, w: jnp.log(z[:, None] - w).imag.max(),
    "both": lambda z, w: (d := gaps(z, w)).max(1) - d.min(1),
    "logsumexp": lambda z, w: jax.nn.logsumexp(scores(z, w), 1),
    "complex_logsumexp": lambda z, w: jax.nn.logsumexp(z[:, None] * w, 0, keepdims=True),
    "weighted_logsumexp": lambda z, w: jax.nn.logsumexp(-gaps(z, w), -1, b=abs(w)),
    "logsumexp_by_hand": lambda z, w: (
        (top := scores(z, w).max(1)) + jnp.log(jnp.exp(scores(z, w) - top[:, None]).sum(1))
    ),
    "mapped_logsumexp": jax.vmap(lambda z, w: jax.nn.logsumexp(-abs(z - w)), (0, None)),
    "softmax": lambda z, w: jax.nn.softmax(scores(z, w), 1) @ w,
    "nearest": lambda z, w: jnp.where((d := gaps(z, w)) == d.min(1)[:, None], w, 0).sum(1),
    "written_twice": lambda z, w: jnp.where(gaps(z, w) < gaps(z, w).max(0), 0, z[:, None]).sum(0),
}


@pytest.mark.parametrize("transform", [lambda f: f, with_gradient, with_tangent])
@pytest.mark.parametrize("name", EXTREMES)
def test_it_is_right_and_keeps_no_pairs(name, transform):
    plain, fused = transform(EXTREMES[name]), transform(jc.upgrade(EXTREMES[name]))
    assert_close(jax.jit(fused)(Z, W), jax.jit(plain)(Z, W))
    assert temporaries(fused, Z, W) < Z.size * W.size


@pytest.mark.parametrize("extreme", [jnp.max, jnp.min])
def test_ties_share_the_gradient_as_in_jax(extreme):
    def f(z, w):
        return extreme(scores(z, w), 1)  # exact, so that rounding breaks no tie

    z, w = jnp.round(Z), jnp.round(W) + 0.5
    assert calls(jc.upgrade(f), z, w) == ["jaxcomplex_region"]
    plain, fused = (jax.jit(with_gradient(g)) for g in (f, jc.upgrade(f)))
    assert_close(fused(z, w), plain(z, w))


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("extreme", [jnp.max, jnp.min])
def test_zeros_infinities_and_nans_are_jax_s(extreme, dtype, instruction_sets):
    def f(z, w):
        terms = jnp.add(z[:, None], w).real * w.imag
        return extreme(terms, 0), extreme(terms, 1)

    def expected(z, w):
        """A long reduction drops NaNs in jax 0.10.2."""
        is_nan = jnp.isnan(jnp.add(z[:, None], w).real * w.imag)
        return [np.where(is_nan.any(axis), np.nan, x) for axis, x in enumerate(f(z, w))]

    z, w = np.array(Z, dtype), np.array(W, dtype)
    z[:4], w.imag[:2] = [np.inf, -np.inf, 0, -9], [-0.0, 1e-30]
    for operands in [(z, w), (z[2:], w), (z[2:], w.real.astype(dtype))]:
        assert set(calls(jc.upgrade(f), *operands)) == {"jaxcomplex_region"}
        for _ in instruction_sets:
            for ours, theirs in zip(
                jax.jit(jc.upgrade(f))(*operands), expected(*operands), strict=True
            ):
                assert_array_equal(ours, theirs)
                assert_array_equal(*(np.signbit(x[theirs == 0]) for x in (ours, theirs)))


def test_a_user_s_logsumexp_keeps_its_own_rule():
    @jax.custom_jvp
    def _logsumexp_impl(a):
        return jnp.log(jnp.exp(a - a.max(1, keepdims=True)).sum(1)) + a.max(1)

    _logsumexp_impl.defjvps(lambda t, *_: t.sum(1))

    def f(z, w):
        return _logsumexp_impl(scores(z, w))

    assert_close(jax.jit(with_gradient(jc.upgrade(f)))(Z, W), with_gradient(f)(Z, W))
