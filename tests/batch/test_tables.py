"""`table.csv` and `summary.csv` of whole folders."""

import codecs
import csv
import os
from pathlib import Path

import numpy as np
import pandas
import pytest
import tifffile
from PIL import Image

import segmenter
from tests.drawn import discs, row_of

pytestmark = pytest.mark.usefixtures("in_process")


def write(path, count):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(discs(row_of(count))[0]).save(path)


def tables(folder="out"):
    return [pandas.read_csv(f"{folder}/{name}.csv") for name in ("table", "summary")]


def test_each_thing_has_a_row_and_each_image_a_summary():
    for path, count in {"in/a.png": 3, "in/sub/b.png": 5, "in/empty.png": 0}.items():
        write(path, count)
    items = segmenter.count_folder("in", "out", category="seed")
    table, summary = tables()
    assert [item.k for item in items] == [3, 0, 5]
    assert items[0].outputs["table"] == [str(Path("out", n)) for n in ("table.csv", "summary.csv")]
    assert table.groupby("image").size().to_dict() == {"a.png": 3, "sub/b.png": 5}
    assert set(table["class"]) == {"seed"} and table.touches_edge.dtype == bool
    labels, own = np.array(Image.open("out/labels/a.png")), table[table.image == "a.png"]
    assert own.area.tolist() == np.bincount(labels.ravel())[1:].tolist()
    assert summary.image.tolist() == ["a.png", "empty.png", "sub/b.png"]
    assert summary["count"].tolist() == summary.count_seed.tolist() == [3, 0, 5]
    assert summary.fraction_seed.tolist()[:2] == pytest.approx([np.mean(labels > 0), 0])
    assert summary.median_area[0] == own.area.median() and np.isnan(summary.median_area[1])


def test_a_resumed_run_gives_the_same_tables_and_a_changed_image_new_rows(contents):
    for number in range(4):
        write(f"in/{number}.png", number + 1)
    segmenter.count_folder("in", "whole")
    segmenter.count_folder("in", "out", include=["3.png", "1.png"])
    Path("out/summary.csv").unlink()
    assert [item.status for item in segmenter.count_folder("in", "out")] == [
        "done",
        "unchanged",
    ] * 2
    assert contents("out") == contents("whole")
    write("in/0.png", 6)
    Path("in/1.png").unlink()
    segmenter.count_folder("in", "out")
    assert tables()[1]["count"].tolist() == [6, 3, 4]


def test_images_with_other_channels_units_and_frames_share_the_tables():
    gray = discs(row_of(2))[0]
    write('in/a, "b".png', 1)
    scale = {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um", "axes": "TCYX"}}
    tifffile.imwrite("in/c.tif", np.stack([[gray, gray // 2]] * 2), **scale)
    segmenter.count_folder("in", "out")
    table, summary = tables()
    assert Path("out/table.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert table.image.tolist() == ['a, "b".png'] + ["c.tif"] * 4
    assert table.frame.tolist()[1:] == [0, 0, 1, 1]
    assert table.iloc[0].isna()[["frame", "area_µm2", "mean_1"]].all()
    assert table["area_µm2"][1:].tolist() == (table.area[1:] / 4).tolist()
    assert table.mean_1[1:].tolist() == pytest.approx(table.mean_0[1:] / 2, abs=0.5)
    assert summary["median_area_µm2"][1] == summary.median_area[1] / 4


def test_a_given_pixel_size_redoes_the_table():
    write("in/a.png", 2)
    segmenter.count_folder("in", "out")
    segmenter.count_folder("in", "out", pixel_size="0.1mm")
    table, _ = tables()
    assert table.area_mm2.tolist() == pytest.approx(table.area / 100)


def test_names_stay_text():
    names = ["+1.png", "-2.png", "007.png", "=1+1.png", "@a.png", "a;=1.png", "猫\n.png"]
    for name in [*names, os.fsdecode(b"\xff.png")]:
        write(f"in/{name}", 1)
    segmenter.count_folder("in", "out", category="=SUM(1,2)")
    for name in ("table", "summary"):
        with Path(f"out/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        assert [Path(row[0]) for row in rows[:-1]] == list(map(Path, names))
        texts = [*header, *(cell for row in rows for cell in row[:3])]
        assert not [text for text in texts if text.startswith(tuple("=+-@"))]


@pytest.mark.parametrize("job", [segmenter.segment_folder, segmenter.cutout_folder])
def test_the_other_jobs_have_tables_too(job, draw):
    draw("in/a.png", "in/b.png")
    items = job("in", "out", weights="color", save="table")
    table, summary = tables()
    assert summary["count"].tolist() == [item.k for item in items]
    assert summary.fraction_object.sum() == pytest.approx(table.area.sum() / (64 * 48))


def test_saved_results_keep_their_names_and_classes():
    result = segmenter.count(discs(row_of(3))[0])
    segmenter.save(result.named(["a", "b", "a"]), "out", ["table"], name="first")
    segmenter.save(result.named("b"), "out", ["table"], name="second")
    summary = tables()[1].set_index("image")[["count_a", "count_b"]]
    assert summary.T.to_dict("list") == {"first": [2, 1], "second": [0, 3]}


def test_an_edited_table_is_kept():
    write("in/a.png", 1)
    segmenter.count_folder("in", "out")
    Path("out/table.csv").write_text("my notes")
    write("in/b.png", 2)
    with pytest.raises(segmenter.SegmenterError, match=r"table\.csv has been edited"):
        segmenter.count_folder("in", "out")
    assert Path("out/table.csv").read_text() == "my notes"


def test_mixed_jobs_and_lost_rows_are_pointed_out(caplog):
    for name in "abc":
        write(f"in/{name}.png", 1)
    segmenter.count_folder("in", "out")
    assert not caplog.records
    Path("out/.table/c.part").unlink()
    segmenter.segment_folder("in/a.png", "out", weights="gray", save="table")
    assert "mix the results of count and segment" in caplog.text
    assert "table is missing for 1 of the images" in caplog.text
