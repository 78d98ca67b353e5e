"""A volume's graph: each slice's own, and a link wherever superpixels of neighbours overlap."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from segmenter.errors import within_memory
from segmenter.graph.regions import RegionGraph, distinct_pairs, symmetric
from segmenter.graph.similar import link_lookalikes
from segmenter.graph.tracks import squared_gaps_of_tracks
from segmenter.image.stack import Stack
from segmenter.image.working import working_image
from segmenter.options import CutOptions, GraphOptions, settled
from segmenter.pipeline import ImageGraph
from segmenter.weights.affinity import Affinity

_SAMPLED_PIXELS = 4_000_000  # for the range of values
_IN_FULL = 100  # slices that get all the superpixels asked for; more share as many
_PIXELS_EACH, _FEWEST = 32, 200
_CLEAR_STEP = 0.1  # of the range of values
_THINNEST = 2  # a segment's volume, over the area of the weakest boundary that could hold it


@dataclass(frozen=True, eq=False)
class _Linked(RegionGraph):
    """Its nodes have the slices below one another. It has no cracks."""

    contact: np.ndarray
    """(edges,): the area in which two nodes touch, over the spacing of the slices."""

    @cached_property
    def length(self) -> np.ndarray:
        return self.contact


@dataclass(frozen=True, eq=False, repr=False)
class StackGraph(ImageGraph):
    slices: list[ImageGraph] = field(default_factory=list)

    @cached_property
    def degrees(self) -> np.ndarray:
        """Voxels' pairs inside a node count as in a slice."""
        return _joined(one.graph.inner_pairs() for one in self.slices) + self.weights.sum(1)

    def draw(self, parts: np.ndarray) -> np.ndarray:
        """(Z, H, W)"""
        own = np.split(parts, np.cumsum([len(one.graph) for one in self.slices[:-1]]))
        return np.stack([one.draw(its) for one, its in zip(self.slices, own, strict=True)])

    def labels_at_nodes(self, labels: np.ndarray) -> np.ndarray:
        return super().labels_at_nodes(labels.reshape(self.picture.shape))


@within_memory()
def stack_graph(stack: Stack, options: GraphOptions, executor: Executor) -> StackGraph:
    sample, (depth, height, width) = working_image(stack.picture, _SAMPLED_PIXELS), stack.shape
    wanted, each = options["superpixels"], options.copy()
    share = min(wanted * _IN_FULL // depth, height * width // _PIXELS_EACH)
    each["superpixels"], span = min(wanted, max(share, _FEWEST)), (sample.low, sample.high)
    slices = [*executor.map(lambda picture: ImageGraph.of(picture, each, span), stack.slices())]
    spacing = stack.aspect * slices[0].working.shape[1] / width
    graph = _linked([one.graph for one in slices], spacing)
    affinity = _affinity(slices, [*executor.map(_regions, slices)], graph, spacing)
    weights, looks = symmetric(graph.pairs, affinity.weights, len(graph)), None
    if options["graph"] == "similar" and len(graph) > 1:
        looks = _looks(slices, affinity)
        weights = weights + link_lookalikes(graph, looks)
    first = slices[0]
    return StackGraph(
        stack.picture,
        sample,
        graph,
        first.weighting,
        affinity,
        weights,
        options,
        looks,
        slices=slices,
    )


def _linked(graphs: list[RegionGraph], spacing: float) -> _Linked:
    """The edges within slices come first."""
    firsts = np.cumsum([0, *map(len, graphs[:-1])], dtype=np.int32)
    placed = list(zip(graphs, firsts, strict=True))
    nodes = np.stack(
        [np.where(one.nodes < 0, one.nodes, one.nodes + first) for one, first in placed]
    )
    pairs, contact = [one.pairs + first for one, first in placed], [one.length for one in graphs]
    for (above, first), (below, second) in pairwise(placed):
        both = (above.nodes >= 0) & (below.nodes >= 0)
        ends = np.c_[above.nodes[both], below.nodes[both] + second - first]
        links, index = distinct_pairs(ends, len(above) + len(below))
        pairs.append(links + first)
        contact.append(np.bincount(index) / spacing)
    centres = (one.centre + np.array([z * nodes.shape[1], 0]) for z, one in enumerate(graphs))
    none = np.empty(0, np.int32)
    area, edges = _joined(one.area for one in graphs), _joined(pairs)
    return _Linked(_joined(nodes), area, _joined(centres), edges, none, none, _joined(contact))


def _regions(image: ImageGraph) -> np.ndarray:
    return image.partitioner.cut(settled({}, CutOptions), image.affinity.threshold, True).parts


def _affinity(
    slices: list[ImageGraph], regions: list[np.ndarray], graph: RegionGraph, spacing: float
) -> Affinity:
    """A weighting knows only slices. A link is as strong as their edges of the same contrast."""
    looks = _joined(one.graph.means(one.working.planes) for one in slices)
    weights = _joined(one.affinity.weights for one in slices)
    levels, own = _joined(one.affinity.levels for one in slices), len(weights)
    # A featureless volume has small eigenvalues merely because it is deep.
    thresholds = [one.affinity.threshold for one in slices if len(one.graph.pairs)] or [1]
    threshold = min(float(np.median(thresholds)), 0.3 / (len(slices) * spacing) ** 2)
    if own == len(graph.pairs):
        return Affinity(weights, levels, looks, threshold)
    firsts = np.cumsum([0, *(parts.max(initial=-1) + 1 for parts in regions[:-1])])
    region, contact = _joined(map(np.add, regions, firsts)), graph.length[own:]
    gaps = squared_gaps_of_tracks(region, graph.area, looks, graph.pairs[own:], contact * spacing)
    within = np.sort(np.append(graph.squared_gaps(looks)[:own], 0))
    # The last rank is for a step such as no slice has.
    rank = np.searchsorted(within, gaps).clip(max=own + (gaps > _CLEAR_STEP**2))
    densities = np.sort(np.append(weights / graph.length[:own], 1))[::-1]
    weakest = densities[-1] if levels.max(initial=0) > 0.5 else min(densities[-1], threshold)
    if slices[0].weighting.weighs_pixels:  # or each odd superpixel of a small slice were a segment
        threshold = min(threshold, weakest / _THINNEST)
    weights = np.r_[weights, np.append(densities, weakest)[rank] * contact]
    return Affinity(weights, np.r_[levels, np.r_[0, np.sort(levels), 1][rank]], looks, threshold)


def _looks(slices: list[ImageGraph], affinity: Affinity) -> np.ndarray:
    """A slice with a single node has none of its own."""
    seen = [one for one in slices if len(one.graph)]
    if any(one.looks is None for one in seen):
        return affinity.looks
    return _joined(np.asarray(one.looks) for one in seen)


def _joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([*arrays])
