"""The derivatives of the products, which are again products with flags."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad

from jaxcomplex._products.factor import Factor, Flags
from jaxcomplex._products.primitives import gram_p, matmul_add_p, matmul_p
from jaxcomplex._products.sharding import product
from jaxcomplex._runtime.compat import in_own_settings
from jaxcomplex._runtime.float_checks import show_nans


def _times(a: Any, b: Any, *, a_flags: Flags, b_flags: Flags, **options: Any) -> jax.Array:
    result = product(Factor(a, *a_flags), Factor(b, *b_flags), **options)
    show_nans(result)
    return result


def _factor_cotangent(
    ct: jax.Array,
    a: Any,
    b: Any,
    *,
    a_flags: Flags,
    b_flags: Flags,
    dot_off_cpu: lax.PrecisionLike = None,
    **_: Any,
) -> list[Any]:
    """The cotangents of a product's factors, one of which is unknown."""
    if ad.is_undefined_primal(a):
        aval, flags = a.aval, a_flags
        left, right = Factor(ct), Factor(b, *b_flags).toggled(transpose=True)
    else:
        aval, flags = b.aval, b_flags
        left, right = Factor(a, *a_flags).toggled(transpose=True), Factor(ct)
    # The unknown factor's flags apply to its cotangent too, and so move to the two other factors.
    left, right = (
        factor.toggled(conj=flags.conj, transpose=flags.transpose)
        for factor in ((right, left) if flags.transpose else (left, right))
    )
    summed = tuple(axis for axis in range(ct.ndim - 2) if aval.shape[axis] == 1 != ct.shape[axis])
    real = aval.dtype.kind != "c"
    cotangent = product(left, right, summed=summed, real=real, dot_off_cpu=dot_off_cpu)
    show_nans(cotangent)
    return [cotangent, None] if ad.is_undefined_primal(a) else [None, cotangent]


def _matmul_transpose(ct: Any, a: Any, b: Any, **params: Any) -> list[Any]:
    return [None, None] if isinstance(ct, ad.Zero) else _factor_cotangent(ct, a, b, **params)


def _matmul_add_transpose(ct: Any, a: Any, b: Any, c: Any, alpha: Any, **flags: Any) -> list[Any]:
    """Only `jax.linear_transpose` gets here, as in JAX's iterative solvers."""
    cotangents: list[Any] = [None] * 4
    if isinstance(ct, ad.Zero):
        return cotangents
    if ad.is_undefined_primal(c):
        cotangents[2] = ct
    if ad.is_undefined_primal(alpha):
        cotangents[3] = jnp.sum(ct * _times(a, b, **flags))
    elif ad.is_undefined_primal(a) or ad.is_undefined_primal(b):
        cotangents[:2] = _factor_cotangent(alpha * ct, a, b, **flags)
    return cotangents


def _gram_jvp(tangent: jax.Array, a: jax.Array, *, a_flags: Flags, **options: Any) -> jax.Array:
    half = product(Factor(a, *a_flags).adjoint(), Factor(tangent, *a_flags), **options)
    return half + jnp.conj(half.mT)


def _define_jvp(primitive: Primitive, *by_operand: Callable[..., jax.Array]) -> None:
    ad.defjvp(primitive, *by_operand)
    ad.primitive_jvps[primitive] = in_own_settings(ad.primitive_jvps[primitive])


_define_jvp(
    matmul_p,
    lambda tangent, a, b, **params: _times(tangent, b, **params),
    lambda tangent, a, b, **params: _times(a, tangent, **params),
)
_define_jvp(
    matmul_add_p,
    lambda tangent, a, b, c, alpha, **flags: alpha * _times(tangent, b, **flags),
    lambda tangent, a, b, c, alpha, **flags: alpha * _times(a, tangent, **flags),
    lambda tangent, a, b, c, alpha, **flags: tangent,
    lambda tangent, a, b, c, alpha, **flags: tangent * _times(a, b, **flags),
)
_define_jvp(gram_p, _gram_jvp)
ad.primitive_transposes[matmul_p] = in_own_settings(_matmul_transpose)
ad.primitive_transposes[matmul_add_p] = in_own_settings(_matmul_add_transpose)
