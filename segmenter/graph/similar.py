"""Links between regions that look alike, wherever they lie."""

import numpy as np
from scipy import sparse

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.spread import spreader
from segmenter.image.working import WorkingImage
from segmenter.weights.affinity import Affinity
from segmenter.weights.things import chance_of_thing

CLASS_THRESHOLD = 0.01
"""At the default detail, each eigenvalue of the linked graph below this stands for one class."""
_SIGMA = 0.2  # as a share of the looks' spread
_LEAST_SIGMA = 0.01
_SMOOTH = 0.02
_MOST_STEPS = 11
_COLOR_STEPS = 24


def link_lookalikes(
    image: WorkingImage, graph: RegionGraph, affinity: Affinity
) -> sparse.csr_array:
    """A sparse stand-in for a kernel between all looks.

    Along each axis of the looks, each node is linked to those 1, 2, 4... places further on. The
    kernel has a heavy tail, so that a few odd nodes do not become a class before large ones do.
    """
    count = len(graph)
    if count < 2:
        return sparse.csr_array((count, count))
    looks = _looks(image, graph, affinity)
    spreads = looks.std(0)
    axes = [axis for axis in np.argsort(-spreads)[:3] if spreads[axis] >= 0.2 * spreads.max()]
    orders = np.argsort(looks[:, axes], axis=0, kind="stable").T.astype(np.int32)
    steps = np.unique(np.geomspace(1, count // 2, _MOST_STEPS).round().astype(int))
    pairs = np.concatenate([np.c_[order[:-s], order[s:]] for order in orders for s in steps])
    sigma = max(_SIGMA * float(np.linalg.norm(spreads)), _LEAST_SIGMA)
    squared = sum(np.square(axis[pairs[:, 0]] - axis[pairs[:, 1]]) for axis in looks.T)
    # In all, links weigh as much as the pixel pairs of the image would if it were flat.
    weights = 2 * graph.area.sum() / len(pairs) / (1 + squared / sigma**2)
    return symmetric(pairs, weights, count)


def _looks(image: WorkingImage, graph: RegionGraph, affinity: Affinity) -> np.ndarray:
    """Colour, evened out within objects, and how much each node is a countable thing."""
    if affinity.embedding is None:
        return affinity.looks
    colors = spreader(graph, affinity.levels, 0.15, _SMOOTH * graph.area)(affinity.looks)
    things = chance_of_thing(image, graph)
    # A node's own chance overcomes uneven light. Its colour's keeps large things with small ones.
    return np.c_[colors, things + _mean_by_color(things, affinity.looks[:, :3], graph.area)]


def _mean_by_color(values: np.ndarray, colors: np.ndarray, area: np.ndarray) -> np.ndarray:
    """For each node, the mean over all nodes of about its colour."""
    from scipy.ndimage import gaussian_filter

    colors = colors - colors.min(0)
    steps = (colors * _COLOR_STEPS / max(colors.max(), _LEAST_SIGMA)).round().astype(int)
    shape = steps.max(0) + 1
    cells = np.ravel_multi_index(steps.T, shape)
    total, mass = (
        gaussian_filter(np.bincount(cells, summed, shape.prod()).reshape(shape), 1).take(cells)
        for summed in (values * area, area.astype(float))
    )
    return total / mass
