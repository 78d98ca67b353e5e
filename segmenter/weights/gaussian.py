"""`gray` and `color`: w = exp(-d^2 / (2 sigma^2)) on the difference d of two regions' means."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.superpixels.slic import slic
from segmenter.weights.affinity import Affinity

_SIGMA_PER_MEAN = 0.4
_PIXEL_SIGMA_PER_MEAN = 2.0  # between single pixels, the mean difference is noise
_MOST_SIGMA_PER_MEAN = 1.6
_LEAST_SIGMA = 0.02  # about the faintest step that people see
_LEAST_WEIGHT = 1.5e-4  # past this all edges are equally strong, so large parts come before specks
_THRESHOLD = 1.0  # over the longer side squared; a featureless image's first eigenvalue is about 4
_PATCH_PIXELS, _LEAST_PATCHES, _MOST_PATCHES = 80, 100, 2000


def gray(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(image.gray[None], image, graph, options)


def color(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    return _gaussian(image.color, image, graph, options)


def _gaussian(
    planes: np.ndarray, image: WorkingImage, graph: RegionGraph, options: GraphOptions
) -> Affinity:
    means, threshold = graph.means(planes), _THRESHOLD / max(graph.nodes.shape) ** 2
    squared = graph.squared_gaps(means)
    if options["sigma"]:
        weights = np.maximum(_kernel(squared, options["sigma"]), 1e-12)
    else:
        # Among many small nodes a narrow kernel would set thousands of specks apart.
        factor = min(_SIGMA_PER_MEAN * max(1, len(graph) / 4000) ** 0.75, _MOST_SIGMA_PER_MEAN)
        factor = factor if graph.area.max(initial=0) > 1 else _PIXEL_SIGMA_PER_MEAN
        weights = _kernel(squared, _sigma(squared, factor))
        if not options["superpixels"] and len(graph) > _LEAST_PATCHES * _PATCH_PIXELS:
            weights *= _between_patches(planes, image, graph)
        # One superpixel must still get under the threshold.
        weights = np.maximum(weights, min(_LEAST_WEIGHT, 35 * threshold))
    levels = np.minimum(np.log(weights) / np.log(_LEAST_WEIGHT), 1)
    return Affinity(weights, levels, means, threshold)


def _between_patches(planes: np.ndarray, image: WorkingImage, graph: RegionGraph) -> np.ndarray:
    """For each edge, the weight between the surroundings of its ends.

    A photo's edges are soft and full of gaps, so the steps between pixels alone close no region.
    """
    count = min(graph.nodes.size // _PATCH_PIXELS, _MOST_PATCHES)
    patches = RegionGraph.of(slic(image.color, count, image.valid))
    of_pixel, means = patches.nodes[patches.nodes >= 0], patches.means(planes)
    sigma = _sigma(patches.squared_gaps(means), _SIGMA_PER_MEAN)
    return _kernel(graph.squared_gaps(means[of_pixel]), sigma)


def _sigma(squared: np.ndarray, factor: float) -> float:
    return max(factor * np.sqrt(squared).sum() / max(len(squared), 1), _LEAST_SIGMA)


def _kernel(squared: np.ndarray, sigma: float) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.exp(-squared / sigma / sigma / 2)
