"""A region model, run through the product's own feature code."""

from dataclasses import dataclass
from pathlib import Path

from segmenter.graph.regions import RegionGraph
from segmenter.models import Model
from segmenter.superpixels import superpixels
from segmenter.weights import deep, learned
from training.features import cached_features


@dataclass(frozen=True, eq=False)
class Learned:
    network: Model

    def look_at(self, item, count=2000):
        working = item.working()
        graph = RegionGraph.of(superpixels(working, int(count)))
        return working, self._evidence(item, working, graph)

    def _evidence(self, item, working, graph):
        return learned.evidence(self.network, working, graph)


@dataclass(frozen=True, eq=False)
class Deep(Learned):
    projection: Model
    cache: Path

    def _evidence(self, item, working, graph):
        [tokens] = self.projection(cached_features(item, self.cache))
        return deep.evidence(self.network, working, graph, tokens)


def region_model(weighting, workshop):
    """A finished one, and its judge."""
    network, judge = workshop.model(weighting), workshop.model(f"{weighting}_judge")
    if weighting == "deep":
        return Deep(network, workshop.model("deep_projection"), workshop.cache), judge
    return Learned(network), judge
