"""The CUDA library: what can be checked without a GPU, and the CPU's bits where there is one."""

import contextlib
import ctypes.util
import functools
import re
import shutil

import fake_cuda
import jax
import numpy as np
import pytest
from bessel_table import BESSEL, RICCATI, operands
from matrix_cases import JOBS, assorted, call, stepped_jobs
from op_table import BY_NAME
from product_cases import (
    DTYPES,
    FLAG_PAIRS,
    assert_close,
    assert_product,
    instruction_set,
    lazy,
    random,
)
from reference import assert_same_bits, kernel_results
from special_table import ALL_OPS
from subprocesses import run_python
from zones import hostile_operands, ordinary_operands

import jaxcomplex as jc
from jaxcomplex._runtime import library
from jaxcomplex._runtime.targets import BATCHED_TARGETS, ELEMENTWISE_TARGETS, read_targets

pytestmark = pytest.mark.skipif(
    library.cuda_library is None, reason="the CUDA library is not built"
)


def test_library_has_every_target():
    assert list(read_targets(library.cuda_library, "elementwise")) == ELEMENTWISE_TARGETS
    assert list(read_targets(library.cuda_library, "batched")) == BATCHED_TARGETS


# The other kernel that a derivative needs: for its slope, or for one that has left the range.
ALSO_CALLS = {
    "digamma": "polygamma",
    "gamma": "digamma",
    "rgamma": "digamma",
    "exp1": "exp",
    "bessel": "elementwise",
    "voigt_profile": "elementwise",
}


@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_lowers_to_its_custom_call(op):
    args = ordinary_operands(op, np.complex64, (8,))
    both = jax.jit(lambda *xs: (op.function(*xs), jax.jvp(op.function, xs, xs)))
    text = both.trace(*args).lower(lowering_platforms=("cuda",)).as_text()
    kernels = {op.kernel, ALSO_CALLS.get(op.kernel, op.kernel)}
    assert set(re.findall(r"custom_call @(\w+)", text)) == {f"jaxcomplex_{k}" for k in kernels}


@pytest.mark.skipif(bool(ctypes.util.find_library("cuda")), reason="needs a machine with no driver")
def test_the_real_runtimes_failure_is_explained():
    def handlers():
        return fake_cuda.cuda() | fake_cuda.read_handlers(
            library.cuda_library, "jaxcomplex_elementwise_targets"
        )

    message = r"built with CUDA 1\d\.\d+, but no NVIDIA driver"
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match=message):
        fake_cuda.Program(jc.sqrt, 1j).run(handlers)


@pytest.mark.skipif(
    not hasattr(library.cuda_library, "jaxcomplex_load_cublas"), reason="built without cuBLAS"
)
@pytest.mark.parametrize(("own", "other"), [(12, 13), (13, 12)])
def test_the_plugins_cublas_is_used_though_another_is_loaded(own, other, tmp_path):
    (tmp_path / f"jax_cuda{own}_plugin").mkdir()
    any_cublas = fake_cuda.build_library()
    for major in (own, other):
        shutil.copy(any_cublas, tmp_path / f"libcublas.so.{major}")
    code = f"""
        import ctypes, sys
        sys.path.insert(0, "{tmp_path}")
        sys.modules["jax_cuda{other}_plugin"] = None
        ctypes.CDLL("libcublas.so.{other}")
        from jaxcomplex._runtime import blas
        assert blas.has_cublas()
        assert "{tmp_path}/libcublas.so.{own}" in open("/proc/self/maps").read()
    """
    run_python(code, LD_LIBRARY_PATH=str(tmp_path))


@contextlib.contextmanager
def on_scalar_cpu():
    """Without vector code, so that the comparison counts even with the CPU in the GPU's place."""
    with jax.default_device(jax.devices("cpu")[0]), instruction_set("scalar"):
        yield


def assert_same_on_cpu(op, *columns):
    actual = [np.asarray(op.function(*columns)), *kernel_results(op, *columns)]
    with on_scalar_cpu():
        expected = kernel_results(op, *columns)
    for got, wanted in zip(actual, [expected[0], *expected], strict=True):
        assert_same_bits(got, wanted)


@pytest.mark.each("op")
@pytest.mark.device
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_same_bits_as_the_cpu(op, dtype):
    assert_same_on_cpu(op, *hostile_operands(op, dtype, 1000))


@pytest.mark.device
@pytest.mark.parametrize("name", ["acos", "abs", "polar", "divide"])
def test_threads_with_several_elements_each(name):
    op = BY_NAME[name]
    columns = [np.resize(x, 2**21 + 77) for x in hostile_operands(op, np.complex64, 100)]
    assert_same_on_cpu(op, *columns)
    assert_same_on_cpu(op, columns[0], *(x[5] for x in columns[1:]))


@pytest.mark.device
@pytest.mark.parametrize("name", ["sqrt", "exp", "power"])
def test_a_loop_over_slices_that_xla_can_run_in_place(name):
    op = BY_NAME[name]
    z, *others = (np.resize(x, (4, 1024)) for x in hostile_operands(op, np.complex64, 100))

    def loop(z, *others):
        def step(i, z):
            return z.at[i].set(op.function(z[i], *(x[i] for x in others)))

        return jax.lax.fori_loop(0, len(z), step, z)

    with on_scalar_cpu():
        expected = np.asarray(op.function(z, *others))
    assert_same_bits(jax.jit(loop)(z, *others), expected)


@pytest.mark.device
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "shapes", [((37, 21), (21, 45)), ((37, 21), (21, 1)), ((9, 5, 3), (9, 3, 4))], ids=str
)
def test_products_on_cublas(shapes, dtype):
    """Between them, these reach every cuBLAS routine and copy kernel."""
    a, b = random(0, shapes[0], dtype), random(1, shapes[1], dtype)
    assert "custom_call @jaxcomplex_matmul" in jax.jit(jc.matmul).lower(a, b).as_text()
    for first, second in FLAG_PAIRS:
        assert_product(jc.matmul(lazy(a, first), lazy(b, second)), a, b)
    assert_product(jc.matmul(a.real, b), a.real, b)
    assert_product(jc.gram(lazy(a, "C")), a.conj().swapaxes(-1, -2), a)
    add = jc.addmm if a.ndim == 2 else jc.baddbmm
    assert_close(add(1, lazy(a, "C"), b, alpha=2j), 1 + 2j * (a @ b))


@pytest.mark.device
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", BESSEL + RICCATI)
def test_bessel_functions_have_the_cpu_s_bits(name, dtype):
    order, z = operands(name, dtype, 50)
    function, order = getattr(jc.special, name), 300 if name in RICCATI else order
    with on_scalar_cpu():
        expected = np.asarray(function(order, z))
    assert_same_bits(function(order, z), expected)


@pytest.mark.device
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [2, 3, 4])
@pytest.mark.parametrize("job", [*JOBS, "stepped"])
def test_matrices_have_the_cpu_s_bits(job, n, dtype):
    function = jax.jit(stepped_jobs if job == "stepped" else functools.partial(call, job))
    a = np.tile(assorted(n, dtype), (5, 1, 1))
    with on_scalar_cpu():
        expected = jax.device_get(function(a))
    for actual, wanted in zip(function(a), expected, strict=True):
        assert_same_bits(actual, wanted)


def test_only_small_matrices_lower_to_kernels():
    for n in (4, 5):
        traced = jax.jit(jc.linalg.expm).trace(np.ones((9, n, n), np.complex64))
        text = traced.lower(lowering_platforms=("cuda",)).as_text()
        assert ("custom_call @jaxcomplex_expm" in text) == (n == 4)
