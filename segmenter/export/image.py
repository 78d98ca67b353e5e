"""The source, upright, for loaders that ignore EXIF or cannot read its format."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    pixels = picture.photo
    if target.is_annotated and pixels.dtype != np.uint8:
        # Loaders keep the high byte of 16 bits, or clip: a camera's 12 would come out black.
        pixels = picture.display[..., : pixels.shape[2]]
    if picture.alpha is not None:
        scale = pixels.dtype.type(np.iinfo(pixels.dtype).max // 255)
        pixels = np.dstack([pixels, picture.alpha * scale])
    data = encode_png(pixels, profile=picture.icc_profile, pixel_size=picture.pixel_size)
    yield f"image/{target.stem}.png", data
