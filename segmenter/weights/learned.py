"""`learned`: weights from small models of where people draw boundaries.

A network marks boundaries and embeds pixels; learnt merging turns these cues into a level u for
each edge; and w = boundary length * exp(-u / temperature).
"""

from functools import partial

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights.affinity import Affinity
from segmenter.weights.layers import Layers
from segmenter.weights.merging import Regions, merge_levels, share_apart
from segmenter.weights.network import shipped, unet, view

VIEW_PIXELS = 480 * 320
TEMPERATURE = 0.06
THRESHOLD = 1e-6
_SURE = 0.9
_SUPERPIXELS_PER_VIEW = 8000


def learned(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    layers = shipped("learned")
    regions = describe(layers, image, graph, options.superpixels)
    levels = merge_levels(regions, partial(share_apart, layers))
    return affinity(levels, image, graph, options.superpixels)


def describe(layers: Layers, image: WorkingImage, graph: RegionGraph, superpixels: int) -> Regions:
    """The superpixels, with everything that merging judges them by."""
    decoded = unet(layers, view(image.color, VIEW_PIXELS * _views(superpixels)), {})
    boundary = 0.5 + 0.5 * np.tanh(layers.unframe(layers.mix("edge", decoded[0])) / 2 - 1)
    on_cracks = resize(boundary, image.shape).take(graph.cracks[:, 0])
    color = graph.means(image.color[:3])
    embedding = graph.at_centres(layers.unframe(layers.mix("embed", decoded[1])))
    unit = _unit(graph, superpixels)
    cues = [
        graph.along_edges(on_cracks) / graph.length,
        graph.along_edges(on_cracks**2) / graph.length,
        graph.along_edges(np.sqrt(on_cracks)) / graph.length,
        np.sqrt(graph.squared_gaps(color)),
        np.sqrt(graph.squared_gaps(embedding)),
    ]
    place = graph.centre / unit / 100
    traits = [color[:, :1], color[:, 1:] * 3, embedding, place[:, :1], place[:, 1:]]
    return Regions.of(graph, unit, cues, traits)


def affinity(levels: np.ndarray, image: WorkingImage, graph: RegionGraph, superpixels: int) -> Affinity:
    weights = graph.length * np.exp(-levels.clip(max=_SURE) / TEMPERATURE)
    # A featureless strip has small eigenvalues merely because it is long.
    featureless = graph.length.mean() / max(image.shape) ** 2
    threshold = min(THRESHOLD / _unit(graph, superpixels), 0.3 * featureless)
    return Affinity(weights, graph.centre, threshold)


def _views(superpixels: int) -> float:
    """The models see the whole image at one scale until superpixels ask for finer detail."""
    return max(1, superpixels / _SUPERPIXELS_PER_VIEW)


def _unit(graph: RegionGraph, superpixels: int) -> float:
    """The side of one of the network's pixels, in working pixels."""
    return (graph.nodes.size / (VIEW_PIXELS * _views(superpixels))) ** 0.5
