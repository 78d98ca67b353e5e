"""Mattes of drawn things, whose true opacity is known."""

import pickle

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import segmenter
from segmenter.labels.scores import mask_iou
from tests.drawn import hairy_ball, on_ground

BOX = (55, 60, 310, 340)


@pytest.fixture(scope="module")
def ball():
    return on_ground(truth := hairy_ball()), truth


def trimap_of(truth):
    sure = ndimage.minimum_filter(truth, 15) == 1, ndimage.maximum_filter(truth, 15) == 0
    return np.select(sure, [1, 2]).astype(np.uint8)


@pytest.mark.parametrize("hints", [{}, {"box": BOX}, {"points": [(200, 200, 1)]}])
def test_hair_is_soft_and_a_hard_edge_is_crisp(ball, hints):
    photo, truth = ball
    alpha = segmenter.cutout(photo, **hints).alpha()
    assert np.abs(alpha - truth).sum() < 0.4 * np.abs((truth > 0.5) - truth).sum()
    is_soft = (alpha > 0) & (alpha < 1)
    assert is_soft[150:250, :200].sum(1).mean() > 12
    assert is_soft[150:250, 200:].sum(1).mean() < 3


def test_the_grounds_colour_is_taken_out_of_the_hair(ball):
    cut = segmenter.cutout(on_ground(ball[1], ground=(40, 200, 60))).rgba().astype(int)
    strands = cut[is_strand := (cut[..., 3] > 50) & (cut[..., 3] < 200), :3]
    assert len(strands) > 2000
    mixed = on_ground(ball[1], ground=(40, 200, 60))[is_strand].astype(int)
    assert np.abs(strands - (150, 60, 30)).mean() < np.abs(mixed - (150, 60, 30)).mean() / 3


@pytest.mark.parametrize("weights", ["learned", "color"])
def test_dense_marks_are_a_trimap(ball, weights):
    photo, truth = ball
    result = segmenter.cutout(photo, marks=(marks := trimap_of(truth)), weights=weights)
    alpha = result.alpha()
    assert (alpha[marks == 1] == 1).all() and not alpha[marks == 2].any()
    assert np.abs(alpha - truth)[marks == 0].mean() < 0.02
    assert mask_iou(result.labels, truth > 0.5) > 0.97


def test_a_trimap_may_be_white_gray_and_black(ball):
    photo, marks = ball[0], trimap_of(ball[1])
    grays = np.array([128, 255, 0], np.uint8)[marks]
    assert np.array_equal(*(segmenter.cutout(photo, marks=m).alpha() for m in (marks, grays)))
    with pytest.raises(segmenter.SegmenterError, match="not 255"):
        segmenter.cutout(photo, marks=np.uint8(255) * (marks == 1))


def test_a_palette_trimap_is_read_by_its_grays_and_palette_strokes_by_their_numbers(ball):
    photo, marks = ball[0], trimap_of(ball[1])
    strokes = np.where(np.indices(marks.shape)[0] == 200, marks, 0)
    for plain, indices, grays in (
        (marks, np.array([1, 0, 2]), (255, 128, 0)),
        (strokes, np.arange(3), (0, 255, 128)),
    ):
        file = Image.fromarray(np.uint8(indices[plain]))
        file.putpalette(np.repeat(grays, 3).tolist())
        assert np.array_equal(*(segmenter.cutout(photo, marks=m).labels for m in (plain, file)))


@pytest.mark.parametrize("weights", ["learned", "color"])
@pytest.mark.parametrize(
    "more", [{"points": [(304, 200, 1)]}, {"min_area": 2}, {"box": BOX}], ids=str
)
def test_a_further_hint_leaves_the_rest_of_a_trimaps_matte(ball, weights, more):
    photo, marks = ball[0], trimap_of(ball[1])
    before, after = (
        segmenter.cutout(photo, marks=marks, weights=weights, **one).alpha() for one in ({}, more)
    )
    assert np.abs(before - after)[:, :200].sum() < 0.1 * before[marks == 0].sum()
    assert after[200, 304] == ("points" in more)


def test_the_matte_follows_labels_that_were_changed(ball):
    result = segmenter.cutout(ball[0])
    before = result.alpha()
    result.labels[200:] = 0
    assert not result.alpha()[215:].any()
    assert np.abs(result.alpha() - before)[:185].mean() < 0.001
    result.labels[:] = 0
    result.labels[380:, 380:] = 1
    assert mask_iou(result.alpha() > 0, result.labels) > 0.8


@pytest.mark.parametrize("zoom", [1, 6])
def test_the_matte_obeys_strokes_clicks_and_the_box(ball, zoom):
    photo = np.asarray(Image.fromarray(ball[0]).resize((400 * zoom,) * 2))
    marks = np.zeros(photo.shape[:2], np.uint8)
    marks[180 * zoom, 85 * zoom : 150 * zoom], marks[220 * zoom, 80 * zoom : 95 * zoom] = 1, 2
    box, click = zoom * np.array([80, 60, 310, 340]), (90 * zoom, 200 * zoom, 2)
    alpha = segmenter.cutout(photo, marks=marks, box=box, points=[click]).alpha()
    assert (alpha[marks == 1] == 1).all() and not alpha[marks == 2].any()
    assert alpha[click[1], click[0]] == 0 and not alpha[:, : box[0]].any()


def test_a_stroke_keeps_what_the_network_would_take_away():
    y, x = np.ogrid[:400, :400]
    disc = np.hypot(y - 200, x - 200) < 100
    start, marks = disc | (np.hypot(y - 200, x - 300) < 5), np.zeros((400, 400), np.uint8)
    marks[200, 303] = 1
    photo = on_ground(np.float32(disc))
    assert segmenter.cutout(photo, start=start).alpha()[start & ~disc].mean() < 0.65
    assert segmenter.cutout(photo, start=start, marks=marks).alpha()[start & ~disc].mean() > 0.72


def test_holes_and_spindles_survive_at_12_megapixels_and_specks_go():
    canvas = Image.new("L", (4001, 2999))
    pen = ImageDraw.Draw(canvas)
    for top in (500, 1900):
        pen.rectangle((1300, top, 2700, top + 500), 255)
    for x in (1400, 1800, 2200, 2600):
        pen.line((x, 900, x, 2000), 255, 12)
    pen.circle((2000, 750), 70, 0)
    truth = np.asarray(canvas) > 0
    pen.circle((1100, 1500), 12, 255)
    result = segmenter.cutout(on_ground(np.asarray(canvas) / np.float32(255)))
    alpha, spindles = result.alpha(), np.s_[1050:1850]
    assert mask_iou(result.labels[spindles], truth[spindles]) > 0.8
    assert np.abs(alpha - truth)[spindles].sum() < 0.15 * truth[spindles].sum()
    assert not alpha[710:790, 1960:2040].any() and not alpha[1480:1520, 1080:1120].any()


def test_what_lies_under_a_mask_changes_nothing(ball):
    kept = np.indices((400, 400))[0] < 260
    hidden = np.where(kept[..., None], ball[0], np.uint8([0, 0, 255]))
    first, second = (segmenter.cutout(image, mask=kept).rgba() for image in (ball[0], hidden))
    assert np.array_equal(first, second)
    assert not first[260:].any() and (first[259, 130:270, 3] == 255).all()


def test_a_pickled_result_has_the_same_matte(ball):
    result = segmenter.cutout(ball[0], box=BOX)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).rgba(), result.rgba())
