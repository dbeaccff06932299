"""What the public functions take, and the errors for everything else."""

import functools
import operator
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike


class Lazy:
    """An array, with a conjugation or a swap of its last two axes still to be applied.

    This is all that an op needs of a `ConjView`, which can therefore use the ops in its methods.
    """

    # Pickles store these names.
    __slots__ = ("_conjugated", "_stored", "_transposed")

    def __init__(self, stored: jax.Array, conjugated: bool, transposed: bool) -> None:
        self._stored = stored
        self._conjugated = conjugated
        self._transposed = transposed

    def _in_order(self) -> jax.Array:
        return self._stored.mT if self._transposed else self._stored

    def _resolved(self) -> jax.Array:
        return jnp.conj(self._in_order()) if self._conjugated else self._in_order()

    def _holding(self, values: jax.Array) -> Self:
        """A view with the same things pending, that resolves to `values`."""
        flags = self._conjugated, self._transposed
        return type(self)(Lazy(values, *flags)._resolved(), *flags)  # each step undoes itself


OperandLike = ArrayLike | Lazy


def checked(op: str, operand: Any) -> Any:
    """The operand as an array or scalar of numbers that JAX takes, with a lazy view resolved."""
    if isinstance(operand, int | float | complex):
        return operand
    if isinstance(operand, Lazy):
        return operand._resolved()
    if isinstance(operand, np.ndarray):
        if np.ma.isMaskedArray(operand):
            raise _refusal(op, "a masked array", "Fill it with .filled(value).")
        if not operand.dtype.isnative:  # as read from a FITS or HDF5 file
            operand = operand.astype(operand.dtype.newbyteorder("="))
    elif not isinstance(operand, jax.Array | np.generic):
        if not hasattr(operand, "__jax_array__"):
            raise _refusal(op, type(operand).__name__, "Convert it with jnp.asarray.")
        operand = operand.__jax_array__()  # such as a Flax variable
    if fault := _dtype_fault(operand.dtype):
        raise _refusal(op, *fault)
    return operand


def static_order(op: str, n: Any, highest: int) -> int:
    """An order that selects a kernel or sets a shape, and so cannot be traced."""
    try:
        order = operator.index(n)
    except TypeError:
        raise TypeError(
            f"jaxcomplex.{op} takes one static integer as its order n, but got {n!r}. "
            "Convert it with int, and under jax.jit name it in static_argnums."
        ) from None
    if not 0 <= order <= highest:
        raise ValueError(f"jaxcomplex.{op} takes an order n from 0 to {highest}, but got {order}.")
    return order


def static_axis(op: str, axis: Any, rank: int) -> int:
    """Counted from the front."""
    try:
        index = operator.index(axis)
    except TypeError:
        raise TypeError(
            f"jaxcomplex.{op} takes one static integer as axis, not {axis!r}."
        ) from None
    if not -rank <= index < rank:
        raise ValueError(f"jaxcomplex.{op} cannot step along axis {index} of {rank} axes.")
    return index % rank


def unpack(op: str, x: OperandLike) -> tuple[jax.Array, bool, bool]:
    """The stored array, and whether it is still to be conjugated and to be transposed."""
    if isinstance(x, Lazy):
        return x._stored, x._conjugated, x._transposed
    array = checked(op, x)
    return array if isinstance(array, jax.Array) else jnp.asarray(array), False, False


@functools.cache
def _dtype_fault(dtype: Any) -> tuple[str, str] | None:
    """What keeps JAX from computing with this dtype, and the remedy; None if nothing does."""
    if jnp.issubdtype(dtype, jax.dtypes.prng_key):
        return f"a PRNG key (dtype {dtype})", "Draw numbers from it with jax.random."
    if dtype == np.object_:
        return "an array of dtype object", "Convert it with .astype(complex) or .astype(float)."
    for extended, double in ((np.longdouble, np.float64), (np.clongdouble, np.complex128)):
        if dtype == extended and dtype != double:
            remedy = f"Round it with .astype(np.{double.__name__})."
            return f"long double (dtype {dtype}), which JAX lacks", remedy
    # NumPy counts a time difference as an integer.
    if (jnp.issubdtype(dtype, jnp.number) and dtype.kind != "m") or dtype == np.bool_:
        return None
    return f"dtype {dtype}", "Convert it to numbers first."


def _refusal(op: str, got: str, remedy: str) -> TypeError:
    return TypeError(
        f"jaxcomplex.{op} takes numeric arrays, scalars or views, but got {got}. {remedy}"
    )


def is_complex(value: Any) -> bool:
    """Whether `value` is a complex scalar, array or abstract value."""
    if hasattr(value, "dtype"):
        return jnp.issubdtype(value.dtype, jnp.complexfloating)
    return isinstance(value, complex)


def require_callable(name: str, fun: Any) -> None:
    if not callable(fun):
        raise TypeError(
            f"jaxcomplex.{name} takes a function, but got {type(fun).__name__}. "
            "Pass the function itself, not its result."
        )
