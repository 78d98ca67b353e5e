"""The loops that write a cut-out's pixels.

Each takes the photo, the window of it to write, the pixel at which `rgba` begins, and full opacity.
"""

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.matting.band import RING
from segmenter.reading.strokes import OBJECT

_HAZE = np.float32(0.02)  # opacity this near to either end is noise


@kernel
def copy_object(
    labels: np.ndarray,
    photo: np.ndarray,
    window: np.ndarray,
    corner: np.ndarray,
    full: int,
    rgba: np.ndarray,
) -> None:
    left, right = window[0, 1], window[1, 1]
    for y in range(window[0, 0], window[1, 0]):
        own, colours = labels[y, left:right], photo[y, left:right].reshape(-1)
        out = rgba[y - corner[0], left - corner[1] :].reshape(-1)
        for x in range(len(own)):
            opaque = full if own[x] else 0
            for channel in range(3):
                out[4 * x + channel] = colours[3 * x + channel] & opaque
            out[4 * x + 3] = opaque


@kernel
def obey(
    marks: np.ndarray,
    photo: np.ndarray,
    window: np.ndarray,
    corner: np.ndarray,
    full: int,
    rgba: np.ndarray,
) -> None:
    for y in range(window[0, 0], window[1, 0]):
        for x in range(window[0, 1], window[1, 1]):
            if marks[y, x]:
                opaque = full if marks[y, x] == OBJECT else 0
                for channel in range(3):
                    rgba[y - corner[0], x - corner[1], channel] = photo[y, x, channel] & opaque
                rgba[y - corner[0], x - corner[1], 3] = opaque


@kernel
def unmix(
    origin: np.ndarray,
    step: int,
    node_at: np.ndarray,
    is_open: np.ndarray,
    lines: np.ndarray,
    colours: np.ndarray,
    photo: np.ndarray,
    window: np.ndarray,
    corner: np.ndarray,
    full: int,
    rgba: np.ndarray,
) -> None:
    """The pixels of open cells. `lines` give opacity from colour, and are interpolated."""
    f, three = np.float32, np.empty((3, 4), np.float32)
    first, last = (window[0, 1] - origin[1]) // step, (window[1, 1] - 1 - origin[1]) // step
    for y in range(window[0, 0], window[1, 0]):
        row, down = divmod(y - origin[0], step)
        dy = f((down + 0.5) / step - 0.5)
        nodes, beyond = node_at[row + RING], node_at[row + RING + (1 if dy > 0 else -1)]
        seen, out = photo[y], rgba[y - corner[0]]
        for column in range(first + RING, last + RING + 1):
            node = nodes[np.uint64(column)]
            if node < 0 or not is_open[node]:
                continue
            for side in range(3):
                near, far = nodes[column + side - 1], beyond[column + side - 1]
                near, far = (
                    np.uint64(node if near < 0 else near),
                    np.uint64(node if far < 0 else far),
                )
                for term in range(4):
                    three[side, term] = _between(lines[near, term], lines[far, term], abs(dy))
            left = origin[1] + (column - RING) * step
            for x in range(max(left, window[0, 1]), min(left + step, window[1, 1])):
                dx, at, to = (
                    (f(x - left) + f(0.5)) / f(step) - f(0.5),
                    np.uint64(x),
                    np.uint64(x - corner[1]),
                )
                side = 2 if dx > 0 else 0
                front = _between(three[1, 3], three[side, 3], abs(dx))
                for channel in range(3):
                    front += f(seen[at, channel]) * _between(
                        three[1, channel], three[side, channel], abs(dx)
                    )
                front = min(max((front - _HAZE) * f(1 / (1 - 2 * _HAZE)), f(0)), f(1))
                back, alpha = f(1) - front, np.int32(f(full) * front + f(0.5))
                gain = front / (front * front + back * back)
                for channel in range(3):
                    own, other = (
                        colours[np.uint64(node), 0, channel],
                        colours[np.uint64(node), 1, channel],
                    )
                    own += gain * (f(seen[at, channel]) - front * own - back * other)
                    value = np.int32(min(max(own, f(0)), f(full)) + f(0.5))
                    out[to, channel] = seen[at, channel] if alpha == full else value * (alpha > 0)
                out[to, 3] = alpha


@helper
def _between(start: np.float32, end: np.float32, share: np.float32) -> np.float32:
    return start + share * (end - start)
