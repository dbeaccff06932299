"""The examples, and the benchmark's training steps."""

import runpy
from pathlib import Path

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose

import jaxcomplex as jc

ROOT = Path(__file__).parent.parent
training_steps = runpy.run_path(str(ROOT / "benchmarks" / "training_steps.py"))


@pytest.mark.long
def test_thin_film_gets_the_right_gradient_on_the_cut_and_recovers_the_film(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "thin_film.py"), run_name="__main__")
    sines = example["GLASS"] * np.sin(example["ANGLES"]) / example["START"][3]
    assert sines.min() < 1 < sines.max()

    rows = [line.split() for line in capsys.readouterr().out.splitlines() if "." in line[-8:-6]]
    table = np.array([row[-4:] for row in rows], float)
    assert table.shape == (8, 4)
    # Finite differences and then the truth, beside the jaxcomplex and upgraded columns.
    for column in (1, 2):
        assert_allclose(table[:, column], table[:, 0], atol=2e-6)


@pytest.mark.parametrize("name", training_steps["MODELS"])
def test_the_versions_of_a_training_step_agree(name):
    losses, arguments = training_steps["problem"](name, np.complex128, size=8)
    plain, *ours = (
        jax.tree.leaves(jax.jit(jc.value_and_grad(loss))(*arguments)) for loss in losses.values()
    )
    for version in ours:
        for result, expected in zip(version, plain, strict=True):
            assert_allclose(result, expected, rtol=0, atol=1e-11 * np.abs(expected).max())


@pytest.mark.long
def test_holography_recovers_its_sources(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "holography.py"))
    sources, microphones = example["grid"](12, 2.0, 0), example["grid"](40, 1.0, 20.0)
    truth = example["spiral"](sources)
    found = example["fit"](
        sources, microphones, example["measure"](truth, sources, microphones), 15
    )
    assert np.linalg.norm(found - truth) < 0.05 * np.linalg.norm(truth)
    assert "█" in capsys.readouterr().out


@pytest.mark.long
def test_the_pulse_makes_its_gate(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "pulse.py"))
    found = example["optimise"](0.3 * np.random.default_rng(0).normal(size=96), 100)
    assert example["infidelity"](found) < 0.02  # by plain JAX
    assert "█" in capsys.readouterr().out
