"""Matrix products of arrays and lazy views."""

from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.typing import ArrayLike, DTypeLike

from jaxcomplex._inputs import OperandLike, unpack
from jaxcomplex._products.factor import Factor
from jaxcomplex._products.options import Options, checked_options
from jaxcomplex._products.sharding import add_product, gram_matrix, product


def _factor(op: str, x: OperandLike) -> Factor:
    return Factor(*unpack(op, x))


def _arguments(
    op: str, a: OperandLike, b: OperandLike, *options: Any
) -> tuple[Options, Factor, Factor]:
    factors = _factor(op, a), _factor(op, b)
    return checked_options(op, factors, *options), *factors


def _require_rank(op: str, rank: int, a: Factor, b: Factor) -> None:
    if a.array.ndim != rank or b.array.ndim != rank:
        raise ValueError(
            f"jaxcomplex.{op} takes two {rank}-D factors, but got shapes {a.shape} and {b.shape}. "
            "matmul takes vectors and any number of batch axes."
        )
    if a.shape[:-2] != b.shape[:-2]:
        raise ValueError(
            f"jaxcomplex.{op} takes batches of equal length, but got shapes {a.shape} and "
            f"{b.shape}. matmul broadcasts them."
        )


def _require_contraction(op: str, a: Factor, b: Factor) -> None:
    if not a.shape or not b.shape:
        raise ValueError(
            f"jaxcomplex.{op} takes no scalars, but got shapes {a.shape} and {b.shape}. Use *."
        )
    inner = b.shape[-2:][0]
    if a.shape[-1] != inner:
        raise ValueError(
            f"jaxcomplex.{op} cannot multiply shapes {a.shape} and {b.shape}: the contracted axes "
            f"must have the same length, but have {a.shape[-1]} and {inner}."
        )


def _is_complex(*factors: Factor) -> bool:
    return any(factor.array.dtype.kind == "c" for factor in factors)


def _in_precision(x: Factor, dtype: Any) -> Factor:
    """A real factor stays real, which halves the work."""
    dtype = dtype if _is_complex(x) else jnp.finfo(dtype).dtype
    return x if x.array.dtype == dtype else replace(x, array=x.array.astype(dtype))


def _with_axes(x: Factor, *axes: int) -> Factor:
    return replace(x, array=lax.expand_dims(x.array, axes)) if axes else x


@partial(jax.jit, static_argnums=(0, 1), inline=True)
def _matmul(op: str, options: Options, a: Factor, b: Factor) -> jax.Array:
    _require_contraction(op, a, b)
    batches = zip(a.shape[-3::-1], b.shape[-3::-1], strict=False)
    if any(left != right and 1 not in (left, right) for left, right in batches):
        raise ValueError(
            f"jaxcomplex.{op} cannot multiply shapes {a.shape} and {b.shape}: their batch axes "
            "must be equal or 1."
        )
    if not _is_complex(a, b):
        return jnp.matmul(a.resolved(), b.resolved(), **options._asdict())

    dtype = options.working_type(a.array, b.array)
    a, b = _in_precision(a, dtype), _in_precision(b, dtype)
    vector_axes = [axis for axis, x in ((-2, a), (-1, b)) if x.array.ndim == 1]
    b = _with_axes(b, 1) if b.array.ndim == 1 else b
    rank = max(a.array.ndim, b.array.ndim)
    a, b = (_with_axes(x, *range(rank - x.array.ndim)) for x in (a, b))
    return options.converted(lax.squeeze(product(a, b), vector_axes))


def matmul(
    a: OperandLike,
    b: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """The matrix product of arrays or views, with NumPy's rules for vectors and batches.

    Views are conjugated and transposed as they are read, and a broadcast operand is not expanded.
    Each entry is within (k + 2) eps (|a| @ |b|) of exact, where k is the contracted length; its
    last bits depend on the machine. If both operands are real, this is `jnp.matmul`.

    Every product takes jax.numpy's two keywords. A complex one runs at full precision whatever
    `precision` says. `preferred_element_type` is the result's dtype, and the sums are taken in it
    if it is wider than the operands'.

    >>> a = jnp.array([[1j, 2], [0, 1]])
    >>> jc.matmul(jc.adjoint(a), jnp.array([1 + 1j, 1]))
    Array([1.-1.j, 3.+2.j], dtype=complex64)
    """
    return _matmul("matmul", *_arguments("matmul", a, b, precision, preferred_element_type))


def mm(
    a: OperandLike,
    b: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """`matmul` of exactly two matrices.

    >>> jc.mm(jnp.array([[1j, 2]]), jnp.array([[1], [3]]))
    Array([[6.+1.j]], dtype=complex64)
    """
    options, *factors = _arguments("mm", a, b, precision, preferred_element_type)
    _require_rank("mm", 2, *factors)
    return _matmul("mm", options, *factors)


def bmm(
    a: OperandLike,
    b: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """`matmul` of two equally long batches of matrices.

    >>> a = jnp.ones((5, 2, 3), jnp.complex64)
    >>> jc.bmm(jc.adjoint(a), a).shape
    (5, 3, 3)
    """
    options, *factors = _arguments("bmm", a, b, precision, preferred_element_type)
    _require_rank("bmm", 3, *factors)
    return _matmul("bmm", options, *factors)


@partial(jax.jit, static_argnums=0, inline=True)
def _dot(options: Options, a: Factor, b: Factor) -> jax.Array:
    if a.shape and b.shape:
        _require_contraction("dot", a, b)
    if not a.shape or not b.shape or not _is_complex(a, b):
        return jnp.dot(a.resolved(), b.resolved(), **options._asdict())
    if a.array.ndim == 1 or b.array.ndim <= 2:
        return _matmul("dot", options, a, b)
    # Every matrix of a is multiplied by every matrix of b.
    rows_axis = a.array.ndim - 2
    a = _with_axes(a, *range(rows_axis, rows_axis + b.array.ndim - 2))
    return jnp.moveaxis(_matmul("dot", options, a, b), -2, rows_axis)


def dot(
    a: OperandLike,
    b: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """NumPy's `dot`: contracts a's last axis with b's second last, or its only one.

    It conjugates nothing. Accuracy is as for `matmul`.

    >>> jc.dot(jnp.array([1j, 2]), jnp.array([1j, 1j]))
    Array(-1.+2.j, dtype=complex64)
    """
    return _dot(*_arguments("dot", a, b, precision, preferred_element_type))


@partial(jax.jit, static_argnums=0, inline=True)
def _vdot(options: Options, a: Factor, b: Factor) -> jax.Array:
    if a.array.size != b.array.size:
        raise ValueError(
            f"jaxcomplex.vdot takes arrays of equal size, but got shapes {a.shape} and {b.shape}."
        )
    if not _is_complex(a, b):
        return jnp.vdot(a.resolved(), b.resolved(), **options._asdict())
    # The terms may be summed in any order, as long as both operands are flattened alike.
    reorder = not (a.transpose and b.transpose and a.shape == b.shape)
    a, b = (
        Factor((x.array.mT if x.transpose and reorder else x.array).ravel(), x.conj) for x in (a, b)
    )
    return _matmul("vdot", options, a.toggled(conj=True), b)


def vdot(
    a: OperandLike,
    b: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """The sum of conj(a) * b over both arrays, flattened. Accuracy is as for `matmul`.

    >>> jc.vdot(jnp.array([1j, 2]), jnp.array([1j, 1j]))
    Array(1.+2.j, dtype=complex64)
    """
    return _vdot(*_arguments("vdot", a, b, precision, preferred_element_type))


@partial(jax.jit, static_argnums=(0, 1, 2, 3), inline=True)
def _addmm(
    op: str,
    rank: int,
    beta_may_be_zero: bool,
    options: Options,
    c: Factor,
    a: Factor,
    b: Factor,
    alpha: Factor | None,
    beta: Factor | None,
) -> jax.Array:
    _require_rank(op, rank, a, b)
    _require_contraction(op, a, b)
    shape = (*a.shape[:-1], b.shape[-1])
    lengths = zip(c.shape[::-1], shape[::-1], strict=False)
    if c.array.ndim > rank or any(own not in (1, length) for own, length in lengths):
        raise ValueError(
            f"jaxcomplex.{op} cannot broadcast c of shape {c.shape} to the product's, {shape}."
        )
    scalars = [x.array for x in (alpha, beta) if x is not None]
    if any(x.shape for x in scalars):
        raise ValueError(
            f"jaxcomplex.{op} takes scalars for alpha and beta, but got shape "
            f"{max(x.shape for x in scalars)}. Use jax.vmap for several."
        )

    dtype = options.working_type(c.array, a.array, b.array, *scalars)
    addend = c.resolved().astype(dtype)
    if beta is not None:
        if beta_may_be_zero:
            # Finite entries stay, since they are the derivative with respect to beta.
            ignored = (beta.array == 0) & ~jnp.isfinite(addend)
            addend = jnp.where(ignored, jnp.zeros((), dtype), addend)
        addend = beta.resolved() * addend
    if not _is_complex(a, b):
        term = _matmul(op, options, a, b)
        return options.converted(addend + (term if alpha is None else alpha.resolved() * term))
    scale = jnp.asarray(1 if alpha is None else alpha.resolved(), dtype)
    a, b = _in_precision(a, dtype), _in_precision(b, dtype)
    return options.converted(add_product(a, b, addend, scale))


def _scaled_sum(
    op: str,
    rank: int,
    operands: tuple[OperandLike, ...],
    alpha: ArrayLike,
    beta: ArrayLike,
    *options: Any,
) -> jax.Array:
    factors: list[Factor | None] = [_factor(op, x) for x in operands]
    # The default of 1 needs no multiplication.
    factors += [None if type(x) is int and x == 1 else _factor(op, x) for x in (alpha, beta)]
    beta_may_be_zero = not isinstance(beta, int | float | complex) or bool(beta == 0)
    return _addmm(op, rank, beta_may_be_zero, checked_options(op, factors, *options), *factors)


def addmm(
    c: OperandLike,
    a: OperandLike,
    b: OperandLike,
    *,
    alpha: ArrayLike = 1,
    beta: ArrayLike = 1,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """`beta * c + alpha * (a @ b)` for matrices a and b, with no array for the product alone.

    `c` broadcasts to the product's shape; if it is donated, the result takes its place. `alpha`
    and `beta` are scalars, which may be complex and traced. If `beta` is 0, NaNs and infinities
    in `c` are ignored. The product's accuracy is as for `matmul`.

    >>> a = jnp.array([[1j, 2]])
    >>> jc.addmm(jnp.ones((1, 1)), a, jc.adjoint(a), alpha=1j, beta=2)
    Array([[2.+5.j]], dtype=complex64)
    """
    return _scaled_sum("addmm", 2, (c, a, b), alpha, beta, precision, preferred_element_type)


def baddbmm(
    c: OperandLike,
    a: OperandLike,
    b: OperandLike,
    *,
    alpha: ArrayLike = 1,
    beta: ArrayLike = 1,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """`addmm` for two equally long batches of matrices.

    >>> a = jnp.ones((5, 2, 3), jnp.complex64)
    >>> jc.baddbmm(jnp.eye(3), jc.adjoint(a), a, beta=0.1).shape
    (5, 3, 3)
    """
    return _scaled_sum("baddbmm", 3, (c, a, b), alpha, beta, precision, preferred_element_type)


@partial(jax.jit, static_argnums=0, inline=True)
def _gram(options: Options, a: Factor) -> jax.Array:
    if options.preferred_element_type is not None:
        a = replace(a, array=a.array.astype(options.working_type(a.array)))
    return options.converted(gram_matrix(a, None if _is_complex(a) else options.precision))


def gram(
    a: OperandLike,
    *,
    precision: lax.PrecisionLike = None,
    preferred_element_type: DTypeLike | None = None,
) -> jax.Array:
    """`adjoint(a) @ a` in half the work, for a matrix or a batch of them.

    The result is exactly Hermitian, with a real diagonal. Accuracy is as for `matmul`. For
    `a @ adjoint(a)`, call `gram(adjoint(a))`.

    >>> jc.gram(jnp.array([[1 + 1j, 2]]))
    Array([[2.+0.j, 2.-2.j],
           [2.+2.j, 4.+0.j]], dtype=complex64)
    """
    factor = _factor("gram", a)
    if factor.array.ndim < 2:
        raise ValueError(
            f"jaxcomplex.gram takes a matrix or a batch of them, but got shape {factor.shape}. "
            "For a vector, use vdot(a, a)."
        )
    return _gram(checked_options("gram", [factor], precision, preferred_element_type), factor)
