"""Each pixel's chance of each class: its own evidence, and that of its region."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.graph.spread import spreader
from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.working import Span
from segmenter.jobs.classify.classifier import Classifier
from segmenter.labels.numbering import absorb_small
from segmenter.labels.windows import within
from segmenter.options import BackboneOptions, GraphOptions, settled
from segmenter.pipeline import ImageGraph

_PIXELS_EACH, _FEWEST_NODES = 400, 400
TEMPERATURE, _FIRMNESS = 0.07, 0.008
# A region's vote is bounded, so that a pixel that is sure of a thin class can outweigh it.
_LEEWAY, _POWER = 0.25, 1.5


@dataclass(frozen=True, eq=False)
class Chances:
    planes: np.ndarray
    """(classes, h, w) float32, at the classifier's scale."""
    image: ImageGraph
    of_nodes: np.ndarray
    """(nodes, classes)"""

    @classmethod
    def of(
        cls,
        picture: Picture,
        classifier: Classifier,
        options: BackboneOptions,
        span: Span | None = None,
    ) -> Self:
        """A tile or a slice is given the `span` of the whole."""
        span = span or classifier.sight.units.span(picture, warn=True)
        planes = _of_pixels(picture, classifier, options, span)
        image = color_graph(picture, planes[0].size // _PIXELS_EACH)
        graph = image.graph
        if not len(graph):
            return cls(planes, image, np.empty((0, len(planes))))
        spread = spreader(graph, image.affinity.levels, TEMPERATURE, _FIRMNESS * graph.area)
        of_nodes = spread(graph.means(resize(planes, graph.nodes.shape)))
        for plane, values in zip(planes, of_nodes.T, strict=True):
            # Node -1 is left out, but blends into its neighbours as they are enlarged.
            votes = (np.append(values.clip(0, 1), 1 / len(planes)) + _LEEWAY) ** _POWER
            plane *= resize(votes.astype(np.float32).take(graph.nodes)[None], plane.shape)[0]
        planes /= planes.sum(0)
        return cls(planes, image, of_nodes)


def likeliest(planes: np.ndarray, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """At this size: each pixel's place among the classes, and its chance."""
    places, best = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
    for place, plane in enumerate(planes):
        [chance] = resize(plane[None], shape)
        np.maximum(places, (chance > best) * np.uint8(place), out=places)
        np.maximum(best, chance, out=best)
    return places, best


def labels_of(
    places: np.ndarray, valid: np.ndarray | None, classifier: Classifier, min_area: int
) -> np.ndarray:
    labels = np.array(classifier.numbers, np.int32)[places]
    if valid is not None:
        labels *= valid
    return absorb_small(labels - 1, min_area) + 1 if min_area else labels


def confidence_of(labels: np.ndarray, chance: np.ndarray, classifier: Classifier) -> np.ndarray:
    """Each class's mean chance over its pixels, and 1 if it has none."""
    step = max(1, int((labels.size / 2**15) ** 0.5))
    sampled = np.s_[..., ::step, ::step]
    places = np.searchsorted(classifier.numbers, labels[sampled].ravel(), side="right")
    area, total = (
        np.bincount(places, values, len(classifier.numbers) + 1)[1:]
        for values in (None, chance[sampled].ravel())
    )
    return np.divide(total, area, out=np.ones(len(area)), where=area > 0)


def color_graph(picture: Picture, superpixels: int) -> ImageGraph:
    """Learnt weights would spread evidence no better."""
    count = min(max(superpixels, _FEWEST_NODES), 1_000_000)
    return ImageGraph.of(picture, settled({"weights": "color", "superpixels": count}, GraphOptions))


def _of_pixels(
    picture: Picture, classifier: Classifier, options: BackboneOptions, span: Span
) -> np.ndarray:
    sight = classifier.sight
    image = sight.units.image(picture, sight.scale, span)
    chances = np.zeros((len(classifier.names), *image.shape), np.float32)
    for tile, seen in sight.tiles(image.shape):
        planes = np.ascontiguousarray(within(image.planes, seen))
        levels = sight.filters(planes) | sight.context(planes, options)
        own = classifier.perceptron.everywhere(levels)
        if own.shape == chances.shape:
            return own
        # The network takes some account of all that it is shown, so tiles disagree a little.
        down, across = map(_fading, tile.T, seen.T)
        own *= down[:, None] * across
        within(chances, seen)[:] += own
    return chances


def _fading(tile: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Along one side: from 0 to 1 across each overlap with another tile."""
    places, weights = np.arange(*seen) + 0.5, np.ones(np.ptp(seen), np.float32)
    for edge, end in zip(tile, seen, strict=True):
        if edge != end:
            weights *= ((places - end) / (2 * (edge - end))).clip(0, 1)
    return weights
