"""Times `recurrence` and `linalg.chain` beside the faster of `scan` and `associative_scan`.

Run `python benchmarks/recurrences.py`; `--help` lists the options.
"""

import argparse
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from timing import take_turns

import jaxcomplex as jc


class Case(NamedTuple):
    a: tuple[int, ...]
    b: tuple[int, ...] | None  # None for a chain
    axis: int = 0


CASES = {
    "wide": Case((2048, 1024), (2048, 1024)),
    "wide_constant": Case((1, 1024), (2048, 1024)),
    "wide_last_axis": Case((1024, 2048), (1024, 2048), 1),
    "middle_axis": Case((1, 1, 128), (8, 2048, 128), 1),
    "one_long": Case((2**20,), (2**20,)),
    "three_long": Case((2**18, 3), (2**18, 3)),
    "seven_long": Case((2**17, 7), (2**17, 7)),
    "short": Case((4, 2**17), (4, 2**17)),
    "short_last_axis": Case((2**17, 4), (2**17, 4), 1),
    "tiny": Case((16,), (16,)),
    "films": Case((40, 4096, 2, 2), None),
    "films_last_axis": Case((4096, 40, 2, 2), None, 1),
    "pulse": Case((500, 9, 9), None),
    "one_qubit": Case((4096, 2, 2), None),
    "large": Case((100, 32, 32), None),
}


def recurrence_by_scan(a: Array, b: Array, axis: int) -> Array:
    a, b = jnp.moveaxis(a, axis, 0), jnp.moveaxis(b, axis, 0)

    def step(h: Array, now: tuple[Any, Array]) -> tuple[Array, Array]:
        return ((a[0] if now[0] is None else now[0]) * h + now[1],) * 2

    return jnp.moveaxis(lax.scan(step, 0 * b[0], (a if len(a) > 1 else None, b))[1], 0, axis)


def recurrence_by_tree(a: Array, b: Array, axis: int) -> Array:
    def combined(first: Any, second: Any) -> tuple[Array, Array]:
        return second[0] * first[0], second[0] * first[1] + second[1]

    return lax.associative_scan(combined, (jnp.broadcast_to(a, b.shape), b), axis=axis)[1]


def chain_by_scan(a: Array, axis: int) -> Array:
    a = jnp.moveaxis(a, axis, 0)
    start = jnp.broadcast_to(jnp.eye(a.shape[-1], dtype=a.dtype), a.shape[1:])
    return lax.scan(lambda x, factor: (factor @ x, None), start, a)[0]


def chain_by_tree(a: Array, axis: int) -> Array:
    return lax.index_in_dim(lax.associative_scan(lambda x, y: y @ x, a, axis=axis), -1, axis, False)


def problem(case: Case, dtype: str) -> tuple[dict[str, Callable[..., Array]], list[np.ndarray]]:
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(*shape, 2)).view(complex)[..., 0] for shape in (case.a, case.b or ()))
    if case.b is None:
        functions, arrays = (jc.linalg.chain, chain_by_scan, chain_by_tree), [np.linalg.qr(a)[0]]
    else:
        functions = jc.recurrence, recurrence_by_scan, recurrence_by_tree
        arrays = [0.99 * a / abs(a), b]
    named = zip(("ours", "scan", "associative_scan"), functions, strict=True)
    along = {name: functools.partial(f, axis=case.axis) for name, f in named}
    return along, [x.astype(dtype) for x in arrays]


def compiled(function: Callable[..., Array], arrays: list[Array], mode: str) -> Any:
    def loss(*arrays: Array) -> Array:
        result = function(*arrays)
        return (result.real**2 + result.imag**2).sum()

    def pulled_back(*arrays: Array) -> Any:
        """The result is its own cotangent, so no time goes on a loss."""
        result, pull_back = jax.vjp(function, *arrays)
        return pull_back(result)

    timed = {
        "value": function,
        "vjp": pulled_back,
        "gradient": jax.value_and_grad(loss, range(len(arrays))),
    }
    return jax.jit(timed[mode]).lower(*arrays).compile()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dtypes, modes = ["complex64", "complex128"], ["value", "vjp", "gradient"]
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--dtype", nargs="+", choices=dtypes, default=dtypes)
    parser.add_argument("--mode", nargs="+", choices=modes, default=["gradient"])
    parser.add_argument("--only-scan", action="store_true", help="the other is slow to compile")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)

    print("| Case | Mode | dtype | ms | Speed-up | Over | Temporaries, in operands |")
    print("|---" * 7 + "|")
    for name in options.cases:
        for mode, dtype in ((mode, dtype) for mode in options.mode for dtype in options.dtype):
            functions, given = problem(CASES[name], dtype)
            arrays, names = jax.device_put(given), list(functions)[: 3 - options.only_scan]
            programs = {x: compiled(functions[x], arrays, mode) for x in names}
            calls = {x: functools.partial(programs[x], *arrays) for x in names}
            times = take_turns(calls, options.rounds)
            gain, peer = min((times.speed_up("ours", x), x) for x in names[1:])
            memory = programs["ours"].memory_analysis().temp_size_in_bytes / arrays[-1].nbytes
            cells = f"{1e3 * times.seconds('ours'):.3g}", f"{gain:.2f}×", peer, f"{memory:.2f}"
            print(f"| {name} | {mode} | {dtype} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
