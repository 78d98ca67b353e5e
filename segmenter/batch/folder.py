"""The output folder, and the one way that files get into it without loss.

Workers only stage files. The process that holds the lock then sets aside what they replace,
appends the record, and moves them into place; if a step fails, it undoes the others. Wherever it is
killed, each file of ours is either as the manifest describes it or missing, so it is never taken
for the user's own.
"""

import errno
import hashlib
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from segmenter.batch.manifest import (
    MANIFEST,
    Attempt,
    Hashes,
    Manifest,
    Output,
    Record,
    read_records,
)
from segmenter.errors import SegmenterError
from segmenter.files import sha256_of

PRIVATE = ".segmenter"

_EMPTY = hashlib.sha256().hexdigest()
_BAD_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL)
_IN_USE = (errno.EACCES, errno.EPERM, errno.EBUSY, errno.ETXTBSY)

log = logging.getLogger("segmenter")


class ConflictError(SegmenterError):
    """Something is in the way of one image's outputs. The other images can go on."""


class Staged(NamedTuple):
    """A finished file that waits to be moved into place."""

    path: str
    sha256: str


StagedKinds = dict[str, dict[str, Staged]]
"""By kind, and then by the path within the output folder."""


def stage(staging: Path, chunks: Iterable[bytes] | Callable[[IO[bytes]], None]) -> Staged:
    """From its contents, or from what writes them."""
    path, digest = staging / uuid.uuid4().hex, hashlib.sha256()
    if callable(chunks):
        with path.open("wb") as file:
            chunks(file)
        return Staged(str(path), sha256_of(path))
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            digest.update(chunk)
    return Staged(str(path), digest.hexdigest())


@dataclass
class OutputFolder:
    path: Path
    staging: Path
    manifest: Manifest
    summaries: Manifest
    """The same record of the files that describe the whole folder."""
    overwrite: bool
    inputs: list[str] = field(default_factory=list)
    """The files that are never replaced, whatever the user asks."""
    retired_kinds: set[str] = field(default_factory=set)
    """The kinds of which this run has removed an output."""

    def is_whole(self, output: Output) -> bool:
        """Whether all the files are there, edited or not."""
        return all(self._holds(path, sha256) for path, sha256 in output.files.items())

    def commit(
        self, record: Record, staged: StagedKinds, manifest: Manifest | None = None
    ) -> Record:
        """Make these the name's files of their kinds; on a `ConflictError`, nothing has changed."""
        manifest = manifest or self.manifest
        before = manifest.get(record.name)
        if before and before.outputs and before.owner != record.owner and not self.overwrite:
            raise ConflictError(
                f"{self.path} holds another image's outputs under the name {record.name!r}; "
                "choose another name, or overwrite them"
            )
        kept = dict(before.outputs) if before else {}
        old = _merged(kept.pop(kind).files for kind in staged if kind in kept)
        new = {path: file for files in staged.values() for path, file in files.items()}
        for kind, files in staged.items():
            kept[kind] = Output({path: file.sha256 for path, file in files.items()}, record.latest)
        record = replace(record, outputs=kept)
        aside = {path: self.staging / uuid.uuid4().hex for path in {**old, **new}}
        try:
            moves, stale = self._changes(old, new)
            with _undone_on_error() as undo:
                for path in [*stale, *moves]:
                    if os.path.lexists(self.path / path):
                        with self._naming(path):
                            (self.path / path).replace(aside[path])
                        undo(aside[path].rename, self.path / path)
                if record != before:
                    manifest.append(record)
                    undo(manifest.append, before or replace(record, outputs={}))
                for path in moves:
                    with self._naming(path):
                        (self.path / path).parent.mkdir(parents=True, exist_ok=True)
                        Path(new[path].path).replace(self.path / path)
                    undo((self.path / path).unlink)
        finally:
            for leftover in [*aside.values(), *(Path(file.path) for file in new.values())]:
                with suppress(OSError):
                    leftover.unlink()
        return record

    def retire(self, record: Record, kinds: Collection[str]) -> None:
        """Remove these kinds of a name, except what has been edited or is in use."""
        gone = {kind: output.files for kind, output in record.outputs.items() if kind in kinds}
        if not gone and not record.latest.error:
            return
        for path, sha256 in _merged(gone.values()).items():
            try:
                with self._naming(path):
                    if self._must_clear(path, sha256):
                        (self.path / path).unlink()
            except ConflictError:
                log.warning("%s is out of date, and is left as it is", self.path / path)
        kept = {kind: output for kind, output in record.outputs.items() if kind not in gone}
        self.manifest.append(
            replace(record, outputs=kept, latest=replace(record.latest, error=None))
        )
        self.retired_kinds.update(gone)

    def write_summary(self, path: str, chunks: Iterable[bytes], made_from: str = "") -> None:
        """Write a file about the whole folder, unless `made_from` is given and has not changed."""
        attempt = Attempt({}, {"parts": made_from})
        before = self.summaries.get(path)
        unchanged = before and before.latest == attempt and self.is_whole(before.outputs[path])
        if not (made_from and unchanged) or self.overwrite:
            staged = {path: {path: stage(self.staging, chunks)}}
            self.commit(Record(path, None, attempt), staged, self.summaries)

    @cached_property
    def _real_inputs(self) -> set[str]:
        return {os.path.realpath(path).casefold() for path in self.inputs}

    @contextmanager
    def _naming(self, path: str) -> Iterator[None]:
        """Tell the trouble of one file from that of the whole disk."""
        try:
            yield
        except OSError as error:
            in_use = error.errno in _IN_USE or isinstance(error, PermissionError)
            if not in_use and error.errno not in _BAD_NAME:
                raise
            cause = f"{error.strerror or error}{'; is it open in another program?' * in_use}"
            raise ConflictError(f"cannot write {self.path / path}: {cause}") from error

    def _changes(self, old: Hashes, new: dict[str, Staged]) -> tuple[list[str], list[str]]:
        """The paths to write, and those to clear."""
        moves, stale = [], []
        for path in {**new, **old}:
            with self._naming(path):
                if path in new and self._must_write(path, new[path].sha256, old.get(path)):
                    moves.append(path)
                elif path not in new and self._must_clear(path, old[path]):
                    stale.append(path)
        return moves, stale

    def _must_write(self, path: str, sha256: str, recorded: str | None) -> bool:
        if sha256 == recorded and self._holds(path, sha256) and not self.overwrite:
            return False  # the result is the same, so any edit of it still stands
        if self._hash(path) == sha256:
            return False
        self._must_clear(path, recorded)
        return True

    def _must_clear(self, path: str, recorded: str | None) -> bool:
        """Whether a file is there. Raises if it is one that may not be lost."""
        file = self.path / path
        if not os.path.lexists(file) or not is_inside(path):
            return False
        if os.path.realpath(file).casefold() in self._real_inputs:
            raise ConflictError(f"{file} is an input of this run; choose another output folder")
        if file.is_dir():
            raise ConflictError(f"cannot write {file}: a folder has that name")
        if self.overwrite or (recorded and self._hash(path) in (recorded, _EMPTY)):
            return True
        cause = "has been edited" if recorded else "was not written for this image by segmenter"
        raise ConflictError(f"{file} {cause}; move it away, or use --overwrite")

    def _holds(self, path: str, sha256: str) -> bool:
        try:  # a power cut can leave an empty file, which is no edit
            return os.stat(f"{self.path}/{path}").st_size > 0 or sha256 == _EMPTY  # noqa: PTH116
        except OSError:
            return False

    def _hash(self, path: str) -> str | None:
        return sha256_of(self.path / path) if (self.path / path).is_file() else None


@contextmanager
def open_folder(path: Path, overwrite: bool, only: str | None = None) -> Iterator[OutputFolder]:
    """Lock the folder and read its manifest. If nothing gets recorded, no trace is left."""
    private = path / PRIVATE
    staging = private / "staging" / uuid.uuid4().hex  # out of reach of a killed run's workers
    created = [folder for folder in (path, *path.parents) if not os.path.lexists(folder)]
    try:
        if (path / MANIFEST).exists():
            next(read_records(path / MANIFEST), None)  # refuse another's before leaving a trace
        with _locked(path), ExitStack() as stack:
            stack.callback(_tidy, path, created)
            shutil.rmtree(staging.parent, ignore_errors=True)
            staging.mkdir(parents=True)
            manifest = Manifest(path / MANIFEST, only)
            stack.callback(manifest.close)
            summaries = Manifest(private / "summaries.jsonl")
            stack.callback(summaries.close)
            yield OutputFolder(path, staging.absolute(), manifest, summaries, overwrite)
            manifest.compact(staging)
            summaries.compact(staging)
    except OSError as error:
        raise SegmenterError(f"cannot write to {path}: {error.strerror or error}") from error


def is_inside(path: str) -> bool:
    """Whether a relative path stays within the folder that it starts from."""
    return not Path(path).anchor and ".." not in Path(path).parts


@contextmanager
def _undone_on_error() -> Iterator[Callable[..., object]]:
    """Gives a function that notes how to take a step back."""
    steps = ExitStack()
    try:
        yield steps.callback
    except Exception:
        steps.close()
        raise


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(path / PRIVATE / "lock")
    while not lock.is_locked:
        (path / PRIVATE).mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # a run that wrote nothing has just removed the folder
            try:
                lock.acquire(timeout=1)
            except Timeout:
                log.info("waiting for another run that is writing to %s", path)
                lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _tidy(path: Path, created: list[Path]) -> None:
    shutil.rmtree(path / PRIVATE / "staging", ignore_errors=True)
    with suppress(OSError):
        if not (path / MANIFEST).stat().st_size:
            (path / MANIFEST).unlink()
            shutil.rmtree(path / PRIVATE)
            for folder in created:
                folder.rmdir()


def _merged(groups: Iterable[Hashes]) -> Hashes:
    return {path: sha256 for files in groups for path, sha256 in files.items()}
