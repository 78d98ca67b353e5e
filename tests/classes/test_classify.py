import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import hessian_matrix_eigvals

import segmenter
from segmenter import SegmenterError, classify, teach
from segmenter.jobs.classify.pyramid import filters
from segmenter.options import BackboneOptions, settled
from tests.drawn import FLAT, colored, discs, patches, strokes, textured

TRUTH = patches(5)
IMAGE = colored(TRUTH, 5)


def agreement(result, truth=TRUTH):
    return np.mean(result.labels == truth)


def test_a_new_image_gets_the_taught_numbers_and_names(taught):
    result = classify(IMAGE, taught)
    assert agreement(result) > 0.99
    assert result.classes == ("soil", "crop", "straw")
    chances = result.probabilities()
    assert np.allclose(chances.sum(0), 1, atol=1e-5)
    assert np.array_equal(chances.argmax(0) + 1, result.labels)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).overlay(), result.overlay())


@pytest.mark.parametrize("weights", ["learned", "color"])
@pytest.mark.parametrize("label", [1, 2, 3])
def test_an_image_of_one_class_is_one_class_and_keeps_the_others_in_place(lessons, weights, label):
    taught = teach(*lessons, weights=weights)
    result = classify(colored(np.full((90, 120), label)), taught)
    assert (result.labels == label).all()
    assert (result.k, result.classes[label - 1]) == (3, f"class_{label}")
    assert result.masks().any(axis=(1, 2)).tolist() == [n == label for n in (1, 2, 3)]
    assert result.table()["class"].tolist() == [f"class_{label}"]
    tinted = result.overlay()[5, 5] - 156 / 256 * result.picture.display[5, 5]
    assert np.allclose(tinted, np.multiply(taught.colors[label - 1], 100 / 256), atol=1)


def test_color_weights_tell_textures_and_run_no_network(monkeypatch):
    monkeypatch.setattr("segmenter.models.Model.__call__", lambda *_: pytest.fail("a network ran"))
    truths = [patches(seed) for seed in (0, 1)]
    taught = teach(list(map(textured, truths)), list(map(strokes, truths)), weights="color")
    assert agreement(classify(textured(TRUTH, 5), taught)) > 0.8


def test_small_dabs_on_flat_grays_give_their_exact_edges():
    truth = np.repeat(np.uint8([1, 4, 2, 1, 3, 4]), 30)[None].repeat(90, 0)
    marks = np.zeros_like(truth)
    marks[40:46, 12::30] = truth[40:46, 12::30]
    image = truth * np.uint8(60)
    assert agreement(classify(image.T, teach(image, marks)), truth.T) > 0.995


def cracked(seed):
    truth = np.ones((160, 200), np.uint8)
    for start in range(10 + seed, 150, 35):
        truth[np.arange(160), start + np.arange(160) // 4] = 2
    return colored(truth, seed), truth


def test_cracks_of_one_pixel_survive():
    (image, truth), (other, cracks) = cracked(0), cracked(9)
    marks = truth * (np.arange(160) % 20 < 4)[:, None]
    found = classify(other, teach(image, marks)).labels == 2
    assert (found & (cracks == 2)).sum() / (found | (cracks == 2)).sum() > 0.9


DEPTHS = {
    "16 bits": lambda image: image.astype(np.uint16) * 257,
    "12 bits in 16": lambda image: image.astype(np.uint16) * 16,
    "0 to 1": lambda image: image / 255,
    "floats to 255": lambda image: image.astype(np.float32),
    "64 bits": lambda image: image.astype(np.int64),
}


@pytest.mark.parametrize("depth", DEPTHS.values(), ids=DEPTHS)
def test_the_bit_depth_does_not_matter(lessons, taught, depth):
    images, marks = lessons
    deeper, mixed = (
        teach(list(map(depth, images)), marks),
        teach([depth(images[0]), images[1]], marks),
    )
    for image, classifier in ((depth(IMAGE), taught), (IMAGE, deeper), (depth(IMAGE), mixed)):
        assert agreement(classify(image, classifier)) > 0.99


def test_an_empty_field_stays_empty_in_another_type_and_a_misfit_is_pointed_out(caplog):
    image, things = discs([(40, 20, 28), (150, 60, 28)])
    taught = teach(image.astype(np.uint16) * 16, strokes(np.uint8(1 + (things > 0))))
    empty = discs([])[0].astype(np.uint16) * 16
    for dtype in (np.uint16, np.int32, np.float32):
        assert (classify(empty.astype(dtype), taught).labels == 1).all()
    assert "bit depth" not in caplog.text
    classify(image.astype(np.uint16) * 257, taught)
    assert "is its bit depth or exposure another?" in caplog.text


def test_signed_values_mean_the_same_in_an_image_that_lacks_the_lowest():
    def scan(labels):
        noise = np.random.default_rng(0).normal(0, 15, labels.shape)
        return (np.array([0, -1000, -400, 300])[labels] + noise).astype(np.int16)

    taught = teach(scan(patches(0)), strokes(patches(0)))
    assert agreement(classify(scan(TRUTH.clip(2)), taught), TRUTH.clip(2)) > 0.98


@pytest.mark.parametrize("count", [2, 5, 40])
def test_a_faint_last_channel_among_many_counts(count):
    def spectral(labels):
        planes = np.random.default_rng(labels.sum()).normal(5000, 900, (*labels.shape, count))
        planes[..., -1] = 30 * labels + planes[..., -1] / 300
        return planes.astype(np.uint16)

    taught = teach(spectral(patches(0)), strokes(patches(0)), channel_axis=2)
    assert agreement(classify(spectral(TRUTH), taught, channel_axis=2)) > 0.96


def test_other_channels_are_refused_but_gray_that_was_saved_as_rgb_is_gray(lessons, taught):
    with pytest.raises(SegmenterError, match=r"1 channel \(gray\), but .* 3 channels \(RGB\)"):
        classify(IMAGE[..., 0], taught)
    gray = teach([image[..., 0] for image in lessons[0]], lessons[1])
    with pytest.raises(SegmenterError, match="has 3 channels"):
        classify(IMAGE, gray)
    as_rgb = classify(IMAGE[..., [0, 0, 0]], gray)
    assert np.array_equal(as_rgb.labels, classify(IMAGE[..., 0], gray).labels)


def test_the_chosen_channels_are_remembered(lessons):
    spoilt = IMAGE.copy()
    spoilt[..., 2] = 0
    assert agreement(classify(spoilt, teach(*lessons, channels=[0, 1]))) > 0.99


def test_pixels_that_are_left_out_have_no_class_and_no_chance(taught):
    mask = np.indices(TRUTH.shape)[1] > 50
    result = classify(IMAGE * mask[..., None], taught, mask=mask, min_area=5)
    assert agreement(result, TRUTH * mask) > 0.99
    assert not result.labels[~mask].any() and not result.probabilities()[:, ~mask].any()
    assert not classify(IMAGE, taught, mask=np.zeros_like(mask)).labels.any()


def test_min_area_absorbs_specks(taught):
    truth = np.ones((90, 120), int)
    truth[40:46, 50:56] = 3
    assert 3 in classify(colored(truth), taught).labels
    assert (classify(colored(truth), taught, min_area=100).labels == 1).all()


def test_confidence_falls_on_a_colour_between_two_classes(taught):
    plain, between = (np.full((60, 60, 3), c, np.uint8) for c in (FLAT[1], FLAT[1:3].mean(0)))
    assert classify(between, taught).confidence.min() < classify(plain, taught).confidence.min()


@given(st.integers(1, 40), st.integers(1, 40))
def test_any_size_will_do(taught, height, width):
    image = colored(np.full((height, width), 2))
    assert (classify(image, taught, channel_axis=2).labels == 2).all()


def test_tiles_leave_no_seams(taught):
    truth = np.tile(TRUTH, (5, 7))
    result = classify(colored(truth), taught)
    assert len(list(taught.sight.tiles(truth.shape))) == 4
    assert (result.labels == truth).mean(0).min() > 0.9 < (result.labels == truth).mean(1).min()
    assert np.allclose(result.probabilities().sum(0), 1, atol=1e-5)


@pytest.mark.parametrize(("brush", "scale"), [(24, 0.5), (2, 1)])
def test_large_images_are_shrunk_unless_the_strokes_are_thin(brush, scale):
    truth = TRUTH.repeat(8, 0).repeat(8, 1)
    marks = truth * (np.arange(len(truth)) % 300 < brush)[:, None]
    taught = teach(image := colored(truth), marks, weights="color")
    assert taught.sight.scale == scale
    assert agreement(classify(image, taught), truth) > 0.99


def test_the_whole_image_at_once_agrees_with_single_pixels(taught):
    sight, planes = taught.sight, np.random.default_rng(0).random((3, 75, 102), np.float32)
    levels = sight.filters(planes) | sight.context(planes, settled({}, BackboneOptions))
    rows, columns = np.indices((75, 102)).reshape(2, -1)
    single = taught.perceptron.at_points({n: one.at(rows, columns) for n, one in levels.items()})
    assert np.allclose(taught.perceptron.everywhere(levels).reshape(3, -1), single, atol=2e-3)


def test_the_filters_agree_with_scipy():
    plane = np.random.default_rng(0).random((37, 50), np.float32)
    levels = dict(filters(plane[None], alone=False))
    binomial = np.outer(*[[1, 4, 6, 4, 1]] * 2) / 256
    for depth in range(3):
        plane = ndimage.convolve(
            plane[:: 2 if depth else 1, :: 2 if depth else 1], binomial, mode="nearest"
        )
        down, across = np.gradient(plane)
        yy, xx = (ndimage.convolve1d(plane, [1, -2, 1], axis) for axis in (0, 1))
        expected = [np.hypot(down, across), *hessian_matrix_eigvals([yy, np.gradient(down)[1], xx])]
        found = levels[f"shape{depth}"].planes
        assert np.allclose(found[:, 1:-1, 1:-1], np.array(expected)[:, 1:-1, 1:-1], atol=1e-5)


@pytest.mark.parametrize("weights", ["learned", "gray"])
def test_segment_with_similar_regions_finds_the_marked_classes_everywhere(weights):
    numbered = np.array([0, 2, 7, 9], np.uint8)[np.hstack([TRUTH, patches(0)])]
    image, marks = colored(np.hstack([TRUTH, patches(0)])), strokes(numbered)
    marks[:, 200:] = 0
    marks[0, 0] = 9  # obeyed, however unlikely
    result = segmenter.segment(image, marks=marks, graph="similar", weights=weights)
    assert (
        agreement(result, numbered)
        > 0.99
        > agreement(segmenter.segment(image, marks=marks), numbered) + 0.1
    )
    assert result.k == 3 and (result.labels == marks)[marks > 0].all()


def test_count_takes_the_things_of_one_class_and_splits_those_that_touch():
    def seeds(crop, straw):
        _, things = discs([(x, y, 28) for x, y in (*crop, *straw)])
        classes = np.select([things == 0, things <= len(crop)], [1, 2], 3).astype(np.uint8)
        return colored(classes), classes

    image, classes = seeds([(40, 20), (150, 60)], [(90, 60), (220, 98)])
    taught = teach(image, strokes(classes), names=["soil", "crop", "straw"])
    image, classes = seeds([(30, 40), (55, 42), (150, 90), (250, 30)], [(100, 60), (175, 88)])
    crop, straw = (segmenter.count(image, classifier=taught, of=of) for of in ("crop", "straw"))
    assert (crop.classes, straw.k) == (("crop",) * 4, 2)
    assert np.mean(classes[crop.labels > 0] == 2) > 0.9
    assert segmenter.count(colored(np.ones((90, 90), int)), classifier=taught, of="crop").k == 0
    with pytest.raises(segmenter.OptionError, match="soil, crop, straw, not 'weed'"):
        segmenter.count(image, classifier=taught, of="weed")
