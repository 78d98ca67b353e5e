"""TIFF in all its forms, through tifffile."""

import struct
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from segmenter.errors import SegmenterError
from segmenter.options import MAX_SLIDE_PIXELS
from segmenter.reading.arrays import guess_channels
from segmenter.reading.formats.decoder import DAMAGED, TRUNCATED, Decoder, along_depth
from segmenter.reading.formats.pillow import unsigned_lab
from segmenter.reading.formats.tiff_frames import find_frames
from segmenter.reading.formats.tiff_pages import has_windows, read_page
from segmenter.reading.formats.tiff_scale import geo_tags, pixel_size, slice_spacing
from segmenter.reading.orientation import upright_size
from segmenter.reading.raster import MOST_PLAIN_CHANNELS, Model, Raster, no_data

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
_LOSSY = (COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)


class Tiff(Decoder):
    gdal_driver = "GTiff"
    most_pixels = MAX_SLIDE_PIXELS

    def read_header(self) -> list[tuple[int, int]]:
        # A file of an OME set is read by itself, or each would give the frames of them all.
        self.tiff = tifffile.TiffFile(self.file, _multifile=False)
        self._check_no_page_is_lost()
        first = self.tiff.pages.first
        self.has_gis_data = (
            bool(geo_tags(first)) or first.compression == COMPRESSION.LERC
        ) or "NODATA_VALUES" in first.tags.valueof("GDAL_METADATA", "")
        self.frames = find_frames(self.tiff, self.channel_axis, self.max_pixels)
        return [upright_size(*s.size, _orientation(s.series.keyframe)) for s, _ in self.frames]

    def decode(self, frame: int) -> Raster:
        return self.decode_window(frame, None)

    def has_windows(self, frame: int) -> bool:
        stack, _ = self.frames[frame]
        page = stack.series.keyframe
        is_upright = _orientation(page) == 1 and stack.size == (page.imagewidth, page.imagelength)
        return is_upright and has_windows(page)

    def decode_window(self, frame: int, window: np.ndarray | None) -> Raster:
        stack, number = self.frames[frame]
        page = stack.series.keyframe
        samples = stack.read(number, window)
        if samples.dtype.kind not in "buif":
            raise SegmenterError(f"holds {samples.dtype} samples, not real numbers")
        return replace(
            _interpret(samples, page, saved_array=stack.series.kind == "shaped"),
            missing=self._missing(samples, page, window),
            lossy=self._is_lossy(page),
            orientation=_orientation(page),
            icc_profile=page.iccprofile,
            pixel_size=None if geo_tags(page) else pixel_size(stack.series),
            tiff_tags=geo_tags(page),
            may_be_slices=(stack.series.axes, stack.axes, self.channel_axis) == ("QYX", "YXC", None)
            and samples.shape[2] > MOST_PLAIN_CHANNELS,
        )

    def volumes(self) -> list[list[int]]:
        stacks = {id(stack): stack for stack, _ in self.frames}.values()
        if len(stacks) == len(self.frames) or self.tiff.series[0].kind == "generic":
            return super().volumes()
        found: list[list[int]] = []
        for stack in stacks:
            found += (along_depth(stack.frame_shape, stack.axes) + sum(map(len, found))).tolist()
        return found

    def axes_of(self, frame: int) -> str:
        stack, _ = self.frames[frame]
        # Of three or four saved slices, tifffile makes the planes of a colour image.
        is_guess = (stack.series.kind, stack.axes) == ("shaped", "SYX")
        return "QYX" if is_guess else stack.axes

    def slice_spacing(self, frame: int) -> tuple[float, str] | None:
        return slice_spacing(self.frames[frame][0].series)

    def _check_no_page_is_lost(self) -> None:
        """tifffile drops the pages past the end of a truncated file, and carries on."""
        position = self.tiff.pages.next_page_offset if self.tiff.pages else None
        if position is None:
            raise SegmenterError(TRUNCATED)
        layout = self.tiff.tiff
        link = self.read(position, layout.offsetsize)
        self.require(struct.unpack(layout.offsetformat, link)[0] + layout.tagnosize)
        # Zeros, where a copy broke off, read as a page without tags or as an empty description.
        last_tag = self.read(position - layout.tagsize, layout.tagsize)
        text = self.tiff.pages.first.tags.get("ImageDescription")
        is_blank = text and text.count > 64 and not text.value
        ends_blank = text and is_blank and text.valueoffset + text.count >= self.length - 1
        if ends_blank or not last_tag.strip(b"\0"):
            raise SegmenterError(DAMAGED)
        # ImageJ lists only the first page of a huge stack, so only its count shows the loss.
        promised = (self.tiff.imagej_metadata or {}).get("images", 1)
        if self.tiff.series[0].kind != "imagej" and promised > len(self.tiff.pages):
            raise SegmenterError(TRUNCATED)

    def _is_lossy(self, page: Any) -> bool:
        if page.compression in (COMPRESSION.WEBP, COMPRESSION.WEBP_DEPRECATED):
            return b"VP8L" not in self.read(page.dataoffsets[0], min(page.databytecounts[0], 16))
        return page.compression in _LOSSY

    def _missing(
        self, samples: np.ndarray, page: Any, window: np.ndarray | None
    ) -> np.ndarray | None:
        """What GDAL would leave out, by its mask page or by its no-data value."""
        if len(self.frames) == 1:
            for series in self.tiff.series:
                if series.keyframe.is_mask and series.shape == self.frames[0][0].size[::-1]:
                    return read_page(series, 0, window).reshape(samples.shape[:2]) == 0
        if "GDAL_NODATA" not in page.tags:
            return None
        return no_data(samples, float(page.tags["GDAL_NODATA"].value.replace(",", ".")))


def _orientation(page: Any) -> int:
    return page.tags.valueof("Orientation", 1)


def _interpret(samples: np.ndarray, page: Any, saved_array: bool) -> Raster:
    """Say what the channels mean. A saved array has tags that tifffile only guessed."""
    count = samples.shape[2]
    stated = page.photometric if "PhotometricInterpretation" in page.tags else None
    model, needed = _MODELS.get(stated, ("gray", 1))  # type: ignore[arg-type]
    extras = [_ALPHAS.get(meaning) for meaning in page.extrasamples]
    alpha = next(filter(None, extras), None)
    if saved_array and (model, count, alpha) == ("rgb", 4, "straight"):
        return guess_channels(samples)
    if saved_array and samples.dtype == bool and model == "white-is-zero":
        model = "gray"
    if count != page.samplesperpixel or count - bool(alpha) < needed:  # the pages are channels
        model, needed, alpha = "channels", count, None
    alpha_at = [count - len(extras) + extras.index(alpha)] if alpha else []
    others = [number for number in range(needed, count) if number not in alpha_at]
    if others and needed == 1 and model != "palette" and alpha_at in ([], [count - 1]):
        model, others = "channels", []
    spare = {number: samples[..., number] for number in others if model != "palette"}
    if others:
        samples = samples[..., [*range(needed), *alpha_at]]

    peak = None
    if samples.dtype.kind == "u" and isinstance(page.bitspersample, int):
        peak = 2**page.bitspersample - 1
    if model == "palette" or (model == "white-is-zero" and page.parent.is_imagej and peak == 255):
        indices, is_table = samples.astype(f"u{samples.itemsize}"), _has_display_table(page)
        return Raster(indices, "palette", alpha, peak, _palette(page), is_table)
    if model == "lab" and page.photometric == PHOTOMETRIC.CIELAB:
        samples = unsigned_lab(samples)
    return Raster(samples, model, alpha, peak, spare=spare, spare_counts=needed == 1)


def _has_display_table(page: Any) -> bool:
    """Microscopy programs store measurements, and keep in the palette how they were shown."""
    tiff = page.parent
    if tiff.is_imagej:
        return not tiff.imagej_metadata.get("8bitcolor")
    return tiff.is_ome or tiff.is_lsm or tiff.is_stk or tiff.is_metaseries or page.bitspersample > 8


def _palette(page: Any) -> np.ndarray:
    is_inverted_gray = page.photometric == PHOTOMETRIC.MINISWHITE
    colors = np.arange(256)[::-1, None].repeat(3, axis=1) if is_inverted_gray else page.colormap.T
    if colors.max() > 255:  # the standard asks for 16 bits, but some programs write 8
        colors = colors >> 8
    return np.column_stack([colors, np.full(len(colors), 255)]).astype(np.uint8)
