"""PNG files, framed here so that zlib-ng can compress them: several times faster than Pillow."""

import struct
import zlib

import imagecodecs
import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channel count: gray, gray and alpha, RGB, RGBA
_INDEXED = 3
_UP_FILTER = 2
_LEVEL = 2  # as quick as level 1 on label images, at half the size
_CHUNK_BYTES = 1 << 24


def encode_png(
    pixels: np.ndarray, *, profile: bytes | None = None, palette: np.ndarray | None = None
) -> bytes:
    """Encode (H, W) or (H, W, C) uint8 or uint16, which index `palette` if that is given."""
    height, width = pixels.shape[:2]
    colour_type = _COLOUR_TYPES[pixels[0, 0].size] if palette is None else _INDEXED
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, colour_type, 0, 0, 0)
    chunks = [(b"IHDR", header)]
    if profile:
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(profile)))
    if palette is not None:
        chunks.append((b"PLTE", palette.tobytes()))
    data = memoryview(imagecodecs.zlibng_encode(_filtered_rows(pixels), level=_LEVEL))
    chunks += [(b"IDAT", data[at : at + _CHUNK_BYTES]) for at in range(0, len(data), _CHUNK_BYTES)]
    chunks.append((b"IEND", b""))
    return b"".join([_SIGNATURE, *(part for chunk in chunks for part in _framed(*chunk))])


def _filtered_rows(pixels: np.ndarray) -> np.ndarray:
    """Each row as a filter byte, then its bytes less those of the row above."""
    big_endian = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))
    rows = big_endian.reshape(len(pixels), -1).view(np.uint8)
    filtered = np.empty((rows.shape[0], rows.shape[1] + 1), np.uint8)
    filtered[:, 0] = _UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return filtered


def _framed(name: bytes, data: bytes) -> tuple[bytes, ...]:
    checksum = imagecodecs.zlibng_crc32(data, zlib.crc32(name))
    return struct.pack(">I", len(data)), name, data, struct.pack(">I", checksum)
