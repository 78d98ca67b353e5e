"""Telling whether a file has changed."""

import hashlib
import os
import stat
from functools import lru_cache
from pathlib import Path

from segmenter.options import PathName


def stamp(path: PathName) -> dict[str, int] | None:
    """What tells that a file has changed, without reading it."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a third of the cost, for every image)
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):  # a Zarr image
        parts = [found for part in _files_in(Path(path)) if (found := stamp(part))]
        newest = max((part["mtime_ns"] for part in parts), default=0)
        return {"size": sum(part["size"] for part in parts), "mtime_ns": newest}
    return {"size": status.st_size, "mtime_ns": status.st_mtime_ns}


def digest(path: PathName) -> str:
    """The file's SHA-256, found once for all the frames of a stack."""
    return _digest(os.path.abspath(path), str(stamp(path)))  # noqa: PTH100


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(4)
def _digest(path: str, stamp: str) -> str:
    if not (folder := Path(path)).is_dir():
        return sha256_of(folder)
    parts = [(part.relative_to(folder).parts, sha256_of(part)) for part in _files_in(folder)]
    return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()


def _files_in(folder: Path) -> list[Path]:
    return [Path(above, name) for above, _, names in os.walk(folder) for name in names]
