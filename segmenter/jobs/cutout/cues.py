"""What the graph says of each node: how it relates to seeds, such as the image's rim."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.spread import spreader
from segmenter.weights.affinity import Affinity

_TEMPERATURE = 0.1
_MOST_SEEDS = 40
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

    def table(self, rim: np.ndarray) -> np.ndarray:
        """(C, nodes) float32: nearness and likeness to the rim, and each node's own traits."""
        barrier = self.barrier(rim)
        near = [3 * (barrier == 0), 2 * np.exp(-barrier / 0.15), 2 * np.exp(-barrier)]
        alike = [_likeness(trait, rim) for trait in self._traits]
        far = 2 * (barrier - _FAR) / (barrier + _FAR + 0.02)
        return np.concatenate([near, *alike, [far], self._fixed], dtype=np.float32)

    @cached_property
    def _crossings(self) -> sparse.csr_array:
        step = 0.15 / len(self.graph) ** 0.5  # distance counts a little, even with no boundary
        return symmetric(self.graph.pairs, self.affinity.levels**2 + step, len(self.graph))

    @cached_property
    def _traits(self) -> list[np.ndarray]:
        """(C, nodes) descriptions, scaled so that a distance of 1 is clearly different."""
        affinity = self.affinity
        place = 4 * self.graph.centre / self.graph.nodes.size**0.5
        traits = [place, affinity.looks[:, :3] * [4, 8, 8], *affinity.traits]
        return [np.ascontiguousarray(np.transpose(trait), np.float32) for trait in traits]

    @cached_property
    def _fixed(self) -> np.ndarray:
        graph = self.graph
        outline = graph.around_nodes(graph.length) + 1
        enclosed = graph.around_nodes(graph.length * self.affinity.levels) / outline
        everywhere = np.arange(len(graph))
        common = [_likeness(trait, everywhere)[1] for trait in self._traits[1:]]
        return np.vstack([4 * enclosed, *common, *self._traits[2:]], dtype=np.float32)


def rim_of(cells: np.ndarray) -> np.ndarray:
    """Of a grid of nodes, those along its frame or the mask's edge."""
    absent = np.pad(cells < 0, 1, constant_values=True)
    beside = absent[:-2, 1:-1] | absent[2:, 1:-1] | absent[1:-1, :-2] | absent[1:-1, 2:]
    return np.unique(cells[beside & (cells >= 0)])


def _likeness(trait: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """(2, nodes): how like each node is to its nearest seed, and to the seeds on average."""
    if not len(seeds):
        return np.zeros((2, trait.shape[1]))
    chosen = trait[:, seeds[:: -(-len(seeds) // _MOST_SEEDS)]]
    squared = -2 * chosen.T @ trait
    squared += np.square(chosen).sum(0)[:, None]
    squared += np.einsum("ij,ij->j", trait, trait) + 0.25
    nearness = np.reciprocal(squared, out=squared)
    return np.sqrt([nearness.max(0), 2 * nearness.mean(0)])
