"""What a run is asked to do, checked before any file is touched."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from operator import index
from pathlib import Path
from typing import Any, Self

from segmenter.errors import OptionError
from segmenter.export import KINDS
from segmenter.options import (
    CutOptions,
    GraphOptions,
    Options,
    PathName,
    PieceOptions,
    ReadOptions,
    option,
    split_options,
)

DEFAULT_OUTPUT = "segmented"
DEFAULT_KINDS = {"segment": ("labels", "overlay"), "cutout": ("mask", "cutout")}

# These decide whether and where an image is processed, not how it comes out.
_NOT_SETTINGS = ("max_pixels", "device", "frame")


@dataclass(frozen=True)
class InputOptions(Options):
    mask: PathName | None = option(
        None, "Leave out pixels that are 0 here: a file, or a folder of masks matched by name."
    )
    marks: PathName | None = option(
        None, "Strokes that the result obeys: a file, or a folder of them matched by name."
    )
    include: Sequence[str] = option((), "Take only matching files, such as '*.jpg'. Repeatable.")
    exclude: Sequence[str] = option((), "Skip matching files and subfolders. Repeatable.")


@dataclass(frozen=True)
class OutputOptions(Options):
    save: Sequence[str] | None = option(None, "Kinds of output, with commas between.")
    category: str | None = option(
        None, "The class name in annotations. Default: the image's earlier one, or 'object'."
    )
    overwrite: bool = option(
        False, "Redo every image without its earlier hints, and replace edited and foreign files."
    )
    report: bool = option(True, "Write report.html and its thumbnails, for several images.")


@dataclass(frozen=True)
class WorkerOptions(Options):
    jobs: int | None = option(None, "Images worked on at once. Default: all cores.", least=1)
    scheduler: str | None = option(None, "Address of a Dask scheduler to run on.")


@dataclass(frozen=True)
class BoxOptions(Options):
    box: Sequence[int] | None = option(None, "X0,Y0,X1,Y1 in pixels: the object lies inside.")

    def __post_init__(self) -> None:
        if self.box is None:
            return
        box: list[Any] = list(self.box) if isinstance(self.box, Iterable) else []
        numeric = len(box) == 4 and all(isinstance(value, Real) for value in box)
        if not (numeric and box[0] < box[2] and box[1] < box[3]):
            raise OptionError(f"box must be X0,Y0,X1,Y1 with X0 < X1 and Y0 < Y1, not {self.box}")


RUN_GROUPS = (InputOptions, OutputOptions, WorkerOptions)
PIPELINE_GROUPS: dict[str, tuple[type[Options], ...]] = {
    "segment": (CutOptions, GraphOptions, PieceOptions, ReadOptions),
    "cutout": (BoxOptions, GraphOptions, PieceOptions, ReadOptions),
}


@dataclass(frozen=True)
class Request:
    command: str
    """The pipeline's function: "segment" or "cutout"."""
    options: dict[str, Any]
    """Its keyword arguments, as plain JSON values."""
    kinds: list[str]
    inputs: InputOptions
    outputs: OutputOptions
    workers: WorkerOptions

    @classmethod
    def of(cls, command: str, options: Mapping[str, Any]) -> Self:
        groups = split_options(options, *RUN_GROUPS, *PIPELINE_GROUPS[command])
        inputs, outputs, workers, *pipeline = groups
        plain = {name: _plain(value) for group in pipeline for name, value in asdict(group).items()}
        kinds = parse_kinds(DEFAULT_KINDS[command] if outputs.save is None else outputs.save)
        return cls(command, plain, kinds, inputs, outputs, workers)

    @property
    def settings(self) -> dict[str, Any]:
        """Everything, files apart, whose change makes a result stale."""
        idle = _NOT_SETTINGS if self.options["weights"] == "deep" else (*_NOT_SETTINGS, "backbone")
        deciding = {name: value for name, value in self.options.items() if name not in idle}
        if deciding["channel_axis"] is None:  # as in the records of release 0.1.0
            del deciding["channel_axis"]
        return {"command": self.command, **deciding}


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


def _plain(value: Any) -> Any:
    """Tuples, paths and numpy values in the form in which they come back from the manifest."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Real):
        return index(value) if isinstance(value, Integral) else float(value)
    return value.tolist() if hasattr(value, "tolist") else [_plain(part) for part in value]
