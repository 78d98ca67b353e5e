"""Resizing of float planes, and of whole photos into them."""

import numpy as np

from segmenter.jit import kernel


def fit_shape(shape: tuple[int, ...], pixels: float) -> tuple[int, int]:
    """The height and width that have about this many pixels, in the proportions of `shape`."""
    scale = (pixels / (shape[0] * shape[1])) ** 0.5
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def to_planes(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize (H, W, C) to float32 (C, h, w): by area when shrinking, linearly when enlarging."""
    height, width, channels = image.shape
    rows = image.reshape(height, width * channels).view()
    rows.flags.writeable = False  # one compiled form serves writable and read-only arrays
    planes = np.empty((channels, *shape), np.float32)
    _resample(rows, *_taps(height, shape[0]), *_taps(width, shape[1]), planes)
    return planes


def resize(planes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize (C, H, W) to (C, h, w)."""
    if planes.shape[1:] == shape:
        return planes
    return np.concatenate([to_planes(plane[..., None], shape) for plane in planes])


def _taps(old: int, new: int) -> tuple[np.ndarray, np.ndarray]:
    """Each new pixel's old pixels and their shares, from a box at least one old pixel wide."""
    box = max(old / new, 1)
    start = (np.arange(new)[:, None] + 0.5) * old / new - box / 2
    index = np.floor(start) + np.arange(int(np.ceil(box)) + (old != new))
    share = (np.minimum(index + 1, start + box) - np.maximum(index, start)).clip(0) / box
    return index.clip(0, old - 1).astype(np.uint32), share.astype(np.float32)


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
        for i in range(len(blend)):
            blend[i] = 0
        for tap in range(row_index.shape[1]):
            row, share = rows[row_index[y, tap]], row_share[y, tap]
            for i in range(len(blend)):
                blend[i] += share * np.float32(row[i])
        for channel in range(channels):
            if width * channels == len(blend):
                for x in range(width):
                    planes[channel, y, x] = blend[x * channels + channel]
                continue
            for x in range(width):
                total = np.float32(0)
                for tap in range(column_index.shape[1]):
                    total += column_share[x, tap] * blend[column_index[x, tap] * channels + channel]
                planes[channel, y, x] = total
