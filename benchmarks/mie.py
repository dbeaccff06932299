"""Times the efficiencies of 2,000 spheres beside miepython's compiled path."""

import functools
import importlib
import os
import runpy
from pathlib import Path
from typing import Any

import jax
import numpy as np
from timing import take_turns

import jaxcomplex as jc

EXAMPLE = runpy.run_path(str(Path(__file__).parent.parent / "examples/mie_sphere.py"))
SIZES = {
    "0.1 to 10, evenly": np.linspace(0.1, 10, 2000),
    "0.1 to 100, evenly": np.linspace(0.1, 100, 2000),
    "0.01 to 1,000, by equal ratios": np.geomspace(0.01, 1000, 2000),
}
INDEX, GROUPS = 1.5 + 0.01j, 8


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    os.environ["MIEPYTHON_USE_JIT"] = "1"
    miepython = importlib.import_module("miepython")
    assert miepython.USE_JIT
    for name, x in SIZES.items():
        # Every sphere of a call gets the largest one's orders, so like sizes go together.
        largest = [group[-1] for group in np.split(x, GROUPS)]

        def efficiencies(index: Any, x: Any, largest: Any = largest) -> Any:
            return list(map(EXAMPLE["efficiencies"], [index] * GROUPS, x, largest))

        groups = jax.device_put(np.split(x, GROUPS))
        calls = {
            "as written": functools.partial(jax.jit(efficiencies), INDEX, groups),
            "upgraded": functools.partial(jax.jit(jc.upgrade(efficiencies)), INDEX, groups),
        }
        theirs = functools.partial(miepython.efficiencies_mx, INDEX.conjugate(), x)
        timings = take_turns({**calls, "miepython": theirs}, rounds=7)
        cells = [
            f"{timings.seconds(call) * 1e3:.2f} ms, {timings.speed_up(call, 'miepython'):.1f}×"
            for call in calls
        ]
        print(f"| {name} | {timings.seconds('miepython') * 1e3:.1f} ms | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
