"""Products whose operands share memory with the result, as XLA's fusion of slices can arrange."""

import fake_cuda
import jax
import numpy as np
import pytest
from product_cases import assert_close, random

import jaxcomplex as jc

platforms = pytest.mark.parametrize(
    "handlers", [fake_cuda.cpu, fake_cuda.cuda], ids=["cpu", "cuda"]
)
NO_FLAGS = dict.fromkeys(["conj_a", "transpose_a", "conj_b", "transpose_b"], False)

# One matrix, batches of tiny and of small ones, and with nothing to multiply.
SHAPES = [((70, 70), (70, 70)), ((40, 3, 3), (40, 3, 3)), ((3, 9, 9), (3, 9, 9)), ((5, 0), (0, 5))]


def shifts(result):
    """The same start, part way in from either side, and clear of the result."""
    return [0, result.itemsize, -result.itemsize, result.size // 2 * result.itemsize, result.nbytes]


@platforms
@pytest.mark.parametrize("shapes", SHAPES, ids=str)
def test_any_operand_anywhere_in_the_result(handlers, shapes):
    a, b = random(0, shapes[0]), random(1, shapes[1])
    c, alpha = random(2, (a @ b).shape), random(3, ())
    like_c = jax.ShapeDtypeStruct(c.shape, c.dtype)
    add = jax.ffi.ffi_call("jaxcomplex_matmul_add", like_c, input_output_aliases={2: 0})
    for function, operands, want in [
        (jc.matmul, [a, b], a @ b),
        (lambda x, y: jc.conj_view(x) @ y, [a, b], a.conj() @ b),
        (jc.gram, [b], b.conj().swapaxes(-1, -2) @ b),
        (lambda *xs: add(*xs, **NO_FLAGS), [a, b, c, alpha], c + alpha * (a @ b)),
    ]:
        program = fake_cuda.Program(function, *operands)
        for operand in range(len(operands)):
            for shift in shifts(want):
                assert_close(program.run(handlers, overlapping_operand=operand, shift=shift), want)


def call_on_cpu(name, result, *operands, aliases=None):
    call = jax.ffi.ffi_call(name, result, input_output_aliases=aliases)
    return np.asarray(call(*operands, **NO_FLAGS))


@pytest.mark.parametrize("operand", [0, 1])
def test_a_copied_operand_outlasts_the_threads_that_read_it(operand):
    a, b = random(0, (3001, 16, 16)), random(1, (3001, 16, 16))
    assert_close(call_on_cpu("jaxcomplex_matmul", a, a, b, aliases={operand: 0}), a @ b)


def test_c_need_not_be_the_results_buffer():
    a, b, c = random(0, (3, 2)), random(1, (2, 4)), random(2, (3, 4))
    assert_close(call_on_cpu("jaxcomplex_matmul_add", c, a, b, c, 2j), c + 2j * (a @ b))


@pytest.mark.parametrize("c", [random(2, (4, 3)), random(2, (1, 4)), random(2, (3, 4), float)])
def test_a_c_unlike_the_result_is_refused(c):
    a, b = random(0, (3, 2)), random(1, (2, 4))
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="do not fit together"):
        call_on_cpu("jaxcomplex_matmul_add", a @ b, a, b, c, 2j)


def test_a_loop_that_replaces_each_slice_by_its_product():
    """On a GPU, this is the pattern that XLA fuses."""
    stack, b = random(0, (4, 32, 32)), random(1, (32, 32))

    def step(i, x):
        x = x.at[i].set(jc.matmul(x[i], b))
        return x.at[i].set(jc.addmm(x[i], x[i], b, alpha=2j))

    got = jax.jit(lambda x: jax.lax.fori_loop(0, len(x), step, x))(stack)
    assert_close(got, stack @ b + 2j * (stack @ b @ b))
