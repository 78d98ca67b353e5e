"""From the tiles' parts to one result."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from segmenter.image import Picture
from segmenter.jobs.tiles.scan import Scan
from segmenter.jobs.tiles.turns import Part
from segmenter.labels.tally import Tally
from segmenter.labels.tiled import TiledLabels
from segmenter.labels.windows import whole
from segmenter.options import Workers
from segmenter.result import Segmentation
from segmenter.result.slide import Slide


def joined(
    scan: Scan,
    overview: Picture,
    parts: list[Part],
    number_of: Callable[[np.ndarray], np.ndarray],
    tally: Tally,
    result: Callable[[Picture, np.ndarray], Segmentation],
    workers: Workers,
    find_chances: Callable[[], np.ndarray | None] | None = None,
) -> Segmentation:
    """`number_of` turns keys into labels, and `result` makes the job's of a picture and those."""
    numbers = [number_of(part.keys).astype(np.int32) for part in parts]
    cores, runs = np.array([part.core for part in parts]), [part.runs for part in parts]
    tiles = TiledLabels(scan.shape, cores, runs, numbers)
    if isinstance(scan.source, Picture):
        return result(scan.source, tiles.within(whole(scan.shape)))
    small = result(overview, tiles.within(whole(scan.shape), scan.step))
    pixels = sum(part.pixels for part in parts)
    count = None if isinstance(workers, Executor) else workers
    return Slide(small, tiles, tally, pixels, count, scan.whole, find_chances)
