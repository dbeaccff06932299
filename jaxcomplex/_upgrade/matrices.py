"""Swaps whole calls of JAX's functions of matrices for those of `jaxcomplex.linalg`."""

import contextlib
import contextvars
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
from jax.extend.core import JaxprEqn

from jaxcomplex._linalg import functions
from jaxcomplex._linalg.matrices import LARGEST
from jaxcomplex._programs.recognition import Vmaps, body_of_call, under, vmaps_round
from jaxcomplex._programs.steps import Verdict, holding, programs_in
from jaxcomplex._programs.two_versions import bind_versions, two_versions_p
from jaxcomplex._runtime import compat

spared = contextvars.ContextVar("spared", default="")

_CORRECTIONS = {
    "det": "JAX's derivatives are wrong at singular matrices",
    "expm": "JAX's is slow, can lose half its digits, and is NaN for a large norm",
}
# Under `install`, an inner call has been swapped already.
_factors = holding(lambda eqn: eqn.primitive.name in ("lu", "eigh", two_versions_p.name))


@contextlib.contextmanager
def sparing(name: str) -> Iterator[None]:
    """A context in which `install` leaves calls of this name alone. It still swaps those inside
    them, as it did in the call that they are compared with."""
    token = spared.set(name)
    try:
        yield
    finally:
        spared.reset(token)


@dataclasses.dataclass(frozen=True)
class _Original:
    """One of JAX's functions with its options. Equal ones hash alike, as the caches need."""

    name: str
    options: tuple[tuple[str, Any], ...] = ()

    def __call__(self, *operands: Any) -> Any:
        home = jax.scipy.linalg if self.name == "expm" else jnp.linalg
        with sparing(self.name):
            return getattr(home, self.name)(*operands, **dict(self.options))


def _candidates(name: str, eqn: JaxprEqn) -> Iterator[_Original]:
    """The calls that ours can stand for. Without `symmetrize_input`, JAX's derivative is not that
    of its value, and `upper_triangular` changes the value for other matrices."""
    yield _Original(name)
    if "eig" in name:
        yield _Original(name, (("UPLO", "U"),))
    if name == "expm":
        for length in set(_scan_lengths(eqn)):
            yield _Original(name, (("max_squarings", length),))


def _scan_lengths(eqn: JaxprEqn) -> Iterator[int]:
    if eqn.primitive.name == "scan":
        yield eqn.params["length"]
    for program in programs_in(eqn):
        for inner in compat.opened(program).eqns:
            yield from _scan_lengths(inner)


def judge_call(op: str, name: str, eqn: JaxprEqn, is_for_cpu: bool) -> Verdict | None:
    """`name` is the function that the equation may be a call of, and `op` is ours."""
    if len(eqn.invars) != 1 + (name == "solve"):
        return None
    size = eqn.invars[0].aval.shape[-1:]  # type: ignore[attr-defined]
    has_kernel = any(isinstance(n, int) and n <= LARGEST["cpu"] for n in size)
    for original in _candidates(name, eqn):
        if (vmaps := vmaps_round(original, eqn)) is None:
            continue
        if is_for_cpu and not _factors(body_of_call(eqn)):
            return Verdict(op, "JAX has a short formula for this size")
        if is_for_cpu and not has_kernel and op not in _CORRECTIONS:
            return Verdict(op, f"above size {LARGEST['cpu']}, jaxcomplex calls LAPACK too")
        function = _replacement(op, original, vmaps, is_for_cpu)
        return Verdict(op, _CORRECTIONS.get(op, ""), function, eqn.invars)
    return None


@functools.cache
def _replacement(op: str, original: _Original, vmaps: Vmaps, is_for_cpu: bool) -> Any:
    def results_of(function: Callable[..., Any]) -> Callable[..., Sequence[Any]]:
        def results(*operands: Any) -> list[Any]:
            every = jax.tree.leaves(under(vmaps, function)(*operands))
            return every[:1] if op == "eigvalsh" else every  # of an `eigh`, nothing uses the rest

        return results

    ours = results_of(getattr(functions, op))
    if not is_for_cpu:
        return ours
    theirs = results_of(original)
    return jax.jit(lambda *xs: bind_versions(ours, theirs, xs), inline=compat.INLINE)
