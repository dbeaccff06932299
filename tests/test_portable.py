"""The jax.lax lowering, for platforms without kernels, run on CPU."""

import jax
import numpy as np
import pytest
from jax import export
from op_table import DTYPES, OPS
from reference import along, directions
from subprocesses import run_python
from zones import ordinary_operands, sides_of_cut

import jaxcomplex as jc

pytestmark = pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")


def assert_portable_agrees(op, *args, function=None):
    function = function or op.function
    everything = jax.jit(
        lambda *xs: [function(*xs), *(along(function, *d)(*xs) for d in directions(op))]
    )
    for_tpu = export.export(
        everything, platforms=["tpu"], disabled_checks=[export.DisabledSafetyCheck.platform()]
    )(*args)
    assert "custom_call @jaxcomplex" not in for_tpu.mlir_module()
    tolerance = 200 * np.finfo(args[0].dtype).eps
    np.testing.assert_allclose(
        for_tpu.call(*args), everything(*args), rtol=tolerance, atol=tolerance
    )


@pytest.mark.parametrize("op", OPS, ids=str)
def test_all_quadrants(op):
    assert_portable_agrees(op, *(3 * x for x in ordinary_operands(op, np.complex128, (32,))))


@pytest.mark.parametrize("op", [op for op in OPS if op.inputs == 2], ids=str)
def test_scalar_operands(op):
    z, w = ordinary_operands(op, np.complex64, (4,))
    assert_portable_agrees(op, z, w[0])
    assert_portable_agrees(op, z[0], w)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", [op for op in OPS if op.cut], ids=str)
def test_takes_the_kernels_side_of_every_cut(op, dtype):
    assert_portable_agrees(op, sides_of_cut(op, dtype)[0])


def test_power_takes_the_kernels_side_of_its_cut():
    log = next(op for op in OPS if op.name == "log")
    assert_portable_agrees(
        log, sides_of_cut(log, np.complex128)[0], function=lambda z: jc.power(z, 0.3)
    )


def test_warns_once():
    output = run_python("""
        import warnings, jax, jaxcomplex as jc
        warnings.simplefilter("always")
        for op in (jc.acos, jc.log):
            op.trace(1j).lower(lowering_platforms=("tpu",))
    """)
    assert output.count("accuracy and speed are JAX's") == 1
