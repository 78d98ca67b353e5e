"""Regions followed from slice to slice.

Judged by two superpixels alone, a thing would leak into its ground wherever it fades or ends.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segmenter.graph.regions import distinct_pairs

_LEAST_IOU = 0.2
_MOST_CHANGE = 0.25  # of the range of values, from one slice to the next


def squared_gaps_of_tracks(
    region: np.ndarray, area: np.ndarray, looks: np.ndarray, links: np.ndarray, overlap: np.ndarray
) -> np.ndarray:
    """For each link between nodes of neighbouring slices, how unlike their tracks are.

    It is 0 within a track, and infinite where two only brush past each other.
    """

    def mean_looks(group: np.ndarray) -> np.ndarray:
        totals = np.column_stack([np.bincount(group, one * area) for one in looks.T])
        return totals / np.bincount(group, area)[:, None]

    count = int(region.max()) + 1
    pairs, index = distinct_pairs(region[links].astype(np.int32), count)
    shared, sizes = np.bincount(index, overlap), np.bincount(region, area)[pairs]
    iou = shared / (sizes.sum(1) - shared)
    goes_on = iou > _LEAST_IOU
    for ends in pairs.T:  # each must be the other's best match
        best = np.zeros(count)
        np.maximum.at(best, ends, iou)
        goes_on &= iou == best[ends]
    goes_on &= np.square(np.diff(mean_looks(region)[pairs], axis=1)).mean((1, 2)) < _MOST_CHANGE**2
    ties = sparse.coo_array((np.ones(goes_on.sum()), pairs[goes_on].T), (count, count))
    track = connected_components(ties, directed=False)[1]
    gaps = np.square(np.diff(mean_looks(track[region])[track[pairs]], axis=1)).sum((1, 2))
    return np.where(goes_on | (2 * shared > sizes.min(1)), gaps, np.inf)[index]
