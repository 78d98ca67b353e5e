"""The pixels of a TIFF's page, whole or within a window."""

from itertools import product
from typing import Any

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import DAMAGED, TRUNCATED

_LARGEST_SEGMENT = 2**25  # pixels in a strip or tile that is decoded for any part of it
_JPEG, _YCBCR = 7, 6


def read_page(series: Any, number: int, window: np.ndarray | None = None) -> np.ndarray:
    """Its samples in the order in which tifffile has them, but in any shape."""
    first, file = series.keyframe, series.parent.filehandle
    if series.is_truncated:  # only the first page is listed, and the others' pixels follow it
        return _plain_rows(first, series.dataoffset + number * first.nbytes, window)
    if (page := series[number]) is None:
        raise SegmenterError("a page that its metadata lists is missing")
    if window is not None:
        if first.is_final:
            return _plain_rows(first, page.dataoffsets[0], window)
        return _segments(page, window)
    _require(file, max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))))
    if first.compression == _JPEG:
        _check_jpeg(_read(file, *max(zip(page.dataoffsets, page.databytecounts, strict=True))))
    return _ycbcr_as_rgb(page) if _needs_libtiff(first) else page.asarray(maxworkers=1)


def has_windows(page: Any) -> bool:
    is_divided = page.is_final or np.prod(_segment_shape(page)) <= _LARGEST_SEGMENT
    return bool(is_divided and page.imagedepth == 1 and not _needs_libtiff(page))


def _plain_rows(first: Any, offset: int, window: np.ndarray | None) -> np.ndarray:
    """Of a page that is stored as a plain array."""
    file, dtype = first.parent.filehandle, first.parent.byteorder + first.dtype.char
    _require(file, offset + first.nbytes)
    if window is None:
        file.seek(offset)
        return file.read_array(dtype, first.size)
    planes, _, height, width, samples = first.shaped
    (top, left), (bottom, right) = window.tolist()
    step = samples * first.dtype.itemsize
    rows = (
        _read(file, offset + ((plane * height + row) * width + left) * step, (right - left) * step)
        for plane, row in product(range(planes), range(top, bottom))
    )
    return np.frombuffer(bytearray().join(rows), dtype)


def _segments(page: Any, window: np.ndarray) -> np.ndarray:
    first, file = page.keyframe, page.parent.filehandle
    planes, _, height, width, samples = first.shaped
    (top, left), (bottom, right) = window.tolist()
    tall, wide = _segment_shape(first)
    down, across = -(-height // tall), -(-width // wide)
    out = np.full((planes, bottom - top, right - left, samples), first.nodata, first.dtype)
    rows, columns = range(top - top % tall, bottom, tall), range(left - left % wide, right, wide)
    for plane, y, x in product(range(planes), rows, columns):
        index = (plane * down + y // tall) * across + x // wide
        if not (page.dataoffsets[index] and page.databytecounts[index]):
            continue  # a sparse file leaves blank ones out
        data = _read(file, page.dataoffsets[index], page.databytecounts[index])
        if first.compression == _JPEG:
            _check_jpeg(data)
        tables = {"jpegtables": page.jpegtables, "jpegheader": first.jpegheader}
        [segment], _, _ = first.decode(data, index, **tables)
        own = segment[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
        out[plane, max(y - top, 0) :, max(x - left, 0) :][: len(own), : own.shape[1]] = own
    return out


def _segment_shape(page: Any) -> tuple[int, int]:
    if page.is_tiled:
        return page.tilelength, page.tilewidth
    return page.rowsperstrip, page.imagewidth


def _needs_libtiff(page: Any) -> bool:
    """tifffile converts YCbCr only inside JPEG; libtiff converts and upsamples any."""
    return page.photometric == _YCBCR and page.compression != _JPEG


def _ycbcr_as_rgb(page: Any) -> np.ndarray:
    import imagecodecs

    file = page.parent.filehandle
    file.seek(0)
    rgb = imagecodecs.tiff_decode(file.read(), index=page.index, asrgb=True)[..., :3]
    return np.moveaxis(rgb, 2, 0) if page.keyframe.axes[0] == "S" else rgb


def _check_jpeg(data: bytes) -> None:
    """Its decoder makes pixels even of the zeros that a broken copy leaves."""
    if data.endswith(bytes(16)) and b"\xff\xd9" not in data:
        raise SegmenterError(DAMAGED)


def _read(file: Any, start: int, count: int) -> bytes:
    _require(file, start + count)
    file.seek(start)
    return file.read(count)


def _require(file: Any, end: int) -> None:
    if end > file.size:
        raise SegmenterError(TRUNCATED)
