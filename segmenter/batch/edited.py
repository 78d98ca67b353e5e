"""The editor's corrections, as a run meets them."""

import logging
from typing import Any

from segmenter.batch.manifest import Record
from segmenter.batch.request import Request
from segmenter.batch.sources import Source
from segmenter.edits.classes import Classes
from segmenter.edits.database import Database
from segmenter.edits.edit import Edit
from segmenter.edits.history import History, revision
from segmenter.edits.images import Images
from segmenter.options import DEFAULT_CLASS

log = logging.getLogger("segmenter")


class Edited:
    def __init__(self, database: Database, request: Request) -> None:
        self._database, self._job = database, request.job.name
        self._images = Images(database, request.options["channel_axis"])
        self._category = request.run["category"]
        # Strokes are what the classifier was taught on, and no correction of its result.
        self._drops = request.run["overwrite"] and self._job != "classify"
        self._kept: set[Any] = set()
        self._unsuited: dict[Any, str] = {}
        self._dropped = 0
        revision(database)  # a damaged file stops the run, and does not fail each image

    @property
    def classes(self) -> list[str]:
        """Those of objects, in the editor's order."""
        return list(Classes(self._database, "cutout").colors()) if self._job == "cutout" else []

    def edit(self, source: Source, record: Record) -> Edit | None:
        history, image = self._history(record), (source.key, record.frame)
        edit = None if self._drops or not history else history.edit()
        if edit and edit.suits(record.latest.settings):
            self._kept.add(image)
            return edit
        if edit or (not history and self._images.was_replaced(*image)):
            self._unsuited[image] = source.path
        return None

    def names(self, edit: Edit) -> list[str] | None:
        """The objects' own classes. A category names them only if none has been named."""
        return None if self._category and set(edit.names) <= {DEFAULT_CLASS} else edit.names

    def note_success(self, record: Record) -> None:
        if self._drops and (history := self._history(record)) and history.edit():
            history.push(None)
            self._dropped += 1

    def summarise(self) -> None:
        if self._kept and self._job != "classify":
            images = "1 image keeps" if len(self._kept) == 1 else f"{len(self._kept)} images keep"
            log.info("%s the editor's corrections; --overwrite drops them", images)
        if self._dropped:
            log.info("corrections were dropped from %d; the editor can undo that", self._dropped)
        for path in self._unsuited.values():
            log.warning("%s: its corrections were for other pixels or things, and are unused", path)

    def _history(self, record: Record) -> History | None:
        if record.latest.settings.get("volume"):  # its frames are not those of the editor
            return None
        image = self._images.find(record.source or "", record.frame)
        return History(self._database, image, self._job) if image else None
