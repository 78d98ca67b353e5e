"""What the user said about the object, in the picture's pixels and in the graph's nodes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.graph.regions import RegionGraph
from segmenter.image import Picture
from segmenter.reading import read_marks
from segmenter.reading.sources import name_of

OBJECT, BACKGROUND = 1, 2


@dataclass(frozen=True, eq=False)
class Strokes:
    name: str
    pixels: np.ndarray
    """Flat indices of the marked pixels that count."""
    numbers: np.ndarray
    """The labels in use, rising."""
    index: np.ndarray
    """Each marked pixel's place in `numbers`."""
    counts: np.ndarray
    """(nodes, len(numbers)) marked pixels."""

    @classmethod
    def of(cls, source: Any, picture: Picture, graph: RegionGraph) -> Self:
        marks = read_marks(source, picture)
        pixels = np.flatnonzero(
            marks != 0 if picture.valid is None else (marks != 0) & picture.valid
        )
        numbers, index = np.unique(marks.ravel()[pixels], return_inverse=True)
        position = np.array(np.divmod(pixels, picture.shape[1])).T
        rows, columns = (((position + 1) * graph.nodes.shape - 1) // picture.shape).T
        cells = graph.nodes[rows, columns].astype(np.int64) * len(numbers) + index
        counts = np.bincount(cells, minlength=len(graph) * len(numbers))
        return cls(
            name_of(source, "marks"),
            pixels,
            numbers,
            index,
            counts.reshape(len(graph), len(numbers)),
        )

    def nodes(self, number: int) -> np.ndarray:
        """The nodes in which this label has most of the marked pixels."""
        own = self.counts[:, self.numbers == number].sum(1)
        return np.flatnonzero(2 * own > self.counts.sum(1))

    def check_for_segments(self, k: int | None) -> None:
        if not len(self.numbers):
            raise SegmenterError(f"{self.name}: there are no strokes on the pixels that count")
        if k not in (None, len(self.numbers)):
            raise SegmenterError(f"{self.name}: there are {len(self.numbers)} labels, but k is {k}")

    def check_for_cutout(self) -> None:
        if self.numbers.max(initial=0) > BACKGROUND:
            raise SegmenterError(
                f"{self.name}: a cut-out's marks are 0 unmarked, 1 object and 2 background, "
                f"not {self.numbers[-1]}"
            )
        if OBJECT not in self.numbers:
            raise SegmenterError(
                f"{self.name}: there is no object stroke on the pixels that count; "
                "mark the object in green or with 1"
            )


def read_box(box: Any, picture: Picture) -> tuple[slice, slice]:
    """The rows and columns of (x0, y0, x1, y1), clipped to the picture."""
    try:
        x0, y0, x1, y1 = (round(float(number)) for number in box)
    except (TypeError, ValueError, OverflowError):
        raise OptionError(f"box must be four numbers, x0, y0, x1, y1, not {box!r}") from None
    if x0 >= x1 or y0 >= y1:
        raise OptionError(f"box must have x0 < x1 and y0 < y1, in pixels, not {box!r}")
    if any(0 < float(number) < 1 for number in box) and max(x1, y1) <= 1:
        raise OptionError(f"box is in pixels, not in shares of the image like {box!r}")
    height, width = picture.shape
    if x0 >= width or y0 >= height or x1 <= 0 or y1 <= 0:
        raise SegmenterError(
            f"{picture.name}: the box {box!r} lies outside its {width}x{height} pixels"
        )
    return slice(max(y0, 0), min(y1, height)), slice(max(x0, 0), min(x1, width))


def obey(mask: np.ndarray, box: tuple[slice, slice] | None, strokes: Strokes | None) -> None:
    """Make a mask follow the hints to the pixel. A stroke outranks the box."""
    if box is not None:
        rows, columns = box
        mask[: rows.start] = mask[rows.stop :] = 0
        mask[:, : columns.start] = mask[:, columns.stop :] = 0
    if strokes is not None:
        mask.put(strokes.pixels, strokes.numbers[strokes.index] == OBJECT)


@dataclass(frozen=True, eq=False)
class Hints:
    """Boxes are [[top, left], [bottom, right]] as shares of the image's height and width."""

    object_nodes: np.ndarray
    background_nodes: np.ndarray
    box: np.ndarray | None

    @classmethod
    def of(
        cls, strokes: Strokes | None, box: tuple[slice, slice] | None, shape: tuple[int, int]
    ) -> Self:
        corners = None if box is None else np.array([[s.start, s.stop] for s in box]).T / shape
        if strokes is None:
            return cls(np.empty(0, int), np.empty(0, int), corners)
        strokes.check_for_cutout()
        return cls(strokes.nodes(OBJECT), strokes.nodes(BACKGROUND), corners)

    @property
    def given(self) -> bool:
        return self.box is not None or len(self.object_nodes) > 0

    @property
    def window(self) -> np.ndarray:
        """The part of the image worth looking at: the box and a margin of background."""
        if self.box is None:
            return np.array([[0.0, 0], [1, 1]])
        return (self.box + [[-0.15], [0.15]] * (self.box[1] - self.box[0])).clip(0, 1)

    def outside(self, graph: RegionGraph) -> np.ndarray:
        """Whether each node's centre lies outside the box."""
        if self.box is None:
            return np.zeros(len(graph), bool)
        place = (graph.centre + 0.5) / graph.nodes.shape
        return ((place < self.box[0]) | (place > self.box[1])).any(1)
