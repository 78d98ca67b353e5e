"""SLIC superpixels (Achanta et al., 2012), arranged so that whole rows vectorise."""

import numpy as np

from segmenter.jit import kernel
from segmenter.labels.pieces import Pieces

COMPACTNESS = 0.1  # the colour distance, in Lab / 100, that counts as much as one grid step
_FAR = 2**31 - 1


def slic(
    color: np.ndarray, count: int, valid: np.ndarray | None = None, quick: bool = False
) -> np.ndarray:
    """Cut (3+, h, w) planes into about `count` connected superpixels from 0; -1 if not valid.

    `quick` takes a round less and leaves fewer crumbs in texture, but fits small things less well.
    """
    _, height, width = color.shape
    step = (height * width / count) ** 0.5
    rows = min(max(round(height / step), 1), height, count)
    columns = min(max(round(count / rows), 1), width)
    seeds_y, seeds_x = np.meshgrid(_middles(height, rows), _middles(width, columns), indexing="ij")
    seeds = color[:, seeds_y.astype(int), seeds_x.astype(int)]
    centres = np.concatenate([[seeds_y - 0.5, seeds_x - 0.5], seeds], dtype=np.float32)
    centres = np.ascontiguousarray(centres)
    # Noise would tear superpixels apart, so it makes them stiffer.
    noise = (4 if quick else 2) * _median_step(color)
    stiffness = np.float32((max(COMPACTNESS, noise) / max(step, 1)) ** 2)
    labels = np.empty((height, width), np.int32)
    row_steps = (3, 1) if quick else (3, 3, 1)  # a third of the rows places the centres
    for turn, row_step in enumerate(row_steps):
        row_step = row_step if height >= 5 * rows else 1
        _assign(color, centres, stiffness, turn % row_step, row_step, labels)
        if turn < len(row_steps) - 1:
            _move_centres(color, labels, turn % row_step, row_step, centres)
    if valid is not None:
        labels[~valid] = -1
    return _connect(labels, color, smallest=step**2 / 4)


def _median_step(color: np.ndarray) -> float:
    """Between a sample of pixels and those to their right."""
    right = color[:, ::8, 1::4]
    squares = np.square(right - color[:, ::8, :-1:4]).sum(0).ravel()
    return (
        float(np.partition(squares, len(squares) // 2)[len(squares) // 2]) ** 0.5
        if right.size
        else 0
    )


def _middles(size: int, cells: int) -> np.ndarray:
    return (np.arange(cells) + 0.5) * size / cells


def _connect(labels: np.ndarray, color: np.ndarray, smallest: float) -> np.ndarray:
    """Make each sizeable piece a superpixel, and give each crumb to the neighbour most like it."""
    pieces = Pieces.of(labels)
    middles = (pieces.starts[:-1] + pieces.starts[1:]) // 2
    sample = np.empty(len(pieces.area), np.int64)
    sample[pieces.of_run] = middles
    looks = color.reshape(len(color), -1).take(sample, axis=1).T
    owner = pieces.absorb(pieces.area >= smallest, looks)
    kept = (owner == np.arange(len(owner))) & (pieces.label >= 0)
    return pieces.paint(np.where(kept, kept.cumsum() - 1, -1)[owner], labels)


@kernel
def _assign(
    color: np.ndarray,
    centres: np.ndarray,
    stiffness: float,
    first_row: int,
    row_step: int,
    labels: np.ndarray,
) -> None:
    """Give each pixel the nearest of the centres that began in the 3x3 grid cells around it."""
    channels, height, width = color.shape
    _, rows, columns = centres.shape
    # For each of the nine candidates, its centre and number repeated at every x of this grid row.
    spread = np.empty((3, 3, channels + 2, width), np.float32)
    number = np.empty((9, width), np.int32)
    column_of = np.empty((3, width), np.uint32)
    for side in range(3):
        for x in range(width):
            column_of[side, x] = min(max(x * columns // width + side - 1, 0), columns - 1)
    further, nearest = np.zeros(width, np.float32), np.empty(width, np.int32)
    spread_rows = 0
    for y in range(first_row, height, row_step):
        grid_row = y * rows // height
        while spread_rows < min(grid_row + 2, rows):
            for side in range(3):
                for axis in range(channels + 2):
                    source, target = centres[axis, spread_rows], spread[spread_rows % 3, side, axis]
                    for x in range(width):
                        target[x] = source[column_of[side, x]]
                for x in range(width):
                    number[spread_rows % 3 * 3 + side, x] = (
                        spread_rows * columns + column_of[side, x]
                    )
            spread_rows += 1
        for x in range(width):
            nearest[x] = _FAR
        for row in range(max(grid_row - 1, 0), spread_rows):
            slot = row % 3
            for side in range(3):
                for channel in range(3, channels):
                    for x in range(width):
                        gap = color[channel, y, x] - spread[slot, side, channel + 2, x]
                        further[x] = gap * gap + (further[x] if channel > 3 else np.float32(0))
                for x in range(width):
                    down = np.float32(y) - spread[slot, side, 0, x]
                    across = np.float32(np.int32(x)) - spread[slot, side, 1, x]
                    first = color[0, y, x] - spread[slot, side, 2, x]
                    second = color[1, y, x] - spread[slot, side, 3, x]
                    third = color[2, y, x] - spread[slot, side, 4, x]
                    distance = further[x] + stiffness * (down * down + across * across)
                    distance += first * first + second * second + third * third
                    # Positive floats order as their bits do; the lowest four name the candidate.
                    key = np.float32(distance).view(np.int32) & -16 | (slot * 3 + side)
                    nearest[x] = min(np.int32(key), nearest[x])
        for x in range(width):
            labels[y, x] = number[np.uint32(nearest[x] & 15), x]


@kernel
def _move_centres(
    color: np.ndarray, labels: np.ndarray, first_row: int, row_step: int, centres: np.ndarray
) -> None:
    channels, height, width = color.shape
    _, rows, columns = centres.shape
    sums = np.zeros((rows * columns, channels + 3), np.float32)
    for y in range(first_row, height, row_step):
        for x in range(width):
            label = np.uint32(labels[y, x])
            sums[label, 0] += np.float32(y)
            sums[label, 1] += np.float32(x)
            for channel in range(channels):
                sums[label, channel + 2] += color[channel, y, x]
            sums[label, channels + 2] += np.float32(1)
    for cell in range(len(sums)):
        area = sums[cell, channels + 2]
        if area > 0:
            for axis in range(channels + 2):
                centres[axis, cell // columns, cell % columns] = sums[cell, axis] / area
