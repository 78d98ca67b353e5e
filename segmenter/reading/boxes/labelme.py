"""LabelMe's JSON. Shapes with the same label and group are one object."""

import json
import math
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from segmenter.errors import SegmenterError
from segmenter.reading.boxes.entry import Boxes, around, numbers

_WITHOUT_AREA = "point", "points", "line", "linestrip"


def boxes(file: Path, vocabulary: Sequence[str]) -> Boxes:
    document = json.loads(file.read_bytes())
    if "shapes" not in document:
        raise SegmenterError("is not a LabelMe file, as it has no shapes")
    things: dict[tuple[str, object], list[float]] = {}
    for place, shape in enumerate(document["shapes"]):
        if shape.get("shape_type") in _WITHOUT_AREA:
            continue
        points = numbers(chain(*shape["points"]))
        if shape.get("shape_type") == "circle":
            (x, y), radius = points[:2], math.dist(points[:2], points[2:])
            points = [x - radius, y - radius, x + radius, y + radius]
        group = (place,) if shape.get("group_id") is None else shape["group_id"]
        things.setdefault((str(shape["label"]), group), []).extend(points)
    width, height = numbers(document.get(side) or 0 for side in ("imageWidth", "imageHeight"))
    classes = [label for label, _ in things]
    return Boxes(list(map(around, things.values())), classes, vocabulary, (width, height))
