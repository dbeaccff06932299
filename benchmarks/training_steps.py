"""Whole training steps in plain jax.numpy, written with jaxcomplex, and upgraded.

A custom call ends XLA's fusion, so only whole steps show what the kernels are worth. Each step
is a loss, its gradient and a descent update, under one jit.

Run it with: python benchmarks/training_steps.py [--dtype complex64] [--steps rbm ...] [--compile]
"""

import argparse
import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from jax import Array
from numpy.random import Generator
from recurrences import recurrence_by_tree
from timing import take_turns

import jaxcomplex as jc


class Plain:
    """jax.numpy, plus the ops that it lacks as a practised user writes them."""

    is_associative = False

    def __getattr__(self, name: str) -> Callable:
        return getattr(jnp, name)

    def log_cosh(self, z: Array) -> Array:
        z = jnp.where(z.real < 0, -z, z)
        return z + jnp.log1p(jnp.exp(-2 * z)) - float(np.log(2))

    def polar(self, radius: Array, angle: Array) -> Array:
        return jax.lax.complex(radius * jnp.cos(angle), radius * jnp.sin(angle))

    def abs2(self, z: Array) -> Array:
        return z.real**2 + z.imag**2

    def exprel(self, z: Array) -> Array:
        return jnp.expm1(z) / z

    expm = staticmethod(jax.scipy.linalg.expm)

    def chain(self, a: Array, initial: Array) -> Array:
        return jax.lax.scan(lambda x, factor: (factor @ x, None), initial, a)[0]

    def recurrence(self, a: Array, b: Array, axis: int) -> Array:
        if self.is_associative:
            return recurrence_by_tree(a, b, axis)
        b = jnp.moveaxis(b, axis, 0)
        return jnp.moveaxis(jax.lax.scan(lambda h, x: (a * h + x,) * 2, 0 * b[0], b)[1], 0, axis)


class Ours:
    def __getattr__(self, name: str) -> Callable:
        return getattr(jc, name, None) or getattr(jc.linalg, name)


def normal(rng: Generator, *shape: int) -> np.ndarray:
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def rbm(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """The energy of a transverse-field Ising chain in a complex restricted Boltzmann machine."""
    samples, sites, hidden = size, 32, 128

    def local_energy(xp: Any, spins: Array, weights: Array, theta: Array, log_psi: Array) -> Array:
        flipped = theta[:, None] - 2 * spins[:, :, None] * weights
        ratios = xp.exp(xp.log_cosh(flipped).sum(-1) - log_psi[:, None])
        return -(spins * jnp.roll(spins, 1, -1)).sum(-1) - ratios.sum(-1)

    def loss(xp: Any, params: dict, spins: Array) -> Array:
        theta = xp.matmul(spins, params["weights"]) + params["bias"]
        log_psi = xp.log_cosh(theta).sum(-1)
        local = local_energy(xp, spins, *jax.lax.stop_gradient((params["weights"], theta, log_psi)))
        # The value is the energy, and the gradient is the usual covariance estimate of its own.
        surrogate = 2 * jnp.mean((local - local.mean()).conj() * log_psi).real
        return local.mean().real + surrogate - jax.lax.stop_gradient(surrogate)

    params = {"weights": 0.03 * normal(rng, sites, hidden), "bias": 0.03 * normal(rng, hidden)}
    return loss, params, rng.choice([-1.0, 1.0], (samples, sites))


def phase_retrieval(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """A field's amplitude and phase, from its far field's magnitude and a rough phase."""
    shape = (2 * size, 2 * size)

    def loss(xp: Any, params: dict, measured: dict) -> Array:
        far = jnp.fft.fft2(xp.polar(params["amplitude"], params["phase"]), norm="ortho")
        magnitude_error = xp.abs(far) - measured["magnitude"]
        phase_error = xp.angle(far * measured["reference"].conj())
        return jnp.mean(magnitude_error**2 + 0.1 * phase_error**2)

    params = {"amplitude": rng.uniform(0.5, 1, shape), "phase": rng.uniform(-3, 3, shape)}
    far = normal(rng, *shape)
    return loss, params, {"magnitude": abs(far), "reference": far / abs(far)}


def thin_film(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """Three absorbing, dispersive films on a substrate, over wavelengths and angles."""

    def loss(xp: Any, params: dict, data: dict) -> Array:
        wavelength, angle = data["wavelength"][:, None], data["angle"]
        index = params["index"][:, None, None] + params["cauchy"][:, None, None] / wavelength**2
        normal_index = index * xp.cos(xp.arcsin(1.5 * jnp.sin(angle) / index))
        media = [1.5 * jnp.cos(angle), *normal_index]
        r = (media[-2] - media[-1]) / (media[-2] + media[-1])
        for film in (3, 2, 1):
            r *= xp.exp(-4j * np.pi * media[film] * params["thickness"][film - 1] / wavelength)
            front = (media[film - 1] - media[film]) / (media[film - 1] + media[film])
            r = (front + r) / (1 + front * r)
        return jnp.mean((xp.abs2(r) - data["reflectance"]) ** 2)

    params = {
        "index": np.array([2.1 - 0.05j, 1.4 - 0.01j, 0.2 - 3.4j, 1.33 - 0.02j]),
        "cauchy": np.full(4, 0.004),
        "thickness": np.array([0.08, 0.12, 0.03]),
    }
    data = {
        "wavelength": np.linspace(0.4, 0.8, size),
        "angle": np.linspace(0.1, 1.4, size),
        "reflectance": rng.uniform(size=(size, size)),
    }
    return loss, params, data


def state_space(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """A diagonal state-space layer (S4D), applied as a convolution."""
    batch, channels, states, length = 8, 32, 32, 4 * size

    def loss(xp: Any, params: dict, data: dict) -> Array:
        step = jnp.exp(params["log_step"])[:, None]
        pole = step * params["pole"]
        weight = params["readout"] * step * xp.exprel(pole)
        powers = xp.exp(pole[..., None] * jnp.arange(length))
        kernel = 2 * (weight[..., None] * powers).real.sum(1)
        spectrum = jnp.fft.rfft(data["input"], 2 * length) * jnp.fft.rfft(kernel, 2 * length)
        return jnp.mean((jnp.fft.irfft(spectrum)[..., :length] - data["target"]) ** 2)

    params = {
        "pole": np.tile(-0.5 + 1j * np.pi * np.arange(states), (channels, 1)),
        "readout": normal(rng, channels, states),
        "log_step": rng.uniform(np.log(1e-3), np.log(1e-1), channels),
    }
    signals = rng.normal(size=(2, batch, channels, length))
    return loss, params, {"input": signals[0], "target": signals[1]}


def hermitian(rng: Generator, *shape: int) -> np.ndarray:
    a = normal(rng, *shape)
    return (a + a.conj().swapaxes(-1, -2)) / 2


def pulse(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """Four controls that steer two three-level systems to a gate."""
    steps, levels = size * 500 // 256, 9

    def loss(xp: Any, params: dict, data: dict) -> Array:
        hamiltonians = data["drift"] + jnp.tensordot(params["controls"], data["drives"], 1)
        gate = xp.chain(xp.expm(-0.05j * hamiltonians), jnp.eye(levels, dtype=hamiltonians.dtype))
        return 1 - xp.abs2(jnp.vdot(data["target"], gate)) / levels**2

    data = {"drift": hermitian(rng, levels, levels), "drives": hermitian(rng, 4, levels, levels)}
    data["target"] = np.linalg.qr(normal(rng, levels, levels))[0]
    return loss, {"controls": rng.normal(size=(steps, 4))}, data


def tight_binding(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """Eight bands' hoppings to six neighbouring cells, from energies across the Brillouin zone."""
    points, bands = 16 * size, 8

    def loss(xp: Any, params: dict, data: dict) -> Array:
        phases = jnp.exp(1j * (data["momenta"] @ data["cells"].T))
        hops = jnp.tensordot(phases, params["hoppings"], 1)
        energies = xp.linalg.eigvalsh(hops + hops.conj().mT + jnp.diag(params["on_site"]))
        return jnp.mean((energies - data["energies"]) ** 2)

    params = {"hoppings": 0.2 * normal(rng, 6, bands, bands), "on_site": rng.normal(size=bands)}
    data = {
        "momenta": rng.uniform(-np.pi, np.pi, (points, 3)),
        "cells": rng.integers(-1, 2, (6, 3)),
        "energies": np.sort(rng.normal(size=(points, bands))),
    }
    return loss, params, data


def beamformer(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """Minimum-variance weights for eight microphones at each frequency, with a learnt loading."""
    bins, microphones = 16 * size, 8

    def loss(xp: Any, params: dict, data: dict) -> Array:
        steering = params["gains"] * jnp.exp(-1j * data["frequencies"][:, None] * params["delays"])
        loaded = data["covariance"] + params["loading"][:, None, None] * jnp.eye(
            microphones, dtype=steering.real.dtype
        )
        weights = xp.linalg.solve(loaded, steering[..., None])[..., 0]
        weights /= (steering.conj() * weights).sum(-1, keepdims=True)
        return jnp.mean(xp.abs2((weights.conj() * data["mixture"]).sum(-1) - data["speech"]))

    params = {"gains": 1 + 0.1 * normal(rng, microphones), "delays": rng.normal(size=microphones)}
    params["loading"], noise = np.full(bins, 0.1), normal(rng, bins, microphones, 16)
    data = {
        "frequencies": np.linspace(0, 20, bins),
        "covariance": noise @ noise.conj().swapaxes(1, 2) / 16,
        "mixture": normal(rng, bins, microphones),
        "speech": normal(rng, bins),
    }
    return loss, params, data


def coating(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """The thicknesses of 40 films, by their characteristic matrices at each wavelength."""

    def loss(xp: Any, params: dict, data: dict) -> Array:
        def reflectance(wavelength: Array) -> Array:
            def through(total: Array, film: tuple[Array, Array]) -> tuple[Array, None]:
                thickness, index = film
                phase = 2 * np.pi * index * thickness / wavelength
                cos, sin = xp.cos(phase), xp.sin(phase)
                return total @ jnp.array([[cos, 1j * sin / index], [1j * sin * index, cos]]), None

            films = params["thickness"], data["index"]
            total, _ = jax.lax.scan(through, jnp.eye(2, dtype=films[1].dtype), films)
            field, current = total[0, 0] + 1.5 * total[0, 1], total[1, 0] + 1.5 * total[1, 1]
            return xp.abs2((field - current) / (field + current))

        return jnp.mean((jax.vmap(reflectance)(data["wavelength"]) - data["wanted"]) ** 2)

    wavelength = np.linspace(0.4, 0.8, 16 * size)
    data = {
        "index": np.tile([2.3 - 0.001j, 1.45], 20),
        "wavelength": wavelength,
        "wanted": wavelength > 0.6,
    }
    return loss, {"thickness": rng.uniform(0.05, 0.15, 40)}, data


def recurrent_unit(rng: Generator, size: int) -> tuple[Callable, dict, Any]:
    """A linear recurrent unit (Orvieto et al., 2023)."""
    batch, length, width, states = 8, 8 * size, 128, 128

    def loss(xp: Any, params: dict, data: dict) -> Array:
        pole = jnp.exp(-jnp.exp(params["decay"]) + 1j * jnp.exp(params["phase"]))
        driven = data["input"] @ (params["into"] * jnp.sqrt(1 - abs(pole) ** 2))
        hidden = xp.recurrence(pole, driven, axis=1)
        output = (hidden @ params["out"]).real + params["skip"] * data["input"]
        return jnp.mean((output - data["target"]) ** 2)

    params = {name: normal(rng, width, states) / 16 for name in ("into", "out")}
    params |= {"decay": rng.uniform(-6, -1, states), "phase": rng.uniform(-3, 1, states)}
    signals = rng.normal(size=(2, batch, length, width))
    return (
        loss,
        params | {"skip": rng.normal(size=width)},
        {"input": signals[0], "target": signals[1]},
    )


_MODELS = rbm, phase_retrieval, thin_film, state_space, pulse, tight_binding, beamformer, coating
MODELS = {model.__name__: model for model in (*_MODELS, recurrent_unit)}


def problem(name: str, dtype: Any, size: int) -> tuple[dict[str, Callable], list]:
    """The three versions of a model's loss, and their arguments."""
    loss, *arguments = MODELS[name](np.random.default_rng(0), size)
    real = np.finfo(dtype).dtype
    arguments = jax.tree.map(
        lambda x: jnp.asarray(x, dtype if np.iscomplexobj(x) else real), arguments
    )
    plain = functools.partial(loss, Plain())
    losses = {
        "plain": plain,
        "jaxcomplex": functools.partial(loss, Ours()),
        "upgraded": jc.upgrade(plain),
    }
    return losses, arguments


def training_step(loss: Callable) -> Callable:
    @jax.jit
    def step(params: dict, data: Any) -> tuple[Array, dict]:
        value, gradient = jc.value_and_grad(loss)(params, data)
        return value, jax.tree.map(lambda p, g: p - 0.01 * g, params, gradient)

    return step


def compile_afresh(loss: Callable, arguments: list) -> None:
    jax.clear_caches()
    training_step(loss).lower(*arguments).compile()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dtypes = ["complex64", "complex128"]
    parser.add_argument("--dtype", nargs="+", choices=dtypes, default=dtypes)
    parser.add_argument("--steps", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--compile", action="store_true", help="time tracing and compiling instead")
    parser.add_argument("--size", type=int, default=256, help="each model's samples or width")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument(
        "--associative", action="store_true", help="a recurrence by `associative_scan`"
    )
    options = parser.parse_args()
    Plain.is_associative = options.associative

    header = "| Step | dtype | `jax.numpy`, ms | jaxcomplex, speed-up | upgraded, speed-up |"
    header += "" if options.compile else " `jax.numpy`, MB | upgraded, MB |"
    print(header, "|---" * (header.count("|") - 1) + "|", sep="\n")
    for name in options.steps:
        for dtype in options.dtype:
            jax.config.update("jax_enable_x64", dtype == "complex128")
            losses, arguments = problem(name, dtype, options.size)
            if options.compile:
                calls = {
                    k: functools.partial(compile_afresh, f, arguments) for k, f in losses.items()
                }
                memory = []
            else:
                steps = {k: training_step(f).lower(*arguments).compile() for k, f in losses.items()}
                calls = {k: functools.partial(step, *arguments) for k, step in steps.items()}
                sizes = (
                    steps[k].memory_analysis().temp_size_in_bytes for k in ("plain", "upgraded")
                )
                memory = [f"{size / 1e6:.1f}" for size in sizes]
            times = take_turns(calls, rounds=3 if options.compile else options.rounds, burst=0.1)
            ratios = [f"{times.speed_up(x, over='plain'):.2f}×" for x in list(calls)[1:]]
            cells = [name, dtype, f"{1e3 * times.seconds('plain'):.1f}", *ratios, *memory]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
