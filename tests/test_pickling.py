"""Views, products and transformed functions can be stored and sent to another process."""

import pickle
from pathlib import Path

import cloudpickle
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from subprocesses import run_python

import jaxcomplex as jc

A = np.array([[1 + 2j, 3 - 4j, 5j]], np.complex64)
NAMES = [
    *("ConjView", "adjoint", "conj", "conj_view", "is_conj", "resolve_conj"),
    *("addmm", "baddbmm", "bmm", "dot", "gram", "matmul", "mm", "vdot"),
    *("explain", "upgrade", "grad", "value_and_grad", "wirtinger", "export_checks"),
]


def test_views_pickled_by_version_0_1_0_load():
    # Made with jax 0.7.2, the oldest supported: conj_view(A), adjoint(A) and adjoint(A.real).
    views = pickle.loads((Path(__file__).parent / "data/released_views.pickle").read_bytes())
    for view, values in zip(views, [A.conj(), A.conj().T, A.real.T], strict=True):
        assert type(view) is jc.ConjView
        assert_array_equal(np.asarray(view), values, strict=True)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_view_comes_back_as_the_same_view(protocol):
    view = pickle.loads(pickle.dumps(jc.adjoint(A), protocol))
    assert isinstance(view.H, jax.Array)
    assert_array_equal(view.H, A)


@pytest.mark.parametrize("module", [pickle, cloudpickle], ids=lambda module: module.__name__)
def test_functions_are_pickled_by_name(module):
    for function in [*(getattr(jc, name) for name in NAMES), jc.testing.gradcheck]:
        assert pickle.loads(module.dumps(function)) is function


@pytest.mark.long
def test_transformed_functions_run_in_a_fresh_process(tmp_path):
    def loss(z):
        return jax.jit(lambda z: jnp.sqrt(z) * jnp.exp(z))(z).real + jnp.vdot(z[None], z[None]).real

    def calls():
        return [
            jc.upgrade(loss),
            jc.upgrade(jnp.sqrt),
            jc.upgrade(loss, ops=["sqrt"]),
            jc.grad(loss),
            jc.grad(jc.upgrade(loss)),
            jc.value_and_grad(loss),
            jc.wirtinger(loss),
            jc.wirtinger(jc.conj_view),
            jc.explain(jnp.sqrt),
        ]

    z, called = np.complex64(complex(-4, -0.0)), calls()
    expected = [function(z) for function in called]
    path = tmp_path / "sent"
    path.write_bytes(cloudpickle.dumps((calls(), called, jc.upgrade(), jc.adjoint(A), z)))
    run_python(f"""
        import pathlib, pickle, jax.numpy as jnp
        path = pathlib.Path({str(path)!r})
        fresh, called, decorator, view, z = pickle.loads(path.read_bytes())
        assert decorator(jnp.sqrt)(z) == -2j and view[1, 0] == 3 + 4j
        path.write_bytes(pickle.dumps([[f(z) for f in group] for group in (fresh, called)]))
    """)
    for *results, report in pickle.loads(path.read_bytes()):
        jax.tree.map(assert_array_equal, results, expected[:-1])
        assert [entry.op for entry in report.swapped] == ["sqrt"]
