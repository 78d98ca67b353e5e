"""From hints to each node's part: a prior, spread by the Laplacian as far as boundaries allow."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.graph.spread import spreader
from segmenter.image.working import WorkingImage
from segmenter.objects.cues import Cues
from segmenter.objects.hints import Hints, Strokes
from segmenter.objects.prior import contrast_prior, learned_prior
from segmenter.weights.affinity import Affinity
from segmenter.weights.network import shipped

_TEMPERATURE = 0.1
_CONFIDENCE = 0.01  # per pixel, in the prior
_STROKE_TEMPERATURE = 0.07


class ObjectFinder:
    def __init__(
        self, image: WorkingImage, graph: RegionGraph, affinity: Affinity, weighting: str
    ) -> None:
        self.image, self.graph, self.affinity, self.weighting = image, graph, affinity, weighting
        self.cues = Cues(graph, affinity)

    def find(self, hints: Hints) -> np.ndarray:
        """Whether each node is object."""
        if not len(self.graph):
            return np.empty(0, bool)
        if self.affinity.embedding is None:
            prior = contrast_prior(self.cues, hints)
        else:
            layers = shipped(f"{self.weighting}_{'hints' if hints.given else 'object'}")
            prior = learned_prior(layers, self.image.color, self.cues, hints)
        is_object = self._spread(self._obeying(prior, hints)[:, None])[:, 0] > 0.5
        return self._obeying(is_object, hints)

    def _obeying(self, values: np.ndarray, hints: Hints) -> np.ndarray:
        values[hints.outside(self.graph)] = values[hints.background_nodes] = 0
        values[hints.object_nodes] = 1
        return values

    @cached_property
    def _spread(self) -> Callable[[np.ndarray], np.ndarray]:
        graph = self.graph
        confidence = _CONFIDENCE * graph.area * (graph.area.mean() / 80) ** -0.5
        return spreader(graph, self.affinity.levels, _TEMPERATURE, confidence)


def grow_strokes(graph: RegionGraph, affinity: Affinity, strokes: Strokes) -> np.ndarray:
    """Give each node the label that a random walk from it most likely meets first.

    A mask's island with no stroke takes the label whose strokes it most resembles.
    """
    marked = strokes.counts.sum(1, keepdims=True)
    typical = strokes.counts.T @ affinity.looks / strokes.counts.sum(0)[:, None]
    closest = (np.square(typical).sum(1) - 2 * affinity.looks @ typical.T).argmin(1)
    prior = np.where(marked, strokes.counts / marked.clip(1), closest[:, None] == np.arange(len(typical)))
    confidence = graph.area * np.where(marked[:, 0], 1e3, 1e-11)
    return spreader(graph, affinity.levels, _STROKE_TEMPERATURE, confidence)(prior).argmax(1)
