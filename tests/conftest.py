"""Which platform each test runs on, and which of its cases run. See docs/contributing.md."""

import gc
import os

# As variables, so that the tests' own subprocesses have them too. JAX reads them at its import.
os.environ["JAX_PLATFORM_NAME"] = "cpu"  # the default, though a GPU is still there to ask for
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # pytest's workers share the card

import jax
import pytest
import sampling
from jax.extend.backend import backends

from jaxcomplex._runtime import library

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 4)
gc.set_threshold(100_000)  # tracing makes many objects, and JAX's caches keep them


def device_under_test():
    """The GPU, or the CPU in its place."""
    has_kernels = library.cuda_library is not None and "cuda" in backends()
    return jax.devices("cuda" if has_kernels else "cpu")[0]


@pytest.fixture(autouse=True)
def platform(request):
    marks = {mark.name for mark in request.node.iter_markers()}
    if "device" in marks and "cpu" not in marks and device_under_test().platform != "cpu":
        jax.config.update("jax_default_device", device_under_test())  # for every thread
    yield
    jax.config.update("jax_default_device", None)


@pytest.fixture
def instruction_sets():
    """Each in turn, for the body of a loop."""
    before = library.active_instruction_set()
    yield (library.use_instruction_set(name) for name in library.instruction_sets())
    library.use_instruction_set(before)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every case, and the long hunts")
    parser.addoption("--ops", help="run only the cases about these ops, such as acos,log1p")
    parser.addoption("--programs", help="the random programs' seeds, as first:last, less the last")


def pytest_report_header(config):
    return f"jax {jax.__version__}; tests marked `device` run on {device_under_test().device_kind}"


def pytest_generate_tests(metafunc):
    if "seeds" in metafunc.fixturenames:
        options = metafunc.config.option
        chosen = options.programs or ("0:24" if options.full else "0:1")
        seeds = range(*map(int, chosen.split(":")))
        batches = [seeds[i : i + 12] for i in range(0, len(seeds), 12)]
        metafunc.parametrize("seeds", batches, ids=lambda x: f"{x.start}:{x.stop}")


@pytest.hookimpl(trylast=True)  # so as to sample among the cases that -k and -m leave
def pytest_collection_modifyitems(config, items):
    kept = items
    if config.option.ops:
        kept = sampling.about(config.option.ops.split(","), kept)
    if not config.option.full:
        kept = sampling.sample(kept, named=config.args)
    kept = set(kept)
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]
