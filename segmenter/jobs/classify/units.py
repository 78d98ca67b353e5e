"""The same units for every image that a classifier meets, whatever its bit depth and channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.layout import sample_pixels
from segmenter.image.working import WorkingImage, to_lab, working_image

_USUAL_PEAKS = np.array([1, 255, 4095, 65535])
_RARE = 1e-4  # the share of pixels at each end that may be hot or dead
_ROOM = 0.1  # beyond the taught range, for images that are a little brighter or darker
_MOST_COMPONENTS = 12
_AS_COLORS = np.array([[1, 1, -0.5], [1, 0, 1], [1, -1, -0.5]], np.float32)


@dataclass(frozen=True, eq=False)
class Units:
    dtype: str
    """That of the first image taught, in whose values the rest is given."""
    peak: float
    """Its full brightness."""
    low: np.ndarray
    """(C,) the values that become 0."""
    high: np.ndarray
    """(C,) the values that become 1."""
    axes: np.ndarray
    """(components, C + 1): principal axes and their offsets. There are none for gray and RGB."""

    @classmethod
    def of(cls, pictures: Sequence[Picture]) -> Self:
        first = next((one for one in pictures if not _looks_gray(one)), pictures[0])
        sample = _sample(first)[:, : 1 if _looks_gray(first) else None]
        channels, is_rgb = sample.shape[1], first.is_rgb
        axes = np.zeros((0 if is_rgb or channels == 1 else 3, channels + 1), np.float32)
        peak = first.peak or _USUAL_PEAKS[(_USUAL_PEAKS[:-1] * 1.05 < sample.max()).sum()]
        peak = 255 if _source(first).dtype == np.uint8 and not first.peak else peak
        units = cls(_source(first).dtype.name, float(peak), *_span(sample, is_rgb), axes)
        conformed = ((units._conformed(one), units._gain(one)) for one in pictures)
        sample = np.concatenate([_sample(one) * gain for one, gain in conformed])
        low, high = _span(sample, is_rgb)
        if sample.min() >= 0 and sample.max() <= peak:
            low, high = low.clip(0), high.clip(max=peak)
        if len(axes):
            axes = _principal_axes(((sample - low) / (high - low)).clip(0, 1))
        return replace(units, low=low, high=high, axes=axes)

    @property
    def is_rgb(self) -> bool:
        return len(self.low) == 3 and not len(self.axes)

    def image(self, picture: Picture, scale: float) -> WorkingImage:
        gain = np.float32(self._gain(picture))
        pixels = picture.shape[0] * picture.shape[1] * scale**2
        return working_image(self._conformed(picture), pixels, (self.low / gain, self.high / gain))

    def colors(self, planes: np.ndarray) -> np.ndarray:
        """Lab / 100, or the like of it: lightness comes first."""
        if not len(self.axes):
            return to_lab(planes) if self.is_rgb else planes
        return np.tensordot(self.axes[:, :-1], planes, 1) + self.axes[:, -1:, None]

    def rgb(self, planes: np.ndarray) -> np.ndarray:
        """What the networks are shown."""
        if not len(self.axes):
            return planes if self.is_rgb else planes.repeat(3, axis=0)
        leading = self.colors(planes)[:3]
        return np.tensordot(_AS_COLORS[:, : len(leading)], leading, 1)

    def _conformed(self, picture: Picture) -> Picture:
        """With the values that it had in its file, and the taught channels."""
        values = _source(picture)
        if len(self.low) == 1 and _looks_gray(picture):
            values = values[..., :1]
        if values.shape[2] != len(self.low):
            raise SegmenterError(
                f"{picture.name}: has {_channels(values.shape[2], picture.is_rgb)}, but the "
                f"classes were taught on {_channels(len(self.low), self.is_rgb)}"
            )
        if values.dtype not in (np.uint8, np.uint16):
            with np.errstate(over="ignore"):
                values = np.nan_to_num(values.astype(np.float32).clip(-1e30, 1e30), copy=False)
        return replace(picture, values=values, colors=None, is_rgb=self.is_rgb)

    def _gain(self, picture: Picture) -> float:
        """From a picture's values to the taught ones.

        Only 8 bits have a sure scale. Others are on the usual one that fits the taught range best.
        """
        dtype = _source(picture).dtype
        if picture.peak or dtype == np.uint8:
            return self.peak / (picture.peak or 255) if dtype.name != self.dtype else 1
        if dtype.name == self.dtype or (top := np.quantile(_sample(picture), 0.999)) <= 0:
            return 1
        gains = np.append(1, self.peak / _USUAL_PEAKS)
        excess = np.log(top * gains / np.abs(self.high).max())
        return float(gains[np.maximum(4 * excess, -excess).argmin()])  # images are often dim


def _source(picture: Picture) -> np.ndarray:
    """`values` may have been shifted, by an amount that differs from picture to picture."""
    is_shifted = picture.colors is not None and picture.colors_are_rgb == picture.is_rgb
    return picture.colors if picture.colors is not None and is_shifted else picture.values


def _sample(picture: Picture) -> np.ndarray:
    sample = sample_pixels(_source(picture), picture.valid)
    sample = sample[:: len(sample) // 8000 | 1].astype(np.float64)
    sample = sample[np.isfinite(sample).all(1)].clip(-1e30, 1e30)
    return sample if len(sample) else np.zeros((1, sample.shape[1]))


def _looks_gray(picture: Picture) -> bool:
    """Many programs save gray as RGB."""
    if not picture.is_rgb:
        return False
    parts = picture.values[::16, ::16], picture.values
    return all((part[..., n] == part[..., 0]).all() for part in parts for n in (1, 2))


def _span(sample: np.ndarray, together: bool) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.quantile(sample, [_RARE, 1 - _RARE], axis=0)
    if together:
        low[:], high[:] = low.min(), high.max()
    room = np.maximum(_ROOM * (high - low), 1e-4 * np.abs(high)) + (high == low)
    return (low - room).astype(np.float32), (high + room).astype(np.float32)


def _principal_axes(sample: np.ndarray) -> np.ndarray:
    """Scaled so that the first runs from 0 to 1."""
    axes = np.linalg.eigh(np.cov(sample.T, bias=True))[1].T[::-1][:_MOST_COMPONENTS]
    axes = axes * np.where(axes.sum(1, keepdims=True) < 0, -1, 1) / np.abs(axes[0]).sum()
    offsets = -axes @ sample.mean(0)
    offsets[0] = -axes[0].clip(max=0).sum()
    return np.c_[axes, offsets].astype(np.float32)


def _channels(count: int, is_rgb: bool) -> str:
    return (
        "3 channels (RGB)" if is_rgb else "1 channel (gray)" if count == 1 else f"{count} channels"
    )
