"""The chance that each node is object, before the graph has its say."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.layout import nearest
from segmenter.image.resample import resize
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.hints import Hints
from segmenter.models import shipped

CUE_LEVEL = 1  # the network's level at which the cues join
_RIM_CELLS = 48


class Prior(ABC):
    has_window = True
    """Whether a closer look shows it more."""
    firmness: float
    """How firmly each pixel holds to it."""

    def __init__(self, color: np.ndarray, cues: Cues, hints: Hints) -> None:
        self.color, self.cues, self.hints = color, cues, hints

    @abstractmethod
    def chances(self, window: np.ndarray) -> np.ndarray: ...


class ContrastPrior(Prior):
    """With no trained model: the object is what boundaries set apart from the background."""

    has_window = False

    def __init__(self, color: np.ndarray, cues: Cues, hints: Hints) -> None:
        super().__init__(color, cues, hints)
        self.firmness = 0.02 if hints.given else 0.001

    def chances(self, window: np.ndarray) -> np.ndarray:
        cues, hints, graph = self.cues, self.hints, self.cues.graph
        if len(hints.background_nodes):
            to_background = cues.barrier(hints.background_nodes)
        else:
            # Background reaches two of the four sides; an object may touch one.
            rim = _rim(_cells(graph, window, _RIM_CELLS), graph, hints)
            top_left, bottom_right = window * graph.nodes.shape
            y, x = ((graph.centre[rim] - top_left) / (bottom_right - top_left) - 0.5).T
            side = 2 * (y > x) + (y > -x)
            to_background = np.sort([cues.barrier(rim[side == one]) for one in range(4)], axis=0)[1]
        if len(hints.object_nodes):
            return to_background / (to_background + cues.barrier(hints.object_nodes) + 1e-9)
        typical = np.average(to_background, weights=graph.area * ~hints.outside(graph) + 1e-9)
        return to_background / (to_background + max(typical, 0.3))


class ModelPrior(Prior):
    def __init__(self, color: np.ndarray, cues: Cues, hints: Hints, model: str) -> None:
        super().__init__(color, cues, hints)
        self.network = shipped(model)
        self.firmness = self.network.settings["firmness"]


class SalientPrior(ModelPrior):
    """From the image alone. Two looks, one larger and mirrored, err in different places."""

    def chances(self, window: np.ndarray) -> np.ndarray:
        looks = []
        for side, step in zip(self.network.settings["sides"], (1, -1), strict=True):
            [chance] = self.network(resize(crop(self.color[:3], window), (side, side))[..., ::step])
            looks.append(chance[..., ::step])
        return _at_nodes(looks, self.cues.graph, window)


class CuedPrior(ModelPrior):
    """From the image, and from how each node relates to the hints and the rim."""

    def chances(self, window: np.ndarray) -> np.ndarray:
        side = self.network.settings["side"]
        inputs = network_inputs(self.color, self.cues, self.hints, window, side)
        return _at_nodes(self.network(*inputs), self.cues.graph, window)


PRIORS: dict[str, Callable[..., Prior]] = {
    "contrast": ContrastPrior,
    "salient": SalientPrior,
    "cued": CuedPrior,
}


def network_inputs(
    color: np.ndarray, cues: Cues, hints: Hints, window: np.ndarray, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The window's Lab planes as a square, and each cell's place and its node's cues."""
    count = side >> CUE_LEVEL + 1
    cells = _cells(cues.graph, window, count)
    table = cues.table(hints, _rim(cells, cues.graph, hints))
    place = np.abs(np.mgrid[-1 : 1 : count * 1j, -1 : 1 : count * 1j], dtype=np.float32)
    planes = np.concatenate([place, table.T.take(cells, axis=1) * (cells >= 0)])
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


def _cells(graph: RegionGraph, window: np.ndarray, count: int) -> np.ndarray:
    return nearest(crop(graph.nodes, window), (count, count))


def _rim(cells: np.ndarray, graph: RegionGraph, hints: Hints) -> np.ndarray:
    """Nodes outside the box, or else along the window's frame or the mask's edge."""
    outside = hints.outside(graph)[cells] & (cells >= 0)
    if outside.mean() > 0.05:
        return np.unique(cells[outside])
    absent = np.pad(cells < 0, 1, constant_values=True)
    beside = absent[:-2, 1:-1] | absent[2:, 1:-1] | absent[1:-1, :-2] | absent[1:-1, 2:]
    return np.unique(cells[beside & (cells >= 0)])
