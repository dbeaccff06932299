"""Times the special functions: `python benchmarks/special.py [--awkward | --real] [name ...]`."""

import argparse
import functools
import inspect
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np
import scipy.special
from timing import take_turns

from jaxcomplex import special

SIZE = 2**18
NAMES = [name for name in special.__all__ if name != "psi" and not name.startswith("riccati")]
IN_JAX = {"jv": "jn", "yv": "yn", "kv": "kn"}  # which take whole orders only

# SciPy's quick functions of a real x.
OF_ONE_ORDER = {(f"{x}v", n): f"{x}{n}" for x in "jyik" for n in (0, 1)}


def orders_of(name: str) -> list[list[float]]:
    """For each line of the function's, the arguments before z."""
    first = next(iter(inspect.signature(getattr(special, name)).parameters))
    return {"v": [[0], [1], [2.3]], "n": [[1 if name == "polygamma" else 5]]}.get(first, [[]])


def operands(name: str, z: np.ndarray) -> list[np.ndarray]:
    if name == "voigt_profile":
        return [z.real.copy(), np.abs(np.roll(z.imag, 1)), np.abs(z.imag)]
    return [z]


def ours(name: str, order: list[float], z: np.ndarray) -> Callable[[], Any]:
    return functools.partial(getattr(special, name), *order, *map(jnp.asarray, operands(name, z)))


def against_peers(name: str, order: list[float], z: np.ndarray) -> str:
    calls = {"jaxcomplex": ours(name, order, z)}
    peers = {"SciPy": (scipy.special, name), "JAX": (jax.scipy.special, IN_JAX.get(name, name))}
    for peer, place in peers.items():
        try:
            function, given = functools.partial(getattr(*place), *order), operands(name, z)
            if peer == "JAX":
                function, given = jax.jit(function), list(map(jnp.asarray, given))
            function(*(x[:1] for x in given))
        except (AttributeError, TypeError, ValueError):  # it lacks this kind of input
            continue
        calls[peer] = functools.partial(function, *given)
    timings = take_turns(calls, rounds=3, burst=0.03)
    ratios = [f"{timings.speed_up('jaxcomplex', peer):.1f} × {peer}" for peer in list(calls)[1:]]
    return ", ".join([f"{timings.seconds('jaxcomplex') / SIZE * 1e9:.1f} ns", *ratios])


def on_real_input(name: str, order: list[float], z: np.ndarray) -> str:
    calls = {"real": ours(name, order, np.abs(z)), "complex": ours(name, order, z)}
    if short := OF_ONE_ORDER.get((name, *order)):
        calls[short] = functools.partial(getattr(scipy.special, short), np.abs(z))
    timings = take_turns(calls, rounds=5, burst=0.03)
    shares = [f"{timings.speed_up('real', other):.1f} × {other}" for other in list(calls)[1:]]
    return ", ".join([against_peers(name, order, np.abs(z)), *shares])


def awkward_inputs(z: np.ndarray) -> dict[str, np.ndarray]:
    info, rng = np.finfo(z.dtype), np.random.default_rng(1)
    inputs = {
        "NaN": z * np.nan,
        "infinite": z + np.inf,
        "poles": -np.abs(np.round(z.real * 10)),
        "subnormal": z * info.tiny / 64,
        "beside the axis": z.real * 4 + 1j * z.imag * info.tiny,
        "along the cut": z - 40,
        "large": z * 4,
        "larger": z * 200,
        "huge": z * (info.max / 64),
        "diagonal": z.real * 1e9 * (1 - 1j),
        "branch point": z / 1000 - 1 / np.e,
        "zeros": z / 8 + 1.5,
    }
    inputs["mixed"] = np.choose(rng.integers(len(inputs), size=z.size), list(inputs.values()))
    return {kind: x.astype(z.dtype) for kind, x in inputs.items()}


def slowest_input(name: str, order: list[float], z: np.ndarray) -> str:
    inputs = awkward_inputs(z)
    calls = {kind: ours(name, order, x) for kind, x in {"usual": z, **inputs}.items()}
    timings = take_turns(calls, rounds=1, burst=0.015)
    slowest = max(inputs, key=timings.seconds)
    return f"{timings.speed_up('usual', slowest):.1f} × the usual time, for {slowest}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--awkward", action="store_true", help="find the slowest kind of input")
    parser.add_argument("--real", action="store_true", help="take |z| instead")
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    np.seterr(all="ignore")
    x, y = 3 * np.random.default_rng(0).normal(size=(2, SIZE))
    measure = slowest_input if options.awkward else on_real_input if options.real else against_peers
    points = [(x + 1j * y).astype(dtype) for dtype in (np.complex64, np.complex128)]
    for name in options.names:
        if options.real and name == "voigt_profile":  # its operands are real already
            continue
        for order in orders_of(name):
            results = " | ".join(measure(name, order, z) for z in points)
            print(f"| `{name}`", *order, f"| {results} |", flush=True)


if __name__ == "__main__":
    main()
