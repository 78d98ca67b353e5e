"""What the network makes of the picture at one scale."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.working import working_image
from segmenter.jobs.count.contrast import Contrast
from segmenter.models import STRIDE, shipped

CELL = 8  # pixels along a side of the cells that have a size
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
    coarse: np.ndarray
    """(2, h / CELL, w / CELL): the log odds of a thing, and the log of its diameter over 16."""

    @classmethod
    def of(cls, picture: Picture, scale: float) -> Self:
        working = working_image(picture, picture.shape[0] * picture.shape[1] * scale**2)
        planes = Contrast.of(working.planes, working.valid)(working.planes)
        if scale > 1:
            planes = resize(planes, tuple(round(side * scale) for side in picture.shape))
        return cls(planes.shape[1:], scale, *_answers(planes))


def _answers(planes: np.ndarray) -> list[np.ndarray]:
    """In tiles, so that the network's memory does not grow with the image."""
    network, shape = shipped("counter"), [-(-side // STRIDE) * STRIDE for side in planes.shape[1:]]
    # Packed by fours here, which the runtime would do far more slowly.
    packed = np.zeros((12, shape[0] // 2, shape[1] // 2), np.float32)
    for down, across in product((0, 1), repeat=2):
        part = planes[:, down::2, across::2]
        packed[2 * down + across :: 4, : part.shape[1], : part.shape[2]] = part
    if shape[0] * shape[1] <= (_TILE + 2 * _MARGIN) ** 2:
        return network(packed)
    steps = 1, 2, CELL
    whole = [np.empty((2, shape[0] // step, shape[1] // step), np.float32) for step in steps]
    for top, left in product(*(range(0, side, _TILE) for side in shape)):
        above, before = min(top, _MARGIN), min(left, _MARGIN)
        rows = slice((top - above) // 2, (top + _TILE + _MARGIN) // 2)
        parts = network(packed[:, rows, (left - before) // 2 : (left + _TILE + _MARGIN) // 2])
        for out, part, step in zip(whole, parts, steps, strict=True):
            own = np.s_[:, : _TILE // step, : _TILE // step]
            out[:, top // step :, left // step :][own] = part[:, above // step :, before // step :][
                own
            ]
    return whole
