"""The Bessel functions' derivatives.

For a function f with scaling s, the kernel's slopes are s f' and s (f' + c f), where the constant c
makes that sum cancel at large z. They change as f does at the two neighbouring orders, which holds
at z = 0 too, unlike Bessel's equation.
"""

import functools
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.rules import complex_tangent
from jaxcomplex._elementwise.wide import (
    Factors,
    chained,
    chained_past_overflow,
    inverse,
    is_finite,
    size,
    sum_past_overflow,
)
from jaxcomplex._ops.special._rule import SpecialRule, Wide, only_if

# The kernel's operand `kind`, as in xla_kernels/math/special/bessel.h.
J, Y, HANKEL, I, K = range(5)  # noqa: E741
SCALED, SPHERICAL = 8, 16


class Derivatives:
    """Each formula takes the kernel's four operands, its value and its two slopes."""

    def __init__(self, op: Op, kind: int) -> None:
        self._op, self._kind, self._function = op, kind, abs(kind) % SCALED
        self._spherical = bool(abs(kind) & SPHERICAL)
        self._read = [0]
        if abs(kind) & SCALED:
            self._read = [1] if self._function in (HANKEL, K) else [0, 1]
        # Those of the orders below and above, in a derivative.
        self._signs = -1 if self._function == K else 1, 1 if self._function == I else -1

    def rule(self) -> SpecialRule:
        pairs = [(i, j) for i in self._read for j in self._read if i <= j]
        return SpecialRule(
            {pair: functools.partial(self._second, sum(pair)) for pair in pairs},
            first={i: functools.partial(self._slope, i) for i in self._read},
            variables=self._variables,
            reads=self._read,
        )

    def _variables(self, dz: Tangent) -> list[Tangent]:
        if dz is None or len(self._read) == 1:
            return [*[None] * self._read[0], dz]
        # The scaling is real, and varies along one axis alone.
        dz = complex_tangent(dz)
        zero = jnp.zeros_like(dz.real)
        along_x, along_y = lax.complex(dz.real, zero), lax.complex(zero, dz.imag)
        return [along_y, along_x] if self._function == I else [along_x, along_y]

    def _damping(self, z: Array) -> Any:
        """The constant c."""
        if self._function == K:
            return 1
        if self._function == HANKEL:
            return 1j if self._kind < 0 else -1j
        if self._function == I:
            return jnp.where(z.real < 0, 1, -1)
        return jnp.where(jnp.signbit(z.imag), -1j, 1j)

    def _rate(self, order: Array, z: Array, kind: Array, shift: Array, f: Array) -> Array:
        """z f' / f, from whichever neighbouring order is the further from overflowing."""
        n = order + shift.astype(order.dtype)
        below, above = (self._op(order, z, kind, shift + step) for step in (-1, 1))
        is_below = (size(below) < size(above)) | ~is_finite(above)
        neighbour = jnp.where(is_below, below * self._signs[0], above * self._signs[1])
        return chained([neighbour, *inverse(f), z]) + jnp.where(is_below, -n - self._spherical, n)

    def _slope(self, dampings: int, *at: Array) -> Factors:
        _, z, _, _, f = at[:5]
        rate = only_if(~is_finite(at[5 + dampings]), self._rate(*at[:5]))
        if dampings:  # far out, all that is left of a scaled function is 1 / √z
            is_far = size(z) > 2.0 ** (np.finfo(z.dtype).nmant + 24)
            rate = jnp.where(is_far, -0.5, rate + self._damping(z) * z)
        return [f, rate, *inverse(z)]

    def _second(self, dampings: int, *at: Array) -> Factors:
        """s f'', with so many of its two derivatives damped."""
        order, z, kind, shift = at[:4]
        n, index = order + shift.astype(order.dtype), min(dampings, 1)
        weights: Any = 0.5, 0.5
        lower = shift - 1
        if self._spherical:
            weights = n / (2 * n + 1), (n + 1) / (2 * n + 1)
            lower = jnp.where(n > 0, lower, shift)  # order -1 has no weight, but a pole
        below, above = (
            chained_past_overflow(
                [self._op.at(order, z, kind, own, slopes=[index]).slopes[index], sign * weight]
            )
            for own, sign, weight in zip((lower, shift + 1), self._signs, weights, strict=True)
        )
        # Where both overflow with opposite signs, the order further from 0 is the larger.
        second = sum_past_overflow(jnp.where(n < 0, below, above), jnp.where(n < 0, above, below))
        if dampings == 2:
            second = sum_past_overflow(second, chained_past_overflow([at[6], self._damping(z)]))
        is_lost = ~is_finite(second)
        return [Wide(second, functools.partial(self._by_equation, dampings, is_lost))]

    def _by_equation(self, dampings: int, has_overflowed: Array, *at: Array) -> Factors:
        order, z, _, shift, f = at[:5]
        n, rate, c = order + shift.astype(order.dtype), self._rate(*at[:5]), self._damping(z)
        square = z * z * (1 if self._function in (I, K) else -1)
        total = n * (n + self._spherical) + square - rate * (1 + self._spherical)
        total += c * z * (dampings * rate + c * z * (dampings == 2))
        return [f, only_if(has_overflowed, total), *inverse(z), *inverse(z)]
