"""Times the elementwise ops beside jax.numpy, NumPy and PyTorch, interleaved in one run.

    python benchmarks/elementwise.py [--mode value|gradient|scalar|awkward] [--size 20] [op ...]

Times are medians, in ns per element, on standard normal input.
The awkward mode gives the speed-up over jax.numpy on each kind of input in inputs.py.
"""

import argparse
import functools
import itertools
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inputs
import jax
import jax.numpy as jnp
import numpy as np
from inputs import KINDS
from timing import take_turns

from jaxcomplex._runtime import library

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from op_table import BY_NAME, DTYPES, OPS

jax.config.update("jax_enable_x64", True)

draw = functools.lru_cache(4)(inputs.draw)  # drawing takes longer than the timing

GROUPS: dict[str, list[str]] = {}
for row in OPS:
    if row.group:
        GROUPS.setdefault(row.group, []).append(row.kernel)


def with_gradient(function: Callable[..., Any]) -> Callable[..., Any]:
    def value_and_pullback(cotangent: Any, *args: Any) -> Any:
        value, pullback = jax.vjp(function, *args)
        return value, pullback(cotangent)

    return value_and_pullback


def jax_call(function: Callable[..., Any], *args: Any) -> Callable[[], Any]:
    compiled, arrays = jax.jit(function), [jnp.asarray(arg) for arg in args]
    return lambda: compiled(*arrays)


def operands(op: Any, kind: str, dtype: type, count: int) -> list[np.ndarray]:
    if op.real_inputs:
        z = draw(kind, dtype, count, 0)
        return [z.real.copy(), z.imag.copy()][-op.inputs :]
    return [draw(kind, dtype, count, seed) for seed in range(op.inputs)]


def contenders(name: str, dtype: type, count: int, options: Any) -> dict[str, Callable[[], Any]]:
    op, mode = BY_NAME[name], options.mode
    args = operands(op, "normal", dtype, count)
    ours, theirs = op.function, op.on_real or op.written_in(jnp)

    if mode == "scalar":
        scalars = [jnp.asarray(arg[0]) for arg in args]
        return {
            "jaxcomplex": lambda: ours(*scalars),
            "jax.numpy": lambda: theirs(*scalars),
        }
    if mode == "gradient":
        ours, theirs, args = with_gradient(ours), with_gradient(theirs), [ours(*args), *args]
    calls = {"jaxcomplex": jax_call(ours, *args), "jax.numpy": jax_call(theirs, *args)}
    if mode == "value" and not options.only_jax:
        import torch

        tensors = [torch.from_numpy(arg) for arg in args]
        in_numpy = op.written_in(np)
        in_torch = op.written_in(torch, {"power": "pow", "sign": "sgn"}.get(op.name))
        calls |= {"NumPy": lambda: in_numpy(*args), "PyTorch": lambda: in_torch(*tensors)}
    return calls | {"copy": jax_call(jnp.copy, draw("normal", dtype, count, 0))}


def time_awkward(names: list[str], count: int, rounds: int) -> None:
    print(" " * 22, *(f"{kind:>6}" for kind in KINDS))
    ratios = []
    for op, dtype in itertools.product(map(BY_NAME.get, names), DTYPES):
        functions = {
            "ours": jax.jit(op.function),
            "theirs": jax.jit(op.on_real or op.written_in(jnp)),
        }
        print(f"{op.kernel:11} {dtype.__name__:10}", end="")
        for kind in KINDS:
            args = operands(op, kind, dtype, count)
            arrays = list(map(jnp.asarray, args))
            calls = {who: functools.partial(f, *arrays) for who, f in functions.items()}
            ratios.append(take_turns(calls, rounds, 0.01).speed_up("ours", over="theirs"))
            print(f"{ratios[-1]:7.2f}", end="", flush=True)
        print()
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("ops", nargs="*", help=f"ops, or groups: {', '.join(GROUPS)}")
    parser.add_argument(
        "--mode", choices=["value", "gradient", "scalar", "awkward"], default="value"
    )
    parser.add_argument("--size", type=int, default=20, help="log2 of the element count")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only-jax", action="store_true", help="leave out NumPy and PyTorch")
    options = parser.parse_args()
    count = 1 if options.mode == "scalar" else 2**options.size

    device = jax.devices()[0].device_kind
    print(f"jax {jax.__version__}, {device}, {library.active_instruction_set()}")
    if options.mode == "awkward":
        names = [name for group in options.ops or GROUPS for name in GROUPS.get(group, [group])]
        return time_awkward(names, count, options.rounds)
    for group in options.ops or GROUPS:
        ratios = []
        for name in GROUPS.get(group, [group]):
            for dtype in DTYPES:
                calls = contenders(name, dtype, count, options)
                times = take_turns(calls, options.rounds)
                peers = calls.keys() - {"jaxcomplex", "copy"}
                ratios.append(min(times.speed_up("jaxcomplex", over=peer) for peer in peers))
                cells = "  ".join(f"{who} {times.seconds(who) / count * 1e9:6.3g}" for who in calls)
                print(
                    f"{name:10} {dtype.__name__:10} {cells}  speed-up {ratios[-1]:.2f}", flush=True
                )
        if group in GROUPS:
            mean = statistics.geometric_mean(ratios)
            print(f"{group}: geometric mean {mean:.2f}, least {min(ratios):.2f}\n")


if __name__ == "__main__":
    main()
