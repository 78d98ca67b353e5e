"""Files that are read a window at a time."""

import os
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image import Picture
from segmenter.options import ReadOptions
from segmenter.reading.formats.decoder import Decoder
from segmenter.reading.images import channel_list, with_pixel_size
from segmenter.reading.opening import is_slide, opened
from segmenter.reading.pictures import to_picture
from segmenter.reading.raster import Raster, alpha_as_band, choose_frame
from segmenter.reading.sidecars import sidecars
from segmenter.reading.sources import name_of, named_errors, plain

_PROBE = 256  # pixels a side


@dataclass(frozen=True, eq=False)
class SlideFile:
    """It pickles to little more than its path, so any worker can read from it."""

    path: str
    name: str
    options: ReadOptions
    frame: int
    shape: tuple[int, int]
    like: Raster
    """A few pixels, with what all windows must agree on."""
    beside: dict[str, str] | None
    """Its sidecars, if GDAL has a say."""
    written: int
    """When it was last changed."""

    @classmethod
    def of(cls, source: Any, options: ReadOptions, one_fits_all: bool = False) -> Self | None:
        """None unless it is the path of a large image that has windows."""
        if not isinstance(source, str | os.PathLike):
            return None
        name, path = name_of(source), os.path.abspath(source)  # noqa: PTH100
        limit, channel_axis = options["max_pixels"], options["channel_axis"]
        with named_errors(name), opened(path, limit, channel_axis) as decoder:
            count = len(decoder.sizes)
            frame = 0 if one_fits_all and count == 1 else choose_frame(options["frame"], count)
            if not is_slide(decoder, frame):
                return None
            beside = sidecars(path)
            for_gdal = beside if decoder.gdal_driver and (beside or decoder.has_gis_data) else None
            like, shape = _probe(decoder, frame, for_gdal), decoder.sizes[frame][::-1]
        for_gdal = for_gdal if count == 1 else None
        return cls(path, name, options, frame, shape, like, for_gdal, _written(path))

    def picture(self, window: np.ndarray) -> Picture:
        """With the place and scale of the whole."""
        raster, channels = self.raster(window), channel_list(self.options["channels"])
        with named_errors(self.name):
            picture = to_picture(raster, channels, self.name)
        return with_pixel_size(picture, self.options["pixel_size"])

    def raster(self, window: np.ndarray) -> Raster:
        like, limit, axis = self.like, self.options["max_pixels"], self.options["channel_axis"]
        with named_errors(self.name), opened(self.path, limit, axis) as decoder:
            if _written(self.path) != self.written:
                raise SegmenterError("has changed while it was in use")
            raster = decoder.decode_window(self.frame, window)
            if self.beside is not None:
                from segmenter.reading.gis import with_gaps

                raster = with_gaps(raster, decoder, self.beside, window)
        if raster.alpha and like.spare.keys() - raster.spare.keys():
            raster = alpha_as_band(raster)
        return plain(
            replace(like, samples=raster.samples, spare=raster.spare, missing=raster.missing)
        )


def _probe(decoder: Decoder, frame: int, beside: dict[str, str] | None) -> Raster:
    """Whether a last channel is alpha or a band shows only where there is something to see."""
    shape = np.array(decoder.sizes[frame][::-1])
    for place in product((0.5, 0.25, 0.75), repeat=2):
        corner = (shape * place).astype(int)
        window = np.array([corner, np.minimum(corner + _PROBE, shape)])
        raster = decoder.decode_window(frame, window)
        is_telling = raster.samples.shape[2] not in (2, 4) or raster.samples[..., -1].any()
        if is_telling:
            break
    if beside is not None:
        from segmenter.reading.gis import with_gis_data

        raster = with_gis_data(raster, decoder, beside, window)
    spare = {number: plane[:1, :1].copy() for number, plane in raster.spare.items()}
    return replace(raster, samples=raster.samples[:1, :1].copy(), spare=spare, missing=None)


def _written(path: str) -> int:
    return os.stat(path).st_mtime_ns  # noqa: PTH116
