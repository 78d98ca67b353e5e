"""Classes tile by tile. Near an earlier tile, the chances fade from that one's to their own."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from segmenter.image import Picture
from segmenter.image.resample import fit_shape, resize
from segmenter.image.working import Span
from segmenter.jobs import ClassifyOptions
from segmenter.jobs.classify.chances import Chances, confidence_of, labels_of, likeliest
from segmenter.jobs.classify.classifier import Classifier
from segmenter.jobs.tiles.joining import joined
from segmenter.jobs.tiles.scan import Scan
from segmenter.jobs.tiles.turns import Part, Tile, in_turns
from segmenter.labels.tally import Tally
from segmenter.labels.tiled import packed
from segmenter.labels.windows import common, part, widened, within
from segmenter.options import Workers
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated

_SIDE, _MARGIN = 1280, 64  # at the classifier's scale
_LONGEST_SIDE = 4096  # in the image
_MANY_CLASSES = 32  # with more, tiles are smaller


class Rim(NamedTuple):
    """A tile's chances in the part of a later one that its margin covers."""

    window: np.ndarray
    chances: np.ndarray


def classify_tiles(
    scan: Scan, classifier: Classifier, options: ClassifyOptions, workers: Workers
) -> Segmentation:
    side = _SIDE // 2 if len(classifier.names) > _MANY_CLASSES else _SIDE
    side = min(round(side / classifier.sight.scale), _LONGEST_SIDE)
    # A piece that is cut at the margin must not pass for a small one.
    margin = math.ceil(
        min(max(_MARGIN / classifier.sight.scale, options["min_area"] ** 0.5), side // 4)
    )
    chances = None
    if isinstance(scan.source, Picture):
        shape = fit_shape(scan.shape, math.prod(scan.shape) * classifier.sight.scale**2)
        chances = np.zeros((len(classifier.names), *shape), np.float32)
    with scan.executor(workers) as executor:
        overview = scan.overview(executor)
        span = classifier.sight.units.span(overview, warn=True)
        work = partial(_classify_tile, scan, classifier, options, span, margin, chances)
        parts = in_turns(work, scan.shape, side, executor, scan.source.name)
    every = Tally.joined([one.tally for one in parts])
    places, count = np.searchsorted(classifier.numbers, every.label), len(classifier.numbers)
    area = np.bincount(places, every.area, count)
    total = np.bincount(
        places, every.area * np.concatenate([one.confidence for one in parts]), count
    )
    confidence = np.divide(total, area, out=np.ones(count), where=area > 0)

    def result(picture: Picture, labels: np.ndarray) -> Segmentation:
        things = Segmentation.of_things(picture, labels, confidence)
        return things.as_classes(classifier.names, classifier.legend, chances)

    again = partial(_all_chances, scan, classifier, options)
    return joined(scan, overview, parts, np.asarray, every.merged(), result, workers, again)


def _all_chances(scan: Scan, classifier: Classifier, options: ClassifyOptions) -> np.ndarray | None:
    return classify_tiles(Scan(scan.whole()), classifier, options, None).chances


@isolated()
def _classify_tile(
    scan: Scan,
    classifier: Classifier,
    options: ClassifyOptions,
    span: Span,
    margin: int,
    kept: np.ndarray | None,
    tile: Tile,
    rims: list[Rim],
) -> Part:
    """The core's chances go into `kept`, where there is room for those of the whole image."""
    seen = widened(tile.core, margin, scan.shape)
    picture, core = scan.picture(seen), tile.core - seen[0]
    planes = Chances.of(picture, classifier, options, span).planes

    def at(window: np.ndarray) -> np.ndarray:
        return _at(planes, window - seen[0], picture.shape)

    for theirs, (window, chances) in zip(tile.earlier.values(), rims, strict=True):
        own = at(window)
        down, across = map(partial(_fading, margin), window.T, theirs.T, own.shape[1:])
        own += down[:, None] * across * (resize(chances.astype(np.float32), own.shape[1:]) - own)
    if kept is not None:
        own = _at(kept, tile.core, scan.shape)
        own[:] = resize(at(tile.core), own.shape[1:])
    reached = {number: common(seen, theirs) for number, theirs in tile.later.items()}
    given = {
        number: Rim(window, at(window).astype(np.float16)) for number, window in reached.items()
    }

    places, chance = likeliest(planes, picture.shape)
    continued = labels_of(places, picture.valid, classifier, options["min_area"])
    labels, inside = np.zeros_like(continued), part(continued, core)
    part(labels, core)[:] = inside
    tally = Tally.of(picture, labels, (seen[0], scan.shape), continued)
    present = np.searchsorted(classifier.numbers, tally.label)
    confidence = confidence_of(inside, part(chance, core), classifier)[present]
    keys = np.r_[0, tally.label]
    return Part(
        tile.core, packed(inside, keys), keys, tally, confidence, int(tally.area.sum()), given
    )


def _at(planes: np.ndarray, window: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The cells under a window, of planes that cover an image of this shape."""
    cells = window * planes.shape[1:] / shape
    return within(planes, np.array([np.floor(cells[0]), np.ceil(cells[1])], int))


def _fading(margin: int, window: np.ndarray, theirs: np.ndarray, cells: int) -> np.ndarray:
    """Along one side: 1 beside the other tile's core, and 0 at the end of its margin."""
    places = window[0] + (np.arange(cells) + 0.5) * np.ptp(window) / cells
    return (1 - np.abs(places - places.clip(*theirs)) / margin).clip(0).astype(np.float32)
