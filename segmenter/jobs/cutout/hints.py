"""What the user said about the object, in the picture's pixels and in the graph's nodes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.graph.regions import RegionGraph
from segmenter.image import Picture
from segmenter.jobs.strokes import Strokes
from segmenter.options import box_corners
from segmenter.reading.strokes import BACKGROUND, OBJECT


def read_box(box: Any, picture: Picture) -> tuple[slice, slice]:
    """The rows and columns of (x0, y0, x1, y1), clipped to the picture."""
    x0, y0, x1, y1 = box_corners(box)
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
