"""Each class's chance as a band of one float TIFF, which lies over its source as `tiff` does."""

from segmenter.export.formats.tiff import encode_tiff
from segmenter.export.kind import Files, Target
from segmenter.export.tiff import scale_tags
from segmenter.result import Segmentation

_STEPS = 4096  # finer chances mean nothing, and would not compress


def files(result: Segmentation, target: Target) -> Files:
    if not result.k:
        return
    picture, planes = result.picture, result.probabilities()
    for plane in planes:
        plane[:] = (plane * _STEPS).round() / _STEPS
    options = scale_tags(picture) | ({"planarconfig": "separate"} if len(planes) > 1 else {})
    data = encode_tiff(planes, extratags=picture.tiff_tags, **options)
    yield f"probability/{target.stem}.tif", data
