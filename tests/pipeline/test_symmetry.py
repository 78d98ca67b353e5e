"""What is found does not depend on the image's size, or on how it is turned or mirrored."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import segmenter
from segmenter.labels.scores import mask_iou, region_scores

SIDES = st.sampled_from([128, 199, 255, 256, 257, 300, 511, 512, 513, 1024])
TURNS = st.sampled_from(["none", "transposed", "mirrored", "upside down"])


def turned(array, how):
    flips = {"mirrored": array[:, ::-1], "upside down": array[::-1]}
    return array.swapaxes(0, 1) if how == "transposed" else flips.get(how, array)


@pytest.mark.parametrize("weights", ["learned", "color"])
@given(height=SIDES, width=SIDES, how=TURNS)
@example(height=300, width=512, how="none")
@example(height=300, width=512, how="transposed")
@example(height=512, width=256, how="none")
def test_a_line_is_found(painted, weights, height, width, how):
    line = np.zeros((height, width), np.uint8)
    line[:, width // 3 : width // 3 + max(6, round((height * width) ** 0.5 / 60))] = 1
    labels = segmenter.segment(turned(painted(line, [40, 220]), how), weights=weights).labels
    line = turned(line, how)
    on_line = np.bincount(labels.ravel(), line.ravel()) > np.bincount(labels.ravel()) / 2
    assert mask_iou(on_line[labels], line) > 0.8


@settings(max_examples=15)
@given(height=SIDES, width=SIDES, how=TURNS)
def test_shapes_are_segmented_and_cut_out(discs, painted, height, width, how):
    radius = min(height, width) / 5
    truth = discs((height, width), [(0.3 * height, 0.3 * width, radius)])
    truth[int(0.6 * height) : int(0.85 * height), int(0.55 * width) : int(0.85 * width)] = 2
    image = painted(truth, [(235, 235, 230), (180, 40, 40), (40, 70, 170)])
    prepared, truth = segmenter.prepare(turned(image, how)), turned(truth, how)
    assert region_scores(prepared.segment().labels, truth).covering > 0.98
    rows, columns = np.nonzero(truth == 1)
    box = columns.min() - 3, rows.min() - 3, columns.max() + 4, rows.max() + 4
    assert mask_iou(prepared.cutout(box=box).labels, truth == 1) > 0.95
