"""PNG. Pillow reads palettes and animations; it would cut 16-bit colour to 8 bits."""

import struct
from dataclasses import replace

import imagecodecs
import numpy as np
from PIL import ImageFile
from PIL.PngImagePlugin import PngImageFile

from segmenter.errors import SegmenterError
from segmenter.reading.colors import profile_of_primaries
from segmenter.reading.formats.decoder import DAMAGED
from segmenter.reading.formats.pillow import PillowDecoder, metadata
from segmenter.reading.raster import Raster, check_size, gray_or_rgb


class Png(PillowDecoder):
    gdal_driver = "PNG"

    def open(self) -> ImageFile.ImageFile:
        width, height = struct.unpack(">II", self.read(16, 8))
        check_size(width, height, self.max_pixels)
        found = self._walk_chunks()
        self.file.seek(0)
        image = PngImageFile(self.file)
        if b"eXIf" in found:  # it may follow the pixels, where Pillow has not looked yet
            image.info["exif"] = found[b"eXIf"]
        if b"cICP" in found and not image.info.get("icc_profile"):
            image.info["icc_profile"] = profile_of_primaries(found[b"cICP"][0])
        return image

    def decode(self, frame: int) -> Raster:
        if self.image.mode == "P" or len(self.sizes) > 1:
            raster = super().decode(frame)
        else:
            samples = imagecodecs.png_decode(self.read())
            peak = np.iinfo(samples.dtype).max
            raster = gray_or_rgb(samples, **metadata(self.image.info, peak=peak))
        is_plain = raster.orientation == raster.samples.itemsize == 1  # few readers turn a PNG
        return replace(raster, is_plain_file=is_plain)

    def _walk_chunks(self) -> dict[bytes, bytes]:
        """Step through to the closing chunk, which also shows that the file is whole."""
        found, position, kind = {}, 8, b""
        while kind != b"IEND":
            length, kind = struct.unpack(">I4s", self.read(position, 8))
            if not kind.isalpha():
                raise SegmenterError(DAMAGED)
            if kind in (b"eXIf", b"cICP"):
                found[kind] = self.read(position + 8, length)
            position += length + 12
        return found
