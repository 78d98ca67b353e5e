"""The stages in order.

image -> SLIC superpixels -> region graph -> edge weights            (`prepare`)
      -> smallest eigenvectors of the Laplacian -> parts -> labels   (`Prepared.segment`)
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from segmenter.errors import OptionError, SegmenterError
from segmenter.graph.connect import connect_parts
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.image import Picture, read_image
from segmenter.image.working import WorkingImage, working_image
from segmenter.options import CutOptions, GraphOptions, PieceOptions, ReadOptions, split_options
from segmenter.result import Segmentation
from segmenter.spectral.assign import assign
from segmenter.spectral.cuts import cut_values
from segmenter.spectral.eigen import Eigenproblem, Spectrum
from segmenter.superpixels.numbering import number_segments
from segmenter.superpixels.refine import enlarge, refine, stretch
from segmenter.superpixels.slic import slic
from segmenter.weights import WEIGHTINGS, Affinity


def prepare(image: Any, *, mask: Any = None, frame: int | None = None, channel_axis: int | None = None, **options: Any) -> "Prepared":
    reading, settings = split_options(options, ReadOptions, GraphOptions)
    picture = read_image(image, mask=mask, frame=frame, channel_axis=channel_axis, **vars(reading))
    working = working_image(picture, 80 * max(settings.superpixels, 2000))
    graph = RegionGraph.of(slic(working.color, settings.superpixels, working.valid))
    if len(graph.pairs):
        affinity = WEIGHTINGS[settings.weights](working, graph, settings)
    else:
        affinity = Affinity(np.empty(0), np.empty(0), graph.means(working.color), threshold=1e-9)
    weights = symmetric(graph.pairs, affinity.weights, len(graph))
    return Prepared(picture, working, graph, affinity, weights, settings)


def segment(image: Any, k: int | None = None, **options: Any) -> Segmentation:
    cut, pieces = CutOptions.take(options | {"k": k}), PieceOptions.take(options)
    CutOptions.take(options)
    return prepare(image, **options).segment(**vars(cut), **vars(pieces))


def cutout(image: Any, **options: Any) -> Segmentation:
    raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    picture: Picture
    working: WorkingImage
    graph: RegionGraph
    affinity: Affinity
    weights: sparse.csr_array
    options: GraphOptions
    _problems: dict[tuple, Eigenproblem] = field(default_factory=dict)

    @cached_property
    def degrees(self) -> np.ndarray:
        return self.graph.degrees(self.weights)

    def segment(self, k: int | None = None, **options: Any) -> Segmentation:
        options.pop("marks", None)
        cut, pieces = split_options(options | {"k": k}, CutOptions, PieceOptions)
        if (cut.k or 0) > len(self.graph) > 0:
            raise SegmenterError(f"{self.picture.name}: the largest possible k is {len(self.graph)}")
        mass = self.degrees
        if not len(mass):
            spectrum, parts = Spectrum(np.empty(0), np.empty((0, 0)), "dense"), np.empty(0, int)
        else:
            problem = self._problems.setdefault((cut.solver, cut.seed), Eigenproblem(self.weights, mass, cut.solver, cut.seed))
            spectrum = problem.smallest(cut.k) if cut.k else problem.below(self.affinity.threshold * cut.detail**3)
            parts = assign(spectrum, len(spectrum.values), self.weights, mass, cut.laplacian, cut.assign)
            parts = connect_parts(parts, self.weights, mass)
        labels = refine(np.append(parts, -1).astype(np.int32)[self.graph.nodes], self.working)
        labels, k = number_segments(enlarge(labels, self.working, self.picture), pieces, True)
        ncut = cut_values(self.weights, parts, mass).ncut if len(mass) else 0.0
        return Segmentation(labels, k, spectrum.values, spectrum.vectors, ncut, spectrum.solver, self.picture, self.graph.nodes, self.weights)
