"""From any source of an image to an upright raster, or to a one-line error."""

import io
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from segmenter.errors import OptionError, SegmenterError
from segmenter.image import Picture
from segmenter.options import PathName
from segmenter.reading.arrays import array_raster, as_frames
from segmenter.reading.formats import open_decoder
from segmenter.reading.formats.decoder import Decoder
from segmenter.reading.formats.pillow import pillow_frames, pillow_raster
from segmenter.reading.opening import is_slide, opened
from segmenter.reading.orientation import upright
from segmenter.reading.raster import MOST_PLAIN_CHANNELS, Raster, check_size, choose_frame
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
    is_slide: bool = False
    """Whether it is large, and can be read by window."""
    depths: tuple[int, ...] = field(default=(1,), compare=False)
    """The slices in each of its volumes."""


def inspect_file(
    path: PathName, max_pixels: int | None = None, channel_axis: int | None = None
) -> Header:
    """Read a file's header. Damage further in shows only when the image is read."""
    with named_errors(name_of(path)), opened(path, max_pixels, channel_axis) as decoder:
        sizes = decoder.sizes
        largest = max(range(len(sizes)), key=lambda frame: sizes[frame][0] * sizes[frame][1])
        if not (by_window := is_slide(decoder, largest)):
            check_size(*sizes[largest], max_pixels)
        return Header(*sizes[largest], len(sizes), by_window, tuple(map(len, decoder.volumes())))


@contextmanager
def decoder_for(
    source: Any, max_pixels: int | None, channel_axis: int | None
) -> Iterator[Decoder | None]:
    """None for a source that is decoded already."""
    if isinstance(source, str | os.PathLike):
        with opened(source, max_pixels, channel_axis) as decoder:
            yield decoder
    elif isinstance(source, bytes | bytearray) or hasattr(source, "read"):
        yield open_decoder(_in_memory(source), max_pixels, channel_axis)
    else:
        stream = isinstance(source, Image.Image) and _unread_stream(source)
        yield open_decoder(stream, max_pixels, channel_axis) if stream else None


def decode(decoder: Decoder, frame: int, source: Any, max_pixels: int | None) -> Raster:
    """One whole frame, upright, and with its place on the map."""
    check_size(*decoder.sizes[frame], max_pixels)
    raster = decoder.decode(frame)
    beside = sidecars(source) if isinstance(source, str | os.PathLike) else {}
    if decoder.gdal_driver and (beside or decoder.has_gis_data):
        from segmenter.reading.gis import with_gis_data

        raster = with_gis_data(raster, decoder, beside)
    return plain(raster)


def plain(raster: Raster) -> Raster:
    return upright(replace(raster, samples=_plain_dtype(raster.samples)))


def read_raster(
    source: Any,
    *,
    frame: int | None = None,
    channel_axis: int | None = None,
    max_pixels: int | None = None,
    one_fits_all: bool = False,
) -> Raster:
    """Decode one frame. With `one_fits_all`, a single image stands for any frame."""
    if frame is not None and not (_is_whole(frame) and frame >= 0):
        raise OptionError(f"frame must be a whole number >= 0, not {frame!r}")
    if channel_axis is not None and not _is_whole(channel_axis):
        raise OptionError(f"channel_axis must be a whole number, not {channel_axis!r}")

    def wanted(count: int) -> int | None:
        return None if one_fits_all and count == 1 else frame

    with decoder_for(source, max_pixels, channel_axis) as decoder:
        if decoder:
            count = len(decoder.sizes)
            return decode(decoder, choose_frame(wanted(count), count), source, max_pixels)
    if not isinstance(source, Image.Image):
        frames = as_frames(source, channel_axis, frame)
        raster = array_raster(frames, wanted(len(frames)), max_pixels)
        is_guess = channel_axis is None and np.ndim(source) == 3
        return plain(
            replace(raster, may_be_slices=is_guess and frames.shape[3] > MOST_PLAIN_CHANNELS)
        )
    check_size(source.width, source.height, max_pixels)
    # An image that its owner has moved to a later frame means that frame.
    count, current = pillow_frames(source), source.tell()
    if count == 1 or (frame is None and current > 0):
        choose_frame(wanted(1), 1)
        return plain(pillow_raster(source))
    source.seek(choose_frame(frame, count))
    raster = pillow_raster(source)
    source.seek(current)
    return plain(raster)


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
