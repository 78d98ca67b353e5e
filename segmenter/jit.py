"""The one way that per-pixel loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}

# glibc hands freed memory straight back to the system until it has seen a block this large freed.
# Without this, a tenth of a small photo's time goes on faulting the same pages in again.
np.empty(30 << 20, np.uint8)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return numba.njit(function, cache=True, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
