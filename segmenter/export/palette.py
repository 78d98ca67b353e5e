"""Segment numbers as an indexed PNG, in the colours of PASCAL VOC."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    if result.labels.max() < 256:
        data = indexed_png(result.labels.astype(np.uint8))
    else:  # more than a palette holds
        runs = Runs.of(result.labels)
        data = encode_png(runs.painted(_colours(runs.numbers)))
    yield f"palette/{target.stem}.png", data


def indexed_png(numbers: np.ndarray) -> bytes:
    return encode_png(numbers, palette=_colours(np.arange(256)))


def _colours(numbers: np.ndarray) -> np.ndarray:
    """Deal each number's 24 lowest bits out to red, green and blue, from their top bits down."""
    colours = np.zeros((len(numbers), 3), np.int64)
    for bit in range(24):
        colours[:, bit % 3] |= (numbers >> bit & 1) << (7 - bit // 3)
    return colours.astype(np.uint8)
