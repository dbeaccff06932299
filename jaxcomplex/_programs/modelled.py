"""Which equations we understand well enough to rewrite. Any other is left as it is.

So a newer JAX, with a parameter that is not listed here, can make us slower but not wrong.
"""

from collections.abc import Mapping
from typing import Any

import jax
from jax import lax
from jax.extend.core import JaxprEqn, Primitive, primitives

from jaxcomplex._runtime import compat
from jaxcomplex._runtime.plain import PLAIN_FORMS

# The parameters whose meaning the rewrites take into account. Most primitives have none.
_PARAMETERS = {
    "bitcast_convert_type": {"new_dtype"},
    "broadcast_in_dim": {"shape", "broadcast_dimensions", "sharding"},
    "conj": {"input_dtype"},
    "convert_element_type": {"new_dtype", "weak_type", "sharding"},
    "custom_jvp_call": {"call_jaxpr", "jvp_jaxpr_fun", "num_consts", "symbolic_zeros"},
    "dot_general": {"dimension_numbers", "precision", "preferred_element_type", "out_sharding"},
    "dynamic_slice": {"slice_sizes"},
    "gather": {
        *("dimension_numbers", "slice_sizes", "unique_indices", "indices_are_sorted"),
        *("mode", "fill_value"),
    },
    "integer_pow": {"y"},
    "iota": {"dtype", "shape", "dimension", "sharding"},
    "jit": {
        *("jaxpr", "name", "inline", "keep_unused", "donated_invars", "ctx_mesh"),
        *("in_shardings", "out_shardings", "in_layouts", "out_layouts", "compiler_options_kvs"),
    },
    "pvary": {"axes"},
    "reduce_max": {"axes"},
    "reduce_min": {"axes"},
    "reduce_sum": {"axes", "out_sharding"},
    "reshape": {"new_sizes", "dimensions", "sharding"},
    "rev": {"dimensions"},
    "round": {"rounding_method"},
    "shard_map": {
        *("jaxpr", "mesh", "in_specs", "out_specs", "check_vma"),
        *("manual_axes", "newly_manual_axes"),
    },
    "slice": {"start_indices", "limit_indices", "strides"},
    "squeeze": {"dimensions"},
    "transpose": {"permutation"},
    "unstack": {"axis"},
}
# These ask for something special unless they are None.
OPTIONS = {"accuracy", "out_dtype", "out_sharding", "axis_index_groups"}
# The settings that change what JAX's ops compute, each with the value that the rewrites assume.
_SETTINGS = {"jax_cpu_flush_subnormals": True}

_JAX_PRIMITIVES = {
    x for home in (lax, primitives) for x in vars(home).values() if isinstance(x, Primitive)
}
_JAX_NAMES = {primitive.name for primitive in _JAX_PRIMITIVES}


def is_jax_s(primitive: Primitive) -> bool:
    return primitive in _JAX_PRIMITIVES


def unmodelled_part(eqn: JaxprEqn) -> str | None:
    """What we do not model about an equation, in words, or None."""
    if compat.is_annotated(eqn):
        return "its metadata or placement"
    return unmodelled_part_of(eqn.primitive, eqn.params)


def unmodelled_part_of(primitive: Primitive, params: Mapping[str, Any]) -> str | None:
    for setting, assumed in _SETTINGS.items():
        if (value := getattr(jax.config, setting, assumed)) != assumed:
            return f"{setting}={value}"
    if primitive.name not in _JAX_NAMES:
        if primitive in PLAIN_FORMS:
            return None
    elif primitive not in _JAX_PRIMITIVES and primitive not in PLAIN_FORMS:
        return "another library's primitive of that name"
    for name, value in params.items():
        is_unused_option = name in OPTIONS and value is None
        if name not in _PARAMETERS.get(primitive.name, ()) and not is_unused_option:
            return f"its parameter {name}"
    return None


def is_modelled(eqn: JaxprEqn) -> bool:
    return unmodelled_part(eqn) is None


def can_open(primitive: Primitive, params: Mapping[str, Any]) -> bool:
    """Whether it is a `jit` that asks for nothing that running its body in its place would lose."""
    if primitive.name != "jit" or params["jaxpr"].effects or unmodelled_part_of(primitive, params):
        return False
    shardings = (*params["in_shardings"], *params["out_shardings"])
    return (
        all(type(sharding).__name__ == "UnspecifiedValue" for sharding in shardings)
        and not any((*params["in_layouts"], *params["out_layouts"]))
        and not params["compiler_options_kvs"]
        and not jax.config.jax_debug_nans  # type: ignore[attr-defined]  # it reports hidden NaNs
    )
