"""Classes without marks: spectral clustering of the superpixels of several images together."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from segmenter.errors import SegmenterError
from segmenter.graph.spread import spreader
from segmenter.image import Picture
from segmenter.jobs.classify.chances import TEMPERATURE, color_graph
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.teach.describing import Features, chosen, describe, joined
from segmenter.jobs.teach.examples import Examples
from segmenter.options import BackboneOptions
from segmenter.spectral import cluster_graph
from segmenter.spectral.kmeans import kmeans

_NODES = 3000
_PIXELS_EACH, _FIRMNESS = 100, 0.015
_SHARES = {"color0": 3, "stage1": 2, "stage2": 2, "stage5": 4, "tokens": 4}  # of distances; else 1
_MUCH_TIGHTER = 1.3
_LINKED = 0.07  # of a class's superpixels in each image, were all classes alike in size


def discover(
    pictures: Sequence[Picture], sight: Sight, k: int, options: BackboneOptions
) -> list[Examples]:
    """Superpixels as examples of k classes, numbered from 1 by falling size."""
    pictures = [one for one in pictures if one.valid is None or one.valid.any()]
    seen = [_superpixels(one, _NODES // len(pictures), sight, options) for one in pictures]
    ends = np.cumsum([0, *(len(own["color0"]) for own, _ in seen)])
    looks = _looks(joined([spread for _, spread in seen])) if seen else np.empty((0, 1))
    if len(looks) < k or not looks.any():
        raise SegmenterError(f"the images do not show enough for {k} classes")
    parts = _or_tighter(cluster_graph(_links(looks, ends, k), k).labels, looks, k)
    labels = 1 + np.argsort(np.argsort(-np.bincount(parts), kind="stable"))[parts]
    return [
        Examples(picture.name, own, some, np.arange(len(some)), own, marked=0)
        for picture, (own, _), some in zip(
            pictures, seen, np.split(labels, ends[1:-1]), strict=True
        )
    ]


def _or_tighter(parts: np.ndarray, looks: np.ndarray, k: int) -> np.ndarray:
    """A cut favours even classes, and may halve a ground rather than find the few things on it."""

    def explained(labels: np.ndarray) -> float:
        groups = (looks[labels == part] for part in np.unique(labels))
        return sum(len(own) * np.square(own.mean(0)).sum() for own in groups)

    tighter = kmeans(looks.astype(float), np.ones(len(looks)), parts.copy(), k)
    return tighter if explained(tighter) > _MUCH_TIGHTER * explained(parts) else parts


def _superpixels(
    picture: Picture, most: int, sight: Sight, options: BackboneOptions
) -> tuple[Features, Features]:
    """The features of some, as they are at their centres and as spread within their regions."""
    pixels = picture.shape[0] * picture.shape[1] * sight.scale**2
    image = color_graph(picture, min(round(pixels / _PIXELS_EACH), _NODES))
    graph = image.graph
    centres = ((graph.centre + 0.5) * picture.shape / graph.nodes.shape).astype(int)
    own = describe(picture, centres, sight, options, mirror=False)
    spread = spreader(graph, image.affinity.levels, TEMPERATURE, _FIRMNESS * graph.area)
    some = np.random.default_rng(0).permutation(len(graph))[:most]
    told = {name: spread(values) for name, values in own.items() if not name.startswith("shape")}
    return chosen(own, some), chosen(told, some)


def _looks(features: Features) -> np.ndarray:
    """(nodes, C) with a variance of 1 in all, or 0 if the images are of one plain colour."""
    shares = np.array([_SHARES.get(name, 1) for name in features])
    spreads = np.array([values.var(0).sum() for values in features.values()])
    gains = np.sqrt(shares / shares.sum() / (spreads + 1e-8)) * (spreads[0] > 1e-8)
    levels = zip(features.values(), gains, strict=True)
    return np.hstack([(values - values.mean(0)) * gain for values, gain in levels], dtype="f4")


def _links(looks: np.ndarray, ends: np.ndarray, k: int) -> sparse.csr_array:
    """Each superpixel is linked to its nearest in every image, or each image would be a class."""
    squares, blocks = np.square(looks).sum(1), []
    for others in np.split(np.arange(len(looks)), ends[1:-1]):
        distances = (squares[:, None] + squares[others] - 2 * looks @ looks[others].T).clip(0, 50)
        rank = min(max(2, round(_LINKED * len(others) / k)), len(others) - 1)
        nearest = np.argpartition(distances, rank, axis=1)[:, : rank + 1]
        weights = np.exp(-np.take_along_axis(distances, nearest, 1)).ravel()
        starts = np.arange(len(looks) + 1) * (rank + 1)
        blocks.append(sparse.csr_array((weights, nearest.ravel(), starts), distances.shape))
    links = sparse.hstack(blocks, "csr")
    return links + links.T
