"""What a run is asked to do, checked before any file is touched."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict

from segmenter.errors import OptionError
from segmenter.export import KINDS, check_for_volumes
from segmenter.finishing import recorded
from segmenter.jobs import Job
from segmenter.options import (
    Option,
    PathName,
    PrepareOptions,
    box_list,
    check_beside_boxes,
    declared,
    only,
    settled,
)
from segmenter.weights import WEIGHTINGS, Weighting, weighting_of

if TYPE_CHECKING:
    from segmenter.jobs.classify.classifier import Classifier

DEFAULT_OUTPUT = "segmented"

# These decide whether and where an image is processed, not how it comes out.
_NOT_SETTINGS = {"max_pixels", "device", "frame"}
_SAVED_OF_BOXES = "labels", "overlay", "coco"  # besides the usual, which lose objects and names


class PatternOptions(TypedDict, total=False):
    include: Annotated[
        Sequence[str], Option((), "Take only matching files, such as '*.jpg'. Repeatable.")
    ]
    exclude: Annotated[Sequence[str], Option((), "Skip matching files and subfolders. Repeatable.")]


class InputOptions(PatternOptions, total=False):
    mask: Annotated[
        PathName | None,
        Option(
            None, "Leave out pixels that are 0 here: a file, or a folder of masks matched by name."
        ),
    ]


class SaveOptions(TypedDict, total=False):
    category: Annotated[
        str | None,
        Option(
            None, "The class name in annotations. Default: the image's earlier one, or 'object'."
        ),
    ]
    exact_polygons: Annotated[
        bool,
        Option(False, "Follow every pixel in yolo and labelme, which are otherwise simplified."),
    ]
    overwrite: Annotated[
        bool,
        Option(
            False,
            "Redo every image without its earlier hints or the editor's corrections, and replace "
            "edited and foreign files.",
        ),
    ]


class OutputOptions(SaveOptions, total=False):
    save: Annotated[Sequence[str] | None, Option(None, "Kinds of output, with commas between.")]
    report: Annotated[
        bool, Option(True, "Write report.html and its thumbnails, for several images.")
    ]


class WorkerOptions(TypedDict, total=False):
    jobs: Annotated[
        int | None,
        Option(
            None, "Images, or a large one's tiles, worked on at once. Default: all cores.", least=1
        ),
    ]
    scheduler: Annotated[str | None, Option(None, "Address of a Dask scheduler to run on.")]


class RunOptions(InputOptions, OutputOptions, WorkerOptions, total=False):
    pass


@dataclass(frozen=True)
class Request:
    job: Job
    options: dict[str, Any]
    """The keyword arguments of its function, as plain JSON values."""
    weighting: Weighting | None
    """None for a job with no graph."""
    kinds: list[str]
    run: RunOptions
    files: dict[str, Any]
    """The paths that were given for the job's own files."""
    finish: dict[str, str]
    classifier: "Classifier | None" = None

    @classmethod
    def of(cls, job: Job, given: Mapping[str, Any], needs_classifier: bool = True) -> Self:
        """The editor shows images for `classify` before there is a classifier."""
        options: dict[str, Any] = settled(given, job.options, job.files, job.finish, RunOptions)
        run = only(options, RunOptions)
        weighting = weighting_of(only(options, PrepareOptions)) if "weights" in options else None
        files = {n: path for n in declared(job.files) if (path := options.pop(n)) is not None}
        is_needed = needs_classifier and job.name == "classify"
        if classifier := _classifier(files, options, is_needed):
            weighting = WEIGHTINGS[classifier.sight.weights]
        saves = (*job.saves, *_SAVED_OF_BOXES) if "boxes" in files else job.saves
        _check_boxes(files, options)
        if not isinstance(files.get("boxes", ""), str | os.PathLike):
            options["boxes"] = box_list(files.pop("boxes"))
        kinds = parse_kinds(saves if run["save"] is None else run["save"])
        if options.get("volume"):
            check_for_volumes(kinds)
        finish = finish_of({name: options.pop(name) for name in declared(job.finish)}, kinds)
        plain = {name: _plain(value) for name, value in options.items() if name not in run}
        return cls(job, plain, weighting, kinds, run, files, finish, classifier)

    @property
    def bytes_per_pixel(self) -> float:
        if not self.classifier:
            return self.job.bytes_per_pixel
        chances = 8 * len(self.classifier.names) * self.classifier.sight.scale**2
        return self.job.bytes_per_pixel + chances

    def arguments(
        self, settings: Mapping[str, Any], files: Mapping[str, str], frame: int | None
    ) -> dict[str, Any]:
        """Of the job's function, for one image. Paths are absolute: a worker may start anywhere."""
        arguments: dict[str, Any] = {role: Path(path).absolute() for role, path in files.items()}
        if self.classifier:
            arguments["classifier"] = self.classifier
        taken = {*self.options, *self.job.hints}
        own = {name: value for name, value in settings.items() if name in taken}
        return {**arguments, **self.options, **own, "frame": frame}

    @property
    def settings(self) -> dict[str, Any]:
        """Everything, files apart, whose change makes a result stale."""
        of_others = {name for each in WEIGHTINGS.values() for name in each.reads}
        idle = _NOT_SETTINGS | (of_others - set(self.weighting.reads if self.weighting else ()))
        if not self.options.get("volume"):
            idle.add("volume")  # as in the records of earlier releases
        deciding = {name: value for name, value in self.options.items() if name not in idle}
        if self.classifier:
            deciding |= _identity(self.classifier, self.options.get("of"))
        return {"command": self.job.name, **deciding}


def _classifier(
    files: dict[str, Any], options: dict[str, Any], is_needed: bool
) -> "Classifier | None":
    """Read once, so that teaching again in the middle of a run changes nothing."""
    source = files.pop("classifier", None)
    if source is None and not is_needed and not options.get("of"):
        return None
    from segmenter.jobs.classify.classifier import as_classifier

    classifier = as_classifier(source)
    if options["category"]:
        raise OptionError("a classifier has its own names for the classes; leave out category")
    if "of" in options:
        classifier.place_of(options["of"])
    return classifier.bare()


def _identity(classifier: "Classifier", counted: str | None) -> dict[str, Any]:
    colors = [f"#{bytes(color).hex()}" for color in classifier.colors]
    classes = (
        {"classes": [counted]} if counted else {"classes": [*classifier.names], "colors": colors}
    )
    return {"classifier": classifier.digest(), **classes}


def _check_boxes(files: dict[str, Any], options: dict[str, Any]) -> None:
    is_file = isinstance(files.get("boxes"), str | os.PathLike)
    if "boxes" in files:
        check_beside_boxes({**options, "start": files.get("start")})
    if "names_file" in files and not is_file:
        raise OptionError("names_file names the classes of a file of boxes; give that too")
    if is_file and options["classes"] is not None:
        raise OptionError("a file of boxes has its own classes; use category or names_file")


def listed(values: Any) -> list[Any]:
    """Let one string or path stand for a list of one."""
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def as_path(value: Any, role: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise OptionError(f"{role} must be a path, not {type(value).__name__}")
    return Path(value)


def parse_kinds(kinds: Sequence[str]) -> list[str]:
    """Take "labels,coco", ["labels", "coco"], or a mixture."""
    names = [name.strip() for text in listed(kinds) for name in str(text).split(",")]
    for name in names or [""]:
        if name not in KINDS:
            raise OptionError(f"unknown output kind {name!r}; the kinds are {', '.join(KINDS)}")
    return list(dict.fromkeys(names))


def finish_of(options: Mapping[str, Any], kinds: list[str]) -> dict[str, str]:
    if (finish := recorded(options)) and "cutout" not in kinds:
        raise OptionError(f"{next(iter(finish))} is for the cutout output; save that kind too")
    return finish


def _plain(value: Any) -> Any:
    """Tuples, paths and numpy values in the form in which they come back from the manifest."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Real):
        return index(value) if isinstance(value, Integral) else float(value)
    return value.tolist() if hasattr(value, "tolist") else [_plain(part) for part in value]
