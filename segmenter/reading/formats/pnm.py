"""PBM, PGM and PPM. Pillow would rescale their values, and cut colour to 8 bits."""

import re

import numpy as np
from PIL import ImageFile
from PIL.PpmImagePlugin import PpmImageFile

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import TRUNCATED
from segmenter.reading.formats.pillow import PillowDecoder
from segmenter.reading.raster import Raster, gray_or_rgb


class Pnm(PillowDecoder):
    def open(self) -> ImageFile.ImageFile:
        return PpmImageFile(self.file)

    def decode(self, frame: int) -> Raster:
        if self.image.mode in ("1", "F"):
            return super().decode(frame)
        start = self.image.tile[0].offset
        magic, _, _, top = _words(self.read(0, start))
        shape = self.image.height, self.image.width, len(self.image.getbands())
        count, dtype = int(np.prod(shape)), np.dtype(">u2" if int(top) > 255 else "u1")
        if magic in (b"P5", b"P6"):
            samples = np.frombuffer(self.read(start, count * dtype.itemsize), dtype)
        else:
            samples = np.array(_words(self.read(start))[:count]).astype(dtype)
        if len(samples) < count:
            raise SegmenterError(TRUNCATED)
        return gray_or_rgb(samples.reshape(shape), peak=int(top))


def _words(text: bytes) -> list[bytes]:
    return re.sub(rb"#[^\r\n]*", b"", text).split()
