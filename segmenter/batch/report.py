"""`report.html`: pages of thumbnails to check a run by eye, and to share it."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from segmenter.batch.manifest import MANIFEST, Attempt, Record
from segmenter.export import KINDS

if TYPE_CHECKING:
    from segmenter.result import Segmentation

REPORT = "report.html"
THUMBNAIL_SIDE = 256

Card = tuple[dict[str, Any], dict[str, Any]]
"""What the page shows of an image, and the settings behind that."""

_FULL_SIZE_KINDS = "overlay", "cutout", "mean", "mask"
_PAGE = Path(__file__).with_name("page")
_MODULES = "dom", "address", "card", "histogram", "gallery", "report"  # each after its imports


def thumbnail_kind(command: str) -> str:
    """Each command has thumbnails of its own, so that one does not make the other's stale."""
    return f"thumbnails/{command}"


def thumbnail_files(result: "Segmentation", kind: str, name: str) -> list[tuple[str, bytes]]:
    """One small JPEG: the photo on the left, and the overlay on the right."""
    import numpy as np

    from segmenter.export.formats.jpeg import encode_jpeg

    pair = np.hstack(result.preview(THUMBNAIL_SIDE))
    return [(f"{kind}/{name}.jpg", encode_jpeg(pair, result.small.picture.icc_profile))]


def size_histogram(result: "Segmentation") -> dict[str, int] | None:
    """How many counted things have a diameter from 2 ** (n / 8) pixels on, for each n."""
    import numpy as np

    if not result.is_count:
        return None
    steps, counts = np.unique((8 * np.log2(result.diameters())).astype(int), return_counts=True)
    return dict(zip(map(str, steps), counts.tolist(), strict=True))


def figures(made: Attempt) -> dict[str, Any]:
    """What a card says of a result, here and in the editor."""
    own = {"job": made.settings.get("command"), "k": made.k, "seconds": made.seconds}
    own |= {"confidence": made.confidence, "sizes": made.sizes}
    return {name: value for name, value in own.items() if value is not None}


def frame_label(name: str, frame: int | None) -> str:
    return name if frame is None else f"{name}, frame {frame}"


def common_folder(paths: Iterable[str]) -> str:
    with suppress(ValueError):  # there are none, or some are absolute and some not
        return os.path.commonpath({os.path.dirname(path) for path in paths}) or Path.cwd().name  # noqa: PTH120
    return ""


def report_page(
    records: Iterable[Record], command: str, unreadable: Iterable[tuple[str, str]], folder: Path
) -> Iterator[bytes]:
    """An image that several commands have results of is shown by this command's."""
    head, tail = _template().encode().split(b"@DATA@")
    yield head + b'{"images":['
    shared: dict[str, Any] | None = None
    place, paths, joined = cache(lambda way: _as_typed(folder, way)), [], dict[str, None]()
    folders: list[Card] = [({"name": path, "error": error}, {}) for path, error in unreadable]
    cards = chain(folders, (_card(record, command, place) for record in records))
    for number, (row, settings) in enumerate(cards):
        if settings:
            shared = settings if shared is None else shared
            shared = {name: value for name, value in shared.items() if settings.get(name) == value}
        paths += [row["path"]] if "path" in row else []
        joined |= dict.fromkeys(row.pop("joined", ()))
        yield (b",\n" if number else b"\n") + _inert_json(row)
    date = datetime.fromtimestamp((folder / MANIFEST).stat().st_mtime).isoformat(" ", "minutes")
    run = {"folder": common_folder(paths), "command": command, "date": date, "files": [*joined]}
    yield b'],"run":%b,"settings":%b}' % (_inert_json(run), _inert_json(shared or {})) + tail


def _template() -> str:
    """As one file, since a page that is opened from disk may load no modules."""
    script = "".join((_PAGE / f"{name}.js").read_text("utf-8") for name in _MODULES)
    script = re.sub(r"^import .*\n|^export ", "", script, flags=re.MULTILINE)
    page = (_PAGE / REPORT).read_text("utf-8").replace("@SCRIPT@", script)
    return page.replace("@STYLE@", (_PAGE / "gallery.css").read_text("utf-8"))


def _card(record: Record, command: str, place: Callable[[str], str]) -> Card:
    row: dict[str, Any] = {"name": frame_label(record.image, record.frame)}
    if record.source:
        way, file = posixpath.split(record.source)
        row |= {"path": os.path.join(place(way), file), "photo": _url(record.source)}  # noqa: PTH118
    if record.latest.error:
        return row | {"error": record.latest.error}, {}
    attempts = [output.made_by for output in record.outputs.values()]
    current = [a for a in attempts if a.inputs.get("image") == attempts[-1].inputs.get("image")]
    made = ([a for a in current if a.settings.get("command") == command] or current)[-1]
    row |= figures(made) | {"outputs": {}, "joined": []}
    for kind, output in record.outputs.items():
        is_shown = output.made_by.asks_the_same(made)
        if is_shown and kind == thumbnail_kind(made.settings.get("command", "")):
            row["thumbnail"] = _url(*output.files)
        elif kind in KINDS and output.made_by in current:
            row["outputs"] |= _links(kind, [*output.files])
            row["joined"] += KINDS[kind].combined
            if is_shown and output.files and kind in _FULL_SIZE_KINDS:
                row["shown"] = min(kind, row.get("shown", kind), key=_FULL_SIZE_KINDS.index)
    settings = {n: v for n, v in made.settings.items() if n not in ("boxes", "classes", "colors")}
    if colors := made.settings.get("colors"):
        settings["legend"] = list(zip(made.settings["classes"], colors, strict=True))
    return row, settings


def _links(kind: str, files: list[str]) -> dict[str, str]:
    """To its one file, to its folder of masks, or to the joined files that hold its part."""
    own = [path for path in files if not path.startswith(".")]
    if kind == "masks" and own:
        return {kind: _url(posixpath.dirname(own[0]) + "/")}
    if len(own) == 1:
        return {kind: _url(own[0])}
    names = {path.split("/")[1]: path for path in own} or {p: p for p in KINDS[kind].combined}
    return {name: _url(path) for name, path in names.items()}


def _as_typed(folder: Path, way: str) -> str:
    """A folder of sources as one would give it to a command here."""
    real = Path(os.path.normpath(folder.resolve() / way))
    here = Path.cwd().resolve()
    return (
        "" if real == here else str(real.relative_to(here) if real.is_relative_to(here) else real)
    )


def _url(path: str) -> str:
    return Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))


def _inert_json(value: Any) -> bytes:
    """With no "<" in it, nothing can end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()
