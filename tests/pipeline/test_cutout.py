import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import segmenter
from segmenter import SegmenterError
from segmenter.labels.scores import mask_iou

COLORS = [(240, 240, 235), (180, 40, 40), (40, 70, 170)]


@pytest.fixture
def two(discs, painted):
    truth = discs((300, 400), [(150, 110, 65), (140, 290, 55)])
    return painted(truth, COLORS), truth


@pytest.mark.parametrize("weights", ["learned", "color"])
class TestScenes:
    def test_several_objects_on_a_plain_ground(self, two, weights):
        image, truth = two
        assert mask_iou(segmenter.cutout(image, weights=weights).labels, truth) > 0.97
        assert segmenter.cutout(image, weights=weights, instances=True).k == 2

    def test_an_object_that_touches_the_frame(self, discs, painted, weights):
        truth = discs((300, 400), [(230, 190, 110)])
        result = segmenter.cutout(painted(truth, COLORS), weights=weights)
        assert mask_iou(result.labels, truth) > 0.97

    def test_a_box_picks_its_object(self, two, weights):
        image, truth = two
        result = segmenter.cutout(image, box=(225, 75, 355, 205), weights=weights)
        assert mask_iou(result.labels, truth == 2) > 0.97

    def test_strokes_pick_their_object(self, two, weights):
        image, truth = two
        marks = np.zeros_like(truth)
        marks[130:170, 110], marks[20, 50:350], marks[120:160, 290] = 1, 2, 2
        result = segmenter.cutout(image, marks=marks, weights=weights)
        assert mask_iou(result.labels, truth == 1) > 0.97

    def test_strokes_keep_their_numbers(self, two, weights):
        image, truth = two
        marks = np.zeros_like(truth)
        marks[10, 10:50], marks[150, 100:120], marks[140, 280:300] = 7, 3, 200
        result = segmenter.segment(image, marks=marks, weights=weights)
        assert (result.labels == np.array([7, 3, 200])[truth]).mean() > 0.995
        assert [region.label for region in result.regions()] == [3, 7, 200]
        assert len(result.masks()) == result.k == 3

    def test_a_flat_image_has_no_object(self, weights):
        assert segmenter.cutout(np.zeros((200, 300)), weights=weights).k == 0


@pytest.fixture(scope="module")
def prepared(coffee):
    return segmenter.prepare(coffee)


@given(st.integers(0, 10_000))
def test_any_marks_are_obeyed(prepared, seed):
    rng = np.random.default_rng(seed)
    marks = np.zeros(prepared.picture.shape, np.uint8)
    marks.flat[rng.choice(marks.size, 40, replace=False)] = np.arange(40) % 2 + 1
    marked = marks > 0
    np.testing.assert_array_equal(prepared.cutout(marks=marks).labels[marked], marks[marked] == 1)
    np.testing.assert_array_equal(prepared.segment(marks=marks).labels[marked], marks[marked])


@given(st.integers(-20, 590), st.integers(-20, 390), st.integers(21, 400), st.integers(21, 400))
def test_nothing_lies_outside_a_box(prepared, x, y, width, height):
    labels = prepared.cutout(box=(x, y, x + width, y + height)).labels
    assert labels.sum() == labels[max(y, 0) : y + height, max(x, 0) : x + width].sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (3, 2), (40, 40)])
def test_tiny_and_masked_images(shape):
    image = np.random.default_rng(0).random(shape)
    marks = np.zeros(shape, int)
    marks[0, 0] = 1
    assert segmenter.cutout(image, marks=marks).labels[0, 0] == 1
    assert segmenter.cutout(image, box=(0, 0, 1, 1)).labels.sum() <= 1
    assert segmenter.cutout(image, mask=np.zeros(shape, bool)).k == 0


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        ({"marks": np.eye(400, 600, dtype=int) + 3 * np.eye(400, 600, 5, dtype=int)}, "not 3"),
        ({"marks": np.ones((40, 60), int)}, "60 x 40"),
        ({"box": (5, 5, 5, 9)}, "x0 < x1"),
        ({"box": (0.1, 0.1, 0.9, 0.9)}, "in pixels"),
        ({"box": (1, 2, 3)}, "four numbers"),
        ({"box": (700, 0, 800, 50)}, "outside"),
        ({"boxes": [(0, 0, 9, 9), (700, 0, 800, 50)]}, r"\(700, 0, 800, 50\) lies outside"),
        ({"boxes": (1, 2, 30, 40)}, "each of boxes must be four numbers"),
        ({"boxes": "boxes.json"}, "must be a list"),
        ({"boxes": [(1, 2, 30, np.nan)]}, "four numbers"),
        ({"boxes": [(0, 0, 9, 9)] * 10_001}, "at most 10,000"),
        ({"boxes": [(0, 0, 9, 9)] * 3, "classes": ["a", "b"]}, "one for each of 3, not 2"),
        ({"boxes": [(0, 0, 9, 9)], "classes": [3]}, "list of names"),
        ({"boxes": [(0, 0, 9, 9)], "start": np.ones((400, 600))}, "leave out start"),
        ({"points": [(5, 5, 0)]}, "2 for background"),
        ({"points": [(5, 5)]}, "three numbers"),
        ({"points": [(5, 400, 1)]}, "outside its 600x400"),
        ({"start": np.ones((40, 60), bool)}, "start: is 60 x 40"),
    ],
)
def test_wrong_hints_name_their_cause(prepared, hints, cause):
    with pytest.raises(SegmenterError, match=cause):
        prepared.cutout(**hints)
