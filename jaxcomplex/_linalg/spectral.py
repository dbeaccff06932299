"""A function of a Hermitian matrix, whose derivatives are divided differences of the function on
the eigenvalues (Daleckii and Krein, 1965). No eigenvector is differentiated."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._batched.job import with_item
from jaxcomplex._linalg.hermitian import EIGH, MEAN, hermitian_part
from jaxcomplex._linalg.matrices import adjoint, times
from jaxcomplex._linalg.series import by_series
from jaxcomplex._programs.steps import holding, run_steps
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.float_checks import probe_p

_Function = Callable[[Array], Array]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)


def function_of(a: Array, func: _Function) -> tuple[Array, bool]:
    """The matrix, and whether `func` is real."""
    w, v = EIGH(lax.stop_gradient(a), options=MEAN)
    # What `func` closes over becomes operands, so that it can be differentiated too.
    program = _traced(func, with_item(jax.typeof(w), 0, ()))
    term = functools.partial(_term, compat.opened(program))
    closed_over = map(jnp.asarray, compat.constants(program))
    with compat.promoting_freely():
        return by_series(term, a, w, v, *closed_over), program.out_avals[0].dtype.kind != "c"


def _traced(func: _Function, scalar: Any) -> Any:
    program, result = jax.make_jaxpr(lambda x: func(x), return_shape=True)(scalar)
    if getattr(result, "shape", None) != ():
        raise ValueError(
            "jaxcomplex.linalg.funmh takes a func from one eigenvalue to one number, but it gave "
            f"{jax.tree.map(jnp.shape, result)}. Use jax.vmap for a func that differs by matrix."
        )
    if _mixes_elements(func, scalar):
        raise ValueError(
            "jaxcomplex.linalg.funmh calls func on one eigenvalue at a time, but this one combines "
            "them. Get a sum or a maximum from eigvalsh first."
        )
    return program


def _mixes_elements(func: _Function, scalar: Any) -> bool:
    """`w - w.max()` would run on a scalar too, and silently be 0."""
    length = 7919  # which no other axis is likely to have

    def loses_axis(eqn: Any) -> bool:
        # A test of all elements at once, as in a loop's condition, mixes no numbers.
        sides = eqn.invars, eqn.outvars
        before, after = (any(length in getattr(x.aval, "shape", ()) for x in xs) for xs in sides)
        is_test = eqn.primitive is probe_p or all(x.aval.dtype == bool for x in eqn.outvars)
        return before and not after and not is_test

    try:
        return holding(loses_axis)(
            jax.make_jaxpr(lambda x: func(x))(with_item(scalar, 0, [length]))
        )
    except (TypeError, ValueError):  # it takes only scalars
        return False


def _term(jaxpr: Any, k: int, step: Array, w: Array, v: Array, *closed_over: Array) -> Array:
    def f(x: Array) -> Array:
        [y] = run_steps(jaxpr, [*closed_over, x])
        return jnp.asarray(y).astype(v.dtype if jnp.iscomplexobj(y) else w.dtype)

    if k == 0:
        return times(v * _everywhere(f, w)[..., None, :], adjoint(v))
    # Entry (i, j) sums f[w_i, …, w_j] m_i… m_…j over every path of k steps from i to j.
    m = times(times(adjoint(v), hermitian_part(step, MEAN)), v)
    steps = (_placed(m, k, i, i + 1) for i in range(k))
    paths = math.prod(steps, start=_divided_differences(f, w, k))
    return times(times(v, paths.sum(range(-k, -1))), adjoint(v))


def _placed(x: Array, k: int, *axes: int) -> Array:
    """x with its last axes at these places among k + 1."""
    return jnp.expand_dims(x, [i - k - 1 for i in range(k + 1) if i not in axes])


def _everywhere(f: _Function, x: Array) -> Array:
    return functools.reduce(lambda g, _: jax.vmap(g), x.shape, f)(x)


def _divided_differences(f: _Function, w: Array, k: int) -> Array:
    """f[w_i, …, w_j], with an axis for each of its k + 1 points.

    A quotient cancels where its points are close, and a quadrature fails where they are far apart.
    How close depends on f, so the quadrature is taken wherever the quotient's rounding errors can
    explain their difference.
    """
    if k == 0:
        return _everywhere(f, w)
    points = [_placed(w, k, i) for i in range(k + 1)]
    lower = _divided_differences(f, w, k - 1)
    # The quotient's two ends are the points that lie furthest apart.
    gap: Any = 0
    high: Any = 0
    low: Any = 0
    for i, j in itertools.combinations(range(k + 1), 2):
        is_wider = abs(points[i] - points[j]) >= abs(gap)
        gap = jnp.where(is_wider, points[i] - points[j], gap)
        high = jnp.where(is_wider, jnp.expand_dims(lower, j - k - 1), high)
        low = jnp.where(is_wider, jnp.expand_dims(lower, i - k - 1), low)

    integral = _mean_derivative(f, points)
    # f's own rounding is taken to be no less than a last-place change in w would make.
    largest = _placed(abs(w).max(-1, initial=0), k)
    noise = 16 ** (k - 1) * (abs(high) + abs(low) + largest * abs(integral))
    is_close = (gap == 0) | (
        abs(integral * gap - (high - low)) < 2 * jnp.finfo(w.dtype).eps * noise
    )
    return jnp.where(is_close, integral, (high - low) / jnp.where(is_close, 1, gap))


def _mean_derivative(f: _Function, points: list[Array]) -> Array:
    """Hermite and Genocchi's integral of f's kth derivative over the simplex with these corners."""
    first, *others = (x[..., None] for x in points)
    at, weights, nodes = first, np.ones(1), (_NODES + 1) / 2
    for i, corner in enumerate(others):
        # The simplex so far is the base of a cone, whose tip is the next corner.
        shares = np.tile(nodes, len(weights)).astype(first.dtype)
        at = corner + shares * (jnp.repeat(at, len(nodes), -1) - corner)
        weights = np.outer(weights, _WEIGHTS / 2 * nodes**i).ravel()
        f = functools.partial(_slope, f)
    return (_everywhere(f, at) * weights.astype(first.dtype)).sum(-1)


def _slope(f: _Function, x: Array) -> Array:
    return jax.jvp(f, [x], [jnp.ones_like(x)])[1]
