"""Classes of hard matrices, the truth about them from Arb, and our errors and LAPACK's."""

import functools
import zlib

import jax
import jax.numpy as jnp
import numpy as np
import scipy.linalg
from arb import flint

import jaxcomplex as jc


def normal(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def _unitary(rng, n):
    return np.linalg.qr(normal(rng, n, n))[0]


def _with_spectrum(rng, values):
    q = _unitary(rng, len(values))
    return q * values @ q.conj().T


# Each gives a general matrix and a Hermitian one, from a generator, a size and the dtype's epsilon.


def _random(rng, n, eps):
    a = normal(rng, n, n) * 10 ** rng.uniform(-1, 0.7)
    return a, a + a.conj().T


def _graded(rng, n, eps):
    sizes = np.geomspace(1, eps ** rng.uniform(0.1, 0.5), n)
    sizes = [sizes, sizes[::-1], rng.permutation(sizes)][rng.integers(3)]
    a = sizes[:, None] * normal(rng, n, n)
    return a * rng.choice([sizes, 1 / sizes]), (a * sizes) + (a * sizes).conj().T


def _nearly_singular(rng, n, eps):
    sizes = np.geomspace(3, 1e3 * eps, n)
    return _unitary(rng, n) * sizes @ _unitary(rng, n), _with_spectrum(rng, sizes)


def _defective(rng, n, eps):
    """A Jordan block, bare or turned. A Hermitian matrix can only repeat an eigenvalue."""
    block = (2 + rng.normal() + 3j * rng.normal()) * np.eye(n) + rng.uniform(0.5, 3) * np.eye(
        n, k=1
    )
    q = _unitary(rng, n) if rng.integers(2) else np.eye(n)
    return q @ block @ q.conj().T, _with_spectrum(rng, rng.choice(rng.normal(size=2), n))


def _clustered(rng, n, eps):
    values = rng.choice([-2, 1, 3], n) + eps ** rng.uniform(0.3, 1) * rng.normal(size=n)
    basis = np.eye(n) + 0.3 * normal(rng, n, n) / np.sqrt(n)
    return basis * (values * (1 + 2j)) @ np.linalg.inv(basis), _with_spectrum(rng, values)


CLASSES = {
    make.__name__[1:].replace("_", " "): make
    for make in (_random, _graded, _nearly_singular, _defective, _clustered)
}

# Matrices that have broken methods for the exponential, after the papers named.
LITERATURE = {
    "Ward (1977), 1": [[4, 2, 0], [1, 4, 1], [1, 1, 4]],
    "Ward (1977), 2": [
        [29.87942128909879, 0.7815750847907159, -2.289519314033932],
        [0.7815750847907159, 25.72656945571064, 8.680737820540137],
        [-2.289519314033932, 8.680737820540137, 34.39400925519054],
    ],
    "Ward (1977), 3": [[-131, 19, 18], [-390, 56, 54], [-387, 57, 52]],
    "Ward (1977), 4": np.eye(10, k=1) + 1e-10 * np.eye(10, k=-9),
    "Moler and Van Loan (1978), cancellation": [[-49, 24], [-64, 31]],
    "Moler and Van Loan (1978), nilpotent": 6 * np.eye(4, k=1),
    "Moler and Van Loan (1978), nearly defective": [[1 + 1e-5, 1], [0, 1 - 1e-5]],
    "Moler and Van Loan (2003), hump": [[-0.97, 25], [0, -0.3]],
    "Dieci and Papini (2000)": [[0.1, 1e6], [0, 0.1]],
    "Al-Mohy and Higham (2009), overscaling": [[1, 1e8], [0, -1]],
    "A graded triangle": np.triu(-np.ones((8, 8)), 1)
    + 1e4 * np.eye(8, k=7)
    - np.diag(np.arange(1, 9) ** 2),
    "Moler (2012), badly scaled": [
        [0, 1e-8, 0],
        [-2e10 - 4e8 / 6, -3, 2e10],
        [200 / 3, 0, -200 / 3],
    ],
    "A stiff decay chain": [[-1e4, 0, 0], [1e4, -1, 0], [0, 1, -1e-3]],
    "A long rotation": [[0, -1e3j], [-1e3j, 0]],
}

FUNCTIONS = ("solve", "inv", "det", "slogdet", "eigvalsh", "eigh", "expm")
JOBS = (*FUNCTIONS, "adjugate", "expm_frechet", "eigvalsh_pullback", "eigh_pullback")


def matrices(function, kind, n, dtype, count):
    rng, eps = np.random.default_rng([zlib.crc32(kind.encode()), n]), float(np.finfo(dtype).eps)
    a = np.array([CLASSES[kind](rng, n, eps)["eig" in function] for _ in range(count)], dtype)
    return (a + a.conj().swapaxes(1, 2)) / 2 if "eig" in function else a


def family(a, dtype):
    """A matrix and some multiples of it, since one matrix's rounding errors are mere luck."""
    return (np.array(a) * np.linspace(0.7, 1.3, 21)[:, None, None]).astype(dtype)


def _exact(a):
    flint().ctx.prec = 400
    return flint().acb_mat(np.asarray(a, complex).tolist())


def _size(matrix):
    return float(sum(abs(x.mid()) ** 2 for x in matrix.entries()).sqrt())


def _distance(got, truth):
    return _size(_exact(got) - truth) / _size(truth)


def _error(function, a, b, got):
    """Relative, in norm. An eigensystem's is its residual plus its departure from orthogonality."""
    exact = _exact(a)
    if function in ("det", "slogdet"):
        if function == "slogdet":
            got = complex(got[0]) * flint().acb(float(got[1])).exp()
        return float(
            abs(flint().acb(got if function == "slogdet" else complex(got)) / exact.det() - 1)
        )
    if function == "eigvalsh":
        values = sorted(x.real.mid() for x in exact.eig(algorithm="approx"))
        return _distance(got[None], flint().acb_mat([values]))
    if function == "eigh":
        v = _exact(got[1])
        residual = _size(exact * v - v * _exact(np.diag(got[0]))) / _size(exact)
        return residual + _distance(np.eye(len(a)), v.conjugate().transpose() * v)
    if function == "expm":
        return _distance(got, exact.exp())
    return _distance(got, exact.solve(_exact(b if function == "solve" else np.eye(len(a)))))


def _by_lapack(function, a, b):
    """In the matrix's own precision, which NumPy's functions do not keep."""
    getrf, gesv, heevd = scipy.linalg.get_lapack_funcs(("getrf", "gesv", "heevd"), (a,))
    if function in ("solve", "inv"):
        return gesv(a, b if function == "solve" else np.eye(len(a), dtype=a.dtype))[2]
    if function in ("det", "slogdet"):
        factors, swaps, _ = getrf(a)
        pivots = np.where(swaps == np.arange(len(a)), factors.diagonal(), -factors.diagonal())
        if function == "det":
            return pivots.prod(dtype=a.dtype)
        return (pivots / abs(pivots)).prod(), np.log(abs(pivots)).sum()
    if function == "expm":
        return scipy.linalg.expm(a)
    w, v, _ = heevd(a, lower=True)
    return (w, v) if function == "eigh" else w


def worst_errors(function, a):
    """Ours and LAPACK's or SciPy's over a batch, in units of the dtype's epsilon."""
    b = normal(np.random.default_rng(0), *a.shape[:2], 1).astype(a.dtype)
    results = getattr(jc.linalg, function)(*[a, b][: 1 + (function == "solve")])
    is_pair = isinstance(results, tuple)
    ours = zip(*map(np.asarray, results), strict=True) if is_pair else np.asarray(results)
    theirs = [_by_lapack(function, *pair) for pair in zip(a, b, strict=True)]
    errors = [[_error(function, *row) for row in zip(a, b, x, strict=True)] for x in (ours, theirs)]
    return np.max(errors, axis=1) / np.finfo(a.dtype).eps


def assorted(n, dtype):
    """Matrices that take different steps: other pivots, scalings, sweeps and squarings."""
    info, rng = np.finfo(dtype), np.random.default_rng(n)
    hard = [x for make in CLASSES.values() for x in make(rng, n, float(info.eps))]
    a = normal(rng, n, n)
    plain = [
        0 * a,
        -np.eye(n),
        np.triu(a) * 9,
        np.ones((n, n)),
        a.real.round(),
        -1j * np.eye(n, k=1),
    ]
    scaled = [a * x for x in (1e-3, 0.03, 300, info.tiny / 100, float(info.max) / 10)]
    spoiled = [np.where(np.eye(n, k=1 - n), x, a) for x in (np.nan, np.inf, info.tiny)]
    return np.array([*hard, *plain, *scaled, *spoiled], dtype)


def call(function, a):
    """The list of results of one job, which may be a derivative's. Only kernels round."""
    if function.endswith("_pullback"):
        results, pull_back = jax.vjp(getattr(jc.linalg, function.removesuffix("_pullback")), a)
        return list(pull_back(results))
    if function == "adjugate":
        return [jax.grad(lambda a: jc.linalg.det(a).sum(), holomorphic=True)(a)]
    n = a.shape[-1]
    other = normal(np.random.default_rng(0), n, n).astype(a.dtype)
    if function == "expm_frechet":
        return [jax.jvp(jc.linalg.expm, [a], [jnp.broadcast_to(other, a.shape)])[1]]
    return jax.tree.leaves(getattr(jc.linalg, function)(*[a, other][: 1 + (function == "solve")]))


def stepped_jobs(a):
    """Results of each job that steps, for a batch of matrices. Only kernels round."""
    a = jnp.where(jnp.isfinite(a) & (abs(a) < 1e3), a, 0.5j) / 4
    rows = a.reshape(len(a), -1)
    h, pull_back = jax.vjp(jc.recurrence, rows[:1] / 256, rows)
    real = jc.recurrence(rows.real, rows.imag, axis=1, reverse=True)
    product, of_initial = jax.vjp(functools.partial(jc.linalg.chain, a[:9]), a)
    every = jc.linalg.chain(a[:9], cumulative=True, reverse=True)
    change = jax.jvp(lambda a: jc.recurrence(a, rows), [rows / 256], [rows])[1]
    return [h, *pull_back(h), change, real, product, *of_initial(product), every]
