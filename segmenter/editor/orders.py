"""The process that writes outputs: first for what was just changed, and for the rest in between."""

import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from segmenter.batch.request import Request
from segmenter.batch.run import Item
from segmenter.batch.sources import Found
from segmenter.batch.task import describe
from segmenter.batch.upkeep import Pick, Upkeep

Purpose = Literal["export", "refresh", "fill"]

CLASSIFIER = "editor.classes"

_URGENCY = "export", "refresh", "fill"
_CALM = 0.8  # seconds without a change, after which an image's outputs are written
_LEAST_TURN, _LONGEST_TURN = 4, 30  # seconds of filling, with other orders waiting and without
_PAUSE = 0.2  # between turns, in which a command can take the folder's lock
_FEW, _MOST_NAMED = 8, 5

_numbers = count(1)


@dataclass
class Order:
    purpose: Purpose
    request: Request
    images: dict[int, set[int | None] | None]
    """The sources' numbers, with the frames that are wanted, or None for all."""
    total: int = 0
    number: int = field(default_factory=lambda: next(_numbers))

    def progress(self) -> "Progress":
        saved = [CLASSIFIER] if self.request.classifier else []
        return Progress(self.purpose, self.number, self.total, saved)


@dataclass
class Progress:
    purpose: Purpose
    number: int
    total: int
    saved: list[str] = field(default_factory=list)
    """Files of the output folder that were written before it began."""
    done: int = 0
    failed: int = 0
    failures: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    """The files that were written, or for several images their folders."""
    is_waiting: bool = False
    is_over: bool = False
    is_cancelled: bool = False
    error: str | None = None


def work_off(pipe: Any, found: Found, output: Path) -> None:
    give_way()
    orders, log = _Orders(pipe, found, output), logging.getLogger("segmenter")
    log.setLevel(logging.INFO)
    log.addHandler(orders)
    try:
        orders.work()
    finally:
        log.removeHandler(orders)


def give_way() -> None:
    """To the editor, which has the processor first and handles Ctrl-C."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


class _Orders(logging.Handler):
    def __init__(self, pipe: Any, found: Found, output: Path) -> None:
        super().__init__()
        self._pipe, self._found, self._output = pipe, found, output
        self._orders: dict[tuple[str, str], Order] = {}
        self._changed, self._is_ending = 0.0, False
        self._progress = Progress("fill", 0, 0)

    def work(self) -> None:
        while self._orders or not self._is_ending:
            self._listen(_PAUSE if self._orders else None)
            if due := self._due():
                self._take_turn(due[0])

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self._send(record.getMessage())
        elif record.getMessage().startswith("waiting"):
            self._progress.is_waiting = True
            self._send(self._progress)

    def _due(self) -> list[Order]:
        is_calm = self._is_ending or time.monotonic() - self._changed > _CALM
        due = (order for order in self._orders.values() if is_calm or order.purpose != "refresh")
        return sorted(due, key=lambda order: _URGENCY.index(order.purpose))

    def _take_turn(self, order: Order) -> None:
        self._progress = progress = order.progress()
        if order.purpose == "refresh":  # changes from now on are a new order
            del self._orders[_slot(order)]
        picks = self._picks(order)
        try:
            run = Upkeep(order.request, self._found, self._output, picks, len(order.images))
            if order.purpose == "refresh":  # the editor has read these, so none will crash this
                run.few = _FEW
            run.execute(self._count)
        except Exception as error:
            progress.error = describe(error)
        progress.is_cancelled = bool(order.images) and order.purpose == "export"
        progress.is_over = not order.images or progress.is_cancelled or bool(progress.error)
        if progress.is_over and self._orders.get(_slot(order)) is order:
            del self._orders[_slot(order)]
        self._send(progress)

    def _picks(self, order: Order) -> Iterator[Pick]:
        started = time.monotonic()
        for number in [*order.images]:
            self._listen(0)
            if order.purpose != "refresh" and self._orders.get(_slot(order)) is not order:
                return
            turn = _LONGEST_TURN if self._due()[:1] == [order] else _LEAST_TURN
            if order.purpose == "fill" and time.monotonic() - started > turn:
                return
            yield self._found.sources[number], order.images.pop(number)

    def _count(self, item: Item) -> None:
        progress = self._progress
        progress.is_waiting = False
        progress.done += 1
        progress.failed += item.error is not None
        if item.error and progress.failed <= _MOST_NAMED:
            progress.failures.append(item.error)
        if progress.purpose == "export":
            places = (self._place(file) for files in item.outputs.values() for file in files)
            progress.places = [*dict.fromkeys([*progress.places, *places])]
            self._send(progress)

    def _place(self, file: str) -> str:
        top, *rest = Path(os.path.relpath(file, self._output)).parts
        return str(self._output / top) if self._progress.total > 1 or len(rest) > 1 else file

    def _listen(self, timeout: float | None) -> None:
        while not self._is_ending and self._pipe.poll(timeout):
            timeout = 0
            try:
                news = self._pipe.recv()
            except (EOFError, OSError):  # the editor was killed
                news = "end"
            if isinstance(news, Order):
                self._take(news)
            else:
                self._is_ending = news == "end"
                self._drop("export", *("fill",) * self._is_ending)

    def _take(self, order: Order) -> None:
        if order.purpose == "refresh":
            self._changed = time.monotonic()
            if earlier := self._orders.get(_slot(order)):
                order.images = earlier.images | order.images
        self._orders[_slot(order)] = order

    def _drop(self, *purposes: str) -> None:
        for order in [order for order in self._orders.values() if order.purpose in purposes]:
            del self._orders[_slot(order)]
            if order.number != self._progress.number:
                self._send(replace(order.progress(), is_over=True, is_cancelled=True))

    def _send(self, news: Progress | str) -> None:
        with suppress(OSError):
            self._pipe.send(news)


def _slot(order: Order) -> tuple[str, str]:
    """A new order replaces the one in its slot. Changes in every job must be written."""
    return order.purpose, order.request.job.name if order.purpose == "refresh" else ""
