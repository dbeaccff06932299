"""Regions under JAX's transformations, on several devices, and on other platforms."""

import re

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
    with_tangent,
)
from jax import lax
from jax.experimental import jet
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose

import jaxcomplex as jc
from jaxcomplex._runtime import compat

ARGUMENTS = X, K, C = normal(0, (512,), float), normal(1, (400,), float), normal(2, (400,))
PAIRS = X.size * K.size


def field(x, k, c):
    return (c * jnp.log(jnp.sqrt(2j + x[..., None] * k))).sum(-1)


def in_scan(f):
    return lambda x, k, c: lax.scan(lambda y, _: (f(y, k, c).real / 99, None), x, length=2)[0]


def of_gradient(f):
    return lambda *arguments: with_gradient(f)(*arguments)[0]


TRANSFORMS = {
    "jvp": with_tangent,
    "third_order": lambda f: with_tangent(of_gradient(of_gradient(f))),
    "scan": lambda f: with_gradient(in_scan(f)),
    "checkpoint": lambda f: with_gradient(jax.checkpoint(f)),
    "vmap_of_grad": lambda f: lambda x, k, c: jax.vmap(jax.grad(lambda y: f(y, k, c).real))(x),
    "grad_of_vmap": lambda f: with_gradient(jax.vmap(f, (0, None, None))),
}


@pytest.mark.each("transform")
@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_transformations_give_regions_and_keep_no_pairs(transform):
    lowered = jax.jit(transform(jc.upgrade(field))).lower(*ARGUMENTS)
    assert set(re.findall(r"custom_call @(jaxcomplex\w+)", lowered.as_text())) == set(ONE_CALL)
    compiled = lowered.compile()
    assert compiled.memory_analysis().temp_size_in_bytes < PAIRS
    assert_close(compiled(*ARGUMENTS), jax.jit(transform(field))(*ARGUMENTS))


def test_a_gradient_that_is_upgraded_afterwards_keeps_no_pairs_either():
    assert temporaries(jc.upgrade(with_gradient(field)), *ARGUMENTS) < PAIRS


@pytest.mark.long
def test_a_special_function_is_saved_only_beside_a_tangent_of_its_size():
    def loss(c, scale):
        return jnp.sum(abs(jc.special.jv(2.3, c * scale) - 1) ** 2)

    def saved(f, x):
        return [a for a in jax.tree.leaves(jax.vjp(f, x)[1]) if a.shape == C.shape]

    slope = jax.vmap(jax.grad(lambda z: jc.special.jv(2.3, z), holomorphic=True))(C * 2)
    by_array = saved(lambda c: jc.upgrade(loss)(c, 2.0), C)
    by_scalar = saved(lambda scale: jc.upgrade(loss)(C, scale), 2.0)
    assert any(np.array_equal(a, slope) for a in by_array)
    assert all(np.array_equal(a, C) for a in by_scalar)
    for transform in (with_gradient, with_tangent, lambda f: with_tangent(of_gradient(f))):
        assert_close(transform(jc.upgrade(loss))(C, X[0]), transform(loss)(C, X[0]))


def test_results_that_share_a_region_stay_unmapped_and_known():
    @jc.upgrade
    def f(z, t):
        shared = jnp.exp(z)
        return shared + 1, shared * t

    assert_close(jax.vmap(f, (None, 0), (None, 0))(C, C[:2])[0], jnp.exp(C) + 1)
    [cotangent] = jax.linear_transpose(lambda t: jnp.multiply(*f(C, t)), C)(C)
    assert_close(cotangent, (jnp.exp(C) + 1) * jnp.exp(C) * C)


def test_a_large_batch_of_vectors_meets_its_matrix_in_a_product():
    def f(x, k, c):
        return jnp.exp(1j * x[:, None] * k) @ c

    def mapped(f):
        return with_gradient(jax.vmap(f, (None, None, 0)))

    arguments = X, K, normal(3, (40, 400))
    assert "dot_general" in jax.jit(mapped(jc.upgrade(f))).lower(*arguments).as_text()
    assert_close(*(jax.jit(mapped(g))(*arguments) for g in (jc.upgrade(f), f)))


@pytest.mark.usefixtures("at_any_size")
@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_slopes_that_overflow_and_guarded_poles_give_the_unfused_gradient(dtype):
    info = np.finfo(dtype)
    sizes = np.array(
        [1, float(info.tiny) ** 0.6, float(info.max) ** 0.6, info.tiny, info.max / 4, 0]
    )
    # Whole tiles are ordinary, and skip the way round for such slopes.
    z = np.concatenate([np.full(3000, 1 + 2j), sizes * (1 + 0.5j), np.ones(9)]).astype(dtype)
    weights = np.where(abs(z) < 1, float(info.tiny) ** 0.7, np.where(abs(z) > 9, abs(z), 1))

    def f(z):
        safe = jnp.where(z == 0, 1, z)
        ops = jc.reciprocal, jnp.log, lax.rsqrt, jnp.arctan, lambda w: jc.divide(2j, w)
        return [jnp.where(z == 0, 0, op(safe)) for op in ops]

    def tangents(f):
        return jax.jit(lambda z: jax.jvp(f, (z,), (weights.astype(dtype),))[1])(z)

    for ours, expected in zip(tangents(jc.upgrade(f)), tangents(unfused(f)), strict=True):
        assert np.isfinite(expected).sum() >= z.size - 1
        assert_allclose(ours, expected, rtol=8 * info.eps)


def test_double_precision_in_a_scope():
    def f(x, k, c):
        with compat.enable_x64(True):
            total = field(x.astype(np.float64), k.astype(np.float64), c.astype(np.complex128))
            return total.astype(np.complex64)

    with compat.enable_x64(False):
        single = [jnp.asarray(np.asarray(x)) for x in ARGUMENTS]
        ours = jax.jit(with_gradient(jc.upgrade(f)))(*single)
    assert_close(ours, jax.jit(with_gradient(f))(*single), 3e-7)


def mesh_of(axis_type):
    devices = jax.devices("cpu")[:4]
    return jax.make_mesh((2, 2), ("x", "y"), axis_types=(axis_type,) * 2, devices=devices)


def collectives(compiled):
    pattern = r" (all-gather|all-reduce|all-to-all|collective-permute|reduce-scatter)(?:-start)?\("
    return re.findall(pattern, compiled.as_text())


@pytest.mark.parametrize("kind", ["auto", "explicit", "manual"])
@pytest.mark.parametrize("rows, columns", [(("x", "y"), None), ("y", "x")], ids=["rows", "both"])
def test_a_sharded_program_gains_no_collective_and_keeps_no_pairs(kind, rows, columns):
    mesh = mesh_of(AxisType.Explicit if kind == "explicit" else AxisType.Auto)
    specs = P(rows), P(columns), P(columns)
    placed = [
        jax.device_put(x, NamedSharding(mesh, s)) for x, s in zip(ARGUMENTS, specs, strict=True)
    ]

    def body(x, k, c):
        return lax.psum(field(x, k, c), columns) if columns else field(x, k, c)

    f = (
        jax.shard_map(body, mesh=mesh, in_specs=specs, out_specs=P(rows))
        if kind == "manual"
        else field
    )
    with jax.set_mesh(mesh):
        ours, plain = (
            jax.jit(with_gradient(g)).lower(*placed).compile() for g in (jc.upgrade(f), f)
        )
        assert_close(ours(*placed), plain(*placed))
    assert set(collectives(ours)) <= set(collectives(plain))
    assert len(collectives(ours)) <= len(collectives(plain))
    assert ours.memory_analysis().temp_size_in_bytes < PAIRS


@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
@pytest.mark.parametrize(
    "f, columns", [(field, 510), (lambda x, k, c: jnp.exp(1j * x[:, None] * k) @ c, 2010)]
)
def test_the_program_for_cuda_is_right_and_needs_no_more_memory(f, columns):
    """It runs here, since a GPU is not at hand."""
    arguments = normal(0, (2100,), float), normal(1, (columns,), float), normal(2, (columns,))
    anywhere = [jax.export.DisabledSafetyCheck.platform(), *jc.export_checks()]

    def as_on_cuda(f):
        export = jax.export.export(
            jax.jit(with_gradient(f)), platforms=["cuda"], disabled_checks=anywhere
        )
        return jax.jit(export(*arguments).call).lower(*arguments).compile()

    ours, plain = as_on_cuda(jc.upgrade(f)), as_on_cuda(f)
    assert "jaxcomplex_region" not in re.findall(r'custom_call_target="(\w+)"', ours.as_text())
    assert ours.memory_analysis().temp_size_in_bytes <= plain.memory_analysis().temp_size_in_bytes
    assert_close(ours(*arguments), jax.jit(with_gradient(jc.upgrade(f)))(*arguments))


@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
def test_on_cuda_only_a_sum_over_pairs_becomes_a_loop():
    def has_loop(f, size):
        traced = jax.jit(jc.upgrade(f)).trace(jax.ShapeDtypeStruct((size,), complex))
        return "stablehlo.while" in traced.lower(lowering_platforms=("cuda",)).as_text()

    assert not has_loop(lambda z: jnp.sqrt(z * z + 1).sum(), 2**22)
    assert not has_loop(lambda z: jnp.sqrt(z[:, None] + z) * 2, 2**11)
    assert has_loop(lambda z: jnp.sqrt(z[:, None] + z).sum(1), 2**11)


@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
def test_one_export_serves_any_size_and_both_platforms():
    n, m = jax.export.symbolic_shape("n, m")
    types = [
        jax.ShapeDtypeStruct((size,), x.dtype) for size, x in zip((n, m, m), ARGUMENTS, strict=True)
    ]
    f = jax.jit(with_gradient(jc.upgrade(field)))
    program = jax.export.export(f, platforms=["cpu", "cuda"], disabled_checks=jc.export_checks())(
        *types
    )
    stored = jax.export.deserialize(program.serialize())
    assert "jaxcomplex_region" in calls(stored.call, *ARGUMENTS)
    for arguments in (ARGUMENTS, (X[:1], K[:3], C[:3])):
        assert_close(stored.call(*arguments), f(*arguments))


def test_a_gradient_that_is_the_same_along_an_axis_is_summed_once():
    def f(c):
        return (jnp.exp(1j * X)[:, None] * 2 * c).sum(1)

    _, pull_back = jax.vjp(jc.upgrade(f), C)
    assert_close(pull_back(X + 1j), jax.vjp(f, C)[1](X + 1j))
    equations = jax.make_jaxpr(pull_back)(X + 1j).eqns
    assert [x.params["region"].rank for x in equations if "region" in x.params] == [1]


def logarithm_of_a_sine(z):
    return jnp.log(3 + jnp.sin(z))


def test_the_backward_pass_of_a_chain_reads_the_saved_slopes():
    z = normal(0, (5000,))
    _, pull_back = jax.vjp(jc.upgrade(logarithm_of_a_sine), z)
    assert_close(pull_back(z), jax.vjp(logarithm_of_a_sine, z)[1](z))
    text = jax.jit(pull_back).lower(z).as_text()
    assert not re.search(r'@jaxcomplex_(log|sin)|ops = "\w', text)


def test_jet_of_only_the_backward_pass_reads_them_rightly():
    z = normal(0, (5000,))

    def series(f):
        return jet.jet(lambda w: jax.vjp(f, z)[1](w)[0], [z], [[z * z, z + 1]])

    assert_close(series(jc.upgrade(logarithm_of_a_sine)), series(logarithm_of_a_sine))
