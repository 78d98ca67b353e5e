"""Boundaries redrawn pixel by pixel, first at the working resolution and then at the picture's."""

import numpy as np

from segmenter.image.picture import Picture
from segmenter.image.working import WorkingImage
from segmenter.jit import kernel
from segmenter.labels.rules import ACROSS, AXIS, DOWN, LEAD, OFFSET, TRUST, boundary_rules

_SPACINGS = (2, 1)  # of each pass's 5x5 window: wide to straighten, then tight to finish


def refine(labels: np.ndarray, image: WorkingImage) -> np.ndarray:
    """Smooth working-resolution labels (-1 is left out) in place. No segment vanishes."""
    colors = image.planes.reshape(len(image.planes), -1)
    for spacing in _SPACINGS:
        cells, rivals, rules = boundary_rules(labels, image, spacing)
        along = rules[OFFSET] + (rules[AXIS:] * colors.take(cells, axis=1)).sum(0)
        lost = rules[LEAD] + rules[TRUST] * along.clip(-1, 1) < 0
        labels.put(cells[lost], rivals[lost])
    return labels


def enlarge(labels: np.ndarray, image: WorkingImage, picture: Picture) -> np.ndarray:
    """Working-resolution labels at the picture's size, with boundaries on its own edges."""
    if labels.shape == picture.shape:
        return labels
    full = stretch(labels, picture)
    cells, rivals, rules = boundary_rules(labels, image, spacing=1)
    # The rules were made for stretched values; restate them for the picture's own.
    rules[AXIS:] /= (image.high - image.low)[:, None]
    rules[OFFSET] -= image.low @ rules[AXIS:]
    blur = min(round(len(full) / len(labels) / 4), 3)  # against sensor noise
    values = picture.values.view()
    values.flags.writeable = False
    _redraw(full, values, *labels.shape, cells, rivals, rules.T.copy(), blur)
    return full


def stretch(labels: np.ndarray, picture: Picture) -> np.ndarray:
    """Repeat each label over the block of pixels that its cell stands for."""
    rows, columns = (
        np.diff(np.arange(cells + 1) * size // cells)
        for cells, size in zip(labels.shape, picture.shape, strict=True)
    )
    full = labels.repeat(columns, axis=1).repeat(rows, axis=0)
    if picture.valid is not None:
        np.putmask(full, ~picture.valid, -1)
    return full


@kernel
def _redraw(
    full: np.ndarray,
    values: np.ndarray,
    rows: int,
    columns: int,
    cells: np.ndarray,
    rivals: np.ndarray,
    rules: np.ndarray,
    blur: int,
) -> None:
    """Apply each cell's rule to its block of pixels, on colours averaged within `blur`."""
    height, width, channels = values.shape
    span = 2 * blur + 1
    sums = np.zeros((height // rows + span + 2, width // columns + span + 2))  # summed-area table
    for i in range(len(cells)):
        row, column = divmod(cells[i], columns)
        top, left = row * height // rows, column * width // columns
        tall, wide = (row + 1) * height // rows - top, (column + 1) * width // columns - left
        for dy in range(tall + 2 * blur):
            y, running = np.uint64(min(max(top + dy - blur, 0), height - 1)), 0.0
            for dx in range(wide + 2 * blur):
                x, along = np.uint64(min(max(left + dx - blur, 0), width - 1)), rules[i, OFFSET]
                for channel in range(channels):
                    along += rules[i, AXIS + channel] * np.float32(values[y, x, channel])
                running += min(max(along, -3), 3)  # a hot pixel counts as one pixel
                sums[dy + 1, dx + 1] = sums[dy, dx + 1] + running
        for dy in range(tall):
            lead = rules[i, LEAD] + rules[i, DOWN] * ((dy + 0.5) / tall - 0.5)
            for dx in range(wide):
                box = sums[dy + span, dx + span] - sums[dy, dx + span] - sums[dy + span, dx]
                along = min(max((box + sums[dy, dx]) / (span * span), -1), 1)
                slope = rules[i, ACROSS] * ((dx + 0.5) / wide - 0.5)
                if lead + slope + rules[i, TRUST] * along < 0 <= full[top + dy, left + dx]:
                    full[top + dy, left + dx] = rivals[i]
