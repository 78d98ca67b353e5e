"""The named, coloured classes of one job, in the order of their numbers."""

import json
import re
from itertools import count
from typing import Any, NamedTuple

from segmenter.edits.database import Database
from segmenter.edits.history import History
from segmenter.errors import OptionError
from segmenter.options import DEFAULT_CLASS, MOST_CLASSES

_LONGEST_NAME = 100


class Classes(NamedTuple):
    database: Database
    job: str

    def colors(self) -> dict[str, str]:
        """By name, as "#rrggbb"."""
        query = "SELECT name, color FROM classes WHERE job = ? ORDER BY rowid"
        return dict(self.database.rows(query, self.job))

    def add(self, name: str, color: str | None = None) -> None:
        """Or give a known one this colour."""
        from segmenter.reading.paints import usual_color

        if not (color is None or re.fullmatch("#[0-9a-f]{6}", str(color))):
            raise OptionError(f"a colour is written as #rrggbb, not {color!r}")
        with self.database.changing():
            known = self.colors()
            if _checked(name) not in known and len(known) >= MOST_CLASSES:
                raise OptionError(f"there can be only {MOST_CLASSES} classes")
            usual = (f"#{bytes(usual_color(place)).hex()}" for place in count())
            color = color or known.get(name) or next(c for c in usual if c not in known.values())
            self.database.rows(
                "INSERT INTO classes VALUES (?1, ?2, ?3) ON CONFLICT (job, name) "
                "DO UPDATE SET color = ?3",
                *(self.job, name, color),
            )

    def remove(self, name: str) -> None:
        if users := len({image for image, *_ in self._steps(name, "NATURAL JOIN work")}):
            images = "1 image" if users == 1 else f"{users} images"
            raise OptionError(f"{name} is used in {images}, so it cannot be removed")
        with self.database.changing():
            self.database.rows("DELETE FROM classes WHERE job = ? AND name = ?", self.job, name)

    def rename(self, old: str, new: str) -> None:
        """In every image, and in every step that undo can reach."""
        with self.database.changing():
            if _checked(new) in self.colors():
                raise OptionError(f"there is a class named {new} already")
            update = "UPDATE classes SET name = ? WHERE job = ? AND name = ?"
            self.database.rows(update, new, self.job, old)
            for image, step, state in self._steps(old):
                for segment in state["segments"]:
                    segment[1] = new if segment[1] == old else segment[1]
                self.database.rows(
                    "UPDATE steps SET state = ? WHERE image = ? AND job = ? AND step = ?",
                    *(json.dumps(state), image, self.job, step),
                )
                History(self.database, image, self.job).touch()

    def _steps(self, name: str, joined: str = "") -> list[tuple[int, int, dict[str, Any]]]:
        query = f"SELECT image, step, state FROM steps {joined} WHERE job = ? AND instr(state, ?)"
        rows = self.database.rows(query, self.job, json.dumps(name))
        steps = ((image, step, json.loads(state)) for image, step, state in rows)
        return [row for row in steps if any(one[1] == name for one in row[2]["segments"])]


def can_name(name: Any) -> bool:
    is_text = isinstance(name, str) and name.isprintable() and name != DEFAULT_CLASS
    return is_text and 0 < len(name.strip()) == len(name) <= _LONGEST_NAME


def _checked(name: str) -> str:
    if not can_name(name):
        raise OptionError(
            f"a class needs a name of 1 to {_LONGEST_NAME} visible characters, other than "
            f"{DEFAULT_CLASS!r}"
        )
    return name
