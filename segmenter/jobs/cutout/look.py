"""What one look at a window has found, on a coarse grid, and its way back to pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.working import working_image
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import cells_of
from segmenter.labels.refine import enlarge, refine
from segmenter.labels.windows import area, bounds, common, resized_part, sides, widened

_WORKING_PIXELS = 160_000
_REACH = 3  # cells by which refinement can move an outline


@dataclass(frozen=True, eq=False)
class Look:
    window: np.ndarray
    odds: np.ndarray
    """(h, w) float32 over the window: the logarithm of the odds of the object."""

    def with_odds(self, odds: np.ndarray) -> Self:
        return type(self)(self.window, odds.astype(np.float32))

    def under(self, pixels: np.ndarray) -> np.ndarray:
        """Which cells hold any of these (N, 2) pixels."""
        cells = np.zeros(self.odds.shape, bool)
        cells[cells_of(pixels, self.window, cells.shape)] = True
        return cells

    def place(self, cells: np.ndarray) -> np.ndarray:
        """The window of the image that holds these cells."""
        return self.window[0] + bounds(cells) * sides(self.window) / self.odds.shape

    def pixels_of(self, cells: np.ndarray, window: np.ndarray) -> np.ndarray:
        """For each pixel in a part of the window, the value of its cell."""
        rows, columns = (
            (2 * np.arange(*(span - start)) + 1) * count // (2 * length)
            for span, start, count, length in zip(
                window.T, self.window[0], cells.shape, sides(self.window), strict=True
            )
        )
        return cells.take(columns, axis=1).take(rows, axis=0)

    def over(self, window: np.ndarray, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """The odds in a part of the window: for each pixel, or on a grid of this shape."""
        corners = (window - self.window[0]) * self.odds.shape / sides(self.window)
        return resized_part(self.odds, corners, shape or sides(window).tolist())

    def drawn(self, picture: Picture, around: np.ndarray | None = None) -> Patch:
        """The object in pixels, with its outline on the picture's own edges.

        With `around`, only as much of it as lies near those cells.
        """
        found = self.odds > 0
        if not (cells := found if around is None else around).any():
            return Patch.of(cells, 0)
        margin = _REACH * sides(self.window) / self.odds.shape + 1
        window = common(widened(self.place(cells), margin, picture.shape), self.window)
        seen = picture.cropped(window)
        working = working_image(seen, _WORKING_PIXELS)
        labels = (self.over(window, working.shape) > 0).astype(np.int32)
        if working.valid is not None:
            labels[~working.valid] = -1
        if area(self.window) >= self.odds.size:  # an enlarged view has drawn finer than this could
            refine(labels, working)
        return Patch(window, enlarge(labels, working, seen) > 0, self.expected_overlap(found))

    def expected_overlap(self, cells: np.ndarray) -> float:
        """The IoU of a mask on this grid, were the odds true."""
        chance = 0.5 + 0.5 * np.tanh(self.odds / 2)
        return float(chance[cells].sum() / max(cells.sum() + chance[~cells].sum(), 1))
