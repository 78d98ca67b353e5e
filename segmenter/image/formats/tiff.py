"""TIFF in all its forms, through tifffile."""

import struct
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from segmenter.errors import SegmenterError
from segmenter.image.arrays import guess_channels
from segmenter.image.formats.decoder import TRUNCATED, Decoder
from segmenter.image.formats.pillow import unsigned_lab
from segmenter.image.formats.tiff_frames import find_frames
from segmenter.image.formats.tiff_scale import geo_tags, pixel_size
from segmenter.image.layout import upright_size
from segmenter.image.raster import Model, Raster

# Each photometric interpretation's colour model, and how many channels that has.
_MODELS: dict[int, tuple[Model, int]] = {
    PHOTOMETRIC.MINISWHITE: ("white-is-zero", 1),
    PHOTOMETRIC.RGB: ("rgb", 3),
    PHOTOMETRIC.YCBCR: ("rgb", 3),
    PHOTOMETRIC.PALETTE: ("palette", 1),
    PHOTOMETRIC.SEPARATED: ("cmyk", 4),
    PHOTOMETRIC.CIELAB: ("lab", 3),
    PHOTOMETRIC.ICCLAB: ("lab", 3),
}
_ALPHAS: dict[int, Any] = {
    EXTRASAMPLE.ASSOCALPHA: "premultiplied",
    EXTRASAMPLE.UNASSALPHA: "straight",
}


class Tiff(Decoder):
    def read_header(self) -> list[tuple[int, int]]:
        # A file of an OME set is read by itself, or each would give the frames of them all.
        self.tiff = tifffile.TiffFile(self.file, _multifile=False)
        self._check_no_page_is_lost()
        self.frames = find_frames(self.tiff, self.channel_axis, self.max_pixels)
        return [upright_size(*s.size, _orientation(s.series.keyframe)) for s, _ in self.frames]

    def decode(self, frame: int) -> Raster:
        stack, number = self.frames[frame]
        page = stack.series.keyframe
        samples = stack.read(number)
        if samples.dtype.kind not in "buif":
            raise SegmenterError(f"holds {samples.dtype} samples, not real numbers")
        return replace(
            _interpret(samples, page, saved_array=stack.series.kind == "shaped"),
            missing=self._missing(samples, page),
            lossy=page.compression in (6, 7),
            orientation=_orientation(page),
            icc_profile=page.iccprofile,
            pixel_size=pixel_size(stack.series),
            tiff_tags=geo_tags(page),
        )

    def _check_no_page_is_lost(self) -> None:
        """tifffile drops the pages past the end of a truncated file, and carries on."""
        position = self.tiff.pages.next_page_offset if self.tiff.pages else None
        if position is None:
            raise SegmenterError(TRUNCATED)
        layout = self.tiff.tiff
        link = self.read(position, layout.offsetsize)
        self.require(struct.unpack(layout.offsetformat, link)[0] + layout.tagnosize)
        # ImageJ lists only the first page of a huge stack, so only its count shows the loss.
        promised = (self.tiff.imagej_metadata or {}).get("images", 1)
        if self.tiff.series[0].kind != "imagej" and promised > len(self.tiff.pages):
            raise SegmenterError(TRUNCATED)

    def _missing(self, samples: np.ndarray, page: Any) -> np.ndarray | None:
        """What GDAL would leave out, by its mask page or by its no-data value."""
        if len(self.frames) == 1:
            for series in self.tiff.series:
                if series.keyframe.is_mask and series.shape == samples.shape[:2]:
                    return series.asarray() == 0
        if "GDAL_NODATA" not in page.tags:
            return None
        value = float(page.tags["GDAL_NODATA"].value.replace(",", "."))
        with np.errstate(over="ignore"):
            equal = samples == value
        # 0 and 255 are also honest values of a single band, as in pure red.
        return equal.all(axis=2) if value in (0, 255) else equal.any(axis=2)


def _orientation(page: Any) -> int:
    return page.tags.valueof("Orientation", 1)


def _interpret(samples: np.ndarray, page: Any, saved_array: bool) -> Raster:
    """Say what the channels mean. A saved array has tags that tifffile only guessed."""
    count = samples.shape[2]
    stated = page.photometric if "PhotometricInterpretation" in page.tags else None
    model, needed = _MODELS.get(stated, ("gray", 1))  # type: ignore[arg-type]
    alpha = _ALPHAS.get(page.extrasamples[-1]) if page.extrasamples else None
    if saved_array and (model, count, alpha) == ("rgb", 4, "straight"):
        return guess_channels(samples)
    if saved_array and samples.dtype == bool and model == "white-is-zero":
        model = "gray"
    if count != page.samplesperpixel:  # the pages are channels
        model, alpha = "channels", None
    elif count - bool(alpha) != needed:
        model = "channels"

    peak = None
    if samples.dtype.kind == "u" and isinstance(page.bitspersample, int):
        peak = 2**page.bitspersample - 1
    if model == "palette":
        return Raster(samples.astype(f"u{samples.itemsize}"), model, alpha, peak, _palette(page))
    if model == "lab" and page.photometric == PHOTOMETRIC.CIELAB:
        samples = unsigned_lab(samples)
    return Raster(samples, model, alpha, peak)


def _palette(page: Any) -> np.ndarray:
    colors = page.colormap.T
    if colors.max() > 255:  # the standard asks for 16 bits, but some programs write 8
        colors = colors >> 8
    return np.column_stack([colors, np.full(len(colors), 255)]).astype(np.uint8)
