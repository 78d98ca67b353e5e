"""The photo with its segments tinted and outlined."""

from segmenter.export.formats.jpeg import MAX_SIDE, encode_jpeg
from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    drawn, profile = result.shown(), result.small.picture.icc_profile
    if max(drawn.shape) <= MAX_SIDE:
        yield f"overlay/{target.stem}.jpg", encode_jpeg(drawn, profile)
    else:
        yield f"overlay/{target.stem}.png", encode_png(drawn, profile=profile)
