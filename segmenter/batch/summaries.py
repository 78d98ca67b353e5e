"""The files about the whole output folder: `report.html`, and joined ones such as `coco.json`."""

import hashlib
import logging
import os
from collections.abc import Container, Iterable, Iterator

from segmenter.batch.classes import folder_classes
from segmenter.batch.folder import ConflictError, OutputFolder
from segmenter.batch.manifest import Record
from segmenter.batch.report import REPORT, report_page
from segmenter.batch.sources import still_shows
from segmenter.errors import SegmenterError
from segmenter.export import KINDS, Kind
from segmenter.options import DEFAULT_CLASS

log = logging.getLogger("segmenter")


def has_report(folder: OutputFolder) -> bool:
    return REPORT in folder.summaries.entries and (folder.path / REPORT).exists()


def write_report(
    folder: OutputFolder,
    command: str,
    named: Container[str] = (),
    current: Container[str] = (),
    unreadable: Iterable[tuple[str, str]] = (),
) -> bool:
    """Of every image that is still there, or whose source this run `named`. Returns success."""
    records = (
        record
        for record in _one_for_each_image(folder, current)
        if not record.source
        or record.source in named
        or os.path.lexists(folder.path / record.source)
    )
    try:
        folder.write_summary(REPORT, report_page(records, command, unreadable, folder.path))
    except ConflictError as conflict:
        log.warning("no new report: %s", conflict)
        return False
    return True


def write_combined(
    folder: OutputFolder, asked: Container[str], current: Container[str] = ()
) -> None:
    """For the kinds that were asked for, and for those that have lost an image's part."""
    kinds = [k for k in KINDS.values() if k.name in asked or k.name in folder.retired_kinds]
    if kinds := [kind for kind in kinds if kind.combined]:
        classes = folder_classes(folder)
    conflicts = []
    for kind in kinds:
        parts = _Parts(folder, kind, classes, current)
        for path in kind.combined:
            try:
                if parts.files or folder.summaries.get(path):
                    folder.write_summary(path, parts.combined(path), parts.digest)
            except ConflictError as conflict:
                if kind.name in asked:
                    conflicts.append(conflict)
                else:
                    log.warning("%s is out of date: %s", path, conflict)
    if conflicts:
        raise conflicts[0]


def visible_files(record: Record, kind: str) -> list[str]:
    """What a user looks for: the combined file, rather than an image's hidden part of it."""
    own = [path for path in record.outputs[kind].files if not path.startswith(".")]
    return [*own, *KINDS[kind].combined]


def _one_for_each_image(
    folder: OutputFolder, current: Container[str], kind: str | None = None
) -> Iterator[Record]:
    """Runs of a folder and of its parent name an image twice. The `current` or longer counts.

    With `kind`, only among the records that have it. Each name given to `save` stands by itself.
    """
    chosen: dict[object, tuple[bool, int, str]] = {}
    for record in folder.manifest.records():
        if kind is None or kind in record.outputs:
            is_saved = record.latest.settings.get("command") == "save"
            image = record.name if is_saved else (record.source, record.frame)
            rank = record.name in current, len(record.name), record.name
            chosen[image] = max(rank, chosen.get(image, rank))
    return (folder.manifest[name] for name in sorted(rank[2] for rank in chosen.values()))


class _Parts:
    """The files of one kind that still hold, with their images' classes."""

    def __init__(
        self, folder: OutputFolder, kind: Kind, classes: list[str], current: Container[str]
    ) -> None:
        self._kind, self._classes, self._reading = kind, classes, folder.path
        self._folder = folder.path
        self.files: list[tuple[str, str]] = []
        made_from = hashlib.sha256(ascii(classes).encode())
        lost, commands = 0, set()
        for record in _one_for_each_image(folder, current, kind.name):
            if not folder.is_whole(output := record.outputs[kind.name]):
                lost += 1
            elif not record.source or still_shows(folder.path / record.source, output.made_by):
                commands.add(output.made_by.settings.get("command"))
                category = output.made_by.annotation.get("category", DEFAULT_CLASS)
                self.files += [(category, path) for path in output.files]
                made_from.update(ascii((category, output.files)).encode())
        self.digest = made_from.hexdigest()
        if lost:
            log.warning("%s is missing for %d of the images; run them again", kind.name, lost)
        if kind.name == "table" and len(commands) > 1:
            log.warning(
                "the tables mix the results of %s", " and ".join(sorted(map(str, commands)))
            )

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        for category, path in self.files:
            self._reading = self._folder / path
            yield category, self._reading.read_bytes()

    def combined(self, path: str) -> Iterator[bytes]:
        try:
            yield from self._kind.combine(path, self, self._classes)
        except (ValueError, KeyError, TypeError) as error:
            message = f"{self._reading}: is damaged; delete it and repeat the run"
            raise SegmenterError(message) from error
