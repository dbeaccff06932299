"""Rules for `jax.experimental.sparse.sparsify`, for what `upgrade` puts into a program.

Each function here takes sparse or dense operands, and gives a list of results.
"""

import copy
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.experimental import sparse
from jax.experimental.sparse import transform
from jax.extend.core import Primitive

from jaxcomplex._elementwise.op import OP_OF
from jaxcomplex._fusion import in_xla
from jaxcomplex._fusion.lowering import version
from jaxcomplex._fusion.primitive import region_p
from jaxcomplex._fusion.region import Region, spanned
from jaxcomplex._fusion.sum_start import plus_zero_p
from jaxcomplex._fusion.versions import Version
from jaxcomplex._products.factor import Factor, Flags
from jaxcomplex._products.in_xla import xla_product
from jaxcomplex._products.primitives import gram_p, matmul_p
from jaxcomplex._programs.steps import evaluate
from jaxcomplex._programs.two_versions import two_versions_p
from jaxcomplex._runtime.compat import promoting_freely
from jaxcomplex._runtime.float_checks import probe_p
from jaxcomplex._runtime.plain import PLAIN_FORMS

# The ops of one operand that give 0 at 0.
_KEEPING_ZERO = "abs abs2 asin asinh atan atanh expm1 log1p sign sin sinh sqrt tan tanh"


def _is_sparse(x: Any) -> bool:
    return isinstance(x, sparse.JAXSparse)


def _dense(x: Any) -> Any:
    return x.todense() if _is_sparse(x) else x


def _on_stored_entries(primitive: Primitive, matrix: Any, **params: Any) -> list[Any]:
    if not matrix.unique_indices:  # entries at one place add up first
        matrix = matrix.sum_duplicates(nse=matrix.nse, remove_zeros=False)
    result = copy.copy(matrix)
    result.data = primitive.bind(matrix.data, **params)
    return [result]


def _through(function: Callable[..., Any], *operands: Any, **params: Any) -> list[Any]:
    """JAX has few rules for compressed rows, so those are converted, and back again."""
    has_rows = any(isinstance(x, sparse.BCSR) for x in operands)
    operands = tuple(x.to_bcoo() if isinstance(x, sparse.BCSR) else x for x in operands)
    results = sparse.sparsify(functools.partial(function, **params))(*operands)
    return [
        sparse.BCSR.from_bcoo(x) if has_rows and _is_sparse(x) and x.n_sparse == 2 else x
        for x in jax.tree.leaves(results, is_leaf=_is_sparse)
    ]


def _gram(a: Any, *, a_flags: Flags, **_: Any) -> list[Any]:
    return _through(lambda a: xla_product(Factor(a, *a_flags).adjoint(), Factor(a, *a_flags)), a)


def _two_versions(*operands: Any, on_cpu: Any, elsewhere: Any) -> list[Any]:
    if len(on_cpu.in_avals) == len(on_cpu.out_avals) == 1:
        return _through(functools.partial(evaluate, on_cpu), *operands)
    # This is one pass of a derivative. The other may be dense, and both must use the same version.
    return two_versions_p.bind(*map(_dense, operands), on_cpu=on_cpu, elsewhere=elsewhere)


def _region(*operands: Any, region: Region) -> list[Any]:
    on_arrays = functools.partial(in_xla.on_arrays, version(region, Version.FAST))
    if not region.has_product:
        return _through(on_arrays, *operands)
    # A sparse array cannot be repeated along an axis, and its product with a dense one is dense.
    pairs = zip(operands, region.operands, strict=True)
    operands = tuple(x if len(spanned(axes)) == region.rank else _dense(x) for x, axes in pairs)
    results = _through(on_arrays, *operands)
    return [
        _dense(x) if region.is_summed(axes) else x
        for x, axes in zip(results, region.results, strict=True)
    ]


def _register(primitive: Primitive, function: Callable[..., Sequence[Any]]) -> None:
    def rule(environment: Any, *values: Any, **params: Any) -> Any:
        with promoting_freely():
            results = function(*transform.spvalues_to_arrays(environment, values), **params)
        return transform.arrays_to_spvalues(environment, list(results))

    transform.sparse_rules_bcoo[primitive] = transform.sparse_rules_bcsr[primitive] = rule


for _primitive in OP_OF:
    if _primitive.name.removeprefix("jaxcomplex_") in _KEEPING_ZERO.split():
        _register(_primitive, functools.partial(_on_stored_entries, _primitive))
    elif _primitive.name == "jaxcomplex_divide":
        _register(_primitive, functools.partial(_through, jax.lax.div))
_register(matmul_p, functools.partial(_through, PLAIN_FORMS[matmul_p]))
_register(gram_p, _gram)
_register(plus_zero_p, functools.partial(_on_stored_entries, plus_zero_p))
_register(two_versions_p, _two_versions)
_register(region_p, _region)
_register(probe_p, lambda *_, **__: [jax.numpy.float32(1)])
