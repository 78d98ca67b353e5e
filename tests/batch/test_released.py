"""Output folders of commit 54cb7a5, in manifest format 1, open whole and unchanged.

The archive holds drawn images, and what that commit wrote for these calls:
`cutout` of all, then of a.jpg with a box and of b.png with marks; `segment` with KINDS and the
category "disc"; `save` of an array; and, in `renamed`, `yolo` as "object" and then as "cell".
"""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

import segmenter
from segmenter.labels.scores import mask_iou

pytestmark = pytest.mark.usefixtures("in_process")

KINDS = "labels,overlay,palette,masks,mean,boundaries,image,tiff,regions,coco,yolo,labelme,geojson"


@pytest.fixture(autouse=True)
def released(scratch):
    with tarfile.open(Path(__file__).with_name("manifest-1.tar.gz")) as archive:
        archive.extractall(filter="data")


def stored(folder):
    """Every file but the report, which is only a view, and the record of that."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in files
        if path.name != "report.html" and ".segmenter" not in path.parts
    }


def test_repeating_its_runs_changes_nothing():
    before = stored("out") | stored("renamed")
    items = [
        *segmenter.segment_folder("in", "out", k=2, save=KINDS, category="disc"),
        *segmenter.cutout_folder("in/a.jpg", "out", weights="color", box=(4, 8, 24, 40)),
        *segmenter.cutout_folder("in/b.png", "out", weights="color", marks="marks/b.png"),
        *segmenter.segment_folder("in", "renamed", k=2, save="yolo", report=False, category="cell"),
    ]
    assert [item.status for item in items] == ["unchanged"] * 12
    assert len(before) > 90
    assert stored("out") | stored("renamed") == before


def test_its_corrections_last():
    masks = {path: np.array(Image.open(path)) for path in Path("out/mask").glob("[ab].png")}
    assert len(masks) == 2
    for path in masks:
        path.unlink()
    assert not any(item.error for item in segmenter.cutout_folder("in", "out", weights="color"))
    for path, mask in masks.items():
        assert mask_iou(np.array(Image.open(path)), mask) > 0.98


@pytest.mark.parametrize(("folder", "first"), [("out", "disc"), ("renamed", "cell")])
def test_a_new_class_follows_its_own(folder, first, draw):
    draw("new.png")
    before = Path(folder, "yolo/a.txt").read_bytes()
    segmenter.segment_folder("new.png", folder, k=2, save="yolo,coco", category="ant")
    names = yaml.safe_load(Path(folder, "yolo/data.yaml").read_text())["names"]
    assert names == {0: first, 1: "ant"}
    assert Path(folder, "yolo/a.txt").read_bytes() == before
    coco = json.loads(Path(folder, "coco.json").read_text())
    numbers = [annotation["category_id"] for annotation in coco["annotations"]]
    assert (numbers.count(1), numbers.count(2)) == (12 if folder == "out" else 0, 2)


def test_new_settings_replace_its_files():
    items = segmenter.segment_folder("in", "out", k=3, save=KINDS)
    assert [item.status for item in items] == ["done"] * 5
    assert Image.open("out/labels/a.png").getextrema() == (1, 3)
    assert "disc" in Path("out/geojson/a.geojson").read_text()
