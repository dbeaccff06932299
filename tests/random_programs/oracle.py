"""What a random program should give: plain JAX in double precision, and mpmath on the axes.

The axes are where JAX takes the wrong side of a cut, or loses the sign of a zero. Each complex
function goes through a callback, so that one compiled program can run in several modes.
"""

import functools
import math
import types
import zlib

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.buffer_callback import buffer_callback
from mpmath import mp
from op_table import BY_NAME

_NAN = complex(math.nan, math.nan)


class _Mode:
    """With noise, each function errs by a few ULP. Wherever we do not judge, as at a pole or at
    infinity, it then gives `doubtful`, so that all that follows looks ill conditioned."""

    epsilon = corrects = noise = by_place = doubtful = None


def set_mode(epsilon, corrects=True, noise=0, by_place=False):
    """`noise` is 0, or the number of a pattern of errors."""
    _Mode.epsilon, _Mode.corrects, _Mode.noise = epsilon, corrects, noise
    _Mode.by_place = by_place
    _Mode.doubtful = [_NAN, 0.7 * np.exp(1j * noise)][noise % 2] if noise else None


def with_noise(array):
    """Zeros stay. Unless errors go by place, numbers of equal size get equal ones, and cancel."""
    array = np.array(array)
    if _Mode.noise and array.dtype.kind in "fc":
        parts = array.reshape(-1).view(array.real.dtype)
        mantissa, _ = np.frexp(np.where(np.isfinite(parts), abs(parts), 0))
        mantissa += np.arange(parts.size) * _Mode.by_place
        parts *= 1 + 4 * _Mode.epsilon * np.cos(mantissa * 31_001 * _Mode.noise)
    return array


@functools.lru_cache(maxsize=2**18)
def _on_an_axis(formula, bits):
    """NaN at a pole. mpmath has no signed zeros, so tiny numbers take their place."""
    x, y = np.frombuffer(bits)
    if max(abs(x), abs(y)) > 500:  # where single precision has overflowed or lost the phase
        return math.nan
    with mp.workprec(500):
        near, nearer = (
            formula(mp.mpc(x or math.copysign(tiny, x), y or math.copysign(tiny / 2**20, y)))
            for tiny in (2.0**-130, 2.0**-180)
        )
        if abs(near - nearer) > 1e-15 * (1 + abs(nearer)):
            return math.nan
        # A part that shrinks with that tiny number is a zero.
        parts = zip((near.real, near.imag), (nearer.real, nearer.imag), strict=True)
        return complex(*(float(b) * (abs(a) < 2 * abs(b)) for a, b in parts))


def _judged(formula, z, plain):
    z, result = np.array(z), np.array(plain)
    if not _Mode.corrects:
        return result
    is_on_axis = (z.real == 0) | (z.imag == 0)
    result[np.isnan(z) & ~np.isinf(z) & ~is_on_axis] = _NAN  # as C11 Annex G has it
    is_doubtful = np.isinf(z) | (np.isnan(z) & is_on_axis) | (np.isfinite(z) & ~np.isfinite(result))
    is_on_axis &= np.isfinite(z)
    points, places = np.unique(z[is_on_axis].astype(complex).view("V16"), return_inverse=True)
    truths = np.array([_on_an_axis(formula, x.tobytes()) for x in points], complex)[places]
    is_doubtful[is_on_axis] = np.isnan(truths)
    result[is_on_axis] = np.where(np.isnan(truths), result[is_on_axis], truths)
    if _Mode.doubtful is not None:
        result[is_doubtful] = _Mode.doubtful
    return with_noise(result)


def _on_host(function, *arrays):
    """Not by `pure_callback`, whose JAX arrays can wait for the very threads that it occupies."""

    def run(_, result, *operands):
        with np.errstate(all="ignore"):
            flat = function(*(np.asarray(x).reshape(-1) for x in operands))
        np.asarray(result)[...] = flat.reshape(result.shape)

    like = jax.ShapeDtypeStruct(arrays[0].shape, arrays[0].dtype)
    return buffer_callback(run, like, vmap_method="broadcast_all")(*arrays)


def _corrected(plain, formulas):
    """`formulas` are the function and its derivatives in mpmath."""

    @jax.custom_jvp
    def corrected(z):
        return _on_host(functools.partial(_judged, formulas[0]), z, plain(z))

    def slope(z):
        return jax.jvp(plain, (z,), (jnp.ones_like(z),))[1]

    corrected.defjvps(lambda t, _, z: t * _corrected(slope, formulas[1:])(z))
    return lambda z: corrected(jnp.asarray(z, complex)) if jnp.iscomplexobj(z) else _real(plain(z))


@functools.cache
def _formulas(name):
    op = BY_NAME[name]
    return op.value, lambda z: op.slopes(z)[0], lambda z: op.second(z)[0]


@functools.cache
def _formulas_of_power(w):
    return [lambda z, n=n: mp.ff(w, n) * mp.exp((w - n) * mp.log(z)) for n in range(3)]


def _power(z, w):
    if not isinstance(w, float):  # the base is then off the axes, but the exponent may be 0
        return _in_doubt_at_zero(lambda w: jnp.power(z, w))(w + 0j)
    power = _corrected(lambda z: jnp.power(z, w), _formulas_of_power(w))(z)
    return _with_any_zeros(power)


@jax.custom_jvp
def _with_any_zeros(z):
    """No standard fixes the sign of a zero in a power or a quotient."""
    if not jnp.iscomplexobj(z):
        return z

    def flipped(z):
        parts = np.array(z).view(float)
        rng = np.random.default_rng([_Mode.noise, zlib.crc32(parts.tobytes())])
        is_flipped = rng.random(parts.size) < 0.5 * bool(_Mode.noise)
        return np.where((parts == 0) & is_flipped, -parts, parts).view(complex)

    return _on_host(flipped, z)


_with_any_zeros.defjvps(lambda t, *_: t)


def _real(x):
    """With the error that a real function makes, as a factor, which leaves its derivative alone."""

    def error(x):
        x = np.where(np.isfinite(x) & (x != 0), x, 1)
        return with_noise(x) / x

    return x * _on_host(error, lax.stop_gradient(x))


def _in_doubt_at_zero(plain):
    """For a function whose derivatives or signs at 0 are a matter of convention."""

    def moved(z):
        is_doubtful = (z == 0) | np.isinf(z)
        return np.where(is_doubtful & (_Mode.doubtful is not None), _Mode.doubtful or 0, 0) + 0j

    def function(z):
        if not jnp.iscomplexobj(z):
            return plain(z)
        other = _on_host(moved, lax.stop_gradient(z := jnp.asarray(z, complex)))
        return plain(jnp.where(other == 0, z, jnp.where(z == 0, z, 0) + other))

    return function


def _divide(a, b):
    """Where the terms of a part cancel, its zero is a matter of rounding."""
    quotient = jnp.divide(a, b)
    if not (jnp.iscomplexobj(a) and jnp.iscomplexobj(b)):
        return quotient

    def error(quotient, b):
        is_cancelled = (b.real != 0) & (b.imag != 0) & np.isfinite(quotient)
        size = _Mode.epsilon * (-1) ** _Mode.noise * bool(_Mode.noise)
        # XLA's z / z may miss 1, and so a pole or a branch point there.
        is_one = is_cancelled & (abs(abs(quotient) - 1) < 1e-9) & (_Mode.doubtful is not None)
        return np.where(
            is_one, _Mode.doubtful or 0, np.where(is_cancelled, 1j * size * quotient, 0)
        )

    moved = _on_host(error, *lax.stop_gradient(jnp.broadcast_arrays(quotient, b)))
    return jnp.where(moved == 0, quotient, quotient + moved)


def _masked(z, mask):
    """XLA may take the product for a `where`, depending on how the mask is broadcast."""
    selects = _on_host(lambda x: np.full(x.shape, _Mode.noise == 2), jnp.zeros(1, bool))[0]
    return jnp.where(selects & ~mask, 0, z * mask)


def _like(module, **changed):
    return types.SimpleNamespace(**vars(module) | changed)


_NAMES = "exp log sqrt sin cos tan sinh cosh tanh expm1 log1p log2 asin acos atan asinh acosh atanh"
_FUNCTIONS = {name: _corrected(getattr(jnp, name), _formulas(name)) for name in _NAMES.split()}
_FUNCTIONS |= {name: _in_doubt_at_zero(_FUNCTIONS[name]) for name in ("expm1", "log1p")}


def _with_slope(name, plain, slope):
    function = jax.custom_jvp(plain)
    function.defjvps(lambda t, _, z: t * slope(z))
    return _corrected(function, _formulas(name))


# JAX's own slopes cancel, and in older versions that of acosh has the wrong sign on the left.
_FUNCTIONS |= {
    "acosh": _with_slope("acosh", jnp.acosh, lambda z: 1 / (jnp.sqrt(z - 1) * jnp.sqrt(z + 1))),
    "tanh": _with_slope("tanh", jnp.tanh, lambda z: jnp.cosh(z) ** -2),
    "tan": _with_slope("tan", jnp.tan, lambda z: jnp.cos(z) ** -2),
}
_SIGMOID = _with_slope("sigmoid", jax.nn.sigmoid, lambda z: jnp.cosh(z / 2) ** -2 / 4)


def _sign(z):
    """With its true slope, which older JAX takes for 0."""
    if not jnp.iscomplexobj(z):
        return jnp.sign(z)
    size = jnp.where(z == 0, 1, abs(z))
    return lax.complex(z.real / size, z.imag / size)


def modules(swaps_every_op):
    """What a program's modules are replaced with."""
    functions = _FUNCTIONS | {f"arc{x[1:]}": f for x, f in _FUNCTIONS.items() if x[0] == "a"}
    functions |= {"abs": _in_doubt_at_zero(jnp.abs), "sign": _in_doubt_at_zero(jnp.sign)}
    functions |= {"power": _power, "divide": _divide, "multiply": _masked}
    if swaps_every_op:
        functions["sign"] = _in_doubt_at_zero(_sign)
        functions["divide"] = lambda a, b: _with_any_zeros(_divide(a, b))
        functions["reciprocal"] = _corrected(jnp.reciprocal, _formulas("reciprocal"))
    return {
        "jnp": _like(jnp, **functions),
        "jax": _like(jax, nn=_like(jax.nn, sigmoid=_SIGMOID)),
        "lax": _like(lax, rsqrt=_corrected(lax.rsqrt, _formulas("rsqrt"))),
        "jc": types.SimpleNamespace(**_FUNCTIONS),
    }
