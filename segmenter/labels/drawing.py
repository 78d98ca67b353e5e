"""Segments drawn for people to look at."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from segmenter.image import Picture
from segmenter.image.layout import nearest
from segmenter.jit import helper, kernel
from segmenter.labels.runs import Runs

TINTS = np.array(
    [
        (255, 30, 30),
        (255, 135, 0),
        (255, 235, 0),
        (40, 225, 20),
        (0, 235, 190),
        (0, 160, 255),
        (40, 50, 255),
        (165, 40, 255),
        (255, 40, 200),
    ],
    np.uint8,
)
"""Once round the hue circle, so that only tints next to each other here are at all alike."""

_TINT_OPACITY, _CLASS_OPACITY = 64, 100  # of 256
_SHADE_OPACITY, _GROUND_OPACITY = 170, 56  # of the black over label 0
_SCREEN_SIDE = 1100  # a line is about one pixel wide when the picture is fitted to this


class Look(NamedTuple):
    is_count: bool = False
    legend: Mapping[int, tuple[int, int, int]] | None = None
    is_slice: bool = False
    """Whether a label must have the same tint in other pictures."""


_REGIONS = Look()


def overlay(picture: Picture, labels: np.ndarray, look: Look = _REGIONS) -> np.ndarray:
    """(H, W, 3) uint8: the photo with segments tinted, label 0 darkened, and white boundaries.

    Counted things get their numbers, and their ground stays light enough to show what was missed.
    Taught classes keep their colours, and have no boundaries, which would hide the thin ones.
    """
    runs, (is_count, legend, is_slice) = Runs.of(labels), look
    # A lone object stands out best in its own colours.
    is_cutout = runs.numbers.tolist() == [0, 1] and not is_slice
    shade = _GROUND_OPACITY if is_count else _SHADE_OPACITY
    tint = _CLASS_OPACITY if legend else 0 if is_cutout else _TINT_OPACITY
    if legend:
        colors = np.array([legend.get(n, (0, 0, 0)) for n in runs.numbers.tolist()])
    else:
        colors = steady_tints(runs.numbers) if is_slice else tints(runs)
    layers = np.column_stack([colors, np.where(runs.numbers == 0, shade, tint)]).astype(np.uint16)
    photo = np.ascontiguousarray(picture.display).reshape(-1)
    photo.flags.writeable = False  # on this view alone, so that the kernel compiles for one type
    drawn = np.empty((*labels.shape, 3), np.uint8)
    _blend(photo, runs.lengths, runs.segments, layers, drawn.reshape(-1))
    if not legend:
        outline(drawn, runs, width=max(1, round(max(labels.shape) / _SCREEN_SIDE)))
    if is_count:
        from segmenter.labels.digits import write_numbers

        write_numbers(drawn, runs)
    return drawn


def reduced(
    picture: Picture, labels: np.ndarray, side: int, look: Look = _REGIONS
) -> tuple[np.ndarray, np.ndarray]:
    """The photo and its overlay, no larger than `side`."""
    photo = reduced_photo(picture, side)
    return photo, overlay(
        Picture(photo, photo, is_rgb=True), nearest(labels, photo.shape[:2]), look
    )


def reduced_photo(picture: Picture, side: int) -> np.ndarray:
    height, width = picture.shape
    scale = min(1, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    # Two samples a side for each pixel keep the cost the same for any size of photo.
    step = max(1, int(0.5 / scale))
    sampled = Image.fromarray(picture.display[::step, ::step])
    return np.asarray(sampled.resize(size, Image.Resampling.BOX))


def outline(canvas: np.ndarray, runs: Runs, width: int = 1) -> None:
    """Draw white lines on `canvas` where labels meet; a thin one lies above or left of the edge."""
    _outline(np.atleast_3d(canvas), runs.starts, runs.lengths, runs.segments, width)


def steady_tints(labels: np.ndarray) -> np.ndarray:
    """Black for label 0, and otherwise a hue that follows from the label alone."""
    return np.vstack([np.zeros(3, np.uint8), TINTS])[(4 * labels % len(TINTS) + 1) * (labels > 0)]


def tints(runs: Runs) -> np.ndarray:
    """(labels, 3) uint8: black for label 0, and for each segment a hue unlike its neighbours'."""
    count = len(TINTS)
    earlier: list[list[int]] = [[] for _ in runs.numbers]
    for low, high in _neighbours(runs):
        if runs.numbers[low]:
            earlier[high].append(low)
    hues: list[int] = []
    for number, neighbours in zip(runs.numbers.tolist(), earlier, strict=True):
        taken = {hues[neighbour] for neighbour in neighbours}
        alike = {(hue + side) % count for hue in taken for side in (-1, 1)}
        # Steps of 4 visit all nine hues, and send consecutive labels far apart.
        choices = [4 * (number + turn) % count for turn in range(count)]
        hues.append(min(choices, key=lambda hue: (hue in taken, hue in alike)))
    return TINTS[hues] * (runs.numbers != 0)[:, None]


def _neighbours(runs: Runs) -> list[list[int]]:
    """The pairs of segments that share an edge, the lower first."""
    first, second = (runs.segments[side] for side in runs.touching())
    pairs = np.minimum(first, second) * len(runs.numbers) + np.maximum(first, second)
    return np.column_stack(np.divmod(np.unique(pairs[first != second]), len(runs.numbers))).tolist()


@kernel
def _blend(
    photo: np.ndarray,
    lengths: np.ndarray,
    segments: np.ndarray,
    layers: np.ndarray,
    out: np.ndarray,
) -> None:
    """Lay each run's colour over flattened RGB. A layer is red, green, blue and opacity of 256."""
    start = 0
    for run in range(len(lengths)):
        layer = layers[segments[run]]
        kept = np.uint16(256 - layer[3])
        red = np.uint16(layer[0] * layer[3])
        green = np.uint16(layer[1] * layer[3])
        blue = np.uint16(layer[2] * layer[3])
        source, target = photo[start:], out[start:]
        for pixel in range(lengths[run]):
            target[3 * pixel] = np.uint16(source[3 * pixel] * kept + red) >> 8
            target[3 * pixel + 1] = np.uint16(source[3 * pixel + 1] * kept + green) >> 8
            target[3 * pixel + 2] = np.uint16(source[3 * pixel + 2] * kept + blue) >> 8
        start += 3 * lengths[run]


@kernel
def _outline(
    canvas: np.ndarray, starts: np.ndarray, lengths: np.ndarray, segments: np.ndarray, width: int
) -> None:
    columns, above = canvas.shape[1], 0
    before, after = (width + 1) // 2, width // 2
    for run in range(len(starts)):
        y, x = divmod(starts[run], columns)
        if x:
            _whiten(canvas, y, y + 1, x - before, x + after)
        left = x
        while y and left < x + lengths[run]:
            end_above = starts[above] + lengths[above] - (y - 1) * columns
            right = min(end_above, x + lengths[run])
            if segments[above] != segments[run]:
                _whiten(canvas, y - before, y + after, left, right)
            above += right == end_above
            left = right


@helper
def _whiten(canvas: np.ndarray, top: int, bottom: int, left: int, right: int) -> None:
    for y in range(max(top, 0), min(bottom, canvas.shape[0])):
        for x in range(max(left, 0), min(right, canvas.shape[1])):
            for channel in range(canvas.shape[2]):
                canvas[y, x, channel] = 255
