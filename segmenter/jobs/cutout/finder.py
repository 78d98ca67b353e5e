"""From hints to each node's part: a prior, spread by the Laplacian as far as boundaries allow."""

from collections.abc import Callable

import numpy as np

from segmenter.graph.spread import spreader
from segmenter.jobs.cutout.cues import Cues
from segmenter.jobs.cutout.hints import Hints
from segmenter.jobs.cutout.prior import PRIORS
from segmenter.pipeline import ImageGraph

_TEMPERATURE = 0.1


class ObjectFinder:
    def __init__(self, image: ImageGraph) -> None:
        self.color, self.graph, self.weighting = image.working.color, image.graph, image.weighting
        self.cues = Cues(image.graph, image.affinity)
        self._spreaders: dict[float, Callable[[np.ndarray], np.ndarray]] = {}

    def find(self, hints: Hints) -> tuple[np.ndarray, np.ndarray]:
        """Whether each node is object, and the chance that it is."""
        if not len(self.graph):
            return np.empty(0, bool), np.empty(0)
        kind, *model = self.weighting.hinted_prior if hints.given else self.weighting.object_prior
        prior = PRIORS[kind](self.color, self.cues, hints, *model)
        solve = self._spreader(prior.firmness)

        def look(window: np.ndarray) -> np.ndarray:
            return solve(self._obeying(prior.chances(window), hints)[:, None])[:, 0]

        spread = look(hints.window)
        if prior.has_window and not hints.given and (spread > 0.5).any():
            spread = (spread + look(self._window_around(spread > 0.5))) / 2
        # A box says that there is an object, however unsure the prior is of it.
        unsure = hints.box is not None and 0 < spread.max() <= 0.5
        is_object = spread > 0.5 * (spread.max() if unsure else 1)
        return self._obeying(is_object, hints), self._obeying(spread, hints)

    def _window_around(self, nodes: np.ndarray) -> np.ndarray:
        """Where to take a second, closer look at what the first one found."""
        places = self.graph.centre[nodes] / self.graph.nodes.shape
        box = np.array([places.min(0) - 0.02, places.max(0) + 0.02])
        return (box + np.outer([-0.25, 0.25], box[1] - box[0])).clip(0, 1)

    def _obeying(self, values: np.ndarray, hints: Hints) -> np.ndarray:
        values[hints.outside(self.graph)] = values[hints.background_nodes] = 0
        values[hints.object_nodes] = 1
        return values

    def _spreader(self, firmness: float) -> Callable[[np.ndarray], np.ndarray]:
        if firmness not in self._spreaders:
            graph, levels = self.graph, self.cues.affinity.levels
            # Edges grow with a superpixel's side and areas with its square; this keeps their ratio.
            per_node = firmness * graph.area * (80 / graph.area.mean()) ** 0.5
            self._spreaders[firmness] = spreader(graph, levels, _TEMPERATURE, per_node)
        return self._spreaders[firmness]
