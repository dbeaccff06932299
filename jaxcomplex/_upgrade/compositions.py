"""Recognises functions that reach the jaxpr as several equations, by the last of them."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex import _ops
from jaxcomplex._inputs import is_complex
from jaxcomplex._upgrade.choice import FASTER, Choice
from jaxcomplex._upgrade.cpu_only import cpu_only
from jaxcomplex._upgrade.report import Verdict
from jaxcomplex._upgrade.signs import with_our_signs

_DEPTH = 64  # how far back an exponent is followed


class _Graph:
    def __init__(self, producers: Mapping[Any, JaxprEqn]) -> None:
        self._producers = producers
        self._axes: dict[Any, complex | None] = {}

    def operands(self, atom: Any, name: str) -> list[Any]:
        """The operands of the equation that made `atom`, or none unless it is a `name`."""
        is_variable = atom is not None and not isinstance(atom, Literal)
        source = self._producers.get(atom) if is_variable else None
        return source.invars if source and source.primitive.name == name else []

    def origin(self, atom: Any, *names: str) -> Any:
        """The first operand of a chain of primitives that ends in `atom`, or None."""
        for name in names:
            atom = next(iter(self.operands(atom, name)), None)
        return atom

    def constant(self, atom: Any) -> Any:
        """The value of a scalar literal, after any casts, or None."""
        if source := self.origin(atom, "pvary") or self.origin(atom, "convert_element_type"):
            value = self.constant(source)
            is_kept = value is not None and np.can_cast(value.dtype, atom.aval.dtype, "same_kind")
            return value.astype(atom.aval.dtype) if is_kept else None
        return np.asarray(atom.val) if isinstance(atom, Literal) and not np.ndim(atom.val) else None

    def scaled(self, atom: Any, factor: float) -> Any:
        """The x for which `atom` is factor * x, or None."""
        operands = self.operands(atom, "mul")
        for scale, x in zip(operands, operands[::-1], strict=True):
            value = self.constant(scale)
            if value is not None and value == np.asarray(factor, scale.aval.dtype):
                return x
        # Newer versions of JAX scale a complex number one component at a time.
        if parts := self.operands(atom, "complex"):
            x = self.origin(self.scaled(parts[0], factor), "real")
            return x if x is self.origin(self.scaled(parts[1], factor), "imag") else None
        return None

    def squared_modulus(self, eqn: JaxprEqn) -> Any:
        """The complex z for which `eqn` computes abs(z) ** 2, or None."""
        name, moduli = eqn.primitive.name, [self.origin(x, "abs") for x in eqn.invars]
        is_square = (
            name == "square"
            or (name == "integer_pow" and eqn.params["y"] == 2)
            or (name == "pow" and self.constant(eqn.invars[1]) == 2)
            or (name == "mul" and moduli[0] is moduli[1])
        )
        return moduli[0] if is_square and moduli[0] and is_complex(moduli[0].aval) else None

    def axis_of(self, atom: Any, depth: int = _DEPTH) -> complex | None:
        """1 if `atom` is real, 1j if it is imaginary, or None if we cannot tell.

        The other part is then 0 wherever this one is finite. Elsewhere it may be NaN, from 0 × inf.
        """
        if not is_complex(atom.aval):
            return 1
        if isinstance(atom, Literal):
            value = np.asarray(atom.val)
            return 1j if np.all(value.real == 0) else 1 if np.all(value.imag == 0) else None
        if atom not in self._axes and depth and (source := self._producers.get(atom)):
            name, operands = source.primitive.name, source.invars
            if name == "complex" and self._is_zero_beside(operands[0], operands[1], depth):
                self._axes[atom] = 1j
            elif name == "complex":
                is_real = self._is_zero_beside(operands[1], operands[0], depth)
                self._axes[atom] = 1 if is_real else None
            elif name in _AXIS_OF_RESULT:
                axes = [self.axis_of(x, depth - 1) for x in operands]
                self._axes[atom] = None if None in axes else _AXIS_OF_RESULT[name](*axes)
        return self._axes.get(atom)

    def _is_zero_beside(self, part: Any, other: Any, depth: int) -> bool:
        """Whether the real array `part` is 0 wherever `other` is finite.

        So 0 × x is beside 2 × x, but not beside y: an infinite x would make a NaN that y lacks.
        """
        if self._is_zero(part):
            return True
        if not depth or isinstance(part, Literal) or part not in self._producers:
            return False
        source = self._producers[part]
        name, (a, b) = source.primitive.name, [*source.invars, None][:2]
        if name in ("real", "imag"):
            whole = self.origin(other, "imag" if name == "real" else "real")
            return a is whole and self.axis_of(a, depth - 1) == (1j if name == "real" else 1)
        if name == "mul" and any(self._is_zero(x) and y is other for x, y in ((a, b), (b, a))):
            return True
        if name == "neg":
            return self._is_zero_beside(a, other, depth - 1)
        if negated := self.origin(other, "neg"):
            return self._is_zero_beside(part, negated, depth - 1)
        if name in ("mul", "div") and (theirs := self.operands(other, name)):
            # Both parts are scaled by one number, which may come first only in a product.
            return any(
                self._is_same(source.invars[i], theirs[i])
                and self._is_zero_beside(source.invars[1 - i], theirs[1 - i], depth - 1)
                for i in ((0, 1) if name == "mul" else (1,))
            )
        return False

    def _is_zero(self, atom: Any) -> bool:
        """Whether a real array is 0 everywhere."""
        atom = self.origin(atom, "broadcast_in_dim") or atom
        for name in ("real", "imag"):
            if (value := self.constant(self.origin(atom, name))) is not None:
                return bool(getattr(value, name) == 0)
        return bool(self.constant(atom) == 0)

    def _is_same(self, a: Any, b: Any) -> bool:
        return a is b or (self.constant(a) is not None and self.constant(a) == self.constant(b))


def _axis_of_product(a: complex, b: complex) -> complex:
    return 1 if a == b else 1j


# From the axes of an equation's operands to that of its result. A NaN in either part of a complex
# factor reaches both parts of the product.
_AXIS_OF_RESULT: dict[str, Callable[..., complex | None]] = {
    **dict.fromkeys(["neg", "conj", "convert_element_type", "pvary"], lambda a: a),
    **dict.fromkeys(["broadcast_in_dim", "reshape", "squeeze", "transpose"], lambda a, *_: a),
    **dict.fromkeys(["add", "sub"], lambda a, b: a if a == b else None),
    **dict.fromkeys(["mul", "div", "dot_general"], _axis_of_product),
}


def decomposed(op: str) -> Verdict:
    return Verdict(op, f"jax.numpy has already decomposed it; call jaxcomplex.{op}")


def judge_composition(
    eqn: JaxprEqn, producers: Mapping[Any, JaxprEqn], choice: Choice
) -> Verdict | None:
    graph, name = _Graph(producers), eqn.primitive.name

    def swap(
        op: str, reason: str, ours: Callable[..., Any], z: Any, original: Any = None
    ) -> Verdict | None:
        """A swap that is only for speed gives the `original`, which other platforms then keep."""
        if op not in choice.ops:
            return None
        if original and choice.is_default:
            function = functools.partial(cpu_only, ours, original)
            return Verdict(op, reason, function, [z], on_cpu_only=True)
        return Verdict(op, reason, ours, [z])

    if z := graph.squared_modulus(eqn):
        # Exact but for rounding, and either overflows only if the square does.
        # Off the CPU the sum of squares is as smooth, and XLA fuses it.
        ours = _abs2_by_platform if choice.is_default else _ops.abs2
        return swap("abs2", "it takes no root, and is smooth at 0", ours, z)
    if name == "exp" and is_complex(eqn.invars[0].aval):
        if "cis" in choice.ops and graph.axis_of(eqn.invars[0]) == 1j:
            # Exact: the real part is 0, or else the angle is not finite and both results are NaN.
            reason = "exp(1j * x) of a real x needs only a sine and a cosine"
            if parts := graph.operands(eqn.invars[0], "complex"):
                return swap("cis", reason, _ops.cis, parts[1], original=_cis_in_jax)
            return swap("cis", reason, _cis_of_imaginary, eqn.invars[0], original=_exp_in_jax)
    elif name == "atan2":
        z = graph.origin(eqn.invars[0], "imag")
        if z and z is graph.origin(eqn.invars[1], "real"):
            # It is the definition. Only at 0 does the derivative differ: JAX's is NaN.
            verdict = swap("angle", FASTER, _ops.angle, z, original=jnp.angle)
            return verdict or Verdict("angle", "not in ops=")
    elif name == "log" and is_complex(eqn.invars[0].aval):
        if z := graph.origin(eqn.invars[0], "cosh"):
            # Both are the principal logarithm, and a zero's sign picks the same side of the cut.
            return swap("log_cosh", "log(cosh(z)) overflows and cancels", _ops.log_cosh, z)
    elif name == "add" and is_complex(eqn.outvars[0].aval):
        for z, term in zip(eqn.invars, eqn.invars[::-1], strict=True):
            if z is graph.scaled(graph.origin(term, "log1p", "exp"), -2):
                # Equal on the same branch, which `_log_two_cosh` restores.
                reason = "z + log1p(exp(-2z)) in one pass"
                return swap("log_cosh", reason, _log_two_cosh, z, original=_log_two_cosh_in_jax)
    elif name == "complex":
        real = eqn.invars[0]
        if graph.origin(graph.scaled(real, math.log10(math.e)), "real", "log"):
            return decomposed("log10")
        if graph.origin(real, "div", "real", "log"):
            divisor = graph.operands(real, "div")[1]
            if graph.constant(graph.origin(graph.origin(divisor, "pvary") or divisor, "log")) == 2:
                return decomposed("log2")
    return None


def _sum_of_squares(z: jax.Array) -> jax.Array:
    total = z.real * z.real + z.imag * z.imag
    # An infinite part outweighs a NaN in the other, as in `abs`.
    return jnp.where(jnp.isnan(total) & jnp.isinf(z), jnp.inf, total)


_abs2_by_platform = functools.partial(cpu_only, _ops.abs2, _sum_of_squares)


def _cis_of_imaginary(z: jax.Array) -> jax.Array:
    return _ops.cis(z.imag)


def _exp_in_jax(z: jax.Array) -> jax.Array:
    return with_our_signs(lax.exp_p, z, accuracy=None)


def _cis_in_jax(angle: jax.Array) -> jax.Array:
    return _exp_in_jax(lax.complex(jnp.zeros_like(angle), angle))


def _log_two_cosh_in_jax(z: jax.Array) -> jax.Array:
    return z + jnp.log1p(jnp.exp(-2 * z))


def _log_two_cosh(z: jax.Array) -> jax.Array:
    """z + log1p(exp(-2z)), whose imaginary part stays within π of z's and is not principal."""
    principal = _ops.log_cosh(z)
    x, y = lax.stop_gradient(z.real), lax.stop_gradient(z.imag)
    # log1p adds an angle within π/2 of 0 if x ≥ 0, and otherwise one with the sign of -sin 2y. From
    # the middle of that range the nearest turn is clear, even beside the cut.
    middle = y - jnp.where(x < 0, lax.sign(lax.sin(y + y)) * (math.pi / 2), 0)
    turns = jnp.rint((middle - lax.stop_gradient(principal.imag)) * (1 / math.tau))
    return principal + lax.complex(jnp.full_like(turns, math.log(2)), math.tau * turns)
