"""Which image of a run each entry of `--boxes` is about."""

import logging
import os
import posixpath
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from segmenter.batch.sources import Source
from segmenter.errors import SegmenterError
from segmenter.options import DEFAULT_CLASS, PathName
from segmenter.reading.boxes import Entry, list_boxes, understanding
from segmenter.reading.extensions import IMAGE_EXTENSIONS

log = logging.getLogger("segmenter")

# A data set keeps its images and their boxes in folders that mirror each other.
_LIKE_IMAGES = "labels", "annotations", "jpegimages"

Closeness = tuple[int, bool, bool, bool]


class BoxFiles:
    def __init__(
        self, path: PathName, names_file: PathName | None, sources: Sequence[Source]
    ) -> None:
        self._entries = list_boxes(Path(path), None if names_file is None else Path(names_file))
        self._matches = _matched(self._entries, sources)
        if len(sources) == 1 and [entry.file for entry in self._entries] == [Path(path)]:
            is_coco = posixpath.splitext(self._entries[0].name)[1].lower() in IMAGE_EXTENSIONS
            if not is_coco and not self._entries[0].is_number:
                self._matches = {sources[0].key: self._entries}  # the two were named together
        self._check(path, sources)

    def paths(self) -> set[str]:
        return {str(entry.file) for entry in self._entries}

    def of(self, source: Source, width: int, height: int) -> tuple[dict[str, Any], Sequence[str]]:
        """The image's `boxes` and `classes`, and all the classes in the order of their numbers."""
        entry, *others = self._matches.get(source.key) or [None]
        if entry is None:
            return {"boxes": [], "classes": []}, ()
        if others:
            first, second = (f"{e.name!r} in {e.file}" for e in (entry, others[0] or entry))
            raise SegmenterError(
                f"{first} and {second} both match its name"
                if others[0]
                else f"{first} matches another image's name as well"
            )
        with understanding(entry.file):
            boxes = entry.read()
            corners = boxes.in_pixels(width, height)
        classes = [name or DEFAULT_CLASS for name in boxes.classes]
        return {"boxes": corners, "classes": classes}, [
            n or DEFAULT_CLASS for n in boxes.vocabulary
        ]

    def _check(self, path: PathName, sources: Sequence[Source]) -> None:
        """Images with no entry beside entries with no image suggest that their names differ."""
        lacking = [source for source in sources if source.key not in self._matches]
        if not lacking:
            return
        if not self._entries and Path(path).is_dir():
            raise SegmenterError(f"{path}: holds no YOLO .txt, VOC .xml or LabelMe .json files")
        # A run may take only some of a folder's images.
        matches = self._matches | _matched(self._entries, _beside(lacking[0]))
        used = {id(entry) for entries in matches.values() for entry in entries}
        if not (spare := [entry for entry in self._entries if id(entry) not in used]):
            return
        cause = (
            f"{path} names no {lacking[0].relative}, but {spare[0].name!r}, which is no image here"
        )
        if not matches:
            raise SegmenterError(
                f"the boxes' names match no image: {cause}{_advice(spare[0], path)}"
            )
        log.warning("%d of the images have no boxes: %s", len(lacking), cause)


def _advice(entry: Entry, path: PathName) -> str:
    if entry.is_number:
        return "; give the COCO file that lists the images as --names-file"
    is_in_folder = entry.file != Path(path) and entry.file.suffix == ".json"
    return "; if that is a COCO file, give it in place of its folder" * is_in_folder


def _beside(source: Source) -> list[Source]:
    folder = Path(source.path).parent
    files = [file for file in folder.glob("*") if file.suffix.lower() in IMAGE_EXTENSIONS]
    return [Source(str(file), f"beside/{file.name}", file.name) for file in files]


def _matched(entries: Iterable[Entry], sources: Sequence[Source]) -> dict[str, list[Any]]:
    """By each source's key, the entries that suit it best; then None if one suits another too."""
    by_stem: dict[str, list[Source]] = {}
    for source in sources:
        by_stem.setdefault(_key(source.relative), []).append(source)
    offers: dict[str, list[tuple[Closeness, list[Any]]]] = {}
    for entry in entries:
        fits = {s.key: fit for s in by_stem.get(_key(entry.name), ()) if (fit := _fit(entry, s))}
        best = max(fits.values(), default=None)
        chosen = [key for key, fit in fits.items() if fit == best]
        for key in chosen:
            offers.setdefault(key, []).append((fits[key], [entry] + [None] * (len(chosen) > 1)))
    return {
        key: [e for fit, offer in own if fit == max(f for f, _ in own) for e in offer]
        for key, own in offers.items()
    }


def _fit(entry: Entry, source: Source) -> Closeness | None:
    """None where their folders or names disagree. Case and the extension only break ties."""
    named, relative = _parts(entry.name), _parts(source.relative)
    if entry.is_number:
        return 1, len(relative) == 1, False, False
    full = _parts(os.path.abspath(source.path))  # noqa: PTH100 (links keep their own names)
    shared = sum(takewhile(bool, map(eq, reversed(named), reversed(full))))
    if shared < min(len(named), len(relative)):
        return None
    ours, theirs = (posixpath.basename(_plain(name)) for name in (source.relative, entry.name))
    return shared, named == relative, ours == theirs, _stem(ours) == _stem(theirs)


def _key(name: str) -> str:
    stem = _parts(name)[-1]
    return stem.lstrip("0") if stem.isdigit() else stem


def _parts(name: str) -> list[str]:
    *folders, stem = posixpath.normpath(_stem(_plain(name))).casefold().split("/")
    return [*("images" if folder in _LIKE_IMAGES else folder for folder in folders), stem]


def _plain(name: str) -> str:
    """The same for a path from Windows, and for the decomposed letters of macOS."""
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _stem(name: str) -> str:
    stem, extension = posixpath.splitext(name)
    return stem if extension.lower() in IMAGE_EXTENSIONS else name
