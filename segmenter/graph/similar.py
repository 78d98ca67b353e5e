"""Links between regions that look alike, wherever they lie."""

import numpy as np
from scipy import sparse

from segmenter.graph.regions import RegionGraph, symmetric

CLASS_THRESHOLD = 0.01
"""At the default detail, each eigenvalue of the linked graph below this stands for one class."""
_SIGMA = 0.2  # as a share of the looks' spread
_LEAST_SIGMA = 0.01
_MOST_STEPS = 11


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
