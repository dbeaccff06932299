"""Proves that an equation is a call of one of JAX's own functions, such as `jnp.hypot`.

A call's name is only a hint: `vmap`, `grad` and users' wrappers keep it and change the meaning. So
the real function is traced again at the equation's types, and the two equations are compared, their
derivative rules included. Whatever differs, or cannot be compared, is not recognised.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex._runtime import compat
from jaxcomplex._runtime.float_checks import probe_p

# For each `vmap` round a function, the outermost first: whether it maps each operand's first axis.
Vmaps = tuple[tuple[bool, ...], ...]

_MOST_VMAPS, _MOST_OPERANDS, _REMEMBERED = 3, 3, 256
# A proof takes several traces, and JAX's cache gives the same call again and again. The key has the
# ids of its parameters, which the value keeps alive.
_proved: dict[Any, tuple[Vmaps, Any]] = {}


def name_of_call(eqn: JaxprEqn) -> str | None:
    """The hint, which says what function is worth comparing with."""
    body = body_of_call(eqn)
    return None if body is None else compat.opened(body).debug_info.func_name


def body_of_call(eqn: JaxprEqn) -> Any:
    name, params = compat.name_and_params(eqn)
    return params.get({"jit": "jaxpr", "custom_jvp_call": "call_jaxpr"}.get(name, ""))


def vmaps_round(function: Callable[..., Any], eqn: JaxprEqn) -> Vmaps | None:
    """The `vmap`s that turn `function` into this equation: () if it needs none, None if none do."""
    # A derivative keeps the name. It may have no results, or too many operands to search.
    if not eqn.outvars or len(eqn.invars) > _MOST_OPERANDS:
        return None
    types, [result, *_] = tuple(_types_of(eqn.invars)), _types_of(eqn.outvars)
    key = function, types, *map(id, eqn.params.values())
    if key in _proved:
        return _proved[key][0]
    for vmaps in _possible_vmaps([x.shape for x in types], result.shape):
        with eqn.ctx.manager, compat.precision_for_values(types):
            call = _real_call(function, types, vmaps)
            if call and _is_same_operation(eqn, call, with_rules=True):
                if len(_proved) == _REMEMBERED:
                    _proved.clear()
                _proved[key] = vmaps, eqn.params
                return vmaps
    return None


def is_reduction_by(function: Callable[..., Any], eqn: JaxprEqn) -> bool:
    """Whether the equation is a call of a function like `logsumexp`, along any axes."""
    body = compat.opened(body_of_call(eqn))
    operands, [result, *_] = _types_of(eqn.invars), _types_of(eqn.outvars)
    names = tuple("where" if aval.dtype == bool else "b" for aval in operands[1:])
    for maximum in (x for x in body.eqns if x.primitive.name == "reduce_max"):
        [terms] = _types_of(maximum.invars)
        axes = tuple(axis - terms.ndim for axis in maximum.params["axes"])  # a vmap adds in front
        keeps_axes = result.ndim == terms.ndim and result.shape != terms.shape
        return vmaps_round(_along(function, axes, keeps_axes, names), eqn) is not None
    return False


@functools.cache  # a proof is remembered by the function
def _along(function: Any, axes: tuple[int, ...], keeps_axes: bool, names: tuple[str, ...]) -> Any:
    options = {"keepdims": True} if keeps_axes else {}
    return lambda a, *rest: function(a, axes, **dict(zip(names, rest, strict=True)), **options)


@functools.lru_cache(maxsize=_REMEMBERED)  # JAX remembers a trace by the function
def under(vmaps: Vmaps, function: Callable[..., Any]) -> Callable[..., Any]:
    for is_mapped in reversed(vmaps):
        function = jax.vmap(function, tuple(0 if x else None for x in is_mapped))
    return function


def _real_call(function: Callable[..., Any], types: Sequence[Any], vmaps: Vmaps) -> JaxprEqn | None:
    """The one equation that the function is under these `vmap`s, if it is one."""
    try:
        real = compat.opened(jax.make_jaxpr(under(vmaps, function))(*types))
    except (TypeError, ValueError):  # the function does not take such operands
        return None
    match real.eqns:
        case [call] if call.invars == real.invars and call.outvars == real.outvars:
            return call
    return None


def _types_of(atoms: Sequence[Any]) -> list[Any]:
    return [atom.aval for atom in atoms]


def _possible_vmaps(shapes: Sequence[Any], result: Sequence[Any]) -> Iterator[Vmaps]:
    """Those that fit the shapes, the fewest first."""
    found: list[tuple[Vmaps, Sequence[Any]]] = [((), shapes)]
    for vmaps, inner in found:
        yield vmaps
        if len(vmaps) < min(_MOST_VMAPS, len(result)):
            size = result[len(vmaps)]
            choices = [(True, False) if shape[:1] == (size,) else (False,) for shape in inner]
            for is_mapped in filter(any, itertools.product(*choices)):
                rest = [shape[x:] for shape, x in zip(inner, is_mapped, strict=True)]
                found.append(((*vmaps, is_mapped), rest))


def _is_same_operation(a: JaxprEqn, b: JaxprEqn, with_rules: bool) -> bool:
    (name, ours), (_, theirs) = map(compat.name_and_params, (a, b))
    types = [_types_of([*x.invars, *x.outvars]) for x in (a, b)]
    if a.primitive is not b.primitive or types[0] != types[1] or ours.keys() != theirs.keys():
        return False
    if a.primitive is probe_p:  # which `install` adds, and which changes no value
        return True
    if not all(_is_same_value(ours[key], theirs[key], with_rules) for key in ours):
        return False
    # A rule calls its own function, so comparing rules inside rules would never end. The inner ones
    # are compared only by their place in JAX's source.
    if name != "custom_jvp_call" or not with_rules:
        return True
    return _is_same_program(_derivative(a), _derivative(b), with_rules=False)


def _derivative(eqn: JaxprEqn) -> Any:
    types = _types_of(eqn.invars)
    moving = [i for i, aval in enumerate(types) if jnp.issubdtype(aval.dtype, jnp.inexact)]

    def call(operands: Sequence[Any], *moved: Any) -> Any:
        replaced = dict(zip(moving, moved, strict=True))
        every = [replaced.get(i, x) for i, x in enumerate(operands)]
        return compat.bind(eqn.primitive, every, eqn.params)

    def jvp(operands: Sequence[Any], tangents: Sequence[Any]) -> Any:
        return jax.jvp(functools.partial(call, operands), [operands[i] for i in moving], tangents)

    return jax.make_jaxpr(jvp)(types, [types[i].to_tangent_aval() for i in moving])


def _is_same_value(a: Any, b: Any, with_rules: bool) -> bool:
    if a is b:  # as when JAX's cache returns the very same jaxpr
        return True
    if type(a) is not type(b):
        return False
    if compat.is_program(a):
        return _is_same_program(a, b, with_rules)
    if isinstance(a, tuple | list):
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(_is_same_value(x, y, with_rules) for x, y in pairs)
    if hasattr(a, "debug_info"):  # a rule that has not been traced yet
        return a.debug_info.func_src_info == b.debug_info.func_src_info
    if isinstance(a, jax.core.Tracer):
        return False
    if isinstance(a, float | complex | np.generic) or hasattr(a, "__array__"):
        x, y = np.asarray(a), np.asarray(b)  # by bits, since NaN != NaN and -0.0 == 0.0
        return (x.dtype, x.shape, x.tobytes()) == (y.dtype, y.shape, y.tobytes())
    return bool(a == b)


def _is_same_program(a: Any, b: Any, with_rules: bool) -> bool:
    ours, theirs = compat.opened(a), compat.opened(b)
    inputs = [[*x.constvars, *x.invars] for x in (ours, theirs)]
    if (
        _types_of(inputs[0]) != _types_of(inputs[1])
        or len(ours.eqns) != len(theirs.eqns)
        or not _is_same_value(list(compat.constants(a)), list(compat.constants(b)), with_rules)
    ):
        return False
    partners = dict(zip(*inputs, strict=True))

    def are_partners(xs: Sequence[Any], ys: Sequence[Any]) -> bool:
        return len(xs) == len(ys) and all(
            isinstance(y, Literal) and _is_same_value(x.val, y.val, with_rules)
            if isinstance(x, Literal)
            else partners[x] is y
            for x, y in zip(xs, ys, strict=True)
        )

    for x, y in zip(ours.eqns, theirs.eqns, strict=True):
        if not are_partners(x.invars, y.invars) or not _is_same_operation(x, y, with_rules):
            return False
        partners.update(zip(x.outvars, y.outvars, strict=True))
    return are_partners(ours.outvars, theirs.outvars)
