"""Questions about the equations that lead to a value, for recognising patterns."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex._inputs import is_complex

_DEPTH = 64  # how far back an exponent is followed


class Graph:
    """`producers` has the equation that makes each variable, if we model that equation. `unused`
    has variables that nothing reads."""

    def __init__(self, producers: Mapping[Any, JaxprEqn], unused: Collection[Any] = ()) -> None:
        self.producers, self.unused = producers, unused

    def operands(self, atom: Any, name: str) -> list[Any]:
        """The operands of the equation that made `atom`, or none unless it is a `name`."""
        is_variable = atom is not None and not isinstance(atom, Literal)
        source = self.producers.get(atom) if is_variable else None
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

    def axis_of(self, atom: Any) -> complex | None:
        """1 if `atom` is real, 1j if it is imaginary, or None if we cannot tell.

        The other part is then 0 wherever this one is finite. Elsewhere it may be NaN, from 0 × inf.
        """
        return _Axes(self.producers).of(atom, _DEPTH)


class _Axes(Graph):
    """One search for `axis_of`. What it remembers depends on the depth that was left."""

    def __init__(self, producers: Mapping[Any, JaxprEqn]) -> None:
        super().__init__(producers)
        self._axes: dict[Any, complex | None] = {}

    def of(self, atom: Any, depth: int) -> complex | None:
        if not is_complex(atom.aval):
            return 1
        if isinstance(atom, Literal):
            value = np.asarray(atom.val)
            return 1j if np.all(value.real == 0) else 1 if np.all(value.imag == 0) else None
        if atom not in self._axes and depth and (source := self.producers.get(atom)):
            name, operands = source.primitive.name, source.invars
            if name == "complex" and self._is_zero_beside(operands[0], operands[1], depth):
                self._axes[atom] = 1j
            elif name == "complex":
                is_real = self._is_zero_beside(operands[1], operands[0], depth)
                self._axes[atom] = 1 if is_real else None
            elif name in _AXIS_OF_RESULT:
                axes = [self.of(x, depth - 1) for x in operands]
                self._axes[atom] = None if None in axes else _AXIS_OF_RESULT[name](*axes)
        return self._axes.get(atom)

    def _is_zero_beside(self, part: Any, other: Any, depth: int) -> bool:
        """Whether the real array `part` is 0 wherever `other` is finite.

        That holds for 0 × x and 2 × x. It does not for 0 × x and y: an infinite x makes a NaN.
        """
        if self._is_zero(part):
            return True
        if not depth or isinstance(part, Literal) or part not in self.producers:
            return False
        source = self.producers[part]
        name, (a, b) = source.primitive.name, [*source.invars, None][:2]
        if name in ("real", "imag"):
            whole = self.origin(other, "imag" if name == "real" else "real")
            return a is whole and self.of(a, depth - 1) == (1j if name == "real" else 1)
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
