"""JPEG, decoded straight into an array: going through a PIL image costs two more copies."""

import io

import imagecodecs
from PIL import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from segmenter.errors import SegmenterError
from segmenter.image.formats.decoder import TRUNCATED
from segmenter.image.formats.pillow import PillowDecoder, metadata
from segmenter.image.raster import Raster, gray_or_rgb

_END_OF_IMAGE = b"\xff\xd9"


class Jpeg(PillowDecoder):
    def open(self) -> ImageFile.ImageFile:
        image = JpegImageFile(self.file)
        self.scan_start = self.file.tell()
        if "exif" in image.info and not image.info.get("jfif_unit"):
            image.info.pop("dpi", None)  # a camera's print size says nothing of the scene
        return image

    def decode(self, frame: int) -> Raster:
        data = self.read()
        # The decoder would fill the missing part with gray and say nothing.
        if data.rfind(_END_OF_IMAGE, self.scan_start) < 0 and not _has_every_row(data):
            raise SegmenterError(TRUNCATED)
        samples = imagecodecs.jpeg8_decode(data)
        fields = metadata(self.image.info, lossy=True)
        if self.image.mode == "CMYK":  # stored inverted, by Adobe's convention
            return Raster(255 - samples, "cmyk", **fields)
        return gray_or_rgb(samples, **fields)


def _has_every_row(data: bytes) -> bool:
    """Whether only the end marker is lacking, as it is from some cameras."""
    if len(data) > 32 << 20:  # finding out would delay the refusal by seconds
        return False
    # Zeros may fill a download that broke off; a few let the decoder read ahead.
    image = JpegImageFile(io.BytesIO(data.rstrip(b"\0") + bytes(8)))
    # With LOAD_TRUNCATED_IMAGES set by some other library, Pillow could not tell us.
    if image.info.get("progressive") or ImageFile.LOAD_TRUNCATED_IMAGES:
        return False
    image.draft(None, (1, 1))
    try:
        image.load()
    except OSError:
        return False
    return True
