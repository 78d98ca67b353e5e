"""`report.html`: pages of thumbnails to check a run by eye."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from segmenter.batch.manifest import Record

if TYPE_CHECKING:
    from segmenter.result import Segmentation

REPORT = "report.html"

Card = tuple[dict[str, Any], dict[str, Any]]
"""What the page shows of an image, and the settings behind that."""

_SIDE = 200
_FULL_SIZE_KINDS = ("overlay", "cutout", "mean", "mask")


def thumbnail_kind(command: str) -> str:
    """Each command has thumbnails of its own, so that one does not make the other's stale."""
    return f"thumbnails/{command}"


def thumbnail_files(result: "Segmentation", kind: str, name: str) -> list[tuple[str, bytes]]:
    """One small JPEG: the photo on the left, and the overlay on the right."""
    import numpy as np

    from segmenter.export.formats.jpeg import encode_jpeg

    pair = np.hstack(result.preview(_SIDE))
    return [(f"{kind}/{name}.jpg", encode_jpeg(pair, result.picture.icc_profile))]


def size_histogram(result: "Segmentation") -> dict[str, int] | None:
    """How many counted things have a diameter from 2 ** (n / 8) pixels on, for each n."""
    import numpy as np

    from segmenter.labels.measures import diameters
    from segmenter.labels.runs import Runs

    if not result.is_count:
        return None
    runs = Runs.of(result.labels)
    sizes = diameters(runs.totals(runs.lengths)[runs.numbers > 0])
    return Counter(map(str, np.sort(8 * np.log2(sizes)).astype(int)))


def report_page(
    records: Iterable[Record], command: str, unreadable: Iterable[tuple[str, str]]
) -> Iterator[bytes]:
    """An image that several commands have results of is shown by this command's."""
    head, tail = Path(__file__).with_name(REPORT).read_bytes().split(b"@DATA@")
    yield head + b'{"images":['
    shared: dict[str, Any] | None = None
    folders: list[Card] = [({"name": path, "error": error}, {}) for path, error in unreadable]
    cards = chain(folders, (_card(record, command) for record in records))
    for number, (row, settings) in enumerate(cards):
        if settings:
            shared = settings if shared is None else shared
            shared = {name: value for name, value in shared.items() if settings.get(name) == value}
        yield (b",\n" if number else b"\n") + _inert_json(row)
    yield b'],"settings":' + _inert_json(shared or {}) + b"}" + tail


def _card(record: Record, command: str) -> Card:
    name = record.image + ("" if record.frame is None else f", frame {record.frame}")
    if record.latest.error:
        return {"name": name, "error": record.latest.error}, {}
    attempts = [output.made_by for output in record.outputs.values()]
    current = [a for a in attempts if a.inputs.get("image") == attempts[-1].inputs.get("image")]
    made = ([a for a in current if a.settings.get("command") == command] or current)[-1]
    urls = {
        kind: _url(output.files)
        for kind, output in record.outputs.items()
        if output.files and output.made_by.asks_the_same(made)
    }
    row: dict[str, Any] = {"name": name, "k": made.k, "seconds": made.seconds}
    row |= {"confidence": made.confidence, "sizes": made.sizes}
    row["thumbnail"] = urls.get(thumbnail_kind(made.settings.get("command", "")))
    row["link"] = next((urls[kind] for kind in _FULL_SIZE_KINDS if kind in urls), None)
    settings = {n: v for n, v in made.settings.items() if n not in ("boxes", "classes", "colors")}
    if colors := made.settings.get("colors"):
        row["classified"] = True
        settings["legend"] = list(zip(made.settings["classes"], colors, strict=True))
    return row, settings


def _url(files: Iterable[str]) -> str:
    return quote(os.fsencode(next(iter(files))))


def _inert_json(value: Any) -> bytes:
    """With no "<" in it, nothing can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()
