import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from segmenter import SegmenterError
from segmenter.commands.evaluate import evaluate

HALVES = np.array([[1, 1], [2, 2]], np.uint8)
WHOLE = np.ones((2, 2), np.uint8)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, image in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(name)


def run(*arguments):
    return CliRunner().invoke(evaluate, arguments, catch_exceptions=False)


def report(predictions="p", truth="t"):
    return json.loads(run(predictions, truth, "--json").stdout)


def region_scores():
    names = "covering", "pri", "vi", "truths", "iou"
    return {name: score for name, score in report()["overall"].items() if name in names}


def test_folders_with_several_truths_and_subfolders():
    write({"p/a.png": HALVES, "t/a_1.png": HALVES, "t/a_2.png": WHOLE})
    write({"p/x/a.png": HALVES, "t/x/a.png": HALVES})
    result = run("p", "t")
    assert result.exit_code == 0
    assert [row[:5] for row in map(str.split, result.stdout.splitlines()[:4])] == [
        ["image", "covering", "pri", "vi", "truths"],
        ["a", "0.7500", "0.6667", "0.5000", "2"],
        ["x/a", "1.0000", "1.0000", "0.0000", "1"],
        ["overall", "0.8333", "0.8333", "0.2500", "3"],
    ]


def test_a_truth_belongs_to_the_prediction_of_its_exact_name():
    write({"p/a.png": HALVES, "t/a.png": HALVES, "p/a_1.png": WHOLE, "t/a_1.png": WHOLE})
    assert region_scores() == {"covering": 1, "pri": 1, "vi": 0, "truths": 2}


def test_one_file_against_a_file_or_a_folder():
    write({"a.png": HALVES, "t/a_1.png": HALVES, "t/b.png": WHOLE})
    assert report("a.png", "t/b.png")["overall"]["covering"] == 0.5
    assert report("a.png", "t")["overall"]["covering"] == 1
    assert report("a.png", "t")["errors"] == []


def test_masks_get_an_iou_without_their_unscored_pixels():
    write({"p/a.png": np.uint8([[255, 255, 255, 0]]), "t/a.png": np.uint8([[255, 128, 0, 0]])})
    scores = report()["images"]["a"]
    assert (scores["iou"], scores["pri"]) == pytest.approx((0.5, 1 / 3))


@pytest.mark.parametrize(("label", "voc"), [(1, False), (15, False), (15, True), (200, True)])
def test_void_is_not_scored(label, voc):
    truth = Image.fromarray(np.uint8([[label, label, 255, 255, 0, 0]]).repeat(4, axis=1))
    if voc:
        truth.putpalette([*[0] * 3, *[128, 0, 0] * 254, 224, 224, 192])
    write({"p/a.png": np.uint8([[255, 255, 255, 0, 0, 0]]).repeat(4, axis=1), "t/a.png": truth})
    assert region_scores() == {"covering": 1, "pri": 1, "vi": 0, "truths": 1, "iou": 1}


@pytest.mark.parametrize("labels", [[0, 85, 170, 255], [0, 50, 100, 255], [0, 64, 255], range(256)])
def test_255_is_a_label_among_labels_that_reach_it(labels):
    truth = np.uint8([labels]).repeat(9, axis=1).repeat(9, axis=0)
    write({"p/a.png": np.where(truth == 255, 0, truth), "t/a.png": truth})
    assert report()["overall"]["covering"] < 1


def test_palette_indices_colours_and_wide_labels_all_count_as_labels():
    indexed = Image.fromarray(HALVES)
    indexed.putpalette([9] * 9)
    colored = np.uint8([[(1, 0, 0)] * 2, [(0, 1, 0)] * 2])
    write({"p/a.tif": HALVES * np.int32(70_000), "t/a_1.png": indexed, "t/a_2.png": colored})
    assert region_scores() == {"covering": 1, "pri": 1, "vi": 0, "truths": 2}


def test_what_cannot_be_scored_is_named_and_the_rest_is_scored():
    write({f"{folder}/{name}.png": HALVES for folder in "pt" for name in ("good", "empty", "size")})
    write({"p/size.png": HALVES[:1], "p/extra.png": HALVES, "t/skipped_1.png": HALVES})
    Path("p/empty.png").write_bytes(b"")
    result = run("p", "t", "--json")
    assert result.exit_code == 1
    assert list(json.loads(result.stdout)["images"]) == ["good"]
    named = [Path(line.split(": ")[1]).name for line in result.stderr.splitlines()]
    assert named == ["empty.png", "extra.png", "size.png", "skipped_1.png"]


@pytest.mark.parametrize(("truth", "message"), [("t", "no name in p"), ("nowhere", "no such")])
def test_nothing_to_score_is_an_error(truth, message):
    write({"p/a.png": HALVES, "t/b.png": HALVES})
    with pytest.raises(SegmenterError, match=message):
        run("p", truth)


def test_objects_match_by_overlap_whatever_their_numbers():
    truth = np.uint8([[1, 1, 1, 0, 2, 2, 2, 2, 0, 3, 3, 4, 4]])
    found = np.uint8([[9, 9, 0, 0, 5, 5, 0, 0, 0, 7, 7, 7, 0]])  # 5 has an IoU of just a half
    write({"p/a.png": found, "t/a.png": truth, "p/b.png": 0 * found, "t/b.png": 0 * truth})
    scores = report()
    assert scores["images"]["a"]["f1"] == pytest.approx(2 * 2 / (3 + 4))
    assert (scores["images"]["a"]["count_error"], scores["images"]["b"]["f1"]) == (0.25, 1)
    assert (scores["overall"]["count_error"], scores["overall"]["within_10"]) == (0.125, 0.5)


def test_swapped_classes_score_nothing():
    write({"p/a.png": 3 - HALVES, "t/a.png": HALVES})
    assert report()["overall"]["iou_by_class"] == {"1": 0, "2": 0}
    assert "IoU by class: 1: 0.0000, 2: 0.0000" in run("p", "t").stdout


def test_classes_are_pooled_over_images_also_where_one_stands_alone():
    write({"p/a.png": np.uint8([[1, 1, 3, 3]]), "t/a.png": np.uint8([[1, 3, 3, 0]])})
    write({"p/b.png": np.uint8([[3, 3, 3, 3]]), "t/b.png": np.uint8([[0, 3, 3, 0]])})
    overall = report()["overall"]
    assert overall["iou_by_class"] == {"1": 1 / 2, "3": 3 / 4}
    assert overall["class_iou"] == 5 / 8


def test_classes_in_colour_are_named_by_it():
    colors = np.uint8([[(200, 10, 0)] * 2, [(0, 90, 30)] * 2, [(9, 9, 99)] * 2])
    write({"p/a.png": colors[[0, 1, 1]], "t/a.png": colors})
    assert report()["overall"]["iou_by_class"] == {"#c80a00": 1, "#005a1e": 0.5, "#090963": 0}
