"""A region as one custom call on CPU."""

from collections.abc import Sequence
from typing import Any

import jax

from jaxcomplex._fusion.assembler import Assembler
from jaxcomplex._fusion.encoding import encoded
from jaxcomplex._fusion.region import Region
from jaxcomplex._fusion.translation import translate
from jaxcomplex._runtime.targets import REGION_TARGET


def custom_call(region: Region, ctx: Any, *operands: Any, **options: Any) -> Sequence[Any]:
    return jax.ffi.ffi_lowering(REGION_TARGET, **options)(ctx, *operands, **attributes(region))


def attributes(region: Region) -> dict[str, Any]:
    assembler, expression = Assembler(), region.expression
    inputs = [
        assembler.load(i, axes, expression.dtypes[i]) for i, axes in enumerate(region.operands)
    ]
    for i, parts in enumerate(translate(assembler, expression, inputs)):
        if expression.dtypes[expression.outputs[i]].kind == "b":
            parts = [parts[0].as_wide_as(False)]
        assembler.store(i, region.results[i], parts)
    return {"program": encoded(assembler, region.rank), "ops": " ".join(assembler.op_names)}
