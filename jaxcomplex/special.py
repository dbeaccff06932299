"""Special functions of a complex argument, with SciPy's names, arguments and cuts.

Bounds are in norm, and first derivatives are within twice the bound. Where the phase of a result
passes 2^40, as that of exp(-z²) does far along a diagonal, the bound grows in proportion to it,
except for the Bessel functions. Real input gives a real result wherever SciPy's is real.

Every function takes a boolean mask `where`. Where it is false, the result and its derivatives are
0, so a pole there does not spoil a gradient.
"""

import typing as _typing

from jaxcomplex._ops.special.bessel import *
from jaxcomplex._ops.special.error_functions import *
from jaxcomplex._ops.special.exponential_integral import *
from jaxcomplex._ops.special.gamma import *
from jaxcomplex._ops.special.lambert_w import *
from jaxcomplex._ops.special.riccati import *

if not _typing.TYPE_CHECKING:  # type checkers go by the imports
    __all__ = [name for name in dir() if not name.startswith("_")]

    # Pickles then name a function as users do, wherever it is defined.
    for _name in __all__:
        globals()[_name].__module__ = __name__
