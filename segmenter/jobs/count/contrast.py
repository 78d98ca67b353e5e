"""Any image in the same terms: the ground at 0, and the things most likely towards 1."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.working import Span, working_image

_SAMPLES, _GAUGED_PIXELS = 8000, 1_000_000


@dataclass(frozen=True, eq=False)
class Contrast:
    """The three principal components, so that neither colours nor inversion matter."""

    axes: np.ndarray
    """(3, C)"""
    ground: np.ndarray
    """(3,)"""

    @classmethod
    def of(cls, planes: np.ndarray, valid: np.ndarray | None = None) -> Self:
        """`planes` is (C, H, W) in 0..1."""
        samples = planes.reshape(len(planes), -1) if valid is None else planes[:, valid]
        samples = samples[:, :: samples.shape[1] // _SAMPLES | 1]
        centred = samples - samples.mean(1, keepdims=True)
        axes = np.zeros((3, len(planes)), np.float32)
        axes[: len(planes)] = np.linalg.eigh(centred @ centred.T)[1].T[::-1][:3]
        axes /= np.abs(axes[0]).sum()
        along = axes @ centred
        axes[(along * along * along).sum(1) < 0] *= -1  # things are rarer than their ground
        return cls(axes, np.median(axes @ samples, axis=1))

    def leading(self, count: int) -> "Contrast":
        """An image has no more components than channels."""
        return Contrast(self.axes[:count], self.ground[:count])

    def __call__(self, planes: np.ndarray) -> np.ndarray:
        view = np.einsum("vc,chw->vhw", self.axes, planes)
        view -= self.ground[:, None, None]
        return view


class Gauge(NamedTuple):
    """The terms that the tiles or slices of one image share, so that an empty one stays empty."""

    span: Span
    contrast: Contrast

    @classmethod
    def of(cls, sample: Picture) -> Self:
        working = working_image(sample, _GAUGED_PIXELS)
        return cls((working.low, working.high), Contrast.of(working.planes, working.valid))
