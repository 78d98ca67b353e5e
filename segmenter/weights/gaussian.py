"""`gray` and `color`: w = exp(-d^2 / (2 sigma^2)) on the difference d of two regions' means."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity

_SIGMA_PER_MEAN = 0.4
_PIXEL_SIGMA_PER_MEAN = 2.0  # between single pixels, the mean difference is noise
_MOST_SIGMA_PER_MEAN = 1.6
_LEAST_SIGMA = 0.02  # about the faintest step that people see
_LEAST_WEIGHT = 1.5e-4  # past this all edges are equally strong, so large parts come before specks
_THRESHOLD = 1.0  # over the longer side squared; a featureless image's first eigenvalue is about 4


def gray(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(graph.means(image.gray[None]), graph, options.sigma)


def color(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(graph.means(image.color), graph, options.sigma)


def _gaussian(means: np.ndarray, graph: RegionGraph, sigma: float | None) -> Affinity:
    squared, least = graph.squared_gaps(means), 1e-12
    threshold = _THRESHOLD / max(graph.nodes.shape) ** 2
    if sigma is None:
        # Among many small nodes a narrow kernel would set thousands of specks apart.
        factor = min(_SIGMA_PER_MEAN * max(1, len(graph) / 4000) ** 0.75, _MOST_SIGMA_PER_MEAN)
        factor = factor if graph.area.max() > 1 else _PIXEL_SIGMA_PER_MEAN
        sigma = max(factor * np.sqrt(squared).mean(), _LEAST_SIGMA)
        least = min(_LEAST_WEIGHT, 35 * threshold)  # one superpixel must still get under it
    with np.errstate(over="ignore"):
        weights = np.maximum(np.exp(-squared / sigma / sigma / 2), least)
    levels = np.minimum(np.log(weights) / np.log(_LEAST_WEIGHT), 1)
    return Affinity(weights, levels, means, threshold)
