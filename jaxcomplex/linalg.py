"""Functions of complex matrices, with JAX's names and arguments, made for batches of small ones.

The last two axes hold a matrix, and the others are a batch. A singular or non-finite matrix affects
only its own result. Real input goes to JAX's function, where it has one.
"""

import typing as _typing

from jaxcomplex._linalg.functions import *

if not _typing.TYPE_CHECKING:  # type checkers go by the imports
    __all__ = [name for name in dir() if not name.startswith("_")]

    # Pickles then name a function as users do, wherever it is defined.
    for _name in __all__:
        globals()[_name].__module__ = __name__
