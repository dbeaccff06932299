"""An element's result depends on nothing but the element."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest
from op_table import BY_NAME, DTYPES, OPS
from reference import assert_same_bits, kernel_results
from special_table import ALL_OPS
from zones import hostile_operands

pytestmark = pytest.mark.device

each_op = pytest.mark.parametrize("op", ALL_OPS, ids=str)
each_dtype = pytest.mark.parametrize("dtype", DTYPES)


@pytest.mark.each("op")
@each_dtype
@each_op
def test_instruction_sets_neighbours_and_differentiation(op, dtype, instruction_sets):
    columns = hostile_operands(op, dtype, 300)
    expected = kernel_results(op, *columns)
    # Sorted by size, most elements have neighbours of their own kind, and not hostile ones.
    order = np.argsort(np.abs(columns[0].real))
    for _ in instruction_sets:
        assert_same_bits(op.function(*columns), expected[0], columns[0])
        for actual, wanted in zip(
            kernel_results(op, *(x[order] for x in columns)), expected, strict=True
        ):
            assert_same_bits(actual, wanted[order], columns[0][order])


@each_dtype
@each_op
def test_eager_jitted_and_under_grad(op, dtype):
    columns = hostile_operands(op, dtype, 20)
    expected = op.function(*columns)
    assert_same_bits(jax.jit(lambda *xs: jax.jvp(op.function, xs, xs))(*columns)[0], expected)
    assert_same_bits([op.function(*row) for row in zip(*columns, strict=True)], expected)


@each_dtype
@pytest.mark.parametrize("name", ["acos", "abs", "polar", "divide"])  # one of each signature
def test_every_tail_length(name, dtype, instruction_sets):
    op = BY_NAME[name]
    columns = hostile_operands(op, dtype, 10)
    expected = np.asarray(op.function(*columns))
    lengths = range(1, 67)
    pieces = jax.jit(lambda *xs: [op.function(*(x[n : 2 * n] for x in xs)) for n in lengths])
    for _ in instruction_sets:
        for n, piece in zip(lengths, pieces(*columns), strict=True):
            assert_same_bits(piece, expected[n : 2 * n])


@each_dtype
@pytest.mark.parametrize("op", [op for op in OPS if op.inputs == 2], ids=str)
def test_a_scalar_operand_acts_as_its_broadcast(op, dtype):
    z, w = hostile_operands(op, dtype, 30)
    for scalar in w[:20]:
        spread = np.full_like(z, scalar)
        assert_same_bits(op.function(z, scalar), op.function(z, spread))
        assert_same_bits(op.function(scalar, z), op.function(spread, z))


@pytest.mark.parametrize("name", ["log", "polar"])
def test_large_arrays_from_many_threads_at_once(name):
    op = BY_NAME[name]
    columns = hostile_operands(op, np.complex64, 30)  # subnormals too, which XLA's threads flush
    expected = np.tile(op.function(*columns), 301)
    large = [np.tile(column, 301) for column in columns]
    with ThreadPoolExecutor(8) as pool:
        for actual in pool.map(lambda _: np.asarray(op.function(*large)), range(24)):
            assert_same_bits(actual, expected)


@each_dtype
@pytest.mark.parametrize("name", ["sqrt", "sinc", "sign", "divide", "whole_power"])
def test_in_place(name, dtype):
    op = BY_NAME[name]
    columns = [np.tile(x, 9) for x in hostile_operands(op, dtype, 150)]  # enough for two threads
    expected = kernel_results(op, *columns)
    types = [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in expected]
    pairs = itertools.product(enumerate(columns), enumerate(expected))
    aliases = [{i: j} for (i, x), (j, y) in pairs if x.dtype == y.dtype]
    for alias in aliases:
        call = jax.ffi.ffi_call(op.definition.kernel.target, types, input_output_aliases=alias)
        for got, wanted in zip(call(*columns, *op.kernel_parameters), expected, strict=True):
            assert_same_bits(got, wanted)
