"""`cutout`: hints and a prior for what is object, spread over the region graph."""

from typing import Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.jobs import CutoutOptions, ObjectOptions
from segmenter.jobs.cutout.finder import ObjectFinder
from segmenter.jobs.cutout.hints import Hints, obey, read_box
from segmenter.jobs.strokes import Strokes
from segmenter.labels.numbering import absorb_small, number_segments
from segmenter.options import settled, showing_options
from segmenter.pipeline import ImageGraph
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated


@showing_options
@isolated()
def cutout(
    image: ImageSource,
    *,
    mask: ImageSource | None = None,
    marks: ImageSource | None = None,
    **options: Unpack[CutoutOptions],
) -> Segmentation:
    """Find the object: label 1, with 0 for all else.

    `marks` holds 1 on the object, 2 on the background and 0 elsewhere. Pixels where `mask` is 0
    are left out.
    """
    settings = settled(options, CutoutOptions)
    return cut_out(ImageGraph.of(read_picture(image, mask, settings), settings), marks, settings)


@isolated()
@within_memory()
def cut_out(image: ImageGraph, marks: ImageSource | None, options: ObjectOptions) -> Segmentation:
    strokes = None if marks is None else Strokes.of(marks, image.picture, image.graph)
    inside = None if options["box"] is None else read_box(options["box"], image.picture)
    is_object, chance = image.kept(ObjectFinder).find(
        Hints.of(strokes, inside, image.picture.shape)
    )
    labels = absorb_small(image.draw(is_object), options["min_area"])
    obey(labels.clip(min=0, out=labels), inside, strokes)
    k = int(labels.max())
    if options["instances"]:
        labels, k = number_segments(labels - 1, {"instances": True, "min_area": 0}, connected=False)
    confidence = _expected_overlaps(image.labels_at_nodes(labels), image.graph.area, chance, k)
    return image.result(labels, confidence, image.partitioner.given(is_object.astype(int)))


def _expected_overlaps(
    labels: np.ndarray, area: np.ndarray, chance: np.ndarray, k: int
) -> np.ndarray:
    """Each object's IoU, were the chances true. They share what is missed by their sizes."""
    sizes, hits = (np.bincount(labels, weights, k + 1) for weights in (area, area * chance))
    return hits[1:] / (sizes[1:] * (1 + hits[0] / max(sizes[1:].sum(), 1))).clip(1)
