"""One job on one image, with or without an edit. The page and the outputs both show this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from segmenter import drafts
from segmenter.drafts import Draft
from segmenter.drafts.draft import Segment
from segmenter.edits.edit import Edit, Stored
from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.jobs import Job
from segmenter.labels.sheet import Sheet
from segmenter.labels.tally import at_edge
from segmenter.labels.windows import part
from segmenter.options import (
    DEFAULT_CLASS,
    PrepareOptions,
    ReadOptions,
    declared,
    only,
    point_list,
)
from segmenter.prepared import Prepared, prepare
from segmenter.reading import read_image, read_picture
from segmenter.reading.strokes import OBJECT
from segmenter.result import Segmentation

_NOT_FOR_A_PICTURE = "image", "mask", "volume", "workers"
_FILTERS = "min_area", "max_area", "exclude_edge"


@dataclass
class Work:
    job: Job
    arguments: dict[str, Any]
    """Of the job's function."""
    settings: dict[str, Any]
    """As the manifest has them."""
    category: str = DEFAULT_CLASS
    stored: Stored | None = None

    @cached_property
    def picture(self) -> Picture:
        image, mask = self.arguments["image"], self.arguments.get("mask")
        options, classifier = only(self.arguments, ReadOptions), self.arguments.get("classifier")
        return read_picture(image, mask, classifier.reading(options) if classifier else options)

    @cached_property
    def prepared(self) -> Prepared:
        return prepare(self.picture, **only(self.arguments, PrepareOptions))

    def result(self, edit: Edit | None) -> Segmentation:
        if self.job.name == "classify":
            return _obeying(self.start()[0], edit.draft()) if edit else self.start()[0]
        if not edit:
            return self.start()[0]
        if "k" in edit.state:
            return self._named(self._run(k=edit.state["k"], marks=None, assign="auto"))
        result = self.draft(edit).result(self.picture)
        return self._named(result) if result.is_count else result

    def start(self) -> tuple[Segmentation, bool]:
        """The result with no edit, and whether that is the stored one rather than the job's."""
        can_run = "classifier" in self.arguments or "classifier" not in self.settings
        result = self._named(self._run()) if can_run else None
        if self.stored and (stored := self._stored_result(self.stored, result)):
            return stored, True
        if result is None:
            raise SegmenterError(
                f"{self.picture.name}: its result needs a classifier; run {self.job.name} again, "
                "and save labels"
            )
        return result, False

    def draft(self, edit: Edit) -> Draft:
        """With the points and filters that a command has given since."""
        draft, then = edit.draft(self.job.name == "count"), edit.state["settings"]
        draft = draft.fitted_to(self.picture)
        for point in self.settings.get("points") or ():
            if point not in (then.get("points") or ()):
                [(x, y, side)] = point_list([point])
                label = draft.label_at(x, y) or next(iter(draft.segments), None)
                draft = drafts.click(draft, self.prepared, x, y, label, side == OBJECT)
        if draft.is_count and any(self.settings.get(n) != then.get(n) for n in _FILTERS):
            draft = draft.without(*self._filtered(draft.sheet))
        return draft

    def _run(self, **changed: Any) -> Segmentation:
        own = {n: v for n, v in (self.arguments | changed).items() if n not in _NOT_FOR_A_PICTURE}
        if cut := getattr(Prepared, self.job.name, None):
            later = {n: v for n, v in own.items() if n not in declared(PrepareOptions)}
            return cut(self.prepared, **later)
        return self.job.function(self.picture, **own)

    def _named(self, result: Segmentation) -> Segmentation:
        if (classes := self.settings.get("classes")) is None and not result.legend:
            return result.named(self.category)
        return result.named(classes[0]) if classes and result.is_count else result

    def _filtered(self, sheet: Sheet) -> list[int]:
        least, most = self.settings.get("min_area") or 0, self.settings.get("max_area") or np.inf
        out = [label for label, area in sheet.areas().items() if not least <= area <= most]
        if self.settings.get("exclude_edge"):
            out += at_edge(self.picture.valid, sheet.painted(sheet.numbers)).tolist()
        return out

    def _stored_result(self, stored: Stored, fresh: Segmentation | None) -> Segmentation | None:
        """None if it says what the job does now, or is no longer a label image of this picture."""
        try:
            labels = read_image(stored.path).pixels[..., 0]
        except SegmenterError:
            return None
        labels = labels > 127 if stored.is_mask else labels
        if labels.shape != self.picture.shape or (fresh and np.array_equal(labels, fresh.labels)):
            return None
        sheet, classes = Sheet.of(labels.astype(np.int32)), self.settings.get("classes")
        names = dict(enumerate([classes] if isinstance(classes, str) else classes or (), 1))
        if colors := self.settings.get("colors"):
            return self._classified(sheet, names, colors, stored.confidence)
        segments = {
            label: Segment(names.get(label) or names.get(1, self.category), stored.confidence)
            for label in sheet.areas()
        }
        draft = Draft(sheet, segments, Sheet.blank(sheet.shape), self.job.name == "count")
        return draft.result(self.picture)

    def _classified(
        self, sheet: Sheet, names: dict[int, str], colors: list[str], confidence: float
    ) -> Segmentation | None:
        if sheet.numbers[-1] > len(names):  # the classifier's numbers have gaps
            return None
        result = Segmentation.of_things(
            self.picture, sheet.painted(sheet.numbers), np.full(len(names), confidence)
        )
        legend = {n: color_of(color) for n, color in enumerate(colors, 1)}
        return result.as_classes([*names.values()], legend)


def color_of(text: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(text[1:])
    return red, green, blue


def _obeying(result: Segmentation, strokes: Draft) -> Segmentation:
    """Each stroke has its class, if the classifier knows that."""
    numbers = {name: label for label, name in result.classes_by_label().items()}
    labels = result.labels.copy()
    for label, segment in strokes.segments.items():
        if segment.name in numbers:
            window = strokes.sheet.window_of(label)
            own = part(labels, window)
            own[(strokes.sheet.within(window) == label) & (own > 0)] = numbers[segment.name]
    return replace(result, labels=labels)
