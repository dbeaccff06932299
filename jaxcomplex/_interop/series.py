"""Rules for `jax.experimental.jet`, which carries Taylor series through a program.

A rule takes the operands and a list of terms for each, and returns the same for its results. Term k
is the coefficient of t^(k + 1).
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.experimental import jet
from jax.extend.core import Primitive

from jaxcomplex._elementwise.op import OP_OF, Evaluation, Op
from jaxcomplex._elementwise.wide_rule import derivative_p, unguarded_product
from jaxcomplex._fusion.sum_start import plus_zero_p
from jaxcomplex._programs.steps import evaluate
from jaxcomplex._programs.two_versions import bind_versions, two_versions_p
from jaxcomplex._runtime.compat import in_own_settings
from jaxcomplex._runtime.float_checks import probe_p
from jaxcomplex._runtime.kernels import REAL
from jaxcomplex._runtime.plain import PLAIN_FORMS, plain_jax, without_plain_form
from jaxcomplex._upgrade.signs import SIGNED

_Terms = Sequence[Sequence[Any]]


def _through(function: Any, operands: Sequence[Any], terms: _Terms, **params: Any) -> Any:
    """The series of a function that computes the same as the primitive."""
    return jet.jet(
        lambda *arrays: jax.tree.leaves(function(*arrays, **params)),
        tuple(operands),
        tuple(map(list, terms)),
        factorial_scaled=False,
    )


def _of_op(op: Op, operands: Sequence[Any], terms: _Terms, slopes: Sequence[int] = ()) -> Any:
    """Starts from the kernel's values, so that the series is on the same side of a cut."""
    if op.is_parameter(REAL) and REAL in op.kernel.operands:  # jet hides whether it is constant
        without_plain_form(op.name)()
    at = op.at(*operands)
    if op.for_series:
        _, series = _through(functools.partial(op.for_series, len(terms[0])), operands, terms)
    else:
        try:
            series = _integrated(op, at, terms)
        except (KeyError, TypeError) as error:  # JAX has no rule, or none for complex numbers
            raise NotImplementedError(
                f"jet cannot follow the derivative of jaxcomplex.{op.name}. Nest jax.jvp instead."
            ) from error
    wanted = [*range(len(at.values)), *(len(at.values) + i for i in slopes)]
    return [[*at.values, *at.slopes][i] for i in wanted], [series[i] for i in wanted]


def _integrated(op: Op, at: Evaluation, terms: _Terms) -> list[list[Any]]:
    """An op's derivative rule gives the rates of its results from those results. So their series up
    to one order give the rates' up to that order, which is the results' up to the next."""
    series: list[list[Any]] = [[] for _ in (*at.values, *at.slopes)]
    speeds = [[term * (k + 1) for k, term in enumerate(own)] for own in terms]

    def rates(*arrays: Any) -> list[Any]:
        rest = iter(arrays)
        moved = Evaluation(*(tuple(itertools.islice(rest, len(part))) for part in at))
        return op.changes(moved, list(rest))

    start = [*at.flat(), *(speed[0] for speed in speeds)]
    for k in range(len(terms[0])):
        so_far = [*(x[:k] for x in terms), *series, *(x[1 : k + 1] for x in speeds)]
        newest = [x[-1] for x in _through(rates, start, so_far)[1]] if k else rates(*start)
        series = [[*own, rate / (k + 1)] for own, rate in zip(series, newest, strict=True)]
    return series


def _of_both_versions(operands: Sequence[Any], terms: _Terms, on_cpu: Any, elsewhere: Any) -> Any:
    count, order = len(operands), len(terms[0])

    def flat(function: Any) -> Callable[..., list[Any]]:
        def series(*arrays: Any) -> list[Any]:
            grouped = [arrays[count + i * order :][:order] for i in range(count)]
            return jax.tree.leaves(_through(function, arrays[:count], grouped))

        return series

    versions = flat(functools.partial(evaluate, on_cpu)), flat(elsewhere)
    outputs = bind_versions(*versions, jax.tree.leaves([operands, terms]))
    count = len(on_cpu.out_avals)
    return outputs[:count], [outputs[count + i * order :][:order] for i in range(count)]


def _of_signed(original: Primitive, operands: Sequence[Any], terms: _Terms, **params: Any) -> Any:
    with plain_jax():
        _, series = _through(original.bind, operands, terms, **params)
    return [SIGNED[original].bind(*operands, **params)], series


def _register(primitive: Primitive, rule: Callable[..., Any]) -> None:
    """`rule` gives lists, however many results the primitive has."""

    def registered(operands: Sequence[Any], terms: _Terms, **params: Any) -> Any:
        results, series = rule(list(map(jax.numpy.asarray, operands)), terms, **params)
        return (results, series) if primitive.multiple_results else (results[0], series[0])

    jet.jet_rules[primitive] = in_own_settings(registered)


for _primitive, _form in PLAIN_FORMS.items():
    _register(_primitive, functools.partial(_through, _form))
for _primitive, _op in OP_OF.items():
    _register(_primitive, functools.partial(_of_op, _op))
for _original, _primitive in SIGNED.items():
    _register(_primitive, functools.partial(_of_signed, _original))
_register(derivative_p, functools.partial(_through, unguarded_product))
_register(two_versions_p, _of_both_versions)
_register(plus_zero_p, lambda operands, terms: ([plus_zero_p.bind(*operands)], terms))
jet.defzero(probe_p)
