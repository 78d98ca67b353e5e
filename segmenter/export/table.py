"""`table.csv` and `summary.csv` for the whole folder, joined from a part for each image.

A part is a line of JSON, with the image's summary and the names of its columns, and then its rows.
"""

import codecs
import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from segmenter.export.kind import Files, Parts, Target
from segmenter.result import Segmentation

_FORMULA_STARTS = tuple("=+-@\t\r\n ")
_ROWS_AT_ONCE = 5000
_CLASS_COLUMNS = "count_", "fraction_"


def files(result: Segmentation, target: Target) -> Files:
    name = target.image or target.stem
    # Still the same path, but one that no spreadsheet takes for a formula.
    image: dict[str, Any] = {"image": "./" * name.startswith(_FORMULA_STARTS) + name}
    image |= {} if target.frame is None else {"frame": target.frame}
    table = result.table()
    summary = image | _summary(table, result)
    quoted = {
        name: _cell("'" * name.startswith(_FORMULA_STARTS) + name) for name in set(result.classes)
    }
    table["class"] = np.array([*map(quoted.get, table["class"])], object)
    head = json.dumps({"summary": summary, "columns": [*image, *table]})
    rows = _rows([*map(_cell, image.values())], [*table.values()])
    yield f".table/{target.stem}.part", b"".join([head.encode(), b"\n", *rows])


def combine(parts: Parts, classes: Sequence[str]) -> Iterator[bytes]:
    """Images may differ in their channels and units, so some cells may stay empty."""
    layouts: dict[tuple[str, ...], None] = {}
    is_ascii = True
    for head, rows in _opened(parts):
        layouts[tuple(head["columns"])] = None
        is_ascii &= rows.isascii()
    columns = _joined(layouts)
    yield _header(columns, is_ascii)
    for head, rows in _opened(parts):
        if head["columns"] == columns:
            yield rows
            continue
        for row in csv.DictReader(io.StringIO(rows.decode(), newline=""), head["columns"]):
            row |= {name: _cell(row[name]) for name in ("image", "class")}
            yield _line(row.get(name, "") for name in columns)


def summarise(parts: Parts, classes: Sequence[str]) -> Iterator[bytes]:
    rows = [head["summary"] for head, _ in _opened(parts)]
    columns = _joined(dict.fromkeys(map(tuple, rows)))
    absent = {name: 0 if name.startswith(_CLASS_COLUMNS) else None for name in columns}
    # A row of taught classes has all that its classifier knows, and says nothing of others.
    filled = ((dict.fromkeys(columns) if "count" not in row else absent) | row for row in rows)
    lines = b"".join(_line(map(_cell, row.values())) for row in filled)
    yield _header(columns, lines.isascii()) + lines


def _rows(shared: list[str], columns: list[np.ndarray]) -> Iterator[bytes]:
    """One format for a whole row is several times as fast as one for each cell."""
    formats = [cell.replace("%", "%%") for cell in shared]
    for place, column in enumerate(columns):
        if column.dtype.kind == "f" and not np.isfinite(column).all():
            columns[place] = np.array([*map(_cell, column.tolist())], object)
        formats.append("%.10g" if columns[place].dtype.kind == "f" else "%s")
    line = ",".join(formats) + "\r\n"
    for first in range(0, len(columns[0]), _ROWS_AT_ONCE):
        rows = zip(
            *(column[first : first + _ROWS_AT_ONCE].tolist() for column in columns), strict=True
        )
        yield "".join(map(line.__mod__, rows)).encode(errors="backslashreplace")


def _summary(table: dict[str, np.ndarray], result: Segmentation) -> dict[str, Any]:
    pixels, size = result.counted_pixels, "area" if "area" in table else "volume"
    if result.legend:
        return _shares(table, size, result.classes, pixels)
    summary: dict[str, Any] = {"count": result.k}
    for name, column in table.items():
        if name.startswith((size, "diameter")):
            summary[f"median_{name}"] = float(np.median(column)) if result.k else None
    for name in dict.fromkeys(result.classes):
        areas = table[size][table["class"] == name]
        summary |= {f"count_{name}": len(areas), f"fraction_{name}": int(areas.sum()) / pixels}
    return summary


def _shares(
    table: dict[str, np.ndarray], size: str, classes: Sequence[str], pixels: int
) -> dict[str, Any]:
    """Of taught classes, which are not things to count."""
    areas = {name: int(table[size][table["class"] == name].sum()) for name in classes}
    shares = {f"fraction_{name}": area / pixels if pixels else None for name, area in areas.items()}
    return {size: pixels, **shares}


def _opened(parts: Parts) -> Iterator[tuple[dict[str, Any], bytes]]:
    for _, data in parts:
        head, rows = data.split(b"\n", 1)
        yield json.loads(head), rows


def _joined(layouts: Iterable[Sequence[str]]) -> list[str]:
    """Every column once, each new one after the one that it follows in its own layout."""
    columns = ["image"]
    for layout in layouts:
        for before, name in pairwise(layout):
            if name not in columns:
                columns.insert(columns.index(before) + 1, name)
    return columns


def _header(columns: list[str], is_ascii: bool) -> bytes:
    """Excel needs a byte-order mark to read "µ", and Python's csv module is better off without."""
    line = _line(name if name.isidentifier() else _cell(name) for name in columns)
    return line if is_ascii and line.isascii() else codecs.BOM_UTF8 + line


def _line(cells: Iterable[str]) -> bytes:
    return (",".join(cells) + "\r\n").encode(errors="backslashreplace")


def _cell(value: Any) -> str:
    """Text is always quoted, for spreadsheets that split at semicolons too."""
    if isinstance(value, float):
        return f"{value:.10g}" if math.isfinite(value) else ""
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)
