"""The box and marks given for an image, which later runs reuse so that a correction lasts.

They are recorded like an output, under a kind of their own for each command, whose file is a copy
of the marks: the original may be deleted, or painted over for the next image.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segmenter.batch.folder import is_inside
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.sources import stamp
from segmenter.jobs import Job


@dataclass(frozen=True)
class KeptHints:
    settings: dict[str, Any]
    inputs: dict[str, Any]
    """The identity that the marks had when they were given, if there are any."""
    marks: Path | None
    """Where they can be read now."""


def hints_kind(command: str) -> str:
    return f"hints/{command}"


def has_hints(attempt: Attempt, job: Job) -> bool:
    return "marks" in attempt.inputs or any(attempt.settings.get(n) is not None for n in job.hints)


def hints_files(kind: str, name: str, marks: Path | None) -> list[tuple[str, bytes]]:
    return [] if marks is None else [(f".{kind}/{name}.marks", marks.read_bytes())]


def kept_hints(record: Record, job: Job, folder: Path) -> KeptHints | None:
    """Release 0.1.0 has no such kind, and there the command's newest output tells."""
    own = [o for o in record.outputs.values() if o.made_by.settings.get("command") == job.name]
    kept = record.outputs.get(hints_kind(job.name))
    if not own or not has_hints(given := (kept or own[-1]).made_by, job):
        return None
    settings = {n: v for n, v in given.settings.items() if n in job.hints + job.kept_with_hints}
    if not (marks := given.inputs.get("marks")):
        return KeptHints(settings, {}, None)
    places = [folder / path for path in (kept.files if kept else ()) if is_inside(path)]
    original = folder.resolve() / marks["path"]
    if {"path": marks["path"], **(stamp(original) or {})} == marks:
        places.append(original)
    return KeptHints(settings, {"marks": marks}, next(filter(Path.is_file, places), None))
