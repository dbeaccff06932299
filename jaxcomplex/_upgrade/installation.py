"""`install` and `uninstall`: this project's ops for every complex primitive in the process."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import jax
from jax.extend import source_info_util
from jax.extend.core import Primitive, primitives

from jaxcomplex._inputs import is_complex
from jaxcomplex._programs.modelled import is_modelled, unmodelled_part_of
from jaxcomplex._programs.steps import step_of
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.float_checks import show_faults
from jaxcomplex._runtime.plain import PLAIN_FORMS, is_plain_jax, prepare_plain_jax
from jaxcomplex._upgrade.choice import Installed, Ops, choose, judge
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.matrices import spared, sparing
from jaxcomplex._upgrade.selections import SELECTIONS, Narrowing
from jaxcomplex._upgrade.swaps import SINGLE_SWAPS, SWAPS_OF, key_of
from jaxcomplex._upgrade.twins import Twin, swap_for, twin_of

_lock = threading.Lock()
# For each primitive that has our `bind`, the one that another library had put on it, if any.
_replaced: dict[Primitive, Callable[..., Any] | None] = {}


def install(*, ops: Ops = None, exclude: Ops = None) -> None:
    """Makes JAX's complex primitives use jaxcomplex's ops and derivatives, in the whole process.

    It is global: it holds in every thread and library, for eager calls, inside `custom_jvp` and
    `custom_vjp` rules, and for functions that were jitted before, which compile again. Real-valued
    programs stay as they are. `ops` and `exclude` are those of `upgrade`. A second call replaces
    the first one's choice, and `uninstall` ends it.

    It sees one primitive at a time. Only `upgrade` fuses ops, folds conjugates into products, and
    recognises formulas such as `log_cosh`. The two can be used together.

    Raises a RuntimeError, and changes nothing, if this version of JAX lacks what it relies on.

    >>> jc.install()
    >>> print(jnp.sqrt(complex(-4.0, -0.0)))
    -2j
    >>> jc.uninstall()
    """
    choice = choose("install", ops, exclude)
    with _lock:
        if choice == Installed.choice:
            return
        try:
            binds = {
                primitive: _swapping(primitive) for primitive in compat.lax_primitives(SINGLE_SWAPS)
            }
            for name in (*SELECTIONS, "jit"):
                primitive = getattr(primitives, f"{name}_p")
                binds[primitive] = _narrowing(primitive)
            clear_caches = jax.clear_caches
            prepare_plain_jax()
            source_info_util.register_exclusion(__file__)  # so that equations name the user's line
            for primitive in binds.keys() - _replaced.keys():
                earlier = vars(primitive).get("bind")
                primitive.bind = binds[primitive]  # type: ignore[method-assign]
                _replaced[primitive] = earlier
        except (AttributeError, ImportError, KeyError, TypeError) as error:
            if Installed.choice is None:
                _restore()
            raise RuntimeError(
                f"jaxcomplex.install cannot work with jax {jax.__version__} ({error!r}), and has "
                "changed nothing. Use jaxcomplex.upgrade, or an earlier version of JAX."
            ) from error
        Installed.choice = choice  # until now each new `bind` was idle
        clear_caches()


def uninstall() -> None:
    """Undoes `install`, and does nothing without it. Jitted functions compile again.

    >>> jc.install()
    >>> jc.uninstall()
    >>> "jaxcomplex" in jax.jit(jnp.sqrt).lower(1j).as_text()
    False
    """
    with _lock:
        if Installed.choice is not None:
            Installed.choice = None
            _restore()
            jax.clear_caches()


def _swapping(primitive: Primitive) -> Callable[..., Any]:
    original, twin = primitive.bind, twin_of(primitive)

    @functools.wraps(original)
    def bind(*operands: Any, **params: Any) -> Any:
        if not _is_swapped(primitive, operands, params):
            return original(*operands, **params)
        result = twin.bind(*operands, **params)
        show_faults(primitive, operands, [result])
        return result

    return bind


def _narrowing(primitive: Primitive) -> Callable[..., Any]:
    original = primitive.bind

    @functools.wraps(original)
    def bind(*operands: Any, **params: Any) -> Any:
        if results := _swapped_call(primitive, operands, params):
            return results
        may_move = Installed.choice and any(map(compat.maker_of, operands))
        if not may_move or not (results := _NARROWING.bind(primitive, operands, params)):
            return original(*operands, **params)
        return results if primitive.multiple_results else results[0]

    return bind


def _swapped_call(primitive: Primitive, operands: Any, params: dict[str, Any]) -> Any:
    """Our results for a call of one of JAX's functions of matrices, or None."""
    choice = Installed.choice
    if not choice or key_of(primitive, params) not in SWAPS_OF or params["name"] == spared.get():
        return None
    if is_plain_jax() or not any(map(is_complex, operands)):
        return None
    with sparing(params["name"]), compat.precision_for_values(operands):
        trace = jax.make_jaxpr(functools.partial(primitive.bind, **params))
        eqn = trace(*map(jax.typeof, operands)).eqns[-1]
        verdict = judge(eqn, Graph({}), choice) if is_modelled(eqn) else None
    if not (verdict and verdict.function):
        return None
    results = compat.in_own_settings(step_of(eqn, verdict).function)(*operands)
    show_faults(primitive, operands, results)
    return results


def _as_at_full_size(eqn: Any) -> Callable[..., Any]:
    """Runs an equation on a few selected elements with the swap that its whole array would get.
    The program may use both, and they must have the same bits."""
    primitive = eqn.primitive
    swap = isinstance(primitive, Twin) and swap_for(primitive.original, eqn.invars, eqn.params)
    return (lambda *operands: [swap(*operands)]) if swap else step_of(eqn).function


_NARROWING = Narrowing(lambda eqn: eqn.primitive in PLAIN_FORMS, _as_at_full_size)


def _is_swapped(primitive: Primitive, operands: tuple[Any, ...], params: dict[str, Any]) -> bool:
    choice = Installed.choice
    if choice is None or not any(map(is_complex, operands)) or is_plain_jax():
        return False
    if unmodelled_part_of(primitive, params):
        return False
    # JAX has rules of its own for sums that are pending between devices.
    shardings = [params.get("out_sharding"), *(jax.typeof(x).sharding for x in operands)]
    if any(sharding is not None and sharding.spec.unreduced for sharding in shardings):
        return False
    swap = SINGLE_SWAPS[primitive.name]
    return swap.op in choice.ops and swap.has_params(params)


def _restore() -> None:
    while _replaced:
        primitive, earlier = _replaced.popitem()
        if earlier:
            primitive.bind = earlier  # type: ignore[method-assign]
        else:
            del primitive.bind
