"""YOLO segmentation labels: a line per segment, in fractions of the image's size."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from segmenter.export.kind import Files, Parts, Target
from segmenter.labels.outlines import outlines
from segmenter.labels.threads import threaded
from segmenter.result import Segmentation

# Ultralytics truncates a point and supervision rounds it. From here both reach the same pixel.
_INTO_PIXEL = 0.49


def files(result: Segmentation, target: Target) -> Files:
    height, width = result.labels.shape
    number = f" %.{len(str(max(height, width))) + 3}f"  # to a thousandth of a pixel
    classes, numbers, lines = result.classes_by_label(), target.class_numbers(), []
    for label, rings in outlines(result.labels, target.exact_polygons):
        shares = (np.floor(threaded(rings)) + _INTO_PIXEL) / (width, height)
        points = number * shares.size % tuple(shares.ravel().tolist())
        lines.append(f"{numbers[classes[label]]}{points}\n")
    yield f"yolo/{target.stem}.txt", "".join(lines).encode()


def combine(parts: Parts, classes: Sequence[str]) -> Iterator[bytes]:
    """The data set file, which alone names the classes."""
    names = "".join(f'  {number}: "{_escaped(name)}"\n' for number, name in enumerate(classes))
    yield f"train: images\nval: images\nnames:\n{names}".encode()


def _escaped(name: str) -> str:
    """For YAML's double quotes, which take no control characters as they are."""
    return "".join(
        json.dumps(char, ensure_ascii=False)[1:-1] if char.isprintable() else f"\\U{ord(char):08x}"
        for char in name
    )
