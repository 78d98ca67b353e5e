"""`cutout`: the object that stands out, the one that hints pick, or one for each box."""

from collections.abc import Collection
from dataclasses import replace
from typing import Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.jobs import CutoutOptions, ObjectOptions
from segmenter.jobs.cutout.automatic import automatic
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.cutout.patch import Patch
from segmenter.jobs.cutout.question import Question
from segmenter.jobs.cutout.selection import matted, selected
from segmenter.labels.numbering import number_segments
from segmenter.labels.windows import part
from segmenter.matting.edge import Edge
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
        sketch, boxes = None, tuple(hints.boxes)
    else:
        patch, box = _one_object(image, hints, options["min_area"])
        labels, k = np.zeros(image.picture.shape, np.int32), int(patch.mask.any())
        part(labels, patch.window)[:] = patch.mask
        if options["instances"]:
            labels, k = number_segments(labels - 1, {"instances": True, "min_area": 0}, False)
        confidence = np.full(k, patch.confidence)
        sketch, boxes = patch.sketch, () if box is None else (box,)
    cut = image.partitioner.given(image.labels_at_nodes(labels))
    is_learned, is_trimap = bool(image.weighting.object_models), hints.trimap is not None
    edge = Edge(sketch, is_learned, hints.marks, is_trimap, hints.clicks, boxes)
    result = replace(image.result(labels, confidence, cut), edge=edge)
    return result.named(hints.classes[0] if hints.boxes is None else hints.classes)


def _one_object(image: ImageGraph, hints: Hints, min_area: int) -> tuple[Patch, np.ndarray | None]:
    """With the box that still limits it."""
    if hints.trimap is not None and hints.box is None and not (hints.clicks or min_area):
        return matted(image, hints.trimap), None  # which spares listing every marked pixel
    question = selected(image, hints) if hints.given else Question(before=image.kept(automatic))
    return question.answer(image.picture, min_area), question.box
