"""JPEG, decoded straight into an array: going through a PIL image costs two more copies."""

import io
import re
import struct
from contextlib import suppress

import imagecodecs
import numpy as np
import simplejpeg
from PIL import Image, ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import DAMAGED, TRUNCATED
from segmenter.reading.formats.pillow import PillowDecoder, metadata, orientation_of
from segmenter.reading.orientation import upright_size
from segmenter.reading.raster import Raster, gray_or_rgb

_END_OF_IMAGE = b"\xff\xd9"
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_COLOR_SPACES = {"L": "gray", "RGB": "rgb", "CMYK": "cmyk"}
# libjpeg's words for pixels that it had to make up.
_LOSS = re.compile(r"premature end of data|bad \w+ code|instead of RST|Inconsistent progression")
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0x(..)")
_MOST_LEFT_WITHIN, _MOST_LEFT_OVER = 4, 64  # bytes; cameras leave a few, above all at the end
_START_OF_SCAN = 0xDA
_FRAME = struct.Struct(">BHH")  # bits, height and width


class Jpeg(PillowDecoder):
    gdal_driver = "JPEG"

    def read_header(self) -> list[tuple[int, int]]:
        self.image = self.open()
        return [upright_size(*self.size, orientation_of(self.image.info))]

    def open(self) -> ImageFile.ImageFile:
        """Pillow refuses deep and very large frames, so it is told of one plain pixel."""
        self.segments = self._walk_headers()
        position = next((at + 4 for kind, at in self.segments.items() if kind in _FRAME_MARKERS), 0)
        end = self.segments.get(_START_OF_SCAN, self.length) + 256
        header = bytearray(self.read(0, min(end, self.length)))
        if position:
            self.bits, height, width = _FRAME.unpack_from(header, position)
            _FRAME.pack_into(header, position, 8, 1, 1)
        image = JpegImageFile(file := io.BytesIO(header))
        if not position:  # stray bytes hide it
            self.bits, (width, height) = 8, image.size
        self.size = width, height
        self.scan_start = file.tell()
        if "exif" in image.info and not image.info.get("jfif_unit"):
            image.info.pop("dpi", None)  # EXIF must hold one, whether it is known or not
        return image

    def decode(self, frame: int) -> Raster:
        data = self.read()
        # The decoder would fill the missing part with gray and say nothing.
        if data.rfind(_END_OF_IMAGE, self.scan_start) < 0 and not _has_every_row(data):
            raise SegmenterError(TRUNCATED)
        samples, info = self._samples(data), self.image.info
        peak = 2**self.bits - 1
        fields = metadata(info, lossy=True, peak=peak)
        if self.image.mode == "CMYK":  # stored inverted, by Adobe's convention
            return Raster(peak - samples, "cmyk", **fields)
        by_exif = orientation_of({"exif": info.get("exif")})  # few readers look at XMP too
        is_plain = self.bits == 8 and fields["orientation"] == by_exif
        return gray_or_rgb(samples, is_plain_file=is_plain, **fields)

    def _samples(self, data: bytes) -> np.ndarray:
        """simplejpeg stops at libjpeg's first warning. imagecodecs reads on, at any depth."""
        try:
            return simplejpeg.decode_jpeg(data, _COLOR_SPACES[self.image.mode], strict=True)
        except ValueError as warning:
            if _LOSS.search(str(warning)) or self._ended_early(data, str(warning)):
                raise SegmenterError(DAMAGED) from warning
        return imagecodecs.jpeg8_decode(data)

    def _ended_early(self, data: bytes, warning: str) -> bool:
        """Whether a part of the picture was full while data remained, other than padding."""
        if not (left := _LEFT_OVER.search(warning)) or _START_OF_SCAN not in self.segments:
            return False  # stray bytes between the headers do no harm
        if left[2] != "d9":
            return int(left[1]) > _MOST_LEFT_WITHIN
        end = data.find(_END_OF_IMAGE, self.scan_start)
        return int(left[1]) > _MOST_LEFT_OVER and len(set(data[end - _MOST_LEFT_OVER : end])) > 2

    def _walk_headers(self) -> dict[int, int]:
        """Where each kind of segment first starts, as far as their lengths lead."""
        found: dict[int, int] = {}
        position = 2
        while _START_OF_SCAN not in found and (segment := self.read(position, 4))[0] == 0xFF:
            found.setdefault(segment[1], position)
            position += 1 if segment[1] == 0xFF else 2 + int.from_bytes(segment[2:])
        return found


def _has_every_row(data: bytes) -> bool:
    """Whether only the end marker is lacking, as it is from some cameras."""
    if len(data) > 32 << 20:  # finding out would delay the refusal by seconds
        return False
    with suppress(OSError, Image.DecompressionBombError):
        # Zeros may fill a download that broke off; a few let the decoder read ahead.
        image = JpegImageFile(io.BytesIO(data.rstrip(b"\0") + bytes(8)))
        # With LOAD_TRUNCATED_IMAGES set by some other library, Pillow could not tell us.
        if not (image.info.get("progressive") or ImageFile.LOAD_TRUNCATED_IMAGES):
            image.draft(None, (1, 1))
            image.load()
            return True
    return False
