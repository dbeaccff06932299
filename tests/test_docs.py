"""Runs the examples of the README, the docs and the docstrings, as a user would: without x64."""

import inspect
import re
import runpy
from pathlib import Path

import pytest
from op_table import OPS
from special_table import ALL_OPS, PUBLIC_SPECIAL
from subprocesses import run_python

import jaxcomplex as jc

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RECIPES = ROOT / "docs/libraries.md"  # test_upgrade_libraries.py runs these
PUBLIC = [name for name in jc.__all__ if callable(getattr(jc, name))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


def run_with_promises(code, **options):
    """Each `print(...)  # -> text` must run, and print just that."""
    checked, count = re.subn(
        r"^print\((.*)\)  # -> (.*)$", lambda m: f"_promise({m[2]!r}, {m[1]})", code, flags=re.M
    )
    assert count == code.count("# ->")
    promise = """
def _promise(text, *values):
    printed = " ".join(map(str, values))
    assert printed == text, f"printed {printed}, promised {text}"
"""
    return run_python(promise + checked, **options)


@pytest.mark.parametrize(
    "page", [x for x in PAGES if python_blocks(x) and x != RECIPES], ids=lambda p: p.name
)
def test_page_runs_and_prints_what_it_says(page):
    run_with_promises("\n".join(python_blocks(page)))


def test_outputs_in_the_wrong_order_are_noticed():
    output = run_with_promises("print(2j)  # -> 3j\nprint(3j)  # -> 2j", succeeds=False)
    assert "printed 2j, promised 3j" in output


@pytest.mark.long
def test_docstring_examples():
    run_python("""
        import doctest, inspect, jax, jax.numpy as jnp, numpy as np, jaxcomplex as jc
        from jaxcomplex.testing import gradcheck
        runner, names = doctest.DocTestRunner(), dict(jax=jax, jnp=jnp, np=np, jc=jc)
        homes = jc, jc.linalg, jc.special
        public = [getattr(home, name) for home in homes for name in home.__all__]
        for item in {gradcheck, *filter(callable, public)}:
            text = inspect.getdoc(item)
            test = doctest.DocTestParser().get_doctest(text, dict(names), item.__name__, "", 0)
            assert test.examples, f"{item.__name__} has no example"
            runner.run(test)
        assert not runner.failures
    """)


@pytest.mark.parametrize("op", OPS + PUBLIC_SPECIAL, ids=str)
def test_docstring_states_the_cut_and_the_bound(op):
    text = " ".join(inspect.getdoc(op.public).split())
    stated = rf"(Cut|No cut).* {op.bound.ulps} ULP" if op.bound.ulps else "Exact"
    assert re.search(stated, text)


def test_the_tables_of_ops_are_up_to_date():
    page = runpy.run_path(str(ROOT / "tools/op_docs.py"))["rewritten_page"]()
    assert (ROOT / "docs/ops.md").read_text() == page, "run python tools/op_docs.py"
    assert all(f"`{op}`" in page.partition("## Kernels")[2] for op in ALL_OPS)


def test_the_reference_lists_every_public_name():
    functions = (ROOT / "docs/ops.md").read_text().partition("## Kernels")[0]
    pages = (ROOT / "docs/api.md").read_text() + functions
    names = PUBLIC + jc.special.__all__ + jc.linalg.__all__
    assert [name for name in names if not re.search(rf"`{name}[`(]", pages)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_worked_example_is_the_kernel_s_own_code():
    (code,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/writing-a-kernel.md").read_text(), re.S)
    assert code in (ROOT / "xla_kernels/math/complex/roots.h").read_text()
