"""A region as one custom call on CPU."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import jax
from jax import lax

from jaxcomplex._fusion.assembler import Assembler, Opcode
from jaxcomplex._fusion.encoding import encoded
from jaxcomplex._fusion.region import Region
from jaxcomplex._fusion.shortcuts import shortcuts_in
from jaxcomplex._fusion.translation import translate
from jaxcomplex._runtime.targets import REGION_TARGET


def custom_call(region: Region, ctx: Any, *operands: Any, **options: Any) -> Sequence[Any]:
    return jax.ffi.ffi_lowering(REGION_TARGET, **options)(ctx, *operands, **attributes(region))


def attributes(region: Region) -> dict[str, Any]:
    assembler = assembled(region)
    return {"program": encoded(assembler, region.rank), "ops": " ".join(assembler.op_names)}


@functools.lru_cache(maxsize=256)
def assembled(region: Region) -> Assembler:
    assembler, expression = Assembler(), region.expression
    inputs = [
        assembler.load(i, axes, expression.dtypes[i]) for i, axes in enumerate(region.operands)
    ]
    shortcuts = shortcuts_in(region) if region.takes_shortcuts else {}
    stored = [_factors(region, i) or (x,) for i, x in enumerate(expression.outputs)]
    wanted = dataclasses.replace(expression, outputs=sum(stored, ()))
    values = iter(translate(assembler, wanted, inputs, shortcuts))
    for i, sources in enumerate(stored):
        parts = [part for _ in sources for part in next(values)]
        if expression.dtypes[sources[0]].kind == "b":
            parts = [parts[0].as_wide_as(False)]
        plain = Opcode.STORE_MAXIMUM if region.is_maximum else Opcode.STORE
        assembler.store(
            Opcode.STORE_PRODUCTS if sources[1:] else plain, i, region.results[i], parts
        )
    return assembler


def _factors(region: Region, result: int) -> tuple[int, ...]:
    """Those of a sum's terms, if each is a product that nothing else reads."""
    expression = region.expression
    term = expression.outputs[result]
    makers = {x.results[0]: x for x in expression.operations}
    is_read = any(term in x.inputs for x in expression.operations)
    if region.is_maximum or is_read or not region.is_summed(region.results[result]):
        return ()
    if term not in makers or makers[term].primitive is not lax.mul_p:
        return ()
    # A constant factor may be 1, which XLA would drop.
    factors = makers[term].inputs
    return () if any(x in makers and not makers[x].inputs for x in factors) else factors
