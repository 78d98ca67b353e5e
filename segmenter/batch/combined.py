"""Files such as `coco.json`, which join a part from every image in the output folder."""

import hashlib
import os
from collections.abc import Collection, Container, Iterable, Iterator

from segmenter.batch.folder import OutputFolder
from segmenter.batch.manifest import Record
from segmenter.errors import SegmenterError
from segmenter.export import KINDS


def write_combined(
    folder: OutputFolder,
    kinds: Iterable[str],
    category: str,
    sources: Container[str | None] = (),
    succeeded: Container[str] = (),
) -> None:
    """Of this run's `sources`, take the names that `succeeded`; of others, those still there."""

    def counts(name: str, source: str | None) -> bool:
        if source in sources:
            return name in succeeded
        return source is None or os.path.lexists(folder.path / source)

    for kind in (KINDS[name] for name in kinds):
        if kind.combined_name is None:
            continue
        parts: list[str] = []
        made_from = hashlib.sha256(ascii(category).encode())
        for name, entry in sorted(folder.manifest.entries.items()):
            output = counts(name, entry.source) and folder.manifest[name].outputs.get(kind.name)
            if output and folder.is_whole(output):
                parts.extend(output.files)
                made_from.update(ascii(output.files).encode())
        if parts or folder.summaries.get(kind.combined_name):
            chunks = _combine(folder, kind.name, parts, category)
            folder.write_summary(kind.combined_name, chunks, made_from.hexdigest())


def visible_files(record: Record, kind: str) -> list[str]:
    """What a user looks for: the combined file, rather than an image's hidden part of it."""
    own = [path for path in record.outputs[kind].files if not path.startswith(".")]
    return [*own, combined] if (combined := KINDS[kind].combined_name) else own


def _combine(
    folder: OutputFolder, kind: str, parts: Collection[str], category: str
) -> Iterator[bytes]:
    reading = folder.path

    def contents() -> Iterator[bytes]:
        nonlocal reading
        for part in parts:
            reading = folder.path / part
            yield reading.read_bytes()

    combine = KINDS[kind].combine
    assert combine
    try:
        yield from combine(contents(), category)
    except (ValueError, KeyError, TypeError) as error:
        raise SegmenterError(f"{reading}: is damaged; delete it and repeat the run") from error
