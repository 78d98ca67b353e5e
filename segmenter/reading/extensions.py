"""Which files in a folder are taken for images. Decoding goes by content, not by these."""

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
    """Whether a folder is one image. The fields of a plate are known by their metadata alone."""
    path = Path(folder)
    return path.suffix.lower() == ".zarr" or any((path / name).is_file() for name in _ZARR_MARKS)
