"""An object's opacity on a grid of cells, redrawn ever closer where a network is unsure."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import enlarged, to_planes
from segmenter.image.working import fill_from_nearest
from segmenter.labels.windows import area, bounds, part, sides, widened
from segmenter.models import shipped
from segmenter.reading.strokes import BACKGROUND, OBJECT

_FIRST_CELLS = 480**2  # at most, in the view that corrects a rough outline
_USUAL_CELLS, _MOST_CELLS = 1_000_000, 3_300_000
_FEW_OPEN = 15_000  # cells: a narrow band is cheap to follow further, and a wide one is soft anyway
_DOUBT = 0.15  # the chance of an error, or of a mixed pixel, from which a cell stays open
_BLOCK, _CONTEXT = 16, 8  # cells: views are made of blocks, with a rim that is only looked at
_SMALL_TILE, _LARGE_TILE = 4, 20  # blocks along a side


@dataclass(frozen=True, eq=False)
class Sketch:
    window: np.ndarray
    """Of the picture. Nothing of the object lies outside it."""
    step: int
    """The pixels along a cell's side."""
    opacity: np.ndarray
    """(h, w) uint8."""
    is_open: np.ndarray
    """(h, w) bool: where the opacity may be wrong, or lies between the two ends."""
    firmness: float = 0.01
    """How firmly a solve holds to the opacity. Infinite once it has been solved."""

    @cached_property
    def mask(self) -> np.ndarray:
        """Over the window, at the picture's resolution. Nothing writes to it."""
        return enlarged(self.opacity, self.step, sides(self.window)) > 127

    @property
    def is_final(self) -> bool:
        """Whether a closer look would cost more than it shows."""
        most = _MOST_CELLS if np.count_nonzero(self.is_open) <= _FEW_OPEN else _USUAL_CELLS
        return self.step == 1 or 4 * self.opacity.size > most

    def detailed(self, picture: Picture) -> Self:
        """Redrawn ever closer, for as long as that pays."""
        return self if self.is_final else self.closer().redrawn(picture).detailed(picture)

    def closer(self) -> Self:
        """With cells of half the side, which know no more than these."""
        step = self.step // 2
        rows, columns = shape = cells_in(self.window, step)
        is_open = self.is_open.repeat(2, axis=1).repeat(2, axis=0)[:rows, :columns]
        return replace(self, step=step, opacity=enlarged(self.opacity, 2, shape), is_open=is_open)

    def redrawn(self, picture: Picture, least_doubt: float = _DOUBT) -> Self:
        opacity, is_open = self.opacity.copy(), np.zeros_like(self.is_open)
        for tile in _tiles(_open_blocks(self.is_open)):
            own = (tile * _BLOCK).clip(max=opacity.shape)
            seen = widened(own, _CONTEXT, opacity.shape)
            drawn, doubt = shipped("detail")(_packed(self._view(picture, seen)))
            part(opacity, own)[:] = 255 * part(_unpacked(drawn), own - seen[0]) + 0.5
            is_doubtful = (doubt[0] > least_doubt).repeat(2, axis=1).repeat(2, axis=0)
            part(is_open, own)[:] = part(is_doubtful, own - seen[0])
        return replace(self, opacity=opacity, is_open=is_open)

    def shares_marked(self, marks: np.ndarray) -> list[np.ndarray]:
        """How much of each cell is marked as object, and how much as background."""
        own = part(marks, self.window)[..., None]
        return [cell_means(own == side, self.step)[0] for side in (OBJECT, BACKGROUND)]

    def obeying(self, marks: np.ndarray) -> Self:
        on, off = self.shares_marked(marks)
        opacity = self.opacity.clip(255 * on + 0.5, 255.5 - 255 * off).astype(np.uint8)
        return replace(self, opacity=opacity, is_open=self.is_open & (np.maximum(on, off) < 0.99))

    def _view(self, picture: Picture, cells: np.ndarray) -> np.ndarray:
        """(4, h, w) RGB and opacity, in 0..1."""
        pixels = (self.window[0] + cells * self.step).clip(max=self.window[1])
        rgb = cell_means(part(picture.display, pixels), self.step)
        planes = np.concatenate([rgb, part(self.opacity, cells)[None]]) / np.float32(255)
        if picture.valid is None or (valid := part(picture.valid, pixels)).all():
            return planes
        return fill_from_nearest(planes, cell_means(valid[..., None], self.step)[0] > 0.999)


def first_step(window: np.ndarray) -> int:
    return 2 ** max(0, int(np.ceil(np.log2(area(window) / _FIRST_CELLS) / 2)))


def cells_in(window: np.ndarray, step: int) -> tuple[int, int]:
    rows, columns = -(-sides(window) // step)
    return int(rows), int(columns)


def cell_means(image: np.ndarray, step: int) -> np.ndarray:
    """(C, h, w) float32 of (H, W, C) pixels or marks. The last cells may be short."""
    short = -np.array(image.shape[:2]) % step
    image = image.view(np.uint8)
    if short.any():
        image = np.pad(image, [(0, short[0]), (0, short[1]), (0, 0)], "edge")
    return to_planes(image, (len(image) // step, image.shape[1] // step))


def _open_blocks(is_open: np.ndarray) -> np.ndarray:
    rows, columns = (np.arange(0, side, _BLOCK) for side in is_open.shape)
    strips = np.array([is_open[top : top + _BLOCK].any(0) for top in rows])
    return np.logical_or.reduceat(strips, columns, axis=1)


def _tiles(blocks: np.ndarray, corner: np.ndarray | int = 0) -> Iterator[np.ndarray]:
    """Windows that cover the marked blocks, and few others."""
    if not blocks.any():
        return
    tight = bounds(blocks)
    blocks, corner = part(blocks, tight), corner + tight[0]
    longest = max(blocks.shape)
    if longest <= _SMALL_TILE or (longest <= _LARGE_TILE and blocks.mean() > 0.6):
        yield corner + np.array([[0, 0], blocks.shape])
        return
    axis, half = np.argmax(blocks.shape), longest // 2
    for start, piece in zip((0, half), np.split(blocks, [half], axis), strict=True):
        yield from _tiles(piece, corner + start * (np.arange(2) == axis))


def _packed(planes: np.ndarray) -> np.ndarray:
    """In whole blocks, with each four pixels as channels."""
    if (short := -np.array(planes.shape) % _BLOCK * [0, 1, 1]).any():
        planes = np.pad(planes, np.c_[0 * short, short], "edge")
    fours = [planes[:, y::2, x::2] for y in (0, 1) for x in (0, 1)]
    return np.stack(fours, 1).reshape(-1, *fours[0].shape[1:])


def _unpacked(fours: np.ndarray) -> np.ndarray:
    plane = np.empty(np.multiply(fours.shape[1:], 2), np.float32)
    plane[::2, ::2], plane[::2, 1::2], plane[1::2, ::2], plane[1::2, 1::2] = fours
    return plane
