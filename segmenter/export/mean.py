"""Each segment in its mean colour, and label 0 in black."""

import numpy as np

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.labels.measures import intensities
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    runs = Runs.of(result.labels)
    colours = np.rint(intensities(runs, result.picture.display).mean).astype(np.uint8)
    data = encode_png(runs.painted(colours), profile=result.picture.icc_profile)
    yield f"mean/{target.stem}.png", data
