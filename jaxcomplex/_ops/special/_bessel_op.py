"""What the Bessel functions share: one kernel, and the checks on an order."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.interpreters import ad

from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.operands import any_complex, as_complex, jitted
from jaxcomplex._elementwise.primitive import known
from jaxcomplex._elementwise.rules import complex_tangent
from jaxcomplex._elementwise.wide import is_finite
from jaxcomplex._inputs import OperandLike, checked
from jaxcomplex._ops.special._arguments import is_left_of_zero, mask_option, only_where, real_unless
from jaxcomplex._ops.special._bessel_rule import HANKEL, SCALED, SPHERICAL, Derivatives, I, J
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.kernels import kernel_named

# As in xla_kernels/math/special/bessel.h.
HIGHEST_ORDER = 1000


class Bessel(Op):
    """One of the functions. Its operands are the order, z, the kind and a whole number to add to
    the order."""

    def __init__(self, name: str, kind: int) -> None:
        rule = Derivatives(self, kind).rule()
        super().__init__(name, None, rule, cost=58, kernel=kernel_named("bessel"))
        self.kind, self._function = kind, abs(kind) % SCALED
        self._spherical = bool(abs(kind) & SPHERICAL)

        def evaluate(order: Any, z: Any, derivative: bool, where: Any = True) -> Array:
            return only_where(name, where, lambda z: self._evaluate(order, z, derivative), z)

        evaluate.__name__ = name
        self._jitted = jitted(evaluate, static_argnums=2)

    def of(self, order: OperandLike, z: OperandLike, where: Any, derivative: bool = False) -> Array:
        """The function as users call it."""
        order = checked(self.name, order)
        self._check(order)
        is_whole = isinstance(derivative, int | np.bool_ | np.integer)
        if not is_whole or derivative not in (False, True):
            raise TypeError(
                f"jaxcomplex.{self.name} takes True or False for `derivative`, but got "
                f"{derivative!r}. Under jit, mark it as static. For higher ones use jax.grad."
            )
        mask = mask_option(self.name, where)
        return self._jitted(order, checked(self.name, z), bool(derivative), **mask)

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
        with compat.promoting_freely():
            order, z = as_complex(given_order, given_z)
            operands = order.real, z, jnp.int32(self.kind), jnp.int32(0)
            value = self.at(*operands, slopes=[0]).slopes[0] if derivative else self(*operands)
            if any_complex(given_z) or self._function == HANKEL:
                return value
            if self._spherical:
                return value.real
            on_the_cut = is_left_of_zero(z, value)
            if self._function in (J, I):
                on_the_cut &= order.real != jnp.round(order.real)
            return real_unless(on_the_cut, value)

    def _jvp(
        self, operands: Sequence[Array], given: Sequence[Any], slopes: Sequence[int] = ()
    ) -> tuple[Any, Any]:
        """A rule such as `odeint`'s differentiates by every argument, whichever the user wants. It
        cannot be refused, and 0 would be wrong if the order is wanted, so it gets an estimate."""
        (order, *others), change = operands, known(given[0])
        if change is None or not compat.is_in_custom_rule():
            return super()._jvp(operands, given, slopes)
        still = ad.Zero(jax.typeof(order).to_tangent_aval())
        results, changes = super()._jvp(operands, [still, *given[1:]], slopes)
        step = 2.0 ** -(np.finfo(order.dtype).nmant // 3)

        def at(order: Array) -> list[Array]:
            found = self.at(order, *others, slopes=slopes)
            return [*found.values, *(found.slopes[i] for i in slopes)]

        def changed(own: Any, above: Array, below: Array) -> Array:
            # A NaN, as at z = 0 or for a whole order, would stop a solver that does not need it.
            quotient = (above - below) / ((order + step) - (order - step))
            term = jnp.where(is_finite(quotient), quotient, 0) * complex_tangent(change)
            return term if isinstance(own, ad.Zero) else own + term

        every = [
            *map(changed, changes if slopes else [changes], at(order + step), at(order - step))
        ]
        return results, every if slopes else every[0]
