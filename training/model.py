"""A region model under training, run through the product's own feature code."""

from dataclasses import dataclass
from pathlib import Path

from segmenter.graph.regions import RegionGraph
from segmenter.options import GraphOptions
from segmenter.superpixels import superpixels
from segmenter.weights import deep, learned
from segmenter.weights.layers import Layers
from training.features import cached_features


@dataclass(frozen=True, eq=False)
class RegionModel:
    parameters: dict
    cache: Path

    @property
    def weighting(self):
        return deep if "components" in self.parameters else learned

    def tokens(self, item):
        if self.weighting is learned:
            return None
        return deep.reduce(cached_features(item, self.cache), self.parameters["components"])

    def look_at(self, item, count=GraphOptions.superpixels):
        working = item.working()
        graph = RegionGraph.of(superpixels(working, int(count)))
        layers, pixels = Layers(self.parameters), self.weighting.VIEW_PIXELS
        return working, learned.Evidence.gather(layers, working, graph, pixels, self.tokens(item))

    def affinity(self, evidence):
        return evidence.affinity(Layers(self.parameters))
