"""Which swaps the arguments `ops=` and `exclude=` choose, and what that makes of an equation."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from jax.extend.core import JaxprEqn, Primitive

from jaxcomplex import _ops
from jaxcomplex._inputs import is_complex
from jaxcomplex._linalg import functions as linalg
from jaxcomplex._linalg.recurrences import recurrence
from jaxcomplex._products.functions import matmul
from jaxcomplex._programs.steps import Verdict, precision_of
from jaxcomplex._programs.two_versions import two_versions
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.signs import with_our_signs
from jaxcomplex._upgrade.swaps import SWAPS, SWAPS_OF, Gain, Swap, key_of

Ops = str | Iterable[str | Callable[..., Any]] | None

FUSE = "fuse"
CPU_ONLY = "; CUDA and other platforms keep JAX's"
_ALL_OPS = frozenset(swap.op for swap in SWAPS) | {FUSE}
_OPT_IN = {swap.op for swap in SWAPS if swap.gain is Gain.NONE}


class Choice(NamedTuple):
    ops: frozenset[str]
    is_default: bool  # if not, every swap holds on every platform


class Installed:
    """What `install` has chosen for the whole process."""

    choice: Choice | None = None


def choose(caller: str, ops: Ops, exclude: Ops = None) -> Choice:
    """What the arguments `ops=` and `exclude=` stand for."""
    chosen = _ALL_OPS - _OPT_IN if ops is None else _names(f"{caller} cannot swap", ops)
    dropped = () if exclude is None else _names(f"{caller} cannot exclude", exclude)
    return Choice(chosen.difference(dropped), is_default=ops is None)


def _names(complaint: str, ops: Any) -> frozenset[str]:
    if isinstance(ops, str) and ops == "all":
        return _ALL_OPS
    # Going through the functions lets aliases such as "arcsin" and "pow" work.
    names = {_function_named(name): name for name in _ALL_OPS}
    chosen = set()
    for op in ops if hasattr(ops, "__iter__") and not isinstance(ops, str) else [ops]:
        function = _function_named(op) if isinstance(op, str) else op
        if not (callable(function) or function is FUSE) or function not in names:
            raise ValueError(
                f"jaxcomplex.{complaint} {op!r}. Pass 'all', or a list drawn from: "
                f"{', '.join(sorted(_ALL_OPS))}."
            )
        chosen.add(names[function])
    return frozenset(chosen)


def _function_named(name: str) -> Any:
    others = {"matmul": matmul, "recurrence": recurrence, FUSE: FUSE}
    others |= {x: getattr(linalg, x) for x in linalg.__all__}
    return others.get(name) or getattr(_ops, name, None)


def judge(eqn: JaxprEqn, graph: Graph, choice: Choice) -> Verdict | None:
    """The swap for an equation that we model, or why it is not made; None if no row fits."""
    for swap in SWAPS_OF.get(key_of(eqn.primitive, eqn.params), ()):
        if not (operands := _operands(swap, eqn, graph)):
            continue
        own = _widened_by_install(swap, choice)
        if swap.op in own.ops:
            return _swapped(swap, eqn, graph, operands, own.is_default)
        if swap.is_reported_if_left:
            return Verdict(swap.op, "not in ops=" + f"; {swap.reason}" * (swap.gain is Gain.NONE))
    return None


def _operands(swap: Swap, eqn: JaxprEqn, graph: Graph) -> list[Any]:
    """Those of the replacement, or none if the row does not fit."""
    if swap.pattern:
        return list(filter(None, [swap.pattern(eqn, graph)]))
    fits = swap.has_params(eqn.params) and any(is_complex(x.aval) for x in eqn.invars)
    ignored = eqn.outvars[swap.ignores_results_from or len(eqn.outvars) :]
    return list(eqn.invars) if fits and all(x in graph.unused for x in ignored) else []


def _widened_by_install(swap: Swap, choice: Choice) -> Choice:
    """An elementwise op that `install` swaps stays swapped, and on as many platforms."""
    installed = Installed.choice
    if not installed or swap.pattern or swap.tailor or swap.op not in installed.ops:
        return choice
    return choice if swap.op in choice.ops and installed.is_default else installed


def _swapped(
    swap: Swap, eqn: JaxprEqn, graph: Graph, operands: list[Any], is_default: bool
) -> Verdict | None:
    is_for_cpu = is_default and swap.gain is Gain.FASTER
    if swap.tailor:
        with precision_of(eqn):
            if not (verdict := swap.tailor(eqn, graph, is_for_cpu)):
                return None
    else:
        function = swap.ours
        if is_for_cpu or (is_default and swap.plain):
            original = getattr(eqn.primitive, "original", eqn.primitive)  # of install's twin
            plain = swap.plain or _JaxOp(original, tuple(eqn.params.items()))
            function = _with_two_versions(swap.ours, plain)
        verdict = Verdict(swap.op, "in ops=" * (swap.gain is Gain.NONE), function, operands)
    where = CPU_ONLY * bool(is_for_cpu and verdict.function)
    return verdict._replace(reason=(verdict.reason or swap.reason) + where)


@functools.cache  # fusion remembers what it has traced by the function
def _with_two_versions(ours: Any, plain: Any) -> Callable[..., Any]:
    return functools.partial(two_versions, ours, plain)


class _JaxOp(NamedTuple):
    """JAX's own op, as a function. Equal ones hash alike, so `jit` traces each only once."""

    primitive: Primitive
    params: tuple[tuple[str, Any], ...]

    def __call__(self, z: Any) -> Any:
        return with_our_signs(self.primitive, z, **dict(self.params))
