"""By default upgrade's swaps for speed hold on the CPU alone. The tests lower, and need no GPU."""

import collections
import re
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import at_any_size, unfused  # noqa: F401
from jax import lax
from jax.interpreters import mlir
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal
from product_cases import random
from subprocesses import run_python

import jaxcomplex as jc
from jaxcomplex._programs.steps import programs_in

pytestmark = pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")

Z = random(0, (4, 4)) / 2
FOR_SPEED = {
    **{name: getattr(jnp, name) for name in ["atan", "atanh", "log", "log1p", "exp", "sin", "cos"]},
    "angle": jnp.angle,
    "log_cosh": lambda z: z + jnp.log1p(jnp.exp(-2 * z)),
}
PRODUCTS = {
    "matmul": lambda z, **options: jnp.matmul(z.conj().T, z * z, **options),
    "gram": lambda z, **options: jnp.matmul(z.conj().T, z, **options),
}
NAMED = [*FOR_SPEED, "matmul"]


def swapping(f, ops):
    return jc.upgrade(f, ops=ops) if ops else unfused(f)


def gradient(f):
    return jax.grad(lambda z: jnp.sum((f(z) * z).real))


def in_scan(f):
    return lambda z: lax.scan(lambda carry, _: (f(carry) * z, None), z, length=2)[0]


TRANSFORMS = {
    "value": lambda f: f,
    "jvp": lambda f: lambda z: jax.jvp(f, (z,), (z * z,))[1],
    "grad": gradient,
    "second": lambda f: gradient(gradient(f)),
    "vmap": lambda f: lambda z: jax.vmap(gradient(f), 1, 1)(jnp.stack([z, z / 2], 1)),
    "scan": lambda f: gradient(in_scan(f)),
    "checkpoint": lambda f: gradient(jax.checkpoint(f)),
}


def lowered(f, platform):
    return jax.jit(f).trace(Z).lower(lowering_platforms=(platform,))


def as_on_cuda(f):
    """Runs the program that was lowered for CUDA, here."""
    anywhere = [jax.export.DisabledSafetyCheck.platform()]
    return jax.export.export(jax.jit(f), platforms=["cuda"], disabled_checks=anywhere)(Z).call(Z)


def every_op(z):
    return sum(f(z) for f in FOR_SPEED.values())


@pytest.mark.long
def test_cuda_gets_the_kernels_that_correct_jax_and_those_that_are_named():
    # Lowering rules cannot be taken back, so the fake ones get their own process.
    tests = str(Path(__file__).parent)
    run_python(f"""
        import sys; sys.path.insert(0, {tests!r})
        import conftest, test_upgrade_platforms
        test_upgrade_platforms.check_which_kernels_cuda_gets()
    """)


def fake_cuda_for_the_cuda_library(jaxpr):
    """Without it our ops become plain lax, which cannot be told from JAX's own."""
    for eqn in jaxpr.eqns:
        if eqn.primitive.name.startswith("jaxcomplex_"):
            call = jax.ffi.ffi_lowering(eqn.primitive.name)
            mlir.register_lowering(
                eqn.primitive, lambda ctx, *xs, call=call, **_: call(ctx, *xs), platform="cuda"
            )
        for inner in programs_in(eqn):
            fake_cuda_for_the_cuda_library(inner)


def check_which_kernels_cuda_gets():
    def kernels(f, platform):
        targets = re.findall(r"custom_call @jaxcomplex_(\w+)", lowered(f, platform).as_text())
        return {
            op
            for op in [*NAMED, *correcting]
            for name in targets
            if f"{name}_".startswith(f"{op}_")
        }

    def mixed(z):
        return every_op(z) + jnp.sqrt(z) + jnp.tanh(z) + z**z

    correcting = {"sqrt", "tanh", "power"}
    for name, transform in TRANSFORMS.items():
        named = transform(jc.upgrade(mixed, ops=[*NAMED, *correcting]))
        fake_cuda_for_the_cuda_library(jax.make_jaxpr(named)(Z))
        assert kernels(named, "cuda") == {*FOR_SPEED, *correcting}, name
        assert kernels(transform(jc.upgrade(mixed)), "cuda") >= correcting, name
        assert kernels(transform(jc.upgrade(every_op)), "cuda") == set(), name
    assert "log_cosh" in kernels(jc.upgrade(lambda z: jnp.log(jnp.cosh(z))), "cuda")
    for ops, expected in ((None, set()), (["exp"], {"exp"}), ("all", {"exp"})):
        assert kernels(jc.upgrade(ops=ops)(jnp.exp), "cuda") == expected, ops
        assert kernels(jc.upgrade(ops=ops)(lambda z: jnp.exp(jnp.tile(z, 99))), "cpu") == {"exp"}, (
            ops
        )


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_the_program_for_cuda_computes_what_jax_does(transform):
    expected = jax.jit(transform(every_op))(Z)
    assert_allclose(as_on_cuda(transform(jc.upgrade(every_op))), expected, rtol=1e-10)


@pytest.mark.usefixtures("at_any_size")
@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
@pytest.mark.parametrize("name", PRODUCTS)
def test_products_on_cuda_stay_dots_of_the_precision_they_asked_for(name, transform):
    def precisions(ops=None, **options):
        f = transform(jc.upgrade(lambda z: PRODUCTS[name](z, **options), ops=ops))
        text = lowered(f, "cuda").as_text()
        ours = {"cuBLAS"} if "custom_call @jaxcomplex" in text else set()
        return ours | set(re.findall(r"precision = \[(\w+)", text))

    assert precisions() <= {"DEFAULT"}
    assert precisions(precision="highest") == {"HIGHEST"}
    assert precisions(ops=["matmul"]) in ({"cuBLAS"}, {"HIGHEST"})
    f = transform(jc.upgrade(PRODUCTS[name]))
    assert "dot_general" not in lowered(f, "cpu").as_text()
    assert_allclose(as_on_cuda(f), jax.jit(transform(PRODUCTS[name]))(Z), atol=1e-9)


def test_a_product_of_two_real_factors_keeps_its_precision():
    def f(z):
        return jnp.matmul(z.real.astype(z.dtype), z.imag.astype(z.dtype), precision="highest")

    assert "HIGHEST" in lowered(jc.upgrade(f), "cuda").as_text()


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_small_product_stays_xla_s_on_the_cpu_too(name):
    f = jc.upgrade(PRODUCTS[name])
    assert "@jaxcomplex" not in lowered(f, "cpu").as_text()
    assert "@jaxcomplex" in jax.jit(jax.vmap(f)).lower(np.stack([Z] * 50)).as_text()
    assert not np.signbit(jax.jit(f)(Z.real + 0j).imag).any()


@pytest.mark.usefixtures("at_any_size")
@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_the_cpu_runs_what_it_would_for_a_list_of_ops(transform):
    def summary(ops):
        f = transform(swapping(lambda z: every_op(z) + PRODUCTS["matmul"](z), ops))
        program = lowered(f, "cpu")
        assert "stablehlo.case" not in program.as_text()
        compiled = program.compile()
        calls = re.findall(r'custom_call_target="(\w+)"', compiled.as_text())
        return (
            collections.Counter(calls),
            compiled.memory_analysis().temp_size_in_bytes,
            compiled(Z),
        )

    (calls, memory, result), (named_calls, named_memory, expected) = summary(None), summary(NAMED)
    assert calls == named_calls
    assert memory <= named_memory
    assert_allclose(result, expected, rtol=1e-12)


@pytest.mark.parametrize("name", FOR_SPEED)
def test_the_cpu_saves_no_more_for_the_backward_pass(name):
    def saved(ops):
        f = in_scan(swapping(FOR_SPEED[name], ops))
        return sum(x.size for x in jax.tree.leaves(jax.eval_shape(lambda: jax.vjp(f, Z)[1])))

    assert 0 < saved(None) == saved(NAMED)


def test_one_export_serves_both_platforms_and_any_size():
    f = gradient(unfused(lambda z: jnp.log(z.conj().T @ z).sum() * jnp.exp(z)))
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 4"), Z.dtype)
    options = {"disabled_checks": jc.export_checks()}
    both = jax.export.export(jax.jit(f), platforms=["cpu", "cuda"], **options)(rows)
    cpu = jax.export.export(jax.jit(f), platforms=["cpu"], **options)(rows)
    for text in ("custom_call @jaxcomplex_log", "custom_call @jaxcomplex_gram"):
        assert both.mlir_module().count(text) == cpu.mlir_module().count(text) > 0
    assert "stablehlo.log " in both.mlir_module() and "stablehlo.log " not in cpu.mlir_module()
    assert_array_equal(both.call(Z), cpu.call(Z))


@pytest.mark.parametrize("kind", ["auto", "explicit", "manual"])
def test_sharded_derivatives_need_no_collective(kind):
    axis_type = AxisType.Explicit if kind == "explicit" else AxisType.Auto
    mesh = jax.make_mesh((4,), ("x",), axis_types=(axis_type,), devices=jax.devices("cpu")[:4])
    f = jc.upgrade(every_op)
    if kind == "manual":
        f = jax.shard_map(f, mesh=mesh, in_specs=P("x"), out_specs=P("x"))
    second = jax.jit(gradient(gradient(jax.vmap(f) if kind != "manual" else f)))
    z = jax.device_put(Z, NamedSharding(mesh, P("x")))
    with jax.set_mesh(mesh):
        compiled = second.lower(z).compile()
        for_cuda = second.trace(z).lower(lowering_platforms=("cuda",))
    assert "all-gather" not in compiled.as_text()
    assert "stablehlo.sine" in for_cuda.as_text()
    assert_allclose(compiled(z), jax.jit(gradient(gradient(every_op)))(Z), rtol=1e-10)


def test_eager_calls_give_our_bits():
    z = np.tile([1e-20 + 1j, complex(-3, -0.0), 1e300j], 100)
    expected = jax.jvp(jc.log, (z,), (z,))
    assert_array_equal(jax.jvp(jc.upgrade(jnp.log), (z,), (z,)), expected)
    with jax.disable_jit():
        assert_array_equal(jax.jvp(jc.upgrade(jnp.log), (z,), (z,)), expected)


def test_explain_says_where_each_swap_holds():
    def f(z):
        return jnp.sqrt(z), jnp.exp(z), jnp.angle(z), z @ z, z.conj().T @ z

    def on_cpu_only(**options):
        return [e.op for e in jc.explain(f, **options)(Z).swapped if "keep JAX's" in e.reason]

    assert on_cpu_only() == ["exp", "angle", "matmul", "gram"]
    assert on_cpu_only(ops="all") == []
