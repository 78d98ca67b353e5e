"""Finding a run's images, and telling whether one is still that of a record."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from segmenter.batch.manifest import MANIFEST, Attempt, ForeignManifestError, read_records
from segmenter.batch.request import InputOptions, listed
from segmenter.files import digest, stamp
from segmenter.options import PathName


class Source(NamedTuple):
    path: str
    """As the user would write it."""
    key: str
    """Its identity in the manifest: the way there from the output folder."""
    relative: str
    """Its path within its input folder, which the outputs mirror."""


@dataclass
class Found:
    sources: list[Source]
    skipped: int
    """Files and folders passed over. A folder counts once."""
    unreadable: list[tuple[str, str]]
    """Folders that could not be listed, and why."""

    def __len__(self) -> int:
        return len(self.sources) + len(self.unreadable)

    def skip(self, keys: set[str]) -> None:
        self.sources = [source for source in self.sources if source.key not in keys]
        self.skipped += len(keys)


def find_sources(
    inputs: Sequence[PathName], output: Path, companions: Iterable[PathName], options: InputOptions
) -> Found:
    """Named files are always taken; folders are walked. No file is taken twice."""
    paths = [Path(path) for path in inputs]
    folders = [path for path in paths if is_folder_of_images(path)]
    aside = [output, *companions]
    walk = _Walk(output, aside, listed(options["include"]), listed(options["exclude"]))
    for folder in folders:
        walk.add_root(folder, f"{folder.resolve().name}/".lstrip("/") if len(folders) > 1 else "")
    for path in paths:
        if path not in folders:
            path = path.resolve() if path.name in ("", "..") else path  # from within a Zarr image
            key = source_key(path, output)
            walk.sources.setdefault(key, Source(str(path), key, path.name))
    return Found(sorted(walk.sources.values(), key=_order), walk.skipped, walk.unreadable)


def source_key(path: Path, output: Path) -> str:
    return posixpath.join(_way(path.parent, output), path.name)


def still_shows(file: Path, attempt: Attempt) -> bool:
    """Whether the file is the image of this attempt, though it may have been copied since."""
    then, now = attempt.inputs.get("image") or {}, stamp(file)
    if not now or then.get("size") != now["size"]:
        return False
    try:
        return then == now or not attempt.sha256 or attempt.sha256 == digest(file)
    except OSError:
        return True


def files_in(folder: Path, output: Path) -> Iterable[Source]:
    """The images in a folder, other than outputs."""
    walk = _Walk(output, aside=[output])
    walk.add_root(folder, "")
    return walk.sources.values()


class _Walk:
    def __init__(
        self,
        output: Path,
        aside: Iterable[PathName],
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
    ) -> None:
        self.output, self.include, self.exclude = output, include, exclude
        self.sources: dict[str, Source] = {}
        self.skipped = 0
        self.unreadable: list[tuple[str, str]] = []
        # Real paths that are no input. Folders join as they are entered, which ends link cycles.
        self.passed = {os.path.realpath(path) for path in aside}

    def add_root(self, folder: Path, prefix: str) -> None:
        self._add(folder, prefix, start=len(prefix))

    def _add(self, folder: Path, prefix: str, start: int) -> None:
        from segmenter.reading.extensions import IMAGE_EXTENSIONS, is_zarr

        real, way = os.path.realpath(folder), _way(folder, self.output)
        self.passed.add(real)
        try:
            with os.scandir(folder) as listing:
                # Links come last, so that a folder is mirrored under its own name.
                entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
            if any(entry.name == MANIFEST for entry in entries):
                self.passed.update(_outputs_in(Path(real)))
        except OSError as error:
            self.unreadable.append((str(folder), f"{folder}: {error.strerror}"))
            return
        for entry in entries:
            relative = prefix + entry.name
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
            place = os.path.realpath(entry) if is_folder else f"{real}{os.sep}{entry.name}"
            if (
                entry.name.startswith(".")
                or place in self.passed
                or _matches(relative[start:], self.exclude)
            ):
                self.skipped += 1
            elif is_folder and not is_zarr(entry):
                self._add(Path(entry), relative + "/", start)
            elif (is_folder or posixpath.splitext(entry.name)[1].lower() in IMAGE_EXTENSIONS) and (
                not self.include or _matches(relative[start:], self.include)
            ):
                key = posixpath.join(way, entry.name)
                self.sources.setdefault(key, Source(entry.path, key, relative))
            else:
                self.skipped += 1


def is_folder_of_images(path: Path) -> bool:
    """A Zarr image is a folder too."""
    from segmenter.reading.extensions import is_zarr

    return os.path.isdir(path) and not is_zarr(path)  # noqa: PTH112 (never raises)


def _outputs_in(folder: Path) -> Iterator[str]:
    with suppress(ForeignManifestError):
        for _, record in read_records(folder / MANIFEST):
            for output in record.outputs.values():
                yield from (str(folder / path) for path in output.files)


def _way(folder: Path, output: Path) -> str:
    """From the output folder to another, so that the two can move together."""
    real = os.path.realpath(folder)
    with suppress(ValueError):  # there is no relative path to another Windows drive
        real = os.path.relpath(real, os.path.realpath(output))
    return "" if real == "." else real.replace(os.sep, "/")


def _matches(relative: str, patterns: Sequence[str]) -> bool:
    return any(
        fnmatchcase(text.casefold(), pattern.casefold().rstrip("/"))
        for pattern in patterns
        for text in (relative, *relative.split("/"))
    )


def _order(source: Source) -> tuple[str, str]:
    return source.relative, source.key
