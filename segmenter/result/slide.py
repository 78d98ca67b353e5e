"""The result for a file that is read by window."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.layout import nearest
from segmenter.labels.drawing import reduced_photo, steady_tints
from segmenter.labels.measures import diameters
from segmenter.labels.table import measures
from segmenter.labels.tally import Tally
from segmenter.labels.tiled import TiledLabels
from segmenter.labels.windows import holds, whole
from segmenter.result import Segmentation

_ON_DEMAND = "labels", "picture", "chances"
_LEAST_OUTLINED = 10  # pixels across; an outline would hide a smaller thing


class Slide(Segmentation):
    """Nothing of the full size is in memory until it is asked for."""

    tiles: TiledLabels
    threads: int | None
    """How many may work on its outputs."""
    _small: Segmentation
    _tally: Tally
    _pixels: int
    _read: Callable[[], Picture]
    _find_chances: Callable[[], np.ndarray | None] | None

    def __init__(
        self,
        small: Segmentation,
        tiles: TiledLabels,
        tally: Tally,
        pixels: int,
        threads: int | None,
        read: Callable[[], Picture],
        find_chances: Callable[[], np.ndarray | None] | None,
    ) -> None:
        own = vars(self)  # as a frozen class allows
        own |= {name: value for name, value in vars(small).items() if name not in _ON_DEMAND}
        own.update(tiles=tiles, threads=threads, _small=small, _tally=tally, _pixels=pixels)
        own.update(_read=read, _find_chances=find_chances)

    @cached_property
    def labels(self) -> np.ndarray:
        labels = self.tiles.within(whole(self.tiles.shape))
        labels.flags.writeable = False  # the outputs come from the tiles
        return labels

    @cached_property
    def picture(self) -> Picture:
        return self._read()

    @cached_property
    def chances(self) -> np.ndarray | None:
        return self._find_chances() if self._find_chances else None

    @property
    def small(self) -> Segmentation:
        return self._small

    @property
    def counted_pixels(self) -> int:
        return self._pixels

    def named(self, classes: str | Sequence[str]) -> Self:
        named, small = copy(self), self.small.named(classes)
        vars(named).update(_small=small, classes=small.classes)
        return named

    def diameters(self) -> np.ndarray:
        return diameters(self._tally.area)

    def shown(self) -> np.ndarray:
        return self.preview(max(self.small.labels.shape))[1]

    def preview(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        small, scale = self.small, side / max(self.tiles.shape)
        if self.legend or not self.k or np.median(self.diameters()) * scale >= _LEAST_OUTLINED:
            return small.preview(side)
        photo = reduced_photo(small.picture, side)
        labels, drawn = nearest(small.labels, photo.shape[:2]), photo.copy()
        things = np.nonzero(labels)
        drawn[things] = steady_tints(labels[things])
        return photo, drawn

    def parts(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A thing is whole in one of them. A class is cut at the tiles' borders."""
        corners, ends = self._tally.box[:, 1::-1], self._tally.box[:, :1:-1]
        for core in self.tiles.cores:
            if self.legend:
                yield core[0], self.tiles.within(core)
            elif (own := holds(core, corners)).any():
                labels = self.tiles.within(np.array([core[0], ends[own].max(0)]))
                yield core[0], labels * np.r_[False, own][labels]

    @property
    def _numbers(self) -> list[int]:
        return list(self.legend or range(1, self.k + 1))

    def _measures(self) -> dict[str, np.ndarray]:
        return measures(self._tally, self.small.picture)
