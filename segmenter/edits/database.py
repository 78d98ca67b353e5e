"""`edits.sqlite`. docs/editor.md specifies it.

It needs no lock on the output folder, so a click is saved while a run is writing there.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from segmenter.errors import SegmenterError

EDITS = "edits.sqlite"
FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"segm")
_PATIENCE = 30  # seconds that another process may hold the file
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS images (
    id INTEGER PRIMARY KEY, source BLOB, frame, sha256 TEXT, pixels TEXT, size, mtime_ns, is_there
);
CREATE INDEX IF NOT EXISTS by_source ON images (source, frame);
CREATE TABLE IF NOT EXISTS work (
    image, job, step DEFAULT 0, is_checked DEFAULT 0, revision, PRIMARY KEY (image, job)
);
CREATE INDEX IF NOT EXISTS by_revision ON work (revision);
CREATE TABLE IF NOT EXISTS steps (
    image, job, step, state TEXT, labels BLOB, brushed BLOB, PRIMARY KEY (image, job, step)
);
CREATE TABLE IF NOT EXISTS classes (job, name TEXT, color TEXT, UNIQUE (job, name));
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    """Safe from several threads and processes. Reading creates no file."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / EDITS
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def rows(self, query: str, *values: Any) -> list[Any]:
        if self._connection is None and not self.path.exists():
            return []
        with self._open() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """All that is written within is saved together, or not at all."""
        with self._open() as connection:
            if connection.in_transaction:
                yield
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except sqlite3.Error as error:
            raise SegmenterError(f"{self.path}: {error}") from error

    def _connect(self) -> sqlite3.Connection:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SegmenterError(f"cannot write to {self.folder}: {error.strerror}") from error
        made = sqlite3.connect(self.path, _PATIENCE, isolation_level=None, check_same_thread=False)
        if not made.execute("SELECT 1 FROM sqlite_master").fetchone():
            made.executescript(_SCHEMA)
        application, version = made.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION:
            raise sqlite3.Error("was not written by segmenter; choose another output folder")
        if version > FORMAT_VERSION:
            raise sqlite3.Error("was written by a newer segmenter; upgrade this one")
        return made
