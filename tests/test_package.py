"""Importing, configuring and inspecting the package."""

import ast
import graphlib
import importlib
import pickle
import re
import shutil
from pathlib import Path

import cloudpickle
import jax
import numpy as np
import pytest
from bessel_table import BESSEL
from op_table import DEFINITIONS
from special_table import ALL_OPS
from subprocesses import run_python

import jaxcomplex as jc
from jaxcomplex._runtime import library
from jaxcomplex._runtime.targets import ELEMENTWISE_TARGETS


def test_the_native_python_and_test_tables_agree():
    names = {op.kernel for op in ALL_OPS}
    assert set(DEFINITIONS) == names - {"bessel"} | set(BESSEL)
    assert set(ELEMENTWISE_TARGETS) == {f"jaxcomplex_{name}" for name in [*names, "elementwise"]}


def test_aliases():
    for name in ("cos", "sin", "tan", "cosh", "sinh", "tanh"):
        assert getattr(jc, "arc" + name) is getattr(jc, "a" + name)
    assert jc.pow is jc.power


def test_every_public_name_is_declared():
    assert {name for name in dir(jc) if not name.startswith("_")} == set(jc.__all__)


def test_import_starts_no_backend_and_changes_no_configuration():
    run_python("""
        import sys, jax
        before = dict(jax.config.values)
        import jaxcomplex
        assert before.items() <= jax.config.values.items()
        assert "scipy.linalg" not in sys.modules
        jax.config.update("jax_num_cpu_devices", 3)  # an error once a backend has started
        assert len(jax.devices("cpu")) == 3
    """)


@pytest.mark.long
def test_self_check_on_a_forced_instruction_set():
    code = "import runpy; runpy.run_module('jaxcomplex', run_name='__main__')"
    output = run_python(code, JAXCOMPLEX_CPU="scalar")
    assert "CPU kernels: scalar" in output
    assert "Self-check: passed" in output


@pytest.mark.long
def test_forcing_a_missing_instruction_set_is_an_error():
    missing = next(name for name in ("neon", "avx2") if name not in library.instruction_sets())
    output = run_python("import jaxcomplex", succeeds=False, JAXCOMPLEX_CPU=missing)
    assert f"ImportError: JAXCOMPLEX_CPU={missing}" in output
    assert "choose one of: scalar" in output


def load_beside(folder, files):
    """What the loader says, alone in a package that holds these files."""
    (folder / "_runtime").mkdir()
    shutil.copy(library.__file__, folder / "_runtime/lone_loader.py")
    for name, content in files.items():
        (folder / name).write_bytes(content)
    code = f"import sys, jax; sys.path[:] = [{str(folder / '_runtime')!r}]; import lone_loader"
    output = run_python(code, succeeds=False)
    assert "ImportError" in output
    assert "pip install ." in output
    return output


def test_a_missing_library_is_an_error_that_says_how_to_build_it(tmp_path):
    assert "has not been built" in load_beside(tmp_path, {})


@pytest.mark.long
def test_stray_copies_of_the_library_are_not_loaded(tmp_path):
    built = Path(library.cpu_library._name)
    strays = dict.fromkeys([f"{built.name}.bak", f"old_{built.name}"], built.read_bytes())
    assert "has not been built" in load_beside(tmp_path, strays)


@pytest.mark.long
def test_a_library_of_another_version_is_refused(tmp_path):
    built = Path(library.cpu_library._name)
    other = built.read_bytes().replace(jc.__version__.encode() + b"\0", b"9.9.9\0")
    output = load_beside(tmp_path, {built.name: other})
    assert f"belongs to jaxcomplex 9.9.9, but this is {jc.__version__}" in output


@pytest.mark.long
def test_a_broken_library_is_named(tmp_path):
    name = Path(library.cpu_library._name).name
    assert f"cannot load {tmp_path / name}" in load_beside(tmp_path, {name: b"cut short"})


@pytest.mark.parametrize("pickler", [pickle, cloudpickle])
def test_every_public_function_pickles_by_its_public_name(pickler, tmp_path):
    functions = {
        name: getattr(jc, name)
        for name in set(jc.__all__) - {"linalg", "special", "testing", "ConjView"}
    }
    jc.exp(1j)  # which fills caches that cannot be sent
    blob = pickler.dumps([functions, jc.testing.gradcheck, jc.ConjView, jc.linalg.expm])
    assert re.findall(rb"jaxcomplex\._\w+", blob) == [b"jaxcomplex._views"]
    (tmp_path / "sent").write_bytes(blob)
    run_python(f"""
        import pickle, sys
        functions, gradcheck, view, expm = pickle.load(open({str(tmp_path / "sent")!r}, "rb"))
        jc = sys.modules["jaxcomplex"]
        assert all(function is getattr(jc, name) for name, function in functions.items())
        assert gradcheck is jc.testing.gradcheck and view is jc.ConjView and expm is jc.linalg.expm
        assert functions["sqrt"](-4 + 0j) == 2j
    """)


def test_imports_run_one_way():
    root = Path(jc.__file__).parent
    names = {
        path: ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        )
        for path in root.rglob("*.py")
    }
    graph = {name: set() for name in names.values()}
    for path, name in names.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                graph[name] |= {x if x in graph else node.module for x in inner}
    order = list(graphlib.TopologicalSorter(graph).static_order())  # raises on a cycle
    assert order.index("jaxcomplex._inputs") < order.index("jaxcomplex")
    assert not [name for name in order if name.startswith("jax._src")]


def test_each_family_has_one_name_in_python_and_c_plus_plus():
    source = Path(__file__).parent.parent / "xla_kernels"
    table = (source / "elementwise/op_table.h").read_text()
    native = dict(re.findall(r"#define JC_OPS_(\w+)\(X\)((?:.*\\\n)*.*)", table))
    packages = {
        path.stem: package
        for folder, package in (("complex", "_ops"), ("special", "_ops.special"))
        for path in source.glob(f"math/{folder}/*.h")
    }
    assert set(native) == set(packages)
    for family, rows in native.items():
        defined = vars(importlib.import_module(f"jaxcomplex.{packages[family]}.{family}")).values()
        targets = {x.kernel.target for x in defined if hasattr(x, "kernel")}
        assert {f"jaxcomplex_{name}" for name in re.findall(r"X\((\w+),", rows)} <= targets


def test_ships_its_type_marker():
    assert (Path(jc.__file__).parent / "py.typed").exists()


@pytest.mark.parametrize(
    ("operands", "result", "cause"),
    [
        ([np.ones(3, np.complex64)] * 2, ((3,), np.complex64), "wrong number"),
        ([np.ones(3, np.float32)], ((3,), np.complex64), "operand has the wrong dtype"),
        ([np.ones(3, np.complex64)], ((3,), np.float32), "result has the wrong dtype"),
        ([np.ones(3, np.complex64)], ((9,), np.complex64), "neither a scalar"),
    ],
)
def test_a_malformed_custom_call_is_refused(operands, result, cause):
    with pytest.raises(Exception, match=cause):
        jax.ffi.ffi_call("jaxcomplex_acos", jax.ShapeDtypeStruct(*result))(
            *operands
        ).block_until_ready()
