"""The "Worst of" lines in the kernels' comments. tests/native/kernel_test.cc checks "Bits of"."""

import functools
import re
import runpy
from pathlib import Path

import arb
import numpy as np
import pytest
from bessel_table import BESSEL, RICCATI
from op_table import DTYPES, OPS
from reference import value_errors
from special_table import PUBLIC_SPECIAL

ROOT = Path(__file__).parent.parent
SPECIAL_NAMES = [*map(str, PUBLIC_SPECIAL), "Re wofz", *BESSEL, *RICCATI]


@functools.cache
def headers():
    text = "".join(path.read_text() for path in ROOT.glob("xla_kernels/math/**/*.h"))
    return text.replace("\n//     ", " ")


@functools.cache
def special_hunts():
    arb.flint()  # skips the test where the tool cannot be imported
    return runpy.run_path(str(ROOT / "tools/special_accuracy.py"))["HUNTS"]


def stated_worst(name, dtype):
    """The name with any parameter in brackets, the error, and a column for each operand."""
    pattern = rf"// Worst of ({name}(?:\[-?\d+\])?) in {dtype.__name__}: (\S+) at (.*)"
    lines = re.findall(pattern, headers())
    assert len(lines) == 1, "one line is needed, which the accuracy tools print with --where"
    label, error, point = lines[0]
    return label, error, [np.array([complex(x)], dtype) for x in point.split(", ")]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", [op for op in OPS if op.bound.ulps], ids=str)
def test_a_kernel_s_comment_gives_an_input_that_shows_its_worst_error(op, dtype):
    _, stated, columns = stated_worst(op, dtype)
    (error,) = value_errors(op, *(x.real if op.real_inputs else x for x in columns))
    assert f"{error:.2f}" == stated


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", SPECIAL_NAMES)
def test_a_special_function_s_comment_does_too(name, dtype):
    label, stated, columns = stated_worst(name, dtype)
    hunt = next(hunt for hunt in special_hunts() if label in hunt.values)
    likes = hunt.operands(dtype, 1, 0)
    columns = [x if np.iscomplexobj(y) else x.real for x, y in zip(columns, likes, strict=True)]
    (error,) = dict(zip(hunt.values, hunt.errors(*columns), strict=False))[label]
    assert f"{error:.2f}" == stated
