"""YOLO segmentation labels: a line per connected piece, in fractions of the image's size."""

import json
from collections.abc import Iterable, Iterator

from segmenter.export.formats.polygons import polygons_with_slits
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    height, width = result.labels.shape
    number = f" %.{len(str(max(height, width))) + 3}f"  # to a thousandth of a pixel
    lines = [
        "0" + number * ring.size % tuple((ring / (width, height)).ravel().tolist()) + "\n"
        for _, ring in polygons_with_slits(result.labels)
    ]
    yield f"yolo/{target.stem}.txt", "".join(lines).encode()


def combine(parts: Iterable[bytes], category: str) -> Iterator[bytes]:
    """The data set file, which alone names the class. A JSON string is also a YAML one."""
    name = json.dumps(category, ensure_ascii=False)
    yield f"train: images\nval: images\nnames:\n  0: {name}\n".encode(errors="replace")
