"""Runs random programs as they are, upgraded, installed and both, and compares the results."""

import contextlib
import random
import re

import jax
import jax.numpy as jnp
import numpy as np
from fusion_cases import calling_at_any_size

import jaxcomplex as jc
from jaxcomplex._runtime.compat import enable_x64

from . import generator, inputs, oracle

# Each transformation takes and gives a function that returns its values, and then any derivatives.


def _is_inexact(x):
    return jnp.issubdtype(x.dtype, jnp.inexact)


def _with_arguments(f, arguments):
    """As a function of the inexact arguments alone, and those."""
    moving = {i: x for i, x in enumerate(map(jnp.asarray, arguments)) if _is_inexact(x)}
    return lambda moved: f(*(moved.get(i, x) for i, x in enumerate(arguments))), moving


def grad(f):
    def gradient(*arguments):
        def loss(moved):
            values, derivatives = function(moved)
            terms = filter(_is_inexact, derivatives or values)
            return sum(((x.real + 0.5 * x.imag + 1) ** 2).sum() for x in terms) + 0.0, values

        function, moving = _with_arguments(f, arguments)
        derivatives, values = jax.grad(loss, has_aux=True)(moving)
        return values, list(derivatives.values())

    return gradient


def jvp(f):
    def tangent(*arguments):
        function, moving = _with_arguments(f, arguments)
        directions = {i: jnp.full_like(x, 0.75) for i, x in moving.items()}
        (values, _), (first, second) = jax.jvp(function, [moving], [directions])
        return values, list(filter(_is_inexact, second or first))

    return tangent


def vmap(f):
    def mapped(first, second, *rest):
        stacks = jnp.stack([first, -first], -1), jnp.stack([second, second])
        return jax.vmap(lambda x, y: f(x, y, *rest), (-1, 0))(*stacks)

    return mapped


TRANSFORMS = [
    *[[]] * 5,
    *[[grad]] * 3,
    *([jvp], [vmap], [vmap, grad], [grad, vmap], [grad, grad], [grad, jvp], [jvp, grad]),
]
OPTIONS = [*[{}] * 7, {"exclude": "fuse"}, {"exclude": "fuse"}, {"ops": "all"}]
_NOISY_RUNS = 0, 2, 16
_WIDE = {"c": complex, "f": float, "i": int}


class Case:
    def __init__(self, seed):
        rng = random.Random(f"case {seed}")
        self.seed, self.program = seed, generator.generate(seed)
        self.transforms, self.options = rng.choice(TRANSFORMS), rng.choice(OPTIONS)
        self.divides_by_itself = "v0 / v0" in self.program.source
        if "ops" in self.options and self.divides_by_itself:
            self.options = {}  # jc.divide gives that zero the sign of the exact formula, not XLA's
        self.fuses_any_size = rng.random() < 0.3
        self.is_eager = rng.random() < 0.1 and len(self.transforms) < 2
        self.arguments = [inputs.arguments(self.program.types, x, seed) for x in inputs.KINDS]
        self.epsilon = np.finfo(np.float64 if self.program.is_double else np.float32).eps.item()
        self.failures, self.results = [], {}
        while True:
            try:
                self.lowered_oracle, self.oracles = self.lower_oracle(), {}
                self.plain = self.run(lambda f: f)
                break
            except (TypeError, ValueError, NotImplementedError, AssertionError):
                # JAX has no reverse mode for `while_loop`, say.
                if not self.transforms:
                    raise
                self.transforms = self.transforms[:-1]

    def transformed(self, program):
        def f(*arguments):
            return program(*arguments), []

        for transform in self.transforms:
            f = transform(f)
        return f

    def run(self, rewrite):
        """The results for each kind of input."""
        with enable_x64(self.program.has_x64), contextlib.ExitStack() as patches:
            if self.fuses_any_size:
                patches.enter_context(calling_at_any_size())
            f = self.transformed(rewrite(self.program.function()))
            if self.is_eager:
                return [f(*map(jnp.asarray, x)) for x in self.arguments]
            lowered = jax.jit(f).lower(*self.arguments[0])
            # Compiling takes most of the time, and `install` often changes nothing more.
            key = lowered.as_text(), str(lowered.out_info)
            if key not in self.results:
                compiled = lowered.compile()
                self.results[key] = [jax.block_until_ready(compiled(*x)) for x in self.arguments]
            return self.results[key]

    def lower_oracle(self):
        f = jax.jit(
            self.transformed(self.program.function(**oracle.modules("ops" in self.options)))
        )
        with enable_x64(True):
            return f.lower(*_widened(self.arguments[0]))

    def truth(self, kind, simplifies=True, **mode):
        """The oracle's results, as a list of arrays."""
        if simplifies not in self.oracles:
            options = {} if simplifies else {"xla_disable_hlo_passes": "algsimp"}
            options |= {"xla_backend_optimization_level": 0}  # which compiles faster
            self.oracles[simplifies] = self.lowered_oracle.compile(options)
        key = kind, simplifies, *mode.items()
        if key not in self.results:
            oracle.set_mode(self.epsilon, **mode)
            arguments = map(oracle.with_noise, _widened(self.arguments[kind]))
            with enable_x64(True):
                results = self.oracles[simplifies](*arguments)
            self.results[key] = list(map(np.asarray, jax.tree.leaves(results)))
        return self.results[key]

    def check(self, way, rewrite):
        try:
            every = self.run(rewrite)
        except Exception as error:
            return self.failures.append(f"{way}: raises {error!r}")
        for kind, (ours, plain) in enumerate(zip(every, self.plain, strict=True)):
            types = list(map(_types, (ours, plain)))
            if types[0] != types[1]:
                return self.failures.append(f"{way}: types {types[0]} for {types[1]}")
            # Each further run with noise can only excuse more, so most results need none.
            if all(fault := self.fault(kind, ours, runs) for runs in _NOISY_RUNS):
                return self.failures.append(f"{way}, inputs {inputs.KINDS[kind]}, {fault}")

    def fault(self, kind, results, noisy_runs):
        """What is wrong with the results, in words, or None."""
        truths = [self.truth(kind, corrects=False), self.truth(kind)]
        truths += [self.truth(kind, noise=n + 1) for n in range(noisy_runs)]
        if noisy_runs == _NOISY_RUNS[-1]:
            # XLA's algebra changes some zeros and NaNs, and a region may follow IEEE 754 instead.
            truths.append(self.truth(kind, simplifies=False))
            if not self.divides_by_itself:  # whether equal terms cancel depends on their order
                truths += [self.truth(kind, noise=n + 1, by_place=True) for n in range(8)]
        # Our products and jc.divide may spare the NaN of 0 × inf, and give an infinity or a zero.
        spares_nans = inputs.KINDS[kind] == "not finite" and (
            "ops" in self.options or re.search("@|dot|einsum", self.program.source)
        )
        largest = 1
        leaves = (list(map(np.asarray, jax.tree.leaves(x))) for x in (results, self.plain[kind]))
        for i, (ours, plain, *others) in enumerate(zip(*leaves, *truths, strict=True)):
            # A derivative may be finite where JAX's is not, and its zeros pick no side of a cut.
            is_value = i < len(results[0])
            is_strict, scale = is_value and not spares_nans, 1 if is_value else largest
            is_wrong = _wrong_elements(ours, plain, others, self.epsilon, scale, is_strict)
            if is_value:  # the loss makes cotangents of the values' size, whose terms may cancel
                largest = max(largest, abs(others[1][np.isfinite(others[1])]).max(initial=0))
            if self.divides_by_itself:  # where XLA divides, that is not always exactly 1
                is_wrong &= (
                    ~np.isclose(ours, plain, 100 * self.epsilon, 100 * self.epsilon) & is_value
                )
            if is_wrong.any():
                at = tuple(map(int, np.argwhere(is_wrong)[0]))
                return (
                    f"result {i}: {is_wrong.sum()} of {ours.size} wrong. At {at} it is {ours[at]} "
                    f"for {others[1][at]}, and JAX gives {plain[at]}"
                )
        return None

    def __str__(self):
        names = [transform.__name__ for transform in self.transforms]
        return "\n".join(
            [
                f"Seed {self.seed}, options {self.options}, inside {names} from the innermost on",
                f"x64 {self.program.has_x64}, eager {self.is_eager}, "
                f"regions at any size {self.fuses_any_size}",
                ", ".join(jax.typeof(x).str_short() for x in self.arguments[0]),
                self.program.source,
                *self.failures,
            ]
        )


def _types(results):
    """Whether a derivative is weak depends on how JAX happens to write each rule."""
    values, derivatives = results
    return list(map(jax.typeof, values)), [(x.shape, x.dtype) for x in derivatives]


def _widened(arguments):
    return [np.asarray(x, _WIDE[np.asarray(x).dtype.kind]) for x in arguments]


@np.errstate(all="ignore")
def _wrong_elements(ours, plain, truths, epsilon, scale, is_strict):
    """The runs with noise show how well conditioned an element is. JAX's distance from its own
    result in double precision shows how much rounding to expect. A strict comparison also
    takes in the signs of zeros, and which elements are not finite."""
    uncorrected, truth, *noisy = truths
    ours, plain = ours.astype(truth.dtype), plain.astype(truth.dtype)
    spread = abs(plain - uncorrected) + np.max(abs(np.array([truth, *noisy]) - truth), 0)
    is_judged = np.isfinite(spread) & (abs(truth) < 1e30)
    typical = [np.median(x[is_judged]) if is_judged.any() else 0 for x in (spread, abs(truth))]
    is_judged &= spread < (abs(truth) + typical[1] + 1) / 100
    tolerance = 30 * (spread + typical[0]) + 200 * epsilon * (abs(truth) + typical[1] + scale)
    is_wrong = is_judged & ~(abs(ours - truth) <= tolerance)
    if not is_strict:
        return is_wrong
    is_wrong |= np.isfinite(ours) & ~np.any(np.isfinite([plain, *truths]), 0)
    for part in (np.real, np.imag):
        parts = part(np.array([ours, truth, *noisy]))
        signs = np.signbit(parts)
        is_zero = is_judged & np.all(parts == 0, 0) & np.all(signs[1:] == signs[1], 0)
        is_zero &= np.signbit(part(plain)) == np.signbit(part(uncorrected))  # else XLA's algebra
        is_wrong |= is_zero & (signs[0] != signs[1])
    return is_wrong


def failures_among(seeds):
    """A report for each program that fails. `install` clears JAX's caches, so it is called once."""
    cases = list(map(Case, seeds))
    for case in cases:
        case.check("upgraded", jc.upgrade(**case.options))
    try:
        for options in ({}, {"ops": "all"}):
            for case in (x for x in cases if ("ops" in x.options) == bool(options)):
                jc.install(**options)
                case.check("installed", lambda f: f)
                case.check("both", jc.upgrade(**case.options))
    finally:
        jc.uninstall()
    return [str(case) for case in cases if case.failures]
