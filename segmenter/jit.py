"""The one way that per-pixel loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return numba.njit(function, cache=True, nogil=True, error_model="numpy")
