"""The loops that write a cut-out's pixels.

Each takes the photo, the window of it to write, the pixel at which `rgba` begins, and full opacity.
"""

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.matting.band import RING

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
def unmix(
    origin: np.ndarray,
    step: int,
    node_at: np.ndarray,
    is_open: np.ndarray,
    lines: np.ndarray,
    colours: np.ndarray,
    known: np.ndarray,
    photo: np.ndarray,
    window: np.ndarray,
    corner: np.ndarray,
    full: int,
    rgba: np.ndarray,
) -> None:
    """The pixels of open cells, less the `known`. Each interpolates the `lines` around it."""
    f, three = np.float32, np.empty((3, 4), np.float32)
    first, last = (window[0, 1] - origin[1]) // step, (window[1, 1] - 1 - origin[1]) // step
    for y in range(window[0, 0], window[1, 0]):
        row, down = divmod(y - origin[0], step)
        dy = f((down + 0.5) / step - 0.5)
        nodes, beyond = node_at[row + RING], node_at[row + RING + (1 if dy > 0 else -1)]
        seen, out = photo[y], rgba[y - corner[0]]
        for column in range(first + RING, last + RING + 1):
            if nodes[column] < 0 or not is_open[nodes[column]]:
                continue
            node = np.uint32(nodes[column])
            for side in range(3):
                near, far = nodes[column + side - 1], beyond[column + side - 1]
                one = node if near < 0 else np.uint32(near)
                two = node if far < 0 else np.uint32(far)
                for term in range(4):
                    three[side, term] = _between(lines[one, term], lines[two, term], dy)
            left = origin[1] + (column - RING) * step
            for x in range(max(left, window[0, 1]), min(left + step, window[1, 1])):
                if known.size and known[y, x]:
                    continue
                at, to = np.uint64(x), np.uint64(x - corner[1])
                dx = (f(x - left) + f(0.5)) / f(step) - f(0.5)
                side = 2 if dx > 0 else 0
                front = _between(three[1, 3], three[side, 3], dx)
                for channel in range(3):
                    slope = _between(three[1, channel], three[side, channel], dx)
                    front += slope * f(seen[at, channel])
                front = min(max((front - _HAZE) * f(1 / (1 - 2 * _HAZE)), f(0)), f(1))
                back, alpha = f(1) - front, np.int32(f(full) * front + f(0.5))
                # What the two sides' colours leave unexplained is shared out by opacity.
                gain = front / (front * front + back * back)
                for channel in range(3):
                    own, other = colours[node, 0, channel], colours[node, 1, channel]
                    own += gain * (f(seen[at, channel]) - front * own - back * other)
                    value = np.int32(min(max(own, f(0)), f(full)) + f(0.5))
                    out[to, channel] = seen[at, channel] if alpha == full else value * (alpha > 0)
                out[to, 3] = alpha


@helper
def _between(start: np.float32, end: np.float32, offset: np.float32) -> np.float32:
    return start + abs(offset) * (end - start)
