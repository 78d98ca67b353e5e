"""One decoder per file format, chosen by the file's first bytes."""

import re
from importlib import import_module
from typing import IO

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import Decoder

# Signature, then module and class, which load only when such a file turns up.
_DECODERS = (
    (rb"\xff\xd8\xff", "jpeg", "Jpeg"),
    (rb"\x89PNG\r\n\x1a\n", "png", "Png"),
    (rb"II[*+]\0|MM\0[*+]", "tiff", "Tiff"),
    (rb"RIFF....WEBP", "webp", "Webp"),
    (rb"....ftyp(....){0,10}avi[fs]", "avif", "Avif"),
    (rb"....ftyp(....){0,10}(hei[cxms]|hev[cxms]|mif1|msf1)", "heif", "Heif"),
    (rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "pillow", "Bmp"),
    (rb"\x0c\0\0\0.{4}\x01\0|[\x28\x34\x38\x40\x6c\x7c]\0\0\0.{8}\x01\0", "pillow", "Dib"),
    (rb"GIF8[79]a", "pillow", "Gif"),
    (rb"P[1-6f]\s", "pnm", "Pnm"),
    (rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51", "jpeg2000", "Jpeg2000"),
)


def open_decoder(file: IO[bytes], max_pixels: int | None, channel_axis: int | None) -> Decoder:
    """Read the header, and check each frame's size against the limit."""
    file.seek(0)
    start = file.read(64)
    if not start:
        raise SegmenterError("the file is empty")
    for signature, module, name in _DECODERS:
        if re.match(signature, start, re.DOTALL):
            decoder = getattr(import_module(f"{__name__}.{module}"), name)
            return decoder(file, max_pixels, channel_axis)
    raise SegmenterError(
        "is not a PNG, JPEG, TIFF, WebP, AVIF, HEIC, BMP, GIF, PNM or JPEG 2000 image"
    )
