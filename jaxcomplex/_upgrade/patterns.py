"""Functions that reach the jaxpr as several equations: how to find each, and what replaces it.

Each finder gets the last of the equations, and returns the function's operand or None.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import JaxprEqn

from jaxcomplex import _ops
from jaxcomplex._inputs import is_complex
from jaxcomplex._upgrade.graph import Graph
from jaxcomplex._upgrade.signs import with_our_signs


def squared_modulus(eqn: JaxprEqn, graph: Graph) -> Any:
    """abs(z) ** 2. Exact but for rounding: either form overflows only if the square does."""
    name, moduli = eqn.primitive.name, [graph.origin(x, "abs") for x in eqn.invars]
    is_square = (
        name == "square"
        or (name == "integer_pow" and eqn.params["y"] == 2)
        or (name == "pow" and graph.constant(eqn.invars[1]) == 2)
        or (name == "mul" and moduli[0] is moduli[1])
    )
    return moduli[0] if is_square and moduli[0] and is_complex(moduli[0].aval) else None


def imaginary_exponent(eqn: JaxprEqn, graph: Graph) -> Any:
    """exp(z) for an imaginary z. Exact: its real part is 0, or else both results are NaN."""
    [z] = eqn.invars
    return z if is_complex(z.aval) and graph.axis_of(z) == 1j else None


def real_angle(eqn: JaxprEqn, graph: Graph) -> Any:
    """The same, where z is complex(0, x). Then z need not be made at all."""
    parts = graph.operands(imaginary_exponent(eqn, graph), "complex")
    return parts[1] if parts else None


def phase(eqn: JaxprEqn, graph: Graph) -> Any:
    """atan2(z.imag, z.real). Only at 0 does the derivative differ: JAX's is NaN."""
    z = graph.origin(eqn.invars[0], "imag")
    return z if z is graph.origin(eqn.invars[1], "real") else None


def log_of_cosh(eqn: JaxprEqn, graph: Graph) -> Any:
    """log(cosh(z)). Both are the principal logarithm, and pick the same side of the cut."""
    return graph.origin(eqn.invars[0], "cosh") if is_complex(eqn.invars[0].aval) else None


def stable_log_of_cosh(eqn: JaxprEqn, graph: Graph) -> Any:
    """z + log1p(exp(-2z)). It equals log(2 cosh z) on a branch that `log_two_cosh` restores."""
    if is_complex(eqn.outvars[0].aval):
        for z, term in zip(eqn.invars, eqn.invars[::-1], strict=True):
            if z is graph.scaled(graph.origin(term, "log1p", "exp"), -2):
                return z
    return None


def sum_of_squares(z: jax.Array) -> jax.Array:
    total = z.real * z.real + z.imag * z.imag
    # An infinite part outweighs a NaN in the other, as in `abs`.
    return jnp.where(jnp.isnan(total) & jnp.isinf(z), jnp.inf, total)


def cis_of_imaginary(z: jax.Array) -> jax.Array:
    return _ops.cis(z.imag)


def exp_in_jax(z: jax.Array) -> jax.Array:
    return with_our_signs(lax.exp_p, z, accuracy=None)


def cis_in_jax(angle: jax.Array) -> jax.Array:
    return exp_in_jax(lax.complex(jnp.zeros_like(angle), angle))


def log_two_cosh_in_jax(z: jax.Array) -> jax.Array:
    return z + jnp.log1p(jnp.exp(-2 * z))


def log_two_cosh(z: jax.Array) -> jax.Array:
    """z + log1p(exp(-2z)), whose imaginary part stays within π of z's and is not principal."""
    principal = _ops.log_cosh(z)
    x, y = lax.stop_gradient(z.real), lax.stop_gradient(z.imag)
    # log1p adds an angle within π/2 of 0 if x ≥ 0, and otherwise one with the sign of -sin 2y. From
    # the middle of that range the nearest turn is clear, even beside the cut.
    middle = y - jnp.where(x < 0, lax.sign(lax.sin(y + y)) * (math.pi / 2), 0)
    turns = jnp.rint((middle - lax.stop_gradient(principal.imag)) * (1 / math.tau))
    return principal + lax.complex(jnp.full_like(turns, math.log(2)), math.tau * turns)
