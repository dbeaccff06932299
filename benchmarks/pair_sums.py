"""Sums over pairs: upgraded, against plain jax.numpy, the same in chunks, and a loop in C++.

Run it with: python benchmarks/pair_sums.py [--dtype complex64] [--sums fourier ...]
`--compile` times tracing and compiling, and `--huge` runs one gradient over 10^10 pairs.
"""

import argparse
import functools
import itertools
import math
import resource
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from by_hand import by_hand
from jax import Array, lax
from timing import take_turns

import jaxcomplex as jc

ROWS_IN_A_CHUNK = 64


def fourier(x: Array, k: Array, c: Array) -> Array:
    return (c * jnp.exp(1j * x[:, None] * k)).sum(1)


def helmholtz(points: Array, sources: Array, charges: Array, k: Array) -> Array:
    r = jnp.linalg.norm(points[:, None] - sources, axis=-1)
    return (jnp.exp(1j * k * r) / r) @ charges


def cauchy(z: Array, poles: Array, residues: Array) -> Array:
    return (residues / (z[:, None] - poles)).sum(1)


def vandermonde(steps: Array, rates: Array, weights: Array) -> Array:
    return jnp.einsum("ln,n->l", jnp.exp(steps[:, None] * rates), weights)


def logarithmic(z: Array, vortices: Array, strengths: Array) -> Array:
    return (strengths * jnp.log(z[:, None] - vortices)).sum(1)


SUMS = {f.__name__: f for f in (fourier, helmholtz, cauchy, vandermonde, logarithmic)}


def arguments_of(name: str, dtype: Any, rows: int, columns: int) -> list[Array]:
    """The first has a row for each result."""
    rng = np.random.default_rng(0)

    def normal(size: int) -> np.ndarray:
        return rng.normal(size=size) + 1j * rng.normal(size=size)

    c, real = normal(columns), np.finfo(dtype).dtype
    if name == "fourier":
        arrays = [rng.uniform(-1, 1, rows), rng.uniform(-100, 100, columns), c]
    elif name == "helmholtz":
        arrays = [rng.normal(size=(rows, 3)), rng.normal(size=(columns, 3)), c, np.array(5.0)]
    elif name == "vandermonde":
        rates = -rng.uniform(0, 10, columns) + 1j * rng.uniform(-100, 100, columns)
        arrays = [np.linspace(0, 1, rows), rates, c]
    else:
        arrays = [normal(rows), normal(columns), c]
    return [jnp.asarray(x, dtype if np.iscomplexobj(x) else real) for x in arrays]


def chunked(f: Callable) -> Callable:
    def in_chunks(rows: Array, *others: Array) -> Array:
        chunks = rows.reshape(-1, ROWS_IN_A_CHUNK, *rows.shape[1:])
        return lax.map(jax.checkpoint(lambda chunk: f(chunk, *others)), chunks).ravel()

    return in_chunks


def with_gradient(f: Callable) -> Callable:
    def value_and_gradient(*arguments: Array) -> Any:
        return jax.value_and_grad(lambda every: jnp.sum(abs(f(*every)) ** 2))(arguments)

    return value_and_gradient


def compile_afresh(f: Callable, arguments: list[Array]) -> None:
    jax.clear_caches()
    jax.jit(f).lower(*arguments).compile()


def compare_compiling(name: str, dtype: str, size: tuple[int, int]) -> list[float]:
    f, arguments = SUMS[name], arguments_of(name, dtype, *size)
    row = []
    for transform in (lambda g: g, with_gradient):
        versions = {"plain": transform(f), "upgraded": transform(jc.upgrade(f))}
        calls = {k: functools.partial(compile_afresh, g, arguments) for k, g in versions.items()}
        times = take_turns(calls, rounds=3)
        row += [1e3 * times.seconds("plain"), times.speed_up("upgraded", over="plain")]
    return row


def compare(name: str, dtype: str, size: tuple[int, int]) -> list[float]:
    f, arguments = SUMS[name], arguments_of(name, dtype, *size)
    versions = {"plain": f, "chunked": chunked(f), "upgraded": jc.upgrade(f)}
    versions |= {f"{version} gradient": with_gradient(g) for version, g in versions.items()}
    calls = {k: functools.partial(jax.jit(g), *arguments) for k, g in versions.items()}
    calls["loop"] = by_hand(name, arguments)
    error = np.linalg.norm(calls["loop"]() - calls["plain"]()) / np.linalg.norm(calls["plain"]())
    assert error < 100 * np.finfo(dtype).eps, "the loop computes another sum"

    times = take_turns(calls, rounds=5)
    return [
        *(1e9 * times.seconds(k) / math.prod(size) for k in ("loop", "upgraded")),
        times.speed_up("upgraded", over="loop"),
        times.speed_up("upgraded", over="upgraded gradient"),
        *(
            min(times.speed_up("upgraded" + kind, rival + kind) for rival in ("plain", "chunked"))
            for kind in ("", " gradient")
        ),
    ]


COLUMNS = {
    compare: "loop, ns a pair | ours | of the loop's speed | gradient's time | over JAX | gradient",
    compare_compiling: "plain, ms | speed-up | with gradient, ms | speed-up",
}


def run_huge() -> None:
    arguments = arguments_of("fourier", "complex64", 100_000, 100_000)
    start = time.perf_counter()
    jax.block_until_ready(jax.jit(with_gradient(jc.upgrade(fourier)))(*arguments))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux gives KiB
    print(f"{time.perf_counter() - start:.1f} s, and the process's peak memory is {peak:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dtypes = ["complex64", "complex128"]
    parser.add_argument("--dtype", nargs="+", choices=dtypes, default=dtypes)
    parser.add_argument("--sums", nargs="+", choices=SUMS, default=SUMS)
    parser.add_argument("--size", nargs=2, type=int, default=(4096, 2048))
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--huge", action="store_true")
    options = parser.parse_args()
    if options.huge:
        return run_huge()

    measure = compare_compiling if options.compile else compare
    header = f"| Sum | dtype | {COLUMNS[measure]} |"
    print(header, "|---" * (header.count("|") - 1) + "|", sep="\n")
    rows = []
    for name, dtype in itertools.product(options.sums, options.dtype):
        jax.config.update("jax_enable_x64", dtype == "complex128")
        rows.append(measure(name, dtype, options.size))
        print(f"| {name} | {dtype} |", *(f"{x:.3g} |" for x in rows[-1]), flush=True)
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print("| geometric mean | |", *(f"{x:.3g} |" for x in means))


if __name__ == "__main__":
    main()
