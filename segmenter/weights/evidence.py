"""From a network's evidence of boundaries to weights.

A network marks boundaries and embeds pixels, and learnt merging turns these cues into a level for
each edge. The weight is the boundary's length times a steeply falling function of that level.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.jit import kernel
from segmenter.models import Model, view_shape
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity
from segmenter.weights.histograms import histograms
from segmenter.weights.merging import Regions, merge_levels, share_apart


def views_for(options: GraphOptions) -> float:
    """Up to 8,000 superpixels the image is judged as a whole; beyond, as this many parts."""
    return max(1, options["superpixels"] / 8000)


class View(NamedTuple):
    """The image as a network sees it."""

    lab: np.ndarray
    unit: float
    """The side of one of its pixels, in working pixels."""

    @classmethod
    def of(cls, image: WorkingImage, pixels: float) -> Self:
        lab = resize(image.color[:3], view_shape(image.shape, pixels))
        return cls(lab, (image.color[0].size / pixels) ** 0.5)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the network, and the backbone if there is one, saw at each node and edge."""

    graph: RegionGraph
    unit: float
    boundary: np.ndarray
    """(edges, 3): the mean chance of a boundary along each, of its square and of its root."""
    color: np.ndarray
    histograms: list[np.ndarray]
    embedding: np.ndarray
    semantics: tuple[np.ndarray, ...] = ()
    """(nodes, C) for each of the backbone's layers."""

    @classmethod
    def of(
        cls,
        image: WorkingImage,
        graph: RegionGraph,
        view: View,
        boundary: np.ndarray,
        embedding: np.ndarray,
    ) -> Self:
        chances = resize(boundary, image.shape).reshape(-1)
        return cls(
            graph,
            view.unit,
            _along_edges(chances, graph.cracks, graph.edge_of_crack, len(graph.pairs)),
            graph.means(image.color),
            histograms(view.lab, graph),
            graph.at_centres(embedding),
        )

    def regions(self) -> Regions:
        """The superpixels, with everything that merging judges them by."""
        graph, color = self.graph, self.color
        described = [self.embedding, *self.semantics]
        cues = list(self.boundary.T)
        cues += [np.sqrt(graph.squared_gaps(trait)) for trait in (color, *described)]
        place = graph.centre / self.unit / 100
        traits = [color[:, :1], color[:, 1:] * 3, *described, *self.histograms]
        traits += [place[:, :1], place[:, 1:]]
        return Regions.of(graph, self.unit, cues, traits)

    def affinity(self, judge: Model) -> Affinity:
        graph, fitted = self.graph, judge.settings
        levels = merge_levels(self.regions(), partial(share_apart, judge), fitted["rounds"])
        weights = graph.length * np.exp(np.interp(levels, fitted["levels"], fitted["log_weights"]))
        threshold = fitted["threshold"]
        # Among more superpixels, a boundary has more places to leak.
        threshold *= (np.clip(len(graph), 1000, 8000) / 2000) ** 0.5 / self.unit
        # A featureless strip has small eigenvalues merely because it is long.
        featureless = graph.length.mean() / max(graph.nodes.shape) ** 2
        threshold = min(threshold, 0.3 * featureless)
        return Affinity(weights, levels, self.color, threshold)


@kernel
def _along_edges(
    chances: np.ndarray, cracks: np.ndarray, edge_of_crack: np.ndarray, count: int
) -> np.ndarray:
    sums = np.zeros((count, 4), np.float32)
    for crack in range(len(cracks)):
        chance, edge = chances[np.uint32(cracks[crack])], np.uint32(edge_of_crack[crack])
        sums[edge, 0] += chance
        sums[edge, 1] += chance * chance
        sums[edge, 2] += np.sqrt(chance)
        sums[edge, 3] += np.float32(1)
    return sums[:, :3] / sums[:, 3:]
