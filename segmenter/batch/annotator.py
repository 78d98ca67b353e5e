"""What an image's annotations say besides its segments: its class, and where the image is."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import Any

from segmenter.batch.classes import category_of, folder_classes, has_classes
from segmenter.batch.folder import OutputFolder
from segmenter.batch.manifest import Record
from segmenter.export import KINDS


class Annotator:
    def __init__(self, folder: OutputFolder, kinds: list[str], category: str | None) -> None:
        self._category, self._numbers = category, any(KINDS[kind].combined_name for kind in kinds)
        self._classes = folder_classes(folder) if self._numbers or has_classes(folder) else []

    def notes(
        self,
        name: str,
        key: str | None,
        kinds: list[str],
        known: Record | None,
        own: Sequence[str] = (),
    ) -> dict[str, Any]:
        """The fields of `Target`. `key` is None where no file shows the image.

        `own` are the classes of a result that already has them.
        """
        category = own[0] if own else self._category or category_of(known, self._classes)
        if self._numbers:
            self._classes = list(dict.fromkeys([*self._classes, category, *own]))
        notes = {
            "category": category,
            "classes": self._classes,
            "is_annotated": _needs_image([*kinds, *(known.outputs if known else ())]),
        }
        if key is None or "image" in kinds:
            return notes
        mirrored = posixpath.join(posixpath.dirname(name), posixpath.basename(key))
        return notes | {"source_name": mirrored, "source_path": key}


def with_image(kinds: list[str]) -> list[str]:
    """A frame or an array has no file of its own, so its annotations need the `image` output."""
    return [*kinds, "image"] if "image" not in kinds and _needs_image(kinds) else kinds


def _needs_image(kinds: Iterable[str]) -> bool:
    return any(kind in KINDS and KINDS[kind].needs_image for kind in kinds)
