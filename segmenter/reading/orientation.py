"""Turning rasters upright."""

from dataclasses import replace

import numpy as np

from segmenter.reading.raster import Raster

# EXIF orientation: the steps along rows and columns, after the transpose that 5 to 8 need.
_STEPS = {2: (1, -1), 3: (-1, -1), 4: (-1, 1), 5: (1, 1), 6: (1, -1), 7: (-1, -1), 8: (-1, 1)}
_TRANSPOSED = (5, 6, 7, 8)


def upright_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return (height, width) if orientation in _TRANSPOSED else (width, height)


def upright(raster: Raster) -> Raster:
    """Apply the raster's orientation, as views of its arrays."""
    if raster.orientation not in _STEPS:
        return raster
    transposed = raster.orientation in _TRANSPOSED
    down, right = _STEPS[raster.orientation]

    def turn(array: np.ndarray) -> np.ndarray:
        return (array.swapaxes(0, 1) if transposed else array)[::down, ::right]

    size = raster.pixel_size
    return replace(
        raster,
        samples=turn(raster.samples),
        missing=None if raster.missing is None else turn(raster.missing),
        spare={number: turn(plane) for number, plane in raster.spare.items()},
        orientation=1,
        pixel_size=(size[1], size[0], size[2]) if size and transposed else size,
        placement=None,  # it places the stored grid on the map, and would misplace this one
        tiff_tags=(),
    )
