"""Pixels for the page: the whole image reduced, or the part that it has zoomed into."""

import numpy as np
from PIL import Image

from segmenter.errors import OptionError
from segmenter.export.formats.jpeg import encode_jpeg
from segmenter.export.formats.png import encode_png

_WHOLE_SIDE, _LONGEST_SIDE = 2048, 8192
_EXACT_PIXELS = 1 << 20  # up to here a lossless file is as quick


def encoded(
    pixels: np.ndarray, window: list[int], step: int, profile: bytes | None
) -> tuple[bytes, str]:
    """`window` is left, top, right and bottom, or empty for all. `step` pixels become one."""
    if window:
        left, top, right, bottom = window
        pixels = pixels[top:bottom, left:right]
    side = max(pixels.shape[:2])
    step = step or -(-side // _WHOLE_SIDE)
    if not pixels.size or not 0 < side / max(step, 1) <= _LONGEST_SIDE or step < 1:
        raise OptionError("that part of the image is empty or too large")
    if step > 1:
        pixels = np.asarray(Image.fromarray(pixels).reduce(step))
    height, width, channels = pixels.shape
    if channels == 4 or height * width <= _EXACT_PIXELS:
        return encode_png(pixels, profile=profile), "image/png"
    return encode_jpeg(np.ascontiguousarray(pixels), profile, 92, "444"), "image/jpeg"
