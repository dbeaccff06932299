"""What reaches BLAS, how it is loaded, and the custom calls as a stored format."""

import contextlib
import ctypes
import subprocess
import sys
import textwrap
from pathlib import Path

import fake_cuda
import jax
import jax.export
import numpy as np
import pytest
from product_cases import (
    FLAG_PAIRS,
    assert_close,
    assert_product,
    instruction_set,
    lazy,
    random,
    stored,
    viewed,
)
from subprocesses import run_python

import jaxcomplex as jc
from jaxcomplex._runtime import blas, library
from jaxcomplex._runtime.targets import PRODUCT_TARGETS

# The number of arguments, and the positions of the integers among them.
SIGNATURES = {
    "gemm": (13, [2, 3, 4, 7, 9, 12]),
    "gemv": (11, [1, 2, 5, 7, 10]),
    "herk": (10, [2, 3, 6, 9]),
}


def spying_routines():
    """A table of BLAS routines, and the list of their calls: name, integers and pointers."""
    blas.load_blas()
    calls = []

    def spy(name, address):
        count, integers = SIGNATURES[name[1:]]
        function = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * count)

        def record(*pointers):
            values = [ctypes.c_int.from_address(pointers[i]).value for i in integers]
            calls.append((name, values, pointers))
            function(address)(*pointers)

        return function(record)

    spies = list(map(spy, blas.ROUTINES, blas.addresses))
    table = (ctypes.c_void_p * len(spies))(*(ctypes.cast(x, ctypes.c_void_p) for x in spies))
    table.keep_alive = spies
    return table, calls


@contextlib.contextmanager
def blas_calls(kernels="scalar"):
    """Records each call of BLAS on the CPU. Only the scalar kernels leave most products to it."""
    table, calls = spying_routines()
    library.cpu_library.jaxcomplex_set_blas(table)
    try:
        with instruction_set(kernels):
            yield calls
    finally:
        blas.load_blas()


def routines(function, *arrays, kernels="scalar"):
    with blas_calls(kernels) as calls:
        jax.block_until_ready(function(*arrays))
    return [name for name, *_ in calls]


SQUARE = random(0, (200, 200), np.complex64)


@pytest.mark.parametrize("kernels", library.instruction_sets()[1:])
def test_vector_kernels_never_wait_for_the_threads_of_blas(kernels):
    def products(a):
        return jc.matmul(a, a), jc.matmul(a, a[0]), jc.matmul(a.real, a), jc.gram(a)

    assert routines(products, random(0, (512, 512), np.complex64), kernels=kernels) == []


@pytest.mark.parametrize("pair", [pair for pair in FLAG_PAIRS if pair not in ("CN", "NC")])
def test_blas_reads_the_operands_where_they_are(pair):
    with blas_calls() as calls:
        a, b = (jax.numpy.asarray(stored(SQUARE, flag)) for flag in pair)
        jc.matmul(viewed(a, pair[0]), viewed(b, pair[1])).block_until_ready()
    [(name, _, pointers)] = calls
    assert name == "cgemm"
    assert {pointers[6], pointers[8]} == {a.unsafe_buffer_pointer(), b.unsafe_buffer_pointer()}


def test_conjugation_without_a_transpose_copies_one_tile_at_a_time():
    a = random(0, (800, 800), np.complex64)
    with blas_calls() as calls:
        (jc.conj_view(a) @ a).block_until_ready()
    tiles = [min(m, n) * k for _, (m, n, k, *_), _ in calls]
    assert len(tiles) > 1
    assert max(tiles) <= 2**17


def test_each_kind_of_product_gets_its_routine():
    assert routines(lambda a: jc.adjoint(a) @ a[0], SQUARE) == ["cgemv"]
    assert routines(jc.vdot, SQUARE, SQUARE) == ["cgemv"]
    assert routines(jc.gram, SQUARE) == ["cherk"]
    assert routines(jc.gram, jc.conj_view(SQUARE.astype(complex))) == ["zherk"]
    assert routines(jax.vmap(jc.matmul, (None, 0)), SQUARE, SQUARE) == ["cgemm"]
    assert routines(jc.matmul, *[random(0, (100, 16, 16))] * 2) == []


@pytest.mark.parametrize("pair", FLAG_PAIRS)
def test_real_times_complex_is_a_real_product_forward_and_backward(pair):
    def both_ways(a, b):
        result, backward = jax.vjp(
            lambda a, b: jc.matmul(viewed(a, pair[0]), viewed(b, pair[1])), a, b
        )
        return backward(result)

    for operands in [(SQUARE.real, SQUARE), (SQUARE, SQUARE.real)]:
        with blas_calls() as calls:
            jax.block_until_ready(jax.jit(both_ways)(*operands))
        assert {name for name, *_ in calls} == {"sgemm"}
        assert sum(m * n * k for _, (m, n, k, *_), _ in calls) == 3 * 2 * 200**3


@pytest.mark.parametrize("shape", [(9, 11, 7), (1, 23, 1), (2, 23, 1), (23, 2, 2), (2, 2, 23)])
def test_sizes_past_the_integer_limit_are_split(shape):
    m, k, n = shape
    a, b = random(0, (m, k)), random(1, (k, n))

    def products():
        views = [(lazy(a, first), lazy(b, second)) for first, second in FLAG_PAIRS]
        return [(jc.matmul(x, y), jc.gram(y)) for x, y in views]

    table, calls = spying_routines()
    for product, gram in fake_cuda.Program(products).run(
        fake_cuda.limited_products(table, integer=4)
    ):
        assert_product(product, a, b)
        assert_product(gram, b.conj().T, b)
    assert max(max(integers) for _, integers, _ in calls) <= 4


FLAGS = {"conj_a": True, "transpose_a": True, "conj_b": True, "transpose_b": False}


def custom_call(name, shape, *operands, aliases=None, **attributes):
    result = jax.ShapeDtypeStruct(shape, complex)
    call = jax.ffi.ffi_call(name, result, input_output_aliases=aliases)
    return np.asarray(call(*operands, **attributes))


def test_the_stored_format():
    """Exported programs hold these names, attributes and operand orders."""
    assert PRODUCT_TARGETS == ["jaxcomplex_matmul", "jaxcomplex_matmul_add", "jaxcomplex_gram"]
    a, b, c = random(0, (3, 2)), random(1, (3, 4)), random(2, (2, 4))
    want = (a.T @ b).conj()
    assert_close(custom_call("jaxcomplex_matmul", (2, 4), a, b, **FLAGS), want)
    added = custom_call("jaxcomplex_matmul_add", (2, 4), a, b, c, 2j, aliases={2: 0}, **FLAGS)
    assert_close(added, c + 2j * want)
    gram = custom_call("jaxcomplex_gram", (3, 3), a, conj_a=False, transpose_a=True)
    assert_close(gram, a.conj() @ a.T)


@pytest.mark.parametrize(
    ("result", "a", "b"),
    [
        ((2, 4), (3, 2), (5, 4)),
        ((2, 5), (3, 2), (3, 4)),
        ((2,), (3, 2), (3,)),
        ((5, 2, 4), (1, 3, 2), (1, 3, 4)),
        ((5, 2, 4), (5, 3, 2), (2, 3, 4)),
    ],
)
def test_a_malformed_call_is_refused(result, a, b):
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="do not fit together"):
        custom_call("jaxcomplex_matmul", result, random(0, a), random(1, b), **FLAGS)


def every_product(a, b):
    return jc.adjoint(a) @ b, jc.gram(a), jc.baddbmm(1, jc.adjoint(a), b, alpha=1j)


def export(platform, a="n, k, m", b="n, k, 3"):
    scope = jax.export.SymbolicScope()
    shapes = [jax.export.symbolic_shape(shape, scope=scope) for shape in (a, b)]
    checks = [jax.export.DisabledSafetyCheck.custom_call(name) for name in PRODUCT_TARGETS]
    exporter = jax.export.export(
        jax.jit(every_product), platforms=[platform], disabled_checks=checks
    )
    return exporter(*(jax.ShapeDtypeStruct(shape, np.complex64) for shape in shapes))


def test_a_deserialised_program_loads_blas_or_says_what_to_call(tmp_path):
    (tmp_path / "program").write_bytes(export("cpu").serialize())
    script = """
        import sys, jax.export, numpy as np, pytest
        from jaxcomplex._runtime import blas, library
        assert "scipy.linalg" not in sys.modules
        jax.config.update("jax_platforms", "cpu")
        program = jax.export.deserialize(bytearray(open(sys.argv[1], "rb").read()))

        def check(n, k, m):
            a, b = np.full((n, k, m), 1j, "F"), np.full((n, k, 3), 2, "F")
            results = program.call(a, b)
            for result, want in zip(results, (-2j * k, k, 1 + 2 * k)):
                assert (np.asarray(result) == want).all()

        library.use_instruction_set("scalar")  # which leaves large products to BLAS
        library.cpu_library.jaxcomplex_set_blas_loader(None)
        check(1, 2, 3)
        with pytest.raises(Exception, match=r"Call jaxcomplex.export_checks"):
            check(1, 300, 100)
        library.cpu_library.jaxcomplex_set_blas_loader(blas.loader)
        check(1, 200, 100)
        check(7, 1, 2)
    """
    command = [sys.executable, "-c", textwrap.dedent(script), tmp_path / "program"]
    subprocess.run(command, check=True, timeout=120, cwd=Path(jc.__file__).parents[1])


@pytest.mark.parametrize(
    ("sabotage", "cause"),
    [
        ("sys.modules['scipy.linalg'] = None", "ModuleNotFoundError: .*scipy.linalg"),
        (
            "from scipy.linalg import cython_blas; import datetime; "
            "cython_blas.__pyx_capi__['zgemm'] = datetime.datetime_CAPI",
            "ImportError: .*32-bit integers.*its zgemm is",
        ),
    ],
    ids=["missing", "other signature"],
)
@pytest.mark.long
def test_a_failure_to_load_blas_stops_only_the_products_that_need_it(sabotage, cause):
    output = run_python(
        f"""
        import sys, numpy as np, pytest, jaxcomplex as jc
        from jaxcomplex._runtime import library
        {sabotage}
        small, large = np.ones((2, 2), "F"), np.ones((50, 50), "F")
        assert jc.export_checks() and (jc.gram(small) == 2).all()
        for name in library.instruction_sets()[1:]:
            library.use_instruction_set(name)
            assert (jc.gram(large) == 50).all()
        library.use_instruction_set("scalar")
        with pytest.raises(Exception, match="BLAS, which failed to load: {cause}"):
            jc.gram(large).block_until_ready()
    """,
        JAX_PLATFORMS="cpu",
    )
    assert "Exception ignored" not in output


@pytest.mark.parametrize(("plugins", "major"), [([12], 12), ([13], 13), ([12, 13], 13), ([], None)])
def test_cublas_is_the_version_of_jaxs_plugin(plugins, major, tmp_path, monkeypatch):
    for version in (12, 13):
        monkeypatch.delitem(sys.modules, f"jax_cuda{version}_plugin", raising=False)
    for version in plugins:
        (tmp_path / f"jax_cuda{version}_plugin").mkdir()
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert blas.plugin_cublas() == (major and f"libcublas.so.{major}")


def test_an_outer_product_is_left_for_xla_to_fuse():
    a = random(0, (50, 1, 60))
    program = jax.jit(lambda a: (jc.adjoint(a) @ a).real + 1).lower(a).compile()
    assert program.memory_analysis().temp_size_in_bytes <= 2 * a.nbytes
    assert_close(program(a), (a.conj().mT @ a).real + 1)


def test_other_platforms_use_xlas_dot(monkeypatch):
    monkeypatch.setattr(library, "cuda_library", None)
    for platform in ("tpu", "cuda"):
        module = export(platform).mlir_module()
        assert "dot_general" in module
        assert "custom_call @jaxcomplex" not in module


def test_cuda_lowers_to_the_targets_of_its_library():
    if not hasattr(library.cuda_library, "jaxcomplex_product_targets"):
        pytest.skip("the CUDA library was not built with cuBLAS's headers")
    table = library.cuda_library.jaxcomplex_product_targets
    table.restype = ctypes.POINTER(ctypes.c_char_p)
    assert table()[0:8:2] == [*(name.encode() for name in PRODUCT_TARGETS), None]
    jax.devices()  # which loads cuBLAS, where JAX has it
    if not blas.has_cublas():
        pytest.skip("libcublas is not on the library path")
    module = export("cuda", b="n, k, 5").mlir_module()
    assert all(f"custom_call @{name}(" in module for name in PRODUCT_TARGETS)
