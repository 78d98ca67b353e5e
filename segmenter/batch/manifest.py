"""`manifest.jsonl`: what was made, from what and how. docs/command-line.md specifies it."""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from segmenter.errors import SegmenterError

MANIFEST = "manifest.jsonl"
FORMAT_VERSION = 1
_OPENING = f'{{"format_version": {FORMAT_VERSION}, "name": '.encode()
_RECORD_TYPES = {
    "name": str,
    "source": str | None,
    "frame": int | None,
    "frames": int,
    "outputs": dict,
    "earlier": dict,
}
_ATTEMPT_TYPES = {
    "settings": dict,
    "inputs": dict,
    "annotation": dict,
    "k": int | None,
    "seconds": float | int | None,
    "error": str | None,
}
_OPTIONAL_TYPES = {"sha256": str | None, "confidence": float | int | None, "sizes": dict | None}
_TARGET_TYPES = {
    "category": str,
    "classes": list,
    "is_annotated": bool,
    "exact_polygons": bool,
    "finish": dict,
    "source_name": str,
    "source_path": str,
}

Hashes = dict[str, str]
"""Each file's path within the output folder, and the SHA-256 of what was written there."""


@dataclass(frozen=True)
class Attempt:
    """One try at one image."""

    settings: dict[str, Any]
    inputs: dict[str, Any]
    """What identifies the contents of the image, and of its mask and marks."""
    annotation: dict[str, Any] = field(default_factory=dict)
    """What annotations say besides the segments: the fields of `Target`."""
    k: int | None = None
    seconds: float | None = None
    error: str | None = None
    sha256: str | None = None
    """Of the image's file, where annotations were made of it."""
    confidence: float | None = None
    """That of the least confident segment."""
    sizes: dict[str, int] | None = None
    """How many counted things have each diameter, for the report's histogram."""

    def asks_the_same(self, other: "Attempt") -> bool:
        """An option that is None counts as absent, as from the records of earlier releases."""
        given = [{n: v for n, v in one.settings.items() if v is not None} for one in (self, other)]
        return given[0] == given[1] and self.inputs == other.inputs


class Output(NamedTuple):
    files: Hashes
    made_by: Attempt


@dataclass(frozen=True)
class Record:
    """All that is known about the outputs of one name."""

    name: str
    source: str | None
    """The image's path from the output folder; None for an array."""
    latest: Attempt
    outputs: dict[str, Output] = field(default_factory=dict)
    """By kind, oldest first. Kinds kept from other runs were made by earlier attempts."""
    frame: int | None = None
    frames: int = 1

    @property
    def owner(self) -> Any:
        """Equal for two records of the same image."""
        return self.source or self.latest.inputs.get("image")

    @property
    def image(self) -> str:
        """As a person knows it: the file's path within the input folder, or its given name."""
        if self.latest.settings.get("command") == "save":
            return self.name + posixpath.splitext(self.source or "")[1]
        file = posixpath.basename(self.source or self.name)
        return posixpath.join(posixpath.dirname(self.name), file)

    def outputs_of(self, command: str) -> dict[str, Output]:
        """Those that this command made, oldest first."""
        outputs = self.outputs.items()
        return {kind: o for kind, o in outputs if o.made_by.settings.get("command") == command}

    def to_line(self) -> bytes:
        entry = {
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "source": self.source,
            "frame": self.frame,
            "frames": self.frames,
            **vars(self.latest),
            "outputs": {kind: output.files for kind, output in self.outputs.items()},
            "earlier": {
                kind: vars(output.made_by)
                for kind, output in self.outputs.items()
                if output.made_by != self.latest
            },
        }
        return json.dumps(entry).encode() + b"\n"

    @classmethod
    def from_entry(cls, entry: dict[str, Any]) -> Self:
        _check(entry, _RECORD_TYPES)
        _check(entry["outputs"], dict.fromkeys(entry["outputs"], dict))
        if entry["frames"] < 1:
            raise ValueError("'frames' is missing or wrong")
        latest = _attempt(entry)
        earlier = {kind: _attempt(fields) for kind, fields in entry["earlier"].items()}
        outputs = {
            kind: Output(files, earlier.get(kind, latest))
            for kind, files in entry["outputs"].items()
        }
        return cls(entry["name"], entry["source"], latest, outputs, entry["frame"], entry["frames"])


class Entry(NamedTuple):
    """The little that stays in memory for each record."""

    offset: int
    source: str | None
    frame: int | None
    has_outputs: bool


class ForeignManifestError(SegmenterError):
    """The file is some other program's."""


class Manifest:
    """An append-only log in which the last line for a name counts. Hold the folder's lock."""

    def __init__(self, path: Path, only: str | None = None) -> None:
        """Index the file. With `only`, the lines that cannot concern that name are not parsed."""
        self.path = path
        self.entries: dict[str, Entry] = {}
        self._superseded = False
        self._complete = only is None
        self._file = path.open("a+b", buffering=0)
        try:
            self._index(b"" if only is None else json.dumps(only).encode())
        except BaseException:
            self._file.close()
            raise
        self._reader = path.open("rb")

    def get(self, name: str) -> Record | None:
        return self[name] if name in self.entries else None

    def __getitem__(self, name: str) -> Record:
        return Record.from_entry(json.loads(self._line(name)))

    def records(self) -> Iterator[Record]:
        """By name."""
        return (self[name] for name in sorted(self.entries))

    def append(self, record: Record) -> None:
        line = record.to_line()
        offset = self._file.seek(0, 2)
        while line:  # a disk that is nearly full takes a part, and refuses the rest
            line = line[self._file.write(line) :]
        self._note(record, offset)

    def compact(self, staging: Path) -> None:
        """Close the file, leaving one line for each name."""
        if self._superseded and self._complete:
            with (fresh := staging / self.path.name).open("wb") as file:
                file.writelines(map(self._line, sorted(self.entries)))
            self.close()
            fresh.replace(self.path)
        self.close()

    def close(self) -> None:
        self._file.close()
        self._reader.close()

    def _index(self, wanted: bytes) -> None:
        for offset, record in read_records(self.path, wanted):
            self._note(record, offset)
        if size := self._file.seek(0, 2):
            self._file.seek(size - 1)
            if size < len(_OPENING):  # too little for a later run to tell from another's line
                self._file.truncate(0)
            elif self._file.read(1) != b"\n":  # end the line that a killed run left torn
                self._file.write(b"\n")
                self._superseded = True

    def _line(self, name: str) -> bytes:
        self._reader.seek(self.entries[name].offset)
        return self._reader.readline()

    def _note(self, record: Record, offset: int) -> None:
        self._superseded |= self.entries.pop(record.name, None) is not None
        if record.outputs or record.latest.error:
            entry = Entry(offset, record.source, record.frame, bool(record.outputs))
            self.entries[record.name] = entry


def read_records(path: Path, wanted: bytes = b"") -> Iterator[tuple[int, Record]]:
    """The first record, and those whose line holds `wanted`, with their offsets."""
    with path.open("rb") as file:
        end = 0
        for number, line in enumerate(file, 1):
            offset, end = end, end + len(line)
            if offset and wanted not in line:
                continue
            try:
                entry = json.loads(line)
            except ValueError:
                # A line of ours that was cut short only means that its image is done again.
                if offset or (len(line) > 2 and _OPENING.startswith(line[: len(_OPENING)])):
                    continue
                entry = None
            if not offset and not (isinstance(entry, dict) and _is_ours(entry)):
                raise ForeignManifestError(
                    f"{path}: was not written by segmenter; choose another output folder"
                )
            yield offset, record_of(entry, f"{path}, line {number}")


def _is_ours(entry: dict[str, Any]) -> bool:
    version = entry.get("format_version")
    return isinstance(version, int) and ("outputs" in entry or version > FORMAT_VERSION)


def record_of(entry: Any, place: str) -> Record:
    try:
        _check(entry, {"format_version": int})
        if (version := entry["format_version"]) > FORMAT_VERSION:
            raise SegmenterError(
                f"{place}: has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade segmenter or choose another output folder"
            )
        return Record.from_entry(entry)
    except ValueError as error:
        raise SegmenterError(f"{place}: {error}; mend or delete that line") from None


def _attempt(fields: dict[str, Any]) -> Attempt:
    _check(fields, _ATTEMPT_TYPES)
    _check(
        fields["annotation"], {name: _TARGET_TYPES.get(name, ()) for name in fields["annotation"]}
    )
    _check(
        fields["inputs"],
        dict.fromkeys(fields["inputs"].keys() & {"image", "marks", "start"}, dict | None),
    )
    fields = dict.fromkeys(_OPTIONAL_TYPES) | fields
    _check(fields, _OPTIONAL_TYPES)
    return Attempt(**{name: fields[name] for name in _ATTEMPT_TYPES | _OPTIONAL_TYPES})


def _check(fields: Any, types: dict[str, Any]) -> None:
    for name, kind in types.items():
        if not (isinstance(fields, dict) and isinstance(fields.get(name, ...), kind)):
            raise ValueError(f"{name!r} is missing or wrong")
