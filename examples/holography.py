"""Finds what shape of surface is sounding, from the pressure on a distant plane of microphones.

Each of 4,096 point sources reaches each of 16,384 microphones through exp(ikr)/r. The model is
plain jax.numpy, whose gradient would keep gigabytes of those pairs. Upgraded, it keeps none.

Run it with: python examples/holography.py [picture.png]   (it needs matplotlib)
"""

import argparse
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.optimize import minimize

import jaxcomplex as jc

WAVENUMBER = 2 * np.pi  # lengths are in wavelengths
DISTANCE, NOISE = 20.0, 0.05


def grid(side: int, spacing: float, height: float) -> Array:
    x = spacing * (np.arange(side) - (side - 1) / 2)
    return jnp.asarray(np.stack(np.broadcast_arrays(x, x[:, None], height), -1).reshape(-1, 3))


def pressure(strengths: Array, sources: Array, microphones: Array) -> Array:
    r = jnp.linalg.norm(microphones[:, None] - sources, axis=-1)
    return (jnp.exp(1j * WAVENUMBER * r) / r) @ strengths


def misfit(strengths: Array, sources: Array, microphones: Array, measured: Array) -> Array:
    return jnp.sum(abs(pressure(strengths, sources, microphones) - measured) ** 2)


def spiral(sources: Array) -> Array:
    """Two arms, whose phase turns once about the centre."""
    z = jc.complex(sources[:, 0], sources[:, 1]) / sources[:, 0].max()
    on_an_arm = (jnp.cos(2 * jc.angle(z) - 12 * abs(z)) > 0.3) & (abs(abs(z) - 0.55) < 0.4)
    return jnp.where(on_an_arm, jc.sign(z), 0)


def measure(strengths: Array, sources: Array, microphones: Array) -> Array:
    clean = jax.jit(jc.upgrade(pressure))(strengths, sources, microphones)
    return clean + NOISE * clean.std() * jax.random.normal(
        jax.random.key(0), clean.shape, clean.dtype
    )


def progress_bar(steps: int) -> Callable:
    done = 0

    def advance(intermediate_result: dict) -> None:
        nonlocal done
        done += 1
        bar = "█" * (40 * done // steps)
        print(
            f"\r{bar:·<40} {done}/{steps}  misfit {intermediate_result['fun']:<9.4g}",
            end="",
            flush=True,
        )

    return advance


def fit(sources: Array, microphones: Array, measured: Array, steps: int) -> np.ndarray:
    step = jax.jit(jc.value_and_grad(jc.upgrade(misfit)))

    def on_real_vectors(x: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = step(x.view(complex), sources, microphones, measured)
        return float(value), np.array(gradient, complex).view(float)

    start, options = np.zeros(2 * len(sources)), {"maxiter": steps}
    found = minimize(
        on_real_vectors,
        start,
        jac=True,
        method="L-BFGS-B",
        options=options,
        callback=progress_bar(steps),
    )
    print()
    return found.x.view(complex)


def draw(panels: dict[str, Array], path: str) -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots(1, len(panels), figsize=(9, 3.3), layout="constrained")
    for axis, (title, values) in zip(axes, panels.items(), strict=True):
        z = np.reshape(values, (round(len(values) ** 0.5), -1))
        colours = plt.get_cmap("hsv")(np.angle(z) / (2 * np.pi) % 1)[..., :3]
        axis.imshow(colours * (abs(z) / abs(z).max())[..., None])
        axis.set(title=title, xticks=[], yticks=[])
    figure.supxlabel("Brightness is amplitude, and hue is phase.", fontsize="small")
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", default="holography.png", help="where to save it")
    path = parser.parse_args().picture
    sources, microphones = grid(64, 0.5, 0), grid(128, 0.5, DISTANCE)
    truth = spiral(sources)
    measured = measure(truth, sources, microphones)
    for name, f in (("jax.numpy", misfit), ("upgraded", jc.upgrade(misfit))):
        program = jax.jit(jc.grad(f)).lower(truth, sources, microphones, measured).compile()
        print(f"{name}: {program.memory_analysis().temp_size_in_bytes / 1e6:.1f} MB of temporaries")
    found = fit(sources, microphones, measured, steps=30)
    draw({"Sources": truth, "Measured pressure": measured, "Fitted sources": found}, path)
    print(f"The picture is in {path}.")


if __name__ == "__main__":
    main()
