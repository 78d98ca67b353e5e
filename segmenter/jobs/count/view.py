"""What the network makes of the picture at one scale."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.working import working_image
from segmenter.jit import helper
from segmenter.jobs.count.contrast import Contrast, Gauge
from segmenter.labels.windows import between_cuts, cuts, widened, within
from segmenter.models import STRIDE, shipped

_TILE, _MARGIN = 512, 32


@dataclass(frozen=True, eq=False)
class View:
    """Its planes reach on to whole strides."""

    shape: tuple[int, int]
    scale: float
    """Its pixels for each of the picture's, along a side."""
    fine: np.ndarray
    """(2, h, w): the log odds of a thing, and those of a pixel's depth in it."""
    way: np.ndarray
    """(2, h / 2, w / 2): down and across towards the thing's middle; about 1 long at its edge."""
    contrast: np.ndarray
    """(h / 2, w / 2): how far the picture is from its ground."""

    @classmethod
    def of(cls, picture: Picture, scale: float, gauge: Gauge | None = None) -> Self:
        return cls.of_planes(planes_of(picture, scale, gauge), scale)

    @classmethod
    def of_planes(cls, planes: np.ndarray, scale: float = 1) -> Self:
        packed = _packed(planes)
        return cls(planes.shape[1:], scale, *_answers(packed), np.abs(packed[0]))


def planes_of(picture: Picture, scale: float, gauge: Gauge | None) -> np.ndarray:
    """Up to three, as the network is to see them. With no gauge, the picture is its own."""
    pixels = picture.shape[0] * picture.shape[1] * scale**2
    working = working_image(picture, pixels, gauge.span if gauge else None)
    contrast = gauge.contrast if gauge else Contrast.of(working.planes, working.valid)
    planes = contrast.leading(len(working.planes))(working.planes)
    if scale <= 1:
        return planes
    return resize(planes, tuple(round(side * scale) for side in picture.shape))


def _packed(planes: np.ndarray) -> np.ndarray:
    """Their pixels by fours, which the runtime would pack far more slowly."""
    cells = (-(-side // STRIDE) * STRIDE // 2 for side in planes.shape[1:])
    packed = np.zeros((12, *cells), np.float32)
    for down, across in product((0, 1), repeat=2):
        part = planes[:, down::2, across::2]
        packed[2 * down + across :: 4][*map(slice, part.shape)] = part
    return packed


def _answers(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In tiles, so that the network's memory does not grow with the image."""
    network, shape = shipped("counter"), (2 * packed.shape[1], 2 * packed.shape[2])
    if shape[0] * shape[1] <= (_TILE + 2 * _MARGIN) ** 2:
        fine, way = network(packed)
        return fine, way
    fine, way = np.empty((2, *shape), np.float32), np.empty((2, *packed.shape[1:]), np.float32)
    for tile in between_cuts(*(cuts(side, _TILE, _MARGIN, STRIDE) for side in shape)):
        seen = widened(tile, _MARGIN, shape)
        answers = network(within(packed, seen // 2))
        for out, answer, step in zip((fine, way), answers, (1, 2), strict=True):
            within(out, tile // step)[:] = within(answer, (tile - seen[0]) // step)
    return fine, way


@helper
def between(plane: np.ndarray, y: float, x: float) -> float:
    """A plane's value between its pixels."""
    row, column, one = np.uint32(y), np.uint32(x), np.uint32(1)
    upper = plane[row, column] + (x - column) * (plane[row, column + one] - plane[row, column])
    left = plane[row + one, column]
    return upper + (y - row) * (
        left + (x - column) * (plane[row + one, column + one] - left) - upper
    )
