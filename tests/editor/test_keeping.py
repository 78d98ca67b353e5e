"""How the editor's work and the commands' runs get on in one output folder."""

import json
import os
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import segmenter
from segmenter.batch import run
from segmenter.batch.pools import Pool
from segmenter.editor.desk import Desk
from segmenter.editor.orders import work_off
from segmenter.export import KINDS
from tests.drawn import discs, row_of, strokes

FIRST, SECOND = (0, 0), (1, 0)


class Inbox(list):
    """Stands in for the writing process and its pipe. The orders are worked off on closing."""

    def __init__(self, desk):
        self.desk, self.news, self.progress = desk, [], {}
        self.order, self.send = self.append, self.news.append

    def poll(self, timeout):
        return bool(self) or timeout is None

    def recv(self):
        return self.pop(0) if self else "end"

    def close(self):
        work_off(self, self.desk.found, self.desk.output)


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(run, "local_pool", lambda *_: Pool())
    monkeypatch.setattr("segmenter.editor.orders._CALM", 0)
    monkeypatch.setattr("segmenter.editor.orders.give_way", lambda: None)


@contextmanager
def editing(inputs="in", output="out", **options):
    with Desk([inputs], output, options) as desk:
        desk.keeper = Inbox(desk)
        yield desk
    assert [news.error for news in desk.keeper.news if getattr(news, "error", None)] == []


def shown(desk, job, place):
    sheet = desk.open(job, place).draft().sheet
    return sheet.painted((sheet.numbers > 0).cumsum())


def counts(inputs="in", output="out", **options):
    return [item.k for item in segmenter.count_folder(inputs, output, **options)]


def files():
    return {p: p.read_bytes() for p in Path("out").glob("[!.t]*/**/*") if p.is_file()}


@pytest.fixture
def mended(cells):
    """The first image has lost its smallest thing."""
    with editing() as desk:
        desk.act("count", FIRST, "wipe", path=[(25, 30)])
        desk.check("count", FIRST, True)


def test_runs_keep_an_edit_and_overwrite_drops_it_as_a_step_that_can_be_undone(mended, caplog):
    caplog.set_level("INFO")
    assert [item.status for item in segmenter.count_folder("in", "out")] == ["unchanged", "done"]
    assert "1 image keeps the editor's corrections" in caplog.text
    assert counts(diameter=24) == [4, 6]
    assert counts(overwrite=True) == counts() == [5, 6]
    with editing() as desk:
        desk.act("count", FIRST, "undo")
    assert counts() == [4, 6]


def test_a_later_filter_and_mask_apply_to_an_edited_count(mended):
    assert counts(min_area=400) == [2, 3]
    Image.fromarray(np.tile(np.arange(300) < 140, (120, 1))).save("left.png")
    assert counts(mask="left.png") == [2, 3]
    assert counts() == [4, 6]


def test_edits_follow_a_picture_through_moves_copies_and_new_metadata(mended):
    Path("in").rename("moved")
    Path("moved/5.png").rename("moved/4.png")
    assert counts("moved") == [4, 6]
    for folder in ("moved", "out"):
        shutil.copytree(folder, f"copy/{folder}", copy_function=shutil.copyfile)
    (notes := PngImagePlugin.PngInfo()).add_text("Rating", "5")
    Image.open("moved/4.png").save("copy/moved/4.png", pnginfo=notes)
    assert counts("copy/moved", "copy/out") == [4, 6]
    with editing("copy/moved", "copy/out") as desk:
        assert [card.get("checked") for card in desk.cards("count")] == [True, None]


def test_another_picture_under_the_same_name_does_not_get_them(mended, caplog):
    shutil.copy("in/5.png", "original.png")
    Image.fromarray(discs(row_of(3))[0]).save("in/5.png")
    assert counts() == [3, 6]
    assert "in/5.png: its corrections were for other pixels" in caplog.text
    with editing() as desk:
        assert "edited" not in desk.cards("count")[0]
    shutil.copy("original.png", "in/5.png")
    assert counts() == [4, 6]


def test_opening_a_folder_changes_no_result_whatever_its_settings(cells, read):
    segmenter.segment_folder("in", "out", k=4, weights="color", save="labels")
    segmenter.segment_folder("in/5.png", "out", k=2, weights="gray", save="overlay")
    before = files()
    with editing() as desk:
        assert desk.describe()["job"] == "segment"
        assert np.array_equal(shown(desk, "segment", SECOND), read("out/labels/6.png"))
    for job in ("segment", "count"):
        with editing() as desk:
            desk.fill(job)
    assert files() == before
    with editing() as desk:
        assert [card["k"] for card in desk.cards("count")] == [5, 6]


def test_a_change_in_another_job_replaces_no_output(mended):
    before = files()
    with editing() as desk:
        desk.act("segment", FIRST, "recut", k=3)
    assert files() == before


@pytest.mark.parametrize("job", ["cutout", "count"])
def test_every_kind_is_exported_without_paint_on_transparent_pixels(job, read):
    opacity = np.tile(np.uint8(255) * (np.arange(300) < 200), (120, 1))
    Image.fromarray(np.dstack([discs(row_of(3))[0], opacity])).save("in/a.png")
    with editing() as desk:
        desk.act(job, FIRST, "paint", path=[(150, 100), (250, 100)], size=5, label=None)
        expected = shown(desk, job, FIRST)
        desk.export(job, "all", [*KINDS], {})
    assert expected[100, 199] and not expected[:, 200:].any()
    assert np.array_equal(read("out/labels/a.png"), expected)
    assert Path("out/explain/a.png").is_file()


def test_a_detectors_boxes_are_corrected_and_the_same_command_keeps_that(photos, read):
    Path("boxes").mkdir()
    Path("boxes/classes.txt").write_text("cup\nspoon\n")
    Path("boxes/coffee.txt").write_text("0 0.485 0.4 0.4 0.72\n1 0.62 0.5 0.17 0.66\n")
    options = {"boxes": "boxes", "background": "white", "format": "jpeg", "include": "coffee*"}
    segmenter.cutout_folder("in", "out", **options)
    before = Path("out/cutout/coffee.jpg").read_bytes()
    with editing() as desk:
        assert b'"spoon"' in desk.open("cutout", SECOND).show()
        with pytest.raises(segmenter.SegmenterError, match="names-file"):
            desk.change_class("cutout", "spoon", to="fork")
        desk.act("cutout", SECOND, "delete", label=1)
        expected = shown(desk, "cutout", SECOND)
    assert Path("out/cutout/coffee.jpg").read_bytes() != before
    assert segmenter.cutout_folder("in", "out", **options)[0].status == "unchanged"
    coco = json.loads(Path("out/coco.json").read_text())
    assert [one["category_id"] for one in coco["annotations"]] == [2]
    assert np.array_equal(read("out/labels/coffee.png"), expected)
    with editing() as desk:
        desk.act("cutout", SECOND, "reset")
    assert Path("out/cutout/coffee.jpg").read_bytes() == before


def test_a_commands_point_adds_to_an_edit_and_a_category_names_only_unnamed_objects(photos, read):
    def classes():
        segmenter.cutout_folder("in", "out", category="thing", save="coco")
        coco = json.loads(Path("out/coco.json").read_text())
        return [coco["categories"][one["category_id"] - 1]["name"] for one in coco["annotations"]]

    with editing() as desk:
        desk.act("cutout", SECOND, "box", corners=[170, 16, 412, 306], label=1)
    segmenter.cutout_folder("in/coffee.jpg", "out", points=[(130, 250, 1)])
    mask = read("out/mask/coffee.png") > 0
    assert mask[140, 290] and mask[250, 130] and classes() == ["thing", "thing"]
    with editing() as desk:
        assert np.array_equal(shown(desk, "cutout", SECOND), mask)
        desk.change_class("cutout", "cup")
        desk.act("cutout", SECOND, "name", label=1, name="cup")
        with pytest.raises(segmenter.SegmenterError, match="used in 1 image"):
            desk.change_class("cutout", "cup", to=None)
    assert classes() == ["thing", "cup"]


def test_results_that_need_a_classifier_are_shown_edited_and_exported_without_it(fields, read):
    classifier = segmenter.teach("in/0.png", strokes(fields[0]), names=["a", "b", "c"])
    before = counts(classifier=classifier, of="b")
    labels = read("out/labels/0.png")
    with editing() as desk:
        assert np.array_equal(shown(desk, "count", FIRST), labels)
        desk.act("count", FIRST, "wipe", path=np.argwhere(labels.T)[:1].tolist())
        desk.export("count", "all", ["geojson"], {})
    features = [
        json.loads(Path(f"out/geojson/{n}.geojson").read_text())["features"] for n in (0, 1)
    ]
    assert [*map(len, features)] == [before[0] - 1, before[1]] and '"b"' in json.dumps(features[1])
    with editing() as desk:
        desk.act("count", FIRST, "undo")
    assert np.array_equal(read("out/labels/0.png"), labels)
    assert counts(classifier=classifier, of="a") == counts(
        output="new", classifier=classifier, of="a"
    )


def test_an_earlier_releases_results_show_as_they_were_written(read):
    with tarfile.open(Path(__file__).parents[1] / "batch/manifest-1.tar.gz") as archive:
        archive.extractall(filter="data")
    [output] = [path.parent.parent for path in Path().glob("*/mask/a.png")]
    source = json.loads((output / "manifest.jsonl").read_text().splitlines()[0])["source"]
    with editing(os.path.normpath(output / source), output) as desk:
        assert np.array_equal(shown(desk, "cutout", FIRST), read(output / "mask/a.png") > 0)


def test_each_frame_of_a_stack_has_its_own_edits():
    first, *rest = (Image.fromarray(discs(row_of(count))[0]) for count in (3, 4, 5))
    first.save("in/stack.tif", save_all=True, append_images=rest)
    with editing() as desk:
        desk.act("count", (0, 1), "wipe", path=[(25, 30)])
        assert [card["name"] for card in desk.cards("count")][1] == "stack.tif, frame 1"
    assert counts() == [3, 3, 5]


def test_an_output_that_was_edited_elsewhere_stays_and_so_does_the_edit(mended):
    Path("out/overlay/5.jpg").write_text("mine")
    with editing() as desk:
        desk.act("count", FIRST, "wipe", path=[(70, 41)])
    assert "overlay/5.jpg has been edited" in desk.keeper.news[-1].failures[0]
    Path("out/overlay/5.jpg").rename("mine")
    assert counts() == [3, 6]


def test_a_long_history_keeps_its_start_and_its_last_steps(cells, monkeypatch):
    monkeypatch.setattr("segmenter.edits.history._MOST_STEPS", 3)
    with editing() as desk:
        for x, y, _ in row_of(5):
            desk.act("count", SECOND, "wipe", path=[(x, y)])
        seen = []
        for action in ["undo"] * 4 + ["redo"] * 4:
            desk.act("count", SECOND, action)
            seen.append(shown(desk, "count", SECOND).max())
    assert seen == [2, 3, 6, 6, 3, 2, 1, 1]


def test_a_newer_or_foreign_file_of_edits_is_refused(mended):
    for statement, cause in (("user_version = 2", "newer"), ("application_id = 0", "not written")):
        with closing(sqlite3.connect("out/edits.sqlite")) as file:
            file.execute(f"PRAGMA {statement}")
        with pytest.raises(segmenter.SegmenterError, match=f"edits.sqlite: was .*{cause}"):
            counts()


def test_format_1_opens_whole(read):
    """The archive has drawn images, the edits of all four jobs, and the labels that they gave."""
    with tarfile.open(Path(__file__).with_name("edits-1.tar.gz")) as archive:
        archive.extractall(filter="data")
    os.utime("in/cells.png", (time.time(),) * 2)
    for job in ("cutout", "count"):
        getattr(segmenter, f"{job}_folder")("in/cells.png", "out", save="labels,coco")
        assert np.array_equal(read("out/labels/cells.png"), read(f"{job}.png"))
    assert json.loads(Path("out/coco.json").read_text())["categories"][0]["name"] == "µ disc"
    assert segmenter.segment_folder("in/cells.png", "out")[0].k == 4
    taught = segmenter.teach_folder("in", marks="out")
    assert (taught.names, taught.colors[0]) == (("ground", "cell"), (0x12, 0x34, 0x56))
    with editing() as desk:
        assert desk.cards("count")[0]["checked"]
        desk.act("count", FIRST, "redo")
        assert shown(desk, "count", FIRST).max() == read("count.png").max() - 1
