"""How a run is going: a bar on a terminal, plain lines otherwise, and a closing summary."""

import os
import sys
import time
from collections import Counter
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from segmenter.batch.run import Item, Run
from segmenter.commands.messages import say

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 5
_FAILURES_NAMED = 20


class Progress:
    def __init__(self, run: Run) -> None:
        self.counts: Counter[str] = Counter()
        self._run = run
        self._failures: list[Item] = []
        self._empty = 0
        self._last: Item | None = None
        self._bar: rich.progress.Progress | None = None
        self._started = self._said = time.monotonic()
        self._first_done = 0.0

    def __enter__(self) -> Self:
        self._open_bar()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def count(self, item: Item) -> None:
        self.counts[item.status] += 1
        self._empty += item.k == 0
        self._last, now = item, time.monotonic()
        if item.status == "done" and not self._first_done:
            self._first_done = now  # the rate leaves out start-up and compiling
        if item.error:
            say(f"error: {item.error}")
            if len(self._failures) < _FAILURES_NAMED:
                self._failures.append(item)
        self._open_bar()
        if self._bar:
            finished, text = self.counts.total(), self._state(now)
            task = self._bar.task_ids[0]
            self._bar.update(task, completed=finished, total=self._run.total, description=text)
        elif self._run.total > 1 and now - self._said > _SECONDS_BETWEEN_LINES:
            self._said = now
            say(self._state(now))

    def summarise(self) -> None:
        run, counts, item = self._run, self.counts, self._last
        others = "file or folder" if run.found.skipped == 1 else "files or folders"
        skipped = f"{run.found.skipped} other {others} skipped"
        if run.total == 1 and item:
            if not item.error:
                state = "" if item.status == "done" else ", unchanged"
                places = [place for files in item.outputs.values() for place in _places(files)]
                say(f"{item.source}: {self._found(item.k)}{state}: {', '.join(places)}")
            if run.found.skipped:
                say(skipped)
            return
        parts = [f"{counts[s]} {s}" for s in ("done", "unchanged", "failed") if counts[s]]
        say(f"{run.total} images in {time.monotonic() - self._started:.1f} s: {', '.join(parts)}")
        if self._empty:
            say(f"{self._found(0)} in {self._empty} of them")
        if run.found.skipped:
            say(skipped)
        for failure in self._failures:
            frame = "" if failure.frame is None else f", frame {failure.frame}"
            say(f"failed: {failure.source}{frame}")
        if more := counts["failed"] - len(self._failures):
            say(f"failed: {more} more, which the manifest lists")
        say(f"output: {run.output}" + (f" (open {run.report})" if run.report else ""))

    def _found(self, k: int | None) -> str:
        noun = self._run.request.job.noun
        plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
        return f"{k} {noun if k == 1 else plural}" if k else f"no {noun} found"

    def _state(self, now: float) -> str:
        finished, total = self.counts.total(), self._run.total
        if self.counts["done"] < 2 or now == self._first_done:
            return f"{finished}/{total}"
        rate = (self.counts["done"] - 1) / (now - self._first_done)
        left = timedelta(seconds=round((total - finished) / rate))
        return f"{finished}/{total}, {rate:.1f} images/s, {left} left"

    def _open_bar(self) -> None:
        """A single file earns a bar only when it turns out to be a stack."""
        if self._bar is None and self._run.total > 1 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress

            console = Console(stderr=True, soft_wrap=True)
            self._bar = Progress(BarColumn(), "{task.description}", console=console, transient=True)
            self._bar.add_task(self._state(0), total=self._run.total)
            self._bar.start()


def _places(files: list[str]) -> list[str]:
    """One or two files by name, and more by their folder."""
    return files if len(files) <= 2 else [os.path.commonpath(files)]
