"""Calls into JAX that differ between its supported versions, and the settings that rules run in."""

import contextlib
import functools
import math
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import jax
import jax.experimental
import jax.extend.core
from jax import lax
from jax.extend.core import Jaxpr, JaxprEqn, Primitive
from jax.interpreters import batching, partial_eval

# For `jit(inline=)`: leave no call in the caller's jaxpr. In JAX 0.12, True keeps it there.
INLINE: Any = jax.Inline.JAX_EARLY if hasattr(jax, "Inline") else True


def lax_primitives(names: Iterable[str]) -> list[Primitive]:
    """JAX's primitives of these names. Older versions have no `log2`, and write it with `log`."""
    return [getattr(lax, f"{x}_p") for x in names if x != "log2" or hasattr(lax, "log2")]


def varying_axes(aval: Any) -> frozenset[Hashable]:
    """The `shard_map` axes along which a value of this type differs between devices."""
    if hasattr(aval, "manual_axis_type"):
        return aval.manual_axis_type.varying
    return aval.vma


def vary_alike(*arrays: jax.Array) -> list[jax.Array]:
    """Marks each array as varying along every `shard_map` axis that any of them varies along."""
    own = [varying_axes(jax.typeof(array)) for array in arrays]
    every = frozenset().union(*own)
    return [_vary(array, tuple(every - axes)) for array, axes in zip(arrays, own, strict=True)]


def varying_as(aval: Any, array: jax.Array) -> jax.Array:
    """Marks the array as varying wherever a value of this type does."""
    return _vary(array, tuple(varying_axes(aval) - varying_axes(jax.typeof(array))))


def _vary(array: jax.Array, axes: tuple[Hashable, ...]) -> jax.Array:
    if not axes:
        return array
    if hasattr(lax, "pcast"):
        return lax.pcast(array, axes, to="varying")
    return lax.pvary(array, axes)  # type: ignore[attr-defined, unused-ignore]


def partition_count(lowering_context: Any) -> int:
    """Between how many devices XLA may split the operands of the op being lowered."""
    context = lowering_context.module_context.axis_context
    if hasattr(context, "manual_axes"):  # inside shard_map
        sizes = context.mesh.shape.items()
        return math.prod(size for axis, size in sizes if axis not in context.manual_axes)
    return getattr(context, "num_devices", 1)  # the older pmap has no such count


def is_partitioned(lowering_context: Any) -> bool:
    return partition_count(lowering_context) > 1


def enable_x64(enabled: bool) -> Any:
    """A context in which 64-bit types are on or off."""
    home: Any = jax if hasattr(jax, "enable_x64") else jax.experimental
    return home.enable_x64(enabled)


def any_64_bit(values: Sequence[Any]) -> bool:
    """Whether any of these arrays, variables or types exists only with 64-bit types on."""
    dtypes = {str(getattr(getattr(x, "aval", x), "dtype", "")) for x in values}
    return not dtypes.isdisjoint({"complex128", "float64", "int64", "uint64"})


def precision_for(dtypes: Iterable[Any]) -> Any:
    """A context in which 64-bit types are on if any of these is one."""
    return precision_for_values([jax.ShapeDtypeStruct((), dtype) for dtype in set(dtypes)])


def precision_for_values(values: Sequence[Any]) -> Any:
    """The same, for arrays, variables or their types."""
    return enable_x64(True) if any_64_bit(values) else contextlib.nullcontext()


@contextlib.contextmanager
def promoting_freely() -> Iterator[None]:
    """Strict promotion is a rule for the user's code. Ours mixes dtypes and ranks on purpose."""
    with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
        yield


def in_own_settings(function: Callable[..., Any]) -> Callable[..., Any]:
    """Runs a rule or a lowering with free promotion, and with 64-bit types on if it is passed any.

    Such a function runs after a scoped `enable_x64` has ended, and would narrow its arrays.
    """

    @functools.wraps(function)
    def wrapped(*args: Any, **params: Any) -> Any:
        with promoting_freely(), precision_for_values(jax.tree.leaves(args)):
            return function(*args, **params)

    return wrapped


def register_batching(primitive: Primitive, rule: Callable[..., Any]) -> None:
    """`rule(operands, axes, **params)` is called only if some operand is mapped."""

    def batched(_: Any, operands: Sequence[Any], axes: Sequence[int | None], **params: Any) -> Any:
        if any(axis is not None for axis in axes):
            return in_own_settings(rule)(operands, axes, **params)
        results = primitive.bind(*operands, **params)
        return results, [None] * len(results) if primitive.multiple_results else None

    batching.fancy_primitive_batchers[primitive] = batched


def copy_batching(original: Primitive, primitive: Primitive) -> None:
    """Gives `primitive` the batching rule of `original`. Older versions have two tables."""
    if original not in batching.fancy_primitive_batchers:
        rules: Any = batching.primitive_batchers
        rules[primitive] = rules[original]
        return

    # Older versions keep apart which rules must not be called when no operand is mapped.
    def batched(data: Any, operands: Sequence[Any], axes: Sequence[Any], **params: Any) -> Any:
        if all(axis is None for axis in axes):
            return primitive.bind(*operands, **params), None
        return batching.fancy_primitive_batchers[original](data, operands, axes, **params)

    batching.fancy_primitive_batchers[primitive] = batched


def register_pruning(
    primitive: Primitive, rule: Callable[[Sequence[bool], JaxprEqn], JaxprEqn]
) -> None:
    """`rule(used, eqn)` gives an equation on the same operands, if any result is used."""

    def pruned(used: Sequence[bool], *rest: Any) -> tuple[list[bool], JaxprEqn | None]:
        eqn = rest[-1]  # newer versions first say which operands are live
        return [any(used)] * len(eqn.invars), rule(used, eqn) if any(used) else None

    partial_eval.dce_rules[primitive] = pruned


def is_program(value: Any) -> bool:
    """Whether `value` is a jaxpr. Before JAX 0.12, one with constants has a class of its own."""
    return isinstance(value, Jaxpr) or type(value).__name__ == "ClosedJaxpr"


def opened(program: Any) -> Jaxpr:
    """A program's variables and equations."""
    return program if isinstance(program, Jaxpr) else program.jaxpr


def constants(program: Any) -> Sequence[Any]:
    """The values of a program's `constvars`."""
    return getattr(program, "consts", ())


def is_staged() -> bool:
    """Whether an op that is bound now goes into a program, as under `jit`, or runs at once."""
    home: Any = jax.extend.core if hasattr(jax.extend.core, "find_top_trace") else jax.core
    trace = home.find_top_trace(())
    while trace is not None and type(trace).__name__ != "DynamicJaxprTrace":
        trace = getattr(trace, "parent_trace", None)
    return trace is not None


def is_in_custom_rule() -> bool:
    """Whether JAX has called a `custom_jvp` or `custom_vjp` rule that is still running. It has no
    public way to tell, and False must be a safe answer."""
    home = jax.custom_vjp.defvjp.__module__
    return any(frame.f_globals.get("__name__") == home for frame, _ in traceback.walk_stack(None))


def maker_of(array: Any) -> tuple[Any, int] | None:
    """While a program is being traced: an array's equation, and its place among the results.

    Its `invars` are arrays. JAX does not promise any of this, so None must be a safe answer.
    """
    eqn = isinstance(array, partial_eval.DynamicJaxprTracer) and getattr(array, "parent", None)
    return (eqn, eqn.outvars.index(array.val)) if eqn else None


def is_annotated(eqn: JaxprEqn) -> bool:
    """Whether it was traced under `set_xla_metadata`, or under `compute_on` in older versions."""
    return bool(eqn.ctx.xla_metadata or getattr(eqn.ctx, "compute_type", None))


def with_only(program: Any, used: Sequence[bool]) -> Any:
    """A program on the same operands that computes only the `used` results."""
    jaxpr, _ = partial_eval.dce_jaxpr(opened(program), used, instantiate=True)
    return jaxpr if isinstance(program, Jaxpr) else program.replace(jaxpr=jaxpr)


def bind(primitive: Primitive, operands: Sequence[Any], params: dict[str, Any]) -> Any:
    """Binds a primitive with parameters in the form that an equation stores them."""
    converted: Any = primitive.get_bind_params(params)
    functions, converted = converted if isinstance(converted, tuple) else ((), converted)
    try:
        return primitive.bind(*functions, *operands, **converted)
    except Exception as error:
        # Under jax_debug_nans, older versions leave it to jax.jit's wrapper to translate this.
        if type(error).__name__ != "InternalFloatingPointError":
            raise
        name = params.get("name", primitive.name)
        raise FloatingPointError(f"invalid value ({error.args[1]}) encountered in {name}") from None


# The flags jax_remat3, jax_custom_jvp3 and jax_custom_vjp3 stage all these as one primitive.
_CALLS_BY_CLASS = {
    "RematTraced": "remat3",
    "CustomJVPTraced": "custom_jvp_call",
    "CustomVJPTraced": "custom_vjp_call",
}


def name_and_params(eqn: JaxprEqn) -> tuple[str, dict[str, Any]]:
    """What an equation does, with a call under the same name in every version."""
    if eqn.primitive.name != "call_hi_primitive":
        return eqn.primitive.name.replace("closed_call", "eval_jaxpr"), eqn.params
    [call] = eqn.params.values()
    kind, params = type(call).__name__, call.params
    if "traced" in params:
        params = {"call_jaxpr": params["traced"].jaxpr}
    return _CALLS_BY_CLASS.get(kind, kind), params


def scan_arity(params: dict[str, Any]) -> tuple[int, int]:
    """How many constants a `scan` has, and how many carries. Its operands start with those."""
    if "num_carry" in params:
        return params["num_consts"], params["num_carry"]
    constants, carries, _ = params["ft_in"].unpack()
    return len(constants), len(carries)


def mapped_like(params: dict[str, Any], body: Callable[..., Any]) -> Callable[..., Any]:
    """`body` under the `shard_map` that an equation with these parameters stands for."""
    return jax.shard_map(
        body,
        mesh=params["mesh"],
        in_specs=tuple(params["in_specs"]),
        out_specs=tuple(params["out_specs"]),
        axis_names=params["newly_manual_axes" if "newly_manual_axes" in params else "manual_axes"],
        check_vma=params["check_vma"],
    )
