"""An expression: a straight-line program of JAX's primitives, on scalars.

Unlike a jaxpr it compares by value and repeats no operation, and it is joined and cut without
tracing. So a large region costs one trace for each kind of operation, however often that occurs.
"""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.extend.core import JaxprEqn, Literal, Primitive

from jaxcomplex._programs.steps import programs_in
from jaxcomplex._runtime import compat

constant_p = Primitive("constant")  # never bound; its one parameter is the value's bytes

# On scalars these do nothing: a sum over no axis keeps even a negative zero.
_IDENTITIES = {"broadcast_in_dim", "reshape", "squeeze", "transpose", "reduce_sum", "copy", "pvary"}
# These hold programs, but are kept as one operation each, so that their own derivative rules apply.
_WRAPPERS = {"jaxcomplex_two_versions", "custom_jvp_call"}


class Operation(NamedTuple):
    """Values are numbered in the order of their definition, the expression's inputs first."""

    primitive: Primitive
    params: tuple[tuple[str, Any], ...]
    inputs: tuple[int, ...]
    results: tuple[int, ...]

    def bind(self, *operands: Any) -> list[Any]:
        results = compat.bind(self.primitive, operands, dict(self.params))
        return list(results) if self.primitive.multiple_results else [results]

    def constant(self, dtype: np.dtype) -> np.ndarray:
        return np.frombuffer(self.params[0][1], dtype).reshape(())


@dataclass(frozen=True)
class Expression:
    arity: int
    dtypes: tuple[np.dtype, ...]  # of every value
    operations: tuple[Operation, ...]
    outputs: tuple[int, ...]

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.arity, self.dtypes, self.operations, self.outputs))

    def __hash__(self) -> int:
        return self._hash

    def dtypes_of(self, values: Iterable[int]) -> tuple[np.dtype, ...]:
        return tuple(self.dtypes[value] for value in values)

    def run(self, inputs: Sequence[Any], apply: Callable[..., Sequence[Any]]) -> list[Any]:
        """The outputs, where `apply(operation, *its inputs)` gives an operation's results."""
        values = list(inputs)
        for operation in self.operations:
            values += apply(operation, *(values[value] for value in operation.inputs))
        return [values[value] for value in self.outputs]

    def reached_from(self, inputs: Iterable[int]) -> set[int]:
        """The values that depend on any of these."""
        reached = set(inputs)
        for operation in self.operations:
            if not reached.isdisjoint(operation.inputs):
                reached.update(operation.results)
        return reached

    def only(self, outputs: Iterable[int]) -> tuple["Expression", list[int]]:
        """The expression for the outputs at these positions, and the inputs that it still reads."""
        builder = Builder()
        inputs = builder.inputs(self.dtypes[: self.arity])
        every = builder.splice(self, inputs)
        chosen = [every[position] for position in outputs]
        read = builder.sources(chosen)
        return builder.finish(read, chosen), read


class Builder:
    def __init__(self) -> None:
        self.dtypes: list[np.dtype] = []
        self.makers: list[Operation | None] = []  # for each value
        self._known: dict[Any, tuple[int, ...]] = {}

    def inputs(self, dtypes: Iterable[Any]) -> list[int]:
        first = len(self.dtypes)
        self.dtypes += map(np.dtype, dtypes)
        self.makers += [None] * (len(self.dtypes) - first)
        return list(range(first, len(self.dtypes)))

    def constant(self, value: Any, dtype: Any) -> int:
        stored = np.asarray(value).astype(dtype).tobytes()
        return self.apply(constant_p, (("bytes", stored),), (), (np.dtype(dtype),))[0]

    def apply(
        self, primitive: Primitive, params: Any, inputs: Sequence[int], dtypes: Sequence[Any]
    ) -> Sequence[int]:
        # With 64-bit types on, a Python number starts out wide, and would make the expression so.
        # NumPy rounds these casts as XLA does; it differs on those to integers.
        source = self.makers[inputs[0]] if primitive.name == "convert_element_type" else None
        if source and source.primitive is constant_p:
            value = source.constant(self.dtypes[inputs[0]])
            if np.can_cast(value.dtype, dtypes[0], "same_kind") and dtypes[0].kind in "fc":
                with np.errstate(over="ignore"):
                    return [self.constant(value, dtypes[0])]
        key = (primitive, params, tuple(inputs), tuple(dtypes))
        if key not in self._known:
            results = self._known[key] = tuple(self.inputs(dtypes))
            self.makers[results[0] :] = [Operation(*key[:3], results)] * len(results)
        return self._known[key]

    def add(self, a: int, b: int) -> int:
        return self.apply(jax.lax.add_p, (), (a, b), (self.dtypes[a],))[0]

    def copy(self, expression: Expression, operation: Operation, *inputs: int) -> Sequence[int]:
        dtypes = expression.dtypes_of(operation.results)
        return self.apply(operation.primitive, operation.params, inputs, dtypes)

    def splice(self, expression: Expression, inputs: Sequence[int]) -> list[int]:
        return expression.run(inputs, functools.partial(self.copy, expression))

    def sources(
        self, outputs: Iterable[int], is_given: Callable[[int], bool] = lambda _: False
    ) -> list[int]:
        """The inputs, and the given values, from which the outputs follow."""
        return [x for x in self._behind(outputs, is_given) if not self.makers[x] or is_given(x)]

    def finish(self, inputs: Sequence[int], outputs: Sequence[int]) -> Expression:
        """Any values may be the inputs. What leads only to them, or to nothing, is left out."""
        numbers = {value: number for number, value in enumerate(inputs)}
        dtypes, operations = [self.dtypes[value] for value in inputs], []
        for value in self._behind(outputs, set(inputs).__contains__):
            if value in numbers:
                continue
            maker = self.makers[value]
            assert maker, "an input is missing"
            results = tuple(range(len(dtypes), len(dtypes) + len(maker.results)))
            operations.append(
                maker._replace(inputs=tuple(numbers[x] for x in maker.inputs), results=results)
            )
            for old, new in zip(maker.results, results, strict=True):
                numbers.setdefault(old, new)
                dtypes.append(self.dtypes[old])
        chosen = tuple(numbers[value] for value in outputs)
        return Expression(len(inputs), tuple(dtypes), tuple(operations), chosen)

    def _behind(self, outputs: Iterable[int], is_given: Callable[[int], bool]) -> list[int]:
        found, waiting = set(), list(outputs)
        while waiting:
            if (value := waiting.pop()) not in found:
                found.add(value)
                if (maker := self.makers[value]) and not is_given(value):
                    waiting += maker.inputs
        return sorted(found)


class NotScalar(Exception):
    """A function needs arrays or control flow on the way from scalars to scalars."""


def traced(function: Callable[..., Sequence[Any]], dtypes: Sequence[np.dtype]) -> Expression:
    return _expression_of(_trace(function, dtypes), _flatten)


def traced_whole(function: Callable[..., Sequence[Any]], dtypes: Sequence[np.dtype]) -> Expression:
    """As one operation, whatever it holds."""
    return _expression_of(_trace(jax.jit(function), dtypes), _add_equation)


@contextlib.contextmanager
def apart(dtypes: Iterable[np.dtype]) -> Iterator[None]:
    """A context for tracing that owes nothing to the user's mesh, precision or promotion."""
    with (
        compat.precision_for(dtypes),
        jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ())),
        compat.promoting_freely(),
    ):
        yield


def _trace(function: Callable[..., Sequence[Any]], dtypes: Sequence[np.dtype]) -> Any:
    with apart(dtypes):
        return jax.make_jaxpr(function)(*(jax.core.ShapedArray((), dtype) for dtype in dtypes))


def _dtypes_of(atoms: Iterable[Any]) -> list[np.dtype]:
    return [atom.aval.dtype for atom in atoms]


def _expression_of(program: Any, add: Callable[..., Sequence[int]]) -> Expression:
    builder = Builder()
    inputs = builder.inputs(_dtypes_of(compat.opened(program).invars))
    return builder.finish(inputs, _add_program(builder, program, inputs, add))


def _add_program(
    builder: Builder, program: Any, inputs: Sequence[int], add: Callable[..., Sequence[int]]
) -> list[int]:
    jaxpr = compat.opened(program)
    values = dict(zip(jaxpr.invars, inputs, strict=True))
    constants = dict(zip(jaxpr.constvars, compat.constants(program), strict=True))

    def read(atom: Any) -> int:
        if atom.aval.shape:
            raise NotScalar
        dtype = atom.aval.dtype
        if isinstance(atom, Literal):
            return builder.constant(atom.val, dtype)
        return values[atom] if atom in values else builder.constant(constants[atom], dtype)

    for eqn in jaxpr.eqns:
        results = add(builder, eqn, list(map(read, eqn.invars)))
        values.update(zip(eqn.outvars, results, strict=True))
    return list(map(read, jaxpr.outvars))


def _flatten(builder: Builder, eqn: JaxprEqn, inputs: Sequence[int]) -> Sequence[int]:
    name, _ = compat.name_and_params(eqn)
    if name in ("jit", "eval_jaxpr"):
        return _add_program(builder, next(programs_in(eqn)), inputs, _flatten)
    if name not in _WRAPPERS and any(programs_in(eqn)):
        raise NotScalar
    dtypes = _dtypes_of((*eqn.invars, *eqn.outvars))
    if name in _IDENTITIES or (name == "convert_element_type" and dtypes[0] == dtypes[1]):
        return inputs
    return _add_equation(builder, eqn, inputs)


def _add_equation(builder: Builder, eqn: JaxprEqn, inputs: Sequence[int]) -> Sequence[int]:
    params = dict(eqn.params)
    if eqn.primitive.name == "convert_element_type":
        params.update(weak_type=False, sharding=None)
    dtypes = _dtypes_of(eqn.outvars)
    return builder.apply(eqn.primitive, tuple(params.items()), inputs, dtypes)


def of_equation(eqn: JaxprEqn) -> Expression:
    """What an elementwise equation does to each element."""
    builder = Builder()
    inputs = builder.inputs(_dtypes_of(eqn.invars))
    return builder.finish(inputs, _add_equation(builder, eqn, inputs))
