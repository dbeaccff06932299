"""What `explain` says of the ops that no swap covers."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import jax.numpy as jnp
from jax.extend.core import Jaxpr, JaxprEqn

from jaxcomplex import special
from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.modelled import unmodelled_part
from jaxcomplex._programs.recognition import name_of_call, vmaps_round
from jaxcomplex._programs.steps import Verdict, programs_in, source_of
from jaxcomplex._runtime.compat import opened
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.report import NOT_SPED_UP, Note
from jaxcomplex._upgrade.swaps import SINGLE_SWAPS

_NO_COUNTERPART = {"exp2", "atan2"}
_HEAVY = {
    *("fft", "conv_general_dilated", "ragged_dot_general"),
    *("lu", "cholesky", "cholesky_update", "triangular_solve", "tridiagonal_solve"),
    *("qr", "geqrf", "geqp3", "householder_product", "ormqr"),
    *("eig", "eigh", "svd", "schur", "hessenberg", "tridiagonal"),
    *("bcoo_dot_general", "bcoo_spdot_general", "bcsr_dot_general", "spsolve"),
}
# A reader would expect these to be swapped or fused, and so wants to know why one is not.
_EXPECTED = {"reduce_sum", *SINGLE_SWAPS}
_THEIR_FOLDER = ("jax", "_src", "scipy")
_OURS = {x: x for x in vars(special)["__all__"]} | {"jn": "jv", "yn": "yv", "kn": "kv"}


def why_left(eqn: JaxprEqn, graph: Graph) -> Verdict | None:
    name, has_complex_operand = eqn.primitive.name, any(is_complex(x.aval) for x in eqn.invars)
    if name in _HEAVY and any(is_complex(x.aval) for x in (*eqn.invars, *eqn.outvars)):
        return Verdict(name, NOT_SPED_UP)
    if name_of_call(eqn) == "sinc" and has_complex_operand:
        return None if vmaps_round(jnp.sinc, eqn) is None else _decomposed("sinc")
    if part := unmodelled_part(eqn):
        is_expected = name in _EXPECTED and has_complex_operand
        return Verdict(name, f"jaxcomplex does not model {part}") if is_expected else None
    if name in _NO_COUNTERPART and has_complex_operand:
        return Verdict(name, "jaxcomplex has no counterpart")
    return _logarithm_ending_in(eqn.invars[0], graph) if name == "complex" else None


def _logarithm_ending_in(real_part: Any, graph: Graph) -> Verdict | None:
    """`jnp.log10` and `jnp.log2` scale each part of a natural logarithm."""
    if graph.origin(graph.scaled(real_part, math.log10(math.e)), "real", "log"):
        return _decomposed("log10")
    if graph.origin(real_part, "div", "real", "log"):
        divisor = graph.operands(real_part, "div")[1]
        if graph.constant(graph.origin(graph.origin(divisor, "pvary") or divisor, "log")) == 2:
            return _decomposed("log2")
    return None


def _decomposed(op: str) -> Verdict:
    return Verdict(op, f"jax.numpy has already decomposed it; call jaxcomplex.{op}")


def _special_function_behind(eqn: JaxprEqn) -> str | None:
    """Most of JAX's are plain Python, and leave their name only in each equation's traceback."""
    traceback = eqn.source_info.traceback
    frames: list[Any] = traceback.frames if traceback else []
    names = [
        frame.function_name
        for frame in frames
        if frame.function_name in _OURS and Path(frame.file_name).parts[-4:-1] == _THEIR_FOLDER
    ]
    return names[-1] if names else None


def special_function_notes(jaxpr: Jaxpr) -> Counter[Note]:
    """A pointer to ours, for each place that calls one of JAX's on a complex argument."""
    notes, seen, waiting = Counter[Note](), {jaxpr}, [jaxpr]
    while waiting:
        for eqn in waiting.pop().eqns:
            name = any(is_complex(x.aval) for x in eqn.outvars) and _special_function_behind(eqn)
            if name:
                reason = f"JAX's is less accurate and slower; call jaxcomplex.special.{_OURS[name]}"
                notes[Note(False, name, reason, (), source_of(eqn))] = 1
                continue
            inner = [body for body in map(opened, programs_in(eqn)) if body not in seen]
            seen.update(inner)
            waiting += inner
    return notes
