"""255 on the object, or on every segment, and 0 on the rest."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    yield f"mask/{target.stem}.png", encode_png((result.labels != 0) * np.uint8(255))
