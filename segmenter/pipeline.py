"""The stages in order.

image -> SLIC superpixels -> region graph -> edge weights                    `prepare`
      -> normalized Laplacian -> smallest eigenvectors -> k parts            `Prepared.segment`
      or a prior for what is object -> Laplacian solve -> two parts          `Prepared.cutout`
      -> boundaries refined at full resolution -> labels
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from segmenter.errors import OptionError, SegmenterError
from segmenter.graph.partition import Cut, Partitioner
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.similar import CLASS_THRESHOLD, link_lookalikes
from segmenter.image import Picture, read_image
from segmenter.image.working import WorkingImage, working_image
from segmenter.objects.finder import ObjectFinder, grow_strokes
from segmenter.objects.hints import Hints, Strokes, obey, read_box
from segmenter.options import CutOptions, GraphOptions, PieceOptions, ReadOptions, split_options
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated
from segmenter.superpixels import superpixel_count, superpixels, working_pixels
from segmenter.superpixels.numbering import absorb_small, number_segments
from segmenter.superpixels.refine import enlarge, refine, stretch
from segmenter.weights import Affinity, weigh

_SOURCE_ARGUMENTS = ("mask", "frame", "channel_axis")


def segment(image: Any, k: int | None = None, *, marks: Any = None, **options: Any) -> Segmentation:
    """Cut an image into k segments, or as many as it seems to have.

    Takes the arguments of `prepare` and of `Prepared.segment`.
    """
    early, late = _deal(options | {"k": k}, CutOptions, PieceOptions)
    return prepare(image, **early).segment(marks=marks, **late)


def cutout(image: Any, *, marks: Any = None, box: Any = None, **options: Any) -> Segmentation:
    """Find the object: label 1, with 0 for all else.

    Takes the arguments of `prepare` and of `Prepared.cutout`.
    """
    early, late = _deal(options, PieceOptions)
    return prepare(image, **early).cutout(marks=marks, box=box, **late)


@isolated()
def prepare(
    image: Any,
    *,
    mask: Any = None,
    frame: int | None = None,
    channel_axis: int | None = None,
    **options: Any,
) -> "Prepared":
    """Do the costly work once, for any number of cuts.

    `image` is a path, a PIL image or an array. Pixels where `mask` is 0 are left out. `frame`
    picks one frame of a stack. `options` are those of `ReadOptions` and `GraphOptions`.
    """
    reading, settings = split_options(options, ReadOptions, GraphOptions)
    picture = read_image(image, mask=mask, frame=frame, channel_axis=channel_axis, **vars(reading))
    working = working_image(picture, working_pixels(picture, settings.superpixels))
    settings = replace(settings, superpixels=superpixel_count(working, settings.superpixels))
    graph = RegionGraph.of(superpixels(working, settings.superpixels))
    affinity = weigh(working, graph, settings)
    weights = symmetric(graph.pairs, affinity.weights, len(graph))
    if settings.graph == "similar":
        weights = weights + link_lookalikes(working, graph, affinity)
    return Prepared(picture, working, graph, affinity, weights, settings)


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """An image with its weighted graph."""

    picture: Picture
    working: WorkingImage
    graph: RegionGraph
    affinity: Affinity
    weights: sparse.csr_array
    """(nodes, nodes) symmetric weights, with a zero diagonal."""
    options: GraphOptions

    @cached_property
    def superpixels(self) -> np.ndarray:
        """(H, W) int32: each pixel's row of `weights`, or -1 where it is left out."""
        return stretch(self.graph.nodes, self.picture)

    @cached_property
    def degrees(self) -> np.ndarray:
        """(nodes,) the diagonal that normalizes the Laplacian."""
        return self.graph.degrees(self.weights)

    @isolated()
    def segment(self, k: int | None = None, *, marks: Any = None, **options: Any) -> Segmentation:
        """Cut into k segments, or into one segment for each label in `marks`.

        `options` are those of `CutOptions` and `PieceOptions`.
        """
        settings, pieces = split_options(options | {"k": k}, CutOptions, PieceOptions)
        if marks is not None:
            return self._segment_by_strokes(Strokes.of(marks, self.picture, self.graph), k, pieces)
        if 0 < len(self.graph) < (k or 0):
            raise SegmenterError(
                f"{self.picture.name}: k={k} is too many; the largest possible k is "
                f"{len(self.graph)}, the number of superpixels"
            )
        connected = self.options.graph == "adjacent"
        threshold = self.affinity.threshold if connected else CLASS_THRESHOLD
        cut = self._partitioner.cut(settings, threshold, connected)
        return self._result(*number_segments(self._draw(cut.parts), pieces, connected), cut)

    @isolated()
    def cutout(self, *, marks: Any = None, box: Any = None, **options: Any) -> Segmentation:
        """Find the object, by itself or from hints.

        `marks` holds 1 on the object, 2 on the background and 0 elsewhere. The object lies inside
        `box`, (x0, y0, x1, y1) in pixels. `options` are those of `PieceOptions`.
        """
        (pieces,) = split_options(options, PieceOptions)
        strokes = None if marks is None else Strokes.of(marks, self.picture, self.graph)
        inside = None if box is None else read_box(box, self.picture)
        is_object = self._finder.find(Hints.of(strokes, inside, self.picture.shape))
        labels = absorb_small(self._draw(is_object), pieces.min_area)
        obey(labels.clip(min=0, out=labels), inside, strokes)
        k = int(labels.max())
        if pieces.instances:
            labels, k = number_segments(labels - 1, PieceOptions(instances=True), connected=False)
        return self._result(labels, k, self._partitioner.given(is_object.astype(int)))

    def _segment_by_strokes(
        self, strokes: Strokes, k: int | None, pieces: PieceOptions
    ) -> Segmentation:
        if pieces.instances:
            raise OptionError("marks number the segments, so instances cannot number them too")
        strokes.check_for_segments(k)
        parts = grow_strokes(self.graph, self.affinity, strokes)
        labels = absorb_small(self._draw(parts), pieces.min_area)
        labels.put(strokes.pixels, strokes.index)
        labels = np.append(strokes.numbers, 0).astype(np.int32)[labels]
        return self._result(labels, len(strokes.numbers), self._partitioner.given(parts))

    def _draw(self, parts: np.ndarray) -> np.ndarray:
        """From each node's part to each pixel's, with -1 where it is left out."""
        labels = np.append(parts, -1).astype(np.int32).take(self.graph.nodes)
        if not self.options.superpixels:
            return labels
        return enlarge(refine(labels, self.working), self.working, self.picture)

    def _result(self, labels: np.ndarray, k: int, cut: Cut) -> Segmentation:
        values, vectors, solver = cut.spectrum.values, cut.spectrum.vectors, cut.spectrum.solver
        graph = self.graph.nodes, self.weights
        return Segmentation(labels, k, values, vectors, cut.ncut, solver, self.picture, *graph)

    @cached_property
    def _partitioner(self) -> Partitioner:
        return Partitioner(self.weights, self.degrees)

    @cached_property
    def _finder(self) -> ObjectFinder:
        return ObjectFinder(self.working, self.graph, self.affinity, self.options.weights)


def _deal(options: dict[str, Any], *groups: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Split options between `prepare` and a cut, checking them all before any work is done."""
    declared = {name: value for name, value in options.items() if name not in _SOURCE_ARGUMENTS}
    _, _, *built = split_options(declared, ReadOptions, GraphOptions, *groups)
    late = {name: value for group in built for name, value in vars(group).items()}
    return {name: value for name, value in options.items() if name not in late}, late
