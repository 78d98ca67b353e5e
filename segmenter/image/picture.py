"""A decoded image, as every later stage sees it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image.colors import profile_for, split_alpha, through_palette, to_gray_or_rgb
from segmenter.image.display import to_display
from segmenter.image.layout import packed
from segmenter.image.placement import Placement
from segmenter.image.raster import Raster, alpha_as_band
from segmenter.image.values import to_values


@dataclass(frozen=True, eq=False)
class Picture:
    """One upright frame. Results share its arrays, so nothing writes to them."""

    pixels: np.ndarray
    """(H, W, C) in the source's own values and channels, without alpha."""
    values: np.ndarray
    """(H, W, C) to segment: gray, RGB or the chosen channels; uint8, uint16 or float32.

    C-contiguous and finite, in any range. It is `pixels` itself where that qualifies.
    """
    is_rgb: bool
    """Whether `values` is red, green and blue, rather than gray or unrelated channels."""
    valid: np.ndarray | None = None
    """(H, W) bool, False on transparent, NaN and masked pixels; None when all count."""
    alpha: np.ndarray | None = None
    """(H, W) uint8 opacity, where the source has any transparency."""
    name: str = "image"
    """The file, as messages name it."""
    icc_profile: bytes | None = None
    """The colour profile that applies to `display`."""
    pixel_size: tuple[float, float, str] | None = None
    """Width and height of a pixel, and their unit."""
    placement: Placement | None = None
    """Where it lies on the map."""
    tiff_tags: tuple[Any, ...] = ()
    """The same, in the form of tifffile's `extratags`."""
    colors: np.ndarray | None = None
    """(H, W, C) that `display` shows, where `values` are shifted or a few channels of a photo."""
    colors_are_rgb: bool = False
    """Whether `colors` is red, green and blue."""
    peak: float | None = None
    """The value of full brightness, where the source states it."""
    is_plain_file: bool = False
    """Whether it is a JPEG or PNG file of bytes that any reader of EXIF shows as we do."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @cached_property
    def display(self) -> np.ndarray:
        """(H, W, 3) uint8 RGB in C order, as a person should see the image."""
        if self.colors is None:
            return to_display(self.values, self.valid, self.peak, self.is_rgb)
        return to_display(self.colors, self.valid, self.peak, self.colors_are_rgb)


def to_picture(raster: Raster, channels: list[int] | None = None, name: str = "image") -> Picture:
    if raster.samples.dtype == bool:
        raster = replace(raster, samples=raster.samples.astype(np.uint8), peak=1)
    if raster.alpha and raster.palette is None and raster.alpha_number in (channels or ()):
        raster = alpha_as_band(raster)
    pixels, alpha = split_alpha(raster)
    pixels = packed(pixels)
    colors = chosen = to_gray_or_rgb(pixels, raster)
    is_rgb = raster.model != "channels" and colors.shape[2] == 3
    if raster.palette is not None and raster.palette_is_display:
        colors = through_palette(pixels[..., 0], raster.palette)
    colors_are_rgb = raster.model != "channels" and colors.shape[2] == 3

    own = list(range(pixels.shape[2]))
    spare = [n for n in sorted(raster.spare) if raster.spare_counts or n in (channels or ())]
    if spare:
        pixels = np.dstack([pixels, *(raster.spare[number] for number in spare)])
    if (channels := channels or own + spare) != own:
        if absent := set(channels) - {*own, *spare}:
            last = max([*own, *raster.spare])
            raise SegmenterError(f"has no channel {max(absent)}; the last is channel {last}")
        places = [(own + spare).index(number) for number in channels]
        chosen, is_rgb = pixels if channels == own + spare else pixels.take(places, axis=2), False
        colors = colors if colors_are_rgb else chosen

    valid = both(
        None if alpha is None else alpha > 0, None if raster.missing is None else ~raster.missing
    )
    values, valid = to_values(chosen, valid)
    return Picture(
        pixels=pixels,
        values=values,
        is_rgb=is_rgb,
        valid=valid,
        alpha=alpha,
        name=name,
        icc_profile=profile_for(b"RGB ", raster.icc_profile) if colors_are_rgb else None,
        pixel_size=raster.pixel_size,
        placement=raster.placement,
        tiff_tags=raster.tiff_tags,
        colors=None if colors is values else colors,
        colors_are_rgb=colors_are_rgb,
        peak=raster.peak if raster.palette is None else None,
        is_plain_file=raster.is_plain_file,
    )


def both(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """Where both are true, with None for everywhere."""
    common = second if first is None else first if second is None else first & second
    return None if common is None or common.all() else np.ascontiguousarray(common)
