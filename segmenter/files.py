"""Telling whether a file has changed."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from segmenter.options import PathName


def stamp(path: PathName) -> dict[str, int] | None:
    """What tells that a file has changed, without reading it."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a third of the cost, for every image)
    except OSError:
        return None
    return {"size": status.st_size, "mtime_ns": status.st_mtime_ns}


def digest(path: PathName) -> str:
    """The file's SHA-256, found once for all the frames of a stack."""
    return _digest(os.path.abspath(path), str(stamp(path)))  # noqa: PTH100


@lru_cache(4)
def _digest(path: str, stamp: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
