import zlib

import jax
import pytest

from jaxcomplex._runtime import library

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 4)


@pytest.fixture
def instruction_sets():
    """Each in turn, for the body of a loop."""
    before = library.active_instruction_set()
    yield (library.use_instruction_set(name) for name in library.instruction_sets())
    library.use_instruction_set(before)


def pytest_addoption(parser):
    parser.addoption(
        "--one-in",
        type=int,
        default=1,
        help="of a test with over 12 cases, run this share; which ones depends on JAX's version",
    )
    parser.addoption(
        "--programs",
        default="0:24",
        help="the seeds of the random programs, as first:last; the last is left out",
    )


def pytest_generate_tests(metafunc):
    if "seeds" in metafunc.fixturenames:
        seeds = range(*map(int, metafunc.config.option.programs.split(":")))
        batches = [seeds[i : i + 12] for i in range(0, len(seeds), 12)]
        metafunc.parametrize("seeds", batches, ids=lambda x: f"{x.start}:{x.stop}")


def pytest_collection_modifyitems(config, items):
    cases = {}
    for item in items:
        cases.setdefault(item.nodeid.partition("[")[0], []).append(item)
    left_out = set()
    for group in cases.values():
        group.sort(key=lambda item: zlib.crc32(f"{jax.__version__} {item.name}".encode()))
        left_out.update(group[max(12, len(group) // config.option.one_in) :])
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]
