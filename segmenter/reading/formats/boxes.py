"""The boxes that AVIF, HEIC and JPEG 2000 files are made of."""

import struct

from segmenter.reading.formats.decoder import Decoder


def top_boxes(decoder: Decoder, needed: tuple[bytes, ...]) -> dict[bytes, tuple[int, int]]:
    """Start and length of the contents of the first box of each needed kind.

    A needed box that runs past the end means a truncated file. Others may be a phone's trailer.
    """
    boxes: dict[bytes, tuple[int, int]] = {}
    position = 0
    while position + 8 <= decoder.length:
        length, kind = struct.unpack(">I4s", decoder.read(position, 8))
        start = position + 8
        if length == 1:
            length, start = int.from_bytes(decoder.read(start, 8), "big"), start + 8
        end = position + length if length else decoder.length
        if kind in needed:
            decoder.require(end)
            if kind == b"mdat":
                decoder.require_written(start, end - start, pixels=0)
            boxes.setdefault(kind, (start, end - start))
        position = end
    return boxes
