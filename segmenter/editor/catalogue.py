"""The folder's images with what the manifest says of them, which any run may change."""

import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from segmenter.batch.manifest import MANIFEST, Record, read_records, record_of
from segmenter.batch.report import figures, thumbnail_kind
from segmenter.batch.request import listed
from segmenter.batch.sources import Found, Source
from segmenter.errors import SegmenterError
from segmenter.export import KINDS
from segmenter.files import stamp
from segmenter.jobs import JOBS

Place = tuple[int, int]
"""An image's number among the sources, and its frame."""


class Entry(NamedTuple):
    """What the gallery needs of one line."""

    line: bytes
    name: str
    image: tuple[str | None, int | None]
    results: dict[str, dict[str, Any]]
    """By job."""
    saved: set[str]
    """The jobs of which it has more than a thumbnail."""
    options: str
    """Those of its outputs that an export takes too, as JSON."""


def volumes_in(output: Path) -> set[str]:
    """The sources whose results are 3-D."""
    if not (output / MANIFEST).exists():
        return set()
    records = (record for _, record in read_records(output / MANIFEST, b'"volume": true'))
    return {one.source for one in records if one.source and one.latest.settings.get("volume")}


class Catalogue:
    def __init__(self, found: Found, output: Path) -> None:
        self.sources, self._path = found.sources, output / MANIFEST
        self._frames: dict[str | None, int] = {}
        self._stamp: Any = None
        self._by_line: dict[bytes, Entry] = {}
        self._by_image: dict[tuple[str | None, int | None], Entry] = {}
        self._lock = threading.Lock()
        if self._path.exists():
            next(read_records(self._path), None)  # refuses another program's

    @property
    def version(self) -> str:
        return f"{stamp(self._path)} {len(self._frames)}"

    def image(self, place: Place) -> tuple[Source, int | None]:
        """With its frame as the manifest has it: None where there is only one."""
        number, frame = place
        if number not in range(len(self.sources)):
            raise SegmenterError("there is no such image")
        self._entries()
        source = self.sources[number]
        if frame not in range(frames := self._frames.get(source.key, 1)):
            raise SegmenterError(f"{source.path}: has no frame {frame}")
        return source, frame if frames > 1 else None

    def note_frames(self, source: Source, frames: int) -> None:
        if frames > 1:
            self._frames[source.key] = frames
        else:
            self._frames.pop(source.key, None)

    def record(self, source: Source, frame: int | None) -> Record | None:
        entry = self._entries().get((source.key, frame))
        return Record.from_entry(json.loads(entry.line)) if entry else None

    def results(self, job: str) -> Iterator[tuple[Place, Source, int | None, dict[str, Any]]]:
        """Each image, with the figures of its result if it has one."""
        entries = self._entries()
        for number, source in enumerate(self.sources):
            frames = self._frames.get(source.key, 1)
            for frame in range(frames) if frames > 1 else [None]:
                entry = entries.get((source.key, frame))
                yield (
                    (number, frame or 0),
                    source,
                    frame,
                    entry.results.get(job, {}) if entry else {},
                )

    def given_classes(self) -> set[str]:
        """Those that commands have given to objects which have not been edited."""
        records = (Record.from_entry(json.loads(one.line)) for one in self._entries().values())
        attempts = (o.made_by for record in records for o in record.outputs_of("cutout").values())
        return {
            name
            for made in attempts
            if "edits" not in made.inputs
            for name in listed(made.settings.get("classes") or made.annotation.get("category"))
        }

    def commonest_job(self) -> str | None:
        jobs = Counter(job for entry in self._entries().values() for job in entry.saved)
        return max(jobs, key=jobs.__getitem__, default=None)

    def commonest_options(self) -> dict[str, Any]:
        counts = Counter(entry.options for entry in self._entries().values())
        return json.loads(max(counts, key=counts.__getitem__, default="{}"))

    def _entries(self) -> dict[tuple[str | None, int | None], Entry]:
        """A run rewrites the whole file, so lines that have been seen are not parsed again."""
        with self._lock:
            if (now := stamp(self._path)) != self._stamp:
                by_name = {entry.name: entry for entry in self._read()}
                self._by_line = {entry.line: entry for entry in by_name.values()}
                self._by_image = {e.image: e for e in by_name.values() if e.results}
                self._stamp = now
            return self._by_image

    def _read(self) -> Iterator[Entry]:
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            for number, line in enumerate(file, 1):
                with suppress(ValueError):  # a line that is still being written
                    yield self._by_line.get(line) or self._entry(line, number)

    def _entry(self, line: bytes, number: int) -> Entry:
        record = record_of(json.loads(line), f"{self._path}, line {number}")
        results: dict[str, dict[str, Any]] = {}
        saved, options = set(), dict[str, Any]()
        for kind, output in record.outputs.items():
            if (job := output.made_by.settings.get("command")) in JOBS:
                results[job] = results.get(job, {}) | figures(output.made_by)
                if kind == thumbnail_kind(job):
                    results[job]["thumbnail"] = "".join(output.files.values())[:12]
                saved |= {job} if kind in KINDS else set()
            notes = output.made_by.annotation
            options |= notes.get("finish", {}) if kind == "cutout" else {}
            options |= {"exact_polygons": True} if notes.get("exact_polygons") else {}
        if record.latest.error and (job := record.latest.settings.get("command")) in JOBS:
            results[job] = {"error": record.latest.error}
        if record.frames > 1 and results:
            self._frames[record.source] = record.frames
        image = record.source, record.frame
        return Entry(line, record.name, image, results, saved, json.dumps(options))
