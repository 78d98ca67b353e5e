"""The chance that each node is object, before the graph has its say."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.hints import Hints
from segmenter.weights.layers import Layers
from segmenter.weights.mobilenet import mobile_unet
from segmenter.weights.network import chance_map, unet

_LOOKS = (256, 1), (320, -1)  # the side of a square, and the direction of its columns
SIDE = 192  # the cued network sees its window as a square of this many pixels
CUE_LEVEL = 1
CELLS = SIDE >> CUE_LEVEL + 1


def salient_prior(
    layers: Layers, color: np.ndarray, graph: RegionGraph, window: np.ndarray
) -> np.ndarray:
    """From the image alone. Two looks, one larger and mirrored, err in different places."""
    chances = []
    for side, step in _LOOKS:
        lab = resize(crop(color[:3], window), (side, side))[..., ::step].copy()
        chances.append(chance_map(layers, "object", mobile_unet(layers, lab))[..., ::step])
    return _at_nodes(chances, graph, window)


def cued_prior(
    layers: Layers, color: np.ndarray, cues: Cues, hints: Hints, window: np.ndarray
) -> np.ndarray:
    """From the image, and from how each node relates to the hints and the rim."""
    lab, planes = network_inputs(color, cues, hints, window)
    decoded = unet(layers, lab, {CUE_LEVEL: layers.frame(planes)})
    return _at_nodes([chance_map(layers, "object", decoded)], cues.graph, window)


def contrast_prior(cues: Cues, hints: Hints) -> np.ndarray:
    """With no trained model: the object is what boundaries set apart from the background."""
    graph = cues.graph
    if len(hints.background_nodes):
        to_background = cues.barrier(hints.background_nodes)
    else:
        # Background reaches two of the four sides; an object may touch one.
        rim = _rim(_cells(graph, hints.window), graph, hints)
        top_left, bottom_right = hints.window * graph.nodes.shape
        y, x = ((graph.centre[rim] - top_left) / (bottom_right - top_left) - 0.5).T
        side = 2 * (y > x) + (y > -x)
        to_background = np.sort([cues.barrier(rim[side == one]) for one in range(4)], axis=0)[1]
    if len(hints.object_nodes):
        return to_background / (to_background + cues.barrier(hints.object_nodes) + 1e-9)
    typical = np.average(to_background, weights=graph.area * ~hints.outside(graph) + 1e-9)
    return to_background / (to_background + max(typical, 0.3))


def network_inputs(
    color: np.ndarray, cues: Cues, hints: Hints, window: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The window's Lab planes, and each cell's place and its node's cues."""
    cells = _cells(cues.graph, window)
    table = cues.table(hints, _rim(cells, cues.graph, hints))
    place = np.abs(np.mgrid[-1 : 1 : CELLS * 1j, -1 : 1 : CELLS * 1j], dtype=np.float32)
    planes = np.concatenate([place, table.T.take(cells, axis=1) * (cells >= 0)])
    return resize(crop(color[:3], window), (SIDE, SIDE)), planes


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


def _cells(graph: RegionGraph, window: np.ndarray) -> np.ndarray:
    nodes = crop(graph.nodes, window)
    rows, columns = ((2 * np.arange(CELLS) + 1) * size // (2 * CELLS) for size in nodes.shape)
    return nodes[rows[:, None], columns]


def _rim(cells: np.ndarray, graph: RegionGraph, hints: Hints) -> np.ndarray:
    """Nodes outside the box, or else along the window's frame or the mask's edge."""
    outside = hints.outside(graph)[cells] & (cells >= 0)
    if outside.mean() > 0.05:
        return np.unique(cells[outside])
    absent = np.pad(cells < 0, 1, constant_values=True)
    beside = absent[:-2, 1:-1] | absent[2:, 1:-1] | absent[1:-1, :-2] | absent[1:-1, 2:]
    return np.unique(cells[beside & (cells >= 0)])
