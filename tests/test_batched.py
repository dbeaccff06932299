"""The engine for batched jobs, on a job with two operands, two results and an option."""

import ctypes
import functools

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec
from jax.test_util import check_grads
from native_build import FLAGS, build_library
from numpy.testing import assert_allclose, assert_array_equal
from op_table import DTYPES

from jaxcomplex._batched.job import Job
from jaxcomplex._runtime import library
from jaxcomplex._runtime.targets import read_targets


def plain(a, x, options=0):
    product = (a * x[..., None, :]).sum(-1)
    return [product.conj() if options else product, jnp.broadcast_to(x.sum(-1), product.shape[:-1])]


def jvp(operands, tangents, options):
    pairs = zip(operands, tangents, strict=True)
    changes = [jnp.zeros_like(x) if tangent is None else tangent for x, tangent in pairs]
    _, changes = jax.jvp(functools.partial(plain, options=options), list(operands), changes)
    return job()(*operands, options=options), changes


@functools.cache
def job():
    sets = list(dict.fromkeys(["scalar", library.instruction_sets()[-1]]))
    common = ["-O0", "-iquote", "tests/sample_job"]
    common += [f"-DJAXCOMPLEX_ISA_{i}={name}" for i, name in enumerate(sets)]
    units = [[*common, f"xla_kernels/{x}"] for x in ("batched/cpu/handlers.cc", "runtime/isa.cc")]
    for name in sets:
        flags = [f"-DJAXCOMPLEX_LANES_{name.upper()}", *FLAGS[f"FLAGS_{name}"]]
        units.append([*common, *flags, "xla_kernels/batched/cpu/per_isa/run.cc"])
    loaded = ctypes.CDLL(str(build_library(units)))
    [(target, handler)] = read_targets(loaded, "batched").items()
    jax.ffi.register_ffi_target(target, handler)
    jax.ffi.register_ffi_target_as_batch_partitionable(target)
    return Job("sample", jvp, plain=plain, signature="c:mk r:k -> c:m r:")


def operands(first, second, dtype=np.complex128):
    """Small whole numbers, so that every sum is exact."""
    rng = np.random.default_rng(0)
    a = rng.integers(-9, 9, (*first, 3, 5)) + 1j * rng.integers(-9, 9, (*first, 3, 5))
    return a.astype(dtype), rng.integers(-9, 9, (*second, 5)).astype(np.finfo(dtype).dtype)


def assert_same(actual, expected):
    for got, wanted in zip(actual, expected, strict=True):
        assert_array_equal(got, wanted, strict=True)


@pytest.mark.each("dtype")
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "batches",
    [((), ()), ((19,), (19,)), ((7,), ()), ((5, 1, 3), (4, 1)), ((0,), (1,)), ((20001, 1), (2,))],
    ids=str,
)
@pytest.mark.long
def test_batches_broadcast(batches, dtype):
    a, x = operands(*batches, dtype)
    for options in (0, 1):
        assert_same(job()(a, x, options=options), plain(a, x, options))


@pytest.mark.parametrize("axes", [(0, None), (None, 1), (1, 0)], ids=str)
def test_vmap_and_derivatives(axes):
    a, x = operands((2, 2), (2, 2))
    sample = job()
    assert_same(jax.vmap(sample, axes)(a, x), jax.vmap(plain, axes)(a, x))
    check_grads(jax.jit(jax.vmap(sample, axes)), (a, x), order=1)


@pytest.mark.each("kind")
@pytest.mark.parametrize("second", [(8,), ()], ids=str)
@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_a_sharded_batch_stays_sharded(kind, second):
    a, x = operands((8,), second)
    mesh, sample = jax.make_mesh((4,), ("x",), (kind,)), job()
    expected = plain(a, x)
    with jax.set_mesh(mesh):
        a = jax.device_put(a, NamedSharding(mesh, PartitionSpec("x")))
        x = jax.device_put(x, NamedSharding(mesh, PartitionSpec(*["x"] * len(second))))
        compiled = jax.jit(lambda a, x: sample(a, x)).lower(a, x).compile()
        assert "all-" not in compiled.as_text()
        assert_same(compiled(a, x), expected)


def test_export_with_symbolic_sizes():
    shapes = jax.export.symbolic_shape("b, m, 5")
    checks = [jax.export.DisabledSafetyCheck.custom_call("jaxcomplex_sample")]
    export = jax.export.export(jax.jit(lambda a, x: job()(a, x)), disabled_checks=checks)
    a, x = operands((4,), ())
    assert_same(export(jax.ShapeDtypeStruct(shapes, complex), x).call(a, x), plain(a, x))


@pytest.mark.filterwarnings("ignore:jaxcomplex has no kernels")
def test_a_platform_without_kernels_gets_the_plain_form():
    a, x = operands((2,), ())
    checks = [jax.export.DisabledSafetyCheck.platform()]
    function = jax.jit(lambda a, x: job()(a, x, options=1))
    exported = jax.export.export(function, platforms=["tpu"], disabled_checks=checks)(a, x)
    assert_allclose(exported.call(a, x)[0], plain(a, x, 1)[0])


def test_wrong_shapes_are_named():
    a, x = operands((2,), (3,))
    with pytest.raises(ValueError, match=r"sample cannot broadcast batches \(2,\) and \(3,\)"):
        job()(a, x)
    with pytest.raises(ValueError, match=r"\(\.\.\., m, k\) and \(\.\.\., k\), but got \(3, 5\)"):
        job()(a[0], x[0, :4])


@pytest.mark.each("cause")
@pytest.mark.parametrize(
    ("shapes", "dtypes", "cause"),
    [
        ([(3, 5), (4,), (3,), ()], "DdDd", "fit the signature"),
        ([(3, 5), (5,), (3,), ()], "DfDd", "of one precision"),
        ([(3, 5), (5,), (3,)], "DdD", "c:mk r:k -> c:m r:"),
        ([(3, 17), (17,), (3,), ()], "DdDd", "items of this size"),
        ([(2, 3, 5), (2, 5), (1, 3), (2,)], "DdDd", "batches broadcast"),
        ([(1, 3, 5), (1, 5), (2, 3), (2,)], "DdDd", "to that of its results"),
    ],
)
def test_a_malformed_custom_call_is_refused(shapes, dtypes, cause):
    job()
    a, x, *results = map(np.zeros, shapes, dtypes)
    with pytest.raises(Exception, match=cause):
        jax.block_until_ready(jax.ffi.ffi_call("jaxcomplex_sample", results)(a, x))
