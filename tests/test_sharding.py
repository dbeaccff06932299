"""Elementwise ops on four devices keep their operand's sharding and move no data."""

import re

import jax
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from op_table import BY_NAME
from reference import assert_same_bits
from special_table import ALL_OPS
from zones import ordinary_operands

import jaxcomplex as jc

SPEC = PartitionSpec("x", "y")
SIGNATURES = [BY_NAME[name] for name in ("acos", "exp", "abs", "sign", "complex", "polar", "power")]


@pytest.fixture(params=["auto", "explicit", "shard_map"])
def mode(request):
    kind = AxisType.Auto if request.param == "auto" else AxisType.Explicit
    mesh = jax.make_mesh((2, 2), ("x", "y"), (kind, kind), devices=jax.devices("cpu"))
    return request.param, mesh


def run(mode, function, args, specs, out_spec=SPEC, max_temporaries=np.inf):
    """The result on the mesh, and the collectives in its program."""
    name, mesh = mode
    if name == "shard_map":
        function = jax.shard_map(function, mesh=mesh, in_specs=tuple(specs), out_specs=out_spec)
    with jax.set_mesh(mesh):
        placed = [
            jax.device_put(x, NamedSharding(mesh, spec))
            for x, spec in zip(args, specs, strict=True)
        ]
        compiled = jax.jit(function).lower(*placed).compile()
        result = compiled(*placed)
    assert compiled.memory_analysis().temp_size_in_bytes <= max_temporaries
    assert result.sharding.is_equivalent_to(NamedSharding(mesh, out_spec), result.ndim)
    return np.asarray(result), set(
        re.findall(r"all-gather|all-reduce|all-to-all|collective-permute", compiled.as_text())
    )


def gradient(op, index=0):
    # Squared, so that even a linear op's gradient depends on its operands.
    return jax.grad(lambda *xs: (op.function(*xs) ** 2).real.sum(), index)


@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_value(op, mode):
    args = ordinary_operands(op, np.complex64, (8, 6))
    result, collectives = run(mode, op.function, args, [SPEC] * op.inputs)
    assert not collectives
    assert_same_bits(result, op.function(*args))


def test_a_split_operand_between_two_whole_ones(mode):
    def profile(sigma):
        return jc.special.voigt_profile(1, sigma, 2)

    sigma = np.linspace(1, 2, 48).reshape(8, 6)
    result, collectives = run(mode, profile, [sigma], [SPEC])
    assert not collectives
    assert_same_bits(result, profile(sigma))


@pytest.mark.each("mode")
@pytest.mark.parametrize("op", SIGNATURES, ids=str)
def test_grad_and_vmap(op, mode):
    args = ordinary_operands(op, np.complex128, (8, 6))
    for function in (gradient(op), jax.vmap(op.function, 1, 1), jax.vmap(gradient(op))):
        result, collectives = run(mode, function, args, [SPEC] * op.inputs)
        assert not collectives
        np.testing.assert_allclose(result, function(*args), rtol=1e-13)


@pytest.mark.parametrize("op", [op for op in SIGNATURES if op.inputs == 2], ids=str)
@pytest.mark.parametrize(("index", "spec"), [((0, 0), PartitionSpec()), (0, PartitionSpec("y"))])
def test_replicated_operands_get_summed_gradients(op, mode, index, spec):
    z, w = ordinary_operands(op, np.complex128, (8, 6))
    for args, specs, shared in (([z, w[index]], [SPEC, spec], 1), ([w[index], z], [spec, SPEC], 0)):
        result, collectives = run(mode, op.function, args, specs)
        assert not collectives
        assert_same_bits(result, op.function(*args))
        result, collectives = run(mode, gradient(op, shared), args, specs, spec)
        assert collectives <= {"all-reduce"}
        np.testing.assert_allclose(result, gradient(op, shared)(*args), rtol=1e-13)


@pytest.mark.parametrize(
    ("shapes", "specs"),
    [
        (((40, 1), (60,)), (PartitionSpec("x"), PartitionSpec("y"))),
        (((40, 60), (40, 1)), (SPEC, PartitionSpec("x"))),
        (((40, 60), ()), (SPEC, PartitionSpec())),
    ],
    ids=["column and row", "column", "scalar"],
)
def test_an_operand_that_repeats_has_at_most_a_copy_for_each_device(mode, shapes, specs):
    op = BY_NAME["divide"]
    args = [ordinary_operands(op, np.complex128, shape)[0] for shape in shapes]
    result, collectives = run(mode, op.function, args, specs, max_temporaries=20 * 30 * 16 // 4)
    assert not collectives
    assert_same_bits(result, op.function(*args))
    result, collectives = run(mode, gradient(op, 1), args, specs, specs[1])
    assert collectives <= {"all-reduce"}
    np.testing.assert_allclose(result, gradient(op, 1)(*args), rtol=1e-12)


@pytest.mark.parametrize("mode", ["auto", "explicit"], indirect=True)
def test_a_replicated_column_beside_a_sharded_matrix(mode):
    op, specs = BY_NAME["divide"], [SPEC, PartitionSpec()]
    args = [ordinary_operands(op, np.complex128, shape)[0] for shape in ((8, 6), (8, 1))]
    result, collectives = run(mode, op.function, args, specs)
    assert not collectives
    assert_same_bits(result, op.function(*args))
    _, mesh = mode
    with jax.set_mesh(mesh):
        placed = [
            jax.device_put(x, NamedSharding(mesh, s)) for x, s in zip(args, specs, strict=True)
        ]
        result = jax.jit(gradient(op, 1))(*placed)
    np.testing.assert_allclose(result, gradient(op, 1)(*args), rtol=1e-12)


@pytest.mark.parametrize("op", SIGNATURES, ids=str)
def test_pmap(op):
    args = ordinary_operands(op, np.complex128, (4, 6))
    result = jax.pmap(gradient(op), devices=jax.devices("cpu"))(*args)
    np.testing.assert_allclose(result, gradient(op)(*args), rtol=1e-13)


def test_more_axes_than_the_sharding_rule_has_letters(mode):
    z = ordinary_operands(BY_NAME["abs"], np.complex64, (2,) + (1,) * 20 + (2,))[0]
    spec = PartitionSpec("x", *[None] * 20, "y")
    result, collectives = run(mode, jc.abs, [z], [spec], spec)
    assert not collectives
    assert_same_bits(result, jc.abs(z))
