"""Which picture the edits belong to. They follow one that moves, and not a name that is reused."""

import hashlib
import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from segmenter.edits.database import Database
from segmenter.errors import SegmenterError
from segmenter.files import digest, stamp

if TYPE_CHECKING:
    from segmenter.image import Picture

_STRIDE = 5  # rows


class Known(NamedTuple):
    """A row of the table."""

    number: int
    source: bytes
    frame: int | None
    sha256: str
    pixels: str
    size: int
    mtime_ns: int
    is_there: bool


class Images:
    """Images are named by their `key`, the path from the output folder, and their frame."""

    def __init__(self, database: Database, channel_axis: int | None = None) -> None:
        self.database, self._channel_axis = database, channel_axis

    def find(self, key: str, frame: int | None, picture: "Picture | None" = None) -> int | None:
        """Its number. It is read only if it has changed or moved."""
        own = self._known("WHERE source = ? AND frame IS ?", os.fsencode(key), frame)
        if not (own or self._vanished) or not (now := self._stamp(key)):
            return None
        if own and all((one.size, one.mtime_ns) == now for one in own):
            return next((one.number for one in own if one.is_there), None)
        if not (known := own or self._moved_to(key, frame, now)):
            return None
        try:
            same = [one for one in known if one.sha256 == digest(self.database.folder / key)]
            pixels = None if same else self._pixels(key, frame, picture)
        except (OSError, SegmenterError):  # the job will say so
            return None
        found = next((one.number for one in known if one in same or one.pixels == pixels), None)
        with self.database.changing():
            self.database.rows("UPDATE images SET source = ? WHERE id = ?", os.fsencode(key), found)
            self.database.rows(
                "UPDATE images SET size = ?, mtime_ns = ?, is_there = id IS ? "
                "WHERE source = ? AND frame IS ?",
                *(*now, found, os.fsencode(key), frame),
            )
        return found

    def follow(self, keys: Iterable[str]) -> None:
        """Find those that have moved to any of these places."""
        for key, frame in product(keys, {frame for _, _, frame in self._vanished}):
            self.find(key, frame)
        self._vanished = {}

    def enter(self, key: str, frame: int | None, picture: "Picture | None" = None) -> int:
        """Its number, which is new if it has none."""
        with self.database.changing():
            if found := self.find(key, frame, picture):
                return found
            pixels, path = self._pixels(key, frame, picture), self.database.folder / key
            row = os.fsencode(key), frame, digest(path), pixels, *(self._stamp(key) or (0, 0))
            self.database.rows("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, 1)", *row)
            return int(self.database.rows("SELECT last_insert_rowid()")[0][0])

    def was_replaced(self, key: str, frame: int | None) -> bool:
        """Whether there are edits of another picture that this file once held."""
        query = "SELECT max(is_there) FROM images WHERE source = ? AND frame IS ?"
        return self.database.rows(query, os.fsencode(key), frame) == [(0,)]

    @cached_property
    def _vanished(self) -> dict[Any, list[Known]]:
        """By what a move keeps: the size, and the time or the file's name."""
        found: dict[Any, list[Known]] = {}
        for one in self._known(""):
            if not self._stamp(key := os.fsdecode(one.source)):
                for token in (one.mtime_ns, posixpath.basename(key)):
                    found.setdefault((one.size, token, one.frame), []).append(one)
        return found

    def _moved_to(self, key: str, frame: int | None, now: tuple[int, int]) -> list[Known]:
        """Those that it may be, unless a copy of them has been found since."""
        tokens = (*now, frame), (now[0], posixpath.basename(key), frame)
        maybe = (one for token in tokens for one in self._vanished.get(token, ()))
        return [one for one in maybe if [one] == self._known("WHERE id = ?", one.number)]

    def _known(self, condition: str, *values: Any) -> list[Known]:
        rows = self.database.rows(f"SELECT * FROM images {condition}", *values)
        return [Known(*row) for row in rows]

    def _stamp(self, key: str) -> tuple[int, int] | None:
        found = stamp(self.database.folder / key)
        return (found["size"], found["mtime_ns"]) if found else None

    def _pixels(self, key: str, frame: int | None, picture: "Picture | None") -> str:
        """A digest that new metadata, such as a rating, does not change."""
        from segmenter.reading import read_image

        path = self.database.folder / key
        picture = picture or read_image(path, frame=frame, channel_axis=self._channel_axis)
        sample = picture.pixels[::_STRIDE, :, :3].tobytes()
        return hashlib.sha256(ascii(picture.shape).encode() + sample).hexdigest()[:32]
