"""Which picture the edits belong to. They follow one that moves, and not a name that is reused."""

import hashlib
import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from segmenter.edits.database import Database
from segmenter.errors import SegmenterError

if TYPE_CHECKING:
    from segmenter.image import Picture

_STRIDE = 5  # rows


class Images:
    """Images are named by their `key`, the path from the output folder, and their frame."""

    def __init__(self, database: Database, channel_axis: int | None = None) -> None:
        self.database, self._channel_axis = database, channel_axis

    def find(self, key: str, frame: int | None, picture: "Picture | None" = None) -> int | None:
        """Its number. It is read only if it has changed or moved, and `picture` is not given."""
        query = "SELECT id, pixels, size, mtime_ns, is_there FROM images"
        own = self.database.rows(
            f"{query} WHERE source = ? AND frame IS ?", os.fsencode(key), frame
        )
        if not (own or self._vanished) or not (stamp := self._stamp(key)):
            return None
        if own and all(row[2:4] == stamp for row in own):
            return next((row[0] for row in own if row[4]), None)
        known = {row[1]: row[0] for row in own} or self._moved_to(key, frame, stamp)
        if not known or not (pixels := self._pixels(key, frame, picture)):
            return None
        found = known.get(pixels)
        with self.database.changing():
            self.database.rows("UPDATE images SET source = ? WHERE id = ?", os.fsencode(key), found)
            self.database.rows(
                "UPDATE images SET size = ?, mtime_ns = ?, is_there = id IS ? "
                "WHERE source = ? AND frame IS ?",
                *(*stamp, found, os.fsencode(key), frame),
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
            if not ((stamp := self._stamp(key)) and (pixels := self._pixels(key, frame, picture))):
                raise SegmenterError(f"{posixpath.basename(key)}: cannot be read")
            row = os.fsencode(key), frame, pixels, *stamp
            self.database.rows("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, 1)", *row)
            return int(self.database.rows("SELECT last_insert_rowid()")[0][0])

    def was_replaced(self, key: str, frame: int | None) -> bool:
        """Whether there are edits of another picture that this file once held."""
        query = "SELECT max(is_there) FROM images WHERE source = ? AND frame IS ?"
        return self.database.rows(query, os.fsencode(key), frame) == [(0,)]

    @cached_property
    def _vanished(self) -> dict[Any, list[Any]]:
        """By what a move keeps: the size, and the time or the file's name."""
        found: dict[Any, list[Any]] = {}
        query = "SELECT id, pixels, source, frame, size, mtime_ns FROM images"
        for number, pixels, source, frame, size, time in self.database.rows(query):
            if not self._stamp(key := os.fsdecode(source)):
                for token in (time, posixpath.basename(key)):
                    found.setdefault((size, token, frame), []).append((number, pixels))
        return found

    def _moved_to(self, key: str, frame: int | None, stamp: tuple[int, int]) -> dict[str, int]:
        """The numbers of those that it may be, by their pixels."""
        tokens = (*stamp, frame), (stamp[0], posixpath.basename(key), frame)
        rows = (row for token in tokens for row in self._vanished.get(token, ()))
        return {pixels: number for number, pixels in rows if self._is_vacant(number)}

    def _is_vacant(self, number: int) -> bool:
        """Whether no copy of it has been found since."""
        [(source,)] = self.database.rows("SELECT source FROM images WHERE id = ?", number)
        return not self._stamp(os.fsdecode(source))

    def _stamp(self, key: str) -> tuple[int, int] | None:
        try:
            status = (self.database.folder / key).stat()
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns

    def _pixels(self, key: str, frame: int | None, picture: "Picture | None") -> str | None:
        """A digest that new metadata, such as a rating, does not change."""
        from segmenter.reading import read_image

        path = self.database.folder / key
        try:
            picture = picture or read_image(path, frame=frame, channel_axis=self._channel_axis)
        except SegmenterError:
            return None
        sample = picture.pixels[::_STRIDE, :, :3].tobytes()
        return hashlib.sha256(ascii(picture.shape).encode() + sample).hexdigest()[:32]
