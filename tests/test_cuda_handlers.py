"""The CUDA handlers, run on the host against tests/fake_cuda. The products' own tests do so too."""

import functools
import runpy

import fake_cuda
import jax
import numpy as np
import pytest
from bessel_table import RICCATI
from matrix_cases import JOBS, assorted, call, stepped_jobs
from op_table import BY_NAME
from product_cases import DTYPES, assert_product, random, stored, viewed
from reference import assert_same_bits, kernel_results
from special_table import ALL_OPS
from zones import hostile_operands

import jaxcomplex as jc
from jaxcomplex.special import riccati_xi

# XLA turns some failures into a ValueError.
FAILURE = (jax.errors.JaxRuntimeError, ValueError)
INSUFFICIENT_DRIVER, NO_KERNEL_IMAGE, UNSUPPORTED_PTX, ILLEGAL_ADDRESS = 35, 209, 222, 700


def custom_call(op, columns, results):
    target = jax.ffi.ffi_call(op.definition.kernel.target, results)
    return fake_cuda.Program(target, *op.kernel_operands(*columns))


def assert_results(actual, expected):
    for got, wanted in zip(actual, expected, strict=True):
        assert_same_bits(got, wanted)


@pytest.mark.each("op")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", ALL_OPS, ids=str)
def test_same_bits_as_the_cpu_apart_and_in_place(op, dtype):
    columns = hostile_operands(op, dtype, 30)
    expected = kernel_results(op, *columns)
    assert_same_bits(fake_cuda.Program(op.function, *columns).run(), expected[0])
    program = custom_call(op, columns, expected)
    assert_results(program.run(), expected)
    for operand in range(len(op.definition.kernel.operands)):
        assert_results(program.run(overlapping_operand=operand), expected)


@pytest.mark.parametrize("handlers", [fake_cuda.cpu, fake_cuda.cuda], ids=["cpu", "cuda"])
@pytest.mark.parametrize("scalar", [False, True])
@pytest.mark.parametrize("name", ["sqrt", "abs", "polar", "divide"])
def test_any_operand_anywhere_in_any_result(name, scalar, handlers):
    op = BY_NAME[name]
    columns = hostile_operands(op, np.complex64, 30)
    if scalar:
        columns[1:] = [x[5] for x in columns[1:]]
    expected = kernel_results(op, *columns)
    program = custom_call(op, columns, expected)
    for operand, result in np.ndindex(op.inputs, len(expected)):
        for shift in (0, 8, -8, 2048, -2048):
            placing = {"overlapping_operand": operand, "overlapped_result": result, "shift": shift}
            assert_results(program.run(handlers, **placing), expected)


@pytest.mark.parametrize("handlers", [fake_cuda.cpu, fake_cuda.cuda], ids=["cpu", "cuda"])
@pytest.mark.parametrize("shapes", [((9, 5, 31), (9, 1, 31)), ((70, 1), (1, 20))], ids=str)
def test_operands_that_broadcast_anywhere_in_a_value_or_one_slope(shapes, handlers):
    op = BY_NAME["power"]
    args = list(map(np.resize, hostile_operands(op, np.complex64, 30), shapes))
    value, _, by_w = kernel_results(op, *np.broadcast_arrays(*args))

    def value_and_slope(z, w):
        at = op.definition.at(z, w, slopes=[1])
        return at.values[0], at.slopes[1]

    program = fake_cuda.Program(value_and_slope, *args)
    assert_results(program.run(handlers), [value, by_w])
    for operand, result in np.ndindex(2, 2):
        for shift in (0, 8):
            placing = {"overlapping_operand": operand, "overlapped_result": result, "shift": shift}
            assert_results(program.run(handlers, **placing), [value, by_w])


@pytest.mark.each("name")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", RICCATI)
def test_all_orders_have_the_cpu_s_bits_apart_and_in_place(name, dtype):
    function = functools.partial(getattr(jc.special, name), 20)
    [z] = hostile_operands(BY_NAME["exp"], dtype, 5)
    program = fake_cuda.Program(function, z)
    expected = function(z)
    assert_same_bits(program.run(), expected)
    assert_same_bits(program.run(overlapping_operand=0), expected)


@pytest.mark.each("job")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [1, 2, 3, 4])
@pytest.mark.parametrize("job", [*JOBS, "stepped"])
def test_matrices_have_the_cpu_s_bits_apart_and_in_place(job, n, dtype):
    function = stepped_jobs if job == "stepped" else functools.partial(call, job)
    program, expected = fake_cuda.Program(function, a := assorted(n, dtype)), jax.jit(function)(a)
    assert_results(program.run(), expected)
    assert_results(program.run(overlapping_operand=0), expected)


def test_a_matrix_too_large_for_a_thread_is_refused():
    with pytest.raises(FAILURE, match="cannot take items of this size"):
        fake_cuda.Program(jc.linalg.inv, assorted(5, np.complex64)).run()


@pytest.mark.parametrize("size", [0, 1, 256, 257, 2**19 + 77])
def test_every_element_of_a_grid_is_computed(size):
    """The last size is just past that at which a thread takes a second element."""
    op = BY_NAME["abs"]
    [z] = (np.resize(x, size) for x in hostile_operands(op, np.complex64, 30))
    expected = kernel_results(op, z)
    program = custom_call(op, [z], expected)
    assert_results(program.run(), expected)
    assert_results(program.run(overlapping_operand=0, overlapped_result=1), expected)


@pytest.mark.parametrize(
    ("pair", "shapes"),
    [("CN", ((2, 2**20 + 9), (2**20 + 9, 3))), ("HN", ((2, 512, 513), (2, 513, 1)))],
    ids=["several tiles", "a gemv for each item"],
)
def test_products_past_cudas_own_limits(pair, shapes):
    a, b = random(0, shapes[0]), random(1, shapes[1])
    program = fake_cuda.Program(
        lambda x, y: jc.matmul(viewed(x, pair[0]), viewed(y, pair[1])),
        stored(a, pair[0]),
        stored(b, pair[1]),
    )
    assert_product(program.run(), a, b)


Z = random(0, (4, 4), np.complex64)
# One that starts with a launch, one with a launch after cuBLAS, and one with a device variable.
launching = pytest.mark.parametrize(
    "function",
    [jc.sqrt, jc.gram, lambda z: jc.addmm(z, z, z, alpha=2j), lambda z: riccati_xi(3, z)],
    ids=["sqrt", "gram", "addmm", "riccati_xi"],
)


@launching
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"launch_status": NO_KERNEL_IMAGE, "compute_capability": 70},
            r"capability 7\.0.*-DJAXCOMPLEX_CUDA_ARCHITECTURES=70 and CUDA 12's nvcc",
        ),
        (
            {"launch_status": UNSUPPORTED_PTX, "compute_capability": 120},
            r"capability 12\.0.*-DJAXCOMPLEX_CUDA_ARCHITECTURES=120\.",
        ),
        (
            {"launch_status": INSUFFICIENT_DRIVER, "driver_version": 12040},
            r"built with CUDA 13\.0, but the driver supports only 12\.4.*-DCMAKE_CUDA_COMPILER=",
        ),
        ({"launch_status": INSUFFICIENT_DRIVER, "driver_version": 0}, "no NVIDIA driver"),
        ({"launch_status": ILLEGAL_ADDRESS}, r"CUDA's own words(?!\. jaxcomplex)"),
    ],
    ids=["old card", "new card", "old driver", "no driver", "other"],
)
def test_a_library_that_cannot_run_says_why_and_how_to_rebuild(function, settings, message):
    with pytest.raises(FAILURE, match=f"jaxcomplex: .*{message}"):
        fake_cuda.Program(function, Z).run(**settings)


@launching
def test_a_failure_to_copy_an_overlapping_operand_is_reported(function):
    program = fake_cuda.Program(function, Z)
    with pytest.raises(FAILURE, match=r"jaxcomplex: no .*memory"):
        program.run(overlapping_operand=0, shift=8, out_of_memory=True)
    with pytest.raises(FAILURE, match=r"jaxcomplex: .*CUDA's own words"):
        program.run(overlapping_operand=0, shift=8, copy_status=ILLEGAL_ADDRESS)


def test_a_lack_of_memory_for_tiles_is_reported():
    with pytest.raises(FAILURE, match="jaxcomplex: no scratch memory"):
        fake_cuda.Program(lambda z: jc.conj_view(z) @ z, Z).run(out_of_memory=True)


def test_the_self_check_shows_why_the_kernels_cannot_run(monkeypatch, capsys):
    def on_an_old_card(z, sqrt=jc.sqrt):
        return fake_cuda.Program(sqrt, z).run(launch_status=NO_KERNEL_IMAGE, compute_capability=70)

    monkeypatch.setattr(jc, "sqrt", on_an_old_card)
    with pytest.raises(SystemExit, match="1"):
        runpy.run_module("jaxcomplex", run_name="__main__")
    output = capsys.readouterr().out
    assert "Self-check: FAILED: large array\n" in output
    assert "-DJAXCOMPLEX_CUDA_ARCHITECTURES=70" in output
