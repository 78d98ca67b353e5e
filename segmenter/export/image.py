"""The source, upright and without loss, for loaders that ignore EXIF or cannot read its format."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.image import Picture
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    pixels = source_pixels(picture)
    if picture.alpha is not None:
        scale = pixels.dtype.type(np.iinfo(pixels.dtype).max // 255)
        pixels = np.dstack([pixels, picture.alpha * scale])
    yield f"image/{target.stem}.png", encode_png(pixels, profile=picture.icc_profile)


def source_pixels(picture: Picture) -> np.ndarray:
    """The source's own values where a PNG holds them with the same meaning, else its display."""
    if picture.colors is None:
        colours, is_rgb = picture.values, picture.is_rgb
    else:
        colours, is_rgb = picture.colors, picture.colors_are_rgb
    fits = colours.dtype == picture.pixels.dtype and colours.dtype in (np.uint8, np.uint16)
    full_scale = fits and picture.peak in (None, np.iinfo(colours.dtype).max)
    return colours if full_scale and (is_rgb or colours.shape[2] == 1) else picture.display
