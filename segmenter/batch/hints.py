"""The hints given for an image, which later runs reuse so that a correction lasts.

They are recorded like an output, under a kind of their own for each command, whose files are copies
of the marks and the start: the originals may be deleted, or painted over for the next image.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segmenter.batch.folder import is_inside
from segmenter.batch.manifest import Attempt, Record
from segmenter.batch.sources import stamp
from segmenter.jobs import Job

HINT_FILES = "marks", "start"
_OF_BOXES = "boxes", "classes", "instances"


@dataclass(frozen=True)
class KeptHints:
    settings: dict[str, Any]
    inputs: dict[str, Any]
    """The identities that the files had when they were given."""
    files: dict[str, str]
    """Where they can be read now, unless they are lost."""


def hints_kind(command: str) -> str:
    return f"hints/{command}"


def has_hints(attempt: Attempt, job: Job, besides: str = "") -> bool:
    settings = (attempt.settings.get(name) for name in job.hints if name != besides)
    return any(role in attempt.inputs for role in HINT_FILES) or any(
        s is not None for s in settings
    )


def hints_files(kind: str, name: str, arguments: Mapping[str, Any]) -> list[tuple[str, bytes]]:
    given = [role for role in HINT_FILES if role in arguments]
    return [(f".{kind}/{name}.{role}", arguments[role].read_bytes()) for role in given]


def kept_hints(record: Record, now: Attempt, job: Job, folder: Path) -> KeptHints | None:
    """Those that still hold beside the hints of `now`.

    New hints replace the old, except that boxes and their corrections each outlast the other.
    """
    own = [o for o in record.outputs.values() if o.made_by.settings.get("command") == job.name]
    kept = record.outputs.get(hints_kind(job.name))
    # Release 0.1.0 has no such kind, and there the command's newest output tells.
    if not own or not has_hints(then := (kept or own[-1]).made_by, job):
        return None
    boxes = then.settings.get("boxes")
    names = {*job.hints, *job.kept_with_hints, *(() if boxes is None else _OF_BOXES)}
    if now.settings.get("boxes") is not None:
        if now.settings["boxes"] != boxes or has_hints(now, job, besides="boxes"):
            return None
        if not has_hints(then, job, besides="boxes"):
            return None
        names -= set(_OF_BOXES)
    elif has_hints(now, job):
        corrects_boxes = boxes and now.settings.get("box") is None and "start" not in now.inputs
        return (
            KeptHints({n: then.settings[n] for n in _OF_BOXES}, {}, {}) if corrects_boxes else None
        )
    inputs = {role: then.inputs[role] for role in HINT_FILES if then.inputs.get(role)}
    copies = [folder / path for path in (kept.files if kept else ()) if is_inside(path)]
    files = {role: _readable(role, given, copies, folder) for role, given in inputs.items()}
    return KeptHints(
        {name: value for name, value in then.settings.items() if name in names},
        inputs,
        {role: str(file) for role, file in files.items() if file},
    )


def _readable(role: str, given: dict[str, Any], copies: list[Path], folder: Path) -> Path | None:
    places = [copy for copy in copies if copy.suffix == f".{role}"]
    original = folder.resolve() / given["path"]
    if {"path": given["path"], **(stamp(original) or {})} == given:
        places.append(original)
    return next(filter(Path.is_file, places), None)
