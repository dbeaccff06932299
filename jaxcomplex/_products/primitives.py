"""The matrix product primitives, which carry each operand's conjugate and transpose flags.

Operands have one precision and one rank, at least 2. Along a batch axis, one of the two factors
and the result may have length 1: a factor is then broadcast, and the result is summed. Likewise
one of the three may be real. That makes the family closed under transposition, so derivatives of
any order are again single products with flags.

`dot_off_cpu` is None, or the precision of the XLA dot that runs instead on every platform but the
CPU. `upgrade` sets it, and every rule hands it on.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import xla

from jaxcomplex._products.factor import Factor, Flags, product_shape
from jaxcomplex._runtime.saving import Originals, dot_parameters, register_saving


def _primitive(name: str, result_type: Callable[..., Any]) -> Primitive:
    primitive = Primitive(name)
    primitive.def_impl(partial(xla.apply_primitive, primitive))
    primitive.def_abstract_eval(result_type)
    return primitive


def _matmul_type(
    a: Any, b: Any, *, a_flags: Flags, b_flags: Flags, summed: tuple[int, ...], real: bool, **_: Any
) -> Any:
    dtype = a.dtype if a.dtype.kind == "c" else b.dtype
    return (b if a.sharding.mesh.empty else a).update(
        shape=product_shape(Factor(a, *a_flags), Factor(b, *b_flags), summed),
        dtype=jnp.finfo(dtype).dtype if real else dtype,
        weak_type=a.weak_type and b.weak_type,
    )


def _matmul_add_type(a: Any, b: Any, c: Any, alpha: Any, **_: Any) -> Any:
    return c.update(weak_type=False)


def _gram_type(a: Any, *, a_flags: Flags, **_: Any) -> Any:
    *batch, _rows, columns = Factor(a, *a_flags).shape
    return a.update(shape=(*batch, columns, columns))


def _as_dot(eqn: Any) -> Originals:
    a, b, *_ = (x.aval for x in [*eqn.invars] * 2)  # a Gram matrix has one operand
    batch = tuple(axis for axis in range(a.ndim - 2) if a.shape[axis] == b.shape[axis])
    summed = (a.ndim - 1,), (b.ndim - 2,)
    return {0: (lax.dot_general_p, dot_parameters(summed, (batch, batch)))}


matmul_p = _primitive("jaxcomplex_matmul", _matmul_type)
matmul_add_p = _primitive("jaxcomplex_matmul_add", _matmul_add_type)
gram_p = _primitive("jaxcomplex_gram", _gram_type)
for _product in (matmul_p, matmul_add_p, gram_p):
    register_saving(_product, _as_dot)
