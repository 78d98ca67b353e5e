"""The one way that per-pixel loops are compiled: once per machine, whoever comes first."""

import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz"}
_njit: Any = partial(numba.njit, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
_config: Any = numba.config  # its settings are made at run time

# glibc hands freed memory straight back to the system until it has seen a block this large freed.
# Without this, a tenth of a small photo's time goes on faulting the same pages in again.
np.empty(30 << 20, np.uint8)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    dispatcher = _njit(function, no_cfunc_wrapper=True)
    if not _config.DISABLE_JIT:
        _keep_on_disk(dispatcher)
        dispatcher.compile = partial(
            _compile_in_turn, dispatcher.compile, dispatcher.stats.cache_path
        )
    return dispatcher


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only kernels call. It is stored with them, and needs no Python wrapper."""
    return _njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class _QuickCache(FunctionCache):
    """Machine code needs only numba's runtime. Its own cache also loads the whole compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _keep_on_disk(dispatcher: Any) -> None:
    """Beside the source or in the home folder; else in a private temporary folder; else nowhere."""
    try:
        dispatcher._cache = _QuickCache(dispatcher.py_func)
    except RuntimeError:
        chosen = _config.CACHE_DIR
        with suppress(RuntimeError, OSError, AttributeError):
            _config.CACHE_DIR = _private_folder()
            dispatcher._cache = _QuickCache(dispatcher.py_func)
        _config.CACHE_DIR = chosen


def _private_folder() -> str:
    folder = Path(tempfile.gettempdir(), f"segmenter-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(folder)  # others could plant machine code there
    return str(folder)


def _compile_in_turn(compile: Callable[[Any], Any], folder: str | None, signature: Any) -> Any:
    """Processes take turns, so that all but the first find the kernel on disk."""
    if global_compiler_lock.is_locked():  # by this thread, which already has the turn
        return compile(signature)
    with global_compiler_lock, _turn(folder), event.install_listener("numba:compile", _Notice()):
        return compile(signature)


def _turn(folder: str | None) -> AbstractContextManager[Any]:
    return FileLock(Path(folder, "kernels.lock"), poll_interval=0.005) if folder else nullcontext()


class _Notice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _say_compiling()

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def _say_compiling() -> None:
    logging.getLogger("segmenter").warning("compiling what this job needs, once for this machine")
