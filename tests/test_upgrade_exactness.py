"""Rewrites that would hold only for generic values, shapes or names."""

import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import ONE_CALL, assert_close, at_any_size, calls, normal  # noqa: F401
from jax import lax
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend.core import Primitive
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from reference import assert_same_bits

import jaxcomplex as jc
from jaxcomplex._programs.recognition import vmaps_round

X, Y, Z = normal(0, (3,), float), normal(1, (3,), float), normal(2, (3,))


def up(f, **options):
    return jax.jit(jc.upgrade(f, **options))


def fused_ops(f, *arguments):
    return " ".join(region.ops for region in jc.explain(f)(*arguments).regions)


def with_slope(function, slope):
    wrapped = jax.custom_jvp(function)
    wrapped.defjvps(lambda t, *_: t * slope)
    return wrapped


@pytest.mark.parametrize("function", [jnp.hypot, jnp.logaddexp], ids=["hypot", "logaddexp"])
@pytest.mark.parametrize("y", [Y, Y[:2]], ids=["equal", "unequal"])
@pytest.mark.long
def test_a_mapped_function_keeps_its_axes_and_still_fuses(function, y):
    mapped = [
        jax.vmap(function, (0, None)),
        jax.vmap(function, (None, 0)),
        jax.vmap(jax.vmap(function, (None, 0)), (0, None)),
    ]
    for g in [*mapped, jax.vmap(function, (0, None), 1)]:

        def f(x, y, g=g):
            return jnp.exp(1j * g(x, y))

        assert function.__name__ in fused_ops(f, X, y)
        assert_close(*(jax.jit(jax.jacfwd(h, (0, 1)))(X, y) for h in (jc.upgrade(f), f)))
        assert_close(up(f)(X, y), f(X, y))


@pytest.mark.parametrize(
    "namesake",
    [
        jax.jit(jax.vmap(jax.grad(jax.nn.relu))),
        with_slope(jax.nn.relu, 7),
        with_slope(jax.nn.relu.fun, 7),  # the very same body
        jax.jit(functools.wraps(jax.nn.relu)(lambda x: jax.nn.relu(-x))),
    ],
    ids=["slope", "own_rule", "own_rule_on_the_body", "wrapper"],
)
def test_a_namesake_of_relu_keeps_its_value_and_its_rule(namesake):
    def f(z, x):
        return z * namesake(x) * z

    assert "relu" in fused_ops(lambda z, x: z * jax.nn.relu(x) * z, Z, X)
    assert_close(*(jax.jvp(g, (Z, X), (Z, Y)) for g in (up(f), f)))


@pytest.mark.parametrize(
    "function, arity", [(jnp.linalg.solve, 2), (jax.scipy.linalg.expm, 1)], ids=["solve", "expm"]
)
def test_the_recogniser_knows_a_function_under_vmap_and_after_the_caches_are_cleared(
    function, arity
):
    def call_of(f, shape):
        [eqn] = jax.make_jaxpr(f)(*[jax.ShapeDtypeStruct(shape, complex)] * arity).eqns
        return eqn

    alone, mapped = call_of(function, (2, 2)), call_of(jax.vmap(function), (5, 2, 2))
    transposed = call_of(jax.vmap(function, 2), (2, 2, 2))
    assert vmaps_round(function, mapped) in ((), ((True,) * arity,))
    assert vmaps_round(function, transposed) is None
    jax.clear_caches()
    assert vmaps_round(function, alone) == ()


def test_another_library_s_primitive_is_not_taken_for_jax_s():
    namesake = Primitive("sqrt")
    namesake.def_impl(lambda z: z)
    namesake.def_abstract_eval(lambda z: z)
    assert_array_equal(jc.upgrade(lambda z: namesake.bind(z * 2) + 1)(Z), Z * 2 + 1)


@pytest.mark.usefixtures("at_any_size")
@pytest.mark.parametrize("terms", [1, 2, 3, 9, 10])
def test_a_short_sum_of_negative_zeros_has_jax_s_sign(terms):
    def f(z, w):
        return jnp.sqrt((-(z[:, None] + w)).sum(-1)).sum(1), jnp.sqrt(-z @ w.T).sum(1)

    z = np.full((256, terms), 2 + 0j)
    side = -1 if terms == 1 else 1  # a sum starts from +0, but XLA does not sum a single term
    assert_allclose(up(f)(z, z), np.full((2, 256), side * 512j * terms**0.5))


def test_a_short_sum_has_the_same_sign_where_xla_runs_the_region():
    z = np.full((4, 3), 2 + 0j)
    assert_allclose(up(lambda z, w: jnp.sqrt((-(z[:, None] + w)).sum(-1)))(z, z), 12**0.5 * 1j)


@pytest.mark.usefixtures("at_any_size")
def test_the_conjugate_of_a_real_array_is_above_the_cut():
    assert_array_equal(up(lambda x: jnp.sqrt(lax.conj(x)) * 2 + 1)(np.full(9, -4.0)), 1 + 4j)


@pytest.mark.parametrize("shape", [(2, 5), (1, 5), (70, 300), (9, 2, 3)], ids=str)
def test_a_gram_matrix_of_real_numbers_has_jax_s_zeros(shape):
    a = np.sign(np.asarray(normal(0, shape, float))) + 0j
    for f in (lambda a: a.conj().mT @ a, lambda a: a @ a.conj().mT):
        assert_same_bits(up(f)(a), jax.jit(f)(a))


@pytest.mark.usefixtures("at_any_size")
def test_a_gram_matrix_of_computed_numbers_has_a_real_diagonal():
    def f(z):
        a = jnp.sqrt(z[:, None] - z[:3].real)
        return jnp.vdot(w := z * 1j, w), jnp.diagonal(a @ a.conj().T * 2)

    norm, diagonal = up(f)(normal(0, (50,)))
    assert norm.imag == 0 and not diagonal.imag.any()


@pytest.mark.parametrize(
    "shape",
    [(3, 10, 3), (1, 70, 1), (2, 9000, 2), (70, 3, 1), (60, 60, 60), (40, 2, 2, 2)],
    ids=str,
)
def test_a_product_s_exact_zeros_are_positive_like_any_sum_s(shape, instruction_sets):
    *batch, m, k, n = shape
    reads = [lambda x: x, jnp.conj, jnp.real]

    @functools.partial(up, exclude="fuse")
    def products(a, b, a_turned, b_turned):
        return [
            (left(x) @ right(y)).imag
            for left, right in itertools.product(reads, repeat=2)
            for x, y in itertools.product((a, a_turned.mT), (b, b_turned.mT))
        ]

    for _ in instruction_sets:
        for zero in (0.0, -0.0):
            a, b = (np.full((*batch, *x), complex(1, zero)) for x in ((m, k), (k, n)))
            assert not np.signbit(products(a, b, a.mT.copy(), b.mT.copy())).any()


@pytest.mark.parametrize("exclude", [None, "fuse"])
def test_cis_keeps_the_shape_and_the_nans_of_a_real_part(exclude):
    wide = jc.upgrade(lambda t: jnp.exp(lax.complex(jnp.zeros(5), t)), exclude=exclude)
    assert_allclose(wide(jnp.asarray(0.3)), np.full(5, complex(mp.expj(0.3))), strict=True)
    assert [x.op for x in jc.explain(wide.__wrapped__)(jnp.asarray(0.3)).swapped] == ["cis"]
    hidden = up(lambda x, t: jnp.exp(lax.complex(0 * x, t)), exclude=exclude)
    assert_array_equal(np.isnan(hidden(np.array([1, np.inf, np.nan]), X)), [False, True, True])


@pytest.mark.usefixtures("at_any_size")
def test_a_mask_as_a_factor_drops_a_nan_as_it_does_in_xla():
    def f(z, w):
        poles = jnp.exp(w) / (z[:, None] - z)
        return (poles * ~jnp.eye(3, dtype=bool)).sum(1), (poles * (w.real > 9)).sum(1)

    dropped, kept = up(f)(Z, Z)
    assert np.isfinite(dropped).all() and np.isnan(kept).all()
    assert_close((dropped, kept), jax.jit(f)(Z, Z))


def test_a_constant_counts_only_after_its_casts():
    def f(z):
        return abs(z) ** lax.convert_element_type(jnp.asarray(2.0).astype(bool), float)

    assert_close(up(f)(Z), abs(Z))


def test_a_squared_modulus_is_infinite_beside_a_nan_at_any_size():
    for size in (1, 5000):
        z = np.full(size, complex(np.inf, np.nan))
        assert_array_equal(up(lambda z: abs(z) ** 2 + 1)(z), np.inf)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_the_stable_log_cosh_keeps_its_side_beside_the_cut(dtype):
    real = np.finfo(dtype).dtype.type
    cuts = [real((n + 0.5) * np.pi) for n in (0, -1, 3, 1000)]
    heights = [np.nextafter(y, real(side)) for y in cuts for side in (-1e9, y, 1e9)]
    z = np.array([complex(x, y) for x in (-3, -0.5, 0.5) for y in heights], dtype)
    truth = [complex(w + mp.log1p(mp.exp(-2 * w))) for w in map(mp.mpc, z.tolist())]
    f = up(lambda z: z + jnp.log1p(jnp.exp(-2 * z)), ops="log_cosh")
    assert_allclose(f(z), truth, rtol=20 * np.finfo(dtype).eps)


@pytest.mark.parametrize("way", ["upgraded", "installed"])
def test_no_size_changes_the_sign_of_a_zero(way):
    names = ["exp", "sin", "cos", "atan", "atanh", "log", "log1p"]
    parts = [0.0, -0.0, 0.5, -0.5, 2, -2, 4, -4, 1e30, -1e30]
    z = np.array([complex(*pair) for pair in itertools.product(parts, repeat=2) if 0 in pair])

    def f(z):
        return [getattr(jnp, name)(z) for name in names] + [jnp.exp(1j * z.real)]

    try:
        if way == "installed":
            jc.install()
        function = up(f) if way == "upgraded" else jax.jit(f)
        assert calls(function, z[0]) == []
        results = np.array([function(x) for x in z]).T.copy()
    finally:
        jc.uninstall()
    for name, result in zip(names, results, strict=False):
        expected = np.array(getattr(jc, name)(z)).view(float)
        is_number = ~np.isnan(result.view(float))  # JAX's can overflow too early
        assert_array_equal(
            *(np.signbit(x[is_number]) for x in (result.view(float), expected)), name
        )
    if way == "upgraded":
        assert_array_equal(
            np.signbit(results[-1].imag), np.signbit(jc.cis((1j * jnp.asarray(z.real)).imag).imag)
        )


def test_an_equation_with_a_parameter_that_is_not_modelled_is_left():
    def f(z):
        return lax.sqrt(z, accuracy=lax.AccuracyMode.HIGHEST) * 2

    [entry] = jc.explain(f)(Z).left
    assert entry.reason == "jaxcomplex does not model its parameter accuracy"
    plain = str(jax.make_jaxpr(f)(Z))
    assert "sqrt[accuracy" in str(jax.make_jaxpr(jc.upgrade(f, exclude="fuse"))(Z))
    try:
        jc.install()
        assert str(jax.make_jaxpr(lambda z: f(z))(Z)) == plain
        assert calls(f, Z) == []
    finally:
        jc.uninstall()


@pytest.mark.parametrize("name", ["reduce_sum", "dot_general", "exp", "mul"])
def test_a_parameter_of_a_later_jax_keeps_its_equation_out_of_every_rewrite(name, monkeypatch):
    from jaxcomplex._upgrade.choice import choose
    from jaxcomplex._upgrade.rewrite import Rewriter

    program = jax.make_jaxpr(lambda z: (jnp.exp(z[:, None] * z) @ z).conj().sum())(Z)
    before = Rewriter(choose("explain", None)).report(program)
    for eqn in program.eqns:
        if eqn.primitive.name == name:
            monkeypatch.setitem(eqn.params, "invented", None)
    after = Rewriter(choose("explain", None)).report(program)
    for report, is_rewritten in ((before, True), (after, False)):
        words = [x.ops for x in report.regions] + [x.op for x in report.swapped]
        ops = " ".join(words).replace("matmul", "dot_general").replace(",", "").split()
        assert (name.removeprefix("reduce_") in ops) == is_rewritten


def test_a_product_that_asks_for_an_algorithm_is_no_sum_in_a_region():
    algorithm = lax.DotAlgorithm(jnp.bfloat16, jnp.bfloat16, np.float32)
    x = X.astype(np.float32)
    assert "dot_general" not in fused_ops(
        lambda z: jnp.dot(abs(z[:, None] * z), x, precision=algorithm), Z.astype(np.complex64)
    )


def test_an_equation_with_metadata_is_left():
    def f(z):
        with set_xla_metadata(group="a"):
            return jnp.exp(z) * z

    assert not jc.explain(f)(Z).swapped and not fused_ops(f, Z)


def test_nothing_is_rewritten_while_subnormals_are_kept():
    if not hasattr(jax.config, "jax_cpu_flush_subnormals"):
        pytest.skip("this JAX always flushes them")

    def f(z, w):
        return (z[:, None] * w).sum(1)

    z = np.full(200, 1e-160 + 0j)
    assert calls(jc.upgrade(f), z, z) == ONE_CALL
    jax.config.update("jax_cpu_flush_subnormals", False)
    try:
        assert_allclose(up(f)(z, z), 2e-318, rtol=1e-2)
        assert "jax_cpu_flush_subnormals=False" in str(jc.explain(f)(z, z))
    finally:
        jax.config.update("jax_cpu_flush_subnormals", True)
