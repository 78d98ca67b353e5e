"""A PNG of 0 and 255, compressed straight from its runs, so that blank pixels cost no work.

The data is one Deflate block (RFC 1951), built as a string of binary digits in stream order. A run
of bytes is one literal, then copies of the byte before. The Huffman code is always the same: one
bit for the longest copy, and six for any other symbol.
"""

import struct
from functools import cache

import numpy as np

from segmenter.export.formats.png import frame_png

_LONGEST_COPY = 258
# Literal 1 is never used. It is here because decoders want all 32 six-bit codes taken.
_SYMBOLS = (0, 1, 255, *range(256, 285))
_CODES = {symbol: f"1{rank:05b}" for rank, symbol in enumerate(_SYMBOLS)} | {285: "0"}
_END_OF_BLOCK = _CODES[256]
_ONE_BACK = "0"
_ADLER_MODULUS = 65_521


def encode_binary_png(shape: tuple[int, int], starts: np.ndarray, lengths: np.ndarray) -> bytes:
    """Encode the image that is 255 on these runs, given as in `Runs`, and 0 elsewhere."""
    height, width = shape
    size = height * (width + 1)
    starts = starts + starts // width + 1  # each row begins with a filter byte, here 0
    counts = np.diff(np.column_stack([starts, starts + lengths]).ravel(), prepend=0, append=size)
    runs = (_run(255 * (index % 2), count) for index, count in enumerate(counts.tolist()) if count)
    digits = np.frombuffer("".join([_header(), *runs, _END_OF_BLOCK]).encode(), np.uint8)
    block = np.packbits(digits & 1, bitorder="little").tobytes()
    return frame_png(b"\x78\x01" + block + _adler32(starts, lengths, size), shape)


def _run(value: int, count: int) -> str:
    copies, rest = divmod(count - 1, _LONGEST_COPY)
    tail = _CODES[value] * rest if rest < 3 else _copy(rest)
    return _CODES[value] + (_CODES[285] + _ONE_BACK) * copies + tail


@cache
def _copy(length: int) -> str:
    """Repeat the last byte 3 to 257 times (section 3.2.5)."""
    extra_bits = max(0, (length - 3).bit_length() - 3)
    symbol = 257 + 4 * extra_bits + ((length - 3) >> extra_bits)
    return _CODES[symbol] + _number(length - 3, extra_bits) + _ONE_BACK


@cache
def _header() -> str:
    """Open the last block, and declare its code (section 3.2.7)."""
    length_codes = {0: "0", 1: "10", 6: "11"}  # how the lengths of codes are themselves coded
    order = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1)
    lengths = [len(_CODES.get(symbol, "")) for symbol in range(286)] + [1, 1]  # two distances
    return "".join(
        [
            _number(1, 1) + _number(2, 2),
            _number(286 - 257, 5) + _number(2 - 1, 5) + _number(len(order) - 4, 4),
            *(_number(len(length_codes.get(length, "")), 3) for length in order),
            *(length_codes[length] for length in lengths),
        ]
    )


def _number(value: int, bits: int) -> str:
    return "".join(str(value >> bit & 1) for bit in range(bits))


def _adler32(starts: np.ndarray, lengths: np.ndarray, size: int) -> bytes:
    """The checksum of RFC 1950: the sum of the bytes, and that sum weighted by distance to go."""
    to_go = (lengths * (size - starts) - lengths * (lengths - 1) // 2) % _ADLER_MODULUS
    sums = size + 255 * int(to_go.sum()), 1 + 255 * int(lengths.sum())
    return struct.pack(">HH", *(total % _ADLER_MODULUS for total in sums))
