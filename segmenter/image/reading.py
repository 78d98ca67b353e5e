"""Files, PIL images and arrays become a `Picture`."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from segmenter.errors import SegmenterError
from segmenter.image.picture import Picture
from segmenter.options import MAX_PIXELS


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    frames: int


def inspect_file(path: Any, max_pixels: int = MAX_PIXELS) -> Header:
    try:
        with Image.open(path) as image:
            return Header(image.width, image.height, 1)
    except OSError as error:
        raise SegmenterError(f"{path}: {error}") from error


def read_image(
    source: Any,
    *,
    frame: int | None = None,
    channel_axis: int | None = None,
    channels: Any = None,
    mask: Any = None,
    max_pixels: int = MAX_PIXELS,
) -> Picture:
    if isinstance(source, Picture):
        return source
    name = "image"
    if isinstance(source, str | os.PathLike):
        name = str(source)
        try:
            with Image.open(name) as image:
                source = ImageOps.exif_transpose(image).convert("L" if image.mode == "L" else "RGB")
        except OSError as error:
            raise SegmenterError(f"{name}: {error}") from error
    pixels = np.atleast_3d(np.asarray(source))
    if channel_axis is not None:
        pixels = np.moveaxis(pixels, channel_axis, -1)
    values = np.ascontiguousarray(pixels, None if pixels.dtype in ("u1", "u2") else np.float32)
    valid = None if mask is None else read_image(mask).values.any(axis=2)
    return Picture(pixels, values, values.shape[2] == 3, valid, name=name)
