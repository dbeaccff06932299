"""Lazy views behave as the arrays they stand for, in and out of transformations."""

import contextlib
import operator

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from product_cases import assert_close, lazy, random

import jaxcomplex as jc

pytestmark = pytest.mark.device

VALUES = random(0, (2, 3, 4))
views = pytest.mark.parametrize("flag", "TCH")


def assert_same(got, want):
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)


@views
def test_a_view_has_the_values_and_attributes_of_its_array(flag):
    view = lazy(VALUES, flag)
    assert (view.shape, view.dtype, view.ndim, view.size) == ((2, 3, 4), np.complex128, 3, 24)
    assert jc.is_conj(view) == (flag != "T")
    for plain, want in [
        (jc.resolve_conj(view), VALUES),
        (jc.conj(view), VALUES.conj()),
        (view.real, VALUES.real),
        (view.imag, VALUES.imag),
    ]:
        assert isinstance(plain, jax.Array)
        assert_same(plain, want)
    assert_same(view, VALUES)
    assert_same(np.array(list(view)), VALUES)
    assert np.array(view).flags.writeable


@views
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.T,
        lambda x: x.mT,
        lambda x: x[0].T,
        lambda x: x[0, 1].T,
        lambda x: x[1, :, 2],
        lambda x: x[..., 1],
        lambda x: x[-1, 2, 3],
        lambda x: x[:, 1:, ::-2],
        lambda x: x[0, ..., :2],
        lambda x: x[None, ..., None],
        lambda x: x[:, np.array([2, 0])],
        lambda x: x[VALUES.real > 0],
        lambda x: x[True],
        lambda x: x.transpose(),
        lambda x: x.transpose(1, 0, 2),
        lambda x: x.transpose((2, 0, 1)),
        lambda x: x.reshape(4, 6),
        lambda x: x.reshape((-1,)),
        lambda x: x.reshape(6, 4, order="F"),
    ],
)
def test_rearranging_stays_lazy(flag, change):
    result = change(lazy(VALUES, flag))
    assert jc.is_conj(result) == (flag != "T")
    assert_same(result, change(VALUES))


def test_making_and_flipping_a_view_computes_nothing():
    def flip(a):
        assert jc.conj_view(jc.conj_view(a)) is a
        assert jc.adjoint(jc.adjoint(a)) is a
        assert jc.adjoint(a).H is a
        assert jc.adjoint(a).conjugate().transpose() is a
        assert jc.adjoint(a).conj().mT is a
        assert jc.conj_view(a).H.T is a

    assert not jax.make_jaxpr(flip)(VALUES[0]).eqns


def test_slicing_an_adjoint_does_not_transpose_the_whole():
    assert "transpose" not in str(jax.make_jaxpr(lambda a: jc.adjoint(a)[0, 1])(VALUES))


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.bool_])
def test_conjugating_a_real_array_does_nothing(dtype):
    a = jnp.asarray(VALUES.real > 0, dtype)
    assert jc.conj_view(a) is a
    assert jc.conj(a) is a
    assert not jc.is_conj(jc.adjoint(a))
    assert_same(jc.adjoint(a), np.asarray(a.mT))


def test_conjugation_flips_the_sign_of_zero():
    z = np.array([complex(1, 0.0), complex(1, -0.0)])
    assert_same(np.signbit(np.asarray(jc.conj_view(z)).imag), np.array([True, False]))
    assert_same(np.signbit(jc.conj(z).imag), np.array([True, False]))


def test_anything_else_resolves_to_itself():
    for x in (VALUES, 1j, None, jnp.ones(2)):
        assert jc.resolve_conj(x) is x
        assert not jc.is_conj(x)
    assert complex(jc.conj_view(1 + 2j)) == 1 - 2j


@pytest.mark.parametrize("op", ["add", "sub", "mul", "truediv", "pow"])
def test_arithmetic_sees_the_values(op):
    op, view, other = getattr(operator, op), lazy(VALUES, "H"), random(1, (4,))
    for x in (other, jnp.asarray(other), jc.conj_view(other), 2.5):
        assert_close(op(view, x), op(VALUES, np.asarray(x)))
        assert_close(op(x, view), op(np.asarray(x), VALUES))


def test_comparison_and_negation_see_the_values():
    view = lazy(VALUES, "H")
    assert (view == VALUES).all()
    assert not (view != VALUES).any()
    assert_same(-view, -VALUES)
    assert_close(abs(view), abs(VALUES))


READING = {
    **dict.fromkeys(["all", "any", "copy", "cumprod", "cumsum", "diagonal", "flatten"], ()),
    **dict.fromkeys(["mean", "nonzero", "prod", "ravel", "sort", "argsort", "squeeze"], ()),
    **dict.fromkeys(["std", "sum", "tobytes", "tolist", "trace", "var", "max", "min"], ()),
    "astype": (np.complex64,),
    "item": (5,),
    "repeat": (2,),
    "round": (1,),
    "swapaxes": (0, 2),
    "take": (np.array([1, 5]),),
    "view": (np.float64,),
}


@pytest.mark.parametrize("name", READING)
def test_array_methods_see_the_values(name):
    got, want = (getattr(x, name)(*READING[name]) for x in (lazy(VALUES, "H"), jnp.asarray(VALUES)))
    assert type(got) is type(want)
    assert_same(got, np.asarray(want))


def test_array_methods_take_keywords_and_views_and_work_under_jit():
    def f(x, y):
        return x.sum(axis=1, keepdims=True), x.dot(y), x.dot(b=y), x.at[0, 0].add(1j)

    got = jax.jit(f)(lazy(VALUES, "H"), lazy(VALUES[0].T, "C"))
    jax.tree.map(assert_close, got, f(jnp.asarray(VALUES), VALUES[0].T))


def test_every_method_of_a_view_is_one_that_arrays_have():
    public = {name for name in dir(jc.ConjView) if not name.startswith(("_", "tree_"))}
    assert public - set(dir(jnp.ones(1))) == {"H"}


def test_sizes_waiting_and_formatting():
    view = lazy(VALUES, "H")
    assert view.block_until_ready() is view
    assert (view.itemsize, view.nbytes) == (VALUES.itemsize, VALUES.nbytes)
    assert f"{jc.conj_view(1 + 2j):.1f}" == "1.0-2.0j"


def test_a_real_view_has_the_operators_of_a_real_array():
    def f(x):
        return x < 3, x >= 3, x // 2, 7 % (x + 1), x & 1, 1 | x, x ^ 1, x << 1, ~x, +x, x.argmax()

    a = jnp.arange(6).reshape(2, 3)
    jax.tree.map(np.testing.assert_array_equal, f(jc.adjoint(a)), f(a.T))


@pytest.mark.parametrize("name", ["delete", "sharding", "unsafe_buffer_pointer", "summ"])
def test_anything_else_names_resolve_conj(name):
    view = lazy(VALUES, "H")
    with pytest.raises(AttributeError, match=f"{name}.*resolve_conj"):
        getattr(view, name)
    with pytest.raises(TypeError, match="resolve_conj"):
        view[0] = 1


@views
@pytest.mark.parametrize(
    "name", ["asarray", "array", "sum", "real", "imag", "conj", "ravel", "exp", "transpose", "copy"]
)
def test_jax_numpy_reads_a_view_rightly_or_refuses_it(flag, name):
    function = getattr(jnp, name)
    with contextlib.suppress(TypeError):
        assert_close(function(lazy(VALUES, flag)), function(VALUES))


def test_an_array_on_the_left_of_a_view_reaches_our_primitive():
    a = VALUES[0]
    for function in (lambda x: x @ jc.adjoint(x), lambda x: a @ jc.adjoint(x)):
        jaxpr = str(jax.make_jaxpr(function)(a))
        assert "= jaxcomplex_matmul" in jaxpr
        assert not any(f"= {name}" in jaxpr for name in ("conj", "transpose", "dot_general"))
    for left in (a, jnp.asarray(a)):
        result = left @ jc.adjoint(a)
        assert isinstance(result, jax.Array)
        assert_close(result, a @ a.conj().T)


@views
def test_a_view_passes_through_jit(flag):
    result = jax.jit(lambda x: x)(lazy(VALUES, flag))
    assert jc.is_conj(result) == (flag != "T")
    assert_same(result, VALUES)
    assert_same(jax.jit(jc.adjoint)(VALUES), VALUES.conj().swapaxes(1, 2))


@views
@pytest.mark.parametrize("axis", range(3))
def test_vmap_slices_the_axes_of_the_view(flag, axis):
    view = lazy(VALUES, flag)
    want = jax.vmap(lambda x: x.conj().T @ x, axis)(VALUES)
    assert_close(jax.vmap(lambda x: jc.adjoint(x) @ x, axis)(view), want)
    want = jax.vmap(lambda x: x.conj().T, 0, axis)(VALUES)
    assert_same(jax.vmap(jc.adjoint, 0, axis)(view), np.asarray(want))


@views
def test_scan_slices_the_rows_of_the_view(flag):
    def step(carry, row):
        return carry, carry @ row

    square = random(2, (4, 4))
    carry, rows = jax.lax.scan(step, lazy(square, flag), lazy(VALUES[0], flag))
    assert_same(carry, square)
    assert_close(rows, VALUES[0] @ square.T)


@views
def test_grad_matches_that_of_the_resolved_array(flag):
    b = random(3, (4, 2))

    def loss(x):
        return jnp.sum(jnp.sin(x @ b).real)

    assert_close(jax.grad(loss)(lazy(VALUES, flag)), jax.grad(loss)(VALUES))
    assert_close(
        jax.grad(lambda x: loss(jc.conj_view(x)))(VALUES),
        jax.grad(lambda x: loss(x.conj()))(VALUES),
    )


def test_bad_input_is_explained():
    with pytest.raises(ValueError, match=r"adjoint.*\(3,\).*conj_view"):
        jc.adjoint(jnp.ones(3))
    for bad in ([1j], "z", None, np.array(["z"])):
        with pytest.raises(TypeError, match=r"conj_view takes numeric arrays"):
            jc.conj_view(bad)
    with pytest.raises(IndexError):
        lazy(VALUES, "H")[0, 0, 0, 0]
    with pytest.raises(TypeError):
        len(jc.conj_view(1j))
