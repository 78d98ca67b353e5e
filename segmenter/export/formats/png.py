"""PNG files, framed here for a compressor that is several times faster than Pillow's encoder."""

import struct
from collections.abc import Iterable, Iterator

import numpy as np
from isal import isal_zlib

from segmenter.export.formats.deflate import deflated
from segmenter.image import layout
from segmenter.reading.resolution import METRES

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channel count: gray, gray and alpha, RGB, RGBA
_INDEXED = 3
_UP_FILTER = 2
_CHUNK_BYTES = 1 << 24


def encode_png(
    pixels: np.ndarray,
    *,
    profile: bytes | None = None,
    palette: np.ndarray | None = None,
    pixel_size: tuple[float, float, str] | None = None,
) -> bytes:
    """Encode (H, W) or (H, W, C) uint8 or uint16, which index `palette` if that is given."""
    data = compress_rows(pixels[band] for band in layout.bands(pixels))
    bits = 8 * pixels.itemsize
    return frame_png(
        data, pixels.shape, bits, profile=profile, palette=palette, pixel_size=pixel_size
    )


def compress_rows(bands: Iterable[np.ndarray]) -> bytes:
    """The data of an image that comes in bands of rows. Each row is kept less the one above."""
    return deflated(_filtered(bands))


def _filtered(bands: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    above = np.uint8(0)
    for band in bands:
        big_endian = np.ascontiguousarray(band, band.dtype.newbyteorder(">"))
        rows = big_endian.reshape(len(band), -1).view(np.uint8)
        filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
        filtered[:, 0] = _UP_FILTER
        filtered[0, 1:], above = rows[0] - above, rows[-1]
        np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
        yield filtered


def frame_png(
    data: bytes,
    shape: tuple[int, ...],
    bits: int = 8,
    *,
    profile: bytes | None = None,
    palette: np.ndarray | None = None,
    pixel_size: tuple[float, float, str] | None = None,
) -> bytes:
    """Make a file of the compressed rows of an image of shape (H, W) or (H, W, C)."""
    height, width, channels = (*shape, 1)[:3]
    colour_type = _COLOUR_TYPES[channels] if palette is None else _INDEXED
    chunks: list[tuple[bytes, bytes | memoryview]] = [
        (b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0))
    ]
    if profile:
        chunks.append((b"iCCP", b"ICC profile\0\0" + deflated([np.frombuffer(profile, np.uint8)])))
    if palette is not None:
        chunks.append((b"PLTE", palette.tobytes()))
    if pixel_size and pixel_size[2] in METRES:
        per_metre = [round(1 / (side * METRES[pixel_size[2]])) for side in pixel_size[:2]]
        if min(per_metre) >= 1000 and max(per_metre) < 2**31:  # whole numbers must tell it well
            chunks.append((b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    for at in range(0, len(data), _CHUNK_BYTES):
        chunks.append((b"IDAT", memoryview(data)[at : at + _CHUNK_BYTES]))
    chunks.append((b"IEND", b""))
    parts: list[bytes | memoryview] = [_SIGNATURE]
    for name, body in chunks:
        checksum = isal_zlib.crc32(body, isal_zlib.crc32(name))
        parts += [struct.pack(">I4s", len(body), name), body, struct.pack(">I", checksum)]
    return b"".join(parts)
