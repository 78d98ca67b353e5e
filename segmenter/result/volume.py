"""The result for a stack that is one 3-D image."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.image.stack import Stack
from segmenter.labels.drawing import Look, overlay, reduced
from segmenter.labels.measures import ball_diameters
from segmenter.labels.table import volume_measures
from segmenter.result import Segmentation

_SHEET_SIDE, _LEAST_SLICE_SIDE, _MOST_COLUMNS = 2400, 128, 6


@dataclass(frozen=True, eq=False, kw_only=True)
class Volume(Segmentation):
    stack: Stack = field(repr=False)

    @classmethod
    def of(cls, result: Segmentation, stack: Stack) -> Self:
        """From the result for its slices below one another."""
        return cls(**vars(replace(result, labels=result.labels.reshape(stack.shape))), stack=stack)

    @property
    def look(self) -> Look:
        return super().look._replace(is_slice=True)

    def probabilities(self) -> np.ndarray:
        if self.chances is None:
            return super().probabilities()
        planes = np.stack([resize(slices, self.labels.shape[1:]) for slices in self.chances])
        return planes * (self.labels > 0)

    def overlay(self) -> np.ndarray:
        return np.stack([overlay(*self._slice(z), self.look) for z in range(self.stack.depth)])

    def shown(self) -> np.ndarray:
        return self.preview(_SHEET_SIDE)[1]

    def preview(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """Evenly spaced slices, in reading order."""
        depth = self.stack.depth
        columns = max(1, min(side // _LEAST_SLICE_SIDE, _MOST_COLUMNS, math.ceil(depth**0.5)))
        count = min(columns**2, depth)
        chosen = ((np.arange(count) + 0.5) * depth / count).astype(int)
        pairs: list[Any] = [reduced(*self._slice(z), side // columns, self.look) for z in chosen]
        pairs += [np.zeros_like(pairs[0])] * (-count % columns)
        rows = np.concatenate(np.reshape(pairs, (-1, columns, *np.shape(pairs[0]))), axis=2)
        photo, drawn = np.concatenate(rows, axis=2)
        return photo, drawn

    def diameters(self) -> np.ndarray:
        return ball_diameters(self.stack.aspect * np.bincount(self.labels.ravel())[1:])

    def regions(self) -> NoReturn:
        raise SegmenterError("regions are of 2-D images; table() measures a volume")

    def matte(self) -> NoReturn:
        raise SegmenterError("a volume has no cut-out; masks() has its segments")

    def _slice(self, z: int) -> tuple[Picture, np.ndarray]:
        photo = self.picture.display.reshape(*self.labels.shape, 3)[z]
        return Picture(photo, photo, is_rgb=True), self.labels[z]

    def _measures(self) -> dict[str, np.ndarray]:
        return volume_measures(self.stack, self.labels)
