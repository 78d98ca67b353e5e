"""From an image's bit depth to the one that was taught."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from segmenter.image import Picture
from segmenter.image.display import USUAL_PEAKS, usual_peak
from segmenter.image.layout import sample_pixels


@dataclass(frozen=True)
class Depth:
    dtype: str
    peak: float
    """Full brightness."""
    dark: float = 0
    bright: float = 0
    """Nearly all that was taught lies between these two."""

    @classmethod
    def of(cls, picture: Picture) -> Self:
        sample = sample_of(picture)
        usual = min(usual_peak(sample.max()), USUAL_PEAKS[-1])
        return cls(picture.pixels.dtype.name, float(_sure_peak(picture) or usual)).over(sample)

    def over(self, sample: np.ndarray) -> Self:
        dark, bright = np.quantile(sample, [0.02, 0.999]).tolist()
        return replace(self, dark=dark, bright=bright)

    def gain(self, picture: Picture) -> float:
        """The factor from a picture's values to the taught ones.

        Floats and 16 bits do not say how much of their range is in use. Where the type of number
        differs from the taught one, such values are put on the usual scale that fits best.
        """
        if picture.pixels.dtype.name == self.dtype:
            return 1
        if peak := _sure_peak(picture):
            return self.peak / peak
        top = _top(picture)
        is_fraction = picture.pixels.dtype.kind == "f" and top <= 1.05 < self.peak
        is_copy = self.dtype != "uint8" and not is_fraction and self._holds(top)
        if is_copy or min(top, self.bright) <= 0:
            return 1
        gains = np.append(1, np.divide(self.peak, USUAL_PEAKS))
        excess = np.log(top * gains / self.bright)
        return float(gains[np.maximum(4 * excess, -excess).argmin()])  # images are often dim

    def misfit(self, picture: Picture, gain: float) -> str | None:
        if _sure_peak(picture) or self._holds(top := _top(picture) * gain):
            return None
        taught = f"{self.dark:.5g} to {self.bright:.5g}"
        return f"its values reach {top:.5g}, but those taught lay from {taught}"

    def _holds(self, top: float) -> bool:
        return self.dark - abs(self.dark) / 2 <= top <= self.bright + 3 * abs(self.bright)


def sample_of(picture: Picture) -> np.ndarray:
    """(n, C) of its values."""
    sample = sample_pixels(picture.values, picture.valid)
    sample = sample[:: len(sample) // 8000 | 1].astype(np.float64)
    return sample if len(sample) else np.zeros((1, sample.shape[1]))


def _top(picture: Picture) -> float:
    return float(np.quantile(sample_of(picture), 0.999))


def _sure_peak(picture: Picture) -> float | None:
    return picture.peak or (255 if picture.pixels.dtype == np.uint8 else None)
