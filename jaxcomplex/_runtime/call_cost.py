"""The one rule on whether a custom call that is there only for speed is worth making."""

import math
from collections.abc import Iterable
from typing import Any

KERNEL_CALL = 400  # nanoseconds on one recent core

# A size that is known only at run time is taken to be large.
_SYMBOLIC_SIZE = 4096


def pays(saved: float, calls: int = 1) -> bool:
    """Whether the CPU should make so many calls, to save so many nanoseconds.

    On few elements XLA is done before a custom call has begun, and can compile a loop around its
    own ops as a whole.
    """
    return saved > calls * KERNEL_CALL


def count(shape: Iterable[Any]) -> int:
    return math.prod(size if isinstance(size, int) else _SYMBOLIC_SIZE for size in shape)
