"""What a description allows beyond what today's ops use, natively and in Python."""

import ctypes

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.test_util import check_grads
from op_table import DTYPES
from probes import probes
from reference import assert_same_bits
from zones import join

import jaxcomplex as jc
from jaxcomplex._elementwise.op import Op
from jaxcomplex._elementwise.rules import derivative_is
from jaxcomplex._runtime import library
from jaxcomplex._runtime.kernels import Kernel, kernel_named


class Call(ctypes.Structure):
    """As in xla_kernels/elementwise/call.h."""

    _fields_ = (
        ("count", ctypes.c_int64),
        ("is_double", ctypes.c_bool),
        ("with_slopes", ctypes.c_bool),
        ("operands", ctypes.c_void_p * 4),
        ("is_scalar", ctypes.c_bool * 4),
        ("results", ctypes.c_void_p * 4),
    )


def run_sample(back_end, operands, with_slopes, in_place):
    s, z, _, _ = operands = [x.copy() for x in operands]
    results = [z if in_place else z * 0, np.zeros(z.shape, s.dtype), np.zeros_like(z)]
    results += [np.zeros_like(z)] * with_slopes
    addresses = [tuple(x.ctypes.data for x in arrays) for arrays in (operands, results)]
    scalars = tuple(x.size == 1 for x in operands)
    call = Call(z.size, z.dtype == complex, with_slopes, addresses[0], scalars, addresses[1])
    probes()[f"probe_sample_{back_end}"](ctypes.byref(call))
    return results


def predicted(s, z, n, k):
    """See tests/probes/sample_op.h. The operands have so few digits that nothing is rounded."""
    s, z, n, k = np.broadcast_arrays(s.astype(float), z.astype(complex), n, k)
    side = np.copysign(1, z.imag)
    first = np.select([z.real < -1, z.real > 1], [s * z, s + z], z * z)
    regular = [first, 3 * (n % 16) + 1000 * (n % 64), z.real + 1j * k, join(n, side * s, complex)]
    special = [n + 1j * k, 7, 8 + 9j * side, 10 + 11j * side]
    return [np.where(np.isnan(s), *pair) for pair in zip(special, regular, strict=True)]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("back_end", [*library.instruction_sets(), "cuda"])
@pytest.mark.parametrize(
    "centre, spread", [(0, 4), (0, 1.1), (-3, 1)], ids=["mixed", "mostly one", "all one"]
)
def test_parameters_symmetry_tables_and_formulas_in_every_tier(back_end, dtype, centre, spread):
    rng, count, info = np.random.default_rng(0), 1500, np.finfo(dtype)
    x, y, s = np.round(rng.uniform(-spread, spread, (3, count)) * 64) / 64
    n, k = rng.integers(-100, 100, (2, count), np.int32)
    if centre == 0:
        n[::7] = rng.integers(-(2**31), 2**31, n[::7].size)  # too long for a float
        x[::11], y[::11] = (part[::11] * 2.0 ** (info.minexp // 2 + 16) for part in (x, y))
        s[::13] = np.nan
    operands = [s.astype(info.dtype), join(x + centre, y, dtype), n, k]
    with_scalars = [operands[0][1:2], operands[1], operands[2], k[1:2]]
    for given, with_slopes, in_place in (
        (operands, True, False),
        (operands, False, True),
        (with_scalars, True, True),
    ):
        results = run_sample(back_end, given, with_slopes, in_place)
        for got, wanted in zip(results, predicted(*given), strict=False):
            np.testing.assert_array_equal(got, wanted.astype(got.dtype))


def test_python_reads_the_kinds_from_the_library():
    assert kernel_named("polar") == Kernel("jaxcomplex_polar", "rr", "c", 1)
    assert kernel_named("whole_power") == Kernel("jaxcomplex_whole_power", "ciii", "c", 1)


# sin's value and slope, read as two values that are each other's derivatives.
SIN_COS = Op(
    "sin_cos",
    None,
    derivative_is(lambda z, sin, cos: [cos, -sin]),
    cost=1,
    kernel=Kernel("jaxcomplex_sin", "c", "cc", 0),
)

# A derivative that is the op itself, with another parameter.
MONOMIAL = Op(
    "monomial",
    None,
    derivative_is(lambda z, a, b, n, f: MONOMIAL(z, a, b, n - 1) * n),
    cost=1,
    kernel=Kernel("jaxcomplex_whole_power", "ciii", "c", 0),
)
Z = np.array([0.5 + 1j, -1 + 0.25j])


def test_several_values():
    sin, cos = jax.jit(jax.vmap(SIN_COS))(Z)
    assert_same_bits([sin, cos], [jc.sin(Z), jc.cos(Z)])
    check_grads(jax.jit(SIN_COS), (Z,), order=2, eps=1e-6)


def test_a_derivative_that_is_another_op_works_to_any_order():
    def monomial(z, n):
        return MONOMIAL(z, *map(jnp.int32, (0, 0, n)))

    for _ in range(5):
        monomial = jax.grad(monomial, holomorphic=True)
    scanned = lax.map(lambda n: monomial(jnp.asarray(2j), n), np.array([4, 5, 6]))
    assert scanned.tolist() == [0, 120, 720 * 2j]


def test_a_real_parameter_has_no_derivative():
    op = Op(
        "ordered",
        None,
        derivative_is(lambda order, z, f: f),
        cost=1,
        kernel=Kernel("none", "rc", "c", 0),
    )
    order, z = np.float32(2), np.complex64(1j)
    assert jax.eval_shape(jax.grad(op, 1, holomorphic=True), order, z).dtype == np.complex64
    with pytest.raises(TypeError, match="ordered has no derivative by operand 0"):
        jax.eval_shape(jax.grad(lambda *xs: op(*xs).real), order, z)


def test_an_op_that_jax_lacks_is_an_error_where_there_are_no_kernels():
    with pytest.raises(NotImplementedError, match=r"sin_cos has no kernel for tpu.*Run it on CPU"):
        jax.jit(SIN_COS).trace(Z).lower(lowering_platforms=("tpu",))
