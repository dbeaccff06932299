"""Matrix products under differentiation and vmap, and the memory that they use."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads
from product_cases import (
    DTYPES,
    FLAG_PAIRS,
    FLAGS,
    assert_close,
    on_every_route,
    random,
    real_dtype,
    stored,
    viewed,
)

import jaxcomplex as jc

pytestmark = pytest.mark.device


def check_second_order(function, *arguments):
    check_grads(jax.jit(function), tuple(map(jnp.asarray, arguments)), order=2)


def pull_back(function, *arguments):
    result, backward = jax.vjp(function, *arguments)
    return backward(random(9, result.shape, result.dtype))


@pytest.mark.parametrize("pair", FLAG_PAIRS)
def test_check_grads_for_every_flag_pair(pair):
    a, b = stored(random(0, (3, 4)), pair[0]), stored(random(1, (4, 2)), pair[1])
    check_second_order(lambda a, b: jc.matmul(viewed(a, pair[0]), viewed(b, pair[1])), a, b)


@pytest.mark.parametrize(
    ("function", "shapes", "real"),
    [
        (jc.matmul, [(2, 1, 3, 4), (3, 4, 2)], None),
        (jc.matmul, [(4,), (2, 4, 3)], 0),
        (jc.matmul, [(2, 3, 4), (4, 2)], 1),
        (jc.dot, [(2, 3), (2, 3, 2)], None),
        (jc.vdot, [(2, 3), (6,)], None),
        (jc.gram, [(2, 4, 3)], None),
        (jc.gram, [(4, 3)], 0),
        (lambda a: jc.gram(jc.adjoint(a)), [(4, 3)], None),
        (lambda a: jc.gram(jc.conj_view(a)), [(4, 3)], None),
    ],
)
def test_check_grads_for_other_products(function, shapes, real):
    arguments = (random(i, s, float if i == real else complex) for i, s in enumerate(shapes))
    check_second_order(function, *arguments)


@pytest.mark.parametrize(("add", "batch", "beta"), [(jc.addmm, (), 0j), (jc.baddbmm, (2,), 0.7)])
@pytest.mark.long
def test_check_grads_in_every_argument_of_addmm(add, batch, beta):
    def function(c, a, b, alpha, beta):
        return add(jc.conj_view(c), jc.adjoint(a), b, alpha=alpha, beta=beta)

    a, b = random(1, (*batch, 4, 3)), random(2, (*batch, 4, 2))
    check_second_order(function, random(0, (2,)), a, b, 1 - 2j, beta)


def test_addmm_can_be_transposed_as_the_iterative_solvers_need():
    a, x, ct = random(0, (3, 3)), random(1, (3, 2)), random(2, (3, 2))
    transpose = jax.linear_transpose(lambda x: jc.addmm(x, jc.adjoint(a), x, alpha=2j, beta=3), x)
    assert_close(transpose(ct)[0], 3 * ct + 2j * a.conj() @ ct)
    transpose = jax.linear_transpose(lambda alpha: jc.addmm(0, a, x, alpha=alpha), 1j)
    assert_close(transpose(ct)[0], np.sum(ct * (a @ x)))


def test_ignored_nans_stay_out_of_gradients():
    a, c = random(0, (3, 3)), np.full((3, 3), np.nan + 0j)
    gradients = pull_back(lambda c, a, beta: jc.addmm(c, a, a, beta=beta), c, a, 0.0)
    assert all(np.isfinite(gradient).all() for gradient in gradients)


@pytest.mark.parametrize("real", [None, 0, 1])
@pytest.mark.parametrize(
    "shapes",
    [
        ((7, 5), (5, 9)),
        ((2, 3), (37, 3, 2)),
        ((6, 17), (3, 17, 5)),
        ((4, 3, 5), (5, 1)),
        ((2, 1, 4, 1, 3, 2), (3, 1, 2, 2, 6)),
        ((3, 2), (0, 2, 4)),
        ((66, 2), (3, 2, 3)),
    ],
    ids=str,
)
def test_cotangents_match_jax_numpy(shapes, real):
    """These reach the sums over batch axes and the real results that only a transpose makes."""
    dtype = DTYPES[len(shapes[1]) % 2]
    a, b = (random(i, shapes[i], real_dtype(dtype) if i == real else dtype) for i in range(2))

    def cotangents(multiply, view):
        return [
            pull_back(
                lambda a, b, i=i, j=j: multiply(view(a, i), view(b, j)), stored(a, i), stored(b, j)
            )
            for i, j in ("NN", "HC", "CT", "TH")
        ]

    want = jax.jit(
        lambda: cotangents(jnp.matmul, lambda x, flag: jc.resolve_conj(viewed(x, flag)))
    )()
    for ours in on_every_route(lambda: cotangents(jc.matmul, viewed)):
        jax.tree.map(assert_close, ours, want)


def test_hessian_through_scan():
    a = random(0, (3, 3))

    def loss(t, multiply, gram):
        def step(x, _):
            return gram(multiply(jc.adjoint(x), t * a)) / 9, None

        return jax.lax.scan(step, jnp.asarray(a), length=2)[0].real.sum()

    def plain(x, y):
        return jc.resolve_conj(x) @ y

    want = jax.hessian(loss)(jnp.ones(3), plain, lambda x: x.conj().T @ x)
    assert_close(jax.hessian(loss)(jnp.ones(3), jc.matmul, jc.gram), want)


def mapped_over(axes, shapes):
    return [
        random(i, shape if axis is None else (*shape[:axis], 5, *shape[axis:]))
        for i, (axis, shape) in enumerate(zip(axes, shapes, strict=True))
    ]


@pytest.mark.parametrize("axes", [(0, None), (None, 0), (0, 0), (1, 2), (2, None), (None, 3)])
def test_vmap_of_a_product_and_of_its_gradient(axes):
    def both(function):
        return jax.jit(jax.vmap(lambda *x: (function(*x), pull_back(function, *x)), axes))

    operands = mapped_over(axes, [(4, 3), (2, 4, 6)])
    want = both(lambda a, b: a.conj().T @ b)(*operands)
    jax.tree.map(assert_close, both(lambda a, b: jc.adjoint(a) @ b)(*operands), want)


@pytest.mark.parametrize("axes", list(itertools.product([0, None], repeat=4))[:-1])
def test_vmap_of_addmm(axes):
    operands = mapped_over(axes, [(3, 2), (4, 3), (4, 2), ()])
    want = jax.vmap(lambda c, a, b, x: 2 * c + x * (a.conj().T @ b), axes)(*operands)
    ours = jax.vmap(lambda c, a, b, x: jc.addmm(c, jc.adjoint(a), b, alpha=x, beta=2), axes)
    assert_close(ours(*operands), want)


@pytest.mark.parametrize("axis", range(3))
def test_vmap_of_gram(axis):
    a = random(0, (2, 3, 4))
    assert_close(jax.vmap(jc.gram, axis)(a), jax.vmap(lambda x: x.conj().T @ x, axis)(a))


def temporary_bytes(function, *shapes, **options):
    operands = [jax.ShapeDtypeStruct(shape, np.complex64) for shape in shapes]
    compiled = jax.jit(function, **options).lower(*operands).compile()
    return compiled.memory_analysis().temp_size_in_bytes


def backward(function):
    return lambda ct, *operands: jax.vjp(function, *operands)[1](ct)


@pytest.mark.cpu
@pytest.mark.parametrize(
    "shapes",
    [
        ((512, 512), (512, 512), (512, 512)),
        ((4096, 64), (4096, 64), (64, 64)),
        ((512, 512), (512,), (512,)),
        ((1024, 16, 16), (1024, 16, 16), (1024, 16, 16)),
        ((512, 512), (64, 512, 8), (64, 512, 8)),
    ],
    ids=str,
)
def test_no_temporary_forward_or_backward(shapes):
    a, b, out = shapes
    assert temporary_bytes(lambda a, b: jc.adjoint(a) @ b, a, b) == 0
    assert temporary_bytes(backward(lambda a, b: jc.adjoint(a) @ b), out, a, b) == 0
    if len(b) > 1:  # XLA fuses the conjugation into a product with a vector
        assert temporary_bytes(lambda a, b: a.conj().mT @ b, a, b) >= 8 * np.prod(a)


@pytest.mark.cpu
@pytest.mark.parametrize("flag", FLAGS)
def test_no_temporary_for_any_flag_or_for_gram(flag):
    square = (256, 256)
    for other in FLAGS:

        def multiply(a, b, other=other):
            return jc.matmul(viewed(a, flag), viewed(b, other))

        assert temporary_bytes(backward(multiply), square, square, square) == 0
    assert temporary_bytes(lambda a: jc.gram(viewed(a, flag)), square) == 0


@pytest.mark.cpu
def test_the_gradient_of_gram_has_no_temporary_as_large_as_its_operand():
    assert temporary_bytes(backward(jc.gram), (64, 64), (4096, 64)) < 8 * 4096 * 64 / 10


@pytest.mark.cpu
@pytest.mark.parametrize("beta", [1, 0.5j])
def test_a_donated_c_is_updated_in_place(beta):
    def update(c, a):
        return jc.addmm(c, jc.adjoint(a), a, alpha=2j, beta=beta)

    a, values = random(0, (8, 64)), random(1, (64, 64))
    c = jnp.asarray(values) + 0
    address = c.unsafe_buffer_pointer()
    result = jax.jit(update, donate_argnums=0)(c, a)
    assert result.unsafe_buffer_pointer() == address
    assert_close(result, beta * values + 2j * a.conj().T @ a)
    assert temporary_bytes(update, (64, 64), (8, 64), donate_argnums=0) < 1024
