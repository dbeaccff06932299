"""The special functions against mpmath, and what their docstrings promise."""

import functools
import pickle
import runpy
from pathlib import Path

import jax
import jax.numpy as jnp
import jax.scipy.special
import numpy as np
import pytest
import scipy.special
from fusion_cases import temporaries
from jax.test_util import check_grads
from mpmath import mp
from op_table import DTYPES
from reference import along, assert_same_bits, kernel_results, norm_error
from special_table import (
    OF_THE_PLANE,
    SPECIAL_BY_NAME,
    VARIANTS,
    errors,
    label,
    real_part_errors,
    truth_at,
    voigt_errors,
)
from special_zones import ERROR_FUNCTIONS, points, voigt_operands
from zones import hostile_operands, join

import jaxcomplex as jc
from jaxcomplex import special

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
each_function = pytest.mark.parametrize("op", OF_THE_PLANE, ids=label)

# mpmath is slow on huge arguments, so they get fewer points. tools/special_accuracy.py tries more.
HUGE = ("whole range", "huge", "far on the axes")


def sample(zones, dtype, count):
    huge = {name: zones[name] for name in HUGE}
    others = {name: zone for name, zone in zones.items() if name not in HUGE}
    return np.concatenate([points(huge, dtype, 1), points(others, dtype, count)])


def assert_within(bound, found, z):
    assert 0 < found.max() <= bound, f"{found.max():.3g} ULP at {z[found.argmax()]!r}"


@pytest.mark.each("op")
@each_dtype
@pytest.mark.parametrize("op", OF_THE_PLANE + VARIANTS, ids=label)
def test_value_and_two_derivatives(op, dtype):
    for order, bound in enumerate([op.bound.ulps, 2 * op.bound.ulps, 32]):
        z = sample(op.zones, dtype, [8, 4, 2][order])
        assert_within(bound, errors(op, order, z), z)


@each_dtype
def test_the_real_part_of_wofz_is_accurate_by_itself(dtype):
    z = sample(ERROR_FUNCTIONS, dtype, 6)
    z = z[(np.abs(z) < 1e20) & ((z.imag == 0) | (np.abs(z.imag) > 1e-60))]
    assert_within(4, real_part_errors(z), z)


@each_dtype
def test_voigt_profile_and_its_derivatives(dtype):
    columns = np.array(voigt_operands(dtype, 8))
    exponents = np.ma.masked_where(columns == 0, np.frexp(columns)[1])
    columns = columns[:, exponents.max(0) - exponents.min(0) < 100]  # for mpmath's sake
    for bound, found in zip([4, 8, 8, 8], voigt_errors(*columns), strict=True):
        assert_within(bound, found, columns.T)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_voigt_profile_at_either_width_zero(dtype):
    x, zero, one = np.array([-30, -0.5, 0, 3, 1e8], dtype), np.zeros(5, dtype), np.ones(5, dtype)
    for widths in ((zero, one), (one, zero), (-zero, one), (one, -zero)):
        assert voigt_errors(x, *widths).max() <= 4
    np.testing.assert_array_equal(special.voigt_profile(x, 0, 0), [0, 0, np.inf, 0, 0])
    assert np.isnan([special.voigt_profile(x, -1, 1), special.voigt_profile(x, 1, -1)]).all()
    assert not np.any([special.voigt_profile(*row) for row in np.where(np.eye(3), np.inf, 1)])


@pytest.mark.parametrize("point", [(0.5, 0.0, 1.0), (0.5, 1.0, 0.0), (300.0, 0.5, 0.25)])
def test_hessian_of_voigt_profile(point):
    def profile(x, sigma, gamma):
        z = mp.mpc(x, gamma) / (sigma * mp.sqrt(2))
        return (mp.exp(-z * z) * mp.erfc(-1j * z)).real / (sigma * mp.sqrt(2 * mp.pi))

    with mp.workprec(400):
        at = point[0], point[1] or 1e-15, point[2]
        orders = np.eye(3, dtype=int)[:, None] + np.eye(3, dtype=int)
        truth = [[float(mp.diff(profile, at, n.tolist(), h=1e-30)) for n in row] for row in orders]
    hessian = jax.jit(jax.hessian(lambda v: special.voigt_profile(*v)))(np.array(point))
    np.testing.assert_allclose(hessian, truth, rtol=1e-11, atol=1e-13 * np.abs(truth).max())


def gradient(function):
    return jax.grad(function, holomorphic=True)


@pytest.mark.parametrize(
    ("function", "z", "right"),
    [
        (lambda z: special.wofz(z).real, 6 + 1e-12j, "1.6607292816840975e-14"),
        (gradient(special.wofz), 1e4 + 1j, "-1.1283791783793042e-12-5.6418957508491218e-9j"),
        (special.erf, 5j, "8298273880.6768035j"),
        (special.loggamma, np.complex64(2.00001), "4.2336172e-6"),
        (gradient(special.loggamma), 2 + 1j, "0.59465032062247698+0.57667404746858117j"),
        (special.gamma, 0.6 - 453j, "2.872933930454177e-309+3.1992430478246494e-309j"),
        (special.rgamma, -35 + 0j, "0"),
        (
            special.lambertw,
            -0.36787944117144233 + 0j,
            "-0.99999999999999998+8.2200797148366177e-9j",
        ),
        (special.exp1, -710 + 0j, "-3.1509156882062012e305-3.1415926535897932j"),
        (special.exp1, complex(-1, -0.0), "-1.8951178163559368+3.1415926535897932j"),
    ],
)
def test_cases_that_other_libraries_get_wrong(function, z, right):
    got, right = np.asarray(function(z)), mp.mpmathify(right)
    assert norm_error(got, right) <= 2
    np.testing.assert_allclose([got.real, got.imag], [float(right.real), float(right.imag)], 1e-7)


@each_dtype
@each_function
def test_symmetry_to_the_bit(op, dtype):
    z = np.concatenate([*hostile_operands(op, dtype, 20), points(op.zones, dtype, 20)])
    z = z[~np.isnan(z)]
    value = np.asarray(op.function(z))
    assert_same_bits(op.function(-z.conj() if op.name == "wofz" else z.conj()), value.conj(), z)
    if op.parity:
        assert_same_bits(op.function(-z), -value, z)


@each_dtype
@each_function
def test_real_input_gives_scipy_s_type_and_an_exactly_real_value(op, dtype):
    x = np.array([-40.5, -9.25, -3, -0.3, -0.0, 0, 0.3, 1, 2.5, 9, 30, 300], dtype).real
    scipy_function = getattr(scipy.special, op.name)
    with np.errstate(all="ignore"):
        expected = scipy_function(3, x) if op.name == "polygamma" else scipy_function(x)
    got, on_axis = np.asarray(op.function(x)), np.asarray(op.function(join(x, 0, dtype)))
    assert got.dtype == (dtype if np.iscomplexobj(expected) else x.dtype)
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(got, expected.astype(got.dtype), rtol=1e-5, atol=1e-30)
    assert not on_axis.imag[np.isfinite(got) & (expected.imag == 0)].any()
    assert_same_bits(op.function(np.array([1, 2], np.int32)), op.function(np.float32([1, 2])))
    check_grads(op.function, (np.array([0.3, 2.5]),), order=1, eps=1e-6)


@each_function
def test_a_tiny_imaginary_part_is_the_slope_times_the_step(op):
    x, step = np.array([0.3, 2.5, 9.25, 20]), np.exp2([[-470], [-515], [-800]])
    if op.name == "wofz":  # whose real part has a constant term too, which the step must not hide
        assert real_part_errors(np.ravel(x + 1j * step)).max() <= 4
        return
    x = x[:3]
    slopes = [float(truth_at(op, 1, point).real) for point in x]
    np.testing.assert_allclose(op.function(x + 1j * step).imag / step, [slopes] * 3, 1e-13)


@pytest.mark.parametrize(("name", "x"), [("erfcx", -13.71), ("erfcx", -35.87), ("exp1", -296.3)])
def test_a_subnormal_step_keeps_its_digits_in_a_large_result(name, x):
    with mp.workprec(2000):
        z = mp.mpc(x, 3 * 2.0**-1074)
        truth = mp.exp(z * z) * mp.erfc(z) if name == "erfcx" else -mp.exp(-z) / z
    value, slope = kernel_results(SPECIAL_BY_NAME[name], np.array([complex(z)]))
    np.testing.assert_allclose((value if name == "erfcx" else slope).imag, float(truth.imag), 1e-15)


@each_dtype
def test_lambertw_on_many_branches_at_once(dtype):
    k = np.arange(-4, 5)[:, None]
    z = join([-2, -0.3, -1e-9, 1e-9, 5], np.array([0.0, -0.0, 1, -1])[:, None, None], dtype)
    w = np.asarray(special.lambertw(z, k))
    assert_same_bits(special.lambertw(z.conj(), -k), w.conj())
    assert_same_bits(jax.jit(jax.vmap(special.lambertw, (None, 0), 1))(z[:, 0], k[:, 0]), w)
    np.testing.assert_allclose(w[[0, 2, 3]], scipy.special.lambertw(z[[0, 2, 3]], k), rtol=1e-6)
    assert not w[0, 3, 1:3].imag.any()
    assert special.lambertw(dtype(0), k=1, tol=1e-3) == -np.inf


def test_lambertw_refuses_a_branch_that_it_cannot_take():
    with pytest.raises(TypeError, match="lambertw takes an integer branch"):
        special.lambertw(1j, 0.5)
    with pytest.raises(ValueError, match="lambertw takes a branch k of 32 bits"):
        special.lambertw(1j, 2**31)
    assert np.isnan(special.lambertw(1j, jnp.array([2**31, 1]))).tolist() == [True, False]


def test_polygamma_orders():
    z = np.array([-2.3 + 0.1j, 4 - 1j])
    assert_same_bits(special.polygamma(0, z), special.psi(z))
    assert_same_bits(special.polygamma(np.int64(2), z), special.polygamma(n=2, z=z))
    third = along(along(along(lambda z: special.polygamma(8, z), 0), 0), 0)
    np.testing.assert_allclose(third(z), [complex(mp.psi(11, x)) for x in z], rtol=1e-14)
    for order in (-1, 9):
        with pytest.raises(ValueError, match=f"polygamma takes an order n from 0 to 8.*{order}"):
            special.polygamma(order, z)
    for function, order in ((special.polygamma, 1.5), (jax.jit(special.polygamma), 1)):
        with pytest.raises(TypeError, match="polygamma takes one static integer"):
            function(order, z)


@pytest.mark.parametrize(
    ("name", "formula", "z"),
    [
        ("rgamma", mp.rgamma, [0, -1, -4, -2 + 1e-9, 3 + 1j]),
        ("wofz", lambda z: mp.exp(-z * z) * mp.erfc(-1j * z), [0, 1e4 + 1j, 9, -9 - 9j, 3 - 1j]),
        ("dawsn", lambda z: mp.sqrt(mp.pi) / 2 * mp.exp(-z * z) * mp.erfi(z), [1e-9, 1e4, 9j]),
        ("lambertw", mp.lambertw, [0, 1e-9, -0.3678]),
    ],
)
def test_three_derivatives_where_the_usual_formulas_fail(name, formula, z):
    function = getattr(special, name)
    for order in (1, 2, 3):
        function = gradient(function)
        with mp.workprec(300):
            truth = [complex(mp.chop(mp.diff(formula, mp.mpc(x), order), 1e-40)) for x in z]
        np.testing.assert_allclose(jax.jit(jax.vmap(function))(np.array(z, complex)), truth, 1e-13)


def test_explain_points_from_jax_s_versions():
    def takes_complex(function):
        try:
            return bool(jax.eval_shape(function, 1j).dtype.kind == "c")
        except (TypeError, ValueError):
            return False

    with_an_order = ["jn", "yn", "iv", "kn"]
    for name in {*special.__all__, *with_an_order} & set(dir(jax.scipy.special)):
        function = functools.partial(
            getattr(jax.scipy.special, name), *[2] * (name in with_an_order)
        )
        if takes_complex(function):
            report = jc.explain(lambda z, f=function: jax.jit(f)(z * 2))(1j)
            pointed = [entry.op for entry in report.left if "jaxcomplex.special" in entry.reason]
            assert pointed == [name]
    for function, x in ((special.gamma, 1j), (jax.scipy.special.erf, 0.5)):
        assert "jaxcomplex.special" not in repr(jc.explain(function)(x))


def test_functions_pickle_by_their_public_names():
    for name in special.__all__:
        assert pickle.loads(pickle.dumps(getattr(special, name))) is getattr(special, name)


@pytest.mark.long
def test_the_voigt_fit_reaches_the_noise():
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples/voigt_spectrum.py"))
    guess, x, measured = example["problem"](30)
    lines = example["fit"](guess, x, measured, steps=60)
    assert example["misfit"](guess, x, measured) ** 0.5 > 20 * example["NOISE"]
    assert example["misfit"](lines, x, measured) ** 0.5 < 1.2 * example["NOISE"]


@pytest.mark.cpu
def test_a_sum_of_real_profiles_is_fused():
    def spectrum(centres, x):
        return special.voigt_profile(x[:, None] - centres, 0.5, 0.25).sum(1)

    centres, x = np.linspace(0, 50, 300), np.linspace(0, 50, 1000)
    plain, fused = (
        jax.jit(jax.grad(lambda c, x, f=f: (f(c, x) ** 2).sum()))
        for f in (spectrum, jc.upgrade(spectrum))
    )
    assert temporaries(jc.upgrade(spectrum), centres, x) < centres.size * x.size
    # So many pairs are too many to save the slopes.
    assert temporaries(fused, np.zeros(1000), np.zeros(5000)) < 1000 * 5000 / 10
    np.testing.assert_allclose(fused(centres, x), plain(centres, x), atol=1e-9)
