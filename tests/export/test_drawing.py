import numpy as np
from hypothesis import given
from PIL import Image

from segmenter.labels.drawing import TINTS, overlay, tints
from segmenter.labels.runs import Runs
from segmenter.reading import read_image
from tests.export.handmade import SHAPES, decoded, exported, tangles


def gray(shape):
    return read_image(np.full((*shape, 3), 128, np.uint8))


def least_step_between_neighbours(labels):
    """The least colour difference across any boundary."""
    runs = Runs.of(labels)
    colours = runs.painted(tints(runs)).astype(int)
    steps = [
        np.abs(np.diff(colours, axis=axis)).max(axis=2)[np.diff(labels, axis=axis) != 0]
        for axis in (0, 1)
    ]
    return np.concatenate(steps).min(initial=255)


def test_neighbours_get_clearly_different_tints(labels):
    assert least_step_between_neighbours(labels) > 160


@given(tangles)
def test_neighbours_differ_even_when_their_numbers_call_for_one_tint(labels):
    assert least_step_between_neighbours(labels * len(TINTS)) > 160


def test_the_photo_stays_visible(samples):
    picture = read_image(samples / "coffee.jpg")
    drawn = overlay(picture, np.ones(picture.shape, np.int32))
    for channel in range(3):
        slope = np.polyfit(picture.display[..., channel].ravel(), drawn[..., channel].ravel(), 1)[0]
        assert 0.65 < slope < 0.8


def test_label_0_is_darkened_and_the_object_is_not():
    drawn = overlay(gray((1, 9)), np.array([[0] * 4 + [1] * 5]))
    assert drawn[0, 0].max() < 64
    assert drawn[0, 3].tolist() == [255, 255, 255]
    assert drawn[0, 8].tolist() == [128, 128, 128]


def test_boundaries_stay_visible_when_a_large_picture_is_fitted_to_a_screen():
    labels = np.ones((8, 4000), np.int32)
    labels[:, 2001:] = 2
    drawn = overlay(gray(labels.shape), labels)
    assert np.flatnonzero((drawn[0] == 255).all(axis=1)).tolist() == [1999, 2000, 2001, 2002]
    assert np.asarray(Image.fromarray(drawn).reduce(4)).min(axis=2).max() > 200


def test_the_saved_overlay_is_the_drawn_one():
    labels = SHAPES["rings"].repeat(4, axis=0).repeat(4, axis=1)
    saved = decoded(exported("overlay", labels, gray(labels.shape)))
    assert np.abs(saved.astype(int) - overlay(gray(labels.shape), labels)).mean() < 3
