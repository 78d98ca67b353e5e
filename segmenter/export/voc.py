"""PASCAL VOC's two indexed images: each pixel's class, and its object."""

from collections.abc import Iterator, Sequence

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.export.kind import Files, Parts, Target
from segmenter.export.palette import indexed_png
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation

_VOID = 255


def files(result: Segmentation, target: Target) -> Files:
    runs, classes = Runs.of(result.labels), result.classes_by_label()
    numbers = target.class_numbers()
    of_label = np.array([n and numbers[classes[n]] + 1 for n in runs.numbers.tolist()])
    for folder, what, values in (
        ("Class", "classes", of_label),
        ("Object", "objects", runs.numbers),
    ):
        if values.max() >= _VOID:
            raise SegmenterError(f"voc numbers up to {_VOID - 1} {what}, not {values.max()}")
        image = runs.painted(values.astype(np.uint8))
        yield f"voc/Segmentation{folder}/{target.stem}.png", indexed_png(image)


def combine(parts: Parts, classes: Sequence[str]) -> Iterator[bytes]:
    """Line n, from 0, names class n."""
    for name in ("_background_" if "background" in classes else "background", *classes):
        yield f"{' '.join(name.splitlines())}\n".encode(errors="replace")
