"""The table of swaps, which `upgrade`, `install` and `explain` all read. A swap is a row."""

import enum
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.extend.core import JaxprEqn, Primitive

from jaxcomplex import _ops
from jaxcomplex._programs.steps import Verdict
from jaxcomplex._upgrade import matrices, patterns, products
from jaxcomplex._upgrade.graph import Graph


class Gain(enum.Enum):
    """Why a swap is made, and so where it is made unless `ops=` names it."""

    CORRECTS = enum.auto()  # on every platform, at every size
    FASTER = enum.auto()  # on the CPU, the only platform where that has been measured
    NONE = enum.auto()  # nowhere


class Swap(NamedTuple):
    op: str  # its name in `ops=` and in reports
    gain: Gain
    reason: str
    primitives: tuple[str, ...]  # the equation has one of these, as `key_of` writes it
    ours: Any  # a function of the operands
    # From that equation to the operand of `ours`, or None. Without it, the equation is the op.
    pattern: Callable[[JaxprEqn, Graph], Any] | None = None
    # What runs off the CPU, unless `ops=` names the swap. Without it, that is `ours` if the swap
    # corrects JAX, and otherwise the equation's own primitive.
    plain: Callable[..., Any] | None = None
    params: Mapping[str, Any] = {}  # that the equation must have
    is_reported_if_left: bool = True  # a pattern that is left is often reported by its parts
    # In place of `ours`, where the replacement depends on the equation's parameters: from the
    # equation, the graph and whether the swap is for the CPU alone, to the verdict.
    tailor: Callable[[JaxprEqn, Graph, bool], Verdict | None] | None = None

    ignores_results_from: int | None = None  # the row fits only if nothing uses those

    def has_params(self, params: Mapping[str, Any]) -> bool:
        return all(params[name] == value for name, value in self.params.items())


def _alike(gain: Gain, reason: str, *names: str, **renamed: str) -> list[Swap]:
    """Rows for primitives that each become one op, of the same name or as `primitive="op"`."""
    ops = dict(zip(names, names, strict=True)) | renamed
    return [Swap(op, gain, reason, (name,), getattr(_ops, op)) for name, op in ops.items()]


def _pattern(
    op: str, gain: Gain, reason: str, primitives: str, pattern: Any, ours: Any, plain: Any = None
) -> Swap:
    names = tuple(primitives.split())
    return Swap(op, gain, reason, names, ours, pattern, plain, is_reported_if_left=False)


def _call(op: str, name: str, gain: Gain, reason: str, **options: Any) -> Swap:
    """A row for a call of one of JAX's functions of matrices."""

    def tailor(eqn: JaxprEqn, _: Graph, is_for_cpu: bool) -> Verdict | None:
        return matrices.judge_call(op, name, eqn, is_for_cpu)

    return Swap(op, gain, reason, (f"jit {name}",), None, tailor=tailor, **options)


_FASTER = "faster on CPU"
ONE_CALL = "the loop becomes one call"
_FUSES = "cheap enough to gain more from XLA's fusion"
_SINE_AND_COSINE = "exp(1j * x) of a real x needs only a sine and a cosine"

# Of the rows for one primitive, the first that fits and is chosen applies.
# fmt: off
SWAPS = [
    # Off the CPU the sum of squares is as smooth, and XLA fuses it.
    _pattern("abs2", Gain.CORRECTS, "it takes no root, and is smooth at 0",
             "square integer_pow pow mul",
             patterns.squared_modulus, _ops.abs2, patterns.sum_of_squares),
    _pattern("cis", Gain.FASTER, _SINE_AND_COSINE, "exp",
             patterns.real_angle, _ops.cis, patterns.cis_in_jax),
    _pattern("cis", Gain.FASTER, _SINE_AND_COSINE, "exp",
             patterns.imaginary_exponent, patterns.cis_of_imaginary, patterns.exp_in_jax),
    _pattern("log_cosh", Gain.CORRECTS, "log(cosh(z)) overflows and cancels", "log",
             patterns.log_of_cosh, _ops.log_cosh),
    _pattern("log_cosh", Gain.FASTER, "z + log1p(exp(-2z)) in one pass", "add",
             patterns.stable_log_of_cosh, patterns.log_two_cosh, patterns.log_two_cosh_in_jax),
    Swap("angle", Gain.FASTER, _FASTER, ("atan2",), _ops.angle, patterns.phase, jnp.angle),

    *_alike(Gain.CORRECTS, "JAX's can take the wrong side of the cut",
            "acos", "asin", "acosh", "asinh", "sqrt"),
    *_alike(Gain.CORRECTS, "JAX's can lose a whole component",
            "rsqrt", "sinh", "cosh", "expm1", "log2"),
    *_alike(Gain.CORRECTS, "JAX's derivative cancels", "tanh", "tan", logistic="sigmoid"),
    *_alike(Gain.CORRECTS, "JAX's is slow, and NaN at a base of 0", pow="power"),
    *_alike(Gain.FASTER, _FASTER, "atan", "atanh", "log", "log1p", "exp", "sin", "cos"),
    *_alike(Gain.NONE, _FUSES, "abs", "sign", div="divide"),
    Swap("reciprocal", Gain.NONE, _FUSES, ("integer_pow",), _ops.reciprocal, params={"y": -1}),
    Swap("matmul", Gain.FASTER, _FASTER, ("dot_general",), None, tailor=products.judge_product),

    *(_call(op, op, Gain.FASTER, _FASTER)
      for op in ("solve", "inv", "det", "slogdet", "eigvalsh", "expm")),
    _call("eigvalsh", "eigh", Gain.FASTER, _FASTER,
          ignores_results_from=1, is_reported_if_left=False),
    _call("eigh", "eigh", Gain.NONE, "the eigenvectors' phases would differ from LAPACK's"),
    # The rewriter makes these, since it upgrades what it takes out of the loop too.
    *(Swap(op, Gain.FASTER, ONE_CALL, (), None) for op in ("recurrence", "chain")),
]
# fmt: on

SWAPS_OF = {
    name: [swap for swap in SWAPS if name in swap.primitives]
    for name in {name for swap in SWAPS for name in swap.primitives}
}

# Those that `install` can make, since it sees one primitive at a time.
SINGLE_SWAPS = {
    name: swap for swap in SWAPS if not swap.pattern for name in swap.primitives if " " not in name
}


def key_of(primitive: Primitive, params: Mapping[str, Any]) -> str:
    """An equation's place in SWAPS_OF."""
    return f"jit {params['name']}" if primitive.name == "jit" else primitive.name


# JAX's real functions that have a derivative rule of their own, by the name of their call. They are
# not swapped, but a region can run through them by tracing them again on scalars.
FUSIBLE: dict[Any, Callable[..., Any]] = {
    "hypot": jnp.hypot,
    "logaddexp": jnp.logaddexp,
    "relu": jax.nn.relu,
}
# These work along some axes. Their rules are what their bodies give anyway, so a region can run
# through the body, and need not store pairs for the call.
REDUCING: dict[Any, Callable[..., Any]] = {
    "_logsumexp_impl": jax.nn.logsumexp,
    "_softmax": jax.nn.softmax,
}
