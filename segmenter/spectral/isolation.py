"""The process-wide settings that a solve needs, held only while one is running."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_settings = ExitStack()
_holders = 0


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def isolated() -> Iterator[None]:
    """Run BLAS on one thread, and silence LOBPCG, whose residuals we check ourselves.

    Rounding picks the basis of a repeated eigenvalue, and it varies with BLAS's thread count.
    The first thread in makes the settings and the last one out undoes them.
    """
    global _holders
    with _lock:
        if not _holders:
            _settings.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            _settings.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", module=r"segmenter\.spectral\.iteration|.*\.lobpcg$")
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _settings.close()
