"""Which files are taken, and what their outputs are called."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import segmenter
from segmenter import SegmenterError
from segmenter.batch.request import InputOptions
from segmenter.batch.sources import find_sources
from segmenter.options import settled

pytestmark = pytest.mark.usefixtures("in_process")


def found(**options):
    result = find_sources(["in"], Path("out"), [], settled(options, InputOptions))
    return [source.relative for source in result.sources], result.skipped


def names(items):
    return {item.source.as_posix(): item.name for item in items}


def labels(path):
    return np.asarray(Image.open(path))


def test_hidden_files_and_other_files_are_skipped_and_counted(draw):
    draw("in/a.PNG", "in/trip/b.jpg", "in/.c.png", "in/.cache/d.png")
    Path("in/notes.txt").touch()
    assert found() == (["a.PNG", "trip/b.jpg"], 3)


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({"include": "*.JPG"}, ["b.jpg", "raw/d.jpg"]),
        ({"include": ["a.*", "raw/*"]}, ["a.png", "raw/c.png", "raw/d.jpg"]),
        ({"exclude": ["raw/"]}, ["a.png", "b.jpg"]),
        ({"include": ["*.png"], "exclude": ["c.*"]}, ["a.png"]),
    ],
)
def test_patterns(draw, options, taken):
    draw("in/a.png", "in/b.jpg", "in/raw/c.png", "in/raw/d.jpg")
    assert found(**options)[0] == taken


def test_linked_folders_are_followed_but_not_in_circles(draw):
    draw("in/real/a.png", "elsewhere/b.png")
    Path("in/more").symlink_to("../elsewhere")
    Path("in/alias").symlink_to("real")
    Path("in/real/loop").symlink_to("..")
    assert found()[0] == ["more/b.png", "real/a.png"]


def test_a_folder_that_cannot_be_listed_is_a_failure(draw, segment, monkeypatch):
    draw("in/a.png", "in/locked/b.png")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert [item.error for item in segment()] == [None, "in/locked: Permission denied"]


def test_a_folder_with_no_images_is_an_error(segment):
    Path("in").mkdir()
    with pytest.raises(SegmenterError, match="no images in in"):
        segment()
    assert not Path("out").exists()


def test_a_named_file_is_taken_whatever_its_name_and_only_once(draw, segment):
    draw("in/a.png")
    shutil.copy("in/a.png", "in/.scan")
    items = segment(["in", "in/a.png", "in/.scan"])
    assert {item.name: item.status for item in items} == {"a": "done", ".scan": "done"}


@pytest.mark.parametrize(
    ("files", "inputs", "expected"),
    [
        (["in/a.jpg", "in/a.png", "in/b.png"], "in", ["a.jpg", "a.png", "b"]),
        (["in/x/a.png", "in/y/a.png"], "in", ["x/a", "y/a"]),
        (["x/a.png", "y/a.png"], ["x/a.png", "y/a.png"], ["x/a", "y/a"]),
        (["x/a.png", "y/b.png"], ["x", "y"], ["x/a", "y/b"]),
        (["in/A.jpg", "in/a.png"], "in", ["A.jpg", "a.png"]),
        (["in/a.jpg", "in/a.jpg.png", "in/a.png"], "in", ["in/a", "a.jpg.png", "a.png"]),
    ],
)
def test_every_image_has_a_result_of_its_own(draw, segment, files, inputs, expected):
    draw(*files)
    assert names(segment(inputs)) == dict(zip(files, expected, strict=True))
    for file, name in zip(files, expected, strict=True):
        direct = segmenter.segment(file, k=3, weights="color")
        assert np.array_equal(labels(f"out/labels/{name}.png"), direct.labels)
    assert {item.status for item in segment(inputs)} == {"unchanged"}


def test_names_that_differ_only_in_case_stay_apart_on_any_file_system(draw, segment):
    draw("in/A.png", "in/a.png")
    items = segment()
    assert len({item.name.lower() for item in items}) == len(list(Path("in").iterdir()))


def test_a_later_run_takes_no_name_from_an_earlier_one(draw, segment, contents):
    draw("x/a.png", "y/a.png")
    segment("x/a.png")
    before = contents()
    assert names(segment("y/a.png")) == {"y/a.png": "y/a"}
    assert before.items() < contents().items()
    assert segment("x/a.png")[0].status == segment("y/a.png")[0].status == "unchanged"


def test_a_namesake_added_later_gives_the_folder_of_a_fresh_run(draw, segment, contents):
    draw("in/a.jpg", "in/b.png")
    segment(save="labels,coco")
    draw("in/a.png")
    segment(save="labels,coco")
    segment(output="fresh", save="labels,coco")
    assert contents() == contents("fresh")


def test_redoing_one_file_of_a_folder_updates_its_outputs(draw, segment):
    draw("in/trip/a.png", "in/b.png")
    segment()
    assert names(segment("in/trip/a.png", k=5)) == {"in/trip/a.png": "trip/a"}
    assert labels("out/labels/trip/a.png").max() == 5


@pytest.mark.parametrize("output", ["in/out", "in", "."])
def test_no_output_is_taken_for_input(draw, segment, contents, output):
    draw("in/a.png", "in/labels/mine.png")
    inputs = contents("in")
    first = names(segment(output=output))
    assert list(first) == ["in/a.png", "in/labels/mine.png"]
    assert names(segment(output=output, k=4)) == first
    assert names(segment(output="another")) == first
    assert inputs.items() <= contents("in").items()


def test_each_frame_has_numbered_outputs(draw, segment):
    draw("in/clip.gif", frames=3)
    items = segment("in/clip.gif", save="labels,coco")
    assert [(item.frame, item.name) for item in items] == [(n, f"clip_000{n}") for n in range(3)]
    for frame in range(3):
        direct = segmenter.segment("in/clip.gif", frame=frame, k=3, weights="color")
        assert np.array_equal(labels(f"out/labels/clip_000{frame}.png"), direct.labels)
    assert Path("out/image/clip_0002.png").exists()  # what the annotations refer to
    assert [item.status for item in segment("in/clip.gif", save="coco")] == ["unchanged"] * 3


@pytest.mark.parametrize("frames", [1, 2])
def test_frames_that_are_gone_leave_no_outputs(draw, segment, contents, frames):
    draw("in/clip.gif", frames=3)
    segment()
    draw("in/clip.gif", frames=frames)
    segment()
    segment(output="fresh")
    assert contents() == contents("fresh")


def test_frames_keep_clear_of_an_image_with_their_name(draw, segment):
    draw("in/clip.gif", frames=2)
    draw("in/clip_0001.png")
    assert [item.name for item in segment()] == ["clip.gif_0000", "clip.gif_0001", "clip_0001"]
    assert {item.status for item in segment()} == {"unchanged"}


def write_mask(path, columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.tile(np.arange(64) < columns, (48, 1))).save(path)


def test_masks_are_matched_by_name_and_their_change_counts(draw, segment):
    draw("in/a.jpg", "in/trip/a.jpg", "in/unmasked.jpg")
    write_mask("in/masks/a.png", 20)
    write_mask("in/masks/trip/a.png", 40)
    *_, unmasked = segment(mask="in/masks")
    assert unmasked.error == "in/unmasked.jpg: no mask named unmasked.* in in/masks"
    assert np.count_nonzero(labels("out/labels/a.png")) == 20 * 48
    assert np.count_nonzero(labels("out/labels/trip/a.png")) == 40 * 48
    write_mask("in/masks/a.png", 30)
    assert [item.status for item in segment(mask="in/masks")] == ["done", "unchanged", "failed"]
    assert np.count_nonzero(labels("out/labels/a.png")) == 30 * 48


def test_two_masks_of_one_name_are_not_guessed_between(draw, segment):
    draw("in/a.jpg")
    write_mask("masks/a.png", 20)
    write_mask("masks/a.bmp", 40)
    assert "both match" in segment(mask="masks")[0].error


def test_one_mask_serves_every_image(draw, segment):
    draw("in/a.png", "in/b.png")
    write_mask("in/mask.png", 20)
    items = segment(mask=Path("in/mask.png"))
    assert [np.count_nonzero(labels(item.outputs["labels"][0])) for item in items] == [20 * 48] * 2
    with pytest.raises(SegmenterError, match=r"absent\.png: no such file"):
        segment(mask="absent.png")


def test_marks_and_a_box_reach_the_cut_out(draw):
    draw("in/a.png")
    marks = np.zeros((48, 64), np.uint8)
    marks[4:8, 4:8], marks[40:44, 54:58] = 1, 2
    Path("marks").mkdir()
    Image.fromarray(marks).save("marks/a.png")
    segmenter.cutout_folder("in", "out", marks="marks", weights="color")
    direct = segmenter.cutout("in/a.png", marks=marks, weights="color")
    assert np.array_equal(labels("out/mask/a.png") > 0, direct.labels > 0)
    segmenter.cutout_folder("in", "out", box=np.array([30, 10, 60, 40]), weights="color")
    direct = segmenter.cutout("in/a.png", box=(30, 10, 60, 40), weights="color")
    assert np.array_equal(labels("out/mask/a.png") > 0, direct.labels > 0)


@pytest.mark.parametrize(
    ("image", "mask"),
    [("a.jpg", "a.png"), ("a.tif", "a.png"), ("a.png", "a.tif"), ("a.png", "a.png.png")],
)
def test_a_mask_beside_its_image_is_not_segmented(segment, samples, image, mask):
    write_mask(f"in/{mask}", 20)
    Image.open(samples / "cat.jpg").resize((64, 48)).save(f"in/{image}")
    for status in ("done", "unchanged"):
        [item] = segment(output="in/out", mask="in")
        assert (item.source.name, item.status) == (image, status)
    assert np.count_nonzero(labels("in/out/labels/a.png")) == 20 * 48
    assert segment(output="in/out", mask="in", k=4)[0].status == "done"


def test_pages_can_be_channels_and_one_frame_can_be_chosen(segment):
    pages = np.zeros((2, 48, 64), np.uint16)
    pages[0, :24], pages[1, :, :32] = 900, 3000
    tifffile.imwrite("a.tif", pages)
    assert [(item.name, item.k) for item in segment("a.tif", k=None, frame=1)] == [("a_0001", 2)]
    assert [item.status for item in segment("a.tif", k=None)] == ["done", "unchanged"]
    assert [item.status for item in segment("a.tif", k=None, frame=0)] == ["unchanged"]
    assert "has no frame 2" in segment("a.tif", frame=2)[0].error
    assert len(list(Path("out/labels").iterdir())) == 2
    assert [(item.name, item.k) for item in segment("a.tif", k=None, channel_axis=0)] == [("a", 4)]
    assert [path.name for path in Path("out/labels").iterdir()] == ["a.png"]


@pytest.mark.parametrize(
    "wrong", [{"inputs": 5}, {"output": None}, {"category": 5}, {"include": [5]}, {"on_item": 5}]
)
def test_arguments_of_a_wrong_type_are_refused(draw, segment, wrong):
    draw("in/a.png")
    with pytest.raises(SegmenterError, match="must be"):
        segment(**wrong)
    assert not Path("out").exists()
