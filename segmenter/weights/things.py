"""A network that tells countable things, such as coins or nuclei, from the ground they lie on."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.graph.spread import spreader
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.models import shipped, view_shape
from segmenter.weights.affinity import Affinity

_SMOOTH = 0.02
_COLOR_STEPS, _LEAST_RANGE = 24, 0.01


def looks_with_things(image: WorkingImage, graph: RegionGraph, affinity: Affinity) -> np.ndarray:
    """Colour, evened out within objects, and how much each node is a countable thing."""
    colors = spreader(graph, affinity.levels, 0.15, _SMOOTH * graph.area)(affinity.looks)
    things = _chance_of_thing(image, graph)
    # A node's own chance overcomes uneven light. Its colour's keeps large things with small ones.
    return np.c_[colors, things + _mean_by_color(things, affinity.looks[:, :3], graph.area)]


def _mean_by_color(values: np.ndarray, colors: np.ndarray, area: np.ndarray) -> np.ndarray:
    """For each node, the mean over all nodes of about its colour."""
    from scipy.ndimage import gaussian_filter

    colors = colors - colors.min(0)
    steps = (colors * _COLOR_STEPS / max(colors.max(), _LEAST_RANGE)).round().astype(int)
    shape = steps.max(0) + 1
    cells = np.ravel_multi_index(steps.T, shape)
    total, mass = (
        gaussian_filter(np.bincount(cells, summed, shape.prod()).reshape(shape), 1).take(cells)
        for summed in (values * area, area.astype(float))
    )
    return total / mass


def _chance_of_thing(image: WorkingImage, graph: RegionGraph) -> np.ndarray:
    """For each node. It is near 0 all over an ordinary photo."""
    network = shipped("things")
    least, most = network.settings["least_pixels"], network.settings["most_pixels"]
    shape = view_shape(image.shape, np.clip(graph.nodes.size, least, most))
    [chance] = network(resize(image.color[:3], shape))
    return graph.means(resize(chance, image.shape))[:, 0]
