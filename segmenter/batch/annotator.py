"""What an image's annotations say besides its segments: its class, and where the image is."""

import logging
import posixpath
from collections.abc import Iterable, Sequence
from typing import Any

from segmenter.batch.classes import category_of, folder_classes, has_classes
from segmenter.batch.folder import OutputFolder
from segmenter.batch.manifest import Record
from segmenter.batch.request import SaveOptions
from segmenter.export import KINDS, Target

log = logging.getLogger("segmenter")


class Annotator:
    def __init__(
        self,
        folder: OutputFolder,
        kinds: list[str],
        options: SaveOptions,
        finish: dict[str, str],
        listed: Sequence[str] = (),
    ) -> None:
        """`listed` are classes that come first in their order, used or not."""
        self._folder, self._options, self._finish, self._listed = folder, options, finish, listed
        self._numbers = _numbers_classes(kinds)
        self._classes = folder_classes(folder) if self._numbers or has_classes(folder) else []

    def number(self, names: Iterable[str], kinds: Iterable[str] = ()) -> None:
        """Give the new ones among them the folder's next numbers, if a kind needs those."""
        if self._numbers or _numbers_classes(kinds):
            known = self._classes or ([] if self._numbers else folder_classes(self._folder))
            self._classes = list(dict.fromkeys([*known, *self._listed, *names]))

    def point_out_other_numbers(self, names: Sequence[str]) -> None:
        if self._numbers and any(a != b for a, b in zip(self._classes, names, strict=False)):
            log.warning(
                "coco, yolo and voc go on from the class numbers of earlier runs; for the "
                "classifier's own numbers, use a new output folder"
            )

    def category(self, known: Record | None) -> str:
        return self._options["category"] or category_of(known, self._classes)

    def notes(
        self,
        name: str,
        key: str | None,
        kinds: list[str],
        known: Record | None,
        own: Sequence[str] | None = None,
    ) -> dict[str, Any]:
        """The fields of `Target`. `key` is None where no file shows the image.

        `own` are the classes of a result that has them from elsewhere.
        """
        if own is None:
            own = [self.category(known)]
        self.number(own, kinds)
        notes = {
            "category": own[0] if own else Target.category,
            "classes": self._classes,
            "is_annotated": _needs_image([*kinds, *(known.outputs if known else ())]),
        }
        if self._options["exact_polygons"]:
            notes["exact_polygons"] = True
        if self._finish:
            notes["finish"] = self._finish
        if key is None or "image" in kinds:
            return notes
        mirrored = posixpath.join(posixpath.dirname(name), posixpath.basename(key))
        return notes | {"source_name": mirrored, "source_path": key}


def with_image(kinds: list[str]) -> list[str]:
    """A frame or an array has no file of its own, so its annotations need the `image` output."""
    return [*kinds, "image"] if "image" not in kinds and _needs_image(kinds) else kinds


def _numbers_classes(kinds: Iterable[str]) -> bool:
    return any(kind in KINDS and KINDS[kind].numbers_classes for kind in kinds)


def _needs_image(kinds: Iterable[str]) -> bool:
    return any(kind in KINDS and KINDS[kind].needs_image for kind in kinds)
