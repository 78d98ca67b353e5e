"""The stages that the jobs share, in order.

image -> SLIC superpixels -> region graph -> edge weights                    `ImageGraph.of`
      -> normalized Laplacian -> smallest eigenvectors -> k parts            jobs/segment.py
      or a network on the object's window, with or without hints             jobs/cutout
      -> boundaries refined at full resolution -> labels                     `draw`, `result`
      -> matting Laplacian on the unsure band -> a cut-out's opacity         matting

Counting needs no graph, and has its own stages in jobs/count. Taught classes are judged pixel by
pixel in jobs/classify, and use the graph only to spread that evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from scipy import sparse

from segmenter.errors import within_memory
from segmenter.graph.partition import Cut, Partitioner
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.similar import link_lookalikes
from segmenter.image import Picture
from segmenter.image.working import Span, WorkingImage, working_image
from segmenter.labels.refine import enlarge, refine, stretch
from segmenter.options import DEFAULT_CLASS, GraphOptions
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated
from segmenter.superpixels import superpixel_count, superpixels, working_pixels
from segmenter.weights import WEIGHTINGS, Weighting, weighting_of
from segmenter.weights.affinity import Affinity

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False, repr=False)
class ImageGraph:
    """An image with its weighted graph."""

    picture: Picture
    working: WorkingImage
    graph: RegionGraph
    weighting: Weighting
    affinity: Affinity
    weights: sparse.csr_array
    """(nodes, nodes) symmetric weights, with a zero diagonal."""
    options: GraphOptions
    looks: np.ndarray | None = None
    """(nodes, C): what `graph="similar"` links nodes by."""
    _kept: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    @isolated()
    @within_memory()
    def of(cls, picture: Picture, options: GraphOptions, span: Span | None = None) -> Self:
        """A slice is given the `span` of its volume, which links its lookalikes too."""
        working = working_image(picture, working_pixels(picture, options["superpixels"]), span)
        options = options.copy()
        options["superpixels"] = superpixel_count(working.planes[0].size, options["superpixels"])
        quick = WEIGHTINGS[options["weights"]].quick_superpixels and options["graph"] == "adjacent"
        graph = RegionGraph.of(superpixels(working, options["superpixels"], quick))
        # With no edge, a model would have nothing to judge.
        weighting = weighting_of(options) if len(graph.pairs) else WEIGHTINGS["color"]
        affinity = weighting.weigh(working, graph, options)
        weights = symmetric(graph.pairs, affinity.weights, len(graph))
        looks = None
        if options["graph"] == "similar" and len(graph) > 1:
            looks = weighting.looks(working, graph, affinity)
            weights = weights if span else weights + link_lookalikes(graph, looks)
        return cls(picture, working, graph, weighting, affinity, weights, options, looks)

    @cached_property
    def superpixels(self) -> np.ndarray:
        """(H, W) int32: each pixel's row of `weights`, or -1 where it is left out."""
        return stretch(self.graph.nodes, self.picture)

    @cached_property
    def degrees(self) -> np.ndarray:
        """(nodes,) the diagonal that normalizes the Laplacian."""
        return self.graph.degrees(self.weights)

    @property
    def partitioner(self) -> Partitioner:
        return self.kept(_partitioner)

    def kept(self, make: Callable[[Self], Kept]) -> Kept:
        """What a job has set up for this image, so that its next cut is cheap."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]

    def draw(self, parts: np.ndarray) -> np.ndarray:
        """From each node's part to each pixel's, with -1 where it is left out."""
        labels = np.append(parts, -1).astype(np.int32).take(self.graph.nodes)
        if not self.options["superpixels"]:
            return labels
        return enlarge(refine(labels, self.working), self.working, self.picture)

    def labels_at_nodes(self, labels: np.ndarray) -> np.ndarray:
        """The final label at each node's centre."""
        places = (self.graph.centre + 0.5) * labels.shape / self.graph.nodes.shape
        return labels[*places.astype(np.intp).T]

    def result(self, labels: np.ndarray, confidence: np.ndarray, cut: Cut) -> Segmentation:
        """`confidence` has an entry for each segment."""
        return Segmentation(
            labels=labels,
            k=len(confidence),
            classes=(DEFAULT_CLASS,) * len(confidence),
            confidence=confidence.clip(0, 1),
            eigenvalues=cut.spectrum.values,
            eigenvectors=cut.spectrum.vectors,
            ncut=cut.ncut,
            solver=cut.spectrum.solver,
            picture=self.picture,
            nodes=self.graph.nodes,
            weights=self.weights,
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}  # factorisations cannot be pickled


def _partitioner(image: ImageGraph) -> Partitioner:
    return Partitioner(image.weights, image.degrees, image.looks)
