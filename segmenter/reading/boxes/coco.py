"""COCO's annotations, and its detection results, which name no files or classes by themselves."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from segmenter.errors import SegmenterError
from segmenter.reading.boxes.entry import Boxes, Entry, numbers


def entries(file: Path, document: Any, legend: dict[str, Any]) -> Iterator[Entry]:
    """`legend` is a COCO document with the images and categories that this one lacks."""
    is_result = isinstance(document, list)
    document = legend | ({"annotations": document} if is_result else document)
    images = {str(image["id"]): image for image in document.get("images", ())}
    rows: dict[str, list[Any]] = {number: [] for number in images}
    for row in document["annotations"]:
        if images and str(row["image_id"]) not in images:
            raise SegmenterError(f"a box is in image {row['image_id']!r}, which is not listed")
        rows.setdefault(str(row["image_id"]), []).append(row)
    names = class_names(document) or _names_in(document["annotations"])
    for number, own in rows.items():
        image = images[number] if images else own[0]
        name = image["file_name"] if images else image.get("file_name")
        size = numbers(image.get(side) or 0 for side in ("width", "height")) if images else (0, 0)
        yield Entry(
            str(name or number),
            file,
            partial(_boxes, own, names, *size, is_result=is_result),
            not name,
        )


def class_names(document: dict[str, Any]) -> dict[int, str]:
    categories = document.get("categories", ())
    return dict(sorted((int(one["id"]), str(one["name"])) for one in categories))


def _names_in(rows: list[Any]) -> dict[int, str]:
    names = {int(row["category_id"]): row.get("category_name") for row in rows}
    return {number: str(names[number] or number) for number in sorted(names)}


def _boxes(
    rows: list[Any], names: dict[int, str], width: float, height: float, *, is_result: bool
) -> Boxes:
    """A detector's best come first, since of two boxes on one thing the earlier has it."""
    corners, classes = [], []
    for row in sorted(rows, key=lambda row: -float(row.get("score") or 0) * is_result):
        if int(row.get("iscrowd") or 0):
            continue
        if (number := int(row["category_id"])) not in names:
            raise SegmenterError(f"a box has the category {number}, which is not listed")
        x, y, wide, tall = numbers(row["bbox"])
        corners.append([x, y, x + wide, y + tall])
        classes.append(names[number])
    return Boxes(corners, classes, list(names.values()), (width, height))
