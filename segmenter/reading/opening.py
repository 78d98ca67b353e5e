"""Decoders for paths. One that will be needed again is kept, but holds no file open meanwhile.

Otherwise each frame of a stack would cost a pass over all those before it.
"""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from segmenter.errors import SegmenterError
from segmenter.options import LARGE_PIXELS, PathName
from segmenter.reading.extensions import is_zarr
from segmenter.reading.formats import open_decoder
from segmenter.reading.formats.decoder import Decoder

_KEPT = 3  # files: an image, its mask and its marks
_idle: dict[tuple[Any, ...], list[tuple[Decoder, "_Reopened"]]] = {}


class _Reopened:
    """Stands for a file, and goes on at the same position when that is opened again."""

    file: IO[bytes]
    position = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


@contextmanager
def opened(path: PathName, max_pixels: int | None, channel_axis: int | None) -> Iterator[Decoder]:
    """No other thread has the same decoder."""
    path = Path(path)
    status = path.stat()
    if stat.S_ISDIR(status.st_mode) and is_zarr(path):
        from segmenter.reading.formats.zarr import Zarr

        yield Zarr(path, max_pixels)
        return
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        what = "folder" if stat.S_ISDIR(status.st_mode) else "pipe or device"
        raise SegmenterError(f"is a {what}, not a file")
    times = status.st_mtime_ns, status.st_ctime_ns
    key = path.absolute(), status.st_ino, status.st_size, times, max_pixels, channel_axis
    try:
        decoder, source = _idle[key].pop()
    except LookupError:
        decoder, source = None, _Reopened()
    with path.open("rb") as source.file:
        source.file.seek(source.position)
        decoder = decoder or open_decoder(cast(IO[bytes], source), max_pixels, channel_axis)
        yield decoder
        source.position = source.file.tell()
    if _is_needed_again(decoder):
        _idle[key] = own = _idle.pop(key, [])  # now the newest
        own.append((decoder, source))
        for oldest in list(_idle)[:-_KEPT]:
            _idle.pop(oldest, None)


def is_slide(decoder: Decoder, frame: int) -> bool:
    width, height = decoder.sizes[frame]
    return width * height > LARGE_PIXELS and decoder.has_windows(frame)


def _is_needed_again(decoder: Decoder) -> bool:
    return decoder.is_reusable and (len(decoder.sizes) > 1 or is_slide(decoder, 0))
