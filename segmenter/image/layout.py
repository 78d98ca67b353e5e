"""Laying arrays out row by row, and sampling them."""

import numpy as np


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


def nearest(array: np.ndarray, shape: tuple[int, ...], at: float = 0.5) -> np.ndarray:
    """Resize the first two axes, by taking the pixel that lies so far into each new one."""
    if array.shape[:2] == shape:
        return array.copy()
    sides = zip(array.shape, shape, strict=False)
    rows, columns = (((np.arange(new) + at) * old // new).astype(np.intp) for old, new in sides)
    return array.take(rows, 0).take(columns, 1)
