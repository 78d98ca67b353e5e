"""Files, PIL images and arrays become a `Picture`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.image import Picture
from segmenter.options import MAX_PIXELS, ReadOptions, only, scale_of
from segmenter.reading.masks import Mask
from segmenter.reading.pictures import both, to_picture
from segmenter.reading.raster import Raster
from segmenter.reading.sources import name_of, named_errors, read_raster

log = logging.getLogger("segmenter")


class Shaped(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def shape(self) -> tuple[int, int]: ...


def read_image(
    source: Any,
    *,
    frame: int | None = None,
    channel_axis: int | None = None,
    channels: Sequence[int] | None = None,
    mask: Any = None,
    pixel_size: str | float | None = None,
    max_pixels: int | None = None,
) -> Picture:
    """Read any `ImageSource`; see docs/inputs.md.

    A `Picture` is already read, so only `mask` and `pixel_size` apply to it.
    """
    picture = source
    if not isinstance(source, Picture):
        picked, name = channel_list(channels), name_of(source)
        with named_errors(name):
            raster = read_raster(
                source, frame=frame, channel_axis=channel_axis, max_pixels=max_pixels
            )
            picture = to_picture(raster, picked, name)
        if raster.may_be_slices:
            log.warning(
                "%s: %s is taken for one image with %d channels; confirm that with "
                "channel_axis=-1, or give volume=True for slices",
                *(name, raster.samples.shape, raster.samples.shape[2]),
            )
    picture = with_pixel_size(picture, pixel_size)
    if mask is None:
        return picture
    return replace(picture, valid=both(picture.valid, read_mask(mask, picture, "mask", frame)))


def with_pixel_size(picture: Picture, pixel_size: str | float | None) -> Picture:
    if pixel_size is None:
        return picture
    if picture.placement:
        raise SegmenterError(
            f"{picture.name}: is a map with a scale of its own; leave out pixel_size"
        )
    (width, height, *_), unit = scale_of(pixel_size)
    return replace(picture, pixel_size=(width, height, unit))


def read_mask(source: Any, picture: Shaped, role: str, frame: int | None = None) -> np.ndarray:
    """(H, W) bool. `role` names an array in messages."""
    with named_errors(name_of(source, role)):
        return Mask(read_companion(source, picture, frame)).inside()


def read_picture(image: Any, mask: Any, options: ReadOptions) -> Picture:
    return read_image(image, mask=mask, **only(options, ReadOptions))


def read_companion(source: Any, picture: Shaped, frame: int | None = None) -> Raster:
    """Read a mask or marks, which must have the picture's upright size."""
    height, width = picture.shape
    raster = read_raster(
        source, frame=frame, max_pixels=max(MAX_PIXELS, width * height), one_fits_all=True
    )
    check_same_size(raster.samples.shape[:2], picture)
    return raster


def check_same_size(shape: tuple[int, ...], picture: Shaped) -> None:
    (rows, columns), (height, width) = shape, picture.shape
    if shape != picture.shape:
        raise SegmenterError(
            f"is {columns} x {rows} pixels, but {picture.name} is {width} x {height} upright"
        )


def channel_list(channels: Any) -> list[int] | None:
    if channels is None:
        return None
    numbers = np.atleast_1d(np.array(channels, object)).tolist()
    if not numbers or not all(isinstance(n, int | np.integer) and n >= 0 for n in numbers):
        raise OptionError(f"channels must be whole numbers >= 0, not {channels!r}")
    return [int(number) for number in numbers]
