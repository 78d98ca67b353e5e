"""Resizing of float planes, and of whole photos into them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from segmenter.jit import kernel


def fit_shape(shape: tuple[int, ...], pixels: float) -> tuple[int, int]:
    """The height and width that have about this many pixels, in the proportions of `shape`."""
    scale = (pixels / (shape[0] * shape[1])) ** 0.5
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def to_planes(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize (H, W, C) to float32 (C, h, w): by area when shrinking, linearly when enlarging."""
    height, width, channels = image.shape
    planes = np.empty((channels, *shape), np.float32)
    _resample(_rows(image), *_taps(height, shape[0]), *_taps(width, shape[1], channels), planes)
    return planes


def resize(planes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize (C, H, W) to (C, h, w)."""
    if planes.shape[1:] == shape:
        return np.ascontiguousarray(planes)
    taps = *_taps(planes.shape[1], shape[0]), *_taps(planes.shape[2], shape[1])
    resized = np.empty((len(planes), 1, *shape), np.float32)
    for plane, out in zip(planes, resized, strict=True):
        _resample(_rows(plane), *taps, out)
    return resized[:, 0]


def enlarged(plane: np.ndarray, factor: int, shape: Sequence[int] | np.ndarray) -> np.ndarray:
    """A uint8 plane, linearly, and cut to a shape that may lack a part of its last cells."""
    if factor == 1:
        return plane
    out = np.empty((shape[0], factor * plane.shape[1]), np.uint8)
    _enlarge(_rows(plane), factor, out)
    return out[:, : shape[1]]


def _rows(image: np.ndarray) -> np.ndarray:
    rows = np.ascontiguousarray(image).reshape(len(image), -1)
    rows.flags.writeable = False  # on this view only: one compiled form then serves all arrays
    return rows


@lru_cache(64)
def _taps(old: int, new: int, stride: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """(taps, new) old pixels and their shares, from a box at least one old pixel wide."""
    box = max(old / new, 1)
    start = (np.arange(new) + 0.5) * old / new - box / 2
    index = np.floor(start) + np.arange(int(np.ceil(box)) + 1)[:, None]
    share = (np.minimum(index + 1, start + box) - np.maximum(index, start)).clip(0) / box
    used = share.any(1)
    return (index[used].clip(0, old - 1) * stride).astype(np.uint32), share[used].astype(np.float32)


@kernel
def _resample(
    rows: np.ndarray,
    row_index: np.ndarray,
    row_share: np.ndarray,
    column_index: np.ndarray,
    column_share: np.ndarray,
    planes: np.ndarray,
) -> None:
    channels, height, width = planes.shape
    blend = np.empty(rows.shape[1], np.float32)
    for y in range(height):
        for tap in range(len(row_index)):
            row, share = rows[row_index[tap, y]], row_share[tap, y]
            for i in range(len(blend)):
                blend[i] = share * np.float32(row[i]) + (blend[i] if tap else np.float32(0))
        for channel in range(channels):
            source, out = blend[channel:], planes[channel, y]
            for tap in range(len(column_index)):
                for x in range(width):
                    part = column_share[tap, x] * source[column_index[tap, x]]
                    out[x] = part + (out[x] if tap else np.float32(0))


@kernel
def _enlarge(plane: np.ndarray, factor: int, out: np.ndarray) -> None:
    """Each row is widened once, and then blended with the one before it."""
    height, width = plane.shape
    wide = np.empty((2, factor * width), np.uint8)
    for row in range(height + 1):
        source, above, below = plane[min(row, height - 1)], wide[row % 2], wide[1 - row % 2]
        for x in range(width):
            own = np.int32(source[x])
            for phase in range(factor):
                offset = 2 * phase + 1 - factor
                other = np.int32(source[min(x + 1, width - 1) if offset > 0 else max(x - 1, 0)])
                if other != own:
                    other = own + ((other - own) * abs(offset) + factor) // (2 * factor)
                below[np.uint64(factor * x + phase)] = other
        above = above if row else below
        for phase in range(factor):
            y = factor * row - factor // 2 + phase
            if y >= 0 and y < len(out):
                share, line = np.float32((phase + 0.5) / factor), out[y]
                for x in range(len(line)):
                    start = np.float32(above[x])
                    line[x] = np.int32(
                        start + share * (np.float32(below[x]) - start) + np.float32(0.5)
                    )
