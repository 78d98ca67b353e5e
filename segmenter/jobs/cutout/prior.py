"""A network's chance that each node is object, before the graph has its say.

Windows here are [[top, left], [bottom, right]] as shares of the image's height and width.
"""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.layout import nearest
from segmenter.image.resample import resize
from segmenter.jobs.cutout.cues import Cues, rim_of
from segmenter.models import Model

CUE_LEVEL = 1  # the network's level at which the cues join


def salient(network: Model, color: np.ndarray, cues: Cues, window: np.ndarray) -> np.ndarray:
    """From the image alone. Two looks, one larger and mirrored, err in different places."""
    looks = []
    for side, step in zip(network.settings["sides"], (1, -1), strict=True):
        [chance] = network(resize(crop(color[:3], window), (side, side))[..., ::step])
        looks.append(chance[..., ::step])
    return _at_nodes(looks, cues.graph, window)


def cued(network: Model, color: np.ndarray, cues: Cues, window: np.ndarray) -> np.ndarray:
    """From the image, and from how each node relates to the rim."""
    inputs = network_inputs(color, cues, window, network.settings["side"])
    return _at_nodes(network(*inputs), cues.graph, window)


PRIORS = {"salient": salient, "cued": cued}


def network_inputs(
    color: np.ndarray, cues: Cues, window: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The window's Lab planes as a square, and each cell's place and its node's cues."""
    count = side >> CUE_LEVEL + 1
    cells = nearest(crop(cues.graph.nodes, window), (count, count))
    place = np.abs(np.mgrid[-1 : 1 : count * 1j, -1 : 1 : count * 1j], dtype=np.float32)
    planes = np.concatenate([place, cues.table(rim_of(cells)).take(cells, axis=1) * (cells >= 0)])
    return resize(crop(color[:3], window), (side, side)), planes


def crop(planes: np.ndarray, window: np.ndarray) -> np.ndarray:
    """A view of the window, at least one pixel large."""
    top, left = np.floor(window[0] * planes.shape[-2:]).astype(int)
    bottom, right = np.ceil(window[1] * planes.shape[-2:]).astype(int)
    return planes[..., top:bottom, left:right]


def _at_nodes(chances: list[np.ndarray], graph: RegionGraph, window: np.ndarray) -> np.ndarray:
    canvas = np.zeros((1, *graph.nodes.shape), np.float32)
    seen = crop(canvas, window)
    for chance in chances:
        seen += resize(chance, seen.shape[1:])
    return graph.means(canvas)[:, 0] / len(chances)
