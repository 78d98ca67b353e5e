"""The weightings. Each says how alike the regions at the two ends of every edge are."""

from collections.abc import Callable

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights import deep, gaussian, learned
from segmenter.weights.affinity import Affinity

WEIGHTINGS: dict[str, Callable[[WorkingImage, RegionGraph, GraphOptions], Affinity]] = {
    "gray": gaussian.gray,
    "color": gaussian.color,
    "learned": learned.learned,
    "deep": deep.deep,
}


def weigh(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    if not len(graph.pairs):
        return Affinity(np.empty(0), np.empty(0), graph.means(image.color), threshold=1e-9)
    return WEIGHTINGS[options.weights](image, graph, options)
