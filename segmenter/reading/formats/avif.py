"""AVIF. Pillow reads headers and animations, and imagecodecs still images of any depth and size."""

import re
from dataclasses import replace

import imagecodecs
from PIL import ImageFile
from PIL.AvifImagePlugin import AvifImageFile

from segmenter.reading.colors import profile_of_primaries
from segmenter.reading.formats.boxes import top_boxes
from segmenter.reading.formats.pillow import PillowDecoder, metadata
from segmenter.reading.raster import Raster, gray_or_rgb


class Avif(PillowDecoder):
    def open(self) -> ImageFile.ImageFile:
        boxes = top_boxes(self, (b"meta", b"moov", b"mdat"))
        self.properties = b"".join(self.read(*boxes[kind]) for kind in boxes if kind != b"mdat")
        self.file.seek(0)
        image = AvifImageFile(self.file)
        if gamut := re.search(rb"colrnclx\0(.)", self.properties, re.DOTALL):
            image.info.setdefault("icc_profile", profile_of_primaries(gamut[1][0]))
        return image

    def decode(self, frame: int) -> Raster:
        if len(self.sizes) > 1:  # imagecodecs overruns its buffer when asked for one frame
            return replace(super().decode(frame), lossy=True)
        # The third byte of the codec configuration holds high_bitdepth, then twelve_bit.
        flags = self.properties[self.properties.index(b"av1C") + 6]
        samples = imagecodecs.avif_decode(self.read())
        peak = (4095 if flags & 0x20 else 1023) if flags & 0x40 else None
        return gray_or_rgb(samples, **metadata(self.image.info, peak=peak, lossy=True))
