"""Programs that use the kernels survive jax.export, a fresh process and later versions.

tests/data/stored_program.mlirbc was written under jax 0.7.2 by `python tests/test_export.py`. It
stands for the programs that users have saved: if it stops working, fix the code, not the file.
"""

import dataclasses
import subprocess
import sys
from pathlib import Path

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from bessel_table import RICCATI
from matrix_cases import JOBS, call
from numpy.testing import assert_allclose, assert_array_equal
from special_table import ALL_OPS

import jaxcomplex as jc

STORED = Path(__file__).parent / "data" / "stored_program.mlirbc"

RUN_IN_A_FRESH_PROCESS = """
import sys, pathlib, jax.export, numpy as np
import jaxcomplex
jax.config.update("jax_enable_x64", True)
for path in pathlib.Path(sys.argv[1]).glob("*.program"):
    program = jax.export.deserialize(bytearray(path.read_bytes()))
    results = jax.jit(jax.value_and_grad(program.call))(np.load(path.with_suffix(".npy")))
    np.savez(path.with_suffix(".npz"), *results)
"""


def normal(*shape):
    real, imag = np.random.default_rng(0).normal(size=(2, *shape))
    return real + 1j * imag


def export(f, *args, **options):
    return jax.export.export(jax.jit(f), disabled_checks=jc.export_checks(), **options)(*args)


def loss(z):
    product = jc.adjoint(jc.asin(z)) @ jc.power(z, 0.5 + 1j) + jc.gram(z)
    return jc.abs(product).sum() + jc.upgrade(lambda z: jnp.log(z).conj().T @ z)(z).real.sum()


def test_value_and_gradient_in_a_fresh_process(tmp_path):
    cases = [("5, 3", normal(5, 3)), ("rows, 3", normal(5, 3)), ("rows, 3", normal(40, 3))]
    for number, (shape, z) in enumerate(cases):
        spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), z.dtype)
        (tmp_path / f"{number}.program").write_bytes(export(loss, spec).serialize(vjp_order=1))
        np.save(tmp_path / f"{number}.npy", z)
    subprocess.run([sys.executable, "-c", RUN_IN_A_FRESH_PROCESS, tmp_path], check=True)
    direct = jax.jit(jax.value_and_grad(loss))
    for number, (_, z) in enumerate(cases):
        for result, expected in zip(
            np.load(tmp_path / f"{number}.npz").values(), direct(z), strict=True
        ):
            assert_allclose(result, expected, rtol=1e-12)


def test_every_target_is_allowed_with_symbolic_shapes():
    def everything(z):
        results = [jc.gram(z), z @ jc.adjoint(z), jc.addmm(z, z, z[:1].T @ z[:1], alpha=2j)]
        for op in ALL_OPS:
            operands = (z.real, abs(z.imag), abs(z)) if op.real_inputs else (z, z * z)
            results.append(op.function(*operands[: op.inputs]))
        matrices = z[:, None] * z[..., None].conj() + np.diag([1, 2])
        return [
            *results,
            *(x for job in JOBS for x in call(job, matrices)),
            jax.grad(lambda a: jc.recurrence(a, z).real.sum())(z[0]),
            jax.jvp(jc.recurrence, (z, z), (z, z))[1],
            jc.linalg.chain(matrices),
            jc.linalg.chain(matrices, cumulative=True),
            *(getattr(jc.special, name)(2, z) for name in RICCATI),
            jc.power(z, z[:1]),
            jc.upgrade(lambda w: jc.log(jc.exp(w)))(z),
        ]

    targets = {check.is_custom_call() for check in jc.export_checks()}
    program = export(everything, jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 2"), complex))
    text = program.mlir_module()
    assert [target for target in targets if f"@{target}(" not in text] == []
    for result, expected in zip(
        program.call(normal(3, 2)), jax.jit(everything)(normal(3, 2)), strict=True
    ):
        assert_array_equal(result, expected)


def test_export_without_the_checks_is_refused():
    with pytest.raises(ValueError, match="jaxcomplex_asin"):
        jax.export.export(jax.jit(jc.asin))(1j)


def stored_function(a, b):
    """Covers one and two operands, a scalar operand, real ones, slopes, and each product."""
    return {
        "asin": jc.asin(a.astype(np.complex64)),
        "log": jax.jvp(jc.log, (a,), (b,)),
        "power": jax.jvp(jc.power, (a, b), (b, a)),
        "divide": jc.divide(2j, a),
        "polar": jax.jvp(jc.polar, (a.real, b.real), (a.imag, b.imag)),
        "abs": jax.jvp(jc.abs, (a,), (b,)),
        "matmul": jc.adjoint(a) @ b,
        "addmm": jc.addmm(a, jc.conj_view(a), b[:2], alpha=2j),
        "gram": jc.gram(a),
    }


def test_the_stored_program_still_runs():
    a, b = normal(2, 3, 2)
    turn = np.exp(1j * b.real)
    expected = {
        "asin": np.arcsin(a),
        "log": (np.log(a), b / a),
        "power": (a**b, a**b * (b * b / a + a * np.log(a))),
        "divide": 2j / a,
        "polar": (a.real * turn, (a.imag + 1j * a.real * b.imag) * turn),
        "abs": (abs(a), (a.conj() * b).real / abs(a)),
        "matmul": a.conj().T @ b,
        "addmm": a + 2j * a.conj() @ b[:2],
        "gram": a.conj().T @ a,
    }
    # JAX's own wrapper around a program expires after six months, so only the StableHLO is kept.
    wrapper = export(stored_function, a, b)
    results = dataclasses.replace(wrapper, mlir_module_serialized=STORED.read_bytes()).call(a, b)
    assert results.keys() == expected.keys()
    for name, result in results.items():
        assert_allclose(result, expected[name], rtol=1e-6 if name == "asin" else 1e-12)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_traceback_in_locations_limit", 0)  # keeps local paths out of the file
    STORED.write_bytes(export(stored_function, *normal(2, 3, 2)).mlir_module_serialized)
