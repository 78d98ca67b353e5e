"""Boundaries redrawn pixel by pixel, first at the working resolution and then at the picture's.

A pixel on a boundary chooses between its own segment and one rival. The choice weighs how much
of its surroundings each holds, which smooths, against which one's local colour it has, which
counts as far as the two colours stand out from their own variation.
"""

import numpy as np

from segmenter.image.picture import Picture
from segmenter.image.working import WorkingImage
from segmenter.jit import helper, kernel

_SPACINGS = (2, 2, 1)  # of each pass's 5x5 window: wide to straighten, then tight to finish
_RADIUS = 2
_NEARNESS = np.exp(-(np.mgrid[-2:3, -2:3] ** 2).sum(0) / 8).astype(np.float32)
_SECOND_MOMENT = 1.6  # of that window, along one axis
_COLOR_WEIGHT = 1.3  # above 1, so that a clear edge wins even at a sharp corner
_DOUBT = 6.0  # squared contrast, in local variances, at which colour gets half its weight

# A rule's columns. The pixel keeps its segment where this is positive:
#   LEAD + DOWN * dy + ACROSS * dx + TRUST * clip(OFFSET + AXIS . colour, -1, 1)
_LEAD, _DOWN, _ACROSS, _TRUST, _OFFSET, _AXIS = range(6)


def refine(labels: np.ndarray, image: WorkingImage) -> np.ndarray:
    """Smooth working-resolution labels (-1 is left out) in place. No segment vanishes."""
    flat, colors = labels.reshape(-1), image.planes.reshape(len(image.planes), -1)
    for spacing in _SPACINGS:
        cells, rivals, rules = _boundary_rules(labels, image.planes, spacing)
        along = rules[:, _OFFSET] + np.einsum("ij,ji->i", rules[:, _AXIS:], colors[:, cells])
        lost = rules[:, _LEAD] + rules[:, _TRUST] * along.clip(-1, 1) < 0
        lost &= _has_interior(flat, cells)
        flat[cells[lost]] = rivals[lost]
    return labels


def enlarge(labels: np.ndarray, image: WorkingImage, picture: Picture) -> np.ndarray:
    """Working-resolution labels at the picture's size, with boundaries on its own edges."""
    if labels.shape == picture.shape:
        return labels
    full = stretch(labels, picture)
    cells, rivals, rules = _boundary_rules(labels, image.planes, 1)
    # The rules were made for stretched values; restate them for the picture's own.
    rules[:, _AXIS:] /= image.high - image.low
    rules[:, _OFFSET] -= rules[:, _AXIS:] @ image.low
    free = _has_interior(labels.ravel(), cells)
    blur = min(round(len(full) / len(labels) / 4), 3)  # against sensor noise
    values = picture.values.view()
    values.flags.writeable = False
    _redraw(full, values, *labels.shape, cells[free], rivals[free], rules[free], blur)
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


def _has_interior(labels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Whether each boundary cell's segment has other cells too, and so can afford to lose it."""
    return _has_cells_besides(labels, cells, labels.max() + 1)


@kernel
def _has_cells_besides(labels: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
    inner = np.zeros(count + 1, np.bool_)
    start = 0
    for i in range(len(cells) + 1):
        end = cells[i] if i < len(cells) else len(labels)
        # Cells between two boundary cells mostly share one label, so the first speaks for them.
        if end > start:
            inner[labels[start] + 1] = inner[labels[end - 1] + 1] = True
        start = end + 1
    answer = np.empty(len(cells), np.bool_)
    for i in range(len(cells)):
        answer[i] = inner[labels[cells[i]] + 1]
    return answer


@kernel
def _boundary_rules(
    labels: np.ndarray, planes: np.ndarray, spacing: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The boundary cells as flat indices, each one's rival segment, and its rule."""
    channels, height, width = planes.shape
    cells, rivals = np.empty(labels.size, np.int64), np.empty(labels.size, np.int32)
    rival_of = np.empty(width, np.int32)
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
            if rival_of[x] >= 0 and row[x] >= 0:
                cells[count], rivals[count] = y * width + x, rival_of[x]
                count += 1

    rules = np.zeros((count, _AXIS + channels), np.float32)
    side = 2 * _RADIUS + 1
    mine, theirs = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    window = np.empty(side * side, np.uint64)
    flat_labels, flat_planes = labels.reshape(-1), planes.reshape(channels, -1)
    f = np.float32
    for i in range(count):
        y, x = divmod(cells[i], width)
        own, rival = labels[y, x], rivals[i]
        my_mass = their_mass = down = across = f(0)
        for dy in range(side):
            row_start = min(max(y + (dy - _RADIUS) * spacing, 0), height - 1) * width
            for dx in range(side):
                tap, pixel = dy * side + dx, row_start + min(max(x + (dx - _RADIUS) * spacing, 0), width - 1)
                window[tap] = pixel
                label = flat_labels[np.uint64(pixel)]
                mine[tap] = _NEARNESS[dy, dx] * f(label == own)
                theirs[tap] = _NEARNESS[dy, dx] * f(label == rival)
                my_mass += mine[tap]
                their_mass += theirs[tap]
                down += (mine[tap] - theirs[tap]) * f(dy - _RADIUS)
                across += (mine[tap] - theirs[tap]) * f(dx - _RADIUS)
        mass = my_mass + their_mass
        contrast, variance, offset = f(1e-12), f(1e-5), f(0)
        for channel in range(channels):
            my_sum = their_sum = squares = f(0)
            for tap in range(side * side):
                value = flat_planes[channel, window[tap]]
                my_sum += mine[tap] * value
                their_sum += theirs[tap] * value
                squares += (mine[tap] + theirs[tap]) * value * value
            my_mean, their_mean = my_sum / my_mass, their_sum / their_mass
            variance += max(squares - my_sum * my_mean - their_sum * their_mean, f(0)) / mass
            contrast += (my_mean - their_mean) * (my_mean - their_mean)
            offset -= (my_mean - their_mean) * (my_mean + their_mean)
            rules[i, _AXIS + channel] = f(2) * (my_mean - their_mean)
        for channel in range(channels):
            rules[i, _AXIS + channel] /= contrast
        rules[i, _LEAD], rules[i, _OFFSET] = (my_mass - their_mass) / mass, offset / contrast
        # The slope of the lead: its first moment over the window's own second moment.
        rules[i, _DOWN], rules[i, _ACROSS] = down / (_SECOND_MOMENT * mass), across / (_SECOND_MOMENT * mass)
        rules[i, _TRUST] = _COLOR_WEIGHT * contrast / (contrast + _DOUBT * variance)
    return cells[:count], rivals[:count], rules


@helper
def _other(own: int, neighbour: int) -> int:
    return neighbour if neighbour != own else np.int32(-1)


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
                x, along = np.uint64(min(max(left + dx - blur, 0), width - 1)), rules[i, _OFFSET]
                for channel in range(channels):
                    along += rules[i, _AXIS + channel] * np.float32(values[y, x, channel])
                running += min(max(along, -3), 3)  # a hot pixel counts as one pixel
                sums[dy + 1, dx + 1] = sums[dy, dx + 1] + running
        for dy in range(tall):
            lead = rules[i, _LEAD] + rules[i, _DOWN] * ((dy + 0.5) / tall - 0.5)
            for dx in range(wide):
                box = sums[dy + span, dx + span] - sums[dy, dx + span] - sums[dy + span, dx]
                along = min(max((box + sums[dy, dx]) / (span * span), -1), 1)
                slope = rules[i, _ACROSS] * ((dx + 0.5) / wide - 0.5)
                if lead + slope + rules[i, _TRUST] * along < 0 <= full[top + dy, left + dx]:
                    full[top + dy, left + dx] = rivals[i]
