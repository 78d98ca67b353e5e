import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segmenter
from segmenter import SegmenterError


@pytest.fixture
def result(draw):
    def result(path="in/a.png", k=3, as_array=False):
        if not Path(path).exists():
            draw(path)
        return segmenter.segment(
            np.asarray(Image.open(path)) if as_array else path, k=k, weights="color"
        )

    return result


def test_it_writes_what_the_command_writes(result, segment, contents):
    paths = segmenter.save(result(), "saved", ["labels", "overlay", "labelme", "coco"])
    assert paths[:2] == [Path("saved/labels/a.png"), Path("saved/overlay/a.jpg")]
    segment("in/a.png", save="labels,overlay,labelme,coco")
    assert contents("saved") == contents()


@pytest.mark.parametrize("as_array", [False, True])
def test_the_same_image_replaces_its_outputs_and_another_does_not(result, contents, as_array):
    segmenter.save(result("x/a.png", 6, as_array), "out", "masks")
    segmenter.save(result("x/a.png", 2, as_array), "out", "masks")
    assert len(before := contents()) == 2
    other = result("y/a.png", 3, as_array)
    with pytest.raises(SegmenterError, match="another image's outputs"):
        segmenter.save(other, "out", "masks")
    assert contents() == before
    segmenter.save(other, "out", "masks", overwrite=True)
    assert len(contents()) == 3


def test_one_frame_does_not_replace_another(draw):
    draw("clip.gif", frames=2)
    first, second = (segmenter.segment("clip.gif", frame=n, weights="color") for n in range(2))
    assert Path("out/image/clip.png") in segmenter.save(first, "out", "labelme")
    with pytest.raises(SegmenterError, match="another image's outputs"):
        segmenter.save(second, "out", "labelme")


def test_arrays_gather_in_one_coco_file_beside_their_images(result, manifest):
    for name in ("b", "trip/a"):
        segmenter.save(result(f"{name}.png", as_array=True), "out", "coco", name=name)
    images = json.loads(Path("out/coco.json").read_text())["images"]
    assert [image["file_name"] for image in images] == ["b.png", "trip/a.png"]
    assert Path("out/image/trip/a.png").exists()
    assert [line["source"] for line in manifest()] == [None, None]


@pytest.mark.parametrize("kind", ["coco", "yolo", "labelme", "geojson", "labels"])
def test_an_array_is_saved_too_only_for_kinds_whose_readers_load_it(result, kind):
    segmenter.save(result(as_array=True), "out", kind, name="a")
    assert Path("out/image/a.png").exists() == (kind in ("coco", "yolo", "labelme"))


def test_saving_one_name_keeps_the_records_of_the_others(result, manifest):
    for name, k in (("first", 2), ("second", 3), ("second", 4), ("first", 5), ("second", 6)):
        segmenter.save(result(k=k), "out", name=name)
    assert {line["name"]: line["k"] for line in manifest()} == {"first": 5, "second": 6}


def test_edits_and_the_source_are_kept(result):
    labels, _ = segmenter.save(result(), "out")
    labels.write_bytes(b"corrected")
    with pytest.raises(SegmenterError, match="has been edited"):
        segmenter.save(result(k=4), "out")
    assert labels.read_bytes() == b"corrected"
    with pytest.raises(SegmenterError, match="is an input"):
        segmenter.save(result("data/labels/a.png"), "data", overwrite=True)


@pytest.mark.parametrize(
    "wrong",
    [
        *({"name": name} for name in ("../a", "/a", "", 5)),
        *({"kinds": kinds} for kinds in ("lables", [], None)),
        *({"category": category} for category in (5, "", ["cat"])),
        {"folder": io.BytesIO()},
        {"result": np.ones((4, 4), int)},
    ],
)
def test_wrong_arguments_write_nothing(result, wrong):
    with pytest.raises(SegmenterError, match=rf"{next(iter(wrong))} must|unknown output kind"):
        segmenter.save(**{"result": result(), "folder": "out", **wrong})
    assert not Path("out").exists()
