"""Rewrites the tables of docs/ops.md: `python tools/op_docs.py`."""

import functools
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from op_table import OPS  # noqa: E402
from special_table import ALL_OPS  # noqa: E402

from jaxcomplex import _ops, special  # noqa: E402

PAGE = ROOT / "docs/ops.md"
KINDS = {"c": "complex", "r": "real", "i": "int32", "b": "int32"}


@functools.cache
def worst_errors() -> dict[tuple[str, str], str]:
    """By name and dtype, from the kernels' comments. Brackets after a name hold an order."""
    text = "".join(path.read_text() for path in ROOT.glob("xla_kernels/math/**/*.h"))
    lines = re.findall(r"// Worst of ([\w ]+?)(?:\[-?\d+\])? in (\w+): (\S+) at", text)
    return {(name, dtype): error for name, dtype, error in lines}


def errors_of(name: str, function: Callable[..., Any]) -> str:
    errors = [worst_errors().get((name, dtype)) for dtype in ("complex64", "complex128")]
    if all(errors):
        return ", ".join(errors)
    if "ULP" in inspect.getdoc(function):
        sys.exit(f'{name} lacks the "Worst of" lines that the accuracy tools print with --where.')
    return "exact"


def call(name: str, function: Callable[..., Any]) -> str:
    arguments = [
        x.name if x.default is x.empty else f"{x.name}={x.default}"
        for x in inspect.signature(function).parameters.values()
        if x.name != "where"
    ]
    return f"`{name}`" if arguments == ["z"] else f"`{name}({', '.join(arguments)})`"


def function_rows(home: ModuleType) -> Iterator[str]:
    """A row for each function with its aliases, and one for each further kernel that it calls."""
    names_of = defaultdict(list)
    for name in sorted(home.__all__):
        names_of[getattr(home, name)].append(name)
    for function in sorted(names_of, key=lambda f: f.__name__):
        name = function.__name__
        labels = [call(name, function), *(f"`{x}`" for x in names_of[function] if x != name)]
        yield f"| {', '.join(labels)} | {errors_of(name, function)} |"
        for op in OPS:
            if op.public is function and op.kernel != name:
                yield f"| `{name}`, by the kernel `{op}` | {errors_of(op.kernel, function)} |"
        if (f"Re {name}", "complex64") in worst_errors():
            yield f"| `{name}`, its real part alone | {errors_of(f'Re {name}', function)} |"


def kernel_rows() -> list[str]:
    alike = defaultdict(list)
    for op in ALL_OPS:
        kernel = op.definition.kernel
        kinds = (", ".join(KINDS[k] for k in each) for each in (kernel.operands, kernel.values))
        alike[" | ".join([*kinds, str(kernel.slopes)])].append(f"`{op}`")
    return [f"| {' '.join(names)} | {signature} |" for signature, names in alike.items()]


def rewritten_page() -> str:
    """The page, with new rows in the table under each of these headings."""
    tables = {
        "Elementwise functions": function_rows(_ops),
        "Special functions": function_rows(special),
        "Kernels": kernel_rows(),
    }
    text = PAGE.read_text()
    for heading, rows in tables.items():
        table = re.search(rf"^## {heading}\n(?:.*\n)*?\|---.*\n((?:\|.*\n)*)", text, re.M)
        text = text[: table.start(1)] + "".join(f"{row}\n" for row in rows) + text[table.end(1) :]
    return text


if __name__ == "__main__":
    PAGE.write_text(rewritten_page())
