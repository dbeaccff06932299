"""Every form of input that jax.numpy takes, and clear errors for the rest."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from op_table import OPS
from reference import assert_same_bits
from special_table import PUBLIC_SPECIAL
from subprocesses import run_python
from zones import ordinary_operands

import jaxcomplex as jc

each_op = pytest.mark.parametrize("op", OPS + PUBLIC_SPECIAL, ids=str)
COMPLEX_OPS = [op for op in OPS if not op.real_inputs]
CONSTRUCTORS = [op for op in OPS if op.real_inputs]


@each_op
def test_containers_and_layouts(op):
    args = ordinary_operands(op, np.complex128, (3, 4))
    expected = np.asarray(op.function(*map(jnp.asarray, args)))
    assert_same_bits(op.function(*map(np.asfortranarray, args)), expected)
    assert_same_bits(jax.jit(lambda *xs: op.function(*(x.T for x in xs)))(*args), expected.T)
    assert_same_bits(op.function(*(x[1, 2] for x in args)), expected[1, 2])
    from_python = op.function(*(x[1, 2].item() for x in args))
    assert_same_bits(from_python, expected[1, 2])
    assert from_python.weak_type
    assert op.function(*(x[:0] for x in args)).shape == (0, 4)


@pytest.mark.parametrize("op", COMPLEX_OPS, ids=str)
def test_lazy_views_are_seen_conjugated(op):
    args = ordinary_operands(op, np.complex64, (3, 4))
    assert_same_bits(op.function(*map(jc.adjoint, args)), op.function(*(x.conj().T for x in args)))


def test_a_pytree_that_converts_itself_to_an_array():
    @jax.tree_util.register_dataclass
    @dataclasses.dataclass
    class Variable:
        value: jax.Array

        def __jax_array__(self):
            return self.value

    assert jc.abs(Variable(jnp.array(3 + 4j))) == 5
    assert jc.power(Variable(jnp.array(1j)), 2) == -1


@pytest.mark.parametrize("op", [op for op in COMPLEX_OPS if op.on_real], ids=str)
def test_real_input_is_jax_s_own(op):
    x = np.array([-2.5, -0.0, 0.5, 3])
    samples = [x, x.astype(jnp.bfloat16), 0.5]
    if op.name not in ("rsqrt", "sigmoid"):  # JAX's own take no integers
        samples += [x.astype(np.int32), 2]

    def results(function):
        def call(x):
            return function(*[x, 2][: op.inputs])

        return jax.jit(lambda xs: [*map(call, xs), jax.grad(lambda x: call(x).sum())(xs[0])])(
            samples
        )

    for actual, expected in zip(results(op.function), results(op.on_real), strict=True):
        assert jax.typeof(actual) == jax.typeof(expected)
        np.testing.assert_array_equal(np.asarray(actual, float), np.asarray(expected, float))


def test_integers_and_booleans_where_jax_takes_only_floats():
    assert jc.rsqrt(np.array([4, 16])).tolist() == [0.5, 0.25]
    assert jc.sigmoid(False) == jc.sigmoid(0) == 0.5
    assert jc.sqrt(True) == 1


@pytest.mark.parametrize("op", [op for op in COMPLEX_OPS if not op.on_real], ids=str)
def test_real_input_to_an_op_that_jax_lacks(op):
    x = np.array([-2, 0, 3])
    for real, complex_type in (
        (np.float32, np.complex64),
        (np.int32, np.complex64),
        (np.float64, np.complex128),
    ):
        assert_same_bits(op.function(x.astype(real)), op.function(x.astype(complex_type)).real)
    assert jax.grad(op.function)(0.5) == jax.grad(lambda z: op.function(z).real)(0.5 + 0j).real


@pytest.mark.parametrize(
    "other",
    [
        2,
        2.5,
        1j,
        True,
        np.float32(2),
        np.ones(3),
        np.ones((2, 1), np.int8),
        np.ones((1, 1)),
        jnp.bfloat16(2),
    ],
)
def test_binary_ops_promote_and_broadcast_as_jax_does(other):
    z = np.array([1 + 1j, 2j, -3], np.complex64)
    for args in ((z, other), (other, z)):
        actual, expected = jc.divide(*args), jnp.divide(*args)
        assert jax.typeof(actual) == jax.typeof(expected)
        np.testing.assert_allclose(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("op", CONSTRUCTORS, ids=str)
def test_constructors_promote_to_a_float_with_a_complex_type(op):
    for narrow in (bool, np.int8, np.uint32, np.float16, jnp.bfloat16):
        args = [np.ones(2, narrow)] * op.inputs
        assert_same_bits(op.function(*args), op.function(*(x.astype(np.float32) for x in args)))
    assert op.function(*[np.ones(2, np.int64)] * op.inputs).dtype == np.complex128
    assert op.function(*[np.ones(2, np.float32), 1.0][: op.inputs]).dtype == np.complex64
    with pytest.raises(TypeError, match=f"{op.name} takes real input.*complex128"):
        op.function(*[1j, 1.0][: op.inputs])


@each_op
def test_errors_name_the_op_and_the_cause(op):
    for bad, cause in (([1j, 2j], "list"), (None, "NoneType"), (jax.random.key(0), "key")):
        with pytest.raises(TypeError, match=f"jaxcomplex.{op.name} .*{cause}"):
            op.function(*[bad] * op.inputs)
    with pytest.raises(TypeError, match=op.name):
        op.function(*["1j"] * op.inputs)
    if op.inputs == 2:
        z, w = ordinary_operands(op, np.complex64, (3,))
        with pytest.raises(ValueError, match=rf"{op.name} .*\(3,\) and \(2,\)"):
            op.function(z, w[:2])


def test_angle_in_degrees():
    assert jc.angle(np.array([1j, -1]), deg=True).tolist() == [90, 180]
    assert jc.angle(-2.0, True) == 180


def test_without_x64_everything_is_single_precision():
    run_python("""
        import jax, numpy as np, jaxcomplex as jc
        z = np.array([1e-40 + 2j, 3 + 4j])
        assert jc.acos(z).dtype == jc.power(z, 2).dtype == "complex64"
        assert jc.polar(1, np.ones(2)).dtype == "complex64"
        assert jax.grad(lambda z: jc.abs(z).sum())(z).dtype == "complex64"
        assert jc.abs(3 + 4j) == 5
    """)


@each_op
def test_unusual_numpy_arrays(op):
    args = ordinary_operands(op, np.complex128, (3,))
    expected = op.function(*args)  # first, so that jit has an entry that it could mistake
    assert_same_bits(op.function(*(x.astype(x.dtype.newbyteorder()) for x in args)), expected)
    for spoil, cause in ((lambda x: x.astype(object), "object"), (np.ma.array, "masked")):
        with pytest.raises(TypeError, match=f"jaxcomplex.{op.name} .*{cause}"):
            op.function(*map(spoil, args))
