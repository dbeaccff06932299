"""A program with the opcodes that version 2 of the region format added still gives right results.

Running this file as a script, under jax 0.7.2, wrote tests/data/regions_2.mlirbc. It stands for the
programs that users have saved: if it stops working, fix the code, not the file.
"""

import dataclasses
from pathlib import Path

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
from mpmath import mp
from numpy.testing import assert_allclose

import jaxcomplex as jc

STORED = Path(__file__).parent / "data" / "regions_2.mlirbc"

# Each is summed over pairs. The library is `jax.numpy` or mpmath.
TERMS = [
    lambda xp, z, w: xp.tanh(z.real * w.real) * w,
    lambda xp, z, w: (1 + (z.real - w.real) ** 2 + (z.imag - w.imag) ** 2) ** 0.75 * w,
    lambda xp, z, w: xp.exp(1j * (z.real * w.real)) * w,
    lambda xp, z, w: xp.exp(z * w),
    lambda xp, z, w: xp.log(z + w + 5),
    lambda xp, z, w: w / (z + w + 5),
]
POINTS = (np.arange(256) ** 2 % 23 / 16).view(complex) - 0.25
ARGUMENTS = [POINTS.astype(dtype) for dtype in ("complex64", "complex128")]


def program(z):
    sums = [term(jnp, z[:, None], z).sum(1) for term in TERMS]
    return [*sums, abs(z[:, None] - z).max(1)]


def export(function):
    both = jax.jit(lambda arguments: list(map(function, arguments)))
    return jax.export.export(both, disabled_checks=jc.export_checks())(ARGUMENTS)


def test_the_stored_program_gives_the_right_results():
    # JAX's own wrapper around a program expires after six months, so only the StableHLO is kept.
    stored = dataclasses.replace(export(program), mlir_module_serialized=STORED.read_bytes())
    assert "jaxcomplex_region" in stored.mlir_module()
    points = list(map(mp.mpc, POINTS))
    truths = [[complex(mp.fsum(f(mp, z, w) for w in points)) for z in points[:3]] for f in TERMS]
    truths.append([float(max(abs(z - w) for w in points)) for z in points[:3]])
    for results in stored.call(ARGUMENTS):
        tolerance = 100 * np.finfo(results[0].dtype).eps  # a change of meaning is far larger
        assert_allclose([x[:3] for x in results], truths, rtol=tolerance)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_traceback_in_locations_limit", 0)  # keeps local paths out of the file
    STORED.write_bytes(export(jc.upgrade(program)).mlir_module_serialized)
