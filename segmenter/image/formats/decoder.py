"""What every format's decoder does."""

import os
from abc import ABC, abstractmethod
from typing import IO

from segmenter.errors import SegmenterError
from segmenter.image.raster import Raster, check_size

TRUNCATED = "the file is truncated"


class Decoder(ABC):
    """An open file whose header has been read. Nothing image-sized is allocated until `decode`."""

    def __init__(self, file: IO[bytes], max_pixels: int, channel_axis: int | None) -> None:
        self.file = file
        self.max_pixels = max_pixels
        self.channel_axis = channel_axis
        self.length = file.seek(0, os.SEEK_END)
        file.seek(0)
        self.sizes = self.read_header()
        for width, height in set(self.sizes):
            check_size(width, height, max_pixels)

    @abstractmethod
    def read_header(self) -> list[tuple[int, int]]:
        """The upright width and height of each frame."""

    @abstractmethod
    def decode(self, frame: int) -> Raster: ...

    def require(self, end: int) -> None:
        """Refuse a file that stops before this offset."""
        if end > self.length:
            raise SegmenterError(TRUNCATED)

    def read(self, start: int = 0, count: int | None = None) -> bytes:
        """So many bytes, or all the rest."""
        count = self.length - start if count is None else count
        self.require(start + count)
        self.file.seek(start)
        return self.file.read(count)
