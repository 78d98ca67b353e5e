"""Classes, corrections and earlier outputs outlast later runs; a replaced image's do not."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

import segmenter

pytestmark = pytest.mark.usefixtures("in_process")

BOX = (4, 4, 28, 30)


@pytest.fixture(autouse=True)
def photos(scratch, draw):
    draw("in/a.png", "in/b.png")


def cutout(inputs="in", **options):
    return segmenter.cutout_folder(inputs, "out", weights="color", **options)


def statuses(items):
    return [item.status for item in items]


def coco_classes():
    """For each image, the numbers and names of its annotations."""
    coco = json.loads(Path("out/coco.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return {
        image["file_name"]: {
            (one["category_id"], names[one["category_id"]])
            for one in coco["annotations"]
            if one["image_id"] == image["id"]
        }
        for image in coco["images"]
    }


def yolo_classes():
    names = yaml.safe_load(Path("out/yolo/data.yaml").read_text())["names"]
    return {
        path.stem: {(int(line[0]), names[int(line[0])]) for line in path.read_text().splitlines()}
        for path in Path("out/yolo").glob("*.txt")
    }


def write_marks(path, column):
    marks = np.zeros((48, 64), np.uint8)
    marks[4:8, column : column + 4], marks[40:44, 30:34] = 1, 2
    Image.fromarray(marks).save(path)


def test_each_image_keeps_its_class_and_each_class_its_number(segment):
    segment("in/b.png", save="coco,yolo", category="cat")
    segment("in/a.png", save="coco,yolo", category="ant")
    assert coco_classes() == {"a.png": {(2, "ant")}, "b.png": {(1, "cat")}}
    assert yolo_classes() == {"a": {(1, "ant")}, "b": {(0, "cat")}}
    segment("in/b.png", save="coco,yolo", category="dog")
    segment(save="coco,yolo", k=4)
    result = segmenter.segment("in/a.png", k=2, weights="color")
    segmenter.save(result, "out", "yolo", name="c", category="cat")
    assert coco_classes() == {"a.png": {(2, "ant")}, "b.png": {(3, "dog")}}
    assert yolo_classes() == {"a": {(1, "ant")}, "b": {(2, "dog")}, "c": {(0, "cat")}}


def test_a_box_lasts_until_it_is_replaced_or_overwritten(contents, draw, segment):
    cutout()
    automatic = contents()
    cutout("in/a.png", box=BOX)
    corrected = contents()
    assert corrected["mask/a.png"] != automatic["mask/a.png"]
    assert statuses(cutout()) == ["unchanged"] * 2
    segment(save="mask")
    assert cutout("in/a.png", box=(900, 0, 950, 9))[0].error
    cutout()
    assert corrected.items() <= contents().items()

    cutout("in/a.png", box=(32, 16, 64, 48))
    draw("in/a.jpg")  # which renames the outputs
    cutout(min_area=2)
    assert Image.open("out/mask/a.png.png").getbbox()[0] >= 32
    cutout(overwrite=True)
    assert statuses(cutout()) == ["unchanged"] * 3
    assert contents()["mask/a.png.png"] == automatic["mask/a.png"]


def test_marks_last_when_their_file_is_used_for_another_image(contents):
    for name, column in (("a", 4), ("b", 54)):
        write_marks("scratch.png", column)
        cutout(f"in/{name}.png", marks="scratch.png")
    corrected = contents()
    Path("scratch.png").unlink()
    shutil.rmtree("out/mask")
    assert statuses(cutout()) == ["done"] * 2
    assert corrected.items() <= contents().items()

    shutil.rmtree("out/.hints")
    assert statuses(cutout()) == ["unchanged"] * 2
    assert "hints given for it earlier" in cutout(min_area=2)[0].error


def test_kept_marks_outrank_the_folders_k(segment):
    write_marks("marks.png", 4)
    segment("in/a.png", k=None, marks="marks.png")
    assert [item.k for item in segment(k=5, instances=True)] == [2, 5]


@pytest.mark.parametrize("change", ["namesake", "stack"])
def test_old_names_go_only_once_the_new_ones_exist(segment, contents, draw, change):
    draw("in/c.tif")
    segment()
    before = contents()
    draw("in/c.png") if change == "namesake" else draw("in/c.tif", frames=2)
    assert set(statuses(segment(k=5000))) == {"failed"}
    assert contents() == before
    segment()
    segment(output="fresh")
    assert contents() == contents("fresh")


@pytest.mark.parametrize("step", ["removing", "placing"])
def test_a_file_in_use_fails_its_image_and_loses_nothing(segment, contents, monkeypatch, step):
    segment(save="labels,regions,mean")
    before, real = contents(), Path.replace

    def replace(source, target):
        if Path(source if step == "removing" else target) == Path("out/regions/a.csv"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        a, b = segment(save="labels,regions,mean", k=5)
    assert a.error.startswith("in/a.png: cannot write out/regions/a.csv: Permission denied")
    assert b.status == "done"
    assert {n: data for n, data in before.items() if "/a." in n}.items() <= contents().items()
    assert statuses(segment(save="labels,regions,mean", k=5)) == ["done", "unchanged"]


@pytest.mark.parametrize("name", ["c.jpg", "c.bmp"])  # a bitmap keeps its size
def test_no_annotation_of_a_replaced_image_remains(segment, draw, name):
    draw(f"in/{name}")
    segment(save="coco,yolo,labelme,geojson")
    draw(f"in/{name}", seed=1)
    segment(f"in/{name}")
    assert list(coco_classes()) == ["a.png", "b.png"]
    assert sorted(path.parent.name for path in Path("out").glob("*/c.*")) == ["labels", "overlay"]

    draw("in/b.png", size=(80, 60))
    segment("in/a.png", save="coco")
    assert list(coco_classes()) == ["a.png"]


def test_an_image_that_was_only_copied_or_failed_keeps_its_annotations(segment):
    segment(save="coco,yolo")
    for name in "ab":
        os.utime(f"in/{name}.png", (1, 1))
    segment("in/a.png")
    assert statuses(segment("in/a.png", save="coco", k=5000)) == ["failed"]
    assert list(coco_classes()) == ["a.png", "b.png"]
    assert yolo_classes().keys() == {"a", "b"}


def test_a_new_world_file_redoes_its_image(segment):
    segment(save="regions")
    Path("in/a.pgw").write_text("2\n0\n0\n-2\n100\n900\n")
    assert statuses(segment(save="regions")) == ["done", "unchanged"]
    assert "map_x" in Path("out/regions/a.csv").read_text()


def test_a_loader_of_annotations_sees_what_the_overlay_shows(segment):
    cv2 = pytest.importorskip("cv2")
    twelve_bits = np.linspace(0, 4095, 48 * 64).astype(np.uint16).reshape(48, 64)
    Image.fromarray(twelve_bits).save("deep.tif")
    segment("deep.tif", save="image")
    assert np.array_equal(Image.open("out/image/deep.png"), twelve_bits)
    for kinds in ("yolo,image", "image"):
        segment("deep.tif", save=kinds)
        loaded = cv2.imread("out/image/deep.png")  # as Ultralytics does
        assert np.abs(loaded - twelve_bits[..., None] / 4095 * 255).max() <= 1


def test_a_folder_and_then_its_parent_list_each_image_once(segment, draw):
    draw("in/cats/c.png")
    segment("in/cats", save="coco", category="cat")
    segment(save="coco")
    expected = {"a.png": {(2, "object")}, "b.png": {(2, "object")}, "cats/c.png": {(1, "cat")}}
    assert coco_classes() == expected
    segment("in/a.png", save="coco", k=4)
    assert coco_classes() == expected
    assert Path("out/report.html").read_text().count('{"name":') == 3


def test_a_results_own_classes_reach_every_annotation():
    result = segmenter.segment("in/a.png", k=3, weights="color").named(["car", "dog", "car"])
    segmenter.save(result, "out", "coco,yolo,labelme,geojson")
    assert coco_classes() == {"a.png": {(1, "car"), (2, "dog")}}
    assert yolo_classes() == {"a": {(0, "car"), (1, "dog")}}
    shapes = json.loads(Path("out/labelme/a.json").read_text())["shapes"]
    assert {shape["group_id"]: shape["label"] for shape in shapes} == result.classes_by_label()
    features = json.loads(Path("out/geojson/a.geojson").read_text())["features"]
    assert tuple(one["properties"]["classification"]["name"] for one in features) == result.classes
