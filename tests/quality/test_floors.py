"""Each shipped model stays above a floor that it falls through when it is bypassed."""

from importlib.resources import files

import numpy as np
import pytest

from benchmarks import clicks, datasets, mattes, slides
from benchmarks.classes import best_numbered_iou, ours
from benchmarks.objects import Ours
from segmenter.labels.scores import mask_iou
from segmenter.models import shipped
from tests.quality.cases import class_iou, public_score, small_score

# On the samples and generated scenes, and on the public data: a little under the scores.
FLOORS = {
    "learned": (0.76, 0.66),
    "learned_object": (0.82, 0.89),
    "learned_hints": (0.92, 0.875),
    "detail": (0.85, 0.4),
    "things": (0.755, 0.77),
    "counter": (0.83, 0.885),
    "quick_counter": (0.89, 0.81),
    "describer": (0.85, 0.58),
    "deep": (0.77, 0.655),
    "deep_object": (0.82, 0.93),
    "deep_hints": (0.935, 0.92),
}


@pytest.fixture(params=FLOORS)
def model(request):
    if request.param.startswith("deep"):
        pytest.importorskip("transformers")
    return request.param


def test_every_shipped_model_is_behind_a_floor():
    cards = [shipped(file.stem).card for file in files("segmenter.models").glob("*.onnx")]
    assert {card["recipe"].split()[-1] for card in cards} == FLOORS.keys()


def test_on_the_samples_and_generated_scenes(model):
    assert small_score(model) >= FLOORS[model][0]


def test_on_public_data(model, data):
    assert public_score(model, data) >= FLOORS[model][1]


def test_boxes_on_everyday_photos_and_doubt_of_the_bad_masks(data):
    overlaps, confidence = [], []
    for image, boxes, truths in datasets.objects(data):
        seen = Ours("learned", image)
        overlaps += map(mask_iou, seen.boxed(boxes), truths)
        confidence += list(seen.confidence)
    is_bad = np.array(overlaps)[np.argsort(confidence)] < 0.5
    assert np.mean(overlaps) >= 0.79
    assert is_bad[: len(is_bad) // 5].sum() >= is_bad.sum() / 2


def test_few_clicks_are_needed_and_hardly_any_does_harm(data):
    photos = datasets.scribbles(data)
    curves = [clicks.overlaps(Ours("learned", image).clicked, truth) for image, truth, _ in photos]
    assert np.mean(list(map(len, curves))) <= 2.8
    assert np.mean(np.concatenate(list(map(np.diff, curves))) < -0.05) <= 0.04


def test_mattes_with_no_hint_and_from_a_trimap(data):
    errors = [
        [
            mattes.matte_error(mattes.ours("learned", image, marks), truth)
            for marks in (None, trimap)
        ]
        for image, trimap, truth in datasets.matting(data)
    ]
    assert np.median(errors, 0)[0] <= 6
    assert np.mean(errors, 0)[1] <= 4.4


def test_nuclei_in_volumes(data):
    assert next(slides.volume_rows(data))[1] >= 0.85


def test_most_holes_come_out_clear(data):
    assert np.mean(mattes.left_in_holes(datasets.holes(data)) < 0.25) >= 2 / 3


def test_membranes_survive_in_taught_classes(data):
    assert class_iou(datasets.classes(data)["membranes"]) >= 0.7


def test_the_backbone_tells_the_classes_of_a_street_better(data):
    pytest.importorskip("transformers")
    street = datasets.classes(data, most=6)["street"]
    assert class_iou(street, weights="deep") >= class_iou(street) + 0.03


def test_classes_are_found_without_marks(data):
    scores = []
    for own in datasets.classes(data).values():
        found = map(ours(own.taught, k=len(own.names)), own.images)
        scores.append(best_numbered_iou(list(found), own.truths, len(own.names)))
    assert np.mean(scores) >= 0.435
