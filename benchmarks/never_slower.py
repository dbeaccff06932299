"""Looks for programs that `upgrade` or `install` makes slower, in value or with the gradient.

    python benchmarks/never_slower.py [--dtype complex128] [name ...]
    python benchmarks/never_slower.py --random 0:300

The first form runs programs that are hard for fusion, and the second the tests' random programs at
larger sizes. Each figure is a speed-up: over the plain program, or over `exclude="fuse"`.
"""

import argparse
import functools
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from timing import take_turns

import jaxcomplex as jc

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from random_programs import generator, inputs

Case = tuple[str, Callable[..., Any], list[Any]]
N, M = 2000, 1500


def waves(x: Array, k: Array) -> Array:
    return jnp.exp(1j * x[:, None] * k)


def ten_products(x: Array, k: Array, c: Array) -> Array:
    a = waves(x, k)
    for _ in range(5):
        c = a.conj().T @ (a @ c) / N
    return c


def discrete_fourier(c: Array) -> Array:
    j = jnp.arange(M)
    return jnp.exp(-2j * np.pi * ((j[:, None] * j) % M) / M) @ c


def ordered_product(factors: Array) -> Array:
    return lax.scan(lambda so_far, a: (a @ so_far / 3, None), factors[0], factors)[0]


def matern(scale: Array, x: Array) -> Array:
    r = (abs(x[:, None] - x) + 0.01) * (1 + scale**2)
    return (r**1.3 * jc.special.kv(1.3, r)).sum(1)


def phase_steps(u: Array, t: Array) -> Array:
    return lax.fori_loop(0, 20, lambda i, u: u * jnp.exp(1j * (t + i)), u)


# Each with the shapes of its arguments, which are complex where a "c" comes first.
HARD: dict[str, tuple[Callable[..., Any], list[Any]]] = {
    "ten_products": (ten_products, [(N,), (M,), ("c", M)]),
    "eight_columns": (lambda x, k, c: waves(x, k) @ c, [(N,), (M,), ("c", M, 8)]),
    "thirty_vectors": (
        lambda x, k, c: jax.vmap(lambda v: waves(x, k) @ v)(c),
        [(N,), (M,), ("c", 30, M)],
    ),
    "real_tanh": (lambda x, k, c: (c * jnp.tanh(x[:, None] * k)).sum(1), [(N,), (M,), ("c", M)]),
    "real_root": (lambda x, k, c: (1 + (x[:, None] - k) ** 2) ** 0.5 @ c, [(N,), (M,), ("c", M)]),
    "real_power": (lambda x, k, c: (1 + (x[:, None] - k) ** 2) ** -1.5 @ c, [(N,), (M,), ("c", M)]),
    "whole_powers": (lambda z: (z / abs(z))[:, None] ** jnp.arange(200), [("c", N)]),
    "wild_powers": (lambda z: z[:, None] ** jnp.arange(200), [("c", N)]),
    "discrete_fourier": (discrete_fourier, [("c", M)]),
    "short_rows": (lambda a, b: (a[:, None] * b).sum(1), [("c", 1_000_000), ("c", 12)]),
    "products_of_2": (ordered_product, [("c", 500, 2, 2)]),
    "products_of_4": (ordered_product, [("c", 500, 4, 4)]),
    "matern": (matern, [(), (500,)]),
    "phase_steps": (phase_steps, [("c", 64, 1024), (64, 1024)]),
    "largest": (lambda z, w: abs(z[:, None] - w).max(1), [("c", N), ("c", M)]),
    "logsumexp": (lambda z, w: jax.nn.logsumexp(z[:, None] * w, 1), [("c", N), ("c", M)]),
}


def hard_cases(names: Sequence[str], dtype: str) -> Iterator[Case]:
    jax.config.update("jax_enable_x64", dtype == "complex128")
    rng = np.random.default_rng(0)

    def drawn(*shape: Any) -> Any:
        is_complex = shape[:1] == ("c",)
        return drawn(*shape[1:]) + 1j * drawn(*shape[1:]) if is_complex else rng.normal(size=shape)

    for name in names:
        yield name, HARD[name][0], [drawn(*shape) for shape in HARD[name][1]]


def random_cases(seeds: range) -> Iterator[Case]:
    for seed in seeds:
        program = generator.generate(seed, generator.LARGE)
        jax.config.update("jax_enable_x64", program.has_x64)
        yield f"seed {seed}", program.function(), inputs.arguments(program.types, "ordinary", seed)


def with_gradient(f: Callable[..., Any]) -> Callable[..., Any]:
    def loss(arguments: Sequence[Array]) -> Array:
        return sum(((x.real + x.imag) ** 2).sum() for x in jax.tree.leaves(f(*arguments))) + 0.0

    return lambda *arguments: jax.value_and_grad(loss, allow_int=True)(arguments)


def speed_ups(f: Callable[..., Any], arguments: Sequence[Any], transform: Any) -> dict[str, float]:
    arrays, compiled = list(map(jnp.asarray, arguments)), {}

    def call(g: Callable[..., Any]) -> Callable[[], Any]:
        lowered = jax.jit(transform(lambda *xs: g(*xs))).lower(*arrays)
        if (text := lowered.as_text()) not in compiled:
            compiled[text] = functools.partial(lowered.compile(), *arrays)
        return compiled[text]

    calls = {"plain": call(f), "upgraded": call(jc.upgrade(f))}
    calls["unfused"] = call(jc.upgrade(f, exclude="fuse"))
    jc.install()
    calls["installed"] = call(f)
    jc.uninstall()
    for rounds in (3, 15):  # a loss is timed again, since it may be noise
        times = take_turns({str(id(x)): x for x in calls.values()}, rounds, burst=0.01)
        pairs = ("upgraded", "plain"), ("upgraded", "unfused"), ("installed", "plain")
        found = {f"{a}/{b}": times.speed_up(str(id(calls[a])), str(id(calls[b]))) for a, b in pairs}
        if min(found.values()) >= 0.9:
            break
    return {"plain, ms": 1e3 * times.seconds(str(id(calls["plain"])))} | found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=list(HARD))
    parser.add_argument("--dtype", choices=["complex64", "complex128"], default="complex64")
    parser.add_argument("--random", type=lambda text: range(*map(int, text.split(":"))))
    options = parser.parse_args()
    cases = (
        random_cases(options.random) if options.random else hard_cases(options.names, options.dtype)
    )

    rows = {}
    for name, f, arguments in cases:
        for label, transform in ((name, lambda g: g), (f"{name}, gradient", with_gradient)):
            try:
                jax.eval_shape(transform(f), *arguments)
            except (ValueError, NotImplementedError):  # JAX has no reverse mode for `while_loop`
                continue
            rows[label] = speed_ups(f, arguments, transform)
            print(f"{label:28}", *(f"{k} {x:6.2f} " for k, x in rows[label].items()), flush=True)
    for column in list(next(iter(rows.values())))[1:]:
        ratios = sorted((row[column], label) for label, row in rows.items())
        mean, losses = (
            statistics.geometric_mean(x for x, _ in ratios),
            sum(x < 0.9 for x, _ in ratios),
        )
        print(
            f"\n{column}: geometric mean {mean:.2f}; {losses} of {len(rows)} under 0.9. The worst:"
        )
        print(*(f"{x:.2f} ({label})" for x, label in ratios[:10]), sep=", ")


if __name__ == "__main__":
    main()
