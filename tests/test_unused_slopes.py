"""A kernel is asked only for the slopes that the program uses."""

import re

import jax
import numpy as np
import pytest
from jax import lax
from op_table import BY_NAME
from reference import assert_same_bits, kernel_results
from zones import hostile_operands

import jaxcomplex as jc

pytestmark = pytest.mark.device

Z = np.complex128(0.5 + 1j)


def result_counts(function, *args, op):
    """The numbers of results that the op's calls have."""
    calls = re.findall(r"custom_call @jaxcomplex_.*", jax.jit(function).lower(*args).as_text())
    own = (call for call in calls if f"@jaxcomplex_{op}(" in call or f'op = "{op}"' in call)
    return {call.split("->")[-1].count("tensor<") for call in own}


@pytest.mark.parametrize("name", ["divide", "power", "logaddexp", "sign"])
@pytest.mark.parametrize("index", [0, 1])
def test_a_slope_alone_has_the_same_bits(name, index):
    op = BY_NAME[name]
    columns = hostile_operands(op, np.complex64, 30)

    def alone(*xs):
        return op.definition.at(*xs).slopes[index]

    assert result_counts(alone, *columns, op=name) == {2}
    assert_same_bits(jax.jit(alone)(*columns), kernel_results(op, *columns)[1 + index])


@pytest.mark.parametrize("name", ["asin", "tanh", "power", "sign"])
def test_a_dropped_tangent_leaves_the_value_alone(name):
    op = BY_NAME[name]
    args = (Z,) * op.inputs

    def value(*xs):
        return jax.jvp(op.function, xs, xs)[0]

    assert result_counts(value, *args, op=name) == {1}
    assert_same_bits(jax.jit(value)(*args), op.function(*args))


@pytest.mark.parametrize(
    ("function", "derivatives"),
    [
        (lambda z: jc.power(z, 2.5), [2.5 * Z**1.5, 3.75 * Z**0.5, 1.875 * Z**-0.5]),
        (lambda w: jc.power(2.5, w), [2.5**Z * np.log(2.5) ** n for n in (1, 2, 3)]),
    ],
    ids=["base", "exponent"],
)
def test_a_power_by_one_operand_has_one_slope_at_every_order(function, derivatives):
    for expected in derivatives:
        function = jax.grad(function, holomorphic=True)
        assert max(result_counts(function, Z, op="power")) == 2
        np.testing.assert_allclose(jax.jit(function)(Z), expected, rtol=1e-14)


@pytest.mark.parametrize(("name", "index"), [("divide", 0), ("logaddexp", 0), ("logaddexp", 1)])
def test_a_gradient_by_one_operand_has_one_slope(name, index):
    function = BY_NAME[name].function
    by_one = jax.grad(function, index, holomorphic=True)
    assert result_counts(by_one, Z, Z * Z, op=name) == {2}
    by_both = jax.grad(function, (0, 1), holomorphic=True)
    assert_same_bits(by_one(Z, Z * Z), by_both(Z, Z * Z)[index])


def test_inside_a_loop():
    def iterated(z):
        return lax.while_loop(lambda z: z.real > 0, lambda z: jc.power(z, 1.5), z)

    assert result_counts(lambda z: jax.jvp(iterated, (z,), (z,)), Z, op="power") == {2}


def test_in_an_upgraded_program():
    def value(z):
        return jax.jvp(jc.upgrade(lax.log), (z,), (z,))[0]

    assert result_counts(value, np.full(4096, Z), op="log") == {1}  # a few would stay with JAX
