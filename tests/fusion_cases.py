"""What the tests of fusion share: the unfused program to compare with, and ways to compare."""

import contextlib
import re
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from jaxcomplex._fusion import costs
from jaxcomplex._products import lowering
from jaxcomplex._upgrade import _upgraded
from jaxcomplex._upgrade.choice import choose

ONE_CALL = ["jaxcomplex_region"]


def unfused(f):
    """The default swaps, each a call of its own."""
    default = choose("upgrade", None)
    return _upgraded(default._replace(ops=default.ops - {"fuse"}), f)


@contextlib.contextmanager
def calling_at_any_size():
    """Makes even the smallest region or product a custom call."""
    with (
        mock.patch.multiple(costs, is_over_pairs=_always, would_store_pairs=_always),
        mock.patch.object(lowering, "pays", _always),
    ):
        yield


def _always(*_):
    return True


@pytest.fixture
def at_any_size():
    with calling_at_any_size():
        yield


def calls(f, *arguments):
    text = jax.jit(f).lower(*arguments).as_text()
    return re.findall(r"custom_call @(jaxcomplex_\w+)", text)


def temporaries(f, *arguments):
    return jax.jit(f).lower(*arguments).compile().memory_analysis().temp_size_in_bytes


def normal(seed, shape, dtype=np.complex128):
    real, imag = np.random.default_rng(seed).normal(size=(2, *shape))
    return jnp.asarray(real + 1j * imag if np.dtype(dtype).kind == "c" else real, dtype)


def assert_close(ours, expected, tolerance=1e-11):
    """In type, and in value relative to each array's largest finite element."""
    assert jax.tree.map(jax.typeof, ours) == jax.tree.map(jax.typeof, expected)
    for x, y in zip(jax.tree.leaves(ours), jax.tree.leaves(expected), strict=True):
        x, y = (np.asarray(array) + 0.0 for array in (x, y))
        assert_allclose(x, y, rtol=0, atol=tolerance * abs(y[np.isfinite(y)]).max(initial=1))


def with_gradient(f):
    def total(arguments):
        results = jax.tree.leaves(f(*arguments))
        return sum(((x.real + 0.5 * x.imag) ** 2).sum() for x in results), results

    return lambda *arguments: jax.grad(total, has_aux=True)(arguments)


def with_tangent(f):
    return lambda *arguments: jax.jvp(f, arguments, tuple(x * 0.5 + 1 for x in arguments))
