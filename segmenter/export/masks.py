"""One full-size PNG per segment: 255 on it, and 0 elsewhere."""

from segmenter.export.formats.binary_png import encode_binary_png
from segmenter.export.kind import Files, Target
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    runs = Runs.of(result.labels)
    for label, own in runs.by_label():
        data = encode_binary_png(runs.shape, runs.starts[own], runs.lengths[own])
        yield f"masks/{target.stem}/{label:03}.png", data
