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
        goes_on &= _best(ends, iou, count)[ends] == np.arange(len(pairs))
    goes_on &= np.square(np.diff(mean_looks(region)[pairs], axis=1)).mean((1, 2)) < _MOST_CHANGE**2
    track, rests_on = _tracks(pairs[goes_on], count), 2 * shared > sizes.min(1)

    def gaps(track: np.ndarray) -> np.ndarray:
        return np.square(np.diff(mean_looks(track[region])[track[pairs]], axis=1)).sum((1, 2))

    # A slice that cuts a thing's end blends it with what follows. It joins the likelier of the two.
    before, after = (_best(ends, shared, count) for ends in pairs.T[::-1])
    ends = np.flatnonzero((np.bincount(track)[track] == 1) & (before >= 0) & (after >= 0))
    before, after = before[ends], after[ends]
    apart = gaps(track)
    likelier = np.where(apart[before] < apart[after], before, after)
    is_blend = (
        (track[pairs[before, 0]] != track[pairs[after, 1]]) & rests_on[before] & rests_on[after]
    )
    goes_on[likelier[is_blend]] = True
    return np.where(goes_on | rests_on, gaps(_tracks(pairs[goes_on], count)), np.inf)[index]


def _best(owners: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """For each of so many owners, the place of its highest score, or -1."""
    best, order = np.full(count, -1), np.argsort(scores, kind="stable")
    np.maximum.at(best, owners[order], np.arange(len(order)))
    return np.append(order, -1)[best]


def _tracks(ties: np.ndarray, count: int) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(ties)), ties.T), (count, count))
    return connected_components(links, directed=False)[1]
