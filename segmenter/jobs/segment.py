"""`segment`: an image's regions, from the eigenvectors of its graph or from strokes."""

from typing import Unpack

import numpy as np

from segmenter.errors import OptionError, SegmenterError, within_memory
from segmenter.graph.similar import CLASS_THRESHOLD
from segmenter.graph.spread import spreader
from segmenter.jobs import RegionSettings, SegmentOptions, SegmentSettings, TeachOptions
from segmenter.jobs.strokes import Strokes
from segmenter.labels.numbering import absorb_small, number_segments
from segmenter.options import BackboneOptions, only, settled, showing_options
from segmenter.pipeline import ImageGraph
from segmenter.reading import ImageSource, read_picture
from segmenter.result import Segmentation
from segmenter.spectral.eigen import check_solvable
from segmenter.spectral.isolation import isolated
from segmenter.superpixels import expected_nodes

_STROKE_TEMPERATURE = 0.07
_FEW_SEGMENTS = 12


@showing_options
@isolated()
def segment(
    image: ImageSource,
    k: int | None = None,
    *,
    mask: ImageSource | None = None,
    marks: ImageSource | None = None,
    workers: int | None = None,
    **options: Unpack[SegmentOptions],
) -> Segmentation:
    """Cut an image into k segments, as many as it seems to have, or one for each label in `marks`.

    Pixels where `mask` is 0 are left out. `workers` is the number of threads for a volume.
    """
    settings = settled({**options, "k": k}, SegmentSettings)
    if settings["volume"]:
        return _segment_volume(image, mask, marks, settings, workers)
    picture = read_picture(image, mask, settings)
    if marks is None:  # a large graph takes seconds to build
        nodes = expected_nodes(picture, settings["superpixels"])
        check_solvable(nodes, k or 1, dense=settings["solver"] == "dense")
    return cut_regions(ImageGraph.of(picture, settings), marks, settings)


def _segment_volume(
    image: ImageSource,
    mask: ImageSource | None,
    marks: ImageSource | None,
    options: SegmentSettings,
    workers: int | None,
) -> Segmentation:
    from segmenter.jobs.slices import stack_graph
    from segmenter.machine import threads
    from segmenter.reading.stacks import read_stack
    from segmenter.result.volume import Volume

    if marks is not None:
        raise OptionError("marks are for 2-D images; teach them, and classify the volume")
    stack = read_stack(image, mask, options)
    if not options["superpixels"]:
        check_solvable(stack.picture.values[..., 0].size, max(options["k"] or 0, _FEW_SEGMENTS))
    with threads(workers) as executor:
        graph = stack_graph(stack, options, executor)
    return Volume.of(cut_regions(graph, None, options), stack)


@isolated()
@within_memory()
def cut_regions(
    image: ImageGraph, marks: ImageSource | None, options: RegionSettings
) -> Segmentation:
    if marks is not None:
        return _by_strokes(image, Strokes.of(marks, image.picture, image.graph), options)
    if 0 < len(image.graph) < (options["k"] or 0):
        raise SegmenterError(
            f"{image.picture.name}: k={options['k']} is too many; the largest possible k is "
            f"{len(image.graph)}, the number of superpixels"
        )
    connected = image.options["graph"] == "adjacent"
    threshold = image.affinity.threshold if connected else CLASS_THRESHOLD
    cut = image.partitioner.cut(options, threshold, connected)
    labels, k = number_segments(image.draw(cut.parts), options, connected)
    return image.result(labels, _outline_strengths(image, labels, np.arange(1, k + 1)), cut)


def _by_strokes(image: ImageGraph, strokes: Strokes, options: RegionSettings) -> Segmentation:
    if options["instances"]:
        raise OptionError("marks number the segments, so instances cannot number them too")
    strokes.check_for_segments(options["k"])
    if image.options["graph"] == "similar" and len(strokes.numbers) > 1:
        labels = _everywhere(image, strokes)
        parts = image.labels_at_nodes(labels).clip(0)
    else:
        labels = image.draw(parts := _grow(image, strokes))
    labels = absorb_small(labels, options["min_area"])
    labels.put(strokes.pixels, strokes.index)
    labels = np.append(strokes.numbers, 0).astype(np.int32)[labels]
    confidence = _outline_strengths(image, labels, strokes.numbers)
    return image.result(labels, confidence, image.partitioner.given(parts))


def _everywhere(image: ImageGraph, strokes: Strokes) -> np.ndarray:
    """Teach the strokes as classes, and find those. Pixels get their places, or -1 if left out."""
    from segmenter.jobs.classify import classify
    from segmenter.jobs.teach import teach_from
    from segmenter.jobs.teach.sources import sources_of

    marks = np.zeros(image.picture.shape, np.int32)
    marks.put(strokes.pixels, strokes.index + 1)
    backbone, name = only(image.options, BackboneOptions), image.options["weights"]
    options = settled({"weights": "color" if name == "gray" else name, **backbone}, TeachOptions)
    taught = teach_from(sources_of(image.picture, marks, None, None), options, are_strokes=True)
    return classify(image.picture, taught, **backbone).labels - 1


def _grow(image: ImageGraph, strokes: Strokes) -> np.ndarray:
    """Give each node the label that a random walk from it most likely meets first.

    A mask's island with no stroke takes the label whose strokes it most resembles.
    """
    graph, affinity = image.graph, image.affinity
    marked = strokes.counts.sum(1, keepdims=True)
    typical = strokes.counts.T @ affinity.looks / strokes.counts.sum(0)[:, None]
    closest = (np.square(typical).sum(1) - 2 * affinity.looks @ typical.T).argmin(1)
    prior = np.where(
        marked, strokes.counts / marked.clip(1), closest[:, None] == np.arange(len(typical))
    )
    firmness = graph.area * np.where(marked[:, 0], 1e3, 1e-11)
    return spreader(graph, affinity.levels, _STROKE_TEMPERATURE, firmness)(prior).argmax(1)


def _outline_strengths(image: ImageGraph, labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The mean level along each segment's outline: 1 if it has none, and 0 for a mere speck."""
    graph, count = image.graph, len(numbers) + 1
    of_node = np.searchsorted(numbers, image.labels_at_nodes(labels), side="right")
    ends = of_node.take(graph.pairs)
    cut = np.flatnonzero(ends[:, 0] != ends[:, 1])
    length, total = (
        np.bincount(ends[cut].ravel(), values.repeat(2), count)
        for values in (graph.length[cut], graph.length[cut] * image.affinity.levels[cut])
    )
    has_node = np.bincount(of_node, minlength=count) > 0
    return np.divide(total, length, out=has_node.astype(float), where=length > 0)[1:]
