"""One object's mask, kept no larger than the object."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.labels.windows import bounds, common, holding, holds, joined, part, sides
from segmenter.matting.sketch import Sketch


@dataclass(frozen=True, eq=False)
class Patch:
    window: np.ndarray
    mask: np.ndarray
    """Bool, of the window's size. Nothing writes to it."""
    confidence: float
    sketch: Sketch | None = None
    """The soft original, if it was drawn from one."""

    @classmethod
    def drawn_from(cls, sketch: Sketch, picture: Picture, confidence: float) -> Self:
        mask = sketch.mask
        if picture.valid is not None:
            mask = mask & part(picture.valid, sketch.window)
        return replace(cls.of(mask, confidence, sketch.window[0]), sketch=sketch)

    @classmethod
    def of(cls, mask: np.ndarray, confidence: float, corner: np.ndarray | int = 0) -> Self:
        """From a mask whose first pixel is this one of the image."""
        tight = bounds(mask) if mask.any() else np.zeros((2, 2), int)
        return cls(tight + corner, part(mask, tight), confidence)

    def within(self, window: np.ndarray) -> np.ndarray:
        """A new array of that window's size."""
        mask, both = np.zeros(sides(window), bool), common(window, self.window)
        part(mask, both - window[0])[:] = part(self.mask, both - self.window[0])
        return mask

    def at(self, pixels: np.ndarray) -> np.ndarray:
        found = holds(self.window, pixels)
        found[found] = self.mask[*(pixels[found] - self.window[0]).T]
        return found

    def on_grid(self, window: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """The mask at the centre of each cell of a grid over a window."""
        rows, columns = (
            (start + (np.arange(cells) + 0.5) * length / cells).astype(int) - corner
            for start, length, cells, corner in zip(
                window[0], sides(window), shape, self.window[0], strict=True
            )
        )
        grid, (height, width) = np.zeros(shape, bool), self.mask.shape
        down, across = (rows >= 0) & (rows < height), (columns >= 0) & (columns < width)
        grid[np.ix_(down, across)] = self.mask[np.ix_(rows[down], columns[across])]
        return grid

    def reach(self, *others: np.ndarray) -> np.ndarray:
        """The window that holds it and these."""
        return joined(self.window, *others) if self.mask.size else joined(*others)

    def clipped(self, window: np.ndarray) -> Self:
        both = common(window.round().astype(int), self.window)
        return self.of(part(self.mask, both - self.window[0]), self.confidence, both[0])

    def obeying(self, on: np.ndarray, off: np.ndarray) -> Self:
        """With these (N, 2) pixels in it, and those not."""
        on, off = on[~self.at(on)], off[self.at(off)]
        if not len(on) + len(off):
            return self
        window = self.reach(holding(np.concatenate([on, off])))
        mask = self.within(window)
        mask[*(on - window[0]).T], mask[*(off - window[0]).T] = True, False
        return replace(self, window=window, mask=mask)
