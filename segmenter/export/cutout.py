"""The photo as an RGBA PNG, transparent where the label is 0."""

from itertools import chain

from segmenter.export.formats.png import compress_rows, frame_png
from segmenter.export.kind import Files, Target
from segmenter.labels.matte import matted_bands
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    first = next(bands := matted_bands(picture, result.labels))
    data, shape, bits = (
        compress_rows(chain([first], bands)),
        (*picture.shape, 4),
        8 * first.itemsize,
    )
    png = frame_png(data, shape, bits, profile=picture.icc_profile, pixel_size=picture.pixel_size)
    yield f"cutout/{target.stem}.png", png
