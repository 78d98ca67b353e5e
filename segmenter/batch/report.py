"""`report.html`: pages of thumbnails to check a run by eye."""

import io
import json
import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from segmenter.batch.manifest import Record
from segmenter.batch.request import Request

if TYPE_CHECKING:
    from segmenter.result import Segmentation

REPORT = "report.html"

_SIDE = 200
_FULL_SIZE_KINDS = ("overlay", "cutout", "mean", "mask")


def thumbnail_kind(command: str) -> str:
    """Each command has thumbnails of its own, so that one does not make the other's stale."""
    return f"thumbnails/{command}"


def thumbnail_files(result: "Segmentation", kind: str, name: str) -> list[tuple[str, bytes]]:
    """One small JPEG: the photo on the left, and the overlay on the right."""
    import numpy as np
    from PIL import Image

    from segmenter.drawing import overlay
    from segmenter.image import Picture

    height, width = result.labels.shape
    scale = min(1, _SIDE / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    # Two samples a side for each pixel keep the cost the same for any size of photo.
    step = max(1, int(0.5 / scale))
    sampled = Image.fromarray(result.picture.display[::step, ::step])
    photo = np.asarray(sampled.resize(size, Image.Resampling.BOX))
    columns, rows = (
        ((np.arange(n) + 0.5) * old / n).astype(int)
        for n, old in zip(size, (width, height), strict=True)
    )
    drawn = overlay(Picture(photo, photo, is_rgb=True), result.labels[np.ix_(rows, columns)])
    encoded = io.BytesIO()
    pair = Image.fromarray(np.hstack([photo, drawn]))
    pair.save(encoded, "JPEG", quality=80, icc_profile=result.picture.icc_profile)
    return [(f"{kind}/{name}.jpg", encoded.getvalue())]


def report_page(
    records: Iterable[Record], request: Request, unreadable: Iterable[tuple[str, str]]
) -> Iterator[bytes]:
    head, tail = Path(__file__).with_name(REPORT).read_bytes().split(b"@DATA@")
    yield head
    yield b'{"settings":' + _inert_json(request.settings) + b',"images":['
    rows = (_row(record, request) for record in records)
    folders = ({"name": path, "error": error} for path, error in unreadable)
    for number, row in enumerate(row for group in (folders, rows) for row in group):
        yield (b",\n" if number else b"\n") + _inert_json(row)
    yield b"]}" + tail


def _row(record: Record, request: Request) -> dict[str, Any]:
    name = posixpath.join(posixpath.dirname(record.name), posixpath.basename(record.source or ""))
    if record.frame is not None:
        name += f", frame {record.frame}"
    if record.latest.error:
        return {"name": name, "error": record.latest.error}
    row: dict[str, Any] = {"name": name}
    if thumbnail := record.outputs.get(thumbnail_kind(request.command)):
        made = thumbnail.made_by
        row |= {"k": made.k, "seconds": made.seconds, "thumbnail": _url(thumbnail.files)}
    if shown := [kind for kind in _FULL_SIZE_KINDS if kind in request.kinds]:
        row["link"] = _url(record.outputs[shown[0]].files)
    return row


def _url(files: Iterable[str]) -> str:
    return quote(os.fsencode(next(iter(files))))


def _inert_json(value: Any) -> bytes:
    """With no "<" in it, nothing can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()
