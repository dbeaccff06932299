"""Shapes two control pulses that give a pair of coupled transmons a CNOT gate.

Each transmon has a third level that the gate must leave empty, so the evolution is a product of 500
exponentials of size 9. The model is plain JAX. `upgrade` turns its loop into two kernel calls.

Run it with: python examples/pulse.py [picture.png]   (it needs matplotlib)
"""

import argparse
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import expm
from scipy.optimize import minimize

import jaxcomplex as jc

STEPS, DURATION = 500, 100.0  # ns
MODES = 24  # sines in each quadrature, so that a pulse is smooth and starts and ends at 0
MHZ = 2e-3 * np.pi  # in radians a nanosecond

_lowering = np.diag([1, np.sqrt(2)], 1)
A, B = np.kron(_lowering, np.eye(3)), np.kron(np.eye(3), _lowering)
# The detuning, the anharmonicities and the coupling, in the frame of the second transmon.
DRIFT = MHZ * (
    80 * A.T @ A - 150 * (A.T @ A.T @ A @ A + B.T @ B.T @ B @ B) + 12 * (A.T @ B + B.T @ A)
)
DRIVES = MHZ * np.array([x for a in (A, B) for x in (a + a.T, 1j * (a.T - a))]) / 2
QUBITS = np.eye(9, dtype=complex)[:, [0, 1, 3, 4]]
TARGET = QUBITS[:, [0, 1, 3, 2]]
TIMES = (np.arange(STEPS) + 0.5) / STEPS * DURATION
SHAPES = 10 * np.sin(np.pi * np.outer(TIMES / DURATION, np.arange(1, MODES + 1)))


def evolve(amplitudes: Array) -> tuple[Array, Array]:
    """The four qubit states at the end, and at every step."""

    def step(states: Array, controls: Array) -> tuple[Array, Array]:
        hamiltonian = DRIFT + jnp.tensordot(controls, DRIVES, 1)
        states = expm(-1j * DURATION / STEPS * hamiltonian) @ states
        return states, states

    return jax.lax.scan(step, QUBITS, SHAPES @ amplitudes.reshape(MODES, 4))


def infidelity(amplitudes: Array) -> Array:
    return 1 - abs(jnp.vdot(TARGET, evolve(amplitudes)[0]) / 4) ** 2


def optimise(start: np.ndarray, rounds: int) -> np.ndarray:
    step = jax.jit(jax.value_and_grad(jc.upgrade(infidelity)))
    history = []

    def bar(intermediate_result: dict) -> None:
        history.append(intermediate_result["fun"])
        filled = "█" * (40 * len(history) // rounds)
        print(f"\r{filled:·<40} infidelity {history[-1]:.1e}", end="", flush=True)

    options = {"maxiter": rounds, "ftol": 0, "gtol": 0}
    found = minimize(step, start, jac=True, method="L-BFGS-B", options=options, callback=bar)
    print()
    return found.x


def draw(amplitudes: np.ndarray, path: str) -> None:
    import matplotlib.pyplot as plt

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
    names = [f"{qubit}, {part}" for qubit in ("control", "target") for part in "IQ"]
    left.plot(TIMES, SHAPES @ amplitudes.reshape(MODES, 4), label=names)
    left.set(title="Pulses", xlabel="ns", ylabel="MHz")
    populations = abs(QUBITS.T @ jc.upgrade(evolve)(amplitudes)[1][..., 2].T) ** 2
    right.plot(TIMES, populations.T, label=["00", "01", "10", "11"])
    right.plot(TIMES, 1 - populations.sum(0), "k:", label="third levels")
    right.set(title="Populations, from the state 10", xlabel="ns")
    for axis in (left, right):
        axis.legend(
            fontsize="small", ncols=5, loc="upper center", columnspacing=0.8, handlelength=1
        )
        axis.margins(y=0.2)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", default="pulse.png", help="where to save it")
    path = parser.parse_args().picture
    jax.config.update("jax_enable_x64", True)
    start = 0.3 * np.random.default_rng(0).normal(size=4 * MODES)
    for name, loss in (("jax.numpy", infidelity), ("upgraded", jc.upgrade(infidelity))):
        step = jax.jit(jax.value_and_grad(loss))
        jax.block_until_ready(step(start))  # compiles it
        before = time.perf_counter()
        jax.block_until_ready([step(start) for _ in range(10)])
        print(f"{name}: {100 * (time.perf_counter() - before):.1f} ms for a value and gradient")
    draw(optimise(start, rounds=150), path)
    print(f"The picture is in {path}.")


if __name__ == "__main__":
    main()
