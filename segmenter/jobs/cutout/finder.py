"""From hints to each node's part: a prior, spread by the Laplacian as far as boundaries allow."""

from collections.abc import Callable
from functools import partial

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.graph.spread import spreader
from segmenter.image.working import WorkingImage
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.hints import Hints, Strokes
from segmenter.jobs.cutout.prior import contrast_prior, cued_prior, salient_prior
from segmenter.weights.affinity import Affinity
from segmenter.weights.network import shipped

_TEMPERATURE = 0.1
_CONFIDENCE = {"object": 0.001, "hints": 0.02}  # per pixel: a prior from hints deserves more
_STROKE_TEMPERATURE = 0.07


class ObjectFinder:
    def __init__(
        self, image: WorkingImage, graph: RegionGraph, affinity: Affinity, weighting: str
    ) -> None:
        self.image, self.graph, self.affinity, self.weighting = image, graph, affinity, weighting
        self.cues = Cues(graph, affinity)
        self._spreaders: dict[float, Callable[[np.ndarray], np.ndarray]] = {}

    def find(self, hints: Hints) -> np.ndarray:
        """Whether each node is object."""
        if not len(self.graph):
            return np.empty(0, bool)
        task = "hints" if hints.given else "object"
        solve = self._spreader(_CONFIDENCE[task])

        def spread_of(prior: np.ndarray) -> np.ndarray:
            return solve(self._obeying(prior, hints)[:, None])[:, 0]

        if self.affinity.embedding is None:
            spread = spread_of(contrast_prior(self.cues, hints))
        else:
            layers = shipped(f"{self.weighting}_{task}")
            if hints.given or self.affinity.semantics is not None:
                look = partial(cued_prior, layers, self.image.color, self.cues, hints)
            else:
                look = partial(salient_prior, layers, self.image.color, self.graph)
            spread = spread_of(look(hints.window))
            if not hints.given and (spread > 0.5).any():
                spread = (spread + spread_of(look(self._window_around(spread > 0.5)))) / 2
        # A box says that there is an object, however unsure the prior is of it.
        unsure = hints.box is not None and 0 < spread.max() <= 0.5
        return self._obeying(spread > 0.5 * (spread.max() if unsure else 1), hints)

    def _window_around(self, nodes: np.ndarray) -> np.ndarray:
        """Where to take a second, closer look at what the first one found."""
        places = self.graph.centre[nodes] / self.graph.nodes.shape
        box = np.array([places.min(0) - 0.02, places.max(0) + 0.02])
        return (box + np.outer([-0.25, 0.25], box[1] - box[0])).clip(0, 1)

    def _obeying(self, values: np.ndarray, hints: Hints) -> np.ndarray:
        values[hints.outside(self.graph)] = values[hints.background_nodes] = 0
        values[hints.object_nodes] = 1
        return values

    def _spreader(self, confidence: float) -> Callable[[np.ndarray], np.ndarray]:
        if confidence not in self._spreaders:
            graph, levels = self.graph, self.affinity.levels
            # Edges grow with a superpixel's side and areas with its square; this keeps their ratio.
            per_node = confidence * graph.area * (80 / graph.area.mean()) ** 0.5
            self._spreaders[confidence] = spreader(graph, levels, _TEMPERATURE, per_node)
        return self._spreaders[confidence]


def grow_strokes(graph: RegionGraph, affinity: Affinity, strokes: Strokes) -> np.ndarray:
    """Give each node the label that a random walk from it most likely meets first.

    A mask's island with no stroke takes the label whose strokes it most resembles.
    """
    marked = strokes.counts.sum(1, keepdims=True)
    typical = strokes.counts.T @ affinity.looks / strokes.counts.sum(0)[:, None]
    closest = (np.square(typical).sum(1) - 2 * affinity.looks @ typical.T).argmin(1)
    prior = np.where(
        marked, strokes.counts / marked.clip(1), closest[:, None] == np.arange(len(typical))
    )
    confidence = graph.area * np.where(marked[:, 0], 1e3, 1e-11)
    return spreader(graph, affinity.levels, _STROKE_TEMPERATURE, confidence)(prior).argmax(1)
