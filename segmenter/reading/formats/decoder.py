"""What every format's decoder does."""

import os
from abc import ABC, abstractmethod
from typing import IO

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.options import MAX_PIXELS
from segmenter.reading.raster import Raster, check_size

TRUNCATED = "the file is truncated"
DAMAGED = "the file is damaged or truncated: part of its data is missing"


def along_depth(shape: list[int], axes: str) -> np.ndarray:
    """(volumes, slices): frames' numbers. With no Z, the last axis that counts frames is depth."""
    counting = [place for place, length in enumerate(shape) if length > 1] or [0]
    depth = next((place for place in counting if axes[place] == "Z"), counting[-1])
    numbers = np.arange(np.prod(shape)).reshape(shape)
    return np.moveaxis(numbers, depth, -1).reshape(-1, shape[depth])


class Decoder(ABC):
    """An open file whose header has been read. Nothing image-sized is allocated until `decode`."""

    gdal_driver: str | None = None
    """What GDAL calls the format, if it can be georeferenced."""
    has_gis_data = False
    """Whether the file itself holds a place on the map, or a mask that only GDAL reads."""
    most_pixels = MAX_PIXELS
    """By default, for a format's best case."""
    is_reusable = True
    """Whether it may go on to other frames, with a memory that does not grow."""

    def __init__(self, file: IO[bytes], max_pixels: int | None, channel_axis: int | None) -> None:
        self.file = file
        self.max_pixels = max_pixels or self.most_pixels
        self.channel_axis = channel_axis
        self.length = file.seek(0, os.SEEK_END)
        file.seek(0)
        self.sizes = self.read_header()
        for width, height in set(self.sizes):
            check_size(width, height, self.max_pixels)

    @abstractmethod
    def read_header(self) -> list[tuple[int, int]]:
        """The upright width and height of each frame."""

    @abstractmethod
    def decode(self, frame: int) -> Raster: ...

    def has_windows(self, frame: int) -> bool:
        """Whether a part of the frame can be decoded without the rest."""
        return False

    def decode_window(self, frame: int, window: np.ndarray) -> Raster:
        """Within [[top, left], [bottom, right]], where the frame `has_windows`."""
        raise NotImplementedError

    def volumes(self) -> list[list[int]]:
        """The frames that are each one's slices. There is a volume for each point in time."""
        return [list(range(len(self.sizes)))]

    def axes_of(self, frame: int) -> str:
        """tifffile's letters, with Q for each axis that the file does not name."""
        return ""

    def slice_spacing(self, frame: int) -> tuple[float, str] | None:
        """With its unit."""
        return None

    def require(self, end: int) -> None:
        """Refuse a file that stops before this offset."""
        if end > self.length:
            raise SegmenterError(TRUNCATED)

    def require_written(self, start: int, count: int, pixels: int) -> None:
        """Refuse compressed data that ends in zeros, as a copy that broke off leaves it.

        A blank area can also compress to zeros, but to few for its pixels.
        """
        tail = max(64, count // 4, pixels // 2000)
        if tail < count and not self.read(start + count - tail, tail).strip(b"\0"):
            raise SegmenterError(DAMAGED)

    def read(self, start: int = 0, count: int | None = None) -> bytes:
        """So many bytes, or all the rest."""
        count = self.length - start if count is None else count
        self.require(start + count)
        self.file.seek(start)
        return self.file.read(count)
