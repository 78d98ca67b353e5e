"""The editor's handle on the process that writes outputs, so that no click waits for them."""

import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from segmenter.batch.pools import interrupts_held
from segmenter.batch.sources import Found
from segmenter.editor.orders import Order, Progress, Purpose, work_off

_DIED = "writing has stopped, as happens when a decoder crashes or memory runs out"

log = logging.getLogger("segmenter")


class Keeper:
    def __init__(self, found: Found, output: Path) -> None:
        self._found, self._output = found, output
        self._lock = threading.Lock()
        self._process: Any = None
        self._pipe: Any = None
        self.progress: dict[Purpose, Progress] = {}
        """Of the latest order of each purpose."""

    def order(self, order: Order) -> None:
        with self._lock:
            if not (self._process and self._process.is_alive()):
                self._start()
            self.progress[order.purpose] = order.progress()
            self._pipe.send(order)

    def cancel(self) -> None:
        with self._lock, suppress(OSError):
            if self._pipe:
                self._pipe.send("cancel")

    def close(self) -> None:
        """The outputs of the last changes are written first, unless Ctrl-C is pressed again."""
        if self._process:
            try:
                with self._lock, suppress(OSError):
                    self._pipe.send("end")
                self._process.join()
            except KeyboardInterrupt:
                self._process.terminate()

    def _start(self) -> None:
        from loky.backend import get_context

        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=work_off, args=(theirs, self._found, self._output))
        with interrupts_held():
            self._process.start()
        theirs.close()
        threading.Thread(target=self._listen, args=(self._pipe,), daemon=True).start()

    def _listen(self, pipe: Any) -> None:
        said = set()
        with suppress(EOFError, OSError):
            while news := pipe.recv():
                if isinstance(news, Progress):
                    if news.number == self.progress[news.purpose].number:
                        self.progress[news.purpose] = news
                elif news not in said:
                    said.add(news)
                    log.warning("%s", news)
        for progress in self.progress.values():
            if not progress.is_over:
                progress.is_over, progress.error = True, _DIED
