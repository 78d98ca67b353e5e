import json
from pathlib import Path

import numpy as np
import pandas
import pytest
import rasterio
import tifffile
from PIL import Image

import segmenter
from segmenter import SegmenterError, classify_folder, teach_folder
from segmenter.batch import pools, run
from tests.drawn import colored, patches, strokes

NAMES = ["soil", "crop", "=straw"]
TRUTHS = {"a": patches(0), "sub/b": patches(1), "c": patches(2).clip(2)}

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(autouse=True)
def field(scratch):
    for name, truth in TRUTHS.items():
        files = {"in": colored(truth)} | ({} if name == "c" else {"marks": strokes(truth)})
        for folder, pixels in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(f"{folder}/{name}.png")
    return teach_folder("in", "field.classes", marks="marks", names=NAMES)


def statuses(**options):
    return {item.status for item in classify_folder("in", "out", **options)}


def test_fractions_and_numbers_hold_where_a_class_is_absent(field):
    assert field.images == [str(Path("in/a.png")), str(Path("in/sub/b.png"))]
    classify_folder("in/c.png", "out", classifier="field.classes", save="table,coco,voc")
    classify_folder("in", "out", classifier=field, save="labels,table,coco,voc")
    summary = pandas.read_csv("out/summary.csv").set_index("image")
    assert list(summary) == ["area", *(f"fraction_{name}" for name in NAMES)]
    for name, truth in TRUTHS.items():
        shares = np.bincount(truth.ravel())[1:] / truth.size
        assert np.allclose(summary.loc[f"{name}.png"].iloc[1:], shares, atol=0.005)
        labels, voc = (
            Image.open(f"out/{k}/{name}.png") for k in ("labels", "voc/SegmentationClass")
        )
        assert np.array_equal(labels, voc)
    coco = json.loads(Path("out/coco.json").read_text())
    assert [(one["id"], one["name"]) for one in coco["categories"]] == list(enumerate(NAMES, 1))
    assert [one["category_id"] == one["label"] for one in coco["annotations"]] == [True] * 8


def test_teaching_again_redoes_the_outputs_only_if_it_changes_the_classifier():
    assert statuses(classifier="field.classes") == {"done"}
    teach_folder("in", "moved.classes", marks="marks", names=NAMES)
    assert statuses(classifier="moved.classes") == {"unchanged"}
    Path("marks/a.png").unlink()
    teach_folder("in", "moved.classes", marks="marks", names=NAMES)
    assert statuses(classifier="moved.classes") == {"done"}


def test_workers_give_the_same(monkeypatch):
    here = classify_folder("in", "here", classifier="field.classes")
    monkeypatch.setattr(run, "local_pool", pools.local_pool)
    there = classify_folder("in", "there", classifier="field.classes", jobs=2)
    assert [item.confidence for item in here] == [item.confidence for item in there]
    assert Path("here/table.csv").read_bytes() == Path("there/table.csv").read_bytes()


def test_probabilities_lie_over_their_map():
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 5e6)}
    with rasterio.open("map.tif", "w", "GTiff", 200, 160, 3, dtype="uint8", **place) as file:
        file.write(colored(TRUTHS["c"]).transpose(2, 0, 1))
    classify_folder("map.tif", "out", classifier="field.classes", save="probability")
    with rasterio.open("out/probability/map.tif") as file:
        assert (file.crs, file.transform) == tuple(place.values())
        expected = segmenter.classify("map.tif", "field.classes").probabilities()
        assert np.abs(file.read() - expected).max() < 2e-4


def test_an_image_with_other_channels_fails_alone():
    Image.new("L", (50, 40)).save("in/gray.png")
    errors = [
        item.error for item in classify_folder("in", classifier="field.classes") if item.error
    ]
    assert len(errors) == 1 and "gray.png: has 1 channel" in errors[0]


def test_counted_things_have_their_class():
    segmenter.count_folder("in", "out", classifier="field.classes", of="crop")
    assert set(pandas.read_csv("out/table.csv")["class"]) == {"crop"}


def test_one_file_of_marks_goes_with_the_image_of_its_name():
    assert teach_folder("in", marks="marks/a.png").images == [str(Path("in/a.png"))]
    Path("marks/a.png").rename("strokes.png")
    assert len(teach_folder("in/a.png", marks="strokes.png").names) == 3
    with pytest.raises(SegmenterError, match="not named after one of the images"):
        teach_folder("in", marks="strokes.png")
    with pytest.raises(SegmenterError, match="no marks named after any"):
        teach_folder("in/c.png", marks="marks")


def test_a_later_job_does_not_inherit_a_class_and_other_numbers_are_pointed_out(caplog):
    classify_folder("in", "out", classifier="field.classes", save="table,coco")
    segmenter.segment_folder("in", "out", k=2, save="table")
    assert set(pandas.read_csv("out/table.csv")["class"]) == {"object"}
    assert "new output folder" not in caplog.text
    classify_folder("in", "out", classifier=teach_folder("in", marks="marks"), save="coco")
    assert "new output folder" in caplog.text


def test_a_stack_is_taught_by_a_stack_of_marks_or_by_marks_for_some_frames():
    truths = np.array([patches(seed) for seed in (0, 1, 2)])
    tifffile.imwrite("s.tif", colored(truths), photometric="rgb")
    marks = [strokes(truths[0]), 0 * truths[1], strokes(truths[2])]
    tifffile.imwrite("m.tif", np.array(marks), photometric="minisblack")
    for frame in (0, 2):
        Image.fromarray(marks[frame]).save(f"marks/s_000{frame}.png")
    by_stack, by_files = (teach_folder("s.tif", marks=marks) for marks in ("m.tif", "marks"))
    assert by_stack.images == ["s.tif, frame 0", "s.tif, frame 2"]
    assert by_stack.digest() == by_files.digest()
    assert len(teach_folder("s.tif", k=3).images) == 3
    with pytest.raises(SegmenterError, match="has not the 3 frames"):
        teach_folder("s.tif", marks="marks/a.png")
