"""Arguments for a random program: ordinary ones, and some on the axes, the cuts and at infinity."""

import numpy as np

_SIZES = np.array([0.0, 0.0, 0.25, 0.5, 1.0, 2.0, 3.0, 4.0])
_POOL = 23  # distinct ordinary numbers in an array, since each may need mpmath

KINDS = ["ordinary", "on the real axis", "on both axes", "not finite"]


def arguments(types, kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    zero = rng.choice([0.0, -0.0])  # the same in all arrays, so that whole sums are of one sign
    return [_argument(x, kind, zero, rng) for x in types]


def _argument(aval, kind, zero, rng):
    def drawn(pool):
        return rng.choice(pool, aval.shape)

    if aval.dtype.kind == "i":
        return np.asarray(drawn(np.arange(-2, 4)), aval.dtype)
    signed = np.concatenate([_SIZES, -_SIZES])
    if kind == "ordinary":
        re, im = (drawn(rng.normal(size=_POOL)) for _ in range(2))
    elif kind == "on the real axis":
        re, im = drawn(rng.choice([-1, 1]) * rng.uniform(0.2, 4, 3)), zero
    else:
        re, im = drawn(signed), drawn(np.concatenate([signed, [0.0, -0.0] * 4]))
    if kind == "not finite":  # only a few, or every sum would be NaN
        share = 1.5 / max(np.size(re), 4)
        re, im = (
            np.where(rng.random(aval.shape) < share, drawn([np.inf, -np.inf, np.nan]), x)
            for x in (re, im)
        )
    array = np.array(re, aval.dtype)
    if aval.dtype.kind == "c":
        array.imag = im
    return array.item() if aval.weak_type else array
