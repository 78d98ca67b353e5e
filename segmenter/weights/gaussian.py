"""`gray` and `color`: w = exp(-d^2 / (2 sigma^2)) on the difference d of two regions' means."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity

_SIGMA_PER_MEDIAN = 2.0
_LEAST_SIGMA = 0.015  # about the faintest step that people see; drawings have a median of 0
_LEAST_WEIGHT = 1e-6  # past this all edges are equally strong, so large parts come before specks
_THRESHOLD = 0.5  # over the pixel count; a featureless square's first eigenvalue is about 4


def gray(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(graph.means(image.gray[None]), graph, options.sigma)


def color(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(graph.means(image.color), graph, options.sigma)


def _gaussian(means: np.ndarray, graph: RegionGraph, sigma: float | None) -> Affinity:
    squared = graph.squared_gaps(means)
    if sigma is None:
        sigma = max(_SIGMA_PER_MEDIAN * np.median(squared) ** 0.5, _LEAST_SIGMA)
    with np.errstate(over="ignore"):
        weights = np.maximum(np.exp(-squared / sigma / sigma / 2), _LEAST_WEIGHT)
    levels = np.log(weights) / np.log(_LEAST_WEIGHT)
    return Affinity(weights, levels, means, _THRESHOLD / max(graph.nodes.shape) ** 2)
