"""Swaps one of JAX's elementwise primitives for its counterpart."""

import functools
from typing import Any, NamedTuple

from jax.extend.core import JaxprEqn, Primitive

from jaxcomplex._inputs import is_complex
from jaxcomplex._upgrade.choice import Choice, Default, Installed, counterpart_of, function_named
from jaxcomplex._upgrade.cpu_only import cpu_only
from jaxcomplex._upgrade.report import NOT_SPED_UP, Verdict
from jaxcomplex._upgrade.signs import with_our_signs

_NO_COUNTERPART = {"exp2", "atan2"}
_HEAVY = {
    *("fft", "conv_general_dilated", "ragged_dot_general"),
    *("lu", "cholesky", "cholesky_update", "triangular_solve", "tridiagonal_solve"),
    *("qr", "geqrf", "geqp3", "householder_product", "ormqr"),
    *("eig", "eigh", "svd", "schur", "hessenberg", "tridiagonal"),
    *("bcoo_dot_general", "bcoo_spdot_general", "bcsr_dot_general", "spsolve"),
}


class _Original(NamedTuple):
    """JAX's own op. Equal ones hash alike, so `jit` traces each only once."""

    primitive: Primitive
    params: tuple[tuple[str, Any], ...]

    def __call__(self, z: Any) -> Any:
        return with_our_signs(self.primitive, z, **dict(self.params))


def judge_heavy(eqn: JaxprEqn) -> Verdict | None:
    name = eqn.primitive.name
    is_heavy = name in _HEAVY and any(is_complex(x.aval) for x in (*eqn.invars, *eqn.outvars))
    return Verdict(name, NOT_SPED_UP) if is_heavy else None


def judge_elementwise(eqn: JaxprEqn, choice: Choice) -> Verdict | None:
    name = eqn.primitive.name
    if not any(is_complex(operand.aval) for operand in eqn.invars):
        return None
    if name in _NO_COUNTERPART:
        return Verdict(name, "jaxcomplex has no counterpart")
    if not (counterpart := counterpart_of(name, eqn.params)):
        return None
    op, reason, default = counterpart
    # What `install` swaps stays swapped, on as many platforms.
    installed = Installed.choice
    if installed and op in installed.ops and not (op in choice.ops and installed.is_default):
        choice = installed
    is_opt_in = default is Default.NOWHERE
    if op not in choice.ops:
        return Verdict(op, f"not in ops=; {reason}" if is_opt_in else "not in ops=")
    if default is Default.ON_CPU and choice.is_default:
        original = _Original(
            getattr(eqn.primitive, "original", eqn.primitive), tuple(eqn.params.items())
        )
        swap = functools.partial(cpu_only, function_named(op), original)
        return Verdict(op, reason, swap, eqn.invars, on_cpu_only=True)
    return Verdict(op, "in ops=" if is_opt_in else reason, function_named(op), eqn.invars)
