"""Labels' numbers written on a picture."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from segmenter.labels.measures import centroids
from segmenter.labels.runs import Runs

_SMALLEST = 9  # font size
_DIGIT_WIDTH = 0.6  # of the font size


def write_numbers(canvas: np.ndarray, runs: Runs) -> None:
    """In the middle of each segment of (H, W, 3) `canvas` that has room for it."""
    height, width = runs.shape
    largest = max(height, width, 800) // 55
    places = zip(centroids(runs).tolist(), runs.totals(runs.lengths).tolist(), strict=True)
    for number, ((x, y), area) in zip(runs.numbers.tolist(), places, strict=True):
        text = str(number)
        size = int(min(area**0.5 * 0.85 / max(_DIGIT_WIDTH * len(text), 1.1), largest))
        if not number or size < _SMALLEST:
            continue
        ink, cover = np.concatenate([_digit(digit, size) for digit in text], axis=2)
        rows, columns = ink.shape
        if rows <= height and columns <= width:
            top = min(max(round(y - rows / 2), 0), height - rows)
            left = min(max(round(x - columns / 2), 0), width - columns)
            under = canvas[top : top + rows, left : left + columns]
            under[:] = under * (1 - cover[..., None]) + 255 * ink[..., None]


@lru_cache(1024)
def _digit(digit: str, size: int) -> np.ndarray:
    """(2, h, w) in 0..1: its white strokes, and those with the black rim around them."""
    font, rim, planes = ImageFont.load_default(size), 1 + size // 24, []
    shape = round(_DIGIT_WIDTH * size) + rim, size + 2 * rim
    for stroke in (0, rim):
        image = Image.new("L", shape)
        middle = shape[0] // 2, shape[1] // 2
        ImageDraw.Draw(image).text(middle, digit, 255, font, "mm", stroke_width=stroke)
        planes.append(np.asarray(image, np.float32) / 255)
    return np.stack([planes[0], np.maximum(*planes)])
