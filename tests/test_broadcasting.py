"""Operands that broadcast give the bits of expanded ones, and are never expanded."""

import re

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from op_table import BY_NAME, OPS
from reference import assert_same_bits, kernel_results
from zones import hostile_operands, ordinary_operands

import jaxcomplex as jc

pytestmark = pytest.mark.device

BINARY = [op for op in OPS if op.inputs == 2]
SHAPES = [
    ((37, 1), (1000,)),  # long enough for several threads
    ((7001, 3), (7001, 1)),
    ((5,), (4001, 5)),
    ((9, 1, 70), (1, 31, 1)),
    ((2, 1, 3, 1, 2, 1, 5), (3, 1, 2, 1, 7, 1)),
    ((0, 1), (1, 4)),
]


def operands_of(op, shapes, dtype=np.complex128):
    return [ordinary_operands(op, dtype, shape, seed)[0] for seed, shape in enumerate(shapes)]


def call_operands(function, *args):
    """The element counts of the operands of each of our calls in the compiled program."""
    text = jax.jit(function).lower(*args).compile().as_text()
    calls = re.findall(r'target="jaxcomplex_\w+", operand_layout_constraints={(.*?[]}])}', text)
    shapes = (re.findall(r"\[(.*?)\]", call) for call in calls)
    return [
        [np.prod([*map(int, re.findall(r"\d+", x))], dtype=int) for x in call] for call in shapes
    ]


def temporaries(function, *args):
    return jax.jit(function).lower(*args).compile().memory_analysis().temp_size_in_bytes


@pytest.mark.parametrize("shapes", SHAPES, ids=str)
@pytest.mark.parametrize(
    ("name", "dtype"), [("divide", np.complex128), ("power", np.complex64), ("polar", np.complex64)]
)
def test_same_bits_as_expanded_operands(name, dtype, shapes):
    op = BY_NAME[name]
    args = list(map(np.resize, hostile_operands(op, dtype, 30), shapes))
    expected = kernel_results(op, *np.broadcast_arrays(*args))
    for got, wanted in zip(kernel_results(op, *args), expected, strict=True):
        assert_same_bits(got, wanted)


@pytest.mark.cpu
@pytest.mark.parametrize("op", BINARY, ids=str)
def test_no_temporaries(op):
    column, row = operands_of(op, [(64, 1), (48,)])
    assert temporaries(op.function, column, row) == 0
    assert_same_bits(op.function(column, row), op.function(*np.broadcast_arrays(column, row)))


@pytest.mark.cpu
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_table_of_whole_powers(dtype):
    (z,) = operands_of(BY_NAME["power"], [(300, 1)], np.complex64)
    n = np.arange(-3, 4, dtype=dtype)
    (sizes,) = call_operands(jc.power, z, n)
    assert sorted(sizes)[-2:] == [7, 300]
    assert_same_bits(jc.power(z, n), jc.power(*np.broadcast_arrays(z, n)))


@pytest.mark.cpu
@pytest.mark.parametrize("transform", [jax.jit, jax.vmap, jax.jacfwd], ids=lambda f: f.__name__)
def test_a_small_exponent_stays_a_scalar(transform):
    fifth = transform(lambda x: jc.power(x * 1j, 5))
    assert call_operands(fifth, np.arange(8.0)) == [[8, 1]]


@pytest.mark.cpu
@pytest.mark.parametrize(
    "outer",
    [
        jax.vmap(jax.vmap(jc.power, (None, 0)), (0, None)),
        jax.vmap(jax.vmap(jc.power, (0, None)), (None, 0), 1),
        jc.upgrade(lambda z, w: z[:, None] ** w),
        jc.upgrade(jax.vmap(jnp.power, (0, None))),
    ],
    ids=["vmap", "vmap transposed", "upgrade", "upgrade of vmap"],
)
def test_other_ways_to_write_a_table(outer):
    z, w = operands_of(BY_NAME["power"], [(64,), (48,)])
    assert call_operands(outer, z, w) == [[64, 48]]
    assert_same_bits(jax.jit(outer)(z, w), jc.power(*np.meshgrid(z, w, indexing="ij")))


@pytest.mark.cpu
def test_vmap_leaves_the_mapped_axis_in_place():
    matrix, column = operands_of(BY_NAME["divide"], [(64, 48), (64,)])
    assert temporaries(jax.vmap(jc.divide, (1, None), 1), matrix, column) == 0


@pytest.mark.parametrize("op", BINARY, ids=str)
def test_the_backward_pass_keeps_no_expanded_operand(op):
    args = operands_of(op, [(6, 1), (5,)])
    kept = jax.tree.leaves(jax.vjp(op.function, *args)[1])
    for x in np.broadcast_arrays(*args):
        assert not any(np.array_equal(x, residual) for residual in kept)


@pytest.mark.cpu
@pytest.mark.parametrize("name", ["divide", "polar"])
def test_a_slope_that_repeats_is_kept_once(name):
    function = BY_NAME[name].function
    matrix, column = operands_of(BY_NAME[name], [(64, 48), (64, 1)])

    def value_and_gradient(x, y):
        value, pull_back = jax.vjp(lambda x: function(x, y), x)
        return value, pull_back(value)[0]

    assert temporaries(value_and_gradient, matrix, column) < matrix.nbytes / 10
    expanded = value_and_gradient(*np.broadcast_arrays(matrix, column))
    np.testing.assert_allclose(value_and_gradient(matrix, column), expanded, rtol=1e-15)


@pytest.mark.parametrize("name", ["divide", "polar", "complex", "logaddexp"])
def test_derivatives(name):
    op = BY_NAME[name]
    check_grads(jax.jit(op.function), operands_of(op, [(3, 1), (2,)]), 1, eps=1e-6)


def test_second_derivatives():
    def curvature(z, w):
        gradient = jax.grad(lambda *xs: jc.power(*xs).real.sum(), (0, 1))
        return jax.jvp(gradient, (z, w), (z, w))[1]

    args = operands_of(BY_NAME["power"], [(3, 1), (1, 2)])
    by_z, by_w = jax.jit(curvature)(*np.broadcast_arrays(*args))
    for got, wanted in zip(jax.jit(curvature)(*args), (by_z.sum(1), by_w.sum(0)), strict=True):
        np.testing.assert_allclose(got.ravel(), wanted, rtol=1e-13)


@pytest.mark.cpu
def test_symbolic_shapes():
    def both(z, w):
        return jax.value_and_grad(lambda w: jc.divide(z, w).real.sum())(w)

    n, m = jax.export.symbolic_shape("n, m")
    specs = [jax.ShapeDtypeStruct(shape, complex) for shape in ((n, 1), (m,))]
    program = jax.export.export(jax.jit(both), disabled_checks=jc.export_checks())(*specs)
    for rows in (1, 4):
        args = operands_of(BY_NAME["divide"], [(rows, 1), (3,)])
        assert max(map(max, call_operands(program.call, *args))) == max(rows, 3)
        for got, wanted in zip(program.call(*args), both(*args), strict=True):
            np.testing.assert_allclose(got, wanted, rtol=1e-14)


def general_call(operands, results, **changed):
    attributes = {"op": "divide", "slopes": np.int64(0), "copies": np.int64(1)} | changed
    types = [jax.ShapeDtypeStruct(shape, np.complex64) for shape in results]
    call = jax.ffi.ffi_call("jaxcomplex_elementwise", types)
    return jax.block_until_ready(call(*operands, **attributes))


@pytest.mark.parametrize(
    ("operands", "results", "attributes", "cause"),
    [
        ([(2, 3), (3, 2)], [(2, 3)], {}, "does not broadcast"),
        ([(2, 3), (2, 2)], [(2, 3)], {}, "does not broadcast"),
        ([(2, 3), (2, 0)], [(2, 3)], {"copies": np.int64(4)}, "does not broadcast"),
        ([(2, 3), (2, 4)], [(2, 3)], {"copies": np.int64(4)}, "does not broadcast"),
        ([(2, 3), (3,)], [(2, 3)], {}, "nor of the result's rank"),
        ([(2, 1), ()], [(2, 3)], {}, "not that of any operand"),
        ([(2, 3), ()], [(2, 3), (3, 2)], {"slopes": np.int64(2)}, "differ in shape"),
        ([(2,), ()], [(2,), (2,)], {"slopes": np.int64(3)}, "wrong number"),
        ([(2,), ()], [(2,), (2,)], {"slopes": np.int64(4)}, "no such slopes"),
        ([(2,), ()], [(2,)], {"slopes": np.int64(-1)}, "no such slopes"),
        ([(2,), ()], [(2,)], {"slopes": np.int32(0)}, "the attributes must be"),
        ([(2,), ()], [(2,)], {"extra": np.int64(0)}, "the attributes must be"),
        ([(2,), ()], [(2,)], {"copies": np.int64(0)}, "at least 1"),
        ([(2,), ()], [(2,)], {"op": "multiply"}, "no op has this name"),
    ],
)
def test_a_malformed_call_is_refused(operands, results, attributes, cause):
    with pytest.raises(Exception, match=f"jaxcomplex: .*{cause}"):
        general_call([np.ones(shape, np.complex64) for shape in operands], results, **attributes)


def test_the_stored_meaning_of_the_attributes():
    z, w = np.array([[1, 2, 4], [3, 6, 12]], np.complex64), np.array([[1, 7], [2, 7]], np.complex64)
    value, by_w = general_call([z, w], [(2, 3)] * 2, slopes=np.int64(2), copies=np.int64(2))
    np.testing.assert_array_equal([value, by_w], [z / w[:, :1], -z / w[:, :1] ** 2])


def test_an_ops_own_call_reads_only_counts():
    z, w = np.full((2, 3), 6, np.complex64), np.array([[1, 2], [3, 6], [12, 24]], np.complex64)
    call = jax.ffi.ffi_call("jaxcomplex_divide", jax.ShapeDtypeStruct((6,), z.dtype))
    assert call(z, w).tolist() == [6, 3, 2, 1, 0.5, 0.25]
    with pytest.raises(Exception, match="neither a scalar"):
        call(z, w[:, :1]).block_until_ready()
