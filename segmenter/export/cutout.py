"""The photo as an RGBA PNG, transparent where the label is 0."""

from segmenter.export.formats.png import compress_rows, frame_png
from segmenter.export.image import source_pixels
from segmenter.export.kind import Files, Target
from segmenter.labels.matte import matted_bands
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    picture = result.picture
    source = source_pixels(picture)
    photo = source if source.shape[2] == 3 else picture.display
    data = compress_rows(matted_bands(photo, picture, result.labels))
    shape, bits = (*picture.shape, 4), 8 * photo.itemsize
    png = frame_png(data, shape, bits, profile=picture.icc_profile, pixel_size=picture.pixel_size)
    yield f"cutout/{target.stem}.png", png
