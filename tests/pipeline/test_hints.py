"""Clicks, a start and many boxes."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import segmenter
from segmenter.jobs.cutout import editing
from segmenter.labels.scores import mask_iou

COLORS = [(240, 240, 235), (180, 40, 40), (40, 70, 170)]
BOXES = [(45, 85, 175, 215), (235, 85, 345, 195)]
LEFT, RIGHT = (110, 150), (290, 140)


@pytest.fixture(params=["learned", "color"])
def two(request, discs, painted):
    truth = discs((300, 400), [(150, 110, 65), (140, 290, 55)])
    return segmenter.prepare(painted(truth, COLORS), weights=request.param), truth


def test_a_click_picks_its_object_and_the_next_adds_or_removes_one(two):
    prepared, truth = two
    first = prepared.cutout(points=[(*LEFT, 1)]).labels
    both = prepared.cutout(points=[(*LEFT, 1), (*RIGHT, 1)]).labels
    assert mask_iou(first, truth == 1) > 0.97 and mask_iou(both, truth) > 0.97
    assert np.array_equal(both[:, :200], first[:, :200])
    last = prepared.cutout(points=[(*LEFT, 1), (*RIGHT, 1), (*LEFT, 2)]).labels
    assert mask_iou(last, truth == 2) > 0.96


@pytest.mark.parametrize("beginning", ["automatic", "box", "start"])
@pytest.mark.parametrize("hint", ["points", "marks"])
def test_a_background_hint_alone_removes_what_it_points_at(two, beginning, hint):
    prepared, truth = two
    given = {"automatic": {}, "box": {"box": (45, 85, 345, 215)}, "start": {"start": truth > 0}}
    marks = np.zeros_like(truth)
    marks[130:150, 290] = 2
    hints = {"points": [(*RIGHT, 2)]} if hint == "points" else {"marks": marks}
    before = prepared.cutout(**given[beginning]).labels
    after = prepared.cutout(**given[beginning], **hints).labels
    assert np.array_equal(after[:, :200], before[:, :200])
    assert mask_iou(after, truth == 1) > 0.95


def test_a_start_stays_to_the_pixel_away_from_a_click(two):
    prepared, truth = two
    start = truth == 1
    start[::7, :40] = start[140:160, 100:120:3] = False
    start[280:290, 5:90:2] = True
    assert np.array_equal(prepared.cutout(start=start).labels, start)
    labels = prepared.cutout(start=start, points=[(*RIGHT, 1)]).labels
    assert np.array_equal(labels[:, :200], start[:, :200])
    assert mask_iou(labels[:, 200:], truth[:, 200:]) > 0.95


def test_each_box_is_the_object_of_its_number_and_class(two):
    prepared, truth = two
    result = prepared.cutout(boxes=np.array(BOXES[::-1]), classes=["blue", "red"])
    assert result.classes_by_label() == {1: "blue", 2: "red"}
    assert min(mask_iou(result.labels == n, truth == 3 - n) for n in (1, 2)) > 0.96
    assert prepared.cutout(boxes=[], classes=[]).k == 0


def test_a_double_box_is_an_object_too_but_a_doubtful_one(two):
    result = two[0].cutout(boxes=[BOXES[0]] * 3)
    assert np.unique(result.labels).tolist() == [0, 1, 2, 3]
    assert result.confidence[0] > 3 * result.confidence[1:].max()


def test_a_small_thing_on_a_large_one_keeps_its_pixels(discs, painted):
    truth = discs((300, 400), [(150, 200, 130)]) + discs((300, 400), [(120, 170, 25)])
    boxes = [(145, 95, 195, 145), (70, 20, 330, 280)]
    for step in (1, -1):
        labels = segmenter.cutout(painted(truth, COLORS), boxes=boxes[::step]).labels
        small, large = (1, 2)[::step]
        assert mask_iou(labels == small, truth == 2) > 0.93
        assert mask_iou(labels == large, truth == 1) > 0.97


@pytest.mark.parametrize(
    "hints", [{"boxes": [(1488, 988, 1513, 1013)]}, {"points": [(1500, 1000, 1)]}]
)
def test_a_thing_far_smaller_than_a_superpixel(hints, discs, painted):
    truth = discs((2000, 3000), [(1000, 1500, 12)])
    assert mask_iou(segmenter.cutout(painted(truth, COLORS), **hints).labels, truth) > 0.85


@pytest.mark.parametrize(
    "recode",
    [
        lambda image: image[..., 0],
        lambda image: image.astype(np.uint16) * 16,
        lambda image: np.dstack([image, image[..., :2]]) / 7,
    ],
)
def test_boxes_work_on_any_channels_and_depth(recode, discs, painted):
    truth = discs((300, 400), [(150, 110, 65), (140, 290, 55)])
    labels = segmenter.cutout(recode(painted(truth, COLORS)), boxes=BOXES).labels
    assert np.mean(labels == truth) > 0.99


def test_pixels_that_are_left_out_stay_out(discs, painted):
    truth = discs((300, 400), [(150, 110, 65), (140, 290, 55)])
    prepared = segmenter.prepare(painted(truth, COLORS), mask=np.indices(truth.shape)[1] < 130)
    for hints in ({"boxes": BOXES[:1]}, {"points": [(*LEFT, 1)]}, {"start": truth > 0}):
        labels = prepared.cutout(**hints).labels
        assert labels[150, 110] == 1 and not labels[:, 130:].any()
    with pytest.raises(segmenter.SegmenterError, match="only pixels that are left"):
        prepared.cutout(boxes=BOXES)


@pytest.fixture(scope="module")
def photo(coffee):
    return segmenter.prepare(coffee)


places = st.tuples(st.integers(0, 599), st.integers(0, 399))


@settings(max_examples=10)
@given(st.lists(st.tuples(places, st.sampled_from([1, 2])), min_size=1, max_size=4))
def test_clicks_are_obeyed_and_give_the_same_one_by_one_as_all_at_once(photo, clicks):
    points = [(*place, label) for place, label in clicks]
    for count in range(1, len(points) + 1):
        labels = photo.cutout(points=points[:count]).labels
        labels[:] = 0  # what it remembers is its own
    labels = photo.cutout(points=points).labels
    assert all(labels[y, x] == (label == 1) for (x, y), label in dict(clicks).items())
    assert np.array_equal(labels, pickle.loads(pickle.dumps(photo)).cutout(points=points).labels)


@settings(max_examples=10)
@given(st.lists(st.tuples(places, st.integers(2, 300), st.integers(2, 300)), max_size=5))
def test_any_boxes_give_one_object_each_inside_its_box(photo, drawn):
    boxes = [(x - 2, y - 2, x + width, y + height) for (x, y), width, height in drawn]
    result = photo.cutout(boxes=boxes)
    assert result.k == len(result.regions()) == len(boxes)
    for region, box in zip(result.regions(), boxes, strict=True):
        assert (np.subtract(region.box, box) * [1, 1, -1, -1] >= 0).all()


def test_a_further_click_repeats_no_earlier_one(photo, monkeypatch):
    points = [(290, 200, 1), (290, 300, 2), (500, 350, 1)]
    photo.cutout(points=points[:2])
    asked, look_at = [], editing.look_at
    monkeypatch.setattr(
        editing, "look_at", lambda *given: asked.append(given[1]) or look_at(*given)
    )
    photo.cutout(points=points)
    assert {len(question.on) + len(question.off) for question in asked} == {3}


def test_a_box_whose_object_is_erased_still_obeys_the_marks(two):
    marks = np.where(np.indices((300, 400))[0] < 190, 2, 0)
    result = two[0].cutout(boxes=BOXES[:1], marks=marks)
    assert result.k == 1 and result.labels.any() and not result.labels[:190].any()


def test_a_click_on_an_empty_start_picks_afresh(two):
    prepared, truth = two
    labels = prepared.cutout(start=np.zeros_like(truth), points=[(*LEFT, 1)]).labels
    assert mask_iou(labels, truth == 1) > 0.97


@pytest.mark.parametrize("hints", [{"box": BOXES[0]}, {"boxes": BOXES[:1]}])
def test_a_click_beyond_the_box_adds_what_it_points_at(two, hints):
    prepared, truth = two
    assert mask_iou(prepared.cutout(**hints, points=[(*RIGHT, 1)]).labels, truth) > 0.96


def test_of_two_boxes_on_one_thing_the_earlier_has_it(two):
    prepared, truth = two
    labels = prepared.cutout(boxes=[BOXES[0], np.add(BOXES[0], [3, 3, -3, -3])]).labels
    assert np.sum(labels == 1) > 0.85 * np.sum(truth == 1)
