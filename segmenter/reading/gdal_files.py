"""Opening an image in GDAL, through the file that its decoder has open."""

import io
import posixpath
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import rasterio
from rasterio.abc import FileContainer

from segmenter.errors import SegmenterError
from segmenter.reading.formats.decoder import Decoder


@contextmanager
def open_dataset(decoder: Decoder, sidecars: dict[str, str]) -> Iterator[Any]:
    files = _Files(decoder, sidecars)
    # The environment turns GDAL's remarks into log records.
    with (
        rasterio.Env(),
        rasterio.open(files.image, "r", decoder.gdal_driver, opener=files) as found,
    ):
        yield found


class _Files(FileContainer):
    """GDAL sees an image and its sidecars and no other files, whatever they are called."""

    def __init__(self, decoder: Decoder, sidecars: dict[str, str]) -> None:
        self.image, self._decoder = f"{uuid.uuid4().hex}/image.img", decoder
        self._beside = {
            f"image.img.{role}": data
            for role, path in sidecars.items()
            if role in ("aux.xml", "msk") and (data := _contents(role, path))
        }

    def open(self, path: str, mode: str = "r", **_: Any) -> IO[bytes]:
        if not self.isfile(path):
            raise FileNotFoundError(path)
        data = self._beside.get(posixpath.basename(path))
        return _Reader(self._decoder) if data is None else io.BytesIO(data)

    def isfile(self, path: str) -> bool:
        return posixpath.basename(path) in self.ls(path)

    def isdir(self, path: str) -> bool:
        return path == posixpath.dirname(self.image)

    def ls(self, path: str) -> list[str]:
        return ["image.img", *self._beside]

    def mtime(self, path: str) -> int:
        return 0

    def size(self, path: str) -> int:
        return self.open(path).seek(0, io.SEEK_END)

    def rm(self, path: str) -> None:
        raise PermissionError(path)


class _Reader(io.BytesIO):
    """The decoder's file with a position of its own, which GDAL may close."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    def seek(self, offset: int, whence: int = 0) -> int:
        return super().seek(offset + (0, self.tell(), self._decoder.length)[whence])

    def read(self, count: int | None = -1) -> bytes:
        self._decoder.file.seek(self.tell())
        data = self._decoder.file.read(-1 if count is None else count)
        self.seek(len(data), io.SEEK_CUR)
        return data


def _contents(role: str, path: str) -> bytes:
    if role != "msk":
        return sidecar_text(path).encode()
    data = Path(path).read_bytes()
    if not data.startswith((b"II", b"MM")):  # GDAL would follow a virtual raster to anywhere
        raise SegmenterError(f"its mask {path} is not a TIFF")
    return data


def sidecar_text(path: str) -> str:
    return Path(path).read_text("utf-8-sig", "replace")
