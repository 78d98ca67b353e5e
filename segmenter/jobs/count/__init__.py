"""`count`: each of the things on a ground, with touching ones split."""

from typing import Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.image import Picture
from segmenter.jobs import CountOptions
from segmenter.jobs.count.finding import find_things
from segmenter.labels.measures import boxes
from segmenter.labels.pieces import Pieces
from segmenter.labels.runs import Runs
from segmenter.labels.table import touches_edge
from segmenter.options import ThingOptions, settled, showing_options
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated


@showing_options
@isolated()
@within_memory("give a larger diameter, or a part of the image")
def count(
    image: ImageSource, *, mask: ImageSource | None = None, **options: Unpack[CountOptions]
) -> Segmentation:
    """Outline each cell, seed, grain or colony. Label 0 is the ground, so `k` is the count.

    Pixels where `mask` is 0 are left out.
    """
    settings = settled(options, CountOptions)
    picture = read_picture(image, mask, settings)
    if picture.valid is not None and not picture.valid.any():
        return Segmentation.of_things(picture, np.zeros(picture.shape, np.int32), np.empty(0))
    labels, confidence = find_things(picture, settings["diameter"])
    return _numbered(picture, labels, confidence, settings)


def _numbered(
    picture: Picture, labels: np.ndarray, confidence: np.ndarray, options: ThingOptions
) -> Segmentation:
    """Each thing is one piece. Those that pass the filters are numbered from the top down."""
    if picture.valid is not None:
        labels *= picture.valid
    pieces = Pieces.of(labels)
    kept = (pieces.label > 0) & pieces.largest() & (pieces.area >= options["min_area"])
    kept &= pieces.area <= (options["max_area"] or labels.size)
    if options["exclude_edge"]:
        runs = Runs.of(pieces.paint(np.arange(len(kept)), labels))
        kept &= ~touches_edge(boxes(runs), labels.shape)
    labels = pieces.paint(kept.cumsum() * kept, labels)
    return Segmentation.of_things(picture, labels, confidence[pieces.label[kept]])
