"""What an output kind is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from segmenter.options import DEFAULT_CLASS

if TYPE_CHECKING:
    from segmenter.result import Segmentation

Files = Iterable[tuple[str, bytes]]
"""Paths relative to the output folder, with their contents. Take them one at a time."""
Parts = Iterable[tuple[str, bytes]]
"""Each image's class, with the contents of its file."""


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
    combined_name: str | None = None
    """The path of one more file, which `combine` makes for the whole output folder."""

    def files(self, result: "Segmentation", target: Target) -> Files:
        """Encode one result, with no disk access. There may be any number of files."""
        return self._module().files(result, target)

    def serves(self, made_for: Target, wanted: Target) -> bool:
        """Whether an output that was made for one target is right for another."""
        if made_for.is_annotated is None:
            wanted = replace(wanted, is_annotated=None)
        return all(getattr(made_for, name) == getattr(wanted, name) for name in self.reads)

    @property
    def combine(self) -> Callable[[Parts, Sequence[str]], Iterable[bytes]] | None:
        """Streams `combined_name` from every image's part, and the folder's classes."""
        return self._module().combine if self.combined_name else None

    def _module(self) -> ModuleType:
        return import_module(f"segmenter.export.{self.name}")
