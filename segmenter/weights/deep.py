"""`deep`: the learnt weights, with DINOv2's features among their cues."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.options import GraphOptions
from segmenter.weights import backbone
from segmenter.weights.affinity import Affinity
from segmenter.weights.learned import TOKEN_LEVEL, Evidence
from segmenter.weights.network import shipped, view_shape

VIEW_PIXELS = 480 * 320
_MOST_VIEWS = 4  # attention costs the square of this


def deep(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    layers = shipped("deep")
    tokens = reduce(backbone_features(image, options), layers.parameters["components"])
    evidence = Evidence.gather(layers, image, graph, VIEW_PIXELS * options.views, tokens)
    return evidence.affinity(layers)


def backbone_features(image: WorkingImage, options: GraphOptions) -> np.ndarray:
    shape = view_shape(image.shape, VIEW_PIXELS * min(options.views, _MOST_VIEWS))
    patches = tuple(backbone.PATCH * (side >> TOKEN_LEVEL + 1) for side in shape)
    rgb = image.planes if image.is_rgb else image.color[:1].repeat(3, axis=0)
    return backbone.features(resize(rgb, patches), str(options.backbone), options.device)


def reduce(features: np.ndarray, components: np.ndarray) -> np.ndarray:
    """Project each layer's features on its (C, 384) principal components."""
    reduced = components @ features.reshape(*features.shape[:2], -1)
    return reduced.reshape(*reduced.shape[:2], *features.shape[2:])
