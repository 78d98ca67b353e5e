"""The source, upright and without loss, for loaders that ignore EXIF or cannot read its format."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    pixels = picture.pixels
    gray = pixels.shape[2] == 1 and not picture.icc_profile  # the profile is one for RGB
    rgb = picture.is_rgb and np.array_equal(pixels, picture.values)
    if not (gray or rgb) or pixels.dtype not in (np.uint8, np.uint16):
        pixels = picture.display
    if picture.alpha is not None:
        scale = pixels.dtype.type(np.iinfo(pixels.dtype).max // 255)
        pixels = np.dstack([pixels, picture.alpha * scale])
    yield f"image/{target.stem}.png", encode_png(pixels, profile=picture.icc_profile)
