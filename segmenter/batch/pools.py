"""The places where tasks run: this thread, threads, processes, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

from segmenter.errors import SegmenterError
from segmenter.machine import count_cores, free_memory
from segmenter.options import Workers

SCHEDULER_LOST = (
    "the Dask scheduler has stopped, or has cancelled the work; repeat the run to finish"
)

_DASK_LOGGERS = ("distributed.client", "distributed.batched", "distributed.core")
_WORKER_ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")},
    "VECLIB_MAXIMUM_THREADS": "1",
    # Otherwise glibc hands each image's arrays back to the system, and faults them in again for
    # the next. These are the highest values that it would settle on by itself.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}

log = logging.getLogger("segmenter")


class Pool:
    """Runs each task at once, in the calling thread. The other pools vary this."""

    width = 1
    """How many tasks run at a time."""
    memory = float("inf")
    """The bytes that the tasks in flight may need between them."""
    deaths: tuple[type[Exception], ...] = ()
    """What a future raises when a worker has died under it."""
    restarts_tasks = False
    """Whether it hands the task of a worker that died to another by itself."""

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(argument))
        return future

    def threads_each(self, jobs: int | None) -> int | None:
        """For the tiles or slices of one task: its share of the cores. None is all."""
        return jobs if self.width == 1 else max((jobs or count_cores()) // self.width, 1)

    @contextmanager
    def for_tiles(self, jobs: int | None) -> Iterator[Workers]:
        """On one machine those go to threads, which start at once and share what is loaded."""
        yield jobs

    def attend(self) -> None:
        """Called at least twice a second while tasks are in flight."""

    def close(self) -> None:
        """Leave no worker running."""


class Threads(Pool):
    """For one model on a GPU. The kernels release the GIL, so the CPU stages overlap with it."""

    def __init__(self, width: int, memory: float) -> None:
        from threadpoolctl import threadpool_limits

        import segmenter.pipeline  # noqa: F401 (only a BLAS that is loaded can be limited)

        self.width, self.memory = width, memory
        self._limits = threadpool_limits(1, "blas")
        self._executor = ThreadPoolExecutor(width)

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        return self._executor.submit(function, argument)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._limits.restore_original_limits()


class Processes(Pool):
    """loky's workers do not import the caller's script, so it needs no main guard."""

    deaths = (BrokenExecutor,)

    def __init__(self, width: int, memory: float) -> None:
        self.width, self.memory = width, memory
        self._said: set[str] = set()
        self._futures: list[Future[Any]] = []
        self._start()

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        try:
            return self._submit(function, argument)
        except BrokenExecutor:
            self.close()
            self._start()
            return self._submit(function, argument)

    def attend(self) -> None:
        while not self._messages.empty():
            level, message = self._messages.get()
            if message not in self._said:
                self._said.add(message)
                log.log(level, "%s", message)

    def close(self) -> None:
        self.attend()
        # Idle workers leave in good order, so that their libraries can clean up.
        self._executor.shutdown(kill_workers=not all(future.done() for future in self._futures))

    def _submit(self, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        with interrupts_held():  # loky starts its workers here
            future = self._executor.submit(function, argument)
            self._futures = [future, *(other for other in self._futures if not other.done())]
        return future

    def _start(self) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        self._messages = get_context().SimpleQueue()
        self._executor = ProcessPoolExecutor(
            self.width,
            initializer=_become_worker,
            initargs=(os.getpid(), self._messages),
            env=_WORKER_ENVIRONMENT,
        )


class Cluster(Pool):
    """Dask places the tasks, and moves them when a worker dies."""

    restarts_tasks = True

    def __init__(self, address: str, width: int | None) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise SegmenterError(
                'a scheduler needs the dask extra: install segmenter with "[dask]"'
            ) from error
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SegmenterError(f"no Dask scheduler answers at {address}: {error}") from error
        for name in _DASK_LOGGERS:
            logging.getLogger(name).addFilter(self._is_news)
        self.deaths = (KilledWorker,)
        self._executor = self._client.get_executor(pure=False)
        self._fixed_width, self._counted = width, -float("inf")
        self.attend()

    def submit(self, function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        with self._connected():
            return self._executor.submit(function, argument)

    def threads_each(self, jobs: int | None) -> int:
        return 1

    @contextmanager
    def for_tiles(self, jobs: int | None) -> Iterator[Workers]:
        yield self._executor
        if self._client.status != "running":
            raise SegmenterError(SCHEDULER_LOST)

    def attend(self) -> None:
        if time.monotonic() - self._counted > 5:  # workers come and go
            self._counted = time.monotonic()
            with self._connected():
                threads = sum(self._client.nthreads().values())
            if not threads:
                log.info("waiting for Dask workers")
            self.width = self._fixed_width or max(threads, 1)

    def close(self) -> None:
        with suppress(Exception):  # a client that has lost its scheduler has nothing to close
            self._client.close()
        for name in _DASK_LOGGERS:
            logging.getLogger(name).removeFilter(self._is_news)

    def _is_news(self, record: logging.LogRecord) -> bool:
        """Dask logs tracebacks for a lost connection, of which we tell in one line."""
        return not record.exc_info and "reconnect" not in str(record.msg)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Dask has a different error for each moment at which a scheduler can go."""
        if self._client.status != "running":
            raise SegmenterError(SCHEDULER_LOST)
        try:
            yield
        except Exception as error:
            raise SegmenterError(SCHEDULER_LOST) from error


def local_pool(width: int, idle_worker: float, on_gpu: bool) -> Pool:
    """Up to `width` workers: as many as there is memory for, at `idle_worker` bytes each."""
    memory = 0.8 * free_memory()
    if multiprocessing.current_process().daemon or on_gpu:
        return Threads(width, memory)  # a daemon, such as a pool's worker, may not start processes
    width = max(1, min(width, int(memory / (1.5 * idle_worker))))
    return Processes(width, memory - width * idle_worker)


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C. A process started meanwhile inherits that, so its start-up is safe too."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would let Ctrl-C through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _become_worker(parent: int, messages: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    log.setLevel(logging.INFO)
    log.addHandler(_Forwarder(messages))


class _Forwarder(logging.Handler):
    def __init__(self, messages: Any) -> None:
        super().__init__()
        self._messages = messages

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.put((record.levelno, record.getMessage()))


def _exit_after(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    os._exit(1)
