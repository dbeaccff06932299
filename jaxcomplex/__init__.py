"""Fast, accurate, reproducible complex maths for JAX.

The sign of a zero picks the side of a branch cut. On real input each op is `jax.numpy`'s.
"""

import typing as _typing

from jaxcomplex import _interop as _interop
from jaxcomplex import linalg as linalg
from jaxcomplex import special as special
from jaxcomplex import testing as testing
from jaxcomplex._autodiff.grad import grad as grad
from jaxcomplex._autodiff.grad import value_and_grad as value_and_grad
from jaxcomplex._autodiff.wirtinger import wirtinger as wirtinger
from jaxcomplex._linalg.recurrences import recurrence as recurrence
from jaxcomplex._ops import *
from jaxcomplex._products.functions import addmm as addmm
from jaxcomplex._products.functions import baddbmm as baddbmm
from jaxcomplex._products.functions import bmm as bmm
from jaxcomplex._products.functions import dot as dot
from jaxcomplex._products.functions import gram as gram
from jaxcomplex._products.functions import matmul as matmul
from jaxcomplex._products.functions import mm as mm
from jaxcomplex._products.functions import vdot as vdot
from jaxcomplex._runtime import library as _library
from jaxcomplex._runtime.export import export_checks as export_checks
from jaxcomplex._upgrade import explain as explain
from jaxcomplex._upgrade import upgrade as upgrade
from jaxcomplex._upgrade.installation import install as install
from jaxcomplex._upgrade.installation import uninstall as uninstall
from jaxcomplex._views import ConjView as ConjView
from jaxcomplex._views import adjoint as adjoint
from jaxcomplex._views import conj as conj
from jaxcomplex._views import conj_view as conj_view
from jaxcomplex._views import is_conj as is_conj
from jaxcomplex._views import resolve_conj as resolve_conj

__version__ = _library.VERSION

if not _typing.TYPE_CHECKING:  # type checkers go by the imports
    __all__ = [name for name in dir() if not name.startswith("_")]

    # Pickles then name a function as users do, wherever it is defined.
    for _name in set(__all__) - {"ConjView", "linalg", "special", "testing"}:
        globals()[_name].__module__ = __name__
