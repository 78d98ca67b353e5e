"""How a classifier sees an image. Stored classifiers rely on every number here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segmenter.image.resample import resize
from segmenter.jobs.classify.pyramid import Level, filters
from segmenter.jobs.classify.units import Units
from segmenter.labels.windows import between_cuts, cuts, widened
from segmenter.models import STRIDE, shipped
from segmenter.options import BackboneOptions
from segmenter.weights import backbone

Levels = dict[str, Level]

_STAGES = {  # the network's, with their widths and strides
    "stage1": (24, 4),
    "stage2": (40, 8),
    "stage3": (80, 16),
    "stage4": (112, 16),
    "stage5": (160, 32),
}
_TILE, _MARGIN = 640, 64  # larger tiles fall out of the processor's cache


@dataclass(frozen=True, eq=False)
class Sight:
    weights: str
    units: Units
    scale: float
    """Its pixels for each of an image's, along a side."""
    patch: int
    """The stride of the backbone's features."""

    def tiles(self, shape: tuple[int, int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Windows that share the image out, each with the wider one that is looked at for it."""
        side = _TILE * self.patch // 16 if self.weights == "deep" else _TILE
        for tile in between_cuts(*(cuts(length, side, _MARGIN, STRIDE) for length in shape)):
            yield tile, widened(tile, _MARGIN, shape)

    def filters(self, planes: np.ndarray) -> Levels:
        return dict(filters(self.units.colors(planes), alone=self.weights == "color"))

    def context(self, planes: np.ndarray, options: BackboneOptions) -> Levels:
        """What the pretrained networks see."""
        if self.weights == "color":
            return {}
        rgb = self.units.rgb(planes)
        stages = zip(_STAGES.items(), shipped("describer")(rgb), strict=True)
        levels = {name: Level(planes, stride) for (name, (_, stride)), planes in stages}
        return levels | ({"tokens": self._tokens(rgb, options)} if self.weights == "deep" else {})

    def widths(self) -> dict[str, int]:
        """How many planes each level has."""
        blank = np.zeros((len(self.units.low), 1, 1), np.float32)
        widths = {name: len(level.planes) for name, level in self.filters(blank).items()}
        if self.weights != "color":
            widths |= {name: width for name, (width, _) in _STAGES.items()}
        return widths | ({"tokens": 384} if self.weights == "deep" else {})

    def _tokens(self, rgb: np.ndarray, options: BackboneOptions) -> Level:
        rows, columns = (-(-side // self.patch) for side in rgb.shape[1:])
        half = self.patch // 2  # so that each patch has its cell's pixel in the middle
        padded = np.pad(rgb, ((0, 0), (half, half), (half, half)), "symmetric")
        shown = padded[:, : rows * self.patch, : columns * self.patch]
        shape = rows * backbone.PATCH, columns * backbone.PATCH
        return Level(backbone.features(resize(shown, shape), options)[-1].copy(), self.patch)
