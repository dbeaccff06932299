"""upgrade on matrix products."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from fusion_cases import at_any_size  # noqa: F401
from jax import lax
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal

import jaxcomplex as jc


def operands(*shapes):
    rng = np.random.default_rng(0)
    return [jnp.asarray(rng.normal(size=shape) + 1j * rng.normal(size=shape)) for shape in shapes]


def einsum(subscripts):
    return lambda a, b: jnp.einsum(subscripts, a.conj(), b)


PRODUCTS = {
    "adjoint": (lambda a, b: a.conj().T @ b, (4, 3), (4, 5)),
    "transpose_first": (lambda a, b: a.T.conj() @ b.T, (4, 3), (5, 4)),
    "twice": (lambda a, b: a.conj().T.conj().T @ b.conj(), (3, 4), (4, 5)),
    "vector": (lambda a, b: a.conj().T @ b, (4, 3), (4,)),
    "row_vector": (lambda a, b: a.conj() @ b, (4,), (4, 3)),
    "vdot": (jnp.vdot, (2, 3), (3, 2)),
    "batches": (lambda a, b: a.conj().mT @ b, (2, 4, 3), (2, 4, 5)),
    "broadcast": (lambda a, b: a.conj() @ b, (2, 3, 4), (4, 5)),
    "einsum": (einsum("ji,jk->ik"), (4, 3), (4, 5)),
    "scattered_axes": (einsum("ibjk,lkbi->bjl"), (2, 3, 4, 5), (6, 5, 3, 2)),
    "reshaped": (lambda a, b: a.T.conj().reshape(2, 6).T @ b, (4, 3), (2, 5)),
    "real": (lambda a, b: a.real.T @ b.conj(), (4, 3), (4, 5)),
    "promoted": (lambda a, b: (a.real > 0).astype(b.dtype) @ b, (3, 4), (4, 5)),
    "both_promoted": (lambda a, b: a.real.astype(b.dtype) @ b.real.astype(b.dtype), (3, 4), (4,)),
    "mixed_precision": (lambda a, b: a.astype(np.complex64).conj() @ b, (3, 4), (4, 5)),
    "conjugate_used_again": (lambda a, b: (lambda c: c @ b + c)(a.conj()), (3, 4), (4, 4)),
    "empty": (lambda a, b: a.conj().T @ b, (0, 3), (0, 5)),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_values_and_gradients_match(name):
    f, *shapes = PRODUCTS[name]
    arrays = operands(*shapes)

    def value_and_cotangents(f):
        value, pullback = jax.vjp(f, *arrays)
        return value, *pullback(value)

    assert [entry.op for entry in jc.explain(f)(*arrays).swapped] == ["matmul"]
    ours, plain = jax.jit(lambda: [value_and_cotangents(g) for g in (jc.upgrade(f), f)])()
    tolerance = 1e-5 if name == "mixed_precision" else 1e-12
    for result, expected in zip(ours, plain, strict=True):
        assert_allclose(result, expected, atol=tolerance, rtol=0, strict=True)


@pytest.mark.parametrize("name", ["adjoint", "einsum", "vector"])
def test_the_conjugate_is_not_copied(name):
    f = PRODUCTS[name][0]
    a, b = operands((512, 64), (512,) if name == "vector" else (512, 8))
    memory = jax.jit(jc.upgrade(f)).lower(a, b).compile().memory_analysis()
    assert memory.temp_size_in_bytes < a.nbytes / 8
    primitives = {eqn.primitive.name for eqn in jax.make_jaxpr(jc.upgrade(f))(a, b).eqns}
    assert not primitives & {"conj", "transpose", "dot_general"}


@pytest.mark.parametrize(
    "f",
    [
        lambda a: a.conj().mT @ a,
        lambda a: a @ a.conj().mT,
        lambda a: jnp.einsum("bji,bjk->ik", a.conj(), a),
    ],
)
@pytest.mark.usefixtures("at_any_size")
def test_a_product_with_its_own_adjoint_becomes_gram(f):
    (a,) = operands((2, 9, 7))
    assert [entry.op for entry in jc.explain(f)(a).swapped] == ["gram"]
    result = jax.jit(jc.upgrade(f))(a)
    assert_allclose(result, f(a), atol=1e-13)
    assert_array_equal(result, result.conj().mT)


@pytest.mark.parametrize(
    "f", [lambda a: a.T @ a, lambda a: a.conj() @ a, lambda a: a.conj().T @ a.T]
)
def test_other_products_of_one_matrix_are_not_gram(f):
    (a,) = operands((3, 3))
    assert_allclose(jc.upgrade(f)(a), f(a), atol=1e-13)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"precision": "high"}, "precision"),
        ({"precision": lax.DotAlgorithmPreset.F32_F32_F32}, "precision"),
        ({"preferred_element_type": np.complex128}, "result type"),
        ({"precision": "highest"}, None),
    ],
)
def test_a_product_that_asks_for_what_we_lack_is_left(options, reason):
    def f(a):
        return lax.dot(a.conj(), a, **options)

    a = np.ones((2, 2), np.complex64)
    assert ("dot_general" in str(jax.make_jaxpr(jc.upgrade(f))(a))) == bool(reason)
    assert [reason in entry.reason for entry in jc.explain(f)(a).left] == [True] * bool(reason)


@pytest.mark.parametrize("summed", [(1,), ()], ids=["short_vectors", "outer"])
def test_products_that_xla_fuses_are_left(summed):
    report = jc.explain(lambda a, b: lax.dot_general(a, b, ((summed, summed), ((0,), (0,)))))
    assert "fuse" in report(*operands((3, 4), (3, 4))).left[0].reason


@pytest.mark.parametrize("axis_type", [AxisType.Auto, AxisType.Explicit])
@pytest.mark.parametrize("spec", [P("x"), P(None, "x")])
def test_sharded_products_gather_no_more_than_before(axis_type, spec):
    mesh = jax.make_mesh((4,), ("x",), axis_types=(axis_type,), devices=jax.devices("cpu"))
    a, b = operands((8, 8, 3), (3, 5))
    f = PRODUCTS["broadcast"][0]
    with jax.set_mesh(mesh):
        a = jax.device_put(a, NamedSharding(mesh, spec))
        b = jax.device_put(b, NamedSharding(mesh, P()))
        program = jax.jit(jc.upgrade(f)).lower(a, b).compile()
        ours, plain = program(a, b), jax.jit(f)(a, b)
    assert not any(name in program.as_text() for name in ("all-gather", "all-to-all"))
    assert ours.sharding.is_equivalent_to(plain.sharding, 3)
    assert_allclose(ours, plain, atol=1e-13)
