"""jax.numpy's `precision` and `preferred_element_type`."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from product_cases import assert_close, random

import jaxcomplex as jc

pytestmark = pytest.mark.device

# Each product as a function of one square matrix, and the same in NumPy.
PRODUCTS = {
    "matmul": (lambda a, **kw: jc.matmul(jc.adjoint(a), a, **kw), lambda a: a.conj().T @ a),
    "mm": (lambda a, **kw: jc.mm(a, a.real, **kw), lambda a: a @ a.real),
    "bmm": (lambda a, **kw: jc.bmm(a[None], a[None], **kw)[0], lambda a: a @ a),
    "dot": (lambda a, **kw: jc.dot(a, a, **kw), lambda a: a @ a),
    "vdot": (lambda a, **kw: jc.vdot(a, a.T, **kw), lambda a: np.vdot(a, a.T)),
    "addmm": (lambda a, **kw: jc.addmm(a, a, a, beta=3, **kw), lambda a: 3 * a + a @ a),
    "baddbmm": (lambda a, **kw: jc.baddbmm(a, a[None], a[None], **kw)[0], lambda a: a + a @ a),
    "gram": (jc.gram, lambda a: a.conj().T @ a),
}
products = pytest.mark.parametrize("name", PRODUCTS)
A = random(0, (6, 6), np.complex64)


@products
def test_precision_does_not_change_a_complex_product(name):
    product, _ = PRODUCTS[name]
    for precision in ["bfloat16", lax.Precision.HIGHEST, ("high", "float32")]:
        program = jax.make_jaxpr(lambda a, precision=precision: product(a, precision=precision))
        assert str(program(A)) == str(jax.make_jaxpr(lambda a: product(a))(A))


@products
@pytest.mark.parametrize(("narrow", "wide"), [("complex64", complex), ("float32", jnp.float64)])
def test_a_wider_type_is_the_type_of_the_sums(name, narrow, wide):
    product, reference = PRODUCTS[name]
    a = random(0, (6, 6), narrow)
    assert_close(product(a, preferred_element_type=wide), reference(a.astype(wide)))


@products
def test_a_narrower_type_rounds_the_result_once(name):
    product, _ = PRODUCTS[name]
    a = random(0, (6, 6))
    got = product(a, preferred_element_type=np.complex64)
    np.testing.assert_array_equal(got, product(a).astype(np.complex64), strict=True)


def test_gradients_and_weak_types_are_jax_numpys():
    def gradient(matmul):
        return jax.grad(lambda a: matmul(a, A, preferred_element_type=complex).imag.sum())(A)

    assert_close(gradient(jc.matmul), gradient(jnp.matmul))
    weak = jnp.full((2, 2), 1j)
    ours, theirs = (x.matmul(weak, weak, preferred_element_type=complex) for x in (jc, jnp))
    assert jax.typeof(ours) == jax.typeof(theirs)


@pytest.mark.parametrize("name", ["matmul", "dot", "vdot"])
def test_real_products_hand_both_on(name):
    a = np.full((4, 4), 100, np.int8)
    options = {"precision": "high", "preferred_element_type": np.int32}
    ours, theirs = (getattr(x, name)(a, a, **options) for x in (jc, jnp))
    np.testing.assert_array_equal(ours, theirs, strict=True)


@products
def test_a_real_product_gets_the_precision(name):
    program = jax.jit(lambda a: PRODUCTS[name][0](a, precision="high")).lower(A.real)
    assert "precision = [HIGH, HIGH]" in program.as_text()


@products
def test_what_would_drop_the_imaginary_parts_is_refused(name):
    product, _ = PRODUCTS[name]
    for precision in ["F32_F32_F32", lax.DotAlgorithmPreset.F64_F64_F64, "best", ["high"]]:
        with pytest.raises(ValueError, match=f"jaxcomplex.{name} got precision="):
            product(A, precision=precision)
    for dtype in [np.float32, int, "complicated"]:
        with pytest.raises(TypeError, match=f"jaxcomplex.{name} got preferred_element_type="):
            product(A, preferred_element_type=dtype)
