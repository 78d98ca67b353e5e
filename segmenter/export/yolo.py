"""YOLO segmentation labels: a line per connected piece, in fractions of the image's size."""

import json
from collections.abc import Iterator, Sequence

from segmenter.export.kind import Files, Parts, Target
from segmenter.labels.polygons import polygons_with_slits
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    height, width = result.labels.shape
    number = f" %.{len(str(max(height, width))) + 3}f"  # to a thousandth of a pixel
    classes = result.classes_by_label()
    numbers = {name: str(number) for number, name in enumerate(target.classes or [target.category])}
    lines = [
        numbers[classes[label]]
        + number * ring.size % tuple((ring / (width, height)).ravel().tolist())
        + "\n"
        for label, ring in polygons_with_slits(result.labels)
    ]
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
