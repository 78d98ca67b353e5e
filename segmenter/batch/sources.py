"""Finding a run's images, and the masks and marks that go with them."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from segmenter.batch.manifest import MANIFEST, ForeignManifestError, read_records
from segmenter.batch.request import InputOptions, PathName, listed
from segmenter.errors import SegmenterError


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


def find_sources(inputs: Sequence[PathName], output: Path, options: InputOptions) -> Found:
    """Named files are always taken; folders are walked. No file is taken twice."""
    paths = [Path(path) for path in inputs]
    folders = [path for path in paths if os.path.isdir(path)]  # noqa: PTH112 (never raises)
    aside = [path for path in (output, options.mask, options.marks) if path is not None]
    walk = _Walk(output, aside, listed(options.include), listed(options.exclude))
    for folder in folders:
        walk.add_root(folder, f"{folder.resolve().name}/".lstrip("/") if len(folders) > 1 else "")
    for path in paths:
        if path not in folders:
            key = source_key(path, output)
            walk.sources.setdefault(key, Source(str(path), key, path.name))
    return Found(sorted(walk.sources.values(), key=_order), walk.skipped, walk.unreadable)


def source_key(path: Path, output: Path) -> str:
    return posixpath.join(_way(path.parent, output), path.name)


def stamp(path: PathName) -> dict[str, int] | None:
    """What tells that a file has changed, without reading it."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a third of the cost, for every image)
    except OSError:
        return None
    return {"size": status.st_size, "mtime_ns": status.st_mtime_ns}


class Companions:
    """Masks or marks: one file for every image, or a folder of files matched by name."""

    def __init__(self, role: str, path: PathName) -> None:
        self.role, self.path = role, Path(path)
        self._by_stem: dict[str, list[Source]] | None = None
        if not self.path.exists():
            raise SegmenterError(f"{path}: no such file or folder, given as {role}")
        if self.path.is_dir():
            walk = _Walk(self.path, aside=[])
            walk.add(self.path, "")
            self._by_stem = {}
            for file in walk.sources.values():
                self._by_stem.setdefault(posixpath.splitext(file.relative)[0], []).append(file)

    def paths(self) -> list[str]:
        if self._by_stem is None:
            return [str(self.path)]
        return [file.path for files in self._by_stem.values() for file in files]

    def match(self, source: Source, name: str) -> str:
        """The file for an image, or for the frame of it whose outputs have this name."""
        if self._by_stem is None:
            return str(self.path)
        stem = posixpath.splitext(source.relative)[0]
        for wanted in (source.relative, name, stem):
            files = [
                file
                for file in self._by_stem.get(wanted, ())
                if Path(file.path).absolute() != Path(source.path).absolute()
            ]
            files = [file for file in files if file.relative == source.relative] or files
            if len(files) > 1:
                raise SegmenterError(f"{files[0].path} and {files[1].path} both match its name")
            if files:
                return files[0].path
        raise SegmenterError(f"no {self.role} named {stem}.* in {self.path}")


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
        self.add(folder, prefix, start=len(prefix), skip_outputs=True)

    def add(self, folder: Path, prefix: str, start: int = 0, skip_outputs: bool = False) -> None:
        from segmenter.image.extensions import IMAGE_EXTENSIONS

        real, way = os.path.realpath(folder), _way(folder, self.output)
        self.passed.add(real)
        try:
            with os.scandir(folder) as listing:
                # Links come last, so that a folder is mirrored under its own name.
                entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
            if skip_outputs and any(entry.name == MANIFEST for entry in entries):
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
            elif is_folder:
                self.add(Path(entry), relative + "/", start, skip_outputs)
            elif posixpath.splitext(entry.name)[1].lower() in IMAGE_EXTENSIONS and (
                not self.include or _matches(relative[start:], self.include)
            ):
                key = posixpath.join(way, entry.name)
                self.sources.setdefault(key, Source(entry.path, key, relative))
            else:
                self.skipped += 1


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
