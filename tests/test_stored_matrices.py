"""A program with every call on matrices and recurrences, and `cube`, still gives right results.

Running this file as a script, under jax 0.7.2, wrote tests/data/matrices.mlirbc. It stands for the
programs that users have saved: if it stops working, fix the code, not the file.
"""

import dataclasses
import re
from pathlib import Path

import jax
import jax.export
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from numpy.testing import assert_allclose

import jaxcomplex as jc

STORED = Path(__file__).parent / "data" / "matrices.mlirbc"
TARGETS = """solve inv det slogdet adjugate eigvalsh eigh eigvalsh_pullback eigh_pullback expm
    expm_frechet recurrence recurrence_terms recurrence_sum chain chain_states cube"""

MATRICES = (np.arange(72) ** 2 % 23 / 32 - 0.25).view(complex).reshape(4, 3, 3) + np.diag([1, 2, 3])
ARGUMENTS = [MATRICES.astype(dtype) for dtype in ("complex64", "complex128")]


def _states(step, state, xs):
    return jax.lax.scan(lambda state, x: (step(state, x),) * 2, state, xs)[1]


def _eigh(a):
    """The matrices are nearly diagonal, so each vector has its anchor there."""
    w, v = jnp.linalg.eigh(a)
    anchors = jnp.diagonal(v, axis1=1, axis2=2)[:, None]
    return w, v * abs(anchors) / anchors


def _from_upper(a):
    return jnp.triu(a, 1) + jnp.triu(a, 1).conj().mT + a.real * np.eye(3, dtype=np.float32)


# Ours, and the same in plain JAX, which is near enough to show a change of meaning.
PAIRS = [
    (lambda a: jc.linalg.solve(a, a[0, :2].T), lambda a: jnp.linalg.solve(a, a[0, :2].T)),
    *((getattr(jc.linalg, x), getattr(jnp.linalg, x)) for x in ("inv", "det", "slogdet")),
    (jc.linalg.eigvalsh, jnp.linalg.eigvalsh),
    (jc.linalg.eigh, _eigh),
    (lambda a: jc.linalg.eigh(a, "U", False), lambda a: _eigh(_from_upper(a))),
    (lambda a: jc.linalg.eigh(a, "L", False), lambda a: _eigh(_from_upper(a.conj().mT))),
    (lambda a: jc.linalg.expm(a / 4), lambda a: jax.scipy.linalg.expm(a / 4)),
    (
        lambda a: jc.recurrence(a[0], a.real, 1j),
        lambda a: _states(lambda h, b: a[0] * h + b, jnp.full_like(a[0], 1j), a.real),
    ),
    (
        lambda a: jc.recurrence(a, a, reverse=True),
        lambda a: _states(lambda h, x: x * h + x, 0 * a[0], a[::-1])[::-1],
    ),
    (jc.linalg.chain, lambda a: a[3] @ a[2] @ a[1] @ a[0]),
    (lambda a: jc.power(a, 3), lambda a: a * a * a),
    (
        lambda a: jc.linalg.chain(a, a[0], reverse=True, cumulative=True),
        lambda a: _states(lambda x, factor: factor @ x, a[0], a[::-1])[::-1],
    ),
]


def program(a, side=0):
    results = []
    for pair in PAIRS:
        value, pull_back = jax.vjp(pair[side], a)
        results += [*jax.tree.leaves(pair[side](a)), *pull_back(value)]
    return results


def export(function):
    both = jax.jit(lambda arguments: list(map(function, arguments)), keep_unused=True)
    return jax.export.export(both, disabled_checks=jc.export_checks())(ARGUMENTS)


def test_the_stored_program_gives_the_right_results():
    # JAX's own wrapper around a program expires after six months, so only the StableHLO is kept.
    stored = dataclasses.replace(export(program), mlir_module_serialized=STORED.read_bytes())
    assert {*TARGETS.split()} <= {*re.findall(r"@jaxcomplex_(\w+)", stored.mlir_module())}
    expected = jax.jit(program, static_argnums=1)(MATRICES, 1)
    for results in stored.call(ARGUMENTS):
        for actual, wanted in zip(results, expected, strict=True):
            assert_allclose(actual, wanted, rtol=0, atol=1e-4 * abs(wanted).max())


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_traceback_in_locations_limit", 0)  # keeps local paths out of the file
    STORED.write_bytes(export(program).mlir_module_serialized)
