"""`deep`: the learnt weights, with DINOv2's features among their cues."""

from dataclasses import replace

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.resample import resize
from segmenter.image.working import WorkingImage
from segmenter.models import Model, shipped, view_shape
from segmenter.options import GraphOptions
from segmenter.weights import backbone
from segmenter.weights.affinity import Affinity
from segmenter.weights.evidence import Evidence, View, views_for

TOKEN_LEVEL = 3  # the network's level whose cells are the backbone's patches
_MOST_VIEWS = 4  # attention costs the square of this


def deep(image: WorkingImage, graph: RegionGraph, options: GraphOptions) -> Affinity:
    network, views = shipped("deep"), views_for(options)
    pixels = network.settings["view_pixels"] * min(views, _MOST_VIEWS)
    [tokens] = shipped("deep_projection")(backbone_features(image, pixels, options))
    affinity = evidence(network, image, graph, tokens, views).affinity(shipped("deep_judge"))
    return replace(affinity, tokens=tokens.reshape(-1, *tokens.shape[2:]).astype(np.float16))


def backbone_features(image: WorkingImage, pixels: float, options: GraphOptions) -> np.ndarray:
    """With a patch for each of the network's cells, when that sees so many pixels."""
    shape = view_shape(image.shape, pixels)
    patches = tuple(backbone.PATCH * (side >> TOKEN_LEVEL + 1) for side in shape)
    rgb = image.planes if image.is_rgb else image.color[:1].repeat(3, axis=0)
    return backbone.features(resize(rgb, patches), options)


def window_tokens(rgb: np.ndarray, patches: int, options: GraphOptions) -> np.ndarray:
    """(C, patches, patches) leading components of the backbone's features, for any RGB planes."""
    features = backbone.features(resize(rgb, (patches * backbone.PATCH,) * 2), options)
    return shipped("deep_projection")(features)[0].reshape(-1, patches, patches)


def tokens_within(tokens: np.ndarray, window: np.ndarray, cells: int) -> np.ndarray:
    """(C, cells, cells), interpolated. The window is in shares of the tokens' height and width."""
    centres = window[0] + np.outer(np.arange(cells) + 0.5, window[1] - window[0]) / cells
    down, across = (
        (1 - np.abs((shares * count - 0.5).clip(0, count - 1)[:, None] - np.arange(count))).clip(0)
        for shares, count in zip(centres.T, tokens.shape[1:], strict=True)
    )
    return down.astype(np.float32) @ tokens.astype(np.float32) @ across.T.astype(np.float32)


def evidence(
    network: Model, image: WorkingImage, graph: RegionGraph, tokens: np.ndarray, views: float = 1
) -> Evidence:
    """`tokens` are (layers, C, rows, columns) principal components of the backbone's features."""
    view = View.of(image, network.settings["view_pixels"] * views)
    cells = tuple(side >> TOKEN_LEVEL + 1 for side in view.lab.shape[1:])
    seen = Evidence.of(image, graph, view, *network(view.lab, resize(token_planes(tokens), cells)))
    return replace(seen, semantics=tuple(map(graph.at_centres, tokens)))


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
