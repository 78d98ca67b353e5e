"""A large image, in memory or in a file, as windows of it."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from segmenter.image import Picture
from segmenter.labels.sheet import Sheet
from segmenter.labels.windows import between_cuts, cuts, whole
from segmenter.machine import threads
from segmenter.options import LARGE_PIXELS, ReadOptions, Workers
from segmenter.reading import read_mask, read_picture
from segmenter.reading.colors import peak_of
from segmenter.reading.images import check_same_size
from segmenter.reading.pictures import both, to_picture
from segmenter.reading.raster import check_size
from segmenter.reading.slides import SlideFile
from segmenter.reading.sources import named_errors

_OVERVIEW_PIXELS = 2**22
_BLOCK = 1024, 8192  # wide, as files in strips are decoded from side to side


@dataclass(frozen=True, eq=False)
class Scan:
    source: Picture | SlideFile
    mask: SlideFile | Sheet | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    @property
    def step(self) -> int:
        """The overview has one in so many rows and columns."""
        return math.ceil((math.prod(self.shape) / _OVERVIEW_PIXELS) ** 0.5)

    @contextmanager
    def executor(self, workers: Workers) -> Iterator[Executor]:
        """Others could not share an image in memory, so that stays with threads."""
        if isinstance(workers, Executor) and isinstance(self.source, SlideFile):
            yield workers
        else:
            with threads(workers) as own:
                yield own

    def picture(self, window: np.ndarray) -> Picture:
        """Unshifted, so that all windows have the same values."""
        if isinstance(self.source, Picture):
            return self.source.part(np.s_[*map(slice, *window)]).unshifted()
        picture = self.source.picture(window).unshifted()
        return replace(picture, valid=both(picture.valid, self._inside(window)))

    def whole(self) -> Picture:
        if isinstance(self.source, Picture):
            return self.source
        with named_errors(self.source.name):
            check_size(*self.shape[::-1], self.source.options["max_pixels"])
        return self.picture(whole(self.shape))

    def overview(self, executor: Executor) -> Picture:
        """Reading it also shows any damage, before the long work begins."""
        rows, columns = (cuts(*pair, stride=256) for pair in zip(self.shape, _BLOCK, strict=True))
        started = [
            executor.submit(partial(_sampled, self, self.step, one))
            for one in between_cuts(rows, columns)
        ]
        blocks = [future.result() for future in started]
        across = len(columns) - 1
        bands = (blocks[first : first + across] for first in range(0, len(blocks), across))
        return Picture.joined([Picture.joined(band, axis=1) for band in bands])

    def _inside(self, window: np.ndarray) -> np.ndarray | None:
        """A window says too little of how a mask was drawn, so any value but 0 is inside."""
        if not isinstance(self.mask, SlideFile):
            return None if self.mask is None else self.mask.within(window) > 0
        raster = self.mask.raster(window)
        drawn = to_picture(raster)
        inside = (np.abs(drawn.pixels) > raster.lossy * peak_of(raster) / 2).any(2)
        return both(inside, drawn.valid)


def read_scan(image: Any, mask: Any, options: ReadOptions) -> Picture | Scan:
    """A picture if it is small enough to be worked on at once."""
    if not (file := SlideFile.of(image, options)):
        picture = read_picture(image, mask, options)
        return Scan(picture) if math.prod(picture.shape) > LARGE_PIXELS else picture
    if mask is None:
        return Scan(file)
    if not (mask_file := SlideFile.of(mask, {**options, "channel_axis": None}, one_fits_all=True)):
        return Scan(file, Sheet.of(read_mask(mask, file, "mask", options["frame"]).view(np.uint8)))
    with named_errors(mask_file.name):
        check_same_size(mask_file.shape, file)
    return Scan(file, mask_file)


def _sampled(scan: Scan, step: int, window: np.ndarray) -> Picture:
    top, left = -window[0] % step
    return scan.picture(window).part(np.s_[top::step, left::step])
