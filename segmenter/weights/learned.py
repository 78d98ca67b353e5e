"""`learned`: weights from small models of where people draw boundaries.

A network marks boundaries and embeds pixels, and learnt merging turns these cues into a level for
each edge. The weight is the boundary's length times a steeply falling function of that level.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity
from segmenter.weights.histograms import histograms
from segmenter.weights.layers import Layers, sigmoid
from segmenter.weights.merging import Regions, merge_levels, share_apart
from segmenter.weights.mobilenet import mobile_unet
from segmenter.weights.network import shipped, unet, view_shape

VIEW_PIXELS = 352 * 224
TOKEN_LEVEL = 3  # the network's level whose cells are the backbone's patches
_THRESHOLD, _DEEP_THRESHOLD = 6e-9, 3e-8
_KEPT = 64  # of each layer's principal components, for cut-outs
# Steep up to the level at which a boundary counts, so that its strength decides. Flat beyond, so
# that among sure boundaries size decides, and a small k gives main parts rather than specks.
_LEVELS, _LOG_WEIGHTS = (0, 0.64, 1), (0, -16, -18.5)


def learned(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    layers = shipped("learned")
    pixels = VIEW_PIXELS * options.views
    return Evidence.gather(layers, image, graph, pixels).affinity(layers)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the network, and the backbone if there is one, saw at each node and edge."""

    graph: RegionGraph
    unit: float
    """The side of one of the network's pixels, in working pixels."""
    boundary: np.ndarray
    """At each crack, the chance of a boundary."""
    color: np.ndarray
    histograms: list[np.ndarray]
    embedding: np.ndarray
    semantics: np.ndarray | None

    @classmethod
    def gather(
        cls,
        layers: Layers,
        image: WorkingImage,
        graph: RegionGraph,
        pixels: float,
        tokens: np.ndarray | None = None,
    ) -> Self:
        """The network sees about `pixels` pixels, and (layers, C, rows, columns) `tokens`."""
        lab = resize(image.color[:3], view_shape(image.shape, pixels))
        if tokens is None:
            decoded, semantics = mobile_unet(layers, lab), None
        else:
            cells = tuple(side >> TOKEN_LEVEL + 1 for side in lab.shape[1:])
            extras = {TOKEN_LEVEL: layers.frame(resize(token_planes(tokens), cells))}
            decoded = unet(layers, lab, extras)
            semantics = np.stack([graph.at_centres(layer) for layer in tokens])
        boundary = sigmoid(layers.unframe(layers.mix("edge", decoded[0])) - 2)
        return cls(
            graph,
            (graph.nodes.size / pixels) ** 0.5,
            resize(boundary, image.shape).take(graph.cracks[:, 0]),
            graph.means(image.color),
            histograms(lab, graph),
            graph.at_centres(layers.unframe(layers.mix("embed", decoded[1]))),
            semantics,
        )

    def regions(self) -> Regions:
        """The superpixels, with everything that merging judges them by."""
        graph, color = self.graph, self.color
        described = [self.embedding, *([] if self.semantics is None else self.semantics)]
        cues = [graph.along_edges(self.boundary**power) / graph.length for power in (1, 2, 0.5)]
        cues += [np.sqrt(graph.squared_gaps(trait)) for trait in (color, *described)]
        place = graph.centre / self.unit / 100
        traits = [color[:, :1], color[:, 1:] * 3, *described, *self.histograms]
        traits += [place[:, :1], place[:, 1:]]
        return Regions.of(graph, self.unit, cues, traits)

    def affinity(self, layers: Layers) -> Affinity:
        graph = self.graph
        levels = merge_levels(self.regions(), partial(share_apart, layers))
        weights = graph.length * np.exp(np.interp(levels, _LEVELS, _LOG_WEIGHTS))
        threshold = _THRESHOLD if self.semantics is None else _DEEP_THRESHOLD
        # Among more superpixels, a boundary has more places to leak.
        threshold *= (np.clip(len(graph), 1000, 8000) / 2000) ** 0.5 / self.unit
        # A featureless strip has small eigenvalues merely because it is long.
        featureless = graph.length.mean() / max(graph.nodes.shape) ** 2
        threshold = min(threshold, 0.3 * featureless)
        semantics = (
            None if self.semantics is None else self.semantics[..., :_KEPT].astype(np.float16)
        )
        return Affinity(weights, levels, self.color, threshold, self.embedding, semantics)


def token_planes(tokens: np.ndarray) -> np.ndarray:
    """The network's input: the features, and how they change towards each of four neighbours.

    The changes say where objects end whatever the objects are, which few photos can teach.
    """
    _, _, rows, columns = tokens.shape
    padded = np.pad(tokens, ((0, 0), (0, 0), (1, 1), (1, 1)), "edge")
    shifts = ((0, 1), (2, 1), (1, 0), (1, 2))
    changes = [padded[..., y : y + rows, x : x + columns] - tokens for y, x in shifts]
    gaps = np.concatenate([np.linalg.norm(change, axis=1) for change in changes])
    return np.concatenate([8 * (gaps - 0.5), 4 * tokens.reshape(-1, rows, columns)])
