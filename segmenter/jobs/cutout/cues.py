"""What the graph says of each node: how far it lies from seeds, and what a prior spreads to it."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.spread import spreader
from segmenter.weights.affinity import Affinity

_TEMPERATURE = 0.1
_FAR = 10.0


class Cues:
    def __init__(self, graph: RegionGraph, affinity: Affinity) -> None:
        self.graph, self.affinity = graph, affinity

    def barrier(self, seeds: np.ndarray | tuple) -> np.ndarray:
        """For each node, the least sum of boundary strengths on a path from the seeds."""
        if not len(seeds):
            return np.full(len(self.graph), _FAR)
        return dijkstra(self._crossings, indices=seeds, min_only=True).clip(max=_FAR)

    def spreader(self, firmness: float) -> Callable[[np.ndarray], np.ndarray]:
        """Spreads a prior as far as boundaries allow. Each pixel holds to it so firmly."""
        graph = self.graph
        # Edges grow with a superpixel's side and areas with its square; this keeps their ratio.
        per_node = firmness * graph.area * (80 / graph.area.mean()) ** 0.5
        solve = spreader(graph, self.affinity.levels, _TEMPERATURE, per_node)
        return lambda prior: solve(prior[:, None])[:, 0]

    @cached_property
    def _crossings(self) -> sparse.csr_array:
        step = 0.15 / len(self.graph) ** 0.5  # distance counts a little, even with no boundary
        return symmetric(self.graph.pairs, self.affinity.levels**2 + step, len(self.graph))


def rim_of(cells: np.ndarray) -> np.ndarray:
    """Of a grid of nodes, those along its frame or the mask's edge."""
    absent = np.pad(cells < 0, 1, constant_values=True)
    beside = absent[:-2, 1:-1] | absent[2:, 1:-1] | absent[1:-1, :-2] | absent[1:-1, 2:]
    return np.unique(cells[beside & (cells >= 0)])
