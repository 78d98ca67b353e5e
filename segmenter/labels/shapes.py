"""The shape of each segment, by the definitions of scikit-image's `regionprops`.

Each function gives an entry for every label of the runs, and that of label 0 means nothing.
"""

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.labels.runs import Runs

# The length that an outline pixel stands for, by how many outline pixels lie at its corners and at
# its sides.
_LENGTHS = np.zeros((5, 5))
_LENGTHS[:3, 2:4] = 1
_LENGTHS[2, 0] = _LENGTHS[3, 1] = 2**0.5
_LENGTHS[1:3, 1] = (1 + 2**0.5) / 2


def spreads(runs: Runs, centroids: np.ndarray) -> np.ndarray:
    """(3, labels): the variance of the columns, that of the rows, and their covariance."""
    rows, columns = np.divmod(runs.starts, runs.shape[1])
    x, y = [columns + (runs.lengths - 1) / 2, rows] - centroids[runs.segments].T
    area = runs.totals(runs.lengths)
    products = x * x + (runs.lengths**2 - 1) / 12, y * y, x * y
    return np.array([runs.totals(product * runs.lengths) / area for product in products])


def axes(spread: np.ndarray, width: float = 1, height: float = 1) -> np.ndarray:
    """(2, labels): the major and minor axis of the ellipse that has this spread."""
    across, down, both = spread * [[width * width], [height * height], [width * height]]
    half_gap = np.hypot((across - down) / 2, both)
    return 4 * np.sqrt(((across + down) / 2 + [half_gap, -half_gap]).clip(0))


def orientations(spread: np.ndarray) -> np.ndarray:
    """Radians from the downward direction to the major axis, counter-clockwise."""
    across, down, both = spread.round(9) + 0.0  # or rounding would choose between the two ends
    return np.where(
        across == down,
        np.where(both > 0, np.pi / 4, -np.pi / 4),
        np.arctan2(2 * both, down - across) / 2,
    )


def perimeters(labels: np.ndarray, runs: Runs, width: float = 1, height: float = 1) -> np.ndarray:
    """For pixels of this size."""
    total, padded = np.zeros(len(runs.numbers)), np.pad(np.ascontiguousarray(labels, np.int32), 2)
    size = float(width), float(height)
    _add_lengths(padded, runs.starts, runs.lengths, runs.segments, _LENGTHS, *size, total)
    return total


def convex_areas(runs: Runs) -> np.ndarray:
    """The pixels within the hull of the middles of a segment's pixels' sides."""
    order = np.argsort(runs.segments, kind="stable")
    rows, columns = np.divmod(runs.starts[order], runs.shape[1])
    ends = np.bincount(runs.segments).cumsum()
    return _convex_areas(ends, rows, columns, columns + runs.lengths[order] - 1)


@kernel
def _add_lengths(
    padded: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    segments: np.ndarray,
    table: np.ndarray,
    width: float,
    height: float,
    total: np.ndarray,
) -> None:
    slant = np.hypot(width, height)
    for run in range(len(starts)):
        row, column = divmod(starts[run], padded.shape[1] - 4)
        y, own = row + 2, padded[row + 2, column + 2]
        if not own:
            continue
        for x in range(column + 2, column + 2 + lengths[run]):
            if not _is_outline(padded, y, x, own):
                continue
            level = upright = corners = 0
            for side in (-1, 1):
                level += _is_outline(padded, y, x + side, own)
                upright += _is_outline(padded, y + side, x, own)
                corners += _is_outline(padded, y - 1, x + side, own)
                corners += _is_outline(padded, y + 1, x + side, own)
            steps = max(level + upright + corners * 2**0.5, 1)
            scale = (level * width + upright * height + corners * slant) / steps
            total[segments[run]] += scale * table[corners, level + upright]


@helper
def _is_outline(labels: np.ndarray, y: int, x: int, own: int) -> bool:
    above, below, left, right = (
        labels[y - 1, x],
        labels[y + 1, x],
        labels[y, x - 1],
        labels[y, x + 1],
    )
    return (labels[y, x] == own) & (
        (above != own) | (below != own) | (left != own) | (right != own)
    )


@kernel
def _convex_areas(
    ends: np.ndarray, rows: np.ndarray, firsts: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    areas, start = np.zeros(len(ends), np.int64), 0
    for segment, end in enumerate(ends):
        own = rows[start:end] - rows[start]
        left, right = _hull_side(own, firsts[start:end]), _hull_side(own, -lasts[start:end])
        for row in range(len(left)):
            areas[segment] += 1 - right[row] - left[row]
        start = end
    return areas


@helper
def _hull_side(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """For each row, the first column within the hull. Works in half pixels, and so exactly."""
    far = 1 << 40
    least = np.full(2 * rows[-1] + 3, far)
    for i in range(len(rows)):
        for y in range(3):
            least[2 * rows[i] + y] = min(least[2 * rows[i] + y], 2 * columns[i] - y % 2)
    hull, count = np.empty(len(least), np.int64), 0
    for y in range(len(least)):
        if least[y] < far:
            while count > 1:
                a, b = hull[count - 2], hull[count - 1]
                if (least[b] - least[a]) * (y - a) < (least[y] - least[a]) * (b - a):
                    break
                count -= 1
            hull[count] = y
            count += 1
    first = np.empty(rows[-1] + 1, np.int64)
    for corner in range(count - 1):
        a, b = hull[corner], hull[corner + 1]
        for y in range(a | 1, b, 2):
            first[y // 2] = -((least[a] * (b - y) + least[b] * (y - a)) // (2 * (a - b)))
    return first
