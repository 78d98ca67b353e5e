"""Giving each source an output name of its own."""

import hashlib
import os
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from segmenter.batch.folder import OutputFolder
from segmenter.batch.sources import Source
from segmenter.files import stamp


def frame_name(stem: str, frame: int) -> str:
    return f"{stem}_{frame:04d}"


class Names:
    """A source is named by its path less the extension, or by more where that would clash."""

    def __init__(self, sources: Sequence[Source], folder: OutputFolder) -> None:
        self._folder = folder
        self._read_manifest()
        if self._follow_moves(sources):
            self._read_manifest()
        self._contested: set[str] = set()
        self._names = self._settle(sources)
        for source in sources:
            self._names[source.key] = self._held_by(source) or self._names[source.key]
        self._taken = set(map(_fold, self._names.values()))

    def of(self, source: Source, frames: int = 1) -> list[str]:
        """The name of each frame."""
        name = self._names[source.key]
        if frames == 1:
            return [name]
        prefix = name
        while True:
            names = [frame_name(prefix, frame) for frame in range(frames)]
            if all(_fold(n) not in self._taken and self._is_free(n, source) for n in names):
                return names
            prefix += _suffix(source) or "_"

    def recorded(self, source: Source) -> list[str]:
        """The names under which the manifest knows this source."""
        return self._recorded.get(source.key, [])

    def obsolete(self, source: Source, current: Sequence[str]) -> list[str]:
        """Recorded names that this run replaces: frames that are gone, or a name now in dispute."""
        name = self._names[source.key]
        return [
            old
            for old in sorted(set(self.recorded(source)) - set(current))
            if self._base(old) in (name, name + _suffix(source))
            or _fold(self._base(old)) in self._contested
        ]

    def _read_manifest(self) -> None:
        self._recorded: dict[str, list[str]] = {}
        self._holders: dict[str, str | None] = {}
        for name, entry in self._folder.manifest.entries.items():
            if entry.source is not None:
                self._recorded.setdefault(entry.source, []).append(name)
            if entry.has_outputs:
                self._holders[_fold(name)] = self._holders[_fold(self._base(name))] = entry.source

    def _follow_moves(self, sources: Sequence[Source]) -> bool:
        """Hand the records of a file that has vanished to the same file in its new place."""
        manifest, moved = self._folder.manifest, False
        for source in sources if self._holders else ():
            for name in () if source.key in self._recorded else _candidates(source):
                old = self._holders.get(_fold(name))
                if old not in self._recorded or os.path.lexists(self._folder.path / old):
                    continue
                records = [manifest[name] for name in self._recorded[old]]
                if records[-1].latest.inputs.get("image") == stamp(source.path):
                    for record in records:
                        manifest.append(replace(record, source=source.key))
                    del self._recorded[old]
                    moved = True
                    break
        return moved

    def _settle(self, sources: Sequence[Source]) -> dict[str, str]:
        """Move every party to a clash on to its next candidate, until none is left."""
        names = {source.key: next(_candidates(source)) for source in sources}
        while True:
            claims = Counter(map(_fold, names.values()))
            losers = [
                source
                for source in sources
                if claims[_fold(names[source.key])] > 1
                or not self._is_free(names[source.key], source)
            ]
            if not losers:
                return names
            self._contested.update(_fold(names[source.key]) for source in losers)
            for source in losers:
                free = (name for name in _candidates(source) if _fold(name) not in self._contested)
                names[source.key] = next(free)

    def _held_by(self, source: Source) -> str | None:
        """A fitting name from an earlier run, so that redoing part of a folder updates it."""
        held = {self._base(name) for name in self.recorded(source)}
        for name in _candidates(source) if held else ():
            folded = _fold(name)
            is_ours = name in held and self._holders.get(folded) == source.key
            if is_ours and folded not in self._contested:
                return name
        return None

    def _is_free(self, name: str, source: Source) -> bool:
        holder = self._holders.get(_fold(name), source.key)
        # Where a's holder is also an a.png, the extension would not tell the two apart.
        twin = self._holders.get(_fold(name.removesuffix(_suffix(source)))) or source.key
        same_file_name = posixpath.basename(twin) == posixpath.basename(source.key)
        return holder == source.key and (twin == source.key or not same_file_name)

    def _base(self, name: str) -> str:
        entry = self._folder.manifest.entries.get(name)
        return name if entry is None or entry.frame is None else name.rpartition("_")[0]


def _candidates(source: Source) -> Iterator[str]:
    """First trip/a, then trip/a.jpg, the same with the folders above, and last a coded name."""
    stem, suffix = posixpath.splitext(source.relative)
    yield from (stem, stem + suffix)
    above = Path(os.path.normpath(Path(source.path).absolute())).parts[1 : -1 - stem.count("/")]
    for depth in range(1, len(above) + 1):
        longer = "/".join((*above[-depth:], stem))
        yield from (longer, longer + suffix)
    code = hashlib.sha256(os.fsencode(source.key)).hexdigest()
    yield from (f"{stem}-{code[:length]}" for length in range(6, len(code)))


def _suffix(source: Source) -> str:
    return posixpath.splitext(source.relative)[1]


def _fold(name: str) -> str:
    """One spelling for the names that macOS or Windows would take for the same file."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return name if folded == name else folded  # the same string, rather than a copy to keep
