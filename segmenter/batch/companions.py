"""The masks and marks that go with a run's images."""

import logging
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from segmenter.batch.request import InputOptions, as_path
from segmenter.batch.sources import Found, Source, files_in, find_sources, is_folder_of_images
from segmenter.errors import SegmenterError
from segmenter.options import PathName

_PHOTO_ENDINGS = (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif")

log = logging.getLogger("segmenter")


class Companions:
    """Masks, marks or starts: one file for every image, or a folder of files matched by name."""

    def __init__(self, role: str, path: PathName, output: Path) -> None:
        self.role, self.path = role, Path(path)
        self._by_stem: dict[str, list[Source]] | None = None
        self._used: set[str] = set()
        self._lacking: list[str] = []
        if not self.path.exists():
            raise SegmenterError(f"{path}: no such file or folder, given as {role}")
        if is_folder_of_images(self.path):
            self._by_stem = {}
            for file in files_in(self.path, output):
                self._by_stem.setdefault(posixpath.splitext(file.relative)[0], []).append(file)

    def paths(self) -> list[str]:
        if self._by_stem is None:
            return [str(self.path)]
        return [file.path for files in self._by_stem.values() for file in files]

    def match(self, source: Source, name: str) -> str | None:
        """The file for an image, or for the frame of it whose outputs have this name."""
        if self._by_stem is None:
            return str(self.path)
        if file := self._find(source, name):
            self._used.add(file.key)
            return file.path
        if self.role == "mask":  # done without, the image would count what it must not
            stem = posixpath.splitext(source.relative)[0]
            raise SegmenterError(f"no mask named {stem}.* in {self.path}")
        self._lacking.append(source.path)
        return None

    def may_match(self, stem: str) -> bool:
        """Whether any file could be for an image of this name, or for a frame of it."""
        return self._by_stem is None or any(name.startswith(stem) for name in self._by_stem)

    def point_out_strays(self, sources: list[Source]) -> None:
        """Images with no file beside files with no image suggest that their names differ."""
        known = self._used | {source.key for source in sources}
        files = (file for files in (self._by_stem or {}).values() for file in files)
        if self._lacking and (spare := next((f for f in files if f.key not in known), None)):
            log.warning(
                "%s has no %s in %s, and %s matches no image of this run",
                *(self._lacking[0], self.role, self.path, spare.relative),
            )

    def among(self, sources: list[Source]) -> set[str]:
        """The keys of the sources that are in fact the masks or marks of others."""
        by_key, serves = {source.key: source for source in sources}, {}
        for source in sources if self._by_stem else ():
            with suppress(SegmenterError):
                if (file := self._find(source, source.relative)) and file.key in by_key:
                    serves[file.key] = source.key
        # a.jpg and a.png each match the other.
        pairs = [(key, other) for key, other in serves.items() if serves.get(other) == key < other]
        images = {_image_of(by_key[first], by_key[second]).key for first, second in pairs}
        return serves.keys() - images

    def _find(self, source: Source, name: str) -> Source | None:
        stem = posixpath.splitext(source.relative)[0]
        for wanted in (source.relative, name, stem):
            files = [f for f in (self._by_stem or {}).get(wanted, ()) if f.key != source.key]
            files = [file for file in files if file.relative == source.relative] or files
            if len(files) > 1:
                raise SegmenterError(f"{files[0].path} and {files[1].path} both match its name")
            if files:
                return files[0]
        return None


def find_images(
    inputs: Sequence[PathName],
    output: Path,
    companions: Sequence[Companions],
    options: InputOptions,
) -> Found:
    """The inputs' images, less those that are the masks or marks of others."""
    paths = [as_path(path, "an input") for path in inputs]
    found = find_sources(paths, output, [each.path for each in companions], options)
    for each in companions:
        found.skip(each.among(found.sources))
    if not found:
        places = ", ".join(map(str, inputs)) or "an empty list of inputs"
        raise SegmenterError(f"no images in {places} ({found.skipped} files skipped)")
    return found


def _image_of(*pair: Source) -> Source:
    """The companion is the one that is mostly flat, and failing that the likelier by its format."""
    companion, image = sorted(pair, key=_photo_likeness)
    return image if _is_flat(companion) or not _is_flat(image) else companion


def _photo_likeness(source: Source) -> tuple[bool, bool]:
    return source.path.lower().endswith(_PHOTO_ENDINGS), not source.path.lower().endswith(".png")


def _is_flat(source: Source) -> bool:
    from segmenter.reading import read_image

    try:
        rows = read_image(source.path, frame=0).pixels[::8]
    except SegmenterError:  # it will be reported when its turn comes
        return False
    return bool((rows[:, 1:] == rows[:, :-1]).all(axis=2).sum() > 0.8 * rows[:, 1:, 0].size)
