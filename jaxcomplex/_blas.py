"""Registers the product custom calls, and hands them SciPy's BLAS when one is first compiled."""

import ctypes

import jax

from jaxcomplex import _native

_ENTRY_POINT = "jaxcomplex_product_targets"

# In the order of BlasLibrary in xla_kernels/cpu/products.cc.
ROUTINES = ("sgemm", "cgemm", "cgemv", "cherk", "dgemm", "zgemm", "zgemv", "zherk")

addresses = (ctypes.c_void_p * len(ROUTINES))()


def load_blas() -> None:
    """Makes BLAS available to compiled programs. Importing SciPy is too slow to do it up front."""
    from scipy.linalg import cython_blas

    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    for i, routine in enumerate(ROUTINES):
        capsule = cython_blas.__pyx_capi__[routine]
        signature = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
        if b" int *" not in signature:
            raise ImportError(
                "jaxcomplex needs a SciPy whose cython_blas takes 32-bit integers, as the builds "
                f"on PyPI and conda-forge do, but its {routine} is {signature.decode()}."
            )
        addresses[i] = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature)
    _native.cpu_library.jaxcomplex_set_blas(addresses)


def has_cublas() -> bool:
    """Whether the products were built for CUDA, and cuBLAS can be loaded."""
    load = getattr(_native.cuda_library, "jaxcomplex_load_cublas", None)
    return load is not None and bool(load())


def _register_targets() -> list[str]:
    if _native.cuda_library is not None and hasattr(_native.cuda_library, _ENTRY_POINT):
        _native.register_targets(_native.cuda_library, _ENTRY_POINT, "CUDA")

    # A deserialised program skips our lowering, so it is XLA's instantiate stage that loads BLAS.
    library = _native.cpu_library
    library.jaxcomplex_set_blas_loader(_loader)
    instantiate = jax.ffi.pycapsule(library.jaxcomplex_instantiate_product)
    targets = _native.read_targets(library, _ENTRY_POINT)
    for name, execute in targets.items():
        jax.ffi.register_ffi_target(name, {"instantiate": instantiate, "execute": execute})
    return list(targets)


_loader = ctypes.CFUNCTYPE(None)(load_blas)
TARGETS = _register_targets()
