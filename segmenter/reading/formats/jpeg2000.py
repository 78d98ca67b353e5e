"""JPEG 2000. Pillow would cut colour to 8 bits, and opens no more than four channels."""

import re
import struct

import imagecodecs
import numpy as np
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from segmenter.errors import SegmenterError
from segmenter.reading.formats.boxes import top_boxes
from segmenter.reading.formats.decoder import TRUNCATED, Decoder
from segmenter.reading.formats.pillow import pillow_raster
from segmenter.reading.raster import Raster, gray_or_rgb

_GIS_BOXES = re.compile(rb"uuid\xb1\x4b\xf8\xbd|lbl gml\.data")  # GeoJP2 and GMLJP2


class Jpeg2000(Decoder):
    gdal_driver = "JP2OpenJPEG"

    def read_header(self) -> list[tuple[int, int]]:
        self.start, self.header = 0, b""
        if self.read(0, 2) != b"\xff\x4f":  # a JP2 file, not a bare codestream
            boxes = top_boxes(self, (b"jp2h", b"jp2c"))
            if len(boxes) < 2:
                raise SegmenterError(TRUNCATED)
            self.start, self.header = boxes[b"jp2c"][0], self.read(*boxes[b"jp2h"])
            self.has_gis_data = bool(_GIS_BOXES.search(self.read(0, self.start)))
        # The SIZ marker segment: ITU-T T.800, A.5.1.
        right, bottom, left, top, self.count, depth = struct.unpack(
            ">4I16xHB", self.read(self.start + 8, 35)
        )
        self.bits = (depth & 0x7F) + 1
        self.signed = depth >= 0x80
        return [(right - left, bottom - top)]

    def decode(self, frame: int) -> Raster:
        data = self.read()
        if data.find(b"\xff\xd9", self.start) < 0:
            raise SegmenterError(TRUNCATED)
        is_gray = b"colr\x01\0\0\0\0\0\x11" in self.header
        mislabelled = is_gray and self.count > 2  # as GDAL writes unnamed bands
        if self.bits == 8 and self.count <= 4 and not self.signed and not mislabelled:
            # Pillow knows palettes, CMYK and subsampled chroma, but drops the profile.
            self.file.seek(0)
            image = Jpeg2KImageFile(self.file)
            if box := re.search(rb"(....)colr\x02..", self.header, re.DOTALL):
                end = box.start() + int.from_bytes(box[1], "big")
                image.info["icc_profile"] = self.header[box.end() : end]
            return pillow_raster(image)
        samples = np.atleast_3d(imagecodecs.jpeg2k_decode(data, planar=False))
        count = samples.shape[2]
        if count in (1, 3) or (count in (2, 4) and b"cdef" in self.header):
            return gray_or_rgb(samples, peak=2**self.bits - 1)
        return Raster(samples, "channels")
