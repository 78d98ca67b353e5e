"""Segment numbers as a plain gray image, since most readers turn a palette into colours."""

from segmenter.export.formats.png import encode_png
from segmenter.export.formats.tiff import encode_tiff, narrowed
from segmenter.export.kind import Files, Target
from segmenter.export.tiff import placed_labels
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    if result.small is not result or result.labels.ndim == 3:  # no PNG holds a slide or a volume
        yield f"labels/{target.stem}.tif", placed_labels(result)
    elif (labels := narrowed(result.labels)).itemsize <= 2:
        yield f"labels/{target.stem}.png", encode_png(labels)
    else:
        yield f"labels/{target.stem}.tif", encode_tiff(labels)
