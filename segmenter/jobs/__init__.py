"""The jobs. Each is a module here and a line in `JOBS`. Imports nothing heavy."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, TypedDict, Union

from segmenter.finishing import EncodeOptions
from segmenter.options import (
    BackboneOptions,
    ClassOptions,
    CutOptions,
    DetailOption,
    HintOptions,
    MinAreaOption,
    Option,
    PathName,
    PieceOptions,
    PrepareOptions,
    ReadOptions,
    SolverOptions,
    ThingOptions,
    VolumeOption,
    declared,
)

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier
    from segmenter.result import Segmentation


class RegionOptions(DetailOption, SolverOptions, PieceOptions, total=False):
    """Of `Prepared.segment`, besides k."""


class RegionSettings(CutOptions, RegionOptions, total=False):
    pass


class SegmentOptions(RegionOptions, PrepareOptions, VolumeOption, total=False):
    """Of `segment`, besides k."""


class SegmentSettings(RegionSettings, SegmentOptions, total=False):
    pass


class ObjectOptions(HintOptions, PieceOptions, total=False):
    """Of `Prepared.cutout`."""


class CutoutOptions(ObjectOptions, PrepareOptions, total=False):
    """Of `cutout`."""


class TeachOptions(ClassOptions, BackboneOptions, ReadOptions, total=False):
    """Of `teach`."""


class ClassifyOptions(MinAreaOption, BackboneOptions, ReadOptions, VolumeOption, total=False):
    """Of `classify`."""


class CountOptions(ThingOptions, BackboneOptions, ReadOptions, VolumeOption, total=False):
    """Of `count`."""


class NoOptions(TypedDict):
    pass


class MarksFile(TypedDict, total=False):
    marks: Annotated[
        PathName | None,
        Option(None, "Strokes that the result obeys: a file, or a folder of them matched by name."),
    ]


class ClassifierFile(TypedDict, total=False):
    classifier: Annotated[
        Union[PathName, "Classifier", None], Option(None, "The file of classes that teach wrote.")
    ]


class CutoutFiles(MarksFile, total=False):
    boxes: Annotated[
        PathName | Collection[Collection[float]] | None,
        Option(None, "An object for each box: a COCO file, or a folder of YOLO, VOC or LabelMe."),
    ]
    names_file: Annotated[
        PathName | None,
        Option(None, "Class names for the boxes: a classes.txt, a data.yaml or a COCO file."),
    ]
    start: Annotated[
        PathName | None,
        Option(None, "The mask that marks and points correct: a file, or a folder of them."),
    ]


@dataclass(frozen=True)
class Job:
    name: str
    """Its command's, and its module's and function's here."""
    summary: str
    options: type
    """All that its function takes besides the image, `mask` and `files`."""
    saves: tuple[str, ...]
    """The kinds of output by default."""
    noun: str
    """What it finds."""
    files: type = NoOptions
    """The further files that a run reads for it."""
    finish: type = NoOptions
    """The options that change only its `cutout` output."""
    hints: tuple[str, ...] = ()
    """The options that, like marks, correct one image, and that it keeps in later runs."""
    kept_with_hints: tuple[str, ...] = ()
    """The options that could clash with those, and so are kept too."""
    has_tiles: bool = False
    """Whether it takes slides, and its function `workers` for them."""
    bytes_per_pixel: int = 40
    """Several times the peak for 8-bit RGB, to leave room for deeper images and costly exports."""

    @property
    def function(self) -> Callable[..., "Segmentation"]:
        return resolve_name(f"{__name__}.{self.name}:{self.name}")


JOBS = {
    job.name: job
    for job in (
        Job(
            "segment",
            "Split images into segments.",
            SegmentSettings,
            saves=("labels", "overlay"),
            noun="segment",
            files=MarksFile,
            kept_with_hints=(*declared(CutOptions), "instances"),
        ),
        Job(
            "cutout",
            "Cut the object out of images.",
            CutoutOptions,
            saves=("mask", "cutout"),
            noun="object",
            files=CutoutFiles,
            finish=EncodeOptions,
            hints=("box", "boxes", "points"),
            kept_with_hints=("classes",),
        ),
        Job(
            "classify",
            "Find taught classes in images.",
            ClassifyOptions,
            saves=("labels", "overlay", "table"),
            noun="class",
            files=ClassifierFile,
            has_tiles=True,
            bytes_per_pixel=120,
        ),
        Job(
            "count",
            "Count and measure the things in images.",
            CountOptions,
            saves=("labels", "overlay", "table"),
            noun="thing",
            files=ClassifierFile,
            has_tiles=True,
            bytes_per_pixel=120,  # the smallest things are counted in an enlarged view
        ),
    )
}
