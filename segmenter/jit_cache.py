"""A quicker start than numba's own cache gives, through its private parts. `jit.py` can do without.

Kernels load without the compiler, processes share one compilation, and a read-only install keeps
what was compiled ahead.
"""

import inspect
import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

_config: Any = numba.config  # its settings are made at run time


def with_quick_cache(dispatcher: Any) -> Any:
    if not _config.DISABLE_JIT:
        _keep_on_disk(dispatcher)
        folder = dispatcher.stats.cache_path
        global_compiler_lock.is_locked()  # so that its absence shows now, not at the first call
        dispatcher.compile = partial(_compile_in_turn, dispatcher.compile, folder)
    return dispatcher


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            rtsys.initialize(target_context)  # machine code needs numba's runtime alone
            return self._load_overload(sig, target_context) or self._ahead(sig, target_context)
        except Exception:
            return super().load_overload(sig, target_context)

    def _ahead(self, sig: Any, target_context: Any) -> Any:
        """From beside the source, which numba passes over where it cannot write there."""
        folder = Path(inspect.getfile(self._py_func)).with_name("__pycache__")
        if not folder.is_dir() or os.access(folder, os.W_OK):
            return None
        stamp = self._impl.locator.get_source_stamp()
        index = IndexDataCacheFile(str(folder), self._impl.filename_base, stamp)
        data = index.load(self._index_key(sig, target_context.codegen()))
        return data and self._impl.rebuild(target_context, data)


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
