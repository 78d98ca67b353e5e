"""255 on a line one pixel wide where labels meet, and 0 elsewhere."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.labels.drawing import outline
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    lines = np.zeros(result.labels.shape, np.uint8)
    outline(lines, Runs.of(result.labels))
    yield f"boundaries/{target.stem}.png", encode_png(lines)
