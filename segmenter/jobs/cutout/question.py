"""What is known of one object, and the planes in which a network is told."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import to_planes
from segmenter.jobs.cutout.patch import Patch
from segmenter.labels.numbering import absorb_small
from segmenter.labels.windows import holds, part, sides, widened

_MARGIN = 0.2  # of surroundings, on each side of the object
_LEAST_MARGIN = 3  # pixels


def _no_pixels() -> np.ndarray:
    return np.empty((0, 2), int)


@dataclass(frozen=True, eq=False)
class Question:
    box: np.ndarray | None = None
    """A window, in fractions of pixels."""
    on: np.ndarray = field(default_factory=_no_pixels)
    """(N, 2) rows and columns that are marked as object."""
    off: np.ndarray = field(default_factory=_no_pixels)
    """The same for the background."""
    before: Patch | None = None
    """The mask that is being corrected."""

    def clicked(self, row: int, column: int, is_object: bool) -> Self:
        """A click outranks an earlier mark on the same pixel."""
        pixel = np.array([row, column])
        on, off = (marks[(marks != pixel).any(1)] for marks in (self.on, self.off))
        if is_object:
            return replace(self, on=np.vstack([on, pixel]), off=off)
        return replace(self, on=on, off=np.vstack([off, pixel]))

    def reaching_its_marks(self) -> Self:
        """Without the box, if the object is marked beyond it."""
        is_inside = self.box is None or holds(self.box.round(), self.on).all()
        return self if is_inside else replace(self, box=None)

    def objections(self) -> tuple[np.ndarray, np.ndarray]:
        """The marks that `before` goes against: those of the object, and of the background."""
        assert self.before
        return self.on[~self.before.at(self.on)], self.off[self.before.at(self.off)]

    def answer(self, picture: Picture, min_area: int) -> Patch:
        """`before`, made to follow the hints to the pixel. A mark outranks the box."""
        patch = self.before
        assert patch
        if min_area and patch.mask.any():
            window = widened(patch.window, min_area, picture.shape)  # so the ground is no speck
            mask = absorb_small(patch.within(window).astype(np.int32), min_area) > 0
            patch = replace(Patch.of(mask, patch.confidence, window[0]), sketch=patch.sketch)
        if self.box is not None:
            patch = patch.clipped(self.box)
        if picture.valid is not None:
            patch = replace(patch, mask=patch.mask & part(picture.valid, patch.window))
        return patch.obeying(self.on, self.off)

    def planes(self, window: np.ndarray, cells: int) -> np.ndarray:
        """(4, cells, cells): the four fields, within the window."""
        planes, shape = np.zeros((4, cells, cells), np.float32), (cells, cells)
        if self.box is not None:
            start, end = ((self.box - window[0]) * cells / sides(window))[..., None] - np.arange(
                cells
            )
            planes[0] = np.outer(*(end.clip(0, 1) - start.clip(0, 1)))
        planes[1][cells_of(self.on, window, shape)] = 1
        planes[2][cells_of(self.off, window, shape)] = 1
        if self.before:
            planes[3] = to_planes(
                self.before.on_grid(window, (2 * cells,) * 2).view(np.uint8)[..., None], shape
            )
        return planes


def cells_of(pixels: np.ndarray, window: np.ndarray, shape: tuple[int, ...]) -> tuple:
    """An index into a grid over the window, for those of the pixels that lie in it."""
    seen = pixels[holds(window, pixels)]
    return tuple(((seen + 0.5 - window[0]) * shape / sides(window)).astype(int).T)


def window_around(
    thing: np.ndarray, shape: tuple[int, ...], margin: float | np.ndarray = _MARGIN
) -> np.ndarray:
    """A thin thing gets more room beside it, since the window will be squeezed to a square."""
    room = np.maximum(sides(thing), sides(thing).max() / 3)
    return widened(thing, np.maximum(margin * room, _LEAST_MARGIN), shape)
