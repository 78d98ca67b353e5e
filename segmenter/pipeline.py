"""The stages in order.

image -> SLIC superpixels -> region graph -> edge weights                    `prepare`
      -> normalized Laplacian -> smallest eigenvectors -> k parts            `Prepared.segment`
      or a prior for what is object -> Laplacian solve -> two parts          `Prepared.cutout`
      -> boundaries refined at full resolution -> labels
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from segmenter.errors import OptionError, SegmenterError, within_memory
from segmenter.graph.partition import Cut, Partitioner
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.similar import CLASS_THRESHOLD, link_lookalikes
from segmenter.image import Picture
from segmenter.image.working import WorkingImage, working_image
from segmenter.jobs.cutout.finder import ObjectFinder, grow_strokes
from segmenter.jobs.cutout.hints import Hints, Strokes, obey, read_box
from segmenter.labels.numbering import absorb_small, number_segments
from segmenter.labels.refine import enlarge, refine, stretch
from segmenter.options import CutOptions, GraphOptions, PieceOptions, ReadOptions, split_options
from segmenter.reading import read_image
from segmenter.result import Segmentation
from segmenter.spectral.eigen import check_solvable
from segmenter.spectral.isolation import isolated
from segmenter.superpixels import expected_nodes, superpixel_count, superpixels, working_pixels
from segmenter.weights import Affinity, weigh


def segment(
    image: Any, k: int | None = None, *, mask: Any = None, marks: Any = None, **options: Any
) -> Segmentation:
    """Cut an image into k segments, or as many as it seems to have.

    Takes the arguments of `prepare` and of `Prepared.segment`.
    """
    reading, graph, cut, pieces = split_options(
        options | {"k": k}, ReadOptions, GraphOptions, CutOptions, PieceOptions
    )
    picture = read_image(image, mask=mask, **vars(reading))
    if marks is None:  # a large graph takes seconds to build
        check_solvable(expected_nodes(picture, graph.superpixels), k or 1, cut.solver == "dense")
    return prepare(picture, **vars(graph)).segment(marks=marks, **vars(cut), **vars(pieces))


def cutout(
    image: Any, *, mask: Any = None, marks: Any = None, box: Any = None, **options: Any
) -> Segmentation:
    """Find the object: label 1, with 0 for all else.

    Takes the arguments of `prepare` and of `Prepared.cutout`.
    """
    reading, graph, pieces = split_options(options, ReadOptions, GraphOptions, PieceOptions)
    prepared = prepare(image, mask=mask, **vars(reading), **vars(graph))
    return prepared.cutout(marks=marks, box=box, **vars(pieces))


@isolated()
@within_memory()
def prepare(image: Any, *, mask: Any = None, **options: Any) -> "Prepared":
    """Do the costly work once, for any number of cuts.

    `image` is a path, a PIL image or an array. Pixels where `mask` is 0 are left out.
    `options` are those of `ReadOptions` and `GraphOptions`.
    """
    reading, settings = split_options(options, ReadOptions, GraphOptions)
    picture = read_image(image, mask=mask, **vars(reading))
    working = working_image(picture, working_pixels(picture, settings.superpixels))
    count = superpixel_count(working.planes[0].size, settings.superpixels)
    settings = replace(settings, superpixels=count)
    graph = RegionGraph.of(superpixels(working, count))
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

    def __getstate__(self) -> dict[str, Any]:
        """Without the solvers that cuts have set up, which cannot be pickled."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def superpixels(self) -> np.ndarray:
        """(H, W) int32: each pixel's row of `weights`, or -1 where it is left out."""
        return stretch(self.graph.nodes, self.picture)

    @cached_property
    def degrees(self) -> np.ndarray:
        """(nodes,) the diagonal that normalizes the Laplacian."""
        return self.graph.degrees(self.weights)

    @isolated()
    @within_memory()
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
    @within_memory()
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
