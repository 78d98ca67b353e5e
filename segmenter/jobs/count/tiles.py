"""Counting tile by tile. A thing belongs to the first tile to have a part of it in its core."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from segmenter.image import Picture
from segmenter.jobs import CountOptions
from segmenter.jobs.count.finding import Found, nothing
from segmenter.jobs.count.numbering import passing, reading_order
from segmenter.jobs.count.sampling import finder_for
from segmenter.jobs.tiles.joining import joined
from segmenter.jobs.tiles.scan import Scan
from segmenter.jobs.tiles.turns import Part, Tile, in_turns
from segmenter.labels.pieces import Pieces
from segmenter.labels.runs import Runs
from segmenter.labels.tally import Tally
from segmenter.labels.tiled import packed
from segmenter.labels.windows import common, holds, part, widened
from segmenter.machine import threads
from segmenter.options import MAX_PIXELS, Workers
from segmenter.result import Segmentation
from segmenter.spectral.isolation import isolated

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier

_SIDE, _MARGIN = 1440, 64  # in the view
_LONGEST_SIDE, _WIDEST_MARGIN = 4096, 1024  # in the image, which bounds a worker's memory
_FOR_CONTEXT = 0.4
_LEFT_OVER = 0.4  # less of a thing, beside what neighbours have taken, is a thing of theirs


class Overhang(NamedTuple):
    """The parts of a tile's things that lie outside its core."""

    pixels: np.ndarray
    """(n, 2) rows and columns of the image."""
    keys: np.ndarray


def count_tiles(
    scan: Scan, classifier: "Classifier | None", options: CountOptions, workers: Workers
) -> Segmentation:
    with scan.executor(workers) as executor:
        overview = scan.overview(executor)
        with threads(workers) as here:  # samples are not worth sending
            finder = finder_for(scan, overview, options["diameter"], here)
        find: Callable[[Picture], Found] = finder or nothing
        scale, reach = (finder.scale, finder.reach) if finder else (1, 0)
        if classifier:
            from segmenter.jobs.count.taught import find_of_class

            span = classifier.sight.units.span(overview, warn=True)
            find = partial(
                find_of_class, find=find, classifier=classifier, options=options, span=span
            )
            reach = max(reach, _MARGIN / classifier.sight.scale)
        margin = max(_MARGIN / scale, reach)
        margin = math.ceil(
            margin if math.prod(scan.shape) <= MAX_PIXELS else min(margin, _WIDEST_MARGIN)
        )
        side = max(min(round(_SIDE / scale), _LONGEST_SIDE), 4 * margin)
        work = partial(
            _count_tile, scan, find, sorted({margin, min(2 * margin, side // 4), side // 4})
        )
        parts = in_turns(work, scan.shape, side, executor, scan.source.name)
    every = Tally.joined([one.tally for one in parts])
    kept = np.flatnonzero(passing(every.area, every.touches_edge, options))
    order = kept[reading_order(every.centroid[kept], every.area[kept])]
    numbers = np.zeros(len(every.label) + 1, np.int32)
    numbers[order + 1] = np.arange(1, len(order) + 1)
    confidence = np.concatenate([one.confidence for one in parts])[order]
    return joined(
        scan,
        overview,
        parts,
        lambda keys: numbers[np.searchsorted(every.label, keys, "right")],
        every.rows(order)._replace(label=numbers[order + 1]),
        partial(Segmentation.of_things, confidence=confidence),
        workers,
    )


@isolated()
def _count_tile(
    scan: Scan,
    find: Callable[[Picture], Found],
    margins: list[int],
    tile: Tile,
    rims: list[Overhang],
) -> Part:
    taken = Overhang(
        *map(np.concatenate, zip((np.empty((0, 2), int), np.empty(0, int)), *rims, strict=True))
    )
    for margin in margins:  # a wider one only if a thing reaches beyond the first
        seen = widened(
            tile.core, margin * _shares(tile) if margin == margins[0] else margin, scan.shape
        )
        picture = scan.picture(seen)
        labels, confidence = _own(find(picture), picture, seen, tile, taken)
        tally = Tally.of(picture, labels, (seen[0], scan.shape))
        if not (tally.box == seen[:, ::-1].ravel())[:, _open_sides(seen, scan.shape)].any():
            break
    keys = np.r_[0, (tile.number << 32) + tally.label.astype(np.int64)]
    window = tile.core - seen[0]
    core = part(labels, window).copy()
    part(labels, window)[:] = 0
    outside = np.flatnonzero(labels != 0)
    rim = Overhang(np.c_[np.divmod(outside, labels.shape[1])] + seen[0], keys[labels.take(outside)])
    is_here = holds(tile.core, taken.pixels)
    theirs, places = np.unique(taken.keys[is_here], return_inverse=True)
    core[*(taken.pixels[is_here] - tile.core[0]).T] = len(keys) + places
    pixels = core.size if picture.valid is None else int(part(picture.valid, window).sum())
    tally, rims_out = tally._replace(label=keys[1:]), dict.fromkeys(tile.later, rim)
    return Part(tile.core, packed(core), np.r_[keys, theirs], tally, confidence, pixels, rims_out)


def _own(found: Found, picture: Picture, seen: np.ndarray, tile: Tile, taken: Overhang) -> Found:
    """The things that reach into the core, less what is decided already. Each is one piece."""
    labels, confidence = found
    if picture.valid is not None:
        labels *= picture.valid
    before = Runs.of(labels)
    labels[*(taken.pixels[holds(seen, taken.pixels)] - seen[0]).T] = 0
    for core in tile.earlier.values():
        part(labels, common(core, seen) - seen[0])[:] = 0
    pieces = Pieces.of(labels)
    whole, left = np.bincount(before.labels, before.lengths), np.bincount(pieces.label, pieces.area)
    (top, start), (bottom, end) = tile.core - seen[0]
    rows, columns = np.divmod(pieces.starts[:-1], labels.shape[1])
    is_in = (
        (rows >= top)
        & (rows < bottom)
        & (columns < end)
        & (columns + np.diff(pieces.starts) > start)
    )
    kept = (pieces.label > 0) & pieces.largest() & (np.bincount(pieces.of_run, is_in) > 0)
    kept &= left[pieces.label] >= _LEFT_OVER * whole[pieces.label]
    return pieces.paint(kept * kept.cumsum(), labels), confidence[pieces.label[kept]]


def _shares(tile: Tile) -> np.ndarray:
    """Of the margin, at each side. What crosses into an earlier tile is that one's to see whole."""
    shares = np.ones((2, 2))
    for core in tile.earlier.values():
        if (core == tile.core).any():  # not diagonal
            shares[core[::-1] == tile.core] = _FOR_CONTEXT
    return shares


def _open_sides(seen: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Left, top, right and bottom: whether the image goes on."""
    return seen[:, ::-1].ravel() != (0, 0, *shape[::-1])
