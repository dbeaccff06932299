"""What `jax.export` needs in order to serialise programs that use the kernels."""

import contextlib

from jax.export import DisabledSafetyCheck

from jaxcomplex._runtime.blas import load_blas
from jaxcomplex._runtime.targets import ALL_TARGETS


def export_checks() -> list[DisabledSafetyCheck]:
    """The `disabled_checks` that let `jax.export.export` accept jaxcomplex's custom calls.

    JAX refuses custom calls whose stability it cannot vouch for. Ours are a stored format: they
    run in any process that has imported this or a later jaxcomplex. The call also loads BLAS,
    which a program with products would otherwise do when it is first compiled.

    >>> export = jax.export.export(jax.jit(jc.sqrt), disabled_checks=jc.export_checks())
    >>> print(export(-4 + 0j).call(-9 + 0j))
    3j
    """
    with contextlib.suppress(ImportError):  # a product that needs BLAS reports this when it runs
        load_blas()
    return list(map(DisabledSafetyCheck.custom_call, ALL_TARGETS))
