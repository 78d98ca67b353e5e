"""`learned`: a small network's evidence of where people draw boundaries."""

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.models import Model, shipped
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity
from segmenter.weights.evidence import Evidence, View, views_for


def learned(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    seen = evidence(shipped("learned"), image, graph, views_for(options))
    return seen.affinity(shipped("learned_judge"))


def evidence(network: Model, image: WorkingImage, graph: RegionGraph, views: float = 1) -> Evidence:
    view = View.of(image, network.settings["view_pixels"] * views)
    return Evidence.of(image, graph, view, *network(view.lab))
