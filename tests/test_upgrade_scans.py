"""`upgrade` on a `scan` whose state takes a linear step."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.scipy.linalg import expm
from reference import assert_same_bits
from test_linalg import random
from test_linalg_derivatives import assert_trees_close

import jaxcomplex as jc

STEPS = 50


def both(x):
    return x, x


def film(x, t):
    cos, sin = jnp.cos(t[0]), jnp.sin(t[0])
    return x @ jnp.array([[cos, 1j * sin / t[1]], [1j * sin * t[1], cos]]), None


# Each has a step, and the shapes of its state and of a slice.
LINEAR = {
    "a h + b": (lambda h, x: both(x[0] * h + x[1]), (9,), (2, 9)),
    "b + h a, constant a": (lambda h, x: both(x + h * np.array([0.5j, 0.3])), (5, 2), (5, 2)),
    "real a and b": (lambda h, x: both(jnp.sin(x.real) * h - x.imag), (), ()),
    "a literal": (lambda h, x: (0.9 * h + x.sum(), (h * x).real), (4,), (4,)),
    "unpacked": (lambda h, x: (lambda a, b, c: (a * h + b, c * h))(*x), (9,), (3, 9)),
    "no term": (lambda h, x: (h * jnp.exp(1j * x.real), None), (4,), ()),
    "no slices": (lambda h, x: both(0.9j * h + 1), (9,), ()),
    "jitted": (jax.jit(lambda h, x: both(jax.jit(jnp.multiply)(h, x) + 1)), (9,), (9,)),
    "on the left": (lambda x, a: (a @ x, None), (3, 2), (3, 3)),
    "on the right": (lambda x, a: both(x @ a), (2, 3), (3, 3)),
    "a vector": (lambda x, a: (a.real @ x, abs(x).sum()), (3,), (3, 3)),
    "vectors": (lambda x, a: both((a @ x[..., None])[..., 0]), (4, 3), (4, 3, 3)),
    "one for a batch": (lambda x, a: (a @ x, None), (4, 2, 2), (2, 2)),
    "with a term": (lambda x, a: both(jnp.einsum("ji,bj->bi", a, x) - a[0]), (5, 2), (2, 2)),
    "a constant matrix": (lambda x, a: both(np.array([[0.5, 1j], [0, 1]]) @ x), (2,), ()),
    "a film": (film, (2, 2), (2,)),
    "an exponential": (lambda x, a: (expm(a - a.conj().T) @ x, None), (3, 3), (3, 3)),
}
NOT_LINEAR = {
    "h times h": (lambda h, x: both(h * h / 9 + x), (4,), (4,)),
    "b minus a h": (lambda h, x: both(x - 0.5j * h), (4,), (4,)),
    "a term from the state": (lambda h, x: both(x * h + 0.1 * jnp.sin(h.real)), (4,), (4,)),
    "parts scaled apart": (
        lambda h, x: both(lax.complex(0.5 * h.real, 0.4 * h.imag) + x),
        (4,),
        (4,),
    ),
    "a conjugate": (lambda h, x: both(x * h.conj() + 1), (4,), (4,)),
    "a transpose": (lambda x, a: both((a @ x).T), (3, 3), (3, 3)),
    "a transposed state": (lambda x, a: both(a @ x.T), (3, 3), (3, 3)),
    "a reshape that transposes": (
        lambda x, a: both(a @ lax.reshape(x, (3, 3), (1, 0))),
        (3, 3),
        (3, 3),
    ),
    "both sides": (lambda x, a: both(a @ x @ a), (2, 2), (2, 2)),
    "a branch": (
        lambda h, x: both(lax.cond(x.real > 0, jnp.log, jnp.negative, x.real) * 0.2 * h + 1),
        (4,),
        (),
    ),
}


def problem(case, reverse=False):
    step, state, one = (LINEAR | NOT_LINEAR)[case]
    operands = random(3, *state)[0], random(STEPS, *one) / 3 + 0.1
    return lambda *given: lax.scan(step, *given, reverse=reverse), operands


def with_gradient(function):
    def loss(*operands):
        results = function(*operands)
        return sum((x.real**2).sum() for x in jax.tree.leaves(results)), results

    return jax.jit(jax.grad(loss, (0, 1), has_aux=True))


def has_loop(function, *operands, platform="cpu"):
    traced = jax.jit(lambda *xs: function(*xs)).trace(*operands)
    return "stablehlo.while" in traced.lower(lowering_platforms=(platform,)).as_text()


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("case", LINEAR)
def test_a_linear_step_leaves_no_loop(case, reverse):
    function, operands = problem(case, reverse)
    upgraded = with_gradient(jc.upgrade(function))
    assert not has_loop(upgraded, *operands)
    assert_trees_close(upgraded(*operands), with_gradient(function)(*operands))


@pytest.mark.parametrize("axes", [(0, 0), (None, 1), (0, None)], ids=str)
@pytest.mark.parametrize("case", ["a h + b", "on the right", "a vector", "a film"])
def test_under_vmap(case, axes):
    function, operands = problem(case)
    operands = [
        x if i is None else np.stack([x, x / 2], i) for x, i in zip(operands, axes, strict=True)
    ]
    expected = with_gradient(jax.vmap(function, axes))(*operands)
    for upgraded in (jc.upgrade(jax.vmap(function, axes)), jax.vmap(jc.upgrade(function), axes)):
        assert not has_loop(upgraded, *operands)
        assert_trees_close(with_gradient(upgraded)(*operands), expected)


@pytest.mark.each("case")
@pytest.mark.parametrize("case", NOT_LINEAR)
def test_any_other_step_keeps_its_loop(case):
    function, operands = problem(case)
    assert has_loop(jc.upgrade(function), *operands)


@pytest.mark.parametrize(
    ("shape", "kept", "reason"),
    [((5000, 3), 2, "few sequences"), ((5000, 9), 1, "last state"), ((20, 9), 2, "too short")],
)
def test_a_loop_that_xla_runs_as_quickly_stays_unless_it_is_named(shape, kept, reason):
    def loop(xs):
        return lax.scan(lambda h, x: (0.5j * h + x, h if kept == 2 else None), xs[0], xs)

    xs = random(*shape)
    assert any(reason in entry.reason for entry in jc.explain(loop)(xs).left)
    assert not has_loop(jc.upgrade(loop, ops=[jc.recurrence]), xs)


def test_other_platforms_and_exclude_keep_the_loop():
    function, operands = problem("on the left")
    assert has_loop(jc.upgrade(function, exclude=[jc.linalg.chain]), *operands)
    assert has_loop(jc.upgrade(function), *operands, platform="tpu")


def test_explain_names_the_step_and_what_left_the_loop():
    function, operands = problem("an exponential")
    assert [entry.op for entry in jc.explain(function)(*operands).swapped] == ["expm", "chain"]
    function, (_, xs) = problem("no term")
    wide = jax.ShapeDtypeStruct((10**6,), complex)
    assert any("too much memory" in entry.reason for entry in jc.explain(function)(wide, xs).left)


def test_signs_of_zero_are_the_loop_s():
    def loop(h, xs):
        return lax.scan(lambda h, x: both(h * x), h, xs)[1]

    start = np.array([complex(x, y) for x in (-1, 0.0, -0.0) for y in (0.0, -0.0)])
    for xs in (np.resize([1.0, -1, -1], STEPS), np.resize([1, -1, complex(-1, -0.0), 1j], STEPS)):
        assert_same_bits(jc.upgrade(loop, ops=[jc.recurrence])(start, xs), loop(start, xs))
