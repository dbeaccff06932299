"""Derivatives of any order, for a function of a matrix that is known by its Taylor series.

A formula in a matrix's eigenvectors or singular vectors may be smooth where those vectors are not,
so JAX must not differentiate them. The series in a fixed basis needs no such derivative, but how
many terms it takes is known only once every transformation has been applied. So a primitive carries
the series through them all, and each derivative by the matrix moves it on by one term.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax import Array
from jax.extend.core import Primitive
from jax.interpreters import ad, mlir

from jaxcomplex._elementwise.primitive import known
from jaxcomplex._elementwise.rules import total
from jaxcomplex._programs.steps import replaced
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import PLAIN_FORMS, without_plain_form

# term(k, step, *others) is the series' term of degree k in the step from the matrix.
Term = Callable[..., Array]

_series_p = Primitive("jaxcomplex_series")


def by_series(term: Term, a: Array, *others: Any) -> Array:
    """The term of degree 0. Whatever among `others` was made from `a` must stop gradients."""
    return _series_p.bind(a, *others, term=term)


@compat.in_own_settings
def _value(*operands: Any, term: Term) -> Array:
    return term(0, *operands)


def _jvp(operands: Sequence[Any], tangents: Sequence[Any], term: Term) -> tuple[Array, Any]:
    count = len(operands)

    def change(moving: list[int], raised: bool) -> Array | None:
        def derived(k: int, *arrays: Any) -> Array:
            def moved(*xs: Any) -> Array:
                return term(k + raised, *replaced(arrays[:count], moving, xs))

            return jax.jvp(moved, [arrays[i] for i in moving], list(arrays[count:]))[1]

        return by_series(derived, *operands, *(tangents[i] for i in moving)) if moving else None

    moving = [i for i, tangent in enumerate(tangents) if known(tangent) is not None]
    parts = (change([i for i in moving if (i == 0) == raised], raised) for raised in (True, False))
    result, tangent = by_series(term, *operands), total(parts)
    return result, ad.Zero(jax.typeof(result).to_tangent_aval()) if tangent is None else tangent


def _transpose(cotangent: Any, *operands: Any, term: Term) -> list[Any]:
    unknown = [i for i, x in enumerate(operands) if ad.is_undefined_primal(x)]
    given = [i for i in range(len(operands)) if i not in unknown]
    types, blank = [operands[i].aval for i in unknown], [None] * len(operands)
    if 0 in unknown:
        raise TypeError("jaxcomplex.linalg's functions are not linear. Use jax.vjp to linearise.")
    if isinstance(cotangent, ad.Zero):
        return blank

    def share(position: int, k: int, *arrays: Any) -> Array:
        fixed = replaced(blank, given, arrays[:-1])
        linear = jax.linear_transpose(lambda *xs: term(k, *replaced(fixed, unknown, xs)), *types)
        return linear(arrays[-1])[position]

    arrays = [*(operands[i] for i in given), cotangent]
    shares = [by_series(functools.partial(share, i), *arrays) for i in range(len(unknown))]
    return replaced(blank, unknown, shares)


def _batched(operands: Sequence[Any], axes: Sequence[Any], term: Term) -> tuple[Array, int]:
    def mapped(k: int, *arrays: Any) -> Array:
        return jax.vmap(functools.partial(term, k), tuple(axes))(*arrays)

    return by_series(mapped, *operands), 0


def _result_type(*types: Any, term: Term) -> Any:
    return jax.make_jaxpr(functools.partial(_value, term=term))(*types).out_avals[0]


def _lowered(ctx: Any, *operands: Any, term: Term) -> Any:
    with compat.precision_for_values(ctx.avals_in):
        return mlir.lower_fun(_value, multiple_results=False)(ctx, *operands, term=term)


_series_p.def_impl(_value)
_series_p.def_abstract_eval(compat.in_own_settings(_result_type))
ad.primitive_jvps[_series_p] = compat.in_own_settings(_jvp)
ad.primitive_transposes[_series_p] = compat.in_own_settings(_transpose)
compat.register_batching(_series_p, _batched)
mlir.register_lowering(_series_p, _lowered)
PLAIN_FORMS[_series_p] = without_plain_form("linalg.funmh")  # jet would see a constant
