"""The steps of one image in one job, which undo and redo move along."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from segmenter.edits.database import Database
from segmenter.edits.edit import Edit
from segmenter.edits.images import Images

_MOST_STEPS, _FEWEST_STEPS, _MOST_BYTES = 200, 10, 4 << 20
_OWN = "image = ? AND job = ?"


class Standing(NamedTuple):
    revision: int = 0
    """Rises with every change in the folder, and is that of this image's last one."""
    is_checked: bool = False
    can_undo: bool = False
    can_redo: bool = False


class History(NamedTuple):
    """Step 0 is the start. A step of None is the job's own result."""

    database: Database
    image: int
    job: str

    def edit(self, step: int | None = None) -> Edit | None:
        """That of the current step, unless one is given."""
        step = self._step() if step is None else step
        rows = self._rows(
            f"SELECT state, labels, brushed FROM steps WHERE step = ? AND {_OWN}", step
        )
        return Edit(json.loads(rows[0][0]), *rows[0][1:]) if rows and rows[0][0] else None

    def standing(self) -> Standing:
        if not (rows := self._rows(f"SELECT revision, is_checked, step FROM work WHERE {_OWN}")):
            return Standing()
        [(revision, is_checked, step)] = rows
        return Standing(revision, bool(is_checked), step > 0, self._beside(1) is not None)

    def push(self, edit: Edit | None, start: Edit | None = None, amend: bool = False) -> None:
        """A new step, or with `amend` in place of the last. A new history begins with `start`."""
        with self.database.changing():
            step = max(self._step() + (not amend), 1)
            self._rows(f"DELETE FROM steps WHERE step >= ? AND {_OWN}", step)
            for number, one in ((0, start), (step, edit)):
                row = (json.dumps(one.state), one.labels, one.brushed) if one else (None,) * 3
                self._rows(
                    "INSERT OR IGNORE INTO steps (step, state, labels, brushed, image, job) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    *(number, *row),
                )
            size = len(edit.labels) + 30 * len(edit.names) if edit else 0
            kept = min(max(_MOST_BYTES // (size + 1), _FEWEST_STEPS), _MOST_STEPS)
            self._rows(f"DELETE FROM steps WHERE step BETWEEN 1 AND ? AND {_OWN}", step - kept)
            self._set("step", step)

    def move(self, way: int) -> None:
        """Back for -1 and forward for 1, if there is a step there."""
        with self.database.changing():
            if (step := self._beside(way)) is not None:
                self._set("step", step)

    def check(self, is_checked: bool) -> None:
        with self.database.changing():
            self._set("is_checked", is_checked)

    def touch(self) -> None:
        self._set("step", self._step())

    def _step(self) -> int:
        return next(iter(self._rows(f"SELECT step FROM work WHERE {_OWN}")), (0,))[0]

    def _beside(self, way: int) -> int | None:
        nearest, side = ("min", ">") if way > 0 else ("max", "<")
        query = f"SELECT {nearest}(step) FROM steps WHERE step {side} ? AND {_OWN}"
        return self._rows(query, self._step())[0][0]

    def _set(self, column: str, value: int) -> None:
        self._rows("INSERT OR IGNORE INTO work (image, job) VALUES (?, ?)")
        update = f"UPDATE work SET {column} = ?, revision = ? WHERE {_OWN}"
        self._rows(update, value, revision(self.database) + 1)

    def _rows(self, query: str, *values: object) -> list:
        return self.database.rows(query, *values, self.image, self.job)


class Mark(NamedTuple):
    image: int
    is_edited: bool
    is_checked: bool


def revision(database: Database) -> int:
    return next(iter(database.rows("SELECT max(revision) FROM work")), (0,))[0] or 0


def last_job(database: Database) -> str | None:
    rows = database.rows("SELECT job FROM work ORDER BY revision DESC LIMIT 1")
    return rows[0][0] if rows else None


def marks_of(database: Database, job: str) -> dict[tuple[str, int | None], Mark]:
    """Of every image that has been worked on, by its key and frame."""
    rows = database.rows(
        "SELECT source, frame, id, state IS NOT NULL, is_checked FROM images "
        "JOIN work ON id = work.image LEFT JOIN steps USING (image, job, step) "
        "WHERE job = ? AND is_there",
        job,
    )
    return {(os.fsdecode(key), frame): Mark(n, bool(e), bool(c)) for key, frame, n, e, c in rows}


def edited(images: Images, keys: Sequence[str], job: str) -> list[tuple[int, int | None, Edit]]:
    """The edits of these images in their order, each with its place among them and its frame."""
    places = {key: place for place, key in enumerate(keys)}
    images.follow(keys)
    found = [
        (places[key], frame, History(images.database, mark.image, job).edit())
        for (key, frame), mark in marks_of(images.database, job).items()
        if key in places and images.find(key, frame) == mark.image
    ]
    return sorted(((n, frame, edit) for n, frame, edit in found if edit), key=lambda row: row[:2])
