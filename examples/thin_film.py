"""Fits a gold film's thickness and complex index, and the index of the water behind it.

Light comes through a glass prism. Past the critical angle, Snell's law gives the water a sine
above 1. Water does not absorb, so that sine is real and lies exactly on the branch cut of arcsin,
where the derivative in jax.numpy has the wrong sign.

Run it with: python examples/thin_film.py
"""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike
from scipy.optimize import minimize

import jaxcomplex as jc

GLASS = 1.515
WAVELENGTH = 0.633  # µm
ANGLES = np.radians(np.linspace(55, 80, 200))  # the critical angle is 61.6°

NAMES = ["thickness (µm)", "film n", "film k", "water n"]
TRUTH = np.array([0.050, 0.18, 3.4, 1.333])
START = np.array([0.040, 0.30, 3.0, 1.320])


def reflectance(xp: Any, params: Array) -> Array:
    """For p-polarised light. `xp` is jaxcomplex or jax.numpy."""
    thickness, n, k, water = params
    film = n - 1j * k
    invariant = GLASS * np.sin(ANGLES)
    cos_glass = np.cos(ANGLES)
    cos_film = xp.cos(xp.arcsin(invariant / film))
    cos_water = xp.cos(xp.arcsin(invariant / water + 0j))

    def fresnel(n1: ArrayLike, cos1: ArrayLike, n2: ArrayLike, cos2: ArrayLike) -> Array:
        return (n2 * cos1 - n1 * cos2) / (n2 * cos1 + n1 * cos2)

    front = fresnel(GLASS, cos_glass, film, cos_film)
    back = fresnel(film, cos_film, water, cos_water)
    round_trip = xp.exp(-4j * np.pi * film * cos_film * thickness / WAVELENGTH)
    return xp.abs((front + back * round_trip) / (1 + front * back * round_trip)) ** 2


def misfit(xp: Any, measured: Array, params: Array) -> Array:
    return jnp.mean((reflectance(xp, params) - measured) ** 2)


def losses() -> dict[str, Callable]:
    """The same loss in three versions."""
    measured = reflectance(jc, jnp.asarray(TRUTH))
    plain = functools.partial(misfit, jnp, measured)
    return {
        "jaxcomplex": functools.partial(misfit, jc, measured),
        "upgraded": jc.upgrade(plain),
        "jax.numpy": plain,
    }


def finite_differences(loss: Callable, params: np.ndarray, step: float = 1e-7) -> np.ndarray:
    loss = jax.jit(loss)
    return np.array([loss(params + h) - loss(params - h) for h in step * np.eye(4)]) / (2 * step)


def fit(value_and_grad: Callable) -> np.ndarray:
    return minimize(value_and_grad, START, jac=True, method="BFGS", options={"gtol": 1e-10}).x


def print_table(title: str, columns: dict[str, Any]) -> None:
    print(f"\n{title:<16}" + "".join(f"{name:>20}" for name in columns))
    for row, name in enumerate(NAMES):
        print(f"{name:<16}" + "".join(f"{column[row]:>20.6f}" for column in columns.values()))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    versions = losses()
    steps = {name: jax.jit(jax.value_and_grad(loss)) for name, loss in versions.items()}

    slopes = finite_differences(versions["jax.numpy"], START)
    gradients = {name: step(START)[1] for name, step in steps.items()}
    print_table("First gradient", {"finite differences": slopes, **gradients})
    print_table("Fit", {"truth": TRUTH, **{name: fit(step) for name, step in steps.items()}})


if __name__ == "__main__":
    main()
