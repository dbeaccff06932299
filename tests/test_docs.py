"""Runs the examples of the README, the docs and the docstrings, as a user would: without x64."""

import inspect
import re
from pathlib import Path

import pytest
from op_table import OPS
from subprocesses import run_python

import jaxcomplex as jc

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PUBLIC = [name for name in jc.__all__ if callable(getattr(jc, name))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page)], ids=lambda p: p.name
)
def test_page_runs_and_prints_what_it_says(page):
    code = "\n".join(python_blocks(page))
    printed = run_python(code)
    for promised in re.findall(r"^print\(.*\)  # -> (.*)$", code, re.MULTILINE):
        assert promised in printed.splitlines()


def test_docstring_examples():
    run_python("""
        import doctest, inspect, jax, jax.numpy as jnp, numpy as np, jaxcomplex as jc
        from jaxcomplex.testing import gradcheck
        runner, names = doctest.DocTestRunner(), dict(jax=jax, jnp=jnp, np=np, jc=jc)
        for item in {gradcheck, *filter(callable, (getattr(jc, name) for name in jc.__all__))}:
            text = inspect.getdoc(item)
            test = doctest.DocTestParser().get_doctest(text, dict(names), item.__name__, "", 0)
            assert test.examples, f"{item.__name__} has no example"
            runner.run(test)
        assert not runner.failures
    """)


@pytest.mark.parametrize("op", OPS, ids=str)
def test_docstring_states_the_cut_and_the_bound(op):
    text = " ".join(inspect.getdoc(op.function).split())
    assert op.name == "complex" or re.search(r"(Cut|No cut).* [12] ULP", text)


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in PUBLIC if not re.search(rf"`{name}[`(]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
