"""A network that tells countable things, such as coins or nuclei, from the ground they lie on."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.weights.network import chance_map, shipped, unet, view_shape

_VIEW_PIXELS = 256**2, 1024**2  # the least and the most


def chance_of_thing(image: WorkingImage, graph: RegionGraph) -> np.ndarray:
    """For each node. It is near 0 all over an ordinary photo."""
    layers = shipped("things")
    lab = resize(image.color[:3], view_shape(image.shape, np.clip(graph.nodes.size, *_VIEW_PIXELS)))
    chance = chance_map(layers, "thing", unet(layers, lab, {}))
    return graph.means(resize(chance, image.shape))[:, 0]
