import numpy as np
import pytest
from PIL import Image

from benchmarks.classes import best_numbered_iou
from segmenter import SegmenterError, classify, teach
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.teach.describing import forget
from tests.drawn import colored, discs, patches, row_of, strokes, textured

TRUTH = patches(5)
IMAGE = colored(TRUTH, 5)
BLUE, YELLOW, GREEN, WHITE = (0, 0, 255), (255, 255, 0), (0, 255, 0), (255, 255, 255)


def found(taught):
    return classify(IMAGE, taught).labels


def test_images_without_marks_are_skipped(lessons, taught):
    images, marks = lessons
    more = teach([*images, IMAGE, IMAGE], [*marks, None, 0 * TRUTH], names=taught.names)
    assert more.digest() == taught.digest()
    assert more.images == ["images[0]", "images[1]"]


def test_teaching_again_runs_no_network_and_gives_what_teaching_afresh_would(lessons, monkeypatch):
    images, (first, second) = lessons
    changed = [first * (np.arange(200) > 9), second]
    forget()
    afresh = teach(images, changed)
    forget()
    before = teach(*lessons)
    monkeypatch.setattr(Sight, "context", lambda *_: pytest.fail("a network ran"))
    assert teach(images, changed).digest() == afresh.digest() != before.digest()


def test_an_image_that_was_changed_in_place_is_looked_at_anew(lessons):
    image, marks = lessons[0][0].copy(), lessons[1][0]
    teach(image, marks)
    image[:] = image[::-1].copy()
    after = teach(image, marks[::-1]).digest()
    forget()
    assert teach(image, marks[::-1]).digest() == after


def test_numbers_with_gaps_are_kept_and_names_may_fill_them(lessons, caplog):
    numbers = np.array([0, 1, 2, 4], np.uint8)
    marks = [numbers[one] for one in lessons[1]]
    gappy = classify(IMAGE, teach(lessons[0], marks, names=["a", "b", "d"]))
    assert gappy.classes_by_label() == {1: "a", 2: "b", 4: "d"}
    filled = classify(IMAGE, teach(lessons[0], marks, names=["a", "b", "c", "d"]))
    assert filled.k == 4 and "class 3, c, has no marks" in caplog.text
    assert np.mean(gappy.labels == numbers[TRUTH]) > 0.99 < np.mean(filled.labels == numbers[TRUTH])


def test_a_label_image_with_void_and_with_0_as_a_class(caplog):
    labels = patches(0) - 1
    labels[:, 90:110] = 255
    taught = teach(colored(patches(0)), labels, rest="soil")
    assert taught.names == ("class_1", "class_2", "soil")
    assert np.mean(found(taught) == np.array([0, 3, 1, 2])[TRUTH]) > 0.99
    assert "rest" not in caplog.text
    teach(colored(patches(0)), labels)
    assert "if it is a class, name it with rest" in caplog.text
    with pytest.raises(SegmenterError, match="with rest, and not among the names"):
        teach(colored(patches(0)), patches(0) - 1, names=["soil", "crop", "straw"])


def test_a_mask_teaches_its_object_and_the_rest():
    taught = teach(
        colored(patches(0)), np.uint8(255) * (patches(0) == 2), names=["crop"], rest="other"
    )
    assert np.mean((found(taught) == 1) == (TRUTH == 2)) > 0.99


@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_a_paint_is_one_class_in_all_images_also_where_others_are_absent(lessons, mode):
    def painted(marks):
        rgb = Image.fromarray(np.array([WHITE, YELLOW, BLUE, GREEN], np.uint8)[marks])
        return rgb.quantize() if mode == "P" else rgb

    images, (first, second) = lessons
    taught = teach(images, [painted(first * (first != 3)), painted(second * (second != 2))])
    assert (taught.names, taught.colors) == (("green", "blue", "yellow"), (GREEN, BLUE, YELLOW))
    assert np.mean(found(taught) == 4 - TRUTH) > 0.99


def test_index_images_keep_their_numbers_though_one_has_only_red_and_green(lessons):
    def indexed(marks):
        image = Image.fromarray(marks)
        image.putpalette([0, 0, 0, 255, 0, 0, *GREEN, *BLUE])
        return image

    images, (first, second) = lessons
    taught = teach(images, [indexed(first * (first != 3)), indexed(second)])
    assert np.mean(found(taught) == TRUTH) > 0.99 and taught.colors[2] == BLUE


def test_the_review_finds_the_classes_and_the_image_that_do_not_hold_up():
    truths = [patches(seed) for seed in range(4)]
    marks = list(map(strokes, truths))
    marks[2] = np.array([0, 2, 1, 3], np.uint8)[marks[2]]
    review = teach(list(map(colored, truths)), marks, names=["a", "b", "c"]).review()
    assert review.classes["c"] > 0.99 and max(review.classes["a"], review.classes["b"]) < 0.8
    assert review.mistaken_for["a"] == "b"
    assert review.images[0][0] == "images[2]" and review.images[0][1] < 0.4


def test_a_single_stroke_cannot_be_left_out():
    truth = np.repeat([[1, 2]], 80, 1).repeat(90, 0).astype(np.uint8)
    marks = np.zeros_like(truth)
    marks[20, 10:60], marks[60, 10:60], marks[40, 100:150] = 1, 1, 2
    assert teach(colored(truth), marks).review().classes == {"class_1": 1, "class_2": None}


@pytest.mark.parametrize(("draw", "least"), [(colored, 0.97), (textured, 0.7)])
def test_without_marks_the_classes_are_the_same_in_all_images(draw, least):
    truths = [patches(seed) for seed in range(4)] + [np.full_like(TRUTH, 2)]
    images = list(map(draw, truths, range(5)))
    taught = teach(images, k=3)
    labels = [classify(image, taught).labels for image in images]
    assert best_numbered_iou(labels, truths, 3) > least
    assert np.mean(labels[-1] == 1) > 0.9  # the largest class comes first


def test_without_marks_a_few_things_are_a_class_beside_their_ground():
    image, things = discs(row_of(4))
    assert np.mean(classify(image, teach(image, k=2)).labels == 1 + (things > 0)) > 0.97


MARKS = strokes(TRUTH)
PAINTED = np.array([WHITE, YELLOW, BLUE, GREEN], np.uint8)[MARKS]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((IMAGE,), {}, "either marks, or k"),
        ((IMAGE, MARKS), {"k": 3}, "either marks, or k"),
        (([], []), {}, "images is empty"),
        (([IMAGE, IMAGE], [MARKS]), {}, "an entry for each of 2 images"),
        ((IMAGE, 0 * MARKS), {}, "no marks on any"),
        ((IMAGE, MARKS == 1), {}, "only one class"),
        ((IMAGE, MARKS[1:]), {}, r"marks\[0\]: is 200 x 159 pixels, but images\[0\] is"),
        ((IMAGE, MARKS), {"names": ["a", "b"]}, "2 names, but the marks have 3"),
        ((IMAGE, MARKS), {"names": ["a", "b", "a"]}, "a name of its own"),
        ((IMAGE, MARKS), {"names": "abc"}, "a list of names"),
        ((IMAGE, MARKS), {"scale": 2}, "at most 1"),
        ((IMAGE, np.indices(TRUTH.shape).sum(0)), {}, "number classes, not objects"),
        (([IMAGE, IMAGE[..., 0]], [MARKS, MARKS]), {}, r"images\[1\]: has 1 channel"),
        (([IMAGE, IMAGE], [MARKS, PAINTED]), {}, "holds numbers, but .* is painted"),
        ((0 * IMAGE,), {"k": 2}, "do not show enough"),
    ],
)
def test_mistakes_are_explained(arguments, options, message):
    with pytest.raises(SegmenterError, match=message):
        teach(*arguments, **options)
