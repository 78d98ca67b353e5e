"""An image that is open in one job."""

import json
import threading
from functools import cached_property
from typing import Any

import numpy as np

from segmenter.batch.sources import Source
from segmenter.drafts import Draft
from segmenter.editor.views import encoded
from segmenter.edits.classes import Classes, can_name
from segmenter.edits.edit import Edit
from segmenter.edits.history import History, Standing
from segmenter.edits.images import Images
from segmenter.edits.work import Work
from segmenter.labels.drawing import tints
from segmenter.labels.sheet import Sheet
from segmenter.options import MOST_CLASSES


class OpenImage:
    """The stored history is the truth, so other tabs and processes may change it at any time."""

    def __init__(
        self, work: Work, basis: str, source: Source, frame: int | None, images: Images
    ) -> None:
        self.work, self.source, self.frame, self.job = work, source, frame, work.job.name
        self.lock = threading.RLock()
        self.classes = Classes(images.database, self.job)
        self._basis, self._database, self._images = basis, images.database, images
        self._draft: tuple[str, Draft] | None = None
        self._cutout: tuple[str, np.ndarray] | None = None
        self._gesture: tuple[Any, int] | None = None

    def history(self) -> History | None:
        image = self._images.find(self.source.key, self.frame)
        return History(self._database, image, self.job) if image else None

    def edit(self) -> Edit | None:
        edit = history.edit() if (history := self.history()) else None
        return edit if edit and edit.suits(self.work.settings) else None

    @property
    def is_guess(self) -> bool:
        """Whether its object is still the one that was found with no hint."""
        hints = (self.work.arguments.get(n) for n in (*self.work.job.hints, "marks", "start"))
        return self.job == "cutout" and not any(hints) and not self._start[1] and not self.edit()

    def draft(self) -> Draft:
        """Its objects, regions or things, or the strokes that teach classes."""
        if not (edit := self.edit()):
            return self._start[0]
        if not self._draft or self._draft[0] != edit.digest():
            made = Draft.of(self.work.result(edit)) if "k" in edit.state else self.work.draft(edit)
            self._draft = edit.digest(), made
        return self._draft[1]

    def save(self, draft: Draft, edit: Edit | None = None, gesture: Any = None) -> None:
        """Changes in a row with the same `gesture`, as of a slider, are one step."""
        draft = draft.fitted_to(self.work.picture)
        edit, start = edit or Edit.of(draft, self.work.settings), None
        with self._database.changing():
            image = self._images.enter(self.source.key, self.frame, self.work.picture)
            history = History(self._database, image, self.job)
            before = history.standing()
            if (
                not (before.can_undo or before.can_redo)
                and "k" not in edit.state
                and self._start[1]
            ):
                start = Edit.of(self._start[0], self.work.settings)
            history.push(edit, start, amend=self._gesture == (gesture, before.revision))
            self._gesture = gesture and (gesture, history.standing().revision)
        self._draft = edit.digest(), draft

    def standing(self) -> dict[str, Any]:
        """A page whose image has another of these is out of date."""
        standing = history.standing() if (history := self.history()) else Standing()
        classes = [*self.classes.colors().items()]
        return standing._asdict() | {"classes": classes, "basis": self._basis}

    def show(self, **more: Any) -> bytes:
        with self.lock:
            if self.job == "cutout":
                self._learn_names(self.draft())
            standing, draft = self.standing(), self.draft()
            state = {
                **standing,
                "is_guess": self.is_guess,
                "is_edited": self.edit() is not None,
                "segments": self._described(draft),
            }
            return message(state | more, draft.sheet)

    def view(self, name: str, window: list[int], step: int) -> tuple[bytes, str]:
        """A part of the photo or of the cut-out, with its media type."""
        with self.lock:
            picture = self.work.picture
            if name == "cutout":
                return encoded(self._rgba(), window, step, picture.icc_profile)
        return encoded(picture.display, window, step, picture.icc_profile)

    @cached_property
    def _start(self) -> tuple[Draft, bool]:
        """With whether it was read from an earlier run's labels."""
        if self.job == "classify":
            return Draft.blank(self.work.picture.shape), False
        result, is_stored = self.work.start()
        return Draft.of(result), is_stored

    def _rgba(self) -> np.ndarray:
        digest = edit.digest() if (edit := self.edit()) else ""
        if not self._cutout or self._cutout[0] != digest:
            rgba = self.work.result(edit).rgba()
            self._cutout = digest, rgba if rgba.itemsize == 1 else (rgba >> 8).astype(np.uint8)
        return self._cutout[1]

    def _learn_names(self, draft: Draft) -> None:
        """Those that a detector's boxes have brought."""
        known = self.classes.colors()
        names = dict.fromkeys(one.name for one in draft.segments.values() if one.name not in known)
        for name in list(filter(can_name, names))[: MOST_CLASSES - len(known)]:
            self.classes.add(name)

    def _described(self, draft: Draft) -> list[dict[str, Any]]:
        if self.job == "segment":
            pairs = zip(draft.sheet.numbers.tolist(), tints(draft.sheet), strict=True)
            return [{"label": n, "color": f"#{bytes(tint).hex()}"} for n, tint in pairs if n]
        if self.job == "count":
            return []  # there may be thousands, and the labels say all
        segments = draft.segments.items()
        return [{"label": n, "name": one.name, "clicks": one.clicks} for n, one in segments]


def message(state: dict[str, Any], sheet: Sheet) -> bytes:
    """The length of some JSON, that JSON, and the runs, at a multiple of four bytes."""
    text = json.dumps(state | {"shape": sheet.shape}).encode()
    text += b" " * (-len(text) % 4)
    return len(text).to_bytes(4, "little") + text + sheet.plain()
