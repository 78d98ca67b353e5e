"""PNG files, framed here for compressors that are several times faster than Pillow's encoder."""

import struct
import zlib
from collections.abc import Iterable

import imagecodecs
import numpy as np

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by channel count: gray, gray and alpha, RGB, RGBA
_INDEXED = 3
_UP_FILTER = 2
_CHUNK_BYTES = 1 << 24


def encode_png(
    pixels: np.ndarray, *, profile: bytes | None = None, palette: np.ndarray | None = None
) -> bytes:
    """Encode (H, W) or (H, W, C) uint8 or uint16, which index `palette` if that is given."""
    data = compress_rows([pixels], len(pixels))
    return frame_png(data, pixels.shape, 8 * pixels.itemsize, profile=profile, palette=palette)


def compress_rows(bands: Iterable[np.ndarray], height: int) -> memoryview:
    """The data of an image that comes in bands of rows. Each row is kept less the one above."""
    top, above = 0, np.uint8(0)
    for band in bands:
        big_endian = np.ascontiguousarray(band, band.dtype.newbyteorder(">"))
        rows = big_endian.reshape(len(band), -1).view(np.uint8)
        if top == 0:
            filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
        filtered[top, 1:] = rows[0] - above
        np.subtract(rows[1:], rows[:-1], out=filtered[top + 1 : top + len(rows), 1:])
        top, above = top + len(rows), rows[-1]
    filtered[:, 0] = _UP_FILTER
    # zlib-ng is ten times as fast as libdeflate on label images, and half as fast on photos.
    codec, level = ("zlibng", 2) if band.ndim == 2 else ("deflate", 1)
    # Room for the worst case. What stays unwritten takes no memory, and nothing is copied.
    room = np.empty(filtered.size + filtered.size // 8 + 1024, np.uint8)
    return getattr(imagecodecs, f"{codec}_encode")(filtered, level=level, out=room).data


def frame_png(
    data: bytes | memoryview,
    shape: tuple[int, ...],
    bits: int = 8,
    *,
    profile: bytes | None = None,
    palette: np.ndarray | None = None,
) -> bytes:
    """Make a file of the compressed rows of an image of shape (H, W) or (H, W, C)."""
    height, width, channels = (*shape, 1)[:3]
    colour_type = _COLOUR_TYPES[channels] if palette is None else _INDEXED
    chunks: list[tuple[bytes, bytes | memoryview]] = [
        (b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0))
    ]
    if profile:
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(profile)))
    if palette is not None:
        chunks.append((b"PLTE", palette.tobytes()))
    for at in range(0, len(data), _CHUNK_BYTES):
        chunks.append((b"IDAT", data[at : at + _CHUNK_BYTES]))
    chunks.append((b"IEND", b""))
    parts: list[bytes | memoryview] = [_SIGNATURE]
    for name, body in chunks:
        checksum = zlib.crc32(body, zlib.crc32(name))
        parts += [struct.pack(">I4s", len(body), name), body, struct.pack(">I", checksum)]
    return b"".join(parts)
