"""The special functions' derivatives as models use them: masked, out of range, or in a solver."""

import functools
import inspect

import bessel_table
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
from jax.experimental.ode import odeint
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES
from reference import assert_same_bits, flushed, norm_error
from special_table import OF_THE_PLANE, VARIANTS, by_mpmath_on_reals, label, truth_at, voigt

import jaxcomplex as jc
from jaxcomplex import special
from jaxcomplex._runtime.compat import enable_x64

pytestmark = pytest.mark.device

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
each_name = pytest.mark.parametrize("name", [x for x in special.__all__ if x != "psi"])
R = np.float32([0, 1])


def of_z(name, order=3):
    function = getattr(special, name)
    if name == "voigt_profile":
        return lambda z, **options: function(*[z.real + 2 * z.imag] * 3, **options)
    has_order = next(iter(inspect.signature(function).parameters)) != "z"
    return functools.partial(function, *[order] * has_order)


def slope(function, tangent=1):
    return lambda z: jax.jvp(function, [z], [jnp.ones_like(z) * tangent])[1]


def pulled_back(function, cotangent):
    def gradient(z):
        value, pull = jax.vjp(function, z)
        return pull(jnp.ones_like(value) * cotangent)[0]

    return gradient


@pytest.mark.parametrize(
    ("function", "x", "right"),
    [
        (lambda x: special.yv(jnp.arange(40.0), x)[0], 1, lambda: -mp.bessely(1, 1)),
        (lambda k: special.kv(0, k * R, where=R > 0).sum(), 2, lambda: -mp.besselk(1, 2)),
        (lambda k: special.hankel1(0, k * R, where=R > 0).imag.sum(), 2, lambda: -mp.bessely(1, 2)),
        (lambda x: special.hankel1(10, x).real, 2**-10, lambda: mp.besselj(10, 2**-10, 1)),
        (slope(lambda x: special.hankel2(10, x).real), 2**-10, lambda: mp.besselj(10, 2**-10, 2)),
        (lambda x: jnp.log(special.gamma(x)), 2**-70, lambda: mp.digamma(2**-70)),
        (lambda x: jnp.log(special.kv(3, x)), 2**-40, lambda: -3 * 2**40),
        (lambda x: jnp.log(special.riccati_xi(3, x)[3].imag * -1), 2**-40, lambda: -3 * 2**40),
        (lambda x: special.riccati_xi(60, x).real[::30].sum(), 0.5, lambda: mp.cos(0.5)),
        (lambda x: jnp.log(special.riccati_log_derivative(1, x)[0]), 2**-70, lambda: -(2**70)),
    ],
)
def test_gradients_in_single_precision(function, x, right):
    with enable_x64(False):
        got = jax.jit(jax.grad(function))(np.float32(x))
    assert_allclose(got, float(right()), rtol=2e-6)


@pytest.mark.long
def test_a_third_derivative_beside_unused_orders_that_overflow_or_underflow():
    def f(x):
        orders = jnp.array([0.0, 60.0])
        return special.yv(orders, x)[0] + special.jv(orders, x).sum()

    with enable_x64(False):
        got = jax.jit(jax.grad(jax.grad(jax.grad(f))))(np.float32(0.5))
    assert_allclose(got, float(mp.bessely(0, 0.5, 3) + mp.besselj(0, 0.5, 3)), rtol=2e-6)


def along_rays(dtype):
    """Every size on a few rays, closely where exponentials overflow, and beside a far pole."""
    info = np.finfo(dtype)
    sizes = np.concatenate([np.exp2(np.linspace(info.minexp + 2, info.maxexp - 2, 2000)),
                            np.geomspace(1, 800, 12_000)])  # fmt: skip
    z = np.concatenate([sizes, -sizes, sizes * 1j, sizes * (0.8 + 0.6j), sizes[:900] * 1j - 3])
    return z.astype(dtype)


def assert_right_out_of_range(function, truth, dtype, name=""):
    """Wherever the value is in range, but a derivative is so only after its tangents."""
    info, z = np.finfo(dtype), along_rays(dtype)
    every = jax.jit(lambda z: [function(z), slope(function)(z), slope(slope(function))(z)])(z)
    sizes = np.maximum(*(np.abs(part(np.array(every))) for part in (np.real, np.imag)))
    is_in_range = (sizes > info.tiny / info.eps) & (sizes < np.inf)
    for order in (1, 2):
        lost = z[is_in_range[0] & ~is_in_range[order] & (abs(z) > info.tiny / info.eps)]
        if order == 2 and name in bessel_table.SCALED:  # whose terms cancel far out
            lost = lost[abs(lost) < 4]
        points = np.resize(lost[:: lost.size // 6 + 1], 6) if lost.size else lost
        truths = [truth(order, point) for point in points]
        powers = [-round(mp.log(abs(x) or 1, 2) / order) for x in truths]
        tangent = np.exp2(np.clip(powers, 8 - info.maxexp, info.maxexp - 8)).astype(dtype)
        for mode in (
            [slope, pulled_back][: 1 + (name not in ("jve", "yve", "ive"))] if lost.size else ()
        ):

            def derivative(z, tangent, mode=mode, order=order):
                return functools.reduce(mode, [tangent] * order, function)(z)

            got = np.asarray(jax.jit(derivative)(points, tangent))
            for point, t, own, right in zip(points, tangent, got, truths, strict=True):
                right *= mp.mpf(float(t.real)) ** order
                if info.tiny / info.eps < abs(right) < info.max / 16:
                    assert norm_error(own, flushed(right, own)) <= 64, (order, point, own, right)
    assert is_in_range[0].any()


@each_dtype
@pytest.mark.parametrize("op", OF_THE_PLANE + VARIANTS[:5], ids=label)
def test_a_derivative_that_leaves_the_range_before_the_gradient(op, dtype):
    assert_right_out_of_range(op.function, functools.partial(truth_at, op), dtype)


@each_dtype
@pytest.mark.parametrize("name", bessel_table.BESSEL)
@pytest.mark.long
def test_a_bessel_derivative_that_leaves_the_range_before_the_gradient(name, dtype):
    orders = [7] if name in bessel_table.SPHERICAL else [-2.25, 40]
    for order in orders:
        truth = functools.partial(bessel_table.derivative_along_x, name, order)
        assert_right_out_of_range(of_z(name, order), truth, dtype, name)


@pytest.mark.parametrize("unit", [2.0**-40, 2.0**-27, 2.0**27, 2.0**40])
@pytest.mark.long
def test_the_voigt_profile_in_any_unit(unit):
    def profile(v):
        return special.voigt_profile(*(v * unit)) * unit

    point = np.float32([1, 1, 0.125])
    orders = np.eye(3, dtype=int)[:, None] + np.eye(3, dtype=int)
    with mp.workprec(200):
        second = functools.partial(mp.diff, lambda *xs: voigt(mp, *xs)[0], point.tolist(), h=1e-15)
        rows = [[second(n.tolist()) for n in row] for row in orders]
    assert_allclose(jax.jit(jax.hessian(profile))(point), np.array(rows, float), rtol=1e-5)
    steep = jax.jit(jax.grad(lambda v: jnp.log(special.voigt_profile(*v))))(point * unit**2)
    value, *slopes = by_mpmath_on_reals(voigt, *point.tolist())
    assert_allclose(steep, [float(x / value) / unit**2 for x in slopes], rtol=1e-5)


@each_name
def test_an_unused_overflow_adds_nothing(name):
    function = of_z(name, 8 if name == "polygamma" else 60)
    least = 1e-37 if name == "voigt_profile" else 1e-40  # `of_z` would flush it to the pole
    z = np.complex64([1e-30, least, 1e-25 + 1e-25j, 0.01, 200, -200.5, 200j, -200j, 30 - 200j])
    for z in (z, z.real[:5]):  # noqa: B020
        first = pulled_back(function, 0)
        results = jax.jit(lambda z, f=first: [f(z), slope(f)(z), slope(function, 0)(z)])(z)
        for result in results:
            is_defined = ~np.isnan(function(z)).reshape(z.size, -1).any(1)
            assert not np.asarray(result)[is_defined].any()


@pytest.mark.parametrize(
    ("name", "pole"),
    [("kv", 0), ("yv", 0), ("hankel1e", 0), ("spherical_yn", 0), ("exp1", 0), ("gamma", 0),
     ("gamma", -2), ("loggamma", -2), ("digamma", 0), ("polygamma", -1), ("voigt_profile", 0)],
)  # fmt: skip
def test_a_pole_stays_not_finite_though_it_is_unused(name, pole):
    for z in (np.float32(pole), np.complex64(pole)):
        assert not np.isfinite(pulled_back(of_z(name), 0)(z))


@each_name
def test_where_masks_the_value_and_every_derivative(name):
    function, z = of_z(name), np.array([0, np.nan, -2, np.inf, 1.5, 0.25])
    mask = np.arange(6) > 3

    def three(function, z):
        first = pulled_back(function, 1)
        return [function(z), first(z), slope(first)(z)]

    masked = jax.jit(lambda z, mask: three(functools.partial(function, where=mask), z))(z, mask)
    for got, right in zip(masked, jax.jit(functools.partial(three, function))(z), strict=True):
        assert not np.asarray(got)[:4].any()
        assert_allclose(got[4:], right[4:], rtol=1e-14)
    assert_same_bits(function(1.5, where=mask)[5], function(1.5))
    with pytest.raises(TypeError, match=f"{name} takes a boolean mask"):
        function(z, where=z)
    with pytest.raises(ValueError, match=f"{name} cannot broadcast"):
        function(z, where=mask[:4])


@pytest.mark.cpu
def test_a_masked_sum_over_pairs_is_fused():
    def field(k, x):
        r = jnp.abs(x[:, None] - x)
        return special.hankel1(0, k * r, where=r > 0).sum(1).imag.sum()

    x = np.linspace(0, 9, 200)
    r = np.abs(x[:, None] - x)[~np.eye(200, dtype=bool)]
    assert any("hankel1" in x.ops and "sum" in x.ops for x in jc.explain(field)(2.0, x).regions)
    right = -(r * scipy.special.y1(2 * r)).sum()
    assert_allclose(jax.jit(jax.grad(jc.upgrade(field)))(2.0, x), right, rtol=1e-10)


@each_name
def test_a_nan_value_has_nan_derivatives(name):
    function, x = of_z(name, 3 if name[1] != "v" else 2.5), np.array([np.nan, -2.5, -1, -3])
    first = pulled_back(function, 1)
    value, *derivatives = jax.jit(lambda x: [function(x), first(x), slope(first)(x)])(x)
    is_nan = np.isnan(value).reshape(4, -1).any(1)
    assert is_nan[0]
    assert np.isnan(np.array(derivatives)[:, is_nan]).all()


# Each with the limits of its first two derivatives.
LIMITS = {
    np.inf: {
        **dict.fromkeys(["erf", "erfc", "erfcx", "dawsn", "wofz", "voigt_profile"], (0, 0)),
        **dict.fromkeys(["rgamma", "digamma", "polygamma", "lambertw", "exp1"], (0, 0)),
        **dict.fromkeys(bessel_table.BESSEL, (0, 0)),
        **dict.fromkeys(["erfi", "gamma", "iv", "spherical_in"], (np.inf, np.inf)),
        "loggamma": (np.inf, 0),
    },
    -np.inf: {
        **dict.fromkeys(["erf", "erfc", "dawsn", "wofz", "lambertw", "jv", "ive"], (0, 0)),
        "erfcx": (-np.inf, np.inf),
        **dict.fromkeys(["erfi", "iv", "spherical_in"], (np.inf, -np.inf)),
    },
}


@pytest.mark.parametrize(("x", "name"), [(x, name) for x in LIMITS for name in LIMITS[x]])
def test_at_infinity_a_derivative_is_its_limit(x, name):
    function = of_z(name)
    modes = [functools.partial(pulled_back, cotangent=1), slope]
    got = jax.jit(lambda x: [[d(function)(x), d(d(function))(x)] for d in modes])(np.float32(x))
    assert_array_equal(got, [LIMITS[x][name]] * 2)


def test_an_order_among_the_arguments_of_odeint():
    def integral(a, v):
        ends = np.array([0.0, 1.0])
        return odeint(lambda y, t, a, v: special.jv(v, a * t), 0.0, ends, a, v, atol=1e-11)[1]

    def truth(a, v):
        return mp.quad(lambda t: mp.besselj(v, a * t), [0, 1])

    right = [float(mp.diff(truth, (1.3, 2), by)) for by in ((1, 0), (0, 1))]
    assert_allclose(jax.grad(integral, (0, 1))(1.3, 2.0), right, rtol=1e-6)


def test_calls_written_for_scipy():
    for call in (
        lambda home: home.polygamma(1, x=2.0),
        lambda home: home.polygamma(n=2.0, x=np.array([2.0, 3.0])),
        lambda home: home.polygamma(np.arange(4)[:, None], np.array([0.5, -1.25])),
        lambda home: home.lambertw(1.0, 1.0),
        lambda home: home.lambertw(z=-0.2, k=np.array([0.0, -1.0]), tol=1e-9),
        lambda home: home.spherical_jn(n=2, z=1.5, derivative=True),
    ):
        assert_allclose(call(special), call(scipy.special), rtol=1e-12)
    traced = jax.jit(special.lambertw)(1.0, np.array([-1, 0.5]))
    assert_allclose(traced, [scipy.special.lambertw(1, -1), np.nan])


@each_name
def test_under_strict_promotion(name):
    is_static = name.startswith(("riccati", "polygamma"))
    function = of_z(name, 2 if is_static else jnp.arange(2))

    def results(z):
        return function(z), pulled_back(functools.partial(function, where=R > 0), 1)(z)

    for z in (np.float32([0.5, 2]), np.complex64([0.5, 2])):
        with jax.numpy_dtype_promotion("strict"):
            types = jax.eval_shape(results, z)
        assert types == jax.eval_shape(results, z)
