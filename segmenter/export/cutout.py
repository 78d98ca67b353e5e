"""The photo with label 0 removed: transparent, or finished for delivery."""

import io
from itertools import chain
from typing import Unpack

import numpy as np
from PIL import Image

from segmenter.errors import SegmenterError, within_memory
from segmenter.export.formats import jpeg
from segmenter.export.formats.png import compress_rows, frame_png
from segmenter.export.kind import Files, Target
from segmenter.finishing import EncodeOptions, recorded
from segmenter.matting.finish import Finish, as_bytes
from segmenter.options import settled, showing_options
from segmenter.result import Segmentation, checked

_EXTENSIONS = {"png": "png", "jpeg": "jpg", "webp": "webp"}
_LONGEST = {"jpeg": jpeg.MAX_SIDE, "webp": 16_383}
_QUALITY = 92


def files(result: Segmentation, target: Target) -> Files:
    extension = _EXTENSIONS[target.finish.get("format", "png")]
    yield f"cutout/{target.stem}.{extension}", encode(result, **target.finish)


@showing_options
@within_memory("give a smaller size or margin")
def encode(result: Segmentation, **options: Unpack[EncodeOptions]) -> bytes:
    """The bytes of the `cutout` output's file."""
    given = recorded(settled(options, EncodeOptions))  # spelt as in a folder run
    settings, picture = settled(given, EncodeOptions), checked(result).picture
    kind, profile = settings["format"], picture.icc_profile
    finish = Finish.of(result.matte(), settings)
    if kind == "png":
        first = next(strips := finish.strips())
        data, shape = compress_rows(chain([first], strips)), (*finish.shape, first.shape[2])
        scale = picture.pixel_size if settings["size"] is None else None
        return frame_png(data, shape, 8 * first.itemsize, profile=profile, pixel_size=scale)
    if max(finish.shape) > _LONGEST[kind]:
        raise SegmenterError(
            f"{picture.name}: {kind} holds up to {_LONGEST[kind]:,} pixels along a side; "
            "give a size, or use png"
        )
    pixels = np.concatenate(list(map(as_bytes, finish.strips())))
    if kind == "jpeg":
        return jpeg.encode_jpeg(pixels, profile, _QUALITY, subsampling="444")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", quality=_QUALITY, method=1, icc_profile=profile)
    return file.getvalue()
