"""A user's marks, in the picture's pixels and in the graph's nodes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.graph.regions import RegionGraph
from segmenter.image import Picture
from segmenter.reading.sources import name_of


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
        from segmenter.reading.classes import read_segment_marks

        marks = read_segment_marks(source, picture)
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

    def check_for_segments(self, k: int | None) -> None:
        if not len(self.numbers):
            raise SegmenterError(f"{self.name}: there are no strokes on the pixels that count")
        if k not in (None, len(self.numbers)):
            raise SegmenterError(f"{self.name}: there are {len(self.numbers)} labels, but k is {k}")
