"""Feeding a pool, a bounded number of tasks at a time."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from functools import partial
from pathlib import Path

from segmenter.batch.pools import SCHEDULER_LOST, Pool
from segmenter.batch.task import Outcome, Task, perform
from segmenter.errors import SegmenterError

_DIED = "its worker died, as happens when a decoder crashes or memory runs out"

Finished = Iterator[tuple[Task, Outcome]]


def dispatch(tasks: Iterable[Task], pool: Pool) -> Finished:
    """Yield each task with its outcome, as they finish."""
    flying: dict[Future[Outcome], Task] = {}
    for task in tasks:
        while flying and not _has_room(pool, [*flying.values(), task]):
            yield from _land(flying, pool)
        flying[_submit(task, pool)] = task
    while flying:
        yield from _land(flying, pool)


def finish(future: Future[Outcome], pool: Pool) -> Outcome | None:
    """Wait for one future. None means that a worker died under it."""
    while not wait([future], timeout=0.5).done and not future.cancelled():
        pool.attend()
    try:
        return future.result()
    except pool.deaths:
        return None
    except CancelledError as error:
        raise SegmenterError(SCHEDULER_LOST) from error
    except ImportError as error:
        raise SegmenterError(
            f"a worker needs the same packages as this process: {error}"
        ) from error


def _submit(task: Task, pool: Pool) -> Future[Outcome]:
    if pool.restarts_tasks:
        return pool.submit(partial(_once, perform, task.staging / uuid.uuid4().hex), task)
    return pool.submit(perform, task)


def _once(function: Callable[[Task], Outcome], begun: Path, task: Task) -> Outcome | None:
    """Report a task that died under another worker, rather than let it kill this one too."""
    if begun.exists():
        return None
    begun.touch()
    try:
        return function(task)
    finally:
        begun.unlink()


def _has_room(pool: Pool, tasks: list[Task]) -> bool:
    # With one task waiting behind each that runs, no worker waits for us.
    return len(tasks) <= 2 * pool.width and sum(task.memory for task in tasks) <= pool.memory


def _land(flying: dict[Future[Outcome], Task], pool: Pool) -> Finished:
    wait(flying, timeout=0.5, return_when=FIRST_COMPLETED)
    pool.attend()
    suspects: list[Task] = []
    for future in sorted(flying, key=lambda future: not future.done()):
        if future.done() or suspects:
            task = flying.pop(future)
            if outcome := finish(future, pool):
                yield task, outcome
            else:
                suspects.append(task)
    # A death fails all that was in flight. Run alone, only the image that caused it fails again.
    for task in suspects:
        yield task, finish(_submit(task, pool), pool) or Outcome({}, error=_DIED)
