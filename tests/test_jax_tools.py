"""What works on a plain program works on the upgraded and the installed one."""

import contextlib
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import assert_close, normal, with_gradient
from jax import lax
from jax.experimental import checkify, jet, sparse
from mpmath import mp
from numpy.testing import assert_allclose
from op_table import BY_NAME, OPS
from special_table import OF_THE_PLANE, truth_at

import jaxcomplex as jc

Z, W = normal(0, (200,)) / 2, normal(1, (150,)) / 2
WAYS = {
    "upgraded": (None, jc.upgrade),
    "unfused": (None, jc.upgrade(ops="all", exclude="fuse")),
    "installed": ({"ops": "all"}, lambda f: f),
}


@pytest.fixture(params=WAYS)
def rewritten(request):
    """A context that gives the function with which to rewrite a program."""

    @contextlib.contextmanager
    def context():
        options, rewrite = WAYS[request.param]
        try:
            if options is not None:
                jc.install(**options)
            yield rewrite
        finally:
            jc.uninstall()

    return context


def once(name, compute, results={}):  # noqa: B006
    """What plain JAX gives, which is the same for each way."""
    if name not in results:
        results[name] = compute()
    return results[name]


def test_checkify_reports_what_it_does_for_the_plain_program(rewritten):
    programs = {
        "clean": lambda z: (jnp.exp(z[:, None] * W) / (2 + W)) @ W,
        "nan": lambda z: jnp.exp(z) * jnp.sqrt(z.real),
        "nan from a kernel": lambda z: jnp.sin(lax.complex(z.real * 0 + np.inf, z.imag)),
        "nan from a product": lambda z: jnp.where(z.real > 0, np.inf, z) @ z,
        "hidden nan": lambda z: jnp.exp(z) * jnp.where(z.real > 0, jnp.log(z.real), 1),
        "masked input": lambda z: jnp.exp(jnp.where(z.real > 9, z.at[0].set(np.nan), 1j)) * z,
        "zero divisor": lambda z: jnp.exp(z).real / (z.real * 0),
        "complex zero divisor": lambda z: abs(jnp.exp(z) / (z - z[3])),
    }

    def report(f):
        message = jax.jit(checkify.checkify(f, checkify.float_checks))(Z)[0].get()
        return message and message.split()[0]

    def reports(rewrite):
        return {name: report(rewrite(f)) for name, f in programs.items()}

    expected = once("checkify", lambda: reports(lambda f: f))
    assert set(expected.values()) == {None, "nan", "division"}
    with rewritten() as rewrite:
        assert reports(rewrite) == expected
        mapped = jax.vmap(jax.jit(jc.upgrade(rewrite(programs["nan from a kernel"]))))
        assert report(lambda z: mapped(z[None])) == "nan"


def test_checkify_sees_the_backward_pass(rewritten):
    def f(z):
        return jnp.where(z.real > 9, jnp.sqrt(z * 0), z).real.sum()

    with rewritten() as rewrite:
        for g, is_faulty in ((f, True), (lambda z: jnp.sqrt(z * z + 1).real.sum(), False)):
            error, _ = checkify.checkify(jax.grad(rewrite(g)), checkify.float_checks)(Z)
            assert (error.get() is not None) == is_faulty


def test_the_checks_cost_nothing_without_checkify():
    f = jc.upgrade(lambda z: (jnp.sqrt(z[:, None] * W) / (2 + W)) @ W)
    text = jax.jit(with_gradient(f)).lower(Z).as_text()
    small = jax.jit(with_gradient(jc.upgrade(lambda z: jnp.sqrt(z) @ jnp.log(z)))).lower(Z[:3])
    assert "0x7FC00000" not in text + small.as_text()  # the NaN that stands for a fault
    assert "compare" not in text and text.count("@jaxcomplex_region") == 2


def series_of(f, z, order=3):
    return jet.jet(f, (z,), ([z / (k + 1) for k in range(order)],))


def test_jet(rewritten):
    def f(z):
        pairs = jnp.exp(1j * z.real[:, None] * W.real) / jnp.sqrt(4 + z[:, None] * W)
        short = jnp.tanh((z[:4, None] * W[:6].reshape(2, 1, 3)[..., :1]).sum(1))
        matrix = jnp.log(3 + z.reshape(20, 10))
        return pairs @ W, short, matrix.conj().T @ matrix, (2 + z) ** jnp.sin(z), jnp.expm1(z)

    def slope(g):
        return lambda z: jax.jvp(g, (z,), (z,))[1]

    def everything(g):
        return jax.jit(lambda z: (series_of(g, z), series_of(slope(g), z, 2)))(Z)

    expected = once("jet", lambda: everything(f))
    with rewritten() as rewrite:
        assert_close(everything(jax.jit(rewrite(f))), expected, 1e-10)


def taylor_derivatives(function, z, order):
    return [complex(c) * math.factorial(k) for k, c in enumerate(mp.taylor(function, z, order))]


@pytest.mark.long
def test_jet_of_each_op_is_its_series():
    z, order = 0.3 + 0.4j, 3
    ops = [op for op in OPS if not op.real_inputs]
    others = [(op, (1.2 - 0.3j,) * (op.inputs - 1)) for op in ops]

    def along_a_line(op, rest):
        return jet.jet(lambda w: op.function(w, *rest), (z,), ([0.5 + 1j] + [0j] * (order - 1),))

    for op, rest in others:
        value, terms = along_a_line(op, rest)
        truth = taylor_derivatives(
            lambda t, o=op, r=rest: o.value(z + (0.5 + 1j) * t, *r), 0, order
        )
        assert_allclose([value, *terms], truth, rtol=1e-11, atol=1e-12, err_msg=str(op))


@pytest.mark.parametrize("name, x", [("sqrt", -4), ("asin", 2), ("log", -1)])
def test_a_series_on_a_cut_is_on_the_value_s_side(name, x):
    op = BY_NAME[name]
    value, terms = jet.jet(op.function, (complex(x, -0.0),), ([1 + 0j, 0j],))
    below = mp.mpc(x, -1e-30)
    truth = op.value(below), *op.slopes(below), *op.second(below)
    assert_allclose([value, *terms], list(map(complex, truth)), atol=1e-14)


def test_a_power_has_its_series_at_zero_and_by_its_exponent():
    assert_allclose(jet.jet(lambda z: jc.power(z, 3), (0j,), ([1 + 0j, 0j, 0j],))[1], [0, 0, 6])
    value, terms = jet.jet(lambda z: jc.power(z, z), (2 + 1j,), ([1 + 0j] + [0j] * 5,))
    assert_allclose([value, *terms], taylor_derivatives(lambda z: z**z, mp.mpc(2, 1), 6))


def test_jet_refuses_a_bessel_function_by_name():
    for name in ("jv", "riccati_psi"):
        with pytest.raises(NotImplementedError, match=f"jaxcomplex.{name} "):
            series_of(lambda z, name=name: getattr(jc.special, name)(2, z), Z)


@pytest.mark.parametrize("op", OF_THE_PLANE, ids=str)
def test_jet_of_a_special_function_is_its_series_or_names_it(op):
    z = 0.3 + 0.4j
    try:
        _, terms = jax.jit(lambda z: jet.jet(op.function, (z,), ([1 + 0j, 0j],)))(z)
    except NotImplementedError as error:
        assert op.name in ("dawsn", "lambertw") and f"jaxcomplex.{op.name}" in str(error)
    else:
        assert_allclose(terms, [complex(truth_at(op, order, z)) for order in (1, 2)], rtol=1e-12)


SPARSE_PROGRAMS = {
    "product": lambda m, v: m @ v,
    "chain": lambda m, v: jnp.sqrt(jnp.sin(m)),
    "product of a chain": lambda m, v: jnp.exp(jnp.tanh(m).conj() @ v) * 2,
    "columns": lambda m, v: jnp.log1p(m) @ jnp.stack([v, v * v], 1),
    "sum": lambda m, v: (jnp.expm1(m) * v / 2j).sum(1),
    "modulus": lambda m, v: (abs(m.T) ** 2).sum(),
    "gram": lambda m, v: m.conj().T @ m,
    "gradient": lambda m, v: jax.grad(lambda v: jnp.cos(jnp.sin(m) @ v).real.sum())(v),
}


def test_sparsify(rewritten):
    dense = jnp.where(normal(0, (20, 15), float) > 0.5, normal(1, (20, 15)) / 2, 0)
    matrix = sparse.BCOO.fromdense(dense)
    halves = jnp.tile(matrix.data / 2, 2), jnp.tile(matrix.indices, (2, 1))
    repeated, by_rows = sparse.BCOO(halves, shape=dense.shape), sparse.BCSR.fromdense(dense)
    cases = [(name, matrix) for name in SPARSE_PROGRAMS] + [("chain", repeated)]
    cases += [(name, by_rows) for name in ("product", "chain", "product of a chain")]
    plain = (jax.jit(sparse.sparsify(SPARSE_PROGRAMS[x]))(m, W[:15]) for x, m in cases)
    expected = once("sparsify", lambda: list(plain))
    with rewritten() as rewrite:
        for (name, m), theirs in zip(cases, expected, strict=True):
            ours = jax.jit(sparse.sparsify(rewrite(SPARSE_PROGRAMS[name])))(m, W[:15])
            assert type(ours) is type(theirs), name
            assert_close(sparse.todense(ours), sparse.todense(theirs))
        with pytest.raises(NotImplementedError, match="sparse rule"):
            sparse.sparsify(rewrite(lambda m: jnp.exp(m) * 2))(matrix)


def test_strict_promotion_of_dtypes_and_ranks(rewritten):
    def f(z, x):
        mixed = lax.dot(np.arange(200, dtype=np.int32), z), lax.dot(x, z)
        power = jnp.power(z + 3, x.astype(z.dtype)) * lax.pow(z + 3, 0.5 + 0j) / (z + 4)
        return (mixed[0] + mixed[1] + power.sum() + jnp.exp(lax.complex(0 * x, x)).sum()).real

    def second_derivative(g):
        return jax.jit(with_gradient(jax.grad(g, (0, 1))))(Z, Z.real)

    with jax.numpy_dtype_promotion("standard"):
        expected = second_derivative(f)
    with rewritten() as rewrite:
        with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
            ours = second_derivative(rewrite(f))
        assert_close(ours, expected)


def test_named_scopes_reach_the_compiled_program(rewritten):
    @jax.jit
    def helper(z):
        with jax.named_scope("inner"):
            return jnp.sqrt(z) * z

    def f(z):
        with jax.named_scope("first"):
            z = helper(z)
        with jax.named_scope("second"):
            return jnp.log(z) + 1

    with rewritten() as rewrite:
        text = jax.jit(rewrite(f)).lower(jnp.tile(Z, 50)).compile().as_text()
    names = [line.partition("op_name=")[2] for line in text.splitlines() if "jaxcomplex_" in line]
    assert any("first/jit(helper)/inner" in name for name in names)
    assert any("second" in name for name in names)


@pytest.mark.parametrize("is_outside", [False, True])
def test_a_policy_that_saves_dots_saves_our_products(rewritten, is_outside):
    def f(z, a):
        pairs = jnp.exp(1j * z.real[:, None] * W.real) @ W
        batched = jnp.einsum("bij,bjk->bik", *[a.reshape(3, 10, 10)] * 2)
        return jnp.sin(pairs).sum() + jnp.sin(a.conj().T @ a).sum() + jnp.sin(batched).sum()

    def saved(g, policy):
        def pullback(*arguments):
            return jax.vjp(g(lambda h: jax.checkpoint(h, policy=policy)), *arguments)[1]

        saved = jax.jit(pullback)(Z, normal(0, (20, 15)))
        return sorted(x.size for x in jax.tree.leaves(saved)), jax.jit(saved)(1 + 0j)

    # In plain JAX such a policy raises an error if the forward pass reads a complex product.
    policies = jax.checkpoint_policies
    expected = {
        policies.dots_with_no_batch_dims_saveable: [200, 15 * 15],
        policies.dots_saveable: [200, 15 * 15, 3 * 10 * 10],
    }
    with rewritten() as rewrite:

        def g(checkpoint):
            return checkpoint(rewrite(f)) if is_outside else rewrite(checkpoint(f))

        operands, gradient = saved(g, None)
        for policy, products in expected.items():
            sizes, same_gradient = saved(g, policy)
            assert sizes == sorted(operands + products)
            assert_close(same_gradient, gradient)
