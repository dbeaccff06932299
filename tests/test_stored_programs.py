"""A program with every custom call of commit 625b03e still gives the right results.

That commit wrote tests/data/every_call.mlirbc under jax 0.7.2, by running this file as a script.
It stands for the programs that users have saved: if it stops working, fix the code, not the file.
So the cases below are frozen too, and new calls need a program of their own.

A case yields (name, program, truth). Only the script calls `program`, and only the tests `truth`.
"""

import dataclasses
import functools
import itertools
import re
from pathlib import Path
from types import SimpleNamespace

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from bessel_table import truths_and_floors
from jax import lax
from mpmath import mp
from numpy.testing import assert_allclose
from op_table import BY_NAME, DEFINITIONS
from special_table import SPECIAL_BY_NAME, erfcx, voigt

import jaxcomplex as jc

STORED = Path(__file__).parent / "data" / "every_call.mlirbc"

# Each op's operands, from `operands_in`, and how many slopes it has.
# fmt: off
OPS = {
    **dict.fromkeys([
        "acos", "asin", "atan", "acosh", "asinh", "atanh", "log", "log2", "log10", "log1p", "expm1",
        "sin", "cos", "tan", "sinh", "cosh", "tanh", "sqrt", "rsqrt", "reciprocal", "log_cosh",
        "log_cosh_unwrapped", "exprel", "sinc", "sigmoid", "softplus", "wofz", "erfcx", "erf",
        "erfc", "erfi", "dawsn", "loggamma", "gamma", "rgamma", "exp1", "abs", "angle",
        "whole_power", "small_power", "lambertw",
    ], ("z", 1)),
    **dict.fromkeys(["exp", "square", "digamma", "abs2"], ("z", 0)),
    **dict.fromkeys(["erfcx_derivative", "polygamma"], ("z", 0)),
    **dict.fromkeys(["divide", "power", "logaddexp"], ("zw", 2)),
    "sign": ("z", 2), "complex": ("xy", 0), "polar": ("xy", 1), "cis": ("x", 0),
    "voigt_profile": ("xyt", 2),
}
PARAMETERS = {
    "whole_power": (1, -2**24, -5), "small_power": (-3,), "lambertw": (-1,),
    "erfcx_derivative": (3,), "polygamma": (2,),
}
BESSEL_KINDS = {
    "jv": 0, "yv": 1, "hankel1": 2, "hankel2": -2, "iv": 3, "kv": 4,
    "jve": 8, "yve": 9, "hankel1e": 10, "hankel2e": -10, "ive": 11, "kve": 12,
    "spherical_jn": 16, "spherical_yn": 17, "spherical_in": 19, "spherical_kn": 20,
}
OTHER_TARGETS = [
    "bessel", "elementwise", "matmul", "matmul_add", "gram", "riccati_psi", "riccati_xi",
    "riccati_log_derivative", "region",
]
# fmt: on

# The value and slopes, where the tables have other parameters or other slopes than the call.
FORMULAS = {
    "whole_power": lambda z: [z**-5, -5 * z**-6],
    "small_power": lambda z: [z**-3, -3 * z**-4],
    "lambertw": lambda z: [w := mp.lambertw(z, -1), w / (z * (1 + w))],
    "erfcx_derivative": lambda z: [erfcx(mp, z, 3)],
    "polygamma": lambda z: [mp.psi(2, z)],
    "abs": lambda z: [abs(z), mp.conj(z) / abs(z)],
    "angle": lambda z: [mp.arg(z), 1 / z],
    "polar": lambda r, t: [r * mp.expj(t), mp.expj(t)],
    "voigt_profile": lambda *xs: [(f := voigt(mp, *xs))[0], mp.mpc(f[1], -f[3]), f[2]],
}


def operands_in(dtype):
    """The same numbers in both precisions."""
    real, integer = np.finfo(dtype).dtype, f"i{np.dtype(dtype).itemsize // 2}"
    a, b, c = ((np.arange(54) ** 2 % 23 - 11) / 8).view(complex).reshape(3, 3, 3).astype(dtype)
    return {
        "z": np.array([0.375 + 0.75j, -1.25 - 0.5j, 2.125 + 3.5j], dtype),
        "w": np.array([1.5 - 0.25j, 0.625 + 1.125j, -0.75 + 0.875j], dtype),
        "x": np.array([0.75, -2.5, 3.25], real),
        "y": np.array([1.25, 0.5, 3.25], real),
        "t": np.array([0.125, 2, 0.625], real),
        "i": np.array([-17, 4, 100_001], integer),
        "j": np.array([5, 4, 3], integer),
        "keep": np.array([True, False, True]),
        "a": a,
        "b": b,
        "c": c,
    }


def at_each_point(formula, *columns):
    """An array for each of the formula's results."""
    rows = [
        formula(*map(mp.convert, point))
        for point in zip(*(x.tolist() for x in columns), strict=True)
    ]
    return [
        np.array([float(x) if isinstance(x, mp.mpf) else complex(x) for x in column])
        for column in zip(*rows, strict=True)
    ]


def called(name, *operands, slopes=None):
    at = DEFINITIONS[name].at(*operands, slopes=slopes)
    return [*at.values, *(slope for slope in at.slopes if slope is not None)]


def op_program(name, slopes, v):
    operands = [getattr(v, letter) for letter in OPS[name][0]]
    results = called(name, *operands, *np.int32(PARAMETERS.get(name, ())), slopes=range(slopes))
    # Only the real part of the slope by sigma has a meaning.
    return [*results[:2], results[2].real] if name == "voigt_profile" and slopes else results


def formula_of(name):
    if name in FORMULAS:
        return FORMULAS[name]
    if name in BY_NAME:
        return lambda *xs: [BY_NAME[name].value(*xs), *BY_NAME[name].slopes(*xs)]
    return lambda z: [SPECIAL_BY_NAME[name].value(mp, z), SPECIAL_BY_NAME[name].slopes(mp, z)]


def op_truth(name, slopes, v):
    return at_each_point(formula_of(name), *(getattr(v, x) for x in OPS[name][0]))[: 1 + slopes]


def in_a_region(program, v):
    """The selection joins the calls, since one op alone makes no region."""
    return jc.upgrade(lambda: [jnp.where(v.j > 0, y, 0) for y in program(v)])()


def op_cases():
    for name, (_, most) in OPS.items():
        for slopes in sorted({0, most}):
            program, truth = (functools.partial(f, name, slopes) for f in (op_program, op_truth))
            yield f"{name} with {slopes} slopes", program, truth
        yield f"{name} in a region", functools.partial(in_a_region, program), truth


def bessel_order(name):
    return 2.0 if name.startswith("spherical") else 2.25


def bessel_program(name, slopes, v):
    order = v.x.dtype.type(bessel_order(name) + 3)
    results = called("jv", order, v.z, *np.int32([BESSEL_KINDS[name], -3]), slopes=range(slopes))
    return results if name.endswith("e") else results[:2]  # the second slope needs a scaling


def bessel_truth(name, slopes, v):
    def formula(z):
        (f, by_x, by_y), _ = truths_and_floors(name, bessel_order(name), complex(z))
        if not name.endswith("e"):
            return [f, by_x]
        if name in ("jve", "yve", "ive"):
            return [f, by_y / 1j, by_x] if name == "ive" else [f, by_x, by_y / 1j]
        return [f, by_x - {"kve": 1, "hankel1e": -1j, "hankel2e": 1j}[name] * f, by_x]

    return at_each_point(formula, v.z)[: 1 + slopes]


def riccati_truth(v):
    def spherical(cylinder, n, z):
        return mp.sqrt(mp.pi / 2) * mp.sqrt(z) * cylinder(n + 0.5, z)

    def formula(n, z):
        psi = spherical(mp.besselj, n, z)
        return [psi, spherical(mp.hankel1, n, z), spherical(mp.besselj, n - 1, z) / psi - n / z]

    orders = [at_each_point(functools.partial(formula, n), v.z) for n in range(4)]
    return list(np.stack(orders, -1))


def special_cases():
    for name, slopes in itertools.product(BESSEL_KINDS, (0, 2)):
        program, truth = (
            functools.partial(f, name, slopes) for f in (bessel_program, bessel_truth)
        )
        yield f"{name} with {slopes} slopes", program, truth
        if name == "kve" and slopes:
            yield "kve in a region", functools.partial(in_a_region, program), truth
    functions = [jc.special.riccati_psi, jc.special.riccati_xi, jc.special.riccati_log_derivative]
    yield "riccati", lambda v: [f(3, v.z) for f in functions], riccati_truth


def with_copies(v):
    """As on one device of several: only the first of an operand's copies is read."""
    call = jax.ffi.ffi_call("jaxcomplex_elementwise", jax.ShapeDtypeStruct((3,), v.z.dtype))
    return [call(v.z, v.w[:2], op="divide", slopes=np.int64(0), copies=np.int64(2))]


def broadcasting_cases():
    yield "a scalar operand", lambda v: [jc.divide(v.z[1], v.w)], lambda v: [v.z[1] / v.w]
    yield "broadcasting", lambda v: [jc.divide(v.z[:, None], v.w)], lambda v: [v.z[:, None] / v.w]
    yield "copies", with_copies, lambda v: [v.z / v.w[0]]
    yield (
        "the first slope",
        lambda v: called("power", v.z, v.w, slopes=[0]),
        lambda v: [v.z**v.w, v.w * v.z ** (v.w - 1)],
    )
    yield (
        "the second slope, broadcast",
        lambda v: called("divide", v.a, v.w[:, None], slopes=[1]),
        lambda v: [v.a / v.w[:, None], -v.a / v.w[:, None] ** 2],
    )


def flagged(x, conjugate, transpose):
    x = x.conj() if conjugate else x
    return x.T if transpose else x


def viewed(x, conjugate, transpose):
    if transpose:
        return jc.adjoint(x) if conjugate else jc.conj_view(jc.adjoint(x))
    return jc.conj_view(x) if conjugate else x


def products_program(flags, v):
    a, b = viewed(v.a, *flags[:2]), viewed(v.b, *flags[2:])
    return [jc.matmul(a, b), jc.addmm(v.c, a, b, alpha=v.z[0]), jc.gram(a)]


def products_truth(flags, v):
    a, b = flagged(v.a, *flags[:2]), flagged(v.b, *flags[2:])
    return [a @ b, v.c + v.z[0] * a @ b, a.conj().T @ a]


def real_batch_program(v):
    """A real factor that is broadcast, whose cotangent is real and summed."""
    batch = jnp.stack([v.b, v.c])[..., :2]
    product, pull = jax.vjp(lambda x: jc.matmul(x, batch), v.a.real[None, :2])
    return [product, *pull(batch[:, 1:])]


def real_batch_truth(v):
    batch = np.stack([v.b, v.c])[..., :2]
    return [v.a.real[:2] @ batch, (batch[:, 1:] @ batch.swapaxes(1, 2)).real.sum(0, keepdims=True)]


def product_cases():
    for flags in itertools.product((0, 1), repeat=4):
        yield (
            f"products {flags}",
            *(functools.partial(f, flags) for f in (products_program, products_truth)),
        )
    yield "a real factor", real_batch_program, real_batch_truth


def real_arithmetic(xp, v):
    x, y = v.x[:, None], v.y
    terms = [x + y, x - y, x * y, x / y, xp.fmod(x, y), xp.maximum(x, y), xp.minimum(x, y)]
    terms += [xp.sqrt(y + x * x), xp.exp(x - y), xp.log(y + x * x), xp.rint(x * y), abs(x - y)]
    terms += [(x * y).astype(np.float32).astype(np.float64)]
    return [v.a * term.astype(x.dtype) for term in terms]


def integer_arithmetic(xp, v):
    i, j = v.i[:, None], v.j
    shifted = lax.shift_right_logical(*xp.broadcast_arrays(abs(i), j)) if xp is jnp else abs(i) >> j
    terms = [i + j, i - j, i * j, i // j, i & j, i | j, i ^ j, i << j, i >> j, shifted]
    terms += [(i * j).astype(np.int32).astype(np.int64)]
    return [v.a * term.astype(v.x.dtype) for term in terms]


def selections(xp, v):
    x, i, quotient = v.x[:, None], v.i[:, None], v.z[:, None] / v.w
    truths = [x < v.y, x <= v.y, x == v.y, i < v.j, i == v.j, v.keep ^ (x < v.y)]
    guarded = xp.where(v.keep[:, None], xp.log(v.z[:, None] - v.w), v.a)
    is_right = quotient.real > 0
    return [*(xp.where(truth, quotient, v.a) for truth in truths), guarded, is_right, is_right * i]


def sums(xp, v):
    terms = xp.exp(v.z[:, None] * v.w) * v.a.T
    parts = [(v.z[:, None] * v.b).real.sum(0), (v.w[:, None] * v.c).imag.sum(1)]
    return [terms.sum(0), terms.sum(1), terms.sum(), *parts]


def gradient_program(v):
    return list(
        jax.grad(jc.upgrade(lambda z, w: jnp.arcsin(z[:, None] * w).real.sum()), (0, 1))(v.z, v.w)
    )


def gradient_truth(v):
    slope = 1 / np.sqrt(1 - (v.z[:, None] * v.w) ** 2)
    return [slope @ v.w, v.z @ slope]


def upgraded(function, v):
    return jc.upgrade(lambda: function(jnp, v))()


def region_cases():
    for function in (real_arithmetic, integer_arithmetic, selections, sums):
        yield (
            function.__name__,
            functools.partial(upgraded, function),
            functools.partial(function, np),
        )
    yield "gradient", gradient_program, gradient_truth


CASES = [*op_cases(), *special_cases(), *broadcasting_cases(), *product_cases(), *region_cases()]
ARGUMENTS = {dtype: operands_in(dtype) for dtype in ("complex64", "complex128")}


def export(function):
    return jax.export.export(
        jax.jit(function, keep_unused=True), disabled_checks=jc.export_checks()
    )(ARGUMENTS)


def narrowed(x):
    x = np.asarray(x)
    return x if x.dtype == bool else x.astype(f"{x.dtype.kind}{x.itemsize // 2}")


@pytest.fixture(scope="module")
def truths():
    double = {name: truth(SimpleNamespace(**ARGUMENTS["complex128"])) for name, _, truth in CASES}
    return {"complex64": jax.tree.map(narrowed, double), "complex128": double}


@pytest.fixture(scope="module")
def stored(truths):
    # JAX's own wrapper around a program expires after six months, so only the StableHLO is kept.
    wrapper = export(lambda _: jax.tree.map(jnp.zeros_like, truths))
    return dataclasses.replace(wrapper, mlir_module_serialized=STORED.read_bytes())


def test_the_stored_program_has_every_call_of_its_release(stored):
    targets = set(re.findall(r"custom_call @jaxcomplex_(\w+)", stored.mlir_module()))
    assert targets == {*OPS, *OTHER_TARGETS}


def test_the_stored_program_gives_the_right_results(stored, truths):
    results = stored.call(ARGUMENTS)
    for (path, truth), result in zip(
        jax.tree.leaves_with_path(truths), jax.tree.leaves(results), strict=True
    ):
        tolerance = 100 * np.finfo(path[0].key).eps  # a change of meaning is far larger
        assert_allclose(result, truth, rtol=tolerance, err_msg=jax.tree_util.keystr(path))


def write():
    from jaxcomplex._fusion import costs

    def everything(arguments):
        return {
            dtype: {name: program(SimpleNamespace(**operands)) for name, program, _ in CASES}
            for dtype, operands in arguments.items()
        }

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_traceback_in_locations_limit", 0)  # keeps local paths out of the file
    costs.is_over_pairs = lambda *_: True  # makes even the smallest region a custom call
    STORED.write_bytes(export(everything).mlir_module_serialized)


if __name__ == "__main__":
    write()
