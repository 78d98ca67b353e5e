"""The weightings. Each says how alike the regions at the two ends of every edge are."""

from collections.abc import Callable

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity
from segmenter.weights.gaussian import color, gray
from segmenter.weights import deep, learned

WEIGHTINGS: dict[str, Callable[[WorkingImage, RegionGraph, GraphOptions], Affinity]] = {
    "gray": gray,
    "color": color,
    "learned": learned.learned,
    "deep": deep.deep,
}
