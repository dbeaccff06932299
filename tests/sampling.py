"""Chooses among the cases of parametrised tests."""

import zlib

import jax


def _parameters(case):
    return case.callspec.params if hasattr(case, "callspec") else {}


def about(names, cases):
    """The cases that have one of these ops as a parameter: its name, its row or its function."""

    def name_of(value):
        return value if isinstance(value, str) else getattr(value, "name", None)

    def is_wanted(value):
        return name_of(value) in names or getattr(value, "__name__", None) in names

    return [case for case in cases if any(map(is_wanted, _parameters(case).values()))]


def sample(cases, named):
    """One case of each test that is not `long`, and any that is `named` on the command line.

    A test that is marked `each("op")` also gets one for each value of that parameter. The choice
    differs from test to test, and with JAX's version, but never from run to run.
    """
    seen, kept, names = set(), [], {argument.partition("::")[2] for argument in named}
    for case in sorted(cases, key=lambda x: zlib.crc32(f"{jax.__version__} {x.name}".encode())):
        test = case.nodeid.partition("[")[0]
        parameters = [name for mark in case.iter_markers("each") for name in mark.args]
        covered = {test, *((test, name, id(_parameters(case)[name])) for name in parameters)}
        if case.get_closest_marker("long") and test.partition("::")[2] not in names:
            covered = set()
        if covered - seen or case.name in names:
            kept.append(case)
        seen |= covered
    return kept
