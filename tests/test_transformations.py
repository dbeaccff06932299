"""jit, vmap, scan, checkpoint and higher derivatives, nested."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from op_table import OPS
from reference import assert_same_bits
from special_table import ALL_OPS
from zones import ordinary_operands

import jaxcomplex as jc

pytestmark = pytest.mark.device

each_op = pytest.mark.parametrize("op", ALL_OPS, ids=str)


@pytest.mark.each("op")
@each_op
def test_vmap_on_any_axis(op):
    args = ordinary_operands(op, np.complex64, (2, 3, 4))
    nested = jax.vmap(jax.vmap(op.function, 1, 1), 2, 2)
    assert_same_bits(nested(*args), op.function(*args))


@pytest.mark.parametrize("op", [op for op in OPS if op.inputs == 2], ids=str)
@pytest.mark.parametrize(
    ("shapes", "axes"),
    [
        (((3, 4), (4, 3)), (0, 1)),
        (((3, 3), (3,)), (1, None)),
        (((3,), (3,)), (None, 0)),
        (((3,), (3, 4)), (0, 0)),
        (((4, 3), ()), (1, None)),
        (((), (3,)), (None, 0)),
        (((1,), (2, 4)), (0, None)),
        (((1, 1), (1,)), (1, 0)),
    ],
)
def test_vmap_of_operands_that_broadcast(op, shapes, axes):
    args = [
        ordinary_operands(op, np.complex128, shape, seed)[0] for seed, shape in enumerate(shapes)
    ]
    size = next(x.shape[axis] for x, axis in zip(args, axes, strict=True) if axis is not None)
    rows = [
        [x if axis is None else x.take(i, axis) for x, axis in zip(args, axes, strict=True)]
        for i in range(size)
    ]

    def value_and_change(*xs):
        return jnp.stack(jax.jvp(op.function, xs, xs))

    expected = [value_and_change(*row) for row in rows]
    np.testing.assert_allclose(
        jax.jit(jax.vmap(value_and_change, axes))(*args), expected, rtol=1e-14, atol=1e-15
    )


@each_op
def test_hessian_through_scan_and_checkpoint(op):
    def step(v, scale):
        z = (v[0] + 1j * v[1]) * scale
        result = op.function(
            *([z.real, abs(z.imag), abs(z)] if op.real_inputs else [z, z * z])[: op.inputs]
        )
        return v, (result * (1 + 2j)).real

    def scanned(v):
        return jax.lax.scan(jax.checkpoint(step), v, scales)[1].sum()

    def direct(v):
        return step(v, scales)[1].sum()

    scales, v = jnp.array([1, 0.5 - 1j]), jnp.array([0.3, 0.7])
    hessian = jax.jit(jax.hessian(scanned))(v)
    np.testing.assert_allclose(
        hessian, jax.jit(jax.jacrev(jax.jacfwd(direct)))(v), rtol=1e-12, atol=1e-13
    )


@pytest.mark.cpu
@each_op
def test_forward_pass_has_no_temporary(op):
    args = ordinary_operands(op, np.complex64, (64, 64))
    for operands in (args, [args[0], *(x[0, 0] for x in args[1:])]):
        assert (
            jax.jit(op.function).lower(*operands).compile().memory_analysis().temp_size_in_bytes
            == 0
        )


def test_a_transformed_op_is_lowered_and_not_the_op_itself():
    gradient = jax.jit(jax.grad(jc.log, holomorphic=True))
    assert gradient.lower(2j).compile()(2j) == -0.5j
    assert jc.sqrt.lower(2j).compile()(2j) == 1 + 1j
