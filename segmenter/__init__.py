"""Image segmentation: `segment`, `cutout`, `count`, `prepare`, and the same for folders."""

from importlib import import_module
from typing import TYPE_CHECKING

from segmenter.errors import OptionError, SegmenterError

__all__ = [
    "CountFolderOptions",
    "CountOptions",
    "CutoutFolderOptions",
    "CutoutOptions",
    "ImageSource",
    "Item",
    "ObjectOptions",
    "OptionError",
    "Picture",
    "PrepareOptions",
    "Prepared",
    "Region",
    "RegionOptions",
    "SegmentFolderOptions",
    "SegmentOptions",
    "Segmentation",
    "SegmenterError",
    "count",
    "count_folder",
    "cutout",
    "cutout_folder",
    "prepare",
    "save",
    "segment",
    "segment_folder",
    "spectral",
]

_HOMES = {
    "batch.api": (
        "CountFolderOptions",
        "CutoutFolderOptions",
        "SegmentFolderOptions",
        "count_folder",
        "cutout_folder",
        "save",
        "segment_folder",
    ),
    "batch.run": ("Item",),
    "image": ("Picture",),
    "jobs": ("CountOptions", "CutoutOptions", "ObjectOptions", "RegionOptions", "SegmentOptions"),
    "jobs.count": ("count",),
    "jobs.cutout": ("cutout",),
    "jobs.segment": ("segment",),
    "labels.measures": ("Region",),
    "options": ("PrepareOptions",),
    "prepared": ("Prepared", "prepare"),
    "reading": ("ImageSource",),
    "result": ("Segmentation",),
}

if TYPE_CHECKING:
    from segmenter import spectral
    from segmenter.batch.api import (
        CountFolderOptions,
        CutoutFolderOptions,
        SegmentFolderOptions,
        count_folder,
        cutout_folder,
        save,
        segment_folder,
    )
    from segmenter.batch.run import Item
    from segmenter.image import Picture
    from segmenter.jobs import (
        CountOptions,
        CutoutOptions,
        ObjectOptions,
        RegionOptions,
        SegmentOptions,
    )
    from segmenter.jobs.count import count
    from segmenter.jobs.cutout import cutout
    from segmenter.jobs.segment import segment
    from segmenter.labels.measures import Region
    from segmenter.options import PrepareOptions
    from segmenter.prepared import Prepared, prepare
    from segmenter.reading import ImageSource
    from segmenter.result import Segmentation
else:  # hidden from type checkers, which would let any misspelt name pass

    def __getattr__(name: str) -> object:
        # Names load on first use, so that `--help` does not wait for numpy and numba.
        if name == "spectral":
            return import_module("segmenter.spectral")
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"segmenter.{module}"), name)
        raise AttributeError(f"module 'segmenter' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
