"""The same units for every image that a classifier meets, whatever its bit depth and channels."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.working import Span, WorkingImage, to_lab, working_image
from segmenter.jobs.classify.depth import Depth, sample_of

_RARE = 1e-4  # the share of pixels at each end that may be hot or dead
_ROOM = 0.1  # beyond the taught range, for images that are a little brighter or darker
_MOST_COMPONENTS = 12
_AS_COLORS = np.array([[1, 1, -0.5], [1, 0, 1], [1, -1, -0.5]], np.float32)

log = logging.getLogger("segmenter")


@dataclass(frozen=True, eq=False)
class Units:
    depth: Depth
    low: np.ndarray
    """(C,) the values of that depth that become 0."""
    high: np.ndarray
    """(C,) the values that become 1."""
    axes: np.ndarray
    """(components, C + 1): principal axes and their offsets. There are none for gray and RGB."""

    @classmethod
    def of(cls, pictures: Sequence[Picture]) -> Self:
        first = next((n for n, one in enumerate(pictures) if not _looks_gray(one)), None)
        channels = 1 if first is None else pictures[first].values.shape[2]
        is_rgb = first is not None and pictures[first].is_rgb
        pictures = [_conformed(one, channels, is_rgb) for one in pictures]
        depth = Depth.of(pictures[first or 0])
        sample = np.concatenate([sample_of(one) * depth.gain(one) for one in pictures])
        low, high = _span(sample, is_rgb)
        if sample.min() >= 0 and sample.max() <= depth.peak:
            low, high = low.clip(0), high.clip(max=depth.peak)
        axes = np.zeros((0, channels + 1), np.float32)
        if channels > 1 and not is_rgb:
            axes = _principal_axes(((sample - low) / (high - low)).clip(0, 1))
        return cls(depth.over(sample), low, high, axes)

    @property
    def is_rgb(self) -> bool:
        return len(self.low) == 3 and not len(self.axes)

    def span(self, picture: Picture, warn: bool = False) -> Span:
        """Its values that become 0 and 1. `warn` points out values far from the taught ones."""
        picture = _conformed(picture, len(self.low), self.is_rgb)
        gain = self.depth.gain(picture)
        if warn and (misfit := self.depth.misfit(picture, gain)):
            log.warning("%s: %s; is its bit depth or exposure another?", picture.name, misfit)
        return self.low / np.float32(gain), self.high / np.float32(gain)

    def image(self, picture: Picture, scale: float, span: Span | None = None) -> WorkingImage:
        """A tile or a slice is given the `span` of the whole."""
        conformed = _conformed(picture, len(self.low), self.is_rgb)
        pixels = picture.shape[0] * picture.shape[1] * scale**2
        return working_image(conformed, pixels, span or self.span(picture))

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


def _conformed(picture: Picture, channels: int, is_rgb: bool) -> Picture:
    """Unshifted, and with these channels."""
    values = picture.unshifted().values
    if channels == 1 and _looks_gray(picture):
        values = values[..., :1]
    if values.shape[2] != channels:
        raise SegmenterError(
            f"{picture.name}: has {_channels(values.shape[2], picture.is_rgb)}, but the "
            f"classes were taught on {_channels(channels, is_rgb)}"
        )
    return replace(picture, values=values, colors=None, is_rgb=is_rgb)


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
