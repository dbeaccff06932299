"""install and uninstall. Each test leaves the process as it found it."""

import concurrent.futures
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.experimental import jet, sparse
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal
from product_cases import random
from reference import assert_same_bits
from subprocesses import run_python
from test_upgrade import BELOW_THE_CUT, COUNTERPARTS, NESTINGS, POINTS, mesh

import jaxcomplex as jc

pytestmark = pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")

Z = random(0, (16, 16)) / 4  # large enough for the swaps that are only for speed
PRIMITIVES = [x for x in vars(lax).values() if isinstance(x, jax.extend.core.Primitive)]


@pytest.fixture(autouse=True)
def uninstalled_afterwards():
    yield
    jc.uninstall()


def text_of(f, *args, platform="cpu"):
    return jax.jit(f).trace(*args).lower(lowering_platforms=(platform,)).as_text()


def on_the_cut(a):
    return jnp.arcsin(a + 0j).imag


def gradient(f):
    return jax.grad(lambda z: (f(z) * z).real.sum())


def everything(z):
    """Swaps of each kind, with a mixed and a batched product."""
    w = jnp.log(jnp.exp(z) + 3) @ jnp.sin(z).conj().T + z.real @ jnp.tanh(z) / (2 + z**-1)
    return jnp.einsum("bij,bjk->bik", jnp.sqrt(w).reshape(2, 8, 16), z.reshape(2, 16, 8)).sum() * z


def test_eager_calls_jitted_functions_and_other_threads():
    root = jax.jit(lambda z: jnp.sqrt(z))
    calls = [root, jnp.sqrt, lax.sqrt, jax.disable_jit()(jnp.sqrt)]
    with concurrent.futures.ThreadPoolExecutor(1) as thread:

        def results():
            return {complex(f(BELOW_THE_CUT)[0]) for f in calls} | {
                complex(thread.submit(f, BELOW_THE_CUT).result()[0]) for f in calls[:3]
            }

        before = results()
        jc.install()
        assert results() == {-2j} != before
        jc.uninstall()
        assert results() == before


def test_every_counterpart_has_our_bits_and_derivatives_in_jax_s_types():
    names = COUNTERPARTS.keys() - {"angle", "log_cosh"}

    def apply_all(functions, z):
        def call(name, z):
            return functions[name](*[z, z[::-1]][: 1 + (name in ("divide", "power"))])

        return {n: jax.jvp(functools.partial(call, n), (z,), (jnp.ones_like(z),)) for n in names}

    def types_for_a_weak_operand():
        pairs = jax.eval_shape(lambda z: apply_all(COUNTERPARTS, jnp.full(2, z)), 1j)
        return {name: value for name, (value, _) in pairs.items()}

    z = POINTS.astype(np.complex64)
    expected = jax.jit(functools.partial(apply_all, vars(jc)))(z)
    weak = types_for_a_weak_operand()
    jc.install(ops="all")
    results = jax.jit(functools.partial(apply_all, COUNTERPARTS))(z)
    unary = {name: COUNTERPARTS[name] for name in names - {"divide", "power"}}
    for name, value in jax.jit(lambda z: {n: f(z) for n, f in unary.items()})(z).items():
        assert_same_bits(value, expected[name][0])
    for name in names:
        assert_same_bits(results[name][0], expected[name][0])
        assert_allclose(results[name][1], expected[name][1], rtol=1e-6, err_msg=name)
    assert types_for_a_weak_operand() == weak


def test_reaches_custom_rules_and_the_derivatives_taken_inside_them():
    by_vjp = jax.custom_vjp(on_the_cut)
    by_vjp.defvjp(lambda a: (on_the_cut(a), a), lambda a, c: jax.vjp(on_the_cut, a)[1](c))
    by_jvp = jax.custom_jvp(on_the_cut)
    by_jvp.defjvp(functools.partial(jax.jvp, on_the_cut))
    slopes = [jax.jit(jax.grad(f)) for f in (by_vjp, by_jvp, jc.upgrade(by_vjp))]
    slopes += [jax.grad(by_vjp), jc.upgrade(jax.grad(on_the_cut))]
    assert slopes[0](2.0) < 0
    jc.install()
    assert_allclose([slope(2.0) for slope in slopes], 3**-0.5)
    assert_allclose(jax.hessian(by_jvp)(2.0), -2 * 3**-1.5)
    assert_allclose(jax.grad(jax.grad(jax.grad(on_the_cut)))(2.0), 9 * 3**-2.5)


def test_reaches_inside_every_nesting():
    jc.install()
    z = jnp.asarray(BELOW_THE_CUT)
    for name, nest in (NESTINGS | {"vmap": jax.vmap, "upgrade": jc.upgrade}).items():
        f = nest(lambda z: jnp.sqrt(z))
        assert_array_equal(f(z), -2j, name)
        assert_array_equal(jax.jvp(f, (z,), (jnp.ones_like(z),))[1], 0.25j, name)
        if name != "while":
            assert_array_equal(jax.jit(jax.grad(lambda z, f=f: f(z).imag.sum()))(z), 0.25, name)


def in_shards(f):
    whole = jax.shard_map(
        lambda z, w: f(z[0] * w)[None],
        mesh=mesh(AxisType.Auto),
        in_specs=(P("x"), P()),
        out_specs=P("x"),
    )
    return gradient(lambda z: whole(jnp.stack([z, z / 2]), z))


TRANSFORMS = {
    "second": lambda f: gradient(gradient(f)),
    "vmap": lambda f: lambda z: jax.vmap(gradient(f), 1, 2)(jnp.stack([z, z / 2], 1)),
    "shard_map": in_shards,
    "upgrade": lambda f: gradient(jc.upgrade(jax.checkpoint(f))),
}


@pytest.mark.parametrize("ops", [None, "all"])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_results_agree_with_jax_s_off_the_cuts(name, ops):
    f = jax.jit(TRANSFORMS[name](everything))
    expected = f(Z)
    jc.install(ops=ops)
    assert "jaxcomplex_matmul" in f.lower(Z).as_text()
    assert_allclose(f(Z), expected, rtol=1e-9)


@pytest.mark.parametrize("axis_type", [AxisType.Auto, AxisType.Explicit])
def test_shardings_are_kept(axis_type):
    z = jax.device_put(Z, NamedSharding(mesh(axis_type), P("x")))
    f = jax.jit(lambda z: jax.jvp(lambda z: jnp.log(jnp.sqrt(z)) @ Z, (z,), (z,)))
    with jax.set_mesh(z.sharding.mesh):
        expected = f(z)
        jc.install()
        assert "all-gather" not in f.lower(z).compile().as_text()
        results = f(z)
    assert all(x.sharding.is_equivalent_to(z.sharding, 2) for x in results)
    assert_allclose(results, expected, atol=1e-13)


def test_jax_s_other_interpreters_and_solvers_still_work():
    def f(z):
        matrix = z + 4 * jnp.eye(16)
        stored = [kind.fromdense(matrix, nse=256) for kind in (sparse.BCOO, sparse.BCSR)]
        return [
            *(x @ z for x in stored),
            sparse.sparsify(lambda x: jnp.sin(x) / 2j)(stored[0]).todense(),
            jet.jet(lambda w: jnp.exp(w @ w), (z,), ((z, z),))[1][1],
            gradient(lambda w: jnp.linalg.solve(matrix + w, w))(z),
            jax.scipy.sparse.linalg.bicgstab(lambda w: matrix @ w, z, tol=1e-14)[0],
            jax.linear_transpose(lambda w: matrix @ w / z, z)(z)[0],
        ]

    expected = jax.jit(f)(Z)
    jc.install(ops="all")
    assert_allclose(jax.jit(f)(Z), expected, atol=1e-11)


def test_a_product_that_vmap_does_not_map():
    jc.install()
    assert_allclose(jax.vmap(jax.jit(lambda x: x * (jnp.asarray(Z) @ Z)))(np.ones(1))[0], Z @ Z)


def test_real_programs_and_our_own_ops_lower_as_they_did():
    def real(x):
        return jax.grad(lambda x: (jnp.arcsin(x) ** x @ jnp.exp(x) / jax.nn.sigmoid(x)).sum())(x)

    def ours(z):
        return gradient(lambda z: jc.matmul(jc.acos(z), jc.log_cosh(z)) + jc.reciprocal(z))(z)

    def texts():
        cases = [(real, Z.real), (ours, Z)]
        return [text_of(*case, platform=platform) for case in cases for platform in ("cpu", "tpu")]

    before = texts()
    jc.install(ops="all")
    assert texts() == before


@pytest.mark.long
def test_a_platform_without_kernels_gets_plain_jax_with_our_cuts():
    def on_tpu(f, z):
        anywhere = [jax.export.DisabledSafetyCheck.platform()]
        exported = jax.export.export(jax.jit(f), platforms=["tpu"], disabled_checks=anywhere)(z)
        assert "custom_call @jaxcomplex" not in exported.mlir_module()
        return exported.call(z)

    expected = jax.jit(gradient(everything))(Z)
    for ops in (None, "all"):
        jc.install(ops=ops)
        assert_allclose(on_tpu(gradient(everything), Z), expected, rtol=1e-10)
        assert_allclose(on_tpu(jax.grad(on_the_cut), 2.0), 3**-0.5)


def test_swaps_for_speed_need_the_cpu_and_enough_work_unless_they_are_named():
    def f(z):
        return gradient(lambda z: jnp.log(z) @ z)(z)

    small, small_before = Z[:2, :2], text_of(f, Z[:2, :2])
    jc.install()
    assert "jaxcomplex_log" in text_of(f, Z) and "jaxcomplex_matmul" in text_of(f, Z)
    assert "jaxcomplex_matmul" in text_of(jax.vmap(jax.jit(f)), jnp.stack([Z] * 2))
    assert "jaxcomplex_log" in text_of(jax.vmap(jax.jit(f)), jnp.stack([small] * 64))
    assert "custom_call" not in text_of(f, Z, platform="cuda")
    assert "custom_call" not in text_of(f, small) + small_before
    jc.install(ops=["log", "matmul"])
    assert "jaxcomplex_log" in text_of(f, small) and "jaxcomplex_matmul" in text_of(f, small)
    jc.install(exclude=["log"])
    assert "jaxcomplex_log" not in text_of(f, Z) and "jaxcomplex_matmul" in text_of(f, Z)


def test_a_chain_of_kernels_shares_one_temporary_and_spares_what_is_still_needed():
    z = jnp.asarray(np.resize(np.append(Z, [1e-310j, 1e200 + 1j, np.inf]), 4099))
    jc.install()
    chain = jax.jit(lambda z: jnp.log1p(jnp.exp(jnp.sqrt(z + z)))[1:]).lower(z).compile()
    assert chain.memory_analysis().temp_size_in_bytes < 1.5 * z.nbytes
    kept, root = jax.jit(lambda z: (w := jnp.tanh(z), jnp.sqrt(w)))(z)
    assert_same_bits(kept, jc.tanh(z))
    assert_same_bits(root, jc.sqrt(jc.tanh(z)))


def test_export_with_symbolic_shapes():
    expected = np.log(Z) @ Z
    jc.install()
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 16"), Z.dtype)
    f = jax.jit(lambda z: jnp.log(z) @ Z)
    exported = jax.export.export(f, disabled_checks=jc.export_checks())(shape)
    jc.uninstall()
    assert "jaxcomplex_log" in exported.mlir_module()
    assert_allclose(exported.call(Z), expected, atol=1e-13)


def test_upgrade_still_sees_conjugates_formulas_and_source_lines():
    def f(z):
        return z.conj().T @ z, jnp.log(jnp.cosh(z)), jnp.exp(1j * z.real), jnp.sign(z)

    def report():
        return str(jc.explain(f)(Z))

    before = report(), text_of(jc.upgrade(f), Z).count("custom_call @jaxcomplex")
    jc.install()
    assert (report(), text_of(jc.upgrade(f), Z).count("custom_call @jaxcomplex")) == before
    jc.install(ops=["sign"])
    assert "sign" in [entry.op for entry in jc.explain(f)(Z).swapped]


def test_strict_settings_and_scoped_precision():
    run_python("""
        import jax, jax.numpy as jnp, numpy as np, jaxcomplex as jc
        from jaxcomplex._runtime.compat import enable_x64
        jc.install()
        z = np.full((16, 16), 0.3 + 0.4j)
        with jax.checking_leaks(), jax.numpy_dtype_promotion("strict"), jax.enable_checks():
            jax.jit(jax.grad(lambda z: (jnp.log(z) ** z @ z).real.sum()))(z)
        def f(x):
            with enable_x64(True):
                return jnp.arcsin(x.astype(jnp.complex128) + 1e-12).imag
        assert abs(float(jax.jit(f)(2.0)) - np.arccosh(2 + 1e-12)) < 1e-14
        assert abs(jax.jit(jax.jacfwd(f))(2.0) - 3**-0.5) < 1e-6
    """)


def test_a_second_call_is_free_and_uninstall_restores_everything():
    def state():
        return [dict(vars(x)) for x in PRIMITIVES], text_of(gradient(everything), Z)

    before, traces = state(), []
    jc.install()
    held = jax.make_jaxpr(jnp.sqrt)(BELOW_THE_CUT)
    f = jax.jit(traces.append)
    f(1), jc.install(), f(1)
    assert len(traces) == 1
    jc.install(ops="all")
    jc.uninstall(), jc.uninstall()
    assert state() == before
    assert_array_equal(
        jax.extend.core.jaxpr_as_fun(held)(BELOW_THE_CUT)[0], jnp.sqrt(BELOW_THE_CUT)
    )


def test_another_library_s_bind_is_called_and_put_back(monkeypatch):
    calls, original = [], lax.sqrt_p.bind

    def counting(*operands, **params):
        calls.append(params)
        return original(*operands, **params)

    monkeypatch.setitem(vars(lax.sqrt_p), "bind", counting)
    jc.install()
    assert lax.sqrt(4.0) == 2 and calls
    jc.uninstall()
    assert lax.sqrt_p.bind is counting


@pytest.mark.parametrize("home, name", [(lax, "tanh_p"), (jax, "clear_caches")])
def test_a_jax_that_lacks_something_is_left_as_it_was(home, name, monkeypatch):
    monkeypatch.delattr(home, name)
    with pytest.raises(
        RuntimeError, match=f"install cannot work with jax .*{name}.*changed nothing"
    ):
        jc.install()
    assert not any("bind" in vars(x) for x in PRIMITIVES if x.name in ("asin", "sqrt"))
    assert "jaxcomplex" not in text_of(lambda z: lax.sqrt(z), Z)


def test_a_bad_choice_keeps_the_one_in_force():
    jc.install()
    with pytest.raises(ValueError, match="install cannot exclude 'cbrt'"):
        jc.install(exclude=["cbrt"])
    assert_array_equal(jnp.sqrt(BELOW_THE_CUT), -2j)
