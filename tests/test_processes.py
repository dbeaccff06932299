"""The ops across two real processes, joined by jax.distributed on loopback."""

import socket
import subprocess
import sys

import pytest

WORKER = """
import sys, jax, numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec as P
from numpy.testing import assert_allclose, assert_array_equal
import jaxcomplex as jc

address, rank = sys.argv[1], int(sys.argv[2])
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 1)
jax.distributed.initialize(
    address, 2, rank, coordinator_bind_address=address, initialization_timeout=120
)
mesh = jax.make_mesh((2,), ("rows",), axis_types=(AxisType.Auto,))

real, imag = np.random.default_rng(0).normal(size=(2, 8, 3))
z, w, mine = real + 1j * imag, 0.5 + 1j, slice(4 * rank, 4 * rank + 4)
spread = jax.make_array_from_process_local_data(NamedSharding(mesh, P("rows")), z[mine])
assert not spread.is_fully_addressable

def elementwise(z, w):
    return jc.power(jc.asin(z), w)

program = jax.jit(elementwise).lower(spread, w).compile()
assert "jaxcomplex_asin" in program.as_text() and "all-" not in program.as_text()
assert_array_equal(program(spread, w).addressable_data(0), elementwise(z, w)[mine])

gradients = jax.jit(jc.grad(lambda z, w: jc.abs2(elementwise(z, w)).sum(), argnums=(0, 1)))
(dz, dw), (local_dz, local_dw) = gradients(spread, w), gradients(z, w)
assert_allclose(dz.addressable_data(0), local_dz[mine], rtol=1e-13)
assert_allclose(dw.addressable_data(0), local_dw, rtol=1e-13)

gram = np.asarray(jax.jit(jc.gram)(spread).addressable_data(0))
assert_allclose(gram, z.conj().T @ z, rtol=1e-13)
assert_array_equal(gram, gram.conj().T)

@jax.jit
@jax.shard_map(mesh=mesh, in_specs=P("rows"), out_specs=P())
def product(z):
    return jax.lax.psum(jc.adjoint(z) @ jc.exp(z), "rows")

assert "jaxcomplex_matmul" in product.lower(spread).as_text()
assert_allclose(product(spread).addressable_data(0), z.conj().T @ np.exp(z), rtol=1e-13)
print("agreed")
"""


@pytest.mark.long
def test_two_processes():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, address, rank], stdout=subprocess.PIPE)
        for rank in "01"
    ]
    try:
        for worker in workers:
            assert b"agreed" in worker.communicate(timeout=180)[0]
            assert worker.returncode == 0
    finally:
        for worker in workers:
            worker.kill()
