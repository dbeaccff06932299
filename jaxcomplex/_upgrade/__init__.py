"""`upgrade` and `explain`: this project's kernels for code written in plain JAX."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxcomplex._inputs import checked, require_callable
from jaxcomplex._runtime.compat import promoting_freely
from jaxcomplex._upgrade.choice import Choice, Ops, choose
from jaxcomplex._upgrade.report import Report
from jaxcomplex._upgrade.rewrite import Rewriter

_JAX_ARRAY = (jax.Array, jax.ShapeDtypeStruct)


def upgrade(
    f: Callable[..., Any] | None = None, *, ops: Ops = None, exclude: Ops = None
) -> Callable[..., Any]:
    """Returns `f` with JAX's complex primitives replaced by jaxcomplex's.

    `f` is traced on each call, so like a jitted function it cannot branch on its arrays' values;
    put `jax.jit` around the result to trace once. Arrays and complex scalars among the arguments
    are traced, and everything else reaches `f` as it is. The swap reaches inside `jit`, `scan`,
    `while_loop`, `cond`, `checkpoint` and `shard_map`, but not inside a call that has its own
    derivative rule. `conj` and `transpose` in front of a matrix product become its flags. On
    the CPU, each connected region of elementwise ops, broadcasts and sums runs as one call, so a
    sum over pairs keeps no pairs in memory, forward or backward.

    `ops` lists what to swap, by jaxcomplex's names or functions; "matmul" stands for every
    product, "fuse" for regions, and "all" for everything. These are swapped on every platform. The
    default is regions, the ops that JAX gets wrong and, on the CPU alone, those that it runs more
    slowly. `exclude` drops some names from that default, or from `ops`.

    Write `grad(upgrade(f))`: `upgrade(grad(f))` has JAX's derivative formulas built in.

    >>> below_the_cut = complex(-4.0, -0.0)
    >>> print(jc.upgrade(jnp.sqrt)(below_the_cut))
    -2j
    """
    decorate = functools.partial(_upgraded, choose("upgrade", ops, exclude))
    return decorate if f is None else decorate(f)


def _upgraded(choice: Choice, f: Callable[..., Any]) -> Callable[..., Any]:
    _require_function("upgrade", f)
    rewriter = Rewriter(choice)

    @functools.wraps(f, updated=())
    def upgraded(*args: Any, **kwargs: Any) -> Any:
        program, arrays, rebuild_result = _trace("upgrade", f, args, kwargs)
        with promoting_freely():
            return rebuild_result(rewriter.run(program, *arrays))

    return upgraded


def explain(
    f: Callable[..., Any], *, ops: Ops = None, exclude: Ops = None
) -> Callable[..., Report]:
    """Returns a function that reports what `upgrade` does with `f` and the same arguments.

    `f` is traced and not run. The report prints as a table. Its `swapped` and `left` are lists of
    entries, each with the `op`, the `reason`, the `source` line and a `count`. The reason says so
    if a swap holds on the CPU alone. Its `regions` each have their `ops`, the `shape` that they run
    over, what they are `ended_by`, a `source` and a `count`. A call that is left whole has the
    counts of its ops `inside`.

    >>> report = jc.explain(lambda z: jnp.sign(jnp.arcsin(z)))(2 + 1j)
    >>> [entry.op for entry in report.swapped], [entry.op for entry in report.left]
    (['asin'], ['sign'])
    """
    _require_function("explain", f)
    rewriter = Rewriter(choose("explain", ops, exclude))

    def report(*args: Any, **kwargs: Any) -> Report:
        program, _, _ = _trace("explain", f, args, kwargs)
        with promoting_freely():
            return rewriter.report(program)

    return report


def _require_function(caller: str, f: Any) -> None:
    require_callable(caller, f)
    kind = f if isinstance(f, type) else type(f)
    # A Linen module can be called only once it is bound to its variables.
    is_linen = any(base.__module__ == "flax.linen.module" for base in kind.__mro__)
    if is_linen and getattr(f, "scope", None) is None:
        raise TypeError(
            f"jaxcomplex.{caller} takes a function, but got the Flax module {kind.__name__}. Write "
            f"jc.{caller}(model.apply). For NetKet, write nk.vqs.MCState(sampler, "
            "apply_fun=jc.upgrade(model.apply), init_fun=model.init), or call jc.install()."
        )


def _trace(
    caller: str, f: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, list[Any], Callable[[list[Any]], Any]]:
    """The program of `f`, its inputs, and the function that turns its outputs into f's result."""
    arrays, rebuild_arguments = _partition((args, list(kwargs.values())), _is_array)
    # Converted now, in the caller's precision: the equation that reads one may have its own.
    arrays = [x if isinstance(x, _JAX_ARRAY) else jnp.asarray(checked(caller, x)) for x in arrays]
    rebuilders = []

    def on_arrays(*traced: Any) -> list[Any]:
        positional, named = rebuild_arguments(list(traced))
        result = f(*positional, **dict(zip(kwargs, named, strict=True)))
        outputs, rebuild = _partition(result, lambda leaf: isinstance(leaf, jax.core.Tracer))
        rebuilders.append(rebuild)
        return outputs

    on_arrays.__name__ = on_arrays.__qualname__ = getattr(f, "__name__", "upgraded")
    return jax.make_jaxpr(on_arrays)(*arrays), arrays, rebuilders[0]


def _is_array(leaf: Any) -> bool:
    if isinstance(leaf, np.ndarray):
        return jnp.issubdtype(leaf.dtype, jnp.number) or leaf.dtype == bool
    return isinstance(leaf, (*_JAX_ARRAY, complex, np.complexfloating))


def _partition(
    tree: Any, select: Callable[[Any], bool]
) -> tuple[list[Any], Callable[[list[Any]], Any]]:
    """The selected leaves, and a function that rebuilds the tree with others in their place."""
    leaves, structure = jax.tree.flatten(tree)
    kept = {index: leaf for index, leaf in enumerate(leaves) if not select(leaf)}
    count = len(leaves)  # `rebuild` outlives the trace, so it must not hold the selected leaves

    def rebuild(values: list[Any]) -> Any:
        rest = iter(values)
        return jax.tree.unflatten(
            structure, [kept[i] if i in kept else next(rest) for i in range(count)]
        )

    return [leaf for index, leaf in enumerate(leaves) if index not in kept], rebuild
