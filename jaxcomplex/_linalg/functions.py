"""The public functions of `jaxcomplex.linalg`: their arguments, errors and result types."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
from jax import Array

from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._inputs import OperandLike, checked, require_callable, static_axis
from jaxcomplex._linalg.chains import CHAIN, STATES, after_each, no_terms
from jaxcomplex._linalg.determinants import DETERMINANT, LOG_DETERMINANT
from jaxcomplex._linalg.exponential import EXPONENTIAL
from jaxcomplex._linalg.hermitian import EIGENVALUES, EIGH, LOWER, MEAN, UPPER, eigh_subset
from jaxcomplex._linalg.solves import INVERSE, SOLVE
from jaxcomplex._linalg.spectral import function_of
from jaxcomplex._linalg.steps import REVERSED
from jaxcomplex._runtime.compat import in_own_settings

__all__ = ["chain", "det", "eigh", "eigvalsh", "expm", "funmh", "inv", "slogdet", "solve"]


def _square(name: str, a: OperandLike) -> Any:
    a = checked(f"linalg.{name}", a)
    if len(shape := jnp.shape(a)) < 2 or shape[-1] != shape[-2]:
        raise ValueError(
            f"jaxcomplex.linalg.{name} takes square matrices, (..., n, n), but got shape {shape}."
        )
    return a


def _broadcast(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return all(i == j or 1 in (i, j) for i, j in zip(first[::-1], second[::-1], strict=False))


@functools.cache
def _result_type(function: Callable[..., Any]) -> Any:
    """JAX does not export its named tuples."""
    return type(jax.eval_shape(function, jax.ShapeDtypeStruct((1, 1), jnp.complex64)))


@in_own_settings
def _strong(*operands: Any) -> list[Array]:
    """Complex, and with no weak type, which a job would pass on to its results."""
    return [x.astype(x.dtype) for x in as_complex(*operands)]


@jitted
def _solve(a: Array, b: Array) -> Array:
    if not any_complex(a, b):
        return jnp.linalg.solve(a, b)
    a, b = _strong(a, b)
    [x] = SOLVE(a, b[:, None] if b.ndim == 1 else b)
    return x[..., 0] if b.ndim == 1 else x


def solve(a: OperandLike, b: OperandLike) -> Array:
    """The x for which `a @ x` is b, by elimination with partial pivoting.

    b has shape (..., n, k), and its batch broadcasts against a's; or it is one vector, of shape
    (n,). A matrix that is exactly singular gives a result that is not finite.

    >>> print(jc.linalg.solve(jnp.array([[0, 2j], [4, 0]]), jnp.array([2, 2])) + 0)
    [0.5+0.j 0. -1.j]
    """
    a, b = _square("solve", a), checked("linalg.solve", b)
    shape = jnp.shape(b)
    if shape[-2:][:1] != a.shape[-1:] or not _broadcast(a.shape[:-2], shape[:-2]):
        raise ValueError(
            "jaxcomplex.linalg.solve takes shapes (..., n, n) and (..., n, k) or (n,), with "
            f"batches that broadcast, but got {a.shape} and {shape}. For a batch of vectors, write "
            "solve(a, b[..., None])[..., 0]."
        )
    return _solve(a, b)


@functools.partial(jitted, static_argnums=(0, 1))
def _one_result(job: Any, for_real: Any, a: Array) -> Array:
    return job(*_strong(a))[0] if any_complex(a) else for_real(a)


def inv(a: OperandLike) -> Array:
    """The inverse, by elimination with partial pivoting. It is not finite if a is exactly singular.

    >>> print(jc.linalg.inv(jnp.array([[2j, 0], [0, 1]]))[0, 0].imag)
    -0.5
    """
    return _one_result(INVERSE, jnp.linalg.inv, _square("inv", a))


def det(a: OperandLike) -> Array:
    """The determinant. Its derivatives of every order hold at singular matrices too.

    >>> singular = jnp.diag(jnp.array([0, 1, 2, 3j]))
    >>> print(jax.grad(jc.linalg.det, holomorphic=True)(singular)[0, 0].imag)
    6.0
    """
    return _one_result(DETERMINANT, jnp.linalg.det, _square("det", a))


@functools.partial(jitted, static_argnums=1)
def _slogdet(a: Array, method: str | None) -> Any:
    if not any_complex(a):
        return jnp.linalg.slogdet(a, method=method)
    return _result_type(jnp.linalg.slogdet)(*LOG_DETERMINANT(*_strong(a)))


def slogdet(a: OperandLike, *, method: str | None = None) -> tuple[Array, Array]:
    """The determinant's `sign`, of modulus 1, and `logabsdet`, the logarithm of its modulus.

    They are 0 and −∞ if a is exactly singular. `method` is JAX's, and matters only for real input.

    >>> sign, logabsdet = jc.linalg.slogdet(1e30j * jnp.eye(3))
    >>> print(sign.imag, f"{logabsdet:.2f}")
    -1.0 207.23
    """
    if method not in (None, "lu", "qr"):
        raise ValueError(
            f"jaxcomplex.linalg.slogdet takes method 'lu' or 'qr', but got {method!r}."
        )
    return _slogdet(_square("slogdet", a), method)


def _part(name: str, uplo: str | None, symmetrize: bool) -> int:
    if uplo not in (None, "L", "U"):
        raise ValueError(f"jaxcomplex.linalg.{name} takes UPLO 'L' or 'U', but got {uplo!r}.")
    return MEAN if symmetrize else UPPER if uplo == "U" else LOWER


def _bounds(subset: Any, n: Any) -> tuple[int, int]:
    complaint = (
        "jaxcomplex.linalg.eigh takes as subset_by_index two static integers (first, stop) with "
        f"0 <= first < stop <= {n}, but got {subset!r}."
    )
    try:
        first, stop = map(operator.index, subset)
    except (TypeError, ValueError):
        raise TypeError(complaint) from None
    if not 0 <= first < stop <= n:
        raise ValueError(complaint)
    return first, stop


@functools.partial(jitted, static_argnums=(1, 2))
@in_own_settings
def _eigh(a: Array, part: int, bounds: tuple[int, int] | None) -> Any:
    if not (bounds or any_complex(a)):
        return jnp.linalg.eigh(a, "U" if part == UPPER else "L", part == MEAN)
    [z] = _strong(a)
    w, v = eigh_subset(z, part, bounds) if bounds else EIGH(z, options=part)
    return _result_type(jnp.linalg.eigh)(w, v if any_complex(a) else v.real)


def eigh(
    a: OperandLike,
    UPLO: str | None = None,
    symmetrize_input: bool = True,
    *,
    subset_by_index: tuple[int, int] | None = None,
) -> tuple[Array, Array]:
    """A Hermitian matrix's `eigenvalues` in rising order, and its `eigenvectors` as columns.

    The matrix is (a + aᴴ) / 2, or without `symmetrize_input` the triangle that `UPLO` names. In
    each vector, the first entry whose squared modulus is over 0.3 of the largest is real and
    positive, and derivatives follow that rule.

    The vectors of a repeated eigenvalue have no derivative, which makes a whole gradient NaN.
    `subset_by_index=(first, stop)` gives only those eigenpairs, and then the others may repeat.

    >>> w, v = jc.linalg.eigh(jnp.array([[0, -1j], [1j, 0]]), subset_by_index=(1, 2))
    >>> print(f"{w[0]:.3f} {v[0, 0]:.3f} {v[1, 0].imag:.3f}")
    1.000 0.707+0.000j 0.707
    """
    a = _square("eigh", a)
    bounds = None if subset_by_index is None else _bounds(subset_by_index, a.shape[-1])
    return _eigh(a, _part("eigh", UPLO, symmetrize_input), bounds)


@functools.partial(jitted, static_argnums=1)
def _eigvalsh(a: Array, part: int) -> Array:
    return EIGENVALUES(*_strong(a), options=part)[0] if any_complex(a) else _eigh(a, part, None)[0]


def eigvalsh(a: OperandLike, UPLO: str | None = "L", *, symmetrize_input: bool = True) -> Array:
    """`eigh`'s eigenvalues, in less time.

    Where some repeat, the derivative is finite, and right for any symmetric function of them.

    >>> print([round(w, 3) for w in jc.linalg.eigvalsh(jnp.array([[2, -1j], [1j, 2]])).tolist()])
    [1.0, 3.0]
    """
    return _eigvalsh(_square("eigvalsh", a), _part("eigvalsh", UPLO, symmetrize_input))


def expm(A: OperandLike, *, upper_triangular: bool = False, max_squarings: int = 16) -> Array:
    """The matrix exponential, for any norm. Its gradient keeps only A.

    The keywords are JAX's, and matter only for real input.

    >>> x = jnp.array([[0, 1], [1, 0]])
    >>> print(f"{jc.linalg.expm(-1j * jnp.pi / 3 * x)[0, 0].real:.4f}")
    0.5000
    """
    if any_complex(A := _square("expm", A)):
        return _one_result(EXPONENTIAL, None, A)
    return jax.scipy.linalg.expm(A, upper_triangular=upper_triangular, max_squarings=max_squarings)


def funmh(a: OperandLike, func: Callable[[Array], Array]) -> Array:
    """The matrix that has the eigenvectors of (a + aᴴ) / 2, and `func` of its eigenvalues.

    `func` takes one real number and gives one, real or complex, and may close over traced values.
    Derivatives of every order are right where eigenvalues coincide, if `func` is smooth there. The
    result is real if both a and `func` are.

    >>> root = jc.linalg.funmh(jnp.array([[5, -4j], [4j, 5]]), jnp.sqrt)
    >>> print(f"{root[0, 0].real:.3f} {root[0, 1].imag:.3f}")
    2.000 -1.000
    """
    a = _square("funmh", a)
    require_callable("linalg.funmh", func)
    result, is_real = function_of(_strong(a)[0], func)
    return result.real if is_real and not any_complex(a) else result


@functools.partial(jitted, static_argnums=(2, 3, 4))
@in_own_settings
def _chain(a: Array, initial: Array | None, axis: int, reverse: bool, cumulative: bool) -> Array:
    is_real = not any_complex(a, 0 if initial is None else initial)
    a, x = _strong(a, jnp.eye(a.shape[-1], dtype=a.dtype) if initial is None else initial)
    x = jnp.expand_dims(x.reshape(*[1] * (1 - axis - x.ndim), *x.shape), axis - 2)
    params = {"options": REVERSED * reverse, "axis": axis}
    if cumulative:
        before, last = STATES(a, x, no_terms(x), **params)
        result = after_each(before, last, **params)
    else:
        result = CHAIN(a, x, **params)[0].squeeze(axis - 2)
    return result.real if is_real else result


def chain(
    a: OperandLike,
    initial: OperandLike | None = None,
    *,
    axis: int = -3,
    reverse: bool = False,
    cumulative: bool = False,
) -> Array:
    """a[T − 1] ⋯ a[1] a[0] `initial`, for square matrices along an axis, as one kernel.

    a's other leading axes are a batch, which broadcasts against `initial`'s. That has shape
    (..., n, k), and is the identity by default. `reverse` starts from a[T − 1] instead. With
    `cumulative`, the result keeps the axis, and has at t the product that ends with a[t].

    The error is that of a sequential loop. As in XLA's loops, a subnormal entry becomes 0.

    >>> x, z = jnp.array([[0, 1], [1, 0]]), jnp.array([[1j, 0], [0, 2]])
    >>> print(jc.linalg.chain(jnp.stack([x, z]))[0])
    [0.+0.j 0.+1.j]
    """
    a = _square("chain", a)
    axis = static_axis("linalg.chain", axis, a.ndim) - (a.ndim - 2)
    if axis >= 0:
        raise ValueError(
            "jaxcomplex.linalg.chain steps along an axis before the matrices' two, but got axis "
            f"{axis + a.ndim - 2} of shape {a.shape}."
        )
    if initial is not None:
        shape, batch = jnp.shape(initial := checked("linalg.chain", initial)), list(a.shape[:-2])
        del batch[axis]
        if shape[-2:-1] != a.shape[-1:] or not _broadcast(batch, shape[:-2]):
            raise ValueError(
                "jaxcomplex.linalg.chain takes an initial of shape (..., n, k) whose batch "
                f"broadcasts against a's, but got {a.shape} and {shape}. For a vector, add an axis."
            )
    return _chain(a, initial, axis, bool(reverse), bool(cumulative))
