"""Deciding what is left to do for each source."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segmenter.batch.folder import OutputFolder
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.names import Names
from segmenter.batch.report import thumbnail_kind
from segmenter.batch.request import Request
from segmenter.batch.sources import Companions, Found, Source, source_key, stamp
from segmenter.batch.task import Task, describe
from segmenter.errors import OptionError, SegmenterError
from segmenter.export import KINDS

# Several times the peak for 8-bit RGB, to leave room for deeper images and the costlier exports.
_BYTES_PER_PIXEL = 40
_BYTES_PER_NODE = 4000


@dataclass(frozen=True)
class Step:
    """One frame of one source."""

    source: Source
    record: Record
    """The one in the manifest if there is nothing to do, or else the one to be."""
    kinds: list[str]
    """Those that are missing or stale."""
    companions: dict[str, str]
    pixels: int = 0
    error: str | None = None


class Plan:
    def __init__(
        self,
        request: Request,
        found: Found,
        companions: Sequence[Companions],
        folder: OutputFolder,
    ) -> None:
        self._request, self._companions, self._folder = request, companions, folder
        self._settings = request.settings
        self._several = len(found) > 1
        self._names = Names(found.sources, folder)

    def finished(self, source: Source) -> list[Step] | None:
        """Every frame, if the manifest shows that all are done. Opens no image."""
        if not (recorded := self._names.recorded(source)):
            return None
        steps = self._steps(source, self._folder.manifest[recorded[-1]].frames)
        return None if any(step.kinds or step.error for step in steps) else steps

    def steps(self, source: Source) -> list[Step]:
        """Every frame, from the file's header. Outputs under names that it has lost are removed."""
        from segmenter.image import inspect_file

        try:
            header = inspect_file(source.path, self._request.options["max_pixels"])
        except OptionError:
            raise
        except Exception as error:
            step = self._steps(source, 1)[0]
            attempt = Attempt(self._settings, {"image": stamp(source.path)})
            record = Record(step.record.name, source.key, attempt)
            return [Step(source, record, [], {}, error=describe(error))]
        steps = self._steps(source, header.frames, header.width * header.height)
        kinds = {*self._kinds(header.frames), thumbnail_kind(self._request.command)}
        for name in self._names.obsolete(source, [step.record.name for step in steps]):
            if (old := self._folder.manifest.get(name)) and old.source == source.key:
                self._folder.retire(old, kinds)
        return steps

    def task(self, step: Step) -> Task:
        options = self._request.options
        files = {"image": step.source.path, **step.companions}
        arguments: dict[str, Any] = {role: Path(path).absolute() for role, path in files.items()}
        nodes = min(options["superpixels"] or step.pixels, step.pixels)
        return Task(
            step.record,
            step.source.path,
            {**arguments, "frame": step.record.frame, **options},
            step.kinds,
            self._folder.staging,
            step.pixels * _BYTES_PER_PIXEL + nodes * _BYTES_PER_NODE,
        )

    def _steps(self, source: Source, frames: int, pixels: int = 0) -> list[Step]:
        image, kinds, steps = stamp(source.path), self._kinds(frames), []
        for frame, name in enumerate(self._names.of(source, frames)):
            try:
                companions, error = {c.role: c.match(source, name) for c in self._companions}, None
            except SegmenterError as unmatched:
                companions, error = {}, str(unmatched)
            inputs = {"image": image, **{role: self._identity(p) for role, p in companions.items()}}
            shown = source.key if frames == 1 else None
            notes = annotation(name, shown, kinds, self._request.outputs.category)
            attempt = Attempt(self._settings, inputs, notes)
            record = Record(name, source.key, attempt, {}, frame if frames > 1 else None, frames)
            before = self._folder.manifest.get(name)
            stale = [kind for kind in kinds if not self._is_fresh(before, kind, record)]
            done = before if before and not stale and not error else None
            steps.append(Step(source, done or record, stale, companions, pixels, error))
        return steps

    def _kinds(self, frames: int) -> list[str]:
        kinds = with_image(self._request.kinds) if frames > 1 else self._request.kinds
        if self._request.outputs.report and (self._several or frames > 1):
            return [*kinds, thumbnail_kind(self._request.command)]
        return kinds

    def _is_fresh(self, before: Record | None, kind: str, record: Record) -> bool:
        if not before or before.latest.error or self._folder.overwrite:
            return False
        if before.source != record.source or not (output := before.outputs.get(kind)):
            return False
        made, wanted = output.made_by, record.latest
        annotates = kind in KINDS and KINDS[kind].annotates
        return (
            (made.settings, made.inputs) == (wanted.settings, wanted.inputs)
            and (not annotates or made.annotation == wanted.annotation)
            and self._folder.is_whole(output)
        )

    def _identity(self, path: str) -> dict[str, Any]:
        return {"path": source_key(Path(path), self._folder.path), **(stamp(path) or {})}


def annotation(name: str, key: str | None, kinds: Sequence[str], category: str) -> dict[str, Any]:
    """The fields of `Target` that annotations read. `key` is None where no file shows the image."""
    if key is None or "image" in kinds:
        return {"category": category}
    mirrored = posixpath.join(posixpath.dirname(name), posixpath.basename(key))
    return {"category": category, "source_name": mirrored, "source_path": key}


def with_image(kinds: list[str]) -> list[str]:
    """A frame or an array has no file of its own, so its annotations need the `image` output."""
    needed = "image" not in kinds and any(KINDS[kind].needs_image for kind in kinds)
    return [*kinds, "image"] if needed else kinds
