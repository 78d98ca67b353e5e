"""`cutout`: the object that stands out, the one that hints pick, or one for each box."""

from collections.abc import Collection
from typing import Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.jobs import CutoutOptions, ObjectOptions
from segmenter.jobs.cutout.automatic import automatic
from segmenter.jobs.cutout.hints import Hints
from segmenter.labels.numbering import number_segments
from segmenter.labels.windows import part
from segmenter.options import settled, showing_options
from segmenter.pipeline import ImageGraph
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated

Boxes = Collection[Collection[float]]


@showing_options
@isolated()
def cutout(
    image: ImageSource,
    *,
    mask: ImageSource | None = None,
    marks: ImageSource | None = None,
    start: ImageSource | Segmentation | None = None,
    boxes: Boxes | None = None,
    **options: Unpack[CutoutOptions],
) -> Segmentation:
    """Find the object: label 1, with 0 for all else.

    `marks` holds 1 on the object, 2 on the background and 0 elsewhere. `start` is a mask for
    marks and points to correct. With `boxes` of (x0, y0, x1, y1), label n is the object in
    `boxes[n - 1]`. Pixels where `mask` is 0 are left out.
    """
    settings = settled(options, CutoutOptions)
    picture = read_picture(image, mask, settings)
    hints = Hints.of(picture, marks, start, boxes, settings)
    return cut_out(ImageGraph.of(picture, settings), hints, settings)


@isolated()
@within_memory()
def cut_out(image: ImageGraph, hints: Hints, options: ObjectOptions) -> Segmentation:
    if hints.boxes is not None:
        from segmenter.jobs.cutout.sharing import objects_in_boxes

        labels, confidence = objects_in_boxes(image, hints.boxes, hints, options["min_area"])
    else:
        labels, confidence = _one_object(image, hints, options)
    parts = image.labels_at_nodes(labels)
    result = image.result(labels, confidence, image.partitioner.given(parts))
    return result.named(hints.classes[0] if hints.boxes is None else hints.classes)


def _one_object(
    image: ImageGraph, hints: Hints, options: ObjectOptions
) -> tuple[np.ndarray, np.ndarray]:
    if hints.given:
        from segmenter.jobs.cutout.selection import selected

        patch = selected(image, hints).answer(image.picture, options["min_area"])
        labels = np.zeros(image.picture.shape, np.int32)
        part(labels, patch.window)[:] = patch.mask
        k, confidence = int(patch.mask.any()), patch.confidence
    else:
        labels, confidence = automatic(image, options["min_area"])
        k = int(labels.max())
    if options["instances"]:
        labels, k = number_segments(labels - 1, {"instances": True, "min_area": 0}, connected=False)
    return labels, np.full(k, confidence)
