import numpy as np
import pytest

import segmenter
from segmenter import drafts
from segmenter.drafts import Draft
from segmenter.labels.scores import mask_iou
from tests.drawn import discs, row_of


def labels_of(draft):
    return draft.sheet.painted(draft.sheet.numbers)


@pytest.fixture(scope="module")
def coffee(samples):
    return segmenter.prepare(samples / "coffee.jpg")


@pytest.fixture(scope="module")
def things():
    image, truth = discs(row_of(6))
    prepared = segmenter.prepare(image)
    return prepared, Draft.of(segmenter.count(image)), truth


def test_clicks_and_a_box_give_what_cutout_gives(coffee):
    blank, points = Draft.blank(coffee.picture.shape), [(290, 140, 1), (130, 250, 1), (370, 260, 2)]
    draft = drafts.click(blank, coffee, *points[0][:2])
    assert np.array_equal(labels_of(draft), coffee.cutout(points=points[:1]).labels)
    for x, y, side in points[1:]:
        draft = drafts.click(draft, coffee, x, y, label=1, add=side == 1)
    assert [draft.label_at(x + 4, y + 4) for x, y, _ in points] == [1, 1, 0]
    corners = 170, 16, 412, 306
    assert np.array_equal(
        labels_of(drafts.box(blank, coffee, corners)), coffee.cutout(box=corners).labels
    )


def test_a_new_object_spares_its_neighbours_but_takes_from_one_that_it_lies_on(coffee):
    cup = drafts.box(Draft.blank(coffee.picture.shape), coffee, (170, 16, 412, 306))
    saucer = drafts.box(cup, coffee, (70, 60, 485, 392))
    assert np.array_equal(labels_of(saucer) == 1, labels_of(cup) == 1)
    assert saucer.label_at(130, 250) == 2
    drink = drafts.box(saucer, coffee, (203, 98, 372, 190))
    assert (drink.label_at(290, 140), drink.label_at(290, 40)) == (3, 1)


def test_a_second_box_on_one_thing_leaves_no_slivers(coffee):
    first = drafts.box(Draft.blank(coffee.picture.shape), coffee, (170, 16, 412, 306))
    assert [*drafts.box(first, coffee, (172, 18, 410, 303)).segments] == [2]


def test_brushed_pixels_outlast_clicks_and_are_exact_in_the_matte(coffee):
    draft = drafts.box(Draft.blank(coffee.picture.shape), coffee, (170, 16, 412, 306))
    draft = draft.painted([(140, 250), (140, 270)], 9, 0).painted([(290, 140)], 9, 0)
    draft = draft.painted([(20, 20), (60, 20)], 3, 1)
    draft = drafts.click(draft, coffee, 110, 230, label=1)
    result = draft.result(coffee.picture)
    assert result.labels[215:240, 100:120].all()
    for plane in (result.labels, result.alpha()):
        assert not plane[250:270, 137:144].any() and not plane[138:143, 288:293].any()
        assert (plane[19:22, 20:60] == 1).all()


def test_a_result_is_numbered_without_gaps_and_less_what_is_left_out(things):
    prepared, draft, truth = things
    image = discs(row_of(6))[0]
    picture = segmenter.prepare(image, mask=np.arange(300) < 230 + 0 * truth).picture
    result = (
        draft.without(draft.label_at(70, 41)).named(draft.label_at(25, 30), "a").result(picture)
    )
    assert np.unique(result.labels).tolist() == [0, 1, 2, 3, 4]
    assert result.is_count and result.classes[result.labels[30, 25] - 1] == "a"
    assert not result.labels[41, 70] and not result.labels[:, 230:].any()
    assert draft.result(prepared.picture).k == 6


def test_a_missed_thing_is_outlined_and_one_that_does_not_show_is_a_disc(things):
    prepared, draft, truth = things
    without = draft.without(draft.label_at(115, 52))
    added = drafts.add(without, prepared, 119, 49)
    assert mask_iou(labels_of(added) == without.next_label, truth == 3) > 0.8
    unseen = drafts.add(draft, prepared, 60, 100)
    assert 0.1 < unseen.sheet.areas()[7] / np.median([*draft.sheet.areas().values()]) < 4
    with pytest.raises(segmenter.SegmenterError, match="already"):
        drafts.add(draft, prepared, 115, 52)


@pytest.mark.parametrize("path", [[(62, 60)], [(62, 20), (62, 100)], [(62, 57), (62, 63)]])
def test_split_and_join_undo_each_other_and_lose_no_pixel(path):
    _, truth = discs([(50, 60, 30), (74, 60, 30)])
    one = drafts.place(Draft.blank(truth.shape), truth > 0)
    two = drafts.split(one, path)
    assert np.array_equal(labels_of(two) > 0, truth > 0)
    assert mask_iou(labels_of(two) == two.label_at(50, 60), truth == 1) > 0.93
    assert np.array_equal(labels_of(drafts.join(two, [(50, 60), (74, 60)])), labels_of(one))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda draft: drafts.split(draft, [(5, 100), (9, 110)]), "across a thing"),
        (lambda draft: drafts.join(draft, [(25, 30)]), "from one thing to another"),
        (lambda draft: draft.label_at(300, 0), "outside the 300x120"),
        (lambda draft: draft.painted([], 3), "at least one point"),
        (lambda draft: draft.painted([(1, float("nan"))], 3), "two numbers"),
        (lambda draft: draft.painted([(1, 1)], 0), "whole number"),
        (lambda draft: draft.named(1, ""), "needs a name"),
        (lambda draft: drafts.place(draft, np.ones((5, 5), bool)), "300x120"),
    ],
)
def test_refusals(things, change, message):
    with pytest.raises(segmenter.SegmenterError, match=message):
        change(things[1])
