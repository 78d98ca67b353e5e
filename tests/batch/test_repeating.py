"""A repeat does what is missing, changed or failed, and loses nothing."""

import errno
import hashlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import segmenter
from segmenter import SegmenterError
from segmenter.batch import task
from segmenter.batch.manifest import Manifest

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(autouse=True)
def photos(scratch, draw):
    draw("in/a.png", "in/b.png")


def statuses(items):
    return [item.status for item in items]


def coco_images(folder="out"):
    return [i["file_name"] for i in json.loads(Path(folder, "coco.json").read_text())["images"]]


def test_the_manifest_records_each_image(segment, manifest):
    Path("in/c.png").touch()
    segment(k=np.int64(4))
    a, _, c = sorted(manifest(), key=lambda line: line["name"])
    assert (a["format_version"], a["source"], a["k"], a["error"]) == (1, "../in/a.png", 4, None)
    assert a["settings"]["k"] == 4 and a["seconds"] > 0
    written = hashlib.sha256(Path("out/labels/a.png").read_bytes()).hexdigest()
    assert a["outputs"]["labels"] == {"labels/a.png": written}
    assert c["error"].startswith("in/c.png: ") and c["outputs"] == {}


def test_a_repeat_touches_nothing(segment):
    first = segment(save="labels,coco", channels=(0, 1))
    files = [path for path in Path("out").rglob("*.*") if path.is_file()]
    before = [(path.stat().st_mtime_ns, path.stat().st_ino) for path in files]
    again = segment(save="labels,coco", channels=[0, 1], max_pixels=10**6)
    assert statuses(again) == ["unchanged"] * 2
    assert [(i.k, i.outputs) for i in again] == [(i.k, i.outputs) for i in first]
    assert [(path.stat().st_mtime_ns, path.stat().st_ino) for path in files] == before


def test_a_repeat_does_what_is_missing_changed_or_failed(segment, draw, contents, manifest):
    draw("in/c.png", "in/d.png")
    Path("in/e.png").touch()
    assert statuses(segment()) == ["done"] * 4 + ["failed"]
    Path("out/labels/a.png").unlink()
    Path("out/labels/b.png").write_bytes(b"")  # as after a power cut
    draw("in/c.png", "in/e.png", seed=1)
    assert statuses(segment()) == ["done", "done", "done", "unchanged", "done"]
    segment(output="fresh")
    assert contents() == contents("fresh")
    assert [line["error"] for line in manifest()] == [None] * 5


def test_new_settings_leave_nothing_stale(segment, contents):
    segment(k=8, save="labels,masks,coco")
    assert statuses(segment(k=4, save="labels,masks,coco")) == ["done"] * 2
    segment(output="fresh", k=4, save="labels,masks,coco")
    assert contents() == contents("fresh")


def test_other_kinds_are_kept_with_their_own_settings(segment, contents, manifest):
    segment(k=8, report=False)
    before = contents()
    segment(k=4, save="coco", report=False)
    assert before.items() < contents().items()
    assert manifest()[0]["earlier"]["labels"]["settings"]["k"] == 8
    assert [(item.status, item.k) for item in segment(k=8, report=False)] == [("unchanged", 8)] * 2
    assert statuses(segment(k=4, report=False)) == ["done"] * 2


def test_cutout_after_segment_deletes_nothing(segment, contents):
    segment()
    before = contents()
    assert statuses(segmenter.cutout_folder("in", "out", weights="color")) == ["done"] * 2
    assert before.items() < contents().items()
    assert statuses(segment()) == ["unchanged"] * 2


def test_a_new_category_redoes_only_annotations(segment):
    segment(save="labels,geojson,yolo")
    assert statuses(segment(save="labels", category="cell")) == ["unchanged"] * 2
    assert statuses(segment(save="yolo", category="cell")) == ["done"] * 2
    assert "cell" in Path("out/yolo/data.yaml").read_text()
    assert statuses(segment(save="geojson", category="cell")) == ["done"] * 2
    assert "cell" in Path("out/geojson/a.geojson").read_text()


def test_coco_lists_the_folder_less_what_failed_or_is_gone(segment, draw):
    draw("in/c.png", "in/d.png")
    segment(save="coco")
    segment("in/b.png", save="coco", k=5)
    assert coco_images() == ["a.png", "b.png", "c.png", "d.png"]
    Path("in/a.png").unlink()
    Path("in/c.png").write_text("no longer an image")
    segment(save="coco")
    assert coco_images() == ["b.png", "d.png"]


def test_a_failure_keeps_the_earlier_outputs(segment, contents):
    segment()
    before = contents()
    assert statuses(segment(k=10**6)) == ["failed"] * 2
    assert contents() == before
    assert [item.error for item in segment()] == [None, None]


@pytest.mark.parametrize(
    ("moves", "inputs", "output"),
    [
        ([("in", "renamed")], "renamed", "out"),
        ([("out", "deep/out")], "in", "deep/out"),
        ([("in", "deep/in"), ("out", "deep/out")], "deep/in", "deep/out"),
    ],
)
def test_moved_folders_are_recognised(segment, moves, inputs, output):
    segment()
    for old, new in moves:
        os.renames(old, new)
    assert [(i.name, i.status) for i in segment(inputs, output)] == [
        ("a", "unchanged"),
        ("b", "unchanged"),
    ]


def test_an_edited_output_is_kept_unless_the_user_asks(segment, contents):
    segment()
    Path("out/labels/a.png").write_bytes(b"corrected")
    overlay = Path("out/overlay/a.jpg").read_bytes()
    assert statuses(segment()) == ["unchanged"] * 2
    os.utime("in/a.png", (1, 1))  # done again, with the same result
    assert statuses(segment()) == ["done", "unchanged"]
    a, b = segment(k=5)
    assert "labels/a.png has been edited" in a.error and b.status == "done"
    assert Path("out/labels/a.png").read_bytes() == b"corrected"
    assert Path("out/overlay/a.jpg").read_bytes() == overlay
    segment(k=5, overwrite=True)
    segment(output="fresh", k=5)
    assert contents() == contents("fresh")


def test_an_edited_mask_is_not_cleared_as_stale(segment):
    last = Path(segment(k=8, save="masks")[0].outputs["masks"][-1])
    last.write_bytes(b"corrected")
    assert statuses(segment(k=4, save="masks")) == ["failed", "done"]
    assert last.read_bytes() == b"corrected"


def test_foreign_files_are_kept(segment, caplog):
    foreign = [Path("out", name) for name in ("labels/a.png", "report.html", "coco.json")]
    foreign[0].parent.mkdir(parents=True)
    for path in foreign:
        path.write_text("mine")
    assert statuses(segment()) == ["failed", "done"]
    assert "report.html was not written" in caplog.text
    with pytest.raises(SegmenterError, match=r"coco\.json was not written"):
        segment(save="coco")
    assert [path.read_text() for path in foreign] == ["mine"] * 3


def test_an_input_is_never_replaced(segment, draw):
    draw("data/labels/a.png", "data/mask/b.png")
    before = [Path(path).read_bytes() for path in ("data/labels/a.png", "data/mask/b.png")]
    assert "is an input" in segment("data/labels", "data", overwrite=True)[0].error
    failed = segment("in/b.png", "data", mask="data/mask", save="mask", overwrite=True)[0]
    assert "is an input" in failed.error
    assert [Path(p).read_bytes() for p in ("data/labels/a.png", "data/mask/b.png")] == before


def test_a_name_that_cannot_be_written_costs_one_image(segment, draw):
    draw("in/" + "long" * 62 + ".png")
    Path("out/geojson/a.geojson").mkdir(parents=True)
    assert statuses(segment(save="geojson")) == ["failed", "done", "failed"]


def test_outputs_are_adopted_when_the_manifest_is_lost(segment):
    segment()
    Path("out/manifest.jsonl").unlink()
    assert statuses(segment()) == statuses(segment(k=5)) == ["done"] * 2


@pytest.mark.parametrize("kept", [5, 100, -50])
def test_a_torn_manifest_is_mended(segment, manifest, kept):
    segment()
    path = Path("out/manifest.jsonl")
    path.write_bytes(path.read_bytes()[:kept])
    assert [item.error for item in segment()] == [None, None]
    assert [line["name"] for line in manifest()] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 2}\n', "format version 2.*upgrade"),
        ('{\n  "name": "my photos"\n}\n', "not written by segmenter"),
        ("{", "not written by segmenter"),
        ('{"format_version": 1,\n "name": "a"}', "not written by segmenter"),
        ('{"format_version": 1, "name": "my photos"}\n', "not written by segmenter"),
        ('{"audio": "a.wav"}', "not written by segmenter"),
        ('\n{"audio": "a.wav"}', "not written by segmenter"),
        ('{"format_version": 1, "audio": "a.wav"}\n', "not written by segmenter"),
    ],
)
def test_a_newer_or_foreign_manifest_is_refused_and_kept(segment, text, message):
    Path("out").mkdir()
    Path("out/manifest.jsonl").write_text(text)
    with pytest.raises(SegmenterError, match=message):
        segment(overwrite=True)
    assert Path("out/manifest.jsonl").read_text() == text
    assert [path.name for path in Path("out").iterdir()] == ["manifest.jsonl"]


@pytest.mark.parametrize("line", [0, 1])
@pytest.mark.parametrize(
    "wrong", [{"frames": None}, {"frames": 0}, {"source": 5}, {"outputs": {"labels": None}}]
)
def test_a_manifest_with_a_wrong_field_names_its_line(segment, manifest, line, wrong):
    segment()
    entries = manifest()
    entries[line] |= wrong
    Path("out/manifest.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    with pytest.raises(SegmenterError, match=rf"manifest\.jsonl, line {line + 1}: '.*' is missing"):
        segment()


def test_a_manifest_cannot_remove_files_outside_its_folder(segment, manifest):
    segment()
    line = manifest()[0]
    line["outputs"]["labels"]["../in/keep.txt"] = hashlib.sha256(b"keep").hexdigest()
    Path("in/keep.txt").write_bytes(b"keep")
    with Path("out/manifest.jsonl").open("a") as file:
        print(json.dumps(line), file=file)
    assert statuses(segment(k=5)) == ["done"] * 2
    assert Path("in/keep.txt").exists()


def test_a_full_disk_stops_the_run(segment, monkeypatch):
    calls = []

    def refuse(*arguments):
        calls.append(arguments)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(task, "stage", refuse)
    with pytest.raises(SegmenterError, match="cannot write to out: No space left"):
        segment()
    assert len(calls) == 1


def test_an_output_folder_that_cannot_be_made_stops_the_run(segment):
    with pytest.raises(SegmenterError, match=r"cannot write to in/a\.png/out"):
        segment(output="in/a.png/out")


def test_a_stop_at_any_change_to_the_folder_is_made_good(segment, contents, monkeypatch):
    """The repeat has yet other settings, so it cannot know the stopped run's files by content."""
    options = {"inputs": "in/a.png", "save": "labels,masks,coco"}
    segment(output="start", k=3, **options)
    segment(output="fresh", k=4, **options)

    def stopping(function, calls, last):
        def call(*arguments, **keywords):
            if next(calls) >= last:
                raise KeyboardInterrupt
            return function(*arguments, **keywords)

        return call

    for last in count():
        shutil.copytree("start", output := f"out{last}")
        with monkeypatch.context() as patch:
            calls = count()
            for owner, name in ((Path, "replace"), (Path, "unlink"), (Manifest, "append")):
                patch.setattr(owner, name, stopping(getattr(owner, name), calls, last))
            try:
                segment(output=output, k=2, **options)
                break
            except KeyboardInterrupt:
                pass
        assert statuses(segment(output=output, k=4, **options)) == ["done"]
        assert contents(output) == contents("fresh")
    assert last > 10


def test_runs_at_once_take_turns(segment, contents, manifest):
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda k: segment(k=k, save="masks,coco"), (3, 5, 7)))
    assert [statuses(items) for items in runs] == [["done"] * 2] * 3
    (k,) = {line["k"] for line in manifest()}
    segment(output="fresh", k=k, save="masks,coco")
    assert contents() == contents("fresh")
