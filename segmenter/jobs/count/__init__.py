"""`count`: each of the things on a ground, with touching ones split."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Unpack

import numpy as np

from segmenter.errors import within_memory
from segmenter.image import Picture
from segmenter.jobs import CountOptions
from segmenter.jobs.count.finding import find_things
from segmenter.labels.measures import centroids
from segmenter.labels.pieces import Pieces
from segmenter.labels.table import at_edge
from segmenter.options import PathName, ThingOptions, settled, showing_options
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier

_NARROWEST = 5  # pixels; an image with a shorter side shows no thing


@showing_options
@isolated()
@within_memory("give a larger diameter, or a part of the image")
def count(
    image: ImageSource,
    *,
    mask: ImageSource | None = None,
    classifier: "Classifier | PathName | None" = None,
    **options: Unpack[CountOptions],
) -> Segmentation:
    """Outline each cell, seed, grain or colony. Label 0 is the ground, so `k` is the count.

    With a `classifier`, only the things `of` one of its classes count. Pixels where `mask` is 0
    are left out.
    """
    settings = settled(options, CountOptions)
    if classifier is None and settings["of"] is None:
        picture = read_picture(image, mask, settings)
        return _counted(picture, settings, lambda: find_things(picture, settings["diameter"]))
    from segmenter.jobs.classify import read_as_taught
    from segmenter.jobs.classify.classifier import as_classifier
    from segmenter.jobs.count.taught import find_of_class

    taught = as_classifier(classifier)
    place, picture = taught.place_of(settings["of"]), read_as_taught(image, mask, settings, taught)
    result = _counted(picture, settings, lambda: find_of_class(picture, taught, place, settings))
    return result.named(taught.names[place])


def _counted(
    picture: Picture, options: ThingOptions, find: Callable[[], tuple[np.ndarray, np.ndarray]]
) -> Segmentation:
    if min(picture.shape) < _NARROWEST or (picture.valid is not None and not picture.valid.any()):
        return Segmentation.of_things(picture, np.zeros(picture.shape, np.int32), np.empty(0))
    return _numbered(picture, *find(), options)


def _numbered(
    picture: Picture, labels: np.ndarray, confidence: np.ndarray, options: ThingOptions
) -> Segmentation:
    """Each thing is one piece. Those that pass the filters are numbered in reading order."""
    if picture.valid is not None:
        labels *= picture.valid
    pieces = Pieces.of(labels)
    kept = (pieces.label > 0) & pieces.largest() & (pieces.area >= options["min_area"])
    kept &= pieces.area <= (options["max_area"] or labels.size)
    if options["exclude_edge"]:
        kept &= ~np.isin(pieces.label, at_edge(picture, labels))
    middles = centroids(pieces.runs(labels.shape))[kept]
    order = np.flatnonzero(kept)[_reading_order(middles, pieces.area[kept])]
    numbers = np.zeros(len(kept), np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    labels = pieces.paint(numbers, labels)
    return Segmentation.of_things(picture, labels, confidence[pieces.label[order]])


def _reading_order(middles: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Line by line, where a line holds the things within about a thing's height of its first."""
    x, y = middles.T
    lines, top, height = np.empty_like(y), -np.inf, np.median(areas) ** 0.5 if len(y) else 0
    for thing in np.argsort(y):
        lines[thing] = top = y[thing] if y[thing] > top + height else top
    return np.lexsort((x, lines))
