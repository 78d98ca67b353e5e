"""The one way that per-pixel loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
