"""What an output kind is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType
from typing import IO, TYPE_CHECKING, Any

from segmenter.options import DEFAULT_CLASS

if TYPE_CHECKING:
    from segmenter.result import Segmentation

Contents = bytes | Callable[[IO[bytes]], None]
"""Or what writes them, where they are too large to hold."""
Files = Iterable[tuple[str, Contents]]
"""Paths relative to the output folder, with their contents. Take them one at a time."""
Parts = Iterable[tuple[str, bytes]]
"""Each image's class, with the contents of its file. They can be read more than once."""


@dataclass(frozen=True)
class Target:
    """How the outputs of one image are named. Paths use forward slashes."""

    stem: str
    """The outputs' path within each kind's folder, less the extension: "trip/a"."""
    category: str = DEFAULT_CLASS
    """The class that a run gives this image. Kinds take each segment's from the result."""
    classes: Sequence[str] = ()
    """The output folder's classes, in the order of their numbers."""
    is_annotated: bool | None = None
    """Whether annotations refer to the `image` output. None in the records of release 0.1.0."""
    source_name: str | None = None
    """The source's path within the input folder: "trip/a.jpg".

    None where annotations should refer to the `image` output instead: when that kind is saved too,
    and for arrays and frames of a stack, which have no file of their own.
    """
    source_path: str | None = None
    """The same file, absolute or relative to the output folder: "../photos/trip/a.jpg"."""
    exact_polygons: bool = False
    finish: Mapping[str, Any] = field(default_factory=dict)
    """The cut-out's background, crop, size and format, where they are not the defaults."""
    image: str | None = None
    """The image as a person knows it, whatever annotations refer to: "trip/a.jpg"."""
    frame: int | None = None

    @property
    def class_number(self) -> int:
        return self.class_numbers().get(self.category, 0)

    def class_numbers(self) -> dict[str, int]:
        """From 0."""
        return {name: number for number, name in enumerate(self.classes or [self.category])}


@dataclass(frozen=True)
class Kind:
    """An output kind, written by the module of the same name."""

    name: str
    reads: tuple[str, ...] = ()
    """What the output takes from its `Target` besides `stem`, and so changes with."""
    is_annotation: bool = False
    """Whether it says what an image shows, and so must go when that image is replaced."""
    needs_image: bool = False
    """Whether its readers load the image too, so that a frame or an array needs that output."""
    for_slides: bool = False
    """Whether it is made without holding a slide in memory."""
    for_volumes: bool = False
    combined: Mapping[str, str] = field(default_factory=dict)
    """The paths of files for the whole output folder, with the functions that make them."""

    @property
    def numbers_classes(self) -> bool:
        """A data set of images lists its classes in a file for the whole folder."""
        return self.needs_image and bool(self.combined)

    def files(self, result: "Segmentation", target: Target) -> Files:
        """Encode one result, with no disk access. There may be any number of files."""
        return self._module().files(result, target)

    def serves(self, made_for: Target, wanted: Target) -> bool:
        """Whether an output that was made for one target is right for another."""
        if made_for.is_annotated is None:
            wanted = replace(wanted, is_annotated=None)
        return all(getattr(made_for, name) == getattr(wanted, name) for name in self.reads)

    def combine(self, path: str, parts: Parts, classes: Sequence[str]) -> Iterable[bytes]:
        """Stream one of `combined` from every image's part, and the folder's classes."""
        return getattr(self._module(), self.combined[path])(parts, classes)

    def _module(self) -> ModuleType:
        return import_module(f"segmenter.export.{self.name}")
