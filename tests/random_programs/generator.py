"""Writes a random program as Python source."""

import itertools
import math
import random
import re
import textwrap
import warnings
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import jaxcomplex as jc
from jaxcomplex._programs.steps import programs_in
from jaxcomplex._runtime.compat import enable_x64, opened

from . import expressions


class Sizes(NamedTuple):
    lengths: list
    long: list  # beside a very short one
    most_elements: int
    left_out: tuple = ()  # of the families


# Their products lie on both sides of every size at which a rewrite or a lowering changes.
SMALL = Sizes(
    [1, 2, 3, 3, 4, 9, 10, 16, 17, 50, 63, 64, 99, 101, 127, 130, 130, 256, 270, 520],
    [2047, 2049, 4096, 17_000, 66_000],
    300_000,
)
# To time. Most of the matrices and scans are tiny at any size, and have their own benchmarks.
LARGE = Sizes(
    [12, 64, 200, 256, 500, 1000, 1024, 2000], [30_000, 200_000], 2_500_000, ("MATRICES", "SCANS")
)

_FAMILIES = {
    "FUNCTIONS": 5,
    "REAL_FUNCTIONS": 2,
    "ARITHMETIC": 6,
    "PATTERNS": 4,
    "SHAPES": 4,
    "PAIRS": 3,
    "MATRICES": 0.7,
    "SCANS": 0.7,
    "CALLS": 1,
    "LOOPS": 0.5,
    "RULES": 0.3,
    "VMAP": 1,
}
_KINDS = {"a": "cfi", "b": "cfi", "z": "c", "w": "c", "x": "f", "y": "f", "i": "i"}


class Program(NamedTuple):
    source: str  # it defines `program`, which returns a list of arrays
    types: list  # of its arguments
    is_double: bool
    has_x64: bool

    def function(self, **modules):
        names = _namespace(**modules)
        exec(self.source, names)
        return names["program"]


def _namespace(**modules):
    names = {"jax": jax, "jnp": jnp, "np": np, "lax": lax, "jc": jc, **modules}
    exec(expressions.PRELUDE, names)
    return names


def generate(seed, sizes=SMALL):
    rng = random.Random(seed)
    is_double = rng.random() < 0.4
    has_x64 = is_double or rng.random() < 0.3
    n, m, k = rng.choice(sizes.lengths), rng.choice(sizes.lengths), rng.choice([1, 2, 3, 3, 9, 10])
    if (chance := rng.random()) < 0.1:
        n, m = rng.choice(sizes.long), rng.choice([1, 2, 3])
    elif chance < 0.12:
        n = 0
    shapes = [(n,), (n,), (m,), (n, m), (n, k), (m, k), (n, 1), ()]
    complex_, real = ("complex128", "float64") if is_double else ("complex64", "float32")
    dtypes = [complex_, real, rng.choice([complex_, real]), rng.choice([complex_, real, "int32"])]
    first = rng.choice(shapes[:5])
    types = [
        jax.ShapeDtypeStruct(first if i == 0 or rng.random() < 0.3 else rng.choice(shapes), dtype)
        for i, dtype in enumerate(dtypes)
    ]
    if rng.random() < 0.3:  # a Python number
        dtype = rng.choice(["complex128", "float64"] if has_x64 else [complex_, real])
        types.append(jax.ShapeDtypeStruct((), dtype, weak_type=True))
    with enable_x64(has_x64), warnings.catch_warnings(action="error"):
        source = _Writer(rng, sizes).function("program", types, rng.randint(3, 10), depth=0)
    return Program(source, types, is_double, has_x64)


class _Writer:
    def __init__(self, rng, sizes):
        self.most_elements = sizes.most_elements
        self.families = {name: x for name, x in _FAMILIES.items() if name not in sizes.left_out}
        self.rng, self.numbers, self.names = rng, itertools.count(), _namespace()

    def function(self, name, types, length, depth):
        scope = {f"v{next(self.numbers)}": x for x in types}
        header, lines, unused = f"def {name}({', '.join(scope)}):\n", [], []
        for _ in range(40 * length):
            if len(lines) < length and (statement := self.statement(scope, depth)):
                text, result = statement
                unused = [x for x in unused if not re.search(rf"\b{x}\b", text)]
                unused.append(variable := f"v{next(self.numbers)}")
                lines.append(text.replace("RESULT", variable))
                scope[variable] = result
        returned = list(scope)[-1] if depth else f"[{', '.join(unused[-4:])}]"
        return header + textwrap.indent("".join(lines) + f"return {returned}\n", "    ")

    def statement(self, scope, depth):
        """Its source and its result's type, or None if what was drawn does not fit."""
        [family] = self.rng.choices(list(self.families), list(self.families.values()))
        template = (
            self.vmap() if family == "VMAP" else self.rng.choice(getattr(expressions, family))
        )
        fields = self.fields(template, scope)
        if fields is None or ("{f}" in template and depth == 2):
            return None
        helper = ""
        if "{f}" in template:
            axes = (
                (0, None) if family == "LOOPS" else self.axes if family == "VMAP" else (None,) * 2
            )
            types = [_sliced(scope[fields[x]], axis) for x, axis in zip("ab", axes, strict=True)]
            if any(x is None for x in types):
                return None
            fields["f"] = f"f{next(self.numbers)}"
            helper = self.function(fields["f"], types, self.rng.randint(1, 4), depth + 1)
        text = f"{helper}RESULT = {template.format(**fields)}\n"
        read = {name: scope[name] for name in fields.values() if name in scope}
        result = self.type_of(text, read)
        return None if result is None else (text, result)

    def vmap(self):
        self.axes = self.rng.choice([(0, 0), (0, None), (None, 0), (-1, None), (1, 0), (0, -1)])
        return f"jax.vmap({{f}}, {self.axes}, {self.rng.choice([0, 0, -1])})({{a}}, {{b}})"

    def fields(self, template, scope):
        rng, fields = self.rng, {}
        for field in dict.fromkeys(re.findall(r"\{(\w)\}", template)):
            if field in _KINDS:
                fitting = [name for name, x in scope.items() if x.dtype.kind in _KINDS[field]]
                if not fitting:
                    return None
                # Mostly the newest, which makes chains.
                fields[field] = fitting[-1] if rng.random() < 0.55 else rng.choice(fitting)
        if "{v}" in template:
            fields["v"] = "v0"
        if any(name not in scope for name in fields.values()):
            return None
        if not (rank := scope[next(iter(fields.values()))].ndim) and "{axis}" in template:
            return None
        return fields | {
            "s": rng.choice(expressions.SCALARS),
            "r": rng.choice(expressions.REAL_SCALARS),
            "cut": rng.choice(expressions.CUTS),
            "axis": rng.randrange(rank or 1),
        }

    def type_of(self, text, read):
        def run(arrays):
            exec(text, names := self.names | arrays)
            return names["RESULT"]

        try:
            traced = jax.make_jaxpr(run)(read)
        except (TypeError, ValueError, IndexError, ZeroDivisionError, np.exceptions.ComplexWarning):
            return None
        [result] = traced.out_avals
        if _largest_work(traced) > self.most_elements or result.ndim > 4 or result.dtype == bool:
            return None
        return jax.ShapeDtypeStruct(result.shape, result.dtype, weak_type=result.weak_type)


def _largest_work(program):
    """The most elements that any equation makes, in all its rounds. A round counts for many."""
    sizes = [3000]
    for eqn in opened(program).eqns:
        sizes += [math.prod(x.aval.shape) for x in eqn.outvars]
        sizes += [_largest_work(inner) * eqn.params.get("length", 1) for inner in programs_in(eqn)]
    return max(sizes)


def _sliced(array, axis):
    if axis is None:
        return array
    if not -array.ndim <= axis < array.ndim:
        return None
    shape = tuple(n for i, n in enumerate(array.shape) if i != axis % array.ndim)
    return jax.ShapeDtypeStruct(shape, array.dtype, weak_type=array.weak_type)
