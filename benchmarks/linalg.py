"""Times jaxcomplex.linalg beside JAX and PyTorch, on batches of standard normal matrices.

Run `python benchmarks/linalg.py`; `--help` lists the options. PyTorch is timed if installed.
"""

import argparse
import functools
import importlib.util
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from timing import take_turns

import jaxcomplex as jc

FUNCTIONS = ("solve", "inv", "det", "slogdet", "eigh", "eigvalsh", "expm")


def operands(name: str, batch: int, n: int, columns: int, dtype: str) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(batch, n, k, 2)).view(complex)[..., 0] for k in (n, columns))
    if name == "expm":
        a /= np.sqrt(n)  # so that the eigenvalues stay about 1 in size
    if "eig" in name:
        a = a + a.conj().mT
    return [x.astype(dtype) for x in [a, b][: 1 + (name == "solve")]]


def loss_of(result: Any) -> Any:
    """A real number that depends on every result, but not on an eigenvector's phase."""
    if isinstance(result, tuple) and result[1].ndim > result[0].ndim:
        w, v = result
        return (w * (v.real[..., 0, :] ** 2 + v.imag[..., 0, :] ** 2)).sum()
    return sum((x.real**2).sum() for x in (result if isinstance(result, tuple) else [result]))


def in_jax(function: Callable[..., Any], arrays: list[Any], with_gradient: bool) -> Any:
    if with_gradient:
        plain = function
        function = jax.value_and_grad(lambda *xs: loss_of(plain(*xs)), range(len(arrays)))
    return functools.partial(jax.jit(function), *jax.device_put(arrays))


def in_torch(name: str, arrays: list[Any], with_gradient: bool) -> Callable[[], Any]:
    import torch

    function = getattr(torch.linalg, {"expm": "matrix_exp"}.get(name, name))
    tensors = [torch.from_numpy(x).requires_grad_(with_gradient) for x in arrays]
    if with_gradient:
        return lambda: torch.autograd.grad(loss_of(function(*tensors)), tensors)
    return lambda: function(*tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dtypes, modes = ["complex64", "complex128"], ["value", "gradient"]
    parser.add_argument("functions", nargs="*", default=FUNCTIONS)
    parser.add_argument("--dtype", nargs="+", choices=dtypes, default=dtypes)
    parser.add_argument("--mode", nargs="+", choices=modes, default=modes)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2, 4, 8, 16])
    parser.add_argument("--batch", type=int, default=4096)
    parser.add_argument("--columns", type=int, default=1, help="of solve's right-hand side")
    parser.add_argument("--only-jax", action="store_true")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    jax.config.update("jax_enable_x64", True)
    has_torch = not options.only_jax and importlib.util.find_spec("torch")

    print("Each cell has the speed-up over the faster peer, and our nanoseconds a matrix.\n")
    print("| Function | Mode | dtype |", " | ".join(map(str, options.sizes)), "|")
    print("|---" * (3 + len(options.sizes)) + "|")
    for name in options.functions:
        theirs = jax.scipy.linalg.expm if name == "expm" else getattr(jnp.linalg, name)
        for mode, dtype in ((mode, dtype) for mode in options.mode for dtype in options.dtype):
            cells = []
            for n in options.sizes:
                given = operands(name, options.batch, n, options.columns, dtype), mode != "value"
                calls = {"ours": in_jax(getattr(jc.linalg, name), *given)}
                calls["JAX"] = in_jax(theirs, *given)
                calls |= {"PyTorch": in_torch(name, *given)} if has_torch else {}
                times = take_turns(calls, options.rounds, burst=0.02)
                gain, peer = min((times.speed_up("ours", x), x) for x in list(calls)[1:])
                each = 1e9 * times.seconds("ours") / options.batch
                cells.append(f"{gain:.1f}× {peer}, {each:.0f}")
            print(f"| `{name}` | {mode} | {dtype} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
