"""Turns a complex `dot_general`, with the conjugates and transposes before it, into a product."""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import JaxprEqn, Literal

from jaxcomplex._inputs import is_complex
from jaxcomplex._products.factor import Factor
from jaxcomplex._products.sharding import gram_matrix, product
from jaxcomplex._programs.steps import Verdict
from jaxcomplex._runtime.compat import INLINE
from jaxcomplex._upgrade.graph import Graph

_FULL_PRECISION = (None, lax.Precision.DEFAULT, lax.Precision.HIGHEST)
_SHORT_VECTOR = 64  # batched dot products measured slower than XLA's at 16, and faster at 512


@dataclasses.dataclass(frozen=True)
class _Stack:
    """A stack of matrices: an array in `shape`, with its axes sorted into three groups."""

    shape: tuple[int, ...]
    batch: tuple[int, ...]
    summed: tuple[int, ...]
    free: tuple[int, ...]
    conjugated: bool

    def sizes(self, axes: Sequence[int]) -> list[int]:
        return [self.shape[axis] for axis in axes]

    def as_factor(self, array: Any, dtype: Any, summed_first: bool) -> Factor:
        """The stack with the summed axis first or last."""
        array = jnp.asarray(array, dtype if is_complex(array) else jnp.finfo(dtype).dtype)
        # Follow the order in memory, so that the last swap of axes is a flag and not a copy.
        stored_summed_first = max(self.summed) < max(self.free) if self.free else summed_first
        rows, columns = (self.summed, self.free)[:: 1 if stored_summed_first else -1]
        stack = array.reshape(self.shape).transpose(*self.batch, *rows, *columns)
        stack = stack.reshape(
            *self.sizes(self.batch), math.prod(self.sizes(rows)), math.prod(self.sizes(columns))
        )
        return Factor(stack, self.conjugated, stored_summed_first != summed_first)


@dataclasses.dataclass(frozen=True)
class _Options:
    """The type of a `dot_general`'s result, the precision it asks for, and where it is swapped."""

    shape: tuple[int, ...]
    dtype: Any
    precision: lax.PrecisionLike
    on_cpu_only: bool

    @property
    def dot_off_cpu(self) -> lax.PrecisionLike:
        return self.precision if self.on_cpu_only else None


def judge_product(eqn: JaxprEqn, graph: Graph, on_cpu_only: bool) -> Verdict:
    if obstacle := _obstacle(eqn):
        return Verdict("matmul", obstacle)

    summed, batch = eqn.params["dimension_numbers"]
    a, left = _source_of(eqn.invars[0], batch[0], summed[0], graph.producers)
    b, right = _source_of(eqn.invars[1], batch[1], summed[1], graph.producers)
    result = _types(eqn)[-1]
    precision = eqn.params["precision"] or lax.Precision.DEFAULT
    options = _Options(result.shape, result.dtype, precision, on_cpu_only)
    # With one term a product keeps a negative zero, which a mirrored triangle would get wrong.
    is_a_sum = math.prod(right.sizes(right.summed)) != 1
    if a is b and is_a_sum and left == dataclasses.replace(right, conjugated=not right.conjugated):
        reason = "half the work, and exactly Hermitian"
        gram = functools.partial(_gram, right, options)
        return Verdict("gram", reason, gram, [b], is_hermitian=True)
    reason = "the conjugate becomes a flag" if left.conjugated or right.conjugated else ""
    matmul = functools.partial(_matmul, left, right, options)
    return Verdict("matmul", reason, matmul, [a, b])


def _obstacle(eqn: JaxprEqn) -> str | None:
    precision = eqn.params["precision"]
    *operands, result = _types(eqn)
    summed, batch = eqn.params["dimension_numbers"]
    if any(
        p not in _FULL_PRECISION for p in (precision if type(precision) is tuple else [precision])
    ):
        return "it asks for a precision that jaxcomplex does not offer"
    if result.dtype != jax.dtypes.result_type(*operands):
        return "it asks for a result type that jaxcomplex does not offer"
    # Under a mesh, JAX's derivative rules set `out_sharding` even where nothing is sharded.
    specs = [aval.sharding.spec for aval in (*operands, result)]
    if eqn.params["out_sharding"] is not None and any(any(x) or x.unreduced for x in specs):
        return "it asks for an output sharding"
    if not summed[0]:
        return "it sums over nothing, so XLA fuses it as a multiplication"
    free_axes = [aval.ndim - len(summed[0]) - len(batch[0]) for aval in operands]
    length = math.prod(operands[0].shape[axis] for axis in summed[0])
    if batch[0] and not any(free_axes) and isinstance(length, int) and length < _SHORT_VECTOR:
        return "XLA's fused loop is faster on a batch of short vectors"
    if max(len(summed[0]), *free_axes) > 1 and any(map(_is_sharded, operands)):
        return "it would have to merge sharded axes"
    return None


def _types(eqn: JaxprEqn) -> list[Any]:
    return [atom.aval for atom in (*eqn.invars, *eqn.outvars)]


def _is_sharded(aval: Any) -> bool:
    """Whether XLA may split the array between devices, on explicit axes or automatic ones."""
    mesh = aval.sharding.mesh
    return any(size > 1 and axis not in mesh.manual_axes for axis, size in mesh.shape.items())


def _source_of(
    atom: Any, batch: Sequence[int], summed: Sequence[int], producers: Mapping[Any, JaxprEqn]
) -> tuple[Any, _Stack]:
    """Walks back from an operand to the array that it merely rearranges.

    It also skips a cast from real to complex. That is exact, except that an infinite factor no
    longer meets the zero imaginary part and makes a NaN.
    """
    free = [axis for axis in range(atom.aval.ndim) if axis not in (*batch, *summed)]
    groups = [tuple(batch), tuple(summed), tuple(free)]
    shape, conjugated, reshaped = atom.aval.shape, False, False
    while not isinstance(atom, Literal) and (source := producers.get(atom)):
        name = source.primitive.name
        if name == "conj" and is_complex(source.invars[0].aval):  # of a real array, it is a cast
            conjugated = not conjugated
        elif name == "transpose" and not reshaped:
            groups = [tuple(source.params["permutation"][axis] for axis in g) for g in groups]
            shape = _types(source)[0].shape
        elif name == "reshape" and _is_plain_reshape(source):
            reshaped = True
        elif not (name == "convert_element_type" and _is_real_made_complex(source)):
            break
        atom = source.invars[0]
    return atom, _Stack(shape, groups[0], groups[1], groups[2], conjugated)


def _is_plain_reshape(eqn: JaxprEqn) -> bool:
    sharded = any(map(_is_sharded, _types(eqn)))
    return eqn.params["dimensions"] is None and not sharded


def _is_real_made_complex(eqn: JaxprEqn) -> bool:
    """Libraries promote real inputs first, which would make the product do twice the work."""
    before, after = _types(eqn)
    return (
        is_complex(after)
        and not is_complex(before)
        and jnp.promote_types(before.dtype, after.dtype) == after.dtype
        and before.sharding == after.sharding
    )


@functools.partial(jax.jit, static_argnums=(0, 1, 2), inline=INLINE)
def _matmul(left: _Stack, right: _Stack, options: _Options, a: Any, b: Any) -> jax.Array:
    a = left.as_factor(a, options.dtype, summed_first=False)
    b = right.as_factor(b, options.dtype, summed_first=True)
    if is_complex(a.array) or is_complex(b.array):
        return product(a, b, dot_off_cpu=options.dot_off_cpu).reshape(options.shape)
    real = jnp.matmul(a.resolved(), b.resolved(), precision=options.precision)
    return real.reshape(options.shape)


@functools.partial(jax.jit, static_argnums=(0, 1), inline=INLINE)
def _gram(stack: _Stack, options: _Options, a: Any) -> jax.Array:
    factor = stack.as_factor(a, options.dtype, summed_first=True)
    return gram_matrix(factor, options.dot_off_cpu).reshape(options.shape)
