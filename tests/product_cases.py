"""Operands, references and bounds that the tests of matrix products share."""

import contextlib
import itertools

import fake_cuda
import jax
import numpy as np

import jaxcomplex as jc
from jaxcomplex._runtime import blas, library

DTYPES = [np.complex64, np.complex128]
# As it is, transposed, conjugated, and both.
FLAGS = "NTCH"
FLAG_PAIRS = ["".join(pair) for pair in itertools.product(FLAGS, repeat=2)]


def random(seed, shape, dtype=np.complex128):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype)


def real_dtype(dtype):
    return np.finfo(dtype).dtype


def stored(values, flag):
    """The array whose `viewed` form has these values."""
    values = values.conj() if flag in "CH" else values
    return np.array(values.swapaxes(-1, -2) if flag in "TH" else values, order="C")


def viewed(array, flag):
    array = jc.adjoint(array) if flag in "TH" else array
    return jc.conj_view(array) if flag in "TC" else array


def lazy(values, flag):
    return viewed(stored(values, flag), flag)


def wide(x):
    return np.asarray(x).astype(np.clongdouble if np.size(x) < 5000 else np.complex128)


def assert_product(got, a, b, multiply=np.matmul, terms=None):
    """Checks the shape, the dtype and the documented error bound."""
    a, b = np.asarray(a), np.asarray(b)
    want = multiply(wide(a), wide(b))
    assert (got.shape, got.dtype) == (want.shape, np.result_type(a, b))
    terms = a.shape[-1] if terms is None else terms
    bound = (terms + 2) * np.finfo(got.dtype).eps * multiply(abs(a), abs(b))
    assert np.all(abs(np.asarray(got) - want) <= bound)


def assert_close(got, want):
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    tolerance = 100 * np.finfo(want.dtype).eps * np.abs(want).max(initial=0)
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, equal_nan=False)


@contextlib.contextmanager
def instruction_set(name):
    before = library.active_instruction_set()
    library.use_instruction_set(name)
    try:
        yield
    finally:
        library.use_instruction_set(before)


LIMITS = [{}, {"tile": 12, "one_by_one": 0}, {"tile": 40, "integer": 3}]


def on_every_route(function, *arguments):
    """Yields the results from each instruction set, and from each BLAS under several limits."""
    # Compiling takes far longer than running, so it is done only twice.
    jitted = jax.jit(function)
    for name in library.instruction_sets():
        with instruction_set(name):
            results = jax.device_get(jitted(*arguments))
        yield results
    program = fake_cuda.Program(jitted, *arguments)
    yield program.run(fake_cuda.cuda)
    for routines, limits in itertools.product([None, blas.addresses], LIMITS):
        yield program.run(fake_cuda.limited_products(routines, **limits))
