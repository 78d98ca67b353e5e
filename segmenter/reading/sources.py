"""From any source of an image to an upright raster, or to a one-line error."""

import io
import logging
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from segmenter.errors import OptionError, SegmenterError
from segmenter.image import Picture
from segmenter.options import MAX_PIXELS, PathName
from segmenter.reading.arrays import array_raster, as_frames
from segmenter.reading.formats import open_decoder
from segmenter.reading.formats.pillow import pillow_frames, pillow_raster
from segmenter.reading.orientation import upright
from segmenter.reading.raster import Raster, check_size, choose_frame
from segmenter.reading.sidecars import sidecars

ImageSource: TypeAlias = (
    PathName | bytes | bytearray | IO[bytes] | Image.Image | ArrayLike | Picture
)
"""A path, a file's bytes, an open file, a PIL image, an array, a tensor, or a result's picture."""

# Pillow would load these at 8 bits, or not at all, where the file holds more.
_DEEP_FORMATS = ("PNG", "TIFF", "PPM", "JPEG2000", "AVIF")


@dataclass(frozen=True)
class Header:
    """The upright size of a file's largest frame, and the number of frames."""

    width: int
    height: int
    frames: int


def inspect_file(
    path: str | os.PathLike[str], max_pixels: int = MAX_PIXELS, channel_axis: int | None = None
) -> Header:
    """Read a file's header. Damage further in shows only when the image is read."""
    with named_errors(name_of(path)), _open_file(path) as file:
        sizes = open_decoder(file, max_pixels, channel_axis).sizes
    width, height = max(sizes, key=lambda size: size[0] * size[1])
    return Header(width, height, len(sizes))


def read_raster(
    source: Any,
    *,
    frame: int | None = None,
    channel_axis: int | None = None,
    max_pixels: int = MAX_PIXELS,
    one_fits_all: bool = False,
) -> Raster:
    """Decode one frame. With `one_fits_all`, a single image stands for any frame."""
    if frame is not None and not (_is_whole(frame) and frame >= 0):
        raise OptionError(f"frame must be a whole number >= 0, not {frame!r}")
    if channel_axis is not None and not _is_whole(channel_axis):
        raise OptionError(f"channel_axis must be a whole number, not {channel_axis!r}")

    def wanted(count: int) -> int | None:
        return None if one_fits_all and count == 1 else frame

    def decode(file: IO[bytes], beside: dict[str, str]) -> Raster:
        decoder = open_decoder(file, max_pixels, channel_axis)
        raster = decoder.decode(choose_frame(wanted(len(decoder.sizes)), len(decoder.sizes)))
        if decoder.gdal_driver and (beside or decoder.has_gis_data):
            from segmenter.reading.gis import with_gis_data

            return with_gis_data(raster, decoder, beside)
        return raster

    if isinstance(source, str | os.PathLike):
        with _open_file(source) as file:
            raster = decode(file, sidecars(source))
    elif isinstance(source, bytes | bytearray) or hasattr(source, "read"):
        raster = decode(_in_memory(source), {})
    elif not isinstance(source, Image.Image):
        frames = as_frames(source, channel_axis, frame)
        raster = array_raster(frames, wanted(len(frames)), max_pixels)
    elif stream := _unread_stream(source):
        raster = decode(stream, {})
    else:
        check_size(source.width, source.height, max_pixels)
        # An image that its owner has moved to a later frame means that frame.
        count, current = pillow_frames(source), source.tell()
        if count == 1 or (frame is None and current > 0):
            choose_frame(wanted(1), 1)
            raster = pillow_raster(source)
        else:
            source.seek(choose_frame(frame, count))
            raster = pillow_raster(source)
            source.seek(current)
    return upright(replace(raster, samples=_plain_dtype(raster.samples)))


def name_of(source: Any, unnamed: str = "image") -> str:
    if isinstance(source, Image.Image):
        source = getattr(source, "filename", "")
    elif hasattr(source, "read"):
        source = getattr(source, "name", "")
    return (isinstance(source, str | os.PathLike) and os.fsdecode(source)) or unnamed


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Turn whatever reading raises into one line that starts with the source's name."""
    thread = threading.get_ident()

    def from_other_threads(record: logging.LogRecord) -> bool:
        return record.thread != thread

    # The decoders log remarks that would otherwise land on stderr beside that line.
    loggers = [logging.getLogger(library) for library in ("tifffile", "imagecodecs")]
    for logger in loggers:
        logger.addFilter(from_other_threads)
    try:
        yield
    except OptionError:
        raise
    except Exception as error:  # decoders raise nearly every kind of exception on damaged data
        line = " ".join(f"{name}: {_cause(error)}".splitlines())
        raise SegmenterError(line) from error
    finally:
        for logger in loggers:
            logger.removeFilter(from_other_threads)


def _cause(error: Exception) -> str:
    if isinstance(error, SegmenterError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory to read it"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"cannot be read, and may be damaged or truncated ({str(error).strip() or repr(error)})"


def _open_file(path: str | os.PathLike[str]) -> IO[bytes]:
    mode = Path(path).stat().st_mode
    if not stat.S_ISREG(mode):  # opening a pipe would wait for ever
        raise SegmenterError(
            f"is a {'folder' if stat.S_ISDIR(mode) else 'pipe or device'}, not a file"
        )
    return Path(path).open("rb")


def _in_memory(source: Any) -> IO[bytes]:
    """An encoded image. A file is read from its start if it can go back there, as Pillow does."""
    if isinstance(source, io.TextIOBase):
        raise SegmenterError("is open as text; open it with 'rb'")
    if getattr(source, "seekable", bool)():
        source.seek(0)
    return io.BytesIO(source.read() if hasattr(source, "read") else source)


def _unread_stream(image: Image.Image) -> IO[bytes] | None:
    """The file behind a PIL image that has only been opened, where we can read more from it."""
    if image.format in _DEEP_FORMATS and getattr(image, "tile", None) and image.tell() == 0:
        return getattr(image, "fp", None)
    return None


def _is_whole(number: Any) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _plain_dtype(samples: np.ndarray) -> np.ndarray:
    """The same values in a dtype that compiled loops take."""
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return samples.astype(np.float32 if samples.itemsize <= 4 else np.float64, copy=False)
    return samples.astype(samples.dtype.newbyteorder("="), copy=False)
