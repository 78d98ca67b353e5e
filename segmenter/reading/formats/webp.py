"""WebP. Pillow allocates the canvas as it opens one, so it is asked only for animations."""

import math
import struct
from functools import cached_property

import imagecodecs
from PIL.WebPImagePlugin import WebPImageFile

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import DAMAGED, Decoder
from segmenter.reading.formats.pillow import metadata, orientation_of, pillow_raster
from segmenter.reading.orientation import upright_size
from segmenter.reading.raster import Raster, gray_or_rgb

_INFO_KEYS = {b"ICCP": "icc_profile", b"EXIF": "exif", b"XMP ": "xmp"}


class Webp(Decoder):
    gdal_driver = "WEBP"

    def read_header(self) -> list[tuple[int, int]]:
        self.info, self.chunks = {}, []
        last_picture = 0, 0
        position, end = 12, 8 + int.from_bytes(self.read(4, 4), "little")
        self.require(end)
        while position + 8 <= end:
            kind, length = struct.unpack("<4sI", self.read(position, 8))
            if not kind.isascii() or b"\0" in kind:
                raise SegmenterError(DAMAGED)
            self.chunks.append(kind)
            if kind in (b"VP8 ", b"ANMF"):  # a lossless picture may well end in zeros
                last_picture = position + 8, length
            if kind in _INFO_KEYS:
                self.info[_INFO_KEYS[kind]] = self.read(position + 8, length)
            position += 8 + length + length % 2
        self.require_written(*last_picture, math.prod(self._canvas()))
        self.is_animated = b"ANMF" in self.chunks
        size = upright_size(*self._canvas(), orientation_of(self.info))
        return [size] * max(1, self.chunks.count(b"ANMF"))

    def decode(self, frame: int) -> Raster:
        if not self.is_animated:
            samples = imagecodecs.webp_decode(self.read())
            return gray_or_rgb(samples, **metadata(self.info, lossy=b"VP8 " in self.chunks))
        self._animation.seek(frame)
        return pillow_raster(self._animation)

    @cached_property
    def _animation(self) -> WebPImageFile:
        self.file.seek(0)
        return WebPImageFile(self.file)

    def _canvas(self) -> tuple[int, int]:
        """The size, from the first chunk (RFC 9649, and RFC 6386 for lossy files)."""
        if self.chunks[0] == b"VP8X":
            packed = int.from_bytes(self.read(24, 6), "little")
            return (packed & 0xFFFFFF) + 1, (packed >> 24) + 1
        if self.chunks[0] == b"VP8L":
            packed = int.from_bytes(self.read(21, 4), "little")
            return (packed & 0x3FFF) + 1, (packed >> 14 & 0x3FFF) + 1
        width, height = struct.unpack("<HH", self.read(26, 4))
        return width & 0x3FFF, height & 0x3FFF
