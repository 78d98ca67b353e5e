"""Links between regions that look alike, wherever they lie."""

import numpy as np
from scipy import sparse

from segmenter.graph.regions import RegionGraph, symmetric

CLASS_THRESHOLD = 0.01
"""At the default detail, each eigenvalue of the linked graph below this stands for one class."""
_SIGMA = 0.2  # as a share of the looks' spread
_LEAST_SIGMA = 0.01
_MOST_STEPS, _MOST_AXES = 11, 4


def link_lookalikes(graph: RegionGraph, looks: np.ndarray) -> sparse.csr_array:
    """A sparse stand-in for a kernel between all (nodes, C) looks.

    Along each axis of the looks, each node is linked to those 1, 2, 4... places further on. The
    kernel has a heavy tail, so that a few odd nodes do not become a class before large ones do.
    """
    count = len(graph)
    spreads = looks.std(0)
    axes = [axis for axis in np.argsort(-spreads)[:3] if spreads[axis] >= 0.2 * spreads.max()]
    orders = np.argsort(looks[:, axes], axis=0, kind="stable").T.astype(np.int32)
    steps = np.unique(np.geomspace(1, count // 2, _MOST_STEPS).round().astype(int))
    pairs = np.concatenate([np.c_[order[:-s], order[s:]] for order in orders for s in steps])
    sigma = max(_SIGMA * float(np.linalg.norm(spreads)), _LEAST_SIGMA)
    squared = sum(np.square(axis[pairs[:, 0]] - axis[pairs[:, 1]]) for axis in looks.T)
    # In all, links weigh as much as the pixel pairs of the image would if it were flat.
    weights = 2 * graph.area.sum() / len(pairs) / (1 + squared / sigma**2)
    links = symmetric(pairs, weights, count)
    links.sum_duplicates()
    return links


def groups_of_lookalikes(looks: np.ndarray, most: int) -> np.ndarray:
    """Each node's cell in about the finest grid over the looks that has no more cells in use."""
    axes = looks[:, np.argsort(-looks.std(0))[:_MOST_AXES]]
    axes = (axes - axes.min(0)) / (np.ptp(axes, axis=0).max() or 1)
    group = np.zeros(len(looks), np.intp)
    for steps in np.geomspace(2, most, 24):
        cells = np.ravel_multi_index((axes * steps).astype(int).T, [int(steps) + 1] * axes.shape[1])
        if len(used := np.unique(cells)) > most:
            break
        group = np.searchsorted(used, cells)
    return group
