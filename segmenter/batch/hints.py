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
from segmenter.files import stamp
from segmenter.jobs import Job

HINT_FILES = "marks", "start"


@dataclass(frozen=True)
class KeptHints:
    settings: dict[str, Any]
    inputs: dict[str, Any]
    """The identities that the files had when they were given."""
    files: dict[str, str]
    """Where they can be read now, unless they are lost."""


def hints_kind(command: str) -> str:
    return f"hints/{command}"


def given_hints(attempt: Attempt, job: Job) -> set[str]:
    settings = {name for name in job.hints if attempt.settings.get(name) is not None}
    return settings | (attempt.inputs.keys() & HINT_FILES)


def hints_files(kind: str, name: str, arguments: Mapping[str, Any]) -> list[tuple[str, bytes]]:
    given = [role for role in HINT_FILES if role in arguments]
    return [(f".{kind}/{name}.{role}", arguments[role].read_bytes()) for role in given]


def kept_hints(record: Record, now: Attempt, job: Job, folder: Path) -> KeptHints | None:
    """Those of an image's earlier hints that still hold beside the hints of `now`."""
    if not (own := [*record.outputs_of(job.name).values()]):
        return None
    kept = record.outputs.get(hints_kind(job.name))
    then = (kept or own[-1]).made_by  # release 0.1.0 has no such kind, and its newest output tells
    if not (lasting := _lasting(given_hints(then, job), given_hints(now, job))):
        return None
    names = {*lasting, *job.kept_with_hints, *(("instances",) if "boxes" in lasting else ())}
    settings = {name: value for name, value in then.settings.items() if name in names}
    if now.settings.get("classes") is not None:
        settings.pop("classes", None)
    if "points" in lasting:
        settings["points"] = _continued(settings["points"], now.settings.get("points") or [])
    inputs = {role: then.inputs[role] for role in lasting & {*HINT_FILES} if then.inputs[role]}
    copies = [folder / path for path in (kept.files if kept else ()) if is_inside(path)]
    files = {role: _readable(role, given, copies, folder) for role, given in inputs.items()}
    return KeptHints(settings, inputs, {role: str(file) for role, file in files.items() if file})


def _lasting(then: set[str], now: set[str]) -> set[str]:
    """New hints replace the old, but points add to them, and boxes go on beside corrections."""
    if now & {"box", "start"}:
        return set()
    if "marks" in now:
        return then & {"boxes"} - now
    if "boxes" in now:
        return then & {"marks", "points"} if "boxes" in then else set()
    return then


def _continued(earlier: list[Any], new: list[Any]) -> list[Any]:
    """A command may repeat the last points, or all of them, before its own."""
    repeated = max(
        count for count in range(len(new) + 1) if earlier[len(earlier) - count :] == new[:count]
    )
    return earlier + new[repeated:]


def _readable(role: str, given: dict[str, Any], copies: list[Path], folder: Path) -> Path | None:
    places = [copy for copy in copies if copy.suffix == f".{role}"]
    original = folder.resolve() / given["path"]
    if {"path": given["path"], **(stamp(original) or {})} == given:
        places.append(original)
    return next(filter(Path.is_file, places), None)
