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
_TILE, _MARGIN = 1024, 64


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
    padded = np.zeros((3, *shape), np.float32)
    padded[:, : planes.shape[1], : planes.shape[2]] = planes
    if max(shape) <= _TILE + 2 * _MARGIN:
        return network(padded)
    steps = 1, 2, CELL
    whole = [np.empty((2, shape[0] // step, shape[1] // step), np.float32) for step in steps]
    for top, left in product(*(range(0, side, _TILE) for side in shape)):
        above, before = min(top, _MARGIN), min(left, _MARGIN)
        reach = _TILE + _MARGIN
        parts = network(padded[:, top - above : top + reach, left - before : left + reach])
        for out, part, step in zip(whole, parts, steps, strict=True):
            own = np.s_[:, : _TILE // step, : _TILE // step]
            out[:, top // step :, left // step :][own] = part[:, above // step :, before // step :][
                own
            ]
    return whole
