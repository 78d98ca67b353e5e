"""Which things pass the filters, and in what order they are numbered."""

import numpy as np

from segmenter.jobs.count.finding import Found
from segmenter.labels.measures import centroids
from segmenter.labels.pieces import Pieces
from segmenter.labels.tally import at_edge
from segmenter.options import ThingOptions


def numbered(found: Found, valid: np.ndarray | None, options: ThingOptions) -> Found:
    """Each thing is one piece. The confidence is that of labels 1 to k."""
    labels, confidence = found
    if valid is not None:
        labels *= valid
    pieces = Pieces.of(labels)
    is_at_edge = options["exclude_edge"] and np.isin(pieces.label, at_edge(valid, labels))
    kept = (pieces.label > 0) & pieces.largest() & passing(pieces.area, is_at_edge, options)
    order = np.flatnonzero(kept)
    if labels.ndim == 2:  # a volume's come in the order in which its slices meet them
        order = order[reading_order(centroids(pieces.runs(labels.shape))[kept], pieces.area[kept])]
    numbers = np.zeros(len(kept), np.int32)
    numbers[order] = np.arange(1, len(order) + 1)
    return pieces.paint(numbers, labels), confidence[pieces.label[order]]


def passing(area: np.ndarray, is_at_edge: np.ndarray | bool, options: ThingOptions) -> np.ndarray:
    fits = (area >= options["min_area"]) & (area <= (options["max_area"] or np.inf))
    return fits & ~np.logical_and(options["exclude_edge"], is_at_edge)


def reading_order(middles: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Line by line, where a line holds the things within about a thing's height of its first."""
    x, y = middles.T
    rising, height = np.sort(y), np.median(areas) ** 0.5 if len(y) else 0
    tops, first = [], 0
    while first < len(y):
        tops.append(rising[first])
        first = int(np.searchsorted(rising, tops[-1] + height, "right"))
    return np.lexsort((x, np.searchsorted(tops, y, "right")))
