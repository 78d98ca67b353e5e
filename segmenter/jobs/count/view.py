"""What the network makes of the picture at one scale."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.working import working_image
from segmenter.jit import helper, kernel
from segmenter.jobs.count.contrast import Contrast, Gauge
from segmenter.labels.windows import between_cuts, cuts, sides, widened, within
from segmenter.models import STRIDE, Model, shipped

_EXACT, _QUICK = ("counter", 512), ("quick_counter", 800)  # with tiles that fit the cache
_MARGIN = 32
_LARGE = 1_100_000  # pixels


@dataclass(frozen=True, eq=False)
class View:
    """`fine` and `way` reach on to whole strides."""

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
        planes = planes_of(picture, scale, gauge)
        return cls.of_planes(planes, scale, gauge is not None or planes[0].size > _LARGE)

    @classmethod
    def of_planes(cls, planes: np.ndarray, scale: float = 1, is_quick: bool = True) -> Self:
        """The network in 8 bits is nearly as good, and worth it where there is much to see."""
        name, side = _QUICK if is_quick else _EXACT
        return cls(
            planes.shape[1:],
            scale,
            *_answers(shipped(name), planes, side),
            np.abs(planes[0, ::2, ::2]),
        )


def planes_of(picture: Picture, scale: float, gauge: Gauge | None) -> np.ndarray:
    """Up to three, as the network is to see them. With no gauge, the picture is its own."""
    pixels = picture.shape[0] * picture.shape[1] * scale**2
    working = working_image(picture, pixels, gauge.span if gauge else None)
    contrast = gauge.contrast if gauge else Contrast.of(working.planes, working.valid)
    planes = contrast.leading(len(working.planes))(working.planes)
    if scale <= 1:
        return planes
    return resize(planes, tuple(round(side * scale) for side in picture.shape))


def _answers(network: Model, planes: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """In tiles, so that the network's memory does not grow with the image."""
    rows, columns = shape = tuple(-(-length // STRIDE) * STRIDE for length in planes.shape[1:])
    fine = np.empty((2, rows, columns), np.float32)
    way = np.empty((2, rows // 2, columns // 2), np.float32)
    if rows * columns <= (side + 2 * _MARGIN) ** 2:
        side = max(shape)
    for tile in between_cuts(*(cuts(length, side, _MARGIN, STRIDE) for length in shape)):
        seen = widened(tile, _MARGIN, shape)
        [cells] = network(_packed(within(planes, seen), sides(seen) // 2))
        _unpack(cells, *seen[0] // 2, *(tile // 2).ravel(), fine, way)
    return fine, way


def _packed(planes: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Their pixels by fours, which the runtime would pack far more slowly."""
    packed = np.zeros((12, *cells), np.float32)
    for down, across in product((0, 1), repeat=2):
        part = planes[:, down::2, across::2]
        packed[2 * down + across :: 4][*map(slice, part.shape)] = part
    return packed


@kernel
def _unpack(
    cells: np.ndarray,
    first_row: int,
    first_column: int,
    top: int,
    left: int,
    bottom: int,
    right: int,
    fine: np.ndarray,
    way: np.ndarray,
) -> None:
    """A cell holds each of `fine` for its four pixels, and then `way`."""
    for plane in range(2):
        for row in range(top, bottom):
            y, x = row - first_row, left - first_column
            for down in range(2):
                even, odd = (
                    cells[4 * plane + 2 * down, y][x:],
                    cells[4 * plane + 2 * down + 1, y][x:],
                )
                line = fine[plane, 2 * row + down][2 * left :]
                for cell in range(right - left):
                    line[2 * cell], line[2 * cell + 1] = even[cell], odd[cell]
            steps, line = cells[8 + plane, y][x:], way[plane, row][left:]
            for cell in range(right - left):
                line[cell] = steps[cell]


@helper
def between(plane: np.ndarray, y: float, x: float) -> float:
    """A plane's value between its pixels."""
    row, column, one = np.uint32(y), np.uint32(x), np.uint32(1)
    upper = plane[row, column] + (x - column) * (plane[row, column + one] - plane[row, column])
    left = plane[row + one, column]
    return upper + (y - row) * (
        left + (x - column) * (plane[row + one, column + one] - left) - upper
    )
