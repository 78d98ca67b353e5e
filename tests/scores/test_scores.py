import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score, rand_score

from segmenter import SegmenterError
from segmenter.labels.scores import RegionScores, mask_iou, overall, region_scores

label_images = arrays(np.int64, (5, 7), elements=st.sampled_from([-3, 0, 1, 2, 2**62]))


def test_one_segment_against_two_halves():
    scores = region_scores(np.ones((2, 2), int), [np.array([[1, 1], [2, 2]])])
    assert scores == pytest.approx((0.5, 2 / 6, 1.0, 1))


@given(label_images, label_images)
def test_scores_agree_with_their_definitions(labels, truth):
    covering = sum(
        np.mean(truth == region)
        * max(mask_iou(labels == segment, truth == region) for segment in np.unique(labels))
        for region in np.unique(truth)
    )
    a, b = labels.ravel(), truth.ravel()
    nats = sum(entropy(np.unique_counts(x).counts) for x in (a, b)) - 2 * mutual_info_score(a, b)
    expected = covering, rand_score(a, b), nats / np.log(2), 1
    assert region_scores(labels, [truth]) == pytest.approx(expected, abs=1e-9)


def test_a_label_for_every_pixel_needs_no_square_table():
    labels = np.arange(250_000).reshape(500, 500)
    assert region_scores(labels, [labels[::-1] * 2**40]) == pytest.approx((1, 1, 0, 1))


def test_several_truths_are_averaged():
    labels = np.array([[1, 1], [2, 2]])
    assert region_scores(labels, [labels, labels * 0]) == pytest.approx((0.75, 2 / 3, 0.5, 2))


def test_only_overall_covering_weighs_images_by_their_truths():
    scores = [RegionScores(1, 1, 0, 3), RegionScores(0.2, 0.5, 2, 1)]
    assert overall(scores) == pytest.approx((0.8, 0.75, 1, 4))


def test_iou_skips_pixels_that_are_not_scored():
    assert mask_iou(np.array([1, 1, 1, 0, 0]), np.array([255, 128, 0, 255, 128])) == 1 / 3
    assert mask_iou(np.zeros(3), np.zeros(3)) == 1


def test_shapes_must_agree():
    with pytest.raises(SegmenterError, match="shape"):
        region_scores(np.zeros((2, 3)), [np.zeros((3, 2))])
