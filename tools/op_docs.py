"""Rewrites the tables of ops in docs/api.md and docs/export.md: `python tools/op_docs.py`."""

import inspect
import re
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from special_table import ALL_OPS  # noqa: E402

from jaxcomplex import _ops  # noqa: E402

KINDS = {"c": "complex", "r": "real", "i": "int32", "b": "int32"}


def families() -> list[str]:
    rows = ["| Family | Functions |", "|---|---|"]
    for name, family in sorted(vars(_ops).items()):
        if (
            inspect.ismodule(family)
            and family.__name__.startswith("jaxcomplex")
            and hasattr(family, "__all__")
        ):
            rows.append(f"| {name} | {', '.join(call(family, op) for op in family.__all__)} |")
    return rows


def call(family: object, name: str) -> str:
    parameters = inspect.signature(getattr(family, name)).parameters
    return f"`{name}`" if list(parameters) == ["z"] else f"`{name}({', '.join(parameters)})`"


def custom_calls() -> list[str]:
    alike = defaultdict(list)
    for op in ALL_OPS:
        kernel = op.definition.kernel
        kinds = (", ".join(KINDS[k] for k in each) for each in (kernel.operands, kernel.values))
        alike[" | ".join([*kinds, str(kernel.slopes)])].append(f"`{op}`")
    rows = [f"| {' '.join(names)} | {signature} |" for signature, names in alike.items()]
    return ["| `<op>` | Operands | Values | Slopes |", "|---|---|---|---|", *rows]


def rewritten_pages() -> dict[Path, str]:
    tables = {ROOT / "docs/api.md": families(), ROOT / "docs/export.md": custom_calls()}
    return {
        page: re.sub(
            re.escape(rows[0]) + r"\n(\|.*\n)+", "\n".join(rows) + "\n", page.read_text(), count=1
        )
        for page, rows in tables.items()
    }


if __name__ == "__main__":
    for page, text in rewritten_pages().items():
        page.write_text(text)
