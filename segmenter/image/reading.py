"""Files, PIL images and arrays become a `Picture`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.image.colors import profile_for, split_alpha, to_gray_or_rgb
from segmenter.image.layout import packed
from segmenter.image.picture import Picture
from segmenter.image.raster import Raster
from segmenter.image.sources import name_of, named_errors, read_raster
from segmenter.image.values import to_values
from segmenter.options import MAX_PIXELS


def read_image(
    source: Any,
    *,
    frame: int | None = None,
    channel_axis: int | None = None,
    channels: Sequence[int] | None = None,
    mask: Any = None,
    max_pixels: int = MAX_PIXELS,
) -> Picture:
    """Read a path, a PIL image or anything that `np.asarray` takes; see docs/inputs.md.

    A `Picture` is already read, so only `mask` applies to it.
    """
    picture = source
    if not isinstance(source, Picture):
        picked, name = _channel_list(channels), name_of(source)
        with named_errors(name):
            raster = read_raster(
                source, frame=frame, channel_axis=channel_axis, max_pixels=max_pixels
            )
            picture = to_picture(raster, picked, name)
    if mask is None:
        return picture
    with named_errors(name_of(mask, "mask")):
        inside = _inside(read_companion(mask, picture, frame))
    return replace(picture, valid=_both(picture.valid, inside))


def read_companion(source: Any, picture: Picture, frame: int | None = None) -> Raster:
    """Read a mask or marks, which must have the picture's upright size."""
    height, width = picture.shape
    raster = read_raster(
        source, frame=frame, max_pixels=max(MAX_PIXELS, width * height), one_fits_all=True
    )
    rows, columns, _ = raster.samples.shape
    if (rows, columns) != picture.shape:
        raise SegmenterError(
            f"is {columns} x {rows} pixels, but {picture.name} is {width} x {height} upright"
        )
    return raster


def to_picture(raster: Raster, channels: list[int] | None = None, name: str = "image") -> Picture:
    if raster.samples.dtype == bool:
        raster = replace(raster, samples=raster.samples.astype(np.uint8), peak=1)
    if raster.alpha and raster.palette is None and raster.samples.shape[2] - 1 in (channels or ()):
        raster = replace(raster, model="channels", alpha=None)
    pixels, alpha = split_alpha(raster)
    pixels = packed(pixels)
    colors = chosen = to_gray_or_rgb(pixels, raster)
    colors_are_rgb = is_rgb = raster.model != "channels" and colors.shape[2] == 3
    if channels and channels != list(range(pixels.shape[2])):
        if max(channels) >= pixels.shape[2]:
            last = pixels.shape[2] - 1
            raise SegmenterError(f"has no channel {max(channels)}; the last is channel {last}")
        chosen, is_rgb = np.take(pixels, channels, axis=2), False
        colors = colors if colors_are_rgb else chosen

    valid = _both(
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
        tiff_tags=raster.tiff_tags,
        colors=None if colors is values else colors,
        colors_are_rgb=colors_are_rgb,
        peak=raster.peak if raster.palette is None else None,
    )


def _channel_list(channels: Any) -> list[int] | None:
    if channels is None:
        return None
    numbers = np.atleast_1d(np.array(channels, object)).tolist()
    if not numbers or not all(isinstance(n, int | np.integer) and n >= 0 for n in numbers):
        raise OptionError(f"channels must be whole numbers >= 0, not {channels!r}")
    return [int(number) for number in numbers]


def _inside(raster: Raster) -> np.ndarray:
    """Where a mask is set: its opaque part if it has transparency, or else what is not black."""
    mask = to_picture(raster)
    if mask.alpha is not None:
        return mask.alpha > 127
    colors = mask.values if mask.colors is None else mask.colors
    # Lossy compression leaves faint specks around every edge.
    inside = np.asarray((colors > colors.max() // 2 if raster.lossy else colors).any(axis=2))
    if raster.palette is not None and inside.all():  # a label image whose 0 is not drawn black
        return raster.samples[..., 0] != 0
    return inside if mask.valid is None else inside & mask.valid


def _both(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """Where both are true, with None for everywhere."""
    both = second if first is None else first if second is None else first & second
    return None if both is None or both.all() else np.ascontiguousarray(both)
