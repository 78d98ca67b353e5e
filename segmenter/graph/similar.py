"""Links between regions that look alike, wherever they lie."""

import numpy as np
from scipy import sparse

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.weights.affinity import Affinity

_STRENGTH = 300.0
_SIGMA = 0.5
_REACH = 4


def link_lookalikes(graph: RegionGraph, affinity: Affinity) -> sparse.csr_array:
    """A sparse stand-in for a Gaussian kernel between all pairs of looks.

    Along each axis of the looks, each node is linked to those 1, 4, 16... places further on.
    """
    looks, count = affinity.looks[:, :3], len(graph)
    if count < 2:
        return sparse.csr_array((count, count))
    spreads = looks.std(0)
    orders = np.argsort(looks[:, spreads >= 0.1 * spreads.max()], axis=0, kind="stable").T
    steps = _REACH ** np.arange(np.log(count) / np.log(_REACH)).astype(int)
    pairs = np.concatenate([np.c_[order[:-s], order[s:]] for order in orders for s in steps])
    sigma = max(_SIGMA * np.linalg.norm(spreads), 0.02)
    gaps = affinity.looks[pairs[:, 0]] - affinity.looks[pairs[:, 1]]
    kernel = np.exp(-np.square(gaps).sum(1) / (2 * sigma**2))
    each = _STRENGTH * affinity.threshold * 4 * graph.area.sum() / (2 * len(pairs))
    return symmetric(pairs[kernel > 1e-6], each * kernel[kernel > 1e-6], count)
