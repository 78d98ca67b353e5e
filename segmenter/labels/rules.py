"""The rule by which a pixel on a boundary chooses between its own segment and one rival.

It weighs how much of the surroundings each holds, which smooths, against which one's local colour
the pixel has, which counts as far as the two colours stand out from their own variation.
"""

import numpy as np

from segmenter.image.working import WorkingImage
from segmenter.jit import helper, kernel

_RADIUS = 2
_SECOND_MOMENT = 1.35  # of that window, along one axis
_COLOR_WEIGHT = 1.3  # above 1, so that a clear edge wins even at a sharp corner
_DOUBT = 6.0  # squared contrast, in local variances, at which colour gets half its weight

# A rule's columns. The pixel keeps its segment where this is positive:
#   LEAD + DOWN * dy + ACROSS * dx + TRUST * clip(OFFSET + AXIS . colour, -1, 1)
LEAD, DOWN, ACROSS, TRUST, OFFSET, AXIS = range(6)


def boundary_rules(
    labels: np.ndarray, image: WorkingImage, spacing: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The boundary cells as flat indices, each one's rival segment, and (columns, cells) rules."""
    cells, rivals = _boundary_cells(labels, int(labels.max()) + 1)
    return cells, rivals, _rules(labels, image.planes, cells, rivals, spacing)


@kernel
def _boundary_cells(labels: np.ndarray, segments: int) -> tuple[np.ndarray, np.ndarray]:
    """Leaves out segments with no other cells, which cannot afford to lose any."""
    height, width = labels.shape
    cells, rivals = np.empty(labels.size, np.int64), np.empty(labels.size, np.int32)
    rival_of, has_interior = np.empty(width, np.int32), np.zeros(segments + 1, np.bool_)
    count = 0
    for y in range(height):
        row, above, below = labels[y], labels[max(y - 1, 0)], labels[min(y + 1, height - 1)]
        for x in range(width):
            rival_of[x] = max(_other(row[x], above[x]), _other(row[x], below[x]))
        for x in range(width - 1):
            rival_of[x] = max(rival_of[x], _other(row[x], row[x + 1]))
        for x in range(width - 1):
            rival_of[x + 1] = max(rival_of[x + 1], _other(row[x + 1], row[x]))
        for x in range(width):
            if rival_of[x] < 0:
                has_interior[np.uint32(row[x] + 1)] = True
            elif row[x] >= 0:
                cells[count], rivals[count] = y * width + x, rival_of[x]
                count += 1
    flat, kept = labels.reshape(-1), 0
    for i in range(count):
        cells[kept], rivals[kept] = cells[i], rivals[i]
        kept += has_interior[flat[cells[i]] + 1]
    return cells[:kept], rivals[:kept]


@kernel
def _rules(
    labels: np.ndarray, planes: np.ndarray, cells: np.ndarray, rivals: np.ndarray, spacing: int
) -> np.ndarray:
    """Works through the window tap by tap for all cells at once, so that the sums vectorise."""
    channels, height, width = planes.shape
    flat_labels, flat_planes = labels.reshape(-1), planes.reshape(channels, -1)
    count, f = len(cells), np.float32
    rules = np.zeros((AXIS + channels, count), np.float32)
    mass, squares = np.zeros((2, count), np.float32), np.zeros(count, np.float32)
    sums = np.zeros((2, channels, count), np.float32)
    place, share = np.empty((4, count), np.int32), np.empty((3, count), np.float32)
    pixel = np.empty(count, np.uint32)
    ys, xs, own, seen, mine, theirs, value = (
        place[0],
        place[1],
        place[2],
        place[3],
        share[0],
        share[1],
        share[2],
    )
    for i in range(count):
        ys[i], xs[i], own[i] = cells[i] // width, cells[i] % width, flat_labels[cells[i]]
    for dy in range(-_RADIUS, _RADIUS + 1):
        for dx in range(-_RADIUS, _RADIUS + 1):
            if abs(dy) == abs(dx) == _RADIUS:
                continue
            nearness = f(1 - (dy * dy + dx * dx) / 10)
            for i in range(count):
                y = min(max(ys[i] + dy * spacing, 0), height - 1)
                pixel[i] = y * width + min(max(xs[i] + dx * spacing, 0), width - 1)
            for i in range(count):
                seen[i] = flat_labels[pixel[i]]
            for i in range(count):
                mine[i], theirs[i] = (
                    nearness * f(seen[i] == own[i]),
                    nearness * f(seen[i] == rivals[i]),
                )
            for i in range(count):
                mass[0, i] += mine[i]
                mass[1, i] += theirs[i]
                rules[DOWN, i] += (mine[i] - theirs[i]) * f(dy)
                rules[ACROSS, i] += (mine[i] - theirs[i]) * f(dx)
            for channel in range(channels):
                for i in range(count):
                    value[i] = flat_planes[channel, pixel[i]]
                for i in range(count):
                    sums[0, channel, i] += mine[i] * value[i]
                    sums[1, channel, i] += theirs[i] * value[i]
                    squares[i] += (mine[i] + theirs[i]) * value[i] * value[i]
    for i in range(count):
        total, contrast, spread = mass[0, i] + mass[1, i], f(1e-12), squares[i]
        if mass[1, i] == 0:  # a wide window can miss a thin rival, which then takes nothing
            rules[LEAD, i] = 1
            continue
        for channel in range(channels):
            my_mean, their_mean = sums[0, channel, i] / mass[0, i], sums[1, channel, i] / mass[1, i]
            spread -= sums[0, channel, i] * my_mean + sums[1, channel, i] * their_mean
            contrast += (my_mean - their_mean) * (my_mean - their_mean)
            rules[OFFSET, i] -= (my_mean - their_mean) * (my_mean + their_mean)
            rules[AXIS + channel, i] = f(2) * (my_mean - their_mean)
        for column in range(OFFSET, len(rules)):
            rules[column, i] /= contrast
        variance = max(spread, f(0)) / total + f(1e-5)
        rules[TRUST, i] = _COLOR_WEIGHT * contrast / (contrast + _DOUBT * variance)
        rules[LEAD, i] = (mass[0, i] - mass[1, i]) / total
        # The slope of the lead is its first moment over the window's own second moment.
        rules[DOWN, i] /= _SECOND_MOMENT * total
        rules[ACROSS, i] /= _SECOND_MOMENT * total
    return rules


@helper
def _other(own: np.int32, neighbour: np.int32) -> np.int32:
    return neighbour if neighbour != own else np.int32(-1)
