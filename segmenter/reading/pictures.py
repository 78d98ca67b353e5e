"""From a decoder's raster to the picture that every later stage sees."""

from dataclasses import replace

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.image.layout import packed
from segmenter.image.values import to_values
from segmenter.reading.colors import profile_for, split_alpha, through_palette, to_gray_or_rgb
from segmenter.reading.raster import Raster, alpha_as_band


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
