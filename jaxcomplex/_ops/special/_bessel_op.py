"""What the Bessel functions share: one kernel, its derivative rule, and the checks on an order."""

from collections.abc import Collection, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxcomplex._elementwise.op import Evaluation, Op
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.primitive import Tangent
from jaxcomplex._elementwise.rules import complex_tangent
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._runtime.kernels import kernel_named

# The kernel's operand `kind`, and its limit, as in xla_kernels/math/special/bessel.h.
J, Y, HANKEL, I, K = range(5)  # noqa: E741
SCALED, SPHERICAL = 8, 16
HIGHEST_ORDER = 1000


class Bessel(Op):
    """One of the functions. It is its own `Rule`.

    The operands are the order, z, the kind and a whole number to add to the order. The slopes are
    s f' and s (f' + c f), for a function f with scaling s. They change as f does at the two
    neighbouring orders, which holds at z = 0 too, unlike Bessel's equation.
    """

    def __init__(self, name: str, kind: int) -> None:
        super().__init__(name, None, self, cost=58, kernel=kernel_named("bessel"))
        self.kind, self._function = kind, abs(kind) % SCALED
        self._scaled, self._spherical = bool(abs(kind) & SCALED), bool(abs(kind) & SPHERICAL)

        def evaluate(order: Any, z: Any, derivative: bool) -> Array:
            return self._evaluate(order, z, derivative)

        evaluate.__name__ = name
        self._jitted = jitted(evaluate, static_argnums=2)

    def of(self, order: OperandLike, z: OperandLike, derivative: bool = False) -> Array:
        """The function as users call it."""
        order = checked(self.name, order)
        self._check(order)
        is_whole = isinstance(derivative, int | np.bool_ | np.integer)
        if not is_whole or derivative not in (False, True):
            raise TypeError(
                f"jaxcomplex.{self.name} takes True or False for `derivative`, but got "
                f"{derivative!r}. Under jit, mark it as static. For higher ones use jax.grad."
            )
        return self._jitted(order, checked(self.name, z), bool(derivative))

    def _check(self, order: Any) -> None:
        if any_complex(order):
            raise TypeError(
                f"jaxcomplex.{self.name} takes a real order, but got {jnp.result_type(order)}. "
                "The order comes first, and then z."
            )
        if isinstance(order, jax.core.Tracer):
            return
        given = np.asarray(order, float)
        refused = abs(given) > HIGHEST_ORDER
        wanted, advice = f"an order from -{HIGHEST_ORDER}", ""
        if self._spherical:
            refused |= (given < 0) | (given != given.round())
            wanted, advice = "a whole order from 0", " The riccati_ functions go higher."
        if refused.any():
            raise ValueError(
                f"jaxcomplex.{self.name} takes {wanted} to {HIGHEST_ORDER}, but got "
                f"{given[refused][0]:.10g}.{advice}"
            )

    def _evaluate(self, given_order: Any, given_z: Any, derivative: bool) -> Array:
        order, z = as_complex(given_order, given_z)
        operands = order.real, z, jnp.int32(self.kind), jnp.int32(0)
        value = self.at(*operands, slopes=[0]).slopes[0] if derivative else self(*operands)
        if any_complex(given_z) or self._function == HANKEL:
            return value
        if self._spherical:
            return value.real
        # The value is tested as well as z, since XLA's comparisons take a subnormal for zero.
        on_the_cut = (z.real < 0) | (jnp.abs(value.imag) > 0)
        if self._function in (J, I):
            on_the_cut &= order.real != jnp.round(order.real)
        # Multiplying by NaN, and not selecting it, makes the derivative NaN there too.
        return value.real * jnp.where(on_the_cut, jnp.nan, 1.0)

    def slopes_read(
        self, count: int, moving: Sequence[bool], changing: Collection[int]
    ) -> Collection[int]:
        return [0] if not self._scaled else [1] if self._function in (HANKEL, K) else [0, 1]

    def of_values(self, at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        [dz] = tangents
        if dz is None:
            return [None]
        dz, (plain, damped) = complex_tangent(dz), at.slopes
        if not self._scaled or self._function in (HANKEL, K):
            return [(damped if self._scaled else plain) * dz]
        # The scaling is real, and varies along one axis alone.
        along_x, along_y = (damped, plain) if self._function == I else (plain, damped)
        zero = jnp.zeros_like(dz.real)
        return [along_x * lax.complex(dz.real, zero) + along_y * lax.complex(zero, dz.imag)]

    def of_slopes(self, at: Evaluation, *tangents: Tangent) -> list[Tangent]:
        [dz] = tangents
        if dz is None:
            return [None, None]
        order, z, kind, shift = at.operands
        read = self.slopes_read(2, [True], ())

        def change_at(shift: Array) -> Any:
            return self.of_values(self.at(order, z, kind, shift, slopes=read), dz)[0]

        below: Any = 0.5
        above, lower = below, shift - 1
        if self._spherical:
            n = order + shift.astype(order.dtype)
            below, above = n / (2 * n + 1), (n + 1) / (2 * n + 1)
            lower = jnp.where(n > 0, lower, shift)  # order -1 has no weight, but a pole
        below *= -1 if self._function == K else 1
        above *= 1 if self._function == I else -1
        plain = below * change_at(lower) + above * change_at(shift + 1)
        if not self._scaled:
            return [plain, None]
        return [plain, plain + self._damping(z) * self.of_values(at, dz)[0]]

    def _damping(self, z: Array) -> Any:
        """The constant c."""
        if self._function == K:
            return 1
        if self._function == HANKEL:
            return 1j if self.kind < 0 else -1j
        if self._function == I:
            return jnp.where(z.real < 0, 1, -1)
        return jnp.where(jnp.signbit(z.imag), -1j, 1j)
