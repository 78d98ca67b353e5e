"""A result while a person corrects it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from segmenter.drafts.brush import Path, stroke
from segmenter.errors import OptionError, SegmenterError
from segmenter.image import Picture
from segmenter.jobs.cutout.hints import Click
from segmenter.labels.sheet import Sheet
from segmenter.labels.windows import part, whole
from segmenter.matting.edge import Edge
from segmenter.options import DEFAULT_CLASS
from segmenter.reading.strokes import BACKGROUND, OBJECT
from segmenter.result import Segmentation, checked


class Segment(NamedTuple):
    name: str = DEFAULT_CLASS
    confidence: float = 1.0
    box: list[list[float]] | None = None
    """The window that it was asked for in. Further clicks heed that, and the earlier clicks."""
    clicks: tuple[Click, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Draft:
    """Every change gives a new draft. A segment keeps its label, so labels may have gaps."""

    sheet: Sheet
    segments: dict[int, Segment]
    """By rising label."""
    brushed: Sheet
    """1 on the pixels that a brush has decided."""
    is_count: bool = False

    @classmethod
    def of(cls, result: Segmentation) -> Self:
        sheet, edge = Sheet.of(checked(result).labels), result.edge or Edge()
        classes, confidence = result.classes_by_label(), result.confidence_by_label()
        boxes = dict(enumerate(edge.boxes, 1)) if len(edge.boxes) == result.k else {}
        segments = {
            n: Segment(classes[n], confidence[n], boxes[n].tolist() if n in boxes else None)
            for n in sheet.areas()
        }
        return cls(sheet, segments, Sheet.blank(sheet.shape), result.is_count)

    @classmethod
    def blank(cls, shape: tuple[int, int]) -> Self:
        return cls(Sheet.blank(shape), {}, Sheet.blank(shape))

    @property
    def next_label(self) -> int:
        """The label that a new segment takes."""
        return max(self.segments, default=0) + 1

    def label_at(self, x: float, y: float) -> int:
        return int(self.sheet.at(*self.pixel(x, y)))

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        """A point's row and column."""
        height, width = self.sheet.shape
        if not (0 <= x < width and 0 <= y < height):
            raise SegmenterError(f"the point ({x}, {y}) lies outside the {width}x{height} pixels")
        return int(y), int(x)

    def painted(self, path: Path, size: int, label: int | None = None) -> Self:
        """With a round brush drawn along the path. Label 0 erases, and None is a new segment."""
        label, paint = self.target(label), stroke(path, size, self.sheet.shape)
        labels, brushed = self.sheet.within(paint.window), self.brushed.within(paint.window)
        labels[paint.mask], brushed[paint.mask] = label, 1
        segment = self.segments.get(label, Segment())._replace(box=None)
        draft = self.pasted(paint.window, labels, {label: segment})
        return replace(draft, brushed=self.brushed.pasted(paint.window, brushed))

    def named(self, label: int, name: str) -> Self:
        if not (isinstance(name, str) and name):
            raise OptionError(f"a class needs a name, not {name!r}")
        named = {n: one._replace(name=name) for n, one in self.segments.items() if n == label}
        return replace(self, segments=self.segments | named)

    def without(self, *labels: int) -> Self:
        return self.merged(labels, 0)

    def merged(self, labels: tuple[int, ...], into: int) -> Self:
        numbers = self.sheet.numbers
        return self._with(self.sheet.renumbered(np.where(np.isin(numbers, labels), into, numbers)))

    def target(self, label: int | None) -> int:
        """The label itself if it is 0 or a segment's, and otherwise that of a new one."""
        return label if label is not None and label in (0, *self.segments) else self.next_label

    def pasted(self, window: np.ndarray, labels: np.ndarray, changed: dict[int, Segment]) -> Self:
        draft = replace(self, segments=self.segments | changed)
        return draft._with(self.sheet.pasted(window, labels))

    def fitted_to(self, picture: Picture) -> Self:
        """Less the pixels that the picture leaves out."""
        if picture.shape != self.sheet.shape:
            raise SegmenterError(f"{picture.name}: has another size than its corrections")
        if picture.valid is None:
            return self
        window = self.sheet.window_of(*self.segments)
        return self.pasted(window, self.sheet.within(window) * part(picture.valid, window), {})

    def result(self, picture: Picture) -> Segmentation:
        """With the segments numbered from 1."""
        fitted = self.fitted_to(picture)
        sheet, segments = fitted.sheet, fitted.segments.values()
        labels = sheet.painted((sheet.numbers > 0).cumsum(dtype=np.int32))
        confidence = np.array([segment.confidence for segment in segments])
        result = Segmentation.of_things(picture, labels, confidence)
        classes = [segment.name for segment in segments]
        return replace(result, classes=classes, is_count=self.is_count, edge=self._edge(labels))

    def _with(self, sheet: Sheet) -> Self:
        segments = {label: self.segments[label] for label in sheet.areas()}
        return replace(self, sheet=sheet, segments=segments)

    def _edge(self, labels: np.ndarray) -> Edge:
        """A matte may soften what a network drew, but not what a person decided."""
        marks = None
        if self.brushed.areas():
            sides = np.where(labels > 0, np.uint8(OBJECT), np.uint8(BACKGROUND))
            marks = sides * self.brushed.within(whole(labels.shape))
        asked = (click for segment in self.segments.values() for click in segment.clicks)
        clicks = tuple((y, x, bool(labels[y, x])) for y, x, _ in asked)
        return Edge(is_learned=not self.is_count, marks=marks, clicks=clicks)
