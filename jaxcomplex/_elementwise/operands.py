"""Checks, promotes and aligns the operands of elementwise ops."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxcomplex._inputs import checked
from jaxcomplex._runtime.compat import INLINE, vary_alike

_Function = TypeVar("_Function", bound=Callable[..., Any])
_NUMPY_TYPES = (np.ndarray, np.generic)


class _Jitted:
    """It has the methods of a jitted function, and pickles by its name.

    They are not attributes of a plain function, since `jax.grad` and `jax.jit` would copy those:
    `jit(grad(f)).lower` would then lower `f`.
    """

    __slots__ = ("__dict__", "__weakref__", "_compiled")

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._compiled = jax.jit(function, inline=INLINE, **options)
        functools.update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # jit refuses an unusual NumPy array without saying what to do, and once it has compiled,
        # it misreads a byte-swapped one. The loop keeps this check out of a scalar call's time.
        for x in (*args, *kwargs.values()) if kwargs else args:
            if issubclass(type(x), _NUMPY_TYPES):
                named = {name: self._accepted(value) for name, value in kwargs.items()}
                return self._compiled(*map(self._accepted, args), **named)
        return self._compiled(*args, **kwargs)

    def _accepted(self, x: Any) -> Any:
        return checked(self.__name__, x) if isinstance(x, _NUMPY_TYPES) else x

    def __getattr__(self, name: str) -> Any:
        if name in ("clear_cache", "eval_shape", "lower", "trace"):
            return getattr(self._compiled, name)
        raise AttributeError(f"a jaxcomplex function has no attribute {name!r}")

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<function {self.__module__}.{self.__qualname__}>"


def jitted(function: _Function, **options: Any) -> _Function:
    """Gives eager calls the speed of `jax.numpy`'s."""
    return cast(_Function, _Jitted(function, **options))


def any_complex(*operands: Any) -> bool:
    return any(map(jnp.iscomplexobj, operands))


def as_complex(*operands: Any) -> list[jax.Array]:
    return _promoted(operands, complex)


def as_real(op: str, *operands: Any) -> list[jax.Array]:
    """The operands in the float type of their complex counterpart."""
    operands = tuple(checked(op, operand) for operand in operands)
    if any_complex(*operands):
        got = " and ".join(str(jnp.result_type(operand)) for operand in operands)
        raise TypeError(
            f"jaxcomplex.{op} takes real input, but got {got}. Take .real, .imag or abs first."
        )
    return _promoted(operands, float)


def on_floats(function: Callable[[jax.Array], jax.Array]) -> Callable[[jax.Array], jax.Array]:
    """Lets a JAX function that takes only floats take integers and booleans, as `jnp`'s do."""
    return lambda x: function(
        x if jnp.issubdtype(x.dtype, jnp.floating) else _promoted((x,), float)[0]
    )


def _promoted(operands: tuple[Any, ...], kind: type) -> list[jax.Array]:
    dtype, weak = jax.dtypes.result_type(*operands, return_weak_type_flag=True)
    if weak:
        # Promotion against a Python zero is the one public cast that keeps a type weak.
        zero = kind(0)
        return [
            jnp.asarray(x)
            if jnp.result_type(x) == jnp.result_type(zero)
            else jnp.where(True, x, zero)
            for x in operands
        ]
    double = dtype.itemsize == (16 if dtype.kind == "c" else 8)
    real = np.float64 if double else np.float32
    target = np.promote_types(real, np.complex64) if kind is complex else real
    return [lax.convert_element_type(operand, target) for operand in operands]


def aligned(op: str, *operands: jax.Array) -> list[jax.Array]:
    """The operands with one rank, except that a single element is a scalar. None is expanded."""
    operands = tuple(map(jnp.asarray, operands))  # an eager rule can get a jaxpr's literals
    shapes = [operand.shape for operand in operands]
    if len(set(shapes)) == 1:
        return vary_alike(*operands)
    try:
        shape = jnp.broadcast_shapes(*shapes)
    except ValueError:
        arrays = filter(None, shapes)
        raise ValueError(
            f"jaxcomplex.{op} cannot broadcast shapes {' and '.join(map(str, arrays))}. "
            "Their trailing axes must match or have length 1."
        ) from None
    if math.prod(shape) == 1:
        return vary_alike(*(x.reshape(shape) for x in operands))
    return vary_alike(
        *(x.reshape(()) if x.size == 1 else lax.broadcast_to_rank(x, len(shape)) for x in operands)
    )
