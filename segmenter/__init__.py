"""Image segmentation: `segment`, `cutout`, `teach`, `classify` and `count`, also for folders."""

from importlib import import_module
from typing import TYPE_CHECKING

from segmenter.errors import OptionError, SegmenterError

__all__ = [
    "Classifier",
    "ClassifyFolderOptions",
    "ClassifyOptions",
    "CountFolderOptions",
    "CountOptions",
    "CutoutFolderOptions",
    "CutoutOptions",
    "EncodeOptions",
    "FinishOptions",
    "ImageSource",
    "Item",
    "ObjectOptions",
    "OptionError",
    "Picture",
    "PrepareOptions",
    "Prepared",
    "Region",
    "RegionOptions",
    "Review",
    "SegmentFolderOptions",
    "SegmentOptions",
    "Segmentation",
    "SegmenterError",
    "Taught",
    "TeachFolderOptions",
    "TeachOptions",
    "classify",
    "classify_folder",
    "count",
    "count_folder",
    "cutout",
    "cutout_folder",
    "drafts",
    "encode",
    "prepare",
    "save",
    "segment",
    "segment_folder",
    "spectral",
    "teach",
    "teach_folder",
]

_HOMES = {
    "batch.api": (
        "ClassifyFolderOptions",
        "CountFolderOptions",
        "CutoutFolderOptions",
        "SegmentFolderOptions",
        "classify_folder",
        "count_folder",
        "cutout_folder",
        "save",
        "segment_folder",
    ),
    "batch.run": ("Item",),
    "batch.teaching": ("TeachFolderOptions", "teach_folder"),
    "export.cutout": ("encode",),
    "finishing": ("EncodeOptions", "FinishOptions"),
    "image": ("Picture",),
    "jobs": (
        "ClassifyOptions",
        "CountOptions",
        "CutoutOptions",
        "ObjectOptions",
        "RegionOptions",
        "SegmentOptions",
        "TeachOptions",
    ),
    "jobs.classify": ("classify",),
    "jobs.classify.classifier": ("Classifier",),
    "jobs.count": ("count",),
    "jobs.cutout": ("cutout",),
    "jobs.segment": ("segment",),
    "jobs.teach": ("Taught", "teach"),
    "jobs.teach.review": ("Review",),
    "labels.measures": ("Region",),
    "options": ("PrepareOptions",),
    "prepared": ("Prepared", "prepare"),
    "reading": ("ImageSource",),
    "result": ("Segmentation",),
}

if TYPE_CHECKING:
    from segmenter import drafts, spectral
    from segmenter.batch.api import (
        ClassifyFolderOptions,
        CountFolderOptions,
        CutoutFolderOptions,
        SegmentFolderOptions,
        classify_folder,
        count_folder,
        cutout_folder,
        save,
        segment_folder,
    )
    from segmenter.batch.run import Item
    from segmenter.batch.teaching import TeachFolderOptions, teach_folder
    from segmenter.export.cutout import encode
    from segmenter.finishing import EncodeOptions, FinishOptions
    from segmenter.image import Picture
    from segmenter.jobs import (
        ClassifyOptions,
        CountOptions,
        CutoutOptions,
        ObjectOptions,
        RegionOptions,
        SegmentOptions,
        TeachOptions,
    )
    from segmenter.jobs.classify import classify
    from segmenter.jobs.classify.classifier import Classifier
    from segmenter.jobs.count import count
    from segmenter.jobs.cutout import cutout
    from segmenter.jobs.segment import segment
    from segmenter.jobs.teach import Taught, teach
    from segmenter.jobs.teach.review import Review
    from segmenter.labels.measures import Region
    from segmenter.options import PrepareOptions
    from segmenter.prepared import Prepared, prepare
    from segmenter.reading import ImageSource
    from segmenter.result import Segmentation
else:  # hidden from type checkers, which would let any misspelt name pass

    def __getattr__(name: str) -> object:
        # Names load on first use, so that `--help` does not wait for numpy and numba.
        if name in ("drafts", "spectral"):
            return import_module(f"segmenter.{name}")
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"segmenter.{module}"), name)
        raise AttributeError(f"module 'segmenter' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
