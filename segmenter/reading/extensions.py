"""Which files in a folder are taken for images. Decoding goes by content, not by these."""

import os
from pathlib import Path

from segmenter.options import PathName

_ZARR_MARKS = "zarr.json", ".zgroup", ".zarray"

IMAGE_EXTENSIONS = frozenset(
    {
        *(".png", ".apng", ".gif", ".bmp", ".dib", ".webp"),
        *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
        *(".tif", ".tiff", ".btf", ".tf2", ".tf8", ".svs", ".qptiff"),
        *(".avif", ".heic", ".heif", ".hif"),
        *(".pbm", ".pgm", ".ppm", ".pnm"),
        *(".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    }
)
"""Lower case, with the dot: compare with `path.suffix.lower()`."""


def is_zarr(folder: PathName) -> bool:
    """Whether a folder is one image."""
    return any(os.path.isfile(Path(folder, name)) for name in _ZARR_MARKS)  # noqa: PTH113 (never raises)
