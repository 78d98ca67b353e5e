"""The classifier that the folder's strokes teach, kept until they change."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from segmenter.editor.opened import OpenImage, message
from segmenter.edits.classes import Classes
from segmenter.edits.edit import Edit
from segmenter.edits.strokes import painted_classes, teach_strokes
from segmenter.edits.work import Work
from segmenter.image import Picture
from segmenter.jobs import TeachOptions
from segmenter.jobs.classify.classifier import Classifier
from segmenter.labels.sheet import Sheet
from segmenter.result import Segmentation

Stroked = list[tuple[Callable[[], Picture], Edit]]


class Teacher:
    def __init__(
        self, stroked: Callable[[], Stroked], classes: Classes, options: TeachOptions
    ) -> None:
        self._stroked, self._classes, self._options = stroked, classes, options
        self._lock = threading.Lock()
        self._last: tuple[Any, Classifier] | None = None

    def classifier(self) -> Classifier:
        with self._lock:
            stroked, colors = self._stroked(), self._classes.colors()
            lessons = [edit.digest() for _, edit in stroked], [*colors.items()]
            if not self._last or self._last[0] != lessons:
                painted = [(picture(), None, None, edit) for picture, edit in stroked]
                self._last = lessons, teach_strokes(painted, colors, self._options).bare()
            return self._last[1]

    def predict(self, opened: OpenImage) -> bytes:
        """Until two classes have strokes, an earlier run's result if there is one."""
        work, edits = opened.work, [edit for _, edit in self._stroked()]
        painted = painted_classes(edits, self._classes.colors())
        state = {"painted": painted, "images": len(edits), "segments": []}
        if len(painted) > 1:
            work = self._taught(work)
        elif not work.stored:
            return message(state, Sheet.blank(work.picture.shape))
        result = work.result(opened.edit())
        sheet = Sheet.of(result.labels)
        return message(state | {"segments": _described(result)}, sheet)

    def _taught(self, work: Work) -> Work:
        taught = replace(work, arguments=work.arguments | {"classifier": self.classifier()})
        taught.picture, taught.stored = work.picture, None
        return taught


def _described(result: Segmentation) -> list[dict[str, Any]]:
    legend = result.legend or {}
    return [
        {"label": label, "name": name, "color": f"#{bytes(legend[label]).hex()}"}
        for label, name in result.classes_by_label().items()
    ]
