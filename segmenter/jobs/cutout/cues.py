"""What the object network is told of each node: how it relates to the hints and to the rim."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.jobs.cutout.hints import Hints
from segmenter.weights.affinity import Affinity

_MOST_SEEDS = 40
_FAR = 10.0


class Cues:
    """Holds what does not depend on the hints, so that new hints are cheap."""

    def __init__(self, graph: RegionGraph, affinity: Affinity) -> None:
        self.graph, self.affinity = graph, affinity
        self._last_rim: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def barrier(self, seeds: np.ndarray) -> np.ndarray:
        """For each node, the least sum of boundary strengths on a path from the seeds."""
        if not len(seeds):
            return np.full(len(self.graph), _FAR)
        return dijkstra(self._crossings, indices=seeds, min_only=True).clip(max=_FAR)

    def table(self, hints: Hints, rim: np.ndarray) -> np.ndarray:
        """(nodes, C) float32. `rim` are nodes that are likely background by their place."""
        to_object, object_cues = self._relation(hints.object_nodes)
        to_background, background_cues = self._relation(hints.background_nodes)
        known = self._last_rim
        if known is None or not np.array_equal(known[0], rim):
            known = self._last_rim = rim, *self._relation(rim)
        _, to_rim, rim_cues = known
        box = np.array([hints.outside(self.graph), np.full(len(self.graph), hints.box is not None)])
        leads = [2 * (to - to_object) / (to + to_object + 0.02) for to in (to_background, to_rim)]
        rows = [box, object_cues, background_cues, rim_cues, np.array(leads), self._fixed]
        return np.concatenate(rows, dtype=np.float32).T

    def _relation(self, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The barrier from the seeds, and (C, nodes) cues of nearness and likeness to them."""
        barrier = self.barrier(seeds)
        near = [3 * (barrier == 0), 2 * np.exp(-barrier / 0.15), 2 * np.exp(-barrier)]
        alike = [_likeness(trait, seeds) for trait in self._traits]
        return barrier, np.concatenate([near, *alike], dtype=np.float32)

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
