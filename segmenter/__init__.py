"""Spectral image segmentation: `segment`, `cutout`, `prepare`, and the same for folders."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from segmenter.errors import SegmenterError

if TYPE_CHECKING:
    from segmenter import spectral
    from segmenter.batch import cutout_folder, save, segment_folder
    from segmenter.pipeline import Prepared, cutout, prepare, segment
    from segmenter.result import Segmentation

__all__ = [
    "Prepared",
    "Segmentation",
    "SegmenterError",
    "cutout",
    "cutout_folder",
    "prepare",
    "save",
    "segment",
    "segment_folder",
    "spectral",
]

_HOMES = {
    "pipeline": ("Prepared", "cutout", "prepare", "segment"),
    "result": ("Segmentation",),
    "batch": ("cutout_folder", "save", "segment_folder"),
}


def __getattr__(name: str) -> Any:
    # Names load on first use, so that `--help` does not wait for numpy and numba.
    if name == "spectral":
        return import_module("segmenter.spectral")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"segmenter.{module}"), name)
    raise AttributeError(f"module 'segmenter' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
