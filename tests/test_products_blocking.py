"""The edges of the CPU kernels' tiles, blocks and pieces.

The operands are small whole numbers, so every sum is exact in any order, and so is the reference.
"""

import functools
import sys

import jax
import numpy as np
import pytest
from product_cases import DTYPES, assert_product, instruction_set, random, real_dtype, stored
from subprocesses import run_python

import jaxcomplex as jc
from jaxcomplex._runtime import library


def whole(seed, shape, dtype):
    return np.round(2 * random(seed, shape, dtype))


@functools.cache
def program(target, result, dtype, flags):
    attributes = {}
    for name, flag in zip("ab", flags, strict=False):
        attributes |= {f"conj_{name}": flag in "CH", f"transpose_{name}": flag in "TH"}
    call = jax.ffi.ffi_call(f"jaxcomplex_{target}", jax.ShapeDtypeStruct(result, dtype))
    return jax.jit(functools.partial(call, **attributes))


def check(want, target, flags, *operands):
    operands = [*map(stored, operands, flags), *operands[len(flags) :]]
    for name in library.instruction_sets():
        with instruction_set(name):
            got = np.asarray(program(target, want.shape, want.dtype, flags)(*operands))
        np.testing.assert_array_equal(got, want, err_msg=f"{target} {flags} on {name}")


def check_product(shape, flags, dtype, real=None, summed=()):
    """`real` names the array that is real, and `summed` the batch axes that the result lacks."""
    *batch, m, k, n = shape
    a = whole(0, (*batch, m, k), real_dtype(dtype) if real == "a" else dtype)
    b = whole(1, (*batch, k, n), real_dtype(dtype) if real == "b" else dtype)
    want = (a @ b).sum(summed, keepdims=True)
    if real == "out":
        return check(want.real, "matmul", flags, a, b)
    if flags[0] in "NH":
        return check(want, "matmul", flags, a, b)
    c, alpha = whole(2, want.shape, dtype), dtype(2 - 1j)
    return check(c + alpha * want, "matmul_add", flags, a, b, c, alpha)


def cycle(choices, index):
    return choices[index % len(choices)]


FLAGS = ["NN", "HC", "CH", "TT", "NH", "HN", "CC"]
REALS = [None, "a", "b", "out", None]


@pytest.mark.parametrize("n", range(1, 50))
def test_every_width_and_height_of_a_tile(n):
    check_product((9 + n % 8, 19, n), cycle(FLAGS, n), cycle(DTYPES, n // 8), cycle(REALS, n))


SHAPES = {
    "several blocks of k and of packed rows": (133, 259, 53),
    "several blocks of columns": (2, 70, 129, 1100),
    "few rows, with b read in place": (5, 131, 1203),
    "one row": (1, 301, 1100),
    "one row, longer than its sums": (1, 397, 2101),
    "one column": (203, 1027, 1),
    "dots longer than a block": (7, 8201, 3),
    "one dot, in slices": (1, 200003, 1),
    "a small result, in slices": (2, 27, 9001, 21),
    "a transposed result": (2100, 140, 5),
    "an outer product": (401, 1, 399),
    "a batch that ends in a partial vector": (1001, 5, 7, 5),
    "a batch of dots": (1003, 1, 21, 1),
    "a batch of matrices times vectors": (501, 9, 21, 1),
}


@pytest.mark.parametrize("real", [None, "a", "b", "out"])
@pytest.mark.parametrize("index", range(len(SHAPES)), ids=SHAPES)
def test_blocks_and_pieces(index, real):
    shape = list(SHAPES.values())[index]
    for turn, flags in enumerate(["NH", "HN", "CC", "TT"] if real is None else ["CH", "HC"]):
        check_product(shape, flags, cycle(DTYPES, index + turn), real)


@pytest.mark.parametrize(
    ("shape", "summed"),
    [
        ((3001, 6, 5, 7), (0,)),
        ((20011, 2, 3, 2), (0,)),
        ((3, 5, 2001, 9), (0,)),
        ((3, 2, 60, 30, 70), (0,)),
        ((2, 3, 700, 9, 11, 1), (0, 2)),
    ],
    ids=str,
)
def test_sums_over_a_batch(shape, summed):
    for turn, real in enumerate([None, None, "out"]):
        check_product(shape, cycle(FLAGS, turn + 1), cycle(DTYPES, turn), real, summed)


@pytest.mark.parametrize("shape", [(140, 203), (300, 49), (9001, 29), (3, 2001, 70), (20011, 3)])
def test_gram_fills_both_triangles(shape):
    for flag, dtype in zip("NH", DTYPES, strict=True):
        a = whole(0, shape, dtype)
        check(a.conj().swapaxes(-1, -2) @ a, "gram", flag, a)


@pytest.mark.parametrize("shape", [(13, 300, 29), (13, 300, 1), (1, 300, 29), (13, 1, 29)], ids=str)
@pytest.mark.parametrize("dtype", DTYPES)
def test_a_small_part_keeps_its_accuracy(shape, dtype):
    """The three-multiplication shortcut would lose the imaginary parts here."""
    m, k, n = shape
    a, b = (random(i, x, dtype) for i, x in enumerate([(m, k), (k, n)]))
    a.imag *= 1e-12
    b.imag *= 1e-12
    parts = np.hstack([a.real, a.imag]), np.vstack([b.imag, b.real])
    for name in library.instruction_sets():
        with instruction_set(name):
            assert_product(np.asarray(jc.matmul(a, b)).imag, *parts)


@pytest.mark.parametrize(
    "shape",
    [(1, 2**20, 1), (3, 2**18, 1), (1, 2**16, 50), (3, 2**16, 50), (20, 2**16, 20)],
    ids=str,
)
def test_a_long_sum_is_taken_in_blocks(shape):
    """Adding these terms one after another would be wrong by thousands of eps."""
    m, k, n = shape
    a, b = np.full((m, k), 0.1, np.complex64), np.full((k, n), 1 + 1j, np.complex64)
    want = k * complex(a[0, 0]) * (1 + 1j)
    for name in library.instruction_sets()[1:]:
        with instruction_set(name):
            assert abs(np.asarray(jc.matmul(a, b)) / want - 1).max() < 200 * np.finfo(a.dtype).eps


@pytest.mark.skipif(sys.platform != "linux", reason="pins the process to its cores")
@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.long
def test_more_products_at_once_than_the_pool_has_threads(cores):
    run_python(
        f"""
        import os
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:{cores}])
        from concurrent.futures import ThreadPoolExecutor
        import jax, numpy as np, jaxcomplex as jc
        a = np.round(np.random.default_rng(0).standard_normal((300, 400), "f")).view("F")
        products = jax.jit(lambda a: [jc.adjoint(a + i) @ a for i in range(6)])
        want = [(a + i).conj().T @ a for i in range(6)]
        with ThreadPoolExecutor(4) as callers:
            for got in callers.map(products, [a] * 12):
                np.testing.assert_array_equal(got, want)
        """,
        JAX_PLATFORMS="cpu",
        XLA_FLAGS="",
    )


@pytest.mark.long
def test_many_threads_give_the_right_bits_every_time():
    run_python(
        """
        import numpy as np, jaxcomplex as jc
        rng = np.random.default_rng(0)
        for shape in [(300, 410), (30011, 50), (100003, 1)]:
            a = rng.standard_normal((*shape, 2), "f").view("F")[..., 0]
            exact = np.round(2 * a)
            for product in (jc.gram, lambda x: jc.adjoint(x) @ x):
                np.testing.assert_array_equal(product(exact), exact.conj().T @ exact)
                assert len({np.asarray(product(a)).tobytes() for _ in range(3)}) == 1
        """,
        JAX_PLATFORMS="cpu",
        # XLA's pool has at least one thread for each device.
        XLA_FLAGS="--xla_force_host_platform_device_count=12",
    )
