"""The one way that per-pixel loops are compiled: once per machine, whoever comes first."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz"}
_njit: Any = partial(numba.njit, nogil=True, error_model="numpy", fastmath=_FAST_MATH)

# glibc hands freed memory straight back to the system until it has seen a block this large freed.
# Without this, a tenth of a small photo's time goes on faulting the same pages in again.
np.empty(30 << 20, np.uint8)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    try:
        from segmenter.jit_cache import with_quick_cache

        return with_quick_cache(_njit(function, no_cfunc_wrapper=True))
    except Exception:  # it reaches into numba, which may have changed in any way
        logging.getLogger("segmenter").debug("no quick cache with this numba", exc_info=True)
    try:
        return _njit(function, cache=True)
    except RuntimeError:  # there is nowhere to write
        return _njit(function)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only kernels call. It is stored with them, and needs no Python wrapper."""
    return _njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)
