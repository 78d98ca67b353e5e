"""What an output kind is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segmenter.result import Segmentation

Files = Iterable[tuple[str, bytes]]
"""Paths relative to the output folder, with their contents. Take them one at a time."""


@dataclass(frozen=True)
class Target:
    """How the outputs of one image are named. Paths use forward slashes.

    Only kinds with `annotates` set read anything but `stem`.
    """

    stem: str
    """The outputs' path within each kind's folder, less the extension: "trip/a"."""
    category: str = "object"
    """The name of the one class."""
    source_name: str | None = None
    """The source's path within the input folder: "trip/a.jpg".

    None where annotations should refer to the `image` output instead: when that kind is saved too,
    and for arrays and frames of a stack, which have no file of their own.
    """
    source_path: str | None = None
    """The same file, absolute or relative to the output folder: "../photos/trip/a.jpg"."""


@dataclass(frozen=True)
class Kind:
    """An output kind, written by the module of the same name."""

    name: str
    annotates: bool = False
    """Whether the output names the category and the image, and so changes when they do."""
    needs_image: bool = False
    """Whether its readers load the image too, so that a frame or an array needs that output."""
    combined_name: str | None = None
    """The path of one more file, which `combine` makes for the whole output folder."""

    def files(self, result: "Segmentation", target: Target) -> Files:
        """Encode one result, with no disk access. There may be any number of files."""
        return self._module().files(result, target)

    @property
    def combine(self) -> Callable[[Iterable[bytes], str], Iterable[bytes]] | None:
        """Streams `combined_name` from the contents of every image's `files`, and the category."""
        return self._module().combine if self.combined_name else None

    def _module(self) -> ModuleType:
        return import_module(f"segmenter.export.{self.name}")
