"""Segment numbers as a plain gray image, since most readers turn a palette into colours."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.formats.tiff import encode_tiff
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    labels = narrowed(result.labels)
    if labels.itemsize <= 2:
        yield f"labels/{target.stem}.png", encode_png(labels)
    else:
        yield f"labels/{target.stem}.tif", encode_tiff(labels)


def narrowed(labels: np.ndarray) -> np.ndarray:
    """The labels in 8 or 16 bits where they fit. Beyond that int32, which Pillow also reads."""
    smallest = np.min_scalar_type(labels.max())
    return labels.astype(smallest if smallest.itemsize <= 2 else np.int32, copy=False)
