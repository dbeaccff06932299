"""upgrade and explain, on elementwise ops and through every kind of nesting."""

import collections
import inspect

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import io_callback
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal

import jaxcomplex as jc

# JAX's sqrt gives +2j here, and ours -2j.
BELOW_THE_CUT = np.full(4, complex(-4, -0.0))
POINTS = np.array([0.3 + 0.4j, -2 + 1e-3j, complex(2, -0.0), complex(-0.0, 2), -20 + 1j])

COUNTERPARTS = {
    **{name: getattr(jnp, name) for name in ["acos", "asin", "atan", "acosh", "asinh", "atanh"]},
    **{name: getattr(jnp, name) for name in ["exp", "expm1", "log", "log1p", "sqrt", "abs"]},
    **{name: getattr(jnp, name) for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    **{name: getattr(jnp, name) for name in ["sign", "reciprocal", "divide", "power"]},
    "rsqrt": lax.rsqrt,
    "angle": jnp.angle,
    "log_cosh": lambda z: jnp.log(jnp.cosh(z)),
    "sigmoid": jax.nn.sigmoid,
}


def swapped(f, *args, **options):
    return [entry.op for entry in jc.explain(f, **options)(*args).swapped]


def left(f, *args, **options):
    return {entry.op: entry.reason for entry in jc.explain(f, **options)(*args).left}


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_every_counterpart_gives_our_bits(dtype):
    def apply_all(functions, z):
        return {
            name: f(z, z[::-1]) if name in ("divide", "power") else f(z)
            for name, f in functions.items()
        }

    z = POINTS.astype(dtype)
    results = jax.jit(jc.upgrade(lambda z: apply_all(COUNTERPARTS, z), ops="all"))(z)
    expected = jax.jit(lambda z: apply_all({n: getattr(jc, n) for n in COUNTERPARTS}, z))(z)
    for name in COUNTERPARTS:
        assert np.asarray(results[name]).tobytes() == np.asarray(expected[name]).tobytes(), name
    assert set(swapped(lambda z: apply_all(COUNTERPARTS, z), z, ops="all")) == set(COUNTERPARTS)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_the_stable_formula_for_log_cosh_is_one_kernel_and_keeps_its_branch(dtype):
    def f(z):
        return z + jnp.log1p(jnp.exp(-2 * z)), jnp.log1p(jnp.exp(z * -2.0)) + z

    real, imag = np.random.default_rng(0).normal(size=(2, 200))
    z = (3 * real + 20j * imag).astype(dtype)
    assert set(swapped(f, z)) == {"log_cosh"}
    assert set(swapped(f, z, ops=["exp", "log1p"])) == {"exp", "log1p"}
    ours, plain = (jax.jit(lambda z, g=g: jax.jvp(g, (z,), (z,)))(z) for g in (jc.upgrade(f), f))
    assert_allclose(ours, plain, rtol=200 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    "f",
    [
        lambda z, w: z + jnp.log1p(jnp.exp(-2 * w)),
        lambda z, w: z + jnp.log1p(jnp.exp(2 * z)),
        lambda z, w: z + jnp.log1p(jnp.exp((1j - 2) * z)),
        lambda z, w: z + jnp.log1p(jnp.exp(lax.complex(-2 * z.real, -2 * w.imag))),
        lambda z, w: jnp.arctan2(z.imag, w.real) + jnp.log(jnp.cosh(z.real)),
    ],
)
def test_formulas_that_only_look_alike_are_not_fused(f):
    assert set(swapped(f, POINTS, POINTS)) <= {"exp", "log1p"}


def test_operands_that_broadcast_or_are_integers():
    def f(z):
        return 2**z, z**2.5, z[:, None] ** jnp.arange(3), z[:, None] / z, 1 / z

    z = jnp.asarray(POINTS[:2], np.complex64)
    for ours, plain in zip(jax.jit(jc.upgrade(f, ops="all"))(z), jax.jit(f)(z), strict=True):
        assert jax.typeof(ours) == jax.typeof(plain)
        assert_allclose(ours, plain, rtol=1e-5)


def test_weak_types_are_kept():
    def f(z):
        return jnp.exp(z), abs(z), lax.fori_loop(0, 2, lambda _, w: jnp.sqrt(w), z), jnp.log(2j)

    assert jax.eval_shape(jc.upgrade(f, ops="all"), 1j) == jax.eval_shape(f, 1j)


def mesh(axis_type):
    return jax.make_mesh(
        (2, 2), ("x", "y"), axis_types=(axis_type,) * 2, devices=jax.devices("cpu")
    )


def sharded(f, axis_type=AxisType.Auto, **options):
    return jax.shard_map(f, mesh=mesh(axis_type), in_specs=P("x"), out_specs=P("x"), **options)


NESTINGS = {
    "jit": lambda f: jax.jit(f),
    "scan": lambda f: lambda z: lax.scan(lambda count, x: (count + 1, f(x)), 0, z)[1],
    "while": lambda f: lambda z: lax.while_loop(lambda w: w[0].real < -1, f, z),
    "cond": lambda f: lambda z: lax.cond(z[0].real < 0, f, lambda w: w, z),
    "checkpoint": lambda f: jax.checkpoint(f),
    "shard_map": lambda f: sharded(f),
    "unchecked_shard_map": lambda f: sharded(f, check_vma=False),
    "partial_shard_map": lambda f: jax.jit(sharded(f, axis_names={"x"})),
    "all_at_once": lambda f: sharded(NESTINGS["scan"](jax.checkpoint(jax.jit(f)))),
}


@pytest.mark.parametrize("name", NESTINGS)
def test_reaches_inside(name):
    f = NESTINGS[name](lambda z: jnp.sqrt(z))
    z = jnp.asarray(BELOW_THE_CUT)
    assert swapped(f, z) == ["sqrt"]
    assert_array_equal(jc.upgrade(f)(z), -2j)
    value, tangent = jax.jit(lambda z: jax.jvp(jc.upgrade(f), (z,), (jnp.ones_like(z),)))(z)
    assert_array_equal(value, -2j)
    assert_array_equal(tangent, 0.25j)
    if name != "while":
        assert_array_equal(jax.jit(jax.grad(lambda z: jc.upgrade(f)(z).imag.sum()))(z), 0.25)


@pytest.mark.parametrize("name", ["checkpoint", "scan", "cond"])
def test_an_opened_helper_keeps_its_constants(name):
    helper = jax.jit(lambda z: jnp.sqrt(z) * np.arange(200.0))
    f = NESTINGS[name](lambda z: helper(z.sum()).sum() * z)
    z = jnp.asarray(BELOW_THE_CUT.conj())
    assert_allclose(*(jax.grad(lambda z, g=g: g(z).imag.sum())(z) for g in (jc.upgrade(f), f)))


def test_reaches_a_loop_s_condition():
    def f(z):
        return lax.while_loop(lambda n: n < jnp.sqrt(z).imag + 5, lambda n: n + 1, 0)

    assert jc.upgrade(f)(BELOW_THE_CUT[0]) == 3


def test_collectives_and_replicated_operands_in_shard_map():
    def body(z, w):
        return lax.psum(jnp.log(z) ** w * lax.axis_index("x"), "x")

    f = jax.shard_map(body, mesh=mesh(AxisType.Auto), in_specs=(P("x"), P()), out_specs=P())

    def gradients(f):
        return jax.jit(jax.grad(lambda *xs: f(*xs).real.sum(), (0, 1)))(POINTS[:4], 0.5 + 1j)

    for ours, plain in zip(gradients(jc.upgrade(f)), gradients(f), strict=True):
        assert_allclose(ours, plain, rtol=1e-12)


@pytest.mark.parametrize("axis_type", [AxisType.Auto, AxisType.Explicit])
def test_shardings_are_kept(axis_type):
    sharding = NamedSharding(mesh(axis_type), P("x"))
    z = jax.device_put(BELOW_THE_CUT, sharding)
    with jax.set_mesh(sharding.mesh):
        f = jax.jit(jc.upgrade(lambda z: lax.fori_loop(0, 1, lambda _, w: jnp.sqrt(w), z)))
        assert "all-gather" not in f.lower(z).compile().as_text()
        result = f(z)
    assert result.sharding.is_equivalent_to(sharding, 1)
    assert_array_equal(result, -2j)


@pytest.mark.parametrize("kind", ["custom_jvp", "custom_vjp"])
def test_a_call_with_its_own_rule_is_left_whole(kind):
    @getattr(jax, kind)
    def root(z):
        return jnp.sqrt(z)

    if kind == "custom_jvp":
        root.defjvp(lambda primals, tangents: (jnp.sqrt(*primals), 7 * tangents[0]))
    else:
        root.defvjp(lambda z: (jnp.sqrt(z), None), lambda _, c: (7 * c,))

    z = jnp.asarray(BELOW_THE_CUT[0])
    f = jc.upgrade(jax.jit(lambda z: root(z) + 0 * jnp.exp(z)))
    assert f(z) == jnp.sqrt(z)
    assert jax.value_and_grad(f, holomorphic=True)(z) == (jnp.sqrt(z), 7)
    assert left(root, z) == {"root": f"it has its own {kind} rule"}


def test_real_maths_and_random_keys_are_untouched():
    def f(key, x):
        noise = jax.random.normal(key, x.shape)
        return lax.scan(lambda c, y: (jnp.arcsin(c * y), jnp.log(y)), 0.5, x), noise @ x

    args = jax.random.key(0), jnp.linspace(0.1, 0.9, 3)
    assert str(jax.make_jaxpr(jc.upgrade(f, ops="all"))(*args)) == str(jax.make_jaxpr(f)(*args))


def test_effects_happen_once_and_in_order():
    seen = []

    def body(key, z):
        io_callback(lambda w: seen.append(complex(w)), None, jnp.sqrt(z), ordered=True)
        return jax.random.split(key)[0], None

    key = jax.random.key(0)
    f = jc.upgrade(lambda key, zs: lax.scan(body, key, zs)[0])
    assert f(key, np.array([BELOW_THE_CUT[0], 9])) == jax.random.split(jax.random.split(key)[0])[0]
    jax.effects_barrier()
    assert seen == [-2j, 3]


def test_mutable_references():
    def f(z):
        total = jax.new_ref(jnp.zeros((), z.dtype))

        def add(index, _):
            total[...] += jnp.sqrt(z[index])

        lax.fori_loop(0, 4, add, None)
        return total[...]

    assert jax.jit(jc.upgrade(f))(BELOW_THE_CUT) == -8j


def test_any_arguments_and_results():
    Pair = collections.namedtuple("Pair", "z label")

    def f(pair, count, *, activation, scale=1.0, **rest):
        """Docs."""
        assert type(count) is int and scale > 0 and list(rest) == ["b", "a"]
        return {"roots": [activation(pair.z)] * count, "label": pair.label, "none": None, "n": 3}

    g = jc.upgrade(f)
    assert (g.__name__, g.__doc__, inspect.signature(g)) == ("f", "Docs.", inspect.signature(f))
    result = g(Pair(complex(-4, -0.0), "z"), 2, activation=jnp.sqrt, scale=2.0, b={1}, a=object())
    assert result == {"roots": [-2j, -2j], "label": "z", "none": None, "n": 3}


def test_methods_closures_and_empty_arrays():
    class Model:
        weight = jnp.asarray(BELOW_THE_CUT)

        @jc.upgrade(ops=["sqrt"])
        def __call__(self, x):
            return jnp.sqrt(self.weight)[0] * x

    assert Model()(2) == -4j
    assert Model()(np.zeros(0)).shape == (0,)
    closed_over = jax.grad(lambda x: jc.upgrade(lambda: jnp.arcsin(x + 0j).imag)())(2.0)
    assert_allclose(closed_over, 3**-0.5)


def test_composes_with_jit_and_vmap_in_either_order():
    z = BELOW_THE_CUT.reshape(2, 2)
    for transform in (jax.jit, jax.vmap, jc.upgrade):
        assert_array_equal(transform(jc.upgrade(jnp.sqrt))(z), -2j)
        assert_array_equal(jc.upgrade(transform(jnp.sqrt))(z), -2j)
    summed = jax.vmap(jc.upgrade(jax.jit(lambda z: lax.psum(jnp.sqrt(z), "i"))), axis_name="i")
    assert_array_equal(summed(z), -4j)


def test_grad_outside_uses_our_rules_and_grad_inside_jax_s_formulas():
    def f(x):
        return jnp.arcsin(x + 0j).imag

    assert_allclose(jax.grad(jc.upgrade(f))(2.0), 3**-0.5)
    assert_allclose(jax.hessian(jc.upgrade(f))(2.0), -2 * 3**-1.5)

    def g(z):
        return lax.scan(lambda c, x: (jax.checkpoint(jnp.arcsin)(c * x), None), z[0], z)[0].real

    z = POINTS[:2]
    assert_allclose(jax.jit(jc.upgrade(jax.grad(g)))(z), jax.jit(jax.grad(g))(z), rtol=1e-12)
    assert "rsqrt" in swapped(jax.grad(f), 2.0)


def test_passes_jax_s_strict_checks():
    def f(z):
        return lax.map(jnp.log, z).real.astype(z.dtype) @ z

    with jax.checking_leaks(), jax.numpy_dtype_promotion("strict"):
        assert_allclose(jax.jit(jc.upgrade(f))(POINTS), np.log(abs(POINTS)) @ POINTS)


def test_ops_chooses_what_is_swapped():
    def f(z):
        return jnp.sign(jnp.exp(jnp.arcsin(z)))

    assert swapped(f, 1j) == ["asin", "exp"]
    assert swapped(f, 1j, ops="all") == ["asin", "exp", "sign"]
    assert swapped(f, 1j, ops=[]) == []
    for ops in ("asin", ["arcsin"], {jc.asin}, jc.arcsin, iter(["asin"])):
        assert swapped(f, 1j, ops=ops) == ["asin"]
    assert left(f, 1j, ops="asin")["exp"] == "not in ops="
    program = str(jax.make_jaxpr(jc.upgrade(f, ops="asin"))(1j))
    assert "jaxcomplex_asin" in program and "jaxcomplex_exp" not in program


def test_exclude_drops_names_and_keeps_the_default_s_platforms():
    def f(z):
        return jnp.sign(jnp.exp(jnp.arcsin(z)))

    for exclude in ("asin", ["arcsin", "sign"], jc.asin):
        [entry] = jc.explain(f, exclude=exclude)(1j).swapped
        assert entry.op == "exp" and "other platforms keep JAX's" in entry.reason
    assert swapped(f, 1j, ops="all", exclude=["exp"]) == ["asin", "sign"]
    assert jc.upgrade(exclude="sqrt")(jnp.sqrt)(BELOW_THE_CUT[0]) == jnp.sqrt(BELOW_THE_CUT[0])
    with pytest.raises(ValueError, match=r"upgrade cannot exclude 'cbrt'.* acos, acosh"):
        jc.upgrade(f, exclude=["cbrt"])


@pytest.mark.parametrize("ops", [["asin", "cbrt"], "sinc", [jnp.sin], 3])
def test_unknown_ops_are_refused_with_the_list(ops):
    with pytest.raises(ValueError, match=r"upgrade cannot swap .* acos, acosh"):
        jc.upgrade(jnp.sin, ops=ops)


def test_explain_reports_what_is_left_and_why():
    def f(z):
        solved = lax.custom_linear_solve(lambda x: x * jnp.exp(z), z, lambda _, b: b / jnp.exp(z))
        return jnp.log10(z), jnp.sinc(z), jax.nn.softplus(z), jnp.exp2(z), solved

    reasons = left(f, POINTS)
    for name in ("log10", "sinc"):
        assert reasons[name] == f"jax.numpy has already decomposed it; call jaxcomplex.{name}"
    assert "custom_jvp" in reasons["logaddexp"]
    assert "no counterpart" in reasons["exp2"]
    assert "does not reach" in reasons["custom_linear_solve"]
    assert left(jnp.angle, POINTS, ops="exp") == {"angle": "not in ops="}
    assert "log2" in [*swapped(jnp.log2, POINTS), *left(jnp.log2, POINTS)]
    assert left(lambda z: (jnp.arctan2(z.real, z.imag), jax.nn.relu(z.real), jc.exp(z)), 1j) == {}


def test_explain_prints_counts_and_lines_without_running_anything():
    calls = []

    def f(z):
        jax.debug.callback(calls.append, z)
        return [jnp.log(z * n) for n in (1, 2, 3)]

    title, row, rest, *_ = str(jc.explain(f)(jax.ShapeDtypeStruct((3,), np.complex64))).splitlines()
    assert (title, rest) == ("Swapped:", "Left: nothing")
    assert row.split()[:3] == ["3", "×", "log"]
    assert f"[test_upgrade.py:{f.__code__.co_firstlineno + 2}:" in row
    assert not calls


def test_explain_says_what_a_call_left_whole_holds_and_whether_install_would_help():
    def with_a_rule(f):
        whole = jax.custom_jvp(f)
        whole.defjvp(lambda primals, tangents: (f(*primals), *tangents))
        return whole

    inner = with_a_rule(lambda z: jnp.arcsin(jnp.arcsin(z)))
    report = jc.explain(with_a_rule(jax.jit(lambda z: jnp.fft.fft(inner(inner(z))))))(POINTS)
    assert [(x.count, x.inside) for x in report.left] == [(1, {"asin": 4, "fft": 1}), (1, {})]
    assert "inside: 4 × asin, 1 × fft" in str(report)
    assert "Call jaxcomplex.install()" in str(report)
    assert "install()" not in str(jc.explain(with_a_rule(lambda z: jnp.fft.fft(z)))(POINTS))


def test_explain_names_the_heavy_complex_ops():
    def f(a):
        factors = lax.linalg.eigh(a), jnp.linalg.svd(a), jnp.linalg.cholesky(a)
        return (
            jnp.fft.rfft(a.real),
            jax.scipy.linalg.lu_solve(jax.scipy.linalg.lu_factor(a), a),
            jnp.linalg.eig(a.real),
            factors,
        )

    def heavy(a):
        return {op for op, reason in left(f, a).items() if "does not speed up" in reason}

    assert heavy(np.eye(3)) == {"fft", "eig"}
    assert heavy(np.eye(3) + 0j) == {
        "fft",
        "eig",
        "lu",
        "triangular_solve",
        "eigh",
        "svd",
        "cholesky",
    }


def test_explain_prints_one_line_for_an_op_in_many_places():
    report = jc.explain(lambda z: jnp.log(jnp.log(jnp.log(jnp.log(jnp.log(z))))))(1j)
    row = str(report).splitlines()[1]
    assert row.split()[:3] == ["5", "×", "log"] and row.endswith(" and 3 more]")
    assert len({entry.source for entry in report.swapped}) == 5


def test_a_shared_helper_is_rewritten_once():
    f = jnp.sqrt
    for _ in range(30):  # 2^30 calls, if each were visited
        f = jax.jit(lambda z, inner=f: inner(inner(z)))
    assert sum(entry.count for entry in jc.explain(f)(1j).swapped) == 2**30
    assert jax.eval_shape(jc.upgrade(f), 1j).shape == ()


def test_a_second_eager_call_compiles_nothing(caplog):
    f = jc.upgrade(jax.jit(lambda z: lax.map(jnp.sqrt, z)))
    with jax.log_compiles():
        f(BELOW_THE_CUT)
        assert "Compiling" in caplog.text
        caplog.clear()
        f(BELOW_THE_CUT)
    assert "Compiling" not in caplog.text
