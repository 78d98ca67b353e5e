"""Turning rasters upright, and laying arrays out row by row."""

from dataclasses import replace

import numpy as np

from segmenter.image.raster import Raster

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


def packed(array: np.ndarray) -> np.ndarray:
    """An (H, W, C) array in C order; the array itself if it is so already."""
    if array.flags.c_contiguous or array.shape[2] > 4:
        return np.ascontiguousarray(array)
    # numpy's own copy loops over the few channels innermost, which is several times slower.
    # Tiles keep a turned source in the cache.
    copy = np.empty(array.shape, array.dtype)
    for top in range(0, array.shape[0], 256):
        for left in range(0, array.shape[1], 256):
            for channel in range(array.shape[2]):
                tile = np.s_[top : top + 256, left : left + 256, channel]
                copy[tile] = array[tile]
    return copy


def bands(array: np.ndarray) -> list[slice]:
    """Bands of rows, small enough that float temporaries of one take little memory."""
    rows = max(1, 2**18 // array[0].size)
    return [slice(top, top + rows) for top in range(0, len(array), rows)]


def sample_pixels(array: np.ndarray, valid: np.ndarray | None = None) -> np.ndarray:
    """(N, C): all valid pixels of a small (H, W, C) array, or an even spread of a large one's."""
    count = array.shape[0] * array.shape[1] if valid is None else np.count_nonzero(valid)
    step = int((count / 2**16) ** 0.5) | 1  # odd, so as not to fall in step with a fine pattern
    spread = array[::step, ::step]
    if valid is None:
        return spread.reshape(-1, array.shape[2])
    kept = valid[::step, ::step]
    return spread[kept] if kept.any() else array[valid]
