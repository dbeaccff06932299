"""`upgrade` and `install` on JAX's functions of matrices."""

import functools
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy.linalg import expm
from numpy.testing import assert_allclose, assert_array_equal
from test_linalg import PAST_THE_KERNELS, random
from test_linalg_derivatives import assert_trees_close, well_behaved, with_gradient

import jaxcomplex as jc

# For each, the job that must replace it.
CALLS = {
    "solve": ("solve", lambda a: jnp.linalg.solve(a, a.real[..., :2])),
    "solve, by SciPy's name": ("solve", lambda a: jax.scipy.linalg.solve(a, a**2)),
    "inv": ("inv", jnp.linalg.inv),
    "det": ("det", jnp.linalg.det),
    "slogdet": ("slogdet", jnp.linalg.slogdet),
    "eigvalsh": ("eigvalsh", jnp.linalg.eigvalsh),
    "eigvalsh, upper": ("eigvalsh", lambda a: jnp.linalg.eigvalsh(a, "U")),
    "expm": ("expm", lambda a: expm(a / 8)),
    "expm, with an option": ("expm", lambda a: expm(a / 8, max_squarings=5)),
}


def calls_in(function, *operands, platform="cpu"):
    traced = jax.jit(lambda *xs: function(*xs)).trace(*operands)
    text = traced.lower(lowering_platforms=(platform,)).as_text()
    return set(re.findall(r"custom_call @(?:jaxcomplex_)?(\w+)", text)) - {"region"}


@pytest.fixture
def installed():
    jc.install()
    yield
    jc.uninstall()


@pytest.mark.parametrize("vmaps", [0, 2])
@pytest.mark.parametrize("case", CALLS)
def test_a_call_is_swapped_on_the_cpu_alone(case, vmaps):
    (job, function), a = CALLS[case], well_behaved(2, 3, 4, 4)
    for _ in range(vmaps):
        function = jax.vmap(function)
    assert calls_in(jc.upgrade(function), a) == {job}
    assert job in [entry.op for entry in jc.explain(function)(a).swapped]
    assert calls_in(jc.upgrade(function), a, platform="tpu") == calls_in(
        function, a, platform="tpu"
    )
    upgraded, plain = (jax.jit(with_gradient(f)) for f in (jc.upgrade(function), function))
    assert_trees_close(upgraded(a), plain(a))


@pytest.mark.parametrize("case", CALLS)
def test_install_swaps_a_call_that_is_traced(case, installed):
    (job, function), a = CALLS[case], well_behaved(3, 4, 4)
    assert calls_in(jax.vmap(function), a) == {job} == calls_in(jc.upgrade(function), a)
    actual = with_gradient(function)(a)
    jc.uninstall()
    assert_trees_close(actual, jax.jit(with_gradient(function))(a))


def test_eigenvectors_are_swapped_only_by_name():
    a = random(5, 3, 3)
    assert calls_in(jc.upgrade(lambda a: jnp.linalg.eigh(a).eigenvalues), a) == {"eigvalsh"}
    assert_array_equal(jc.upgrade(jnp.linalg.eigh)(a)[1], jnp.linalg.eigh(a)[1])
    assert any("phases" in entry.reason for entry in jc.explain(jnp.linalg.eigh)(a).left)
    for ops in ("eigh", [jc.linalg.eigh]):
        assert_array_equal(jc.upgrade(jnp.linalg.eigh, ops=ops)(a)[1], jc.linalg.eigh(a)[1])


def test_install_leaves_eigenvectors_and_real_matrices(installed):
    a = random(5, 4, 4)
    assert calls_in(jnp.linalg.eigh, a) == {"lapack_zheevd_ffi"}
    assert "inv" not in calls_in(jnp.linalg.inv, a.real)


@pytest.mark.parametrize("n", [4, PAST_THE_KERNELS])
def test_corrections_hold_at_every_size(n):
    singular = np.diag([0, 3j, *[1] * (n - 2)])
    assert_allclose(jax.grad(jc.upgrade(jnp.linalg.det), holomorphic=True)(singular)[0, 0], 3j)
    assert_allclose(jc.upgrade(expm)(1e6 * singular)[1, 1], np.exp(3e6j))


def test_what_would_not_gain_is_left_with_its_reason():
    for function, n, reason in (
        (jnp.linalg.det, 3, "short formula"),
        (jnp.linalg.inv, 17, "LAPACK"),
    ):
        report = jc.explain(function, exclude="fuse")(random(n, n))
        assert any(reason in entry.reason for entry in report.left)
        assert function.__name__ not in [entry.op for entry in report.swapped]


@pytest.mark.long
def test_a_call_that_means_something_else_is_left():
    @jax.jit
    def inv(a):
        return jnp.linalg.matrix_power(a, 2)

    a = random(3, 3, 3)
    for function in (
        inv,
        functools.partial(jnp.linalg.eigvalsh, symmetrize_input=False),
        functools.partial(expm, upper_triangular=True),
        jax.vmap(jnp.linalg.inv, 2),
        jax.grad(lambda a: jnp.linalg.slogdet(a)[1].sum()),
    ):
        assert_trees_close(jc.upgrade(function)(a), function(a))


def test_install_leaves_no_trace_on_a_later_upgrade(installed):
    a = random(4, 4)
    assert calls_in(jnp.linalg.det, a) == {"det"}
    # Under `install` this function holds a check of all its elements, which is no mixing.
    assert_allclose(jc.linalg.funmh(0 * a, lambda w: jnp.exp(1j * w)), np.eye(4))
    jc.uninstall()
    assert calls_in(jc.upgrade(jnp.linalg.det), a) == {"det"}
