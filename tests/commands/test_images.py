"""`segmenter segment` and `segmenter cutout`, as a user meets them."""

import io
import json
import logging
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segmenter
from segmenter.batch import run
from segmenter.batch.pools import Pool
from segmenter.batch.request import RunOptions
from segmenter.commands import main, progress
from segmenter.commands.parameters import flag_of
from segmenter.jobs import JOBS
from segmenter.options import declared
from tests.drawn import colored, patches, strokes

CLI = Path(__file__).parents[2] / "cli.py"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, samples):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name in "ad":
        shutil.copy(samples / "cat.jpg", f"in/{name}.jpg")


@pytest.fixture
def command(monkeypatch, capsys):
    """Run in this process, with no workers. Gives the exit status, stdout and stderr's lines."""
    log = logging.getLogger("segmenter")
    monkeypatch.setattr(run, "local_pool", lambda *_: Pool())
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    segmenter.segment_folder("in/a.jpg", "warm")  # so that no line tells of compiling

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["segmenter", *arguments])
        monkeypatch.setattr(log, "handlers", [])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        return exit.value.code, out, err.splitlines()

    yield command
    log.setLevel(logging.NOTSET)


def imports(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.split("|")[-1].strip() for line in lines}


def test_one_photo(command):
    status, out, lines = command("segment", "in/a.jpg", "-k", "4")
    assert (status, out) == (0, "")
    assert lines == ["in/a.jpg: 4 segments: segmented/labels/a.png, segmented/overlay/a.jpg"]
    labels = np.asarray(Image.open("segmented/labels/a.png"))
    assert np.array_equal(labels, segmenter.segment("in/a.jpg", k=4).labels)


def test_cutout(command):
    assert command("cutout", "in/a.jpg", "--box", "100,20,400,280")[0] == 0
    assert Image.open("segmented/cutout/a.png").mode == "RGBA"
    x0, y0, x1, y1 = Image.open("segmented/mask/a.png").getbbox()
    assert x0 >= 100 and y0 >= 20 and x1 <= 400 and y1 <= 280


def test_each_repeated_box_is_an_object_of_its_class(command):
    boxes = "--box", "130,80,215,150.5", "--class", "eye", "--box", "225,220,300,280"
    assert command("cutout", "in/a.jpg", *boxes, "--class", "鼻, pink")[0] == 0
    coco = json.loads(Path("segmented/coco.json").read_text())
    assert [category["name"] for category in coco["categories"]] == ["eye", "鼻, pink"]
    labels = np.array(Image.open("segmented/labels/a.png"))
    assert (labels[115, 172], labels[245, 262]) == (1, 2)


def test_points_correct_a_start(command):
    Image.new("L", (451, 300), 255).save("start.png")
    assert command("cutout", "in/a.jpg", "--start", "start.png", "--point", "440,20,2")[0] == 0
    mask = np.array(Image.open("segmented/mask/a.png"))
    assert (mask[20, 440], mask[150, 200]) == (0, 255)


def test_an_empty_cutout_is_pointed_out(command):
    Image.new("RGB", (60, 40), "white").save("in/blank.png")
    options = "--weights", "color"
    assert command("cutout", "in/blank.png", *options)[2][0].startswith(
        "in/blank.png: no object found: "
    )
    lines = command("cutout", "in", "--box", "100,20,400,280", "--exclude", "*.png", *options)[2]
    assert not any("no object" in line for line in lines)
    shutil.copy("in/blank.png", "in/void.png")
    lines = command("cutout", "in", "--include", "*.png", *options)[2]
    assert "no object found in 2 of them" in lines


def test_bad_files_are_named_and_the_good_ones_done(command):
    whole = Path("in/a.jpg").read_bytes()
    Path("in/b.jpg").write_bytes(whole[: len(whole) // 2])
    Path("in/c.jpg").touch()
    Path("in/notes.txt").touch()
    status, _, lines = command("segment", "in", "-o", "out")
    assert status == 1
    assert sorted(path.name for path in Path("out/labels").iterdir()) == ["a.png", "d.png"]
    errors = sorted(line[:16] for line in lines if line.startswith("error"))
    assert errors == ["error: in/b.jpg:", "error: in/c.jpg:"]
    assert lines[-5].endswith("2 done, 2 failed")
    assert lines[-4] == "1 other file or folder skipped"
    assert sorted(lines[-3:-1]) == ["failed: in/b.jpg", "failed: in/c.jpg"]
    assert lines[-1] == "output: out (open out/report.html)"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["segment", "absent.jpg"], 1, "absent.jpg: "),
        (["segment", "text.jpg"], 1, "text.jpg: "),
        (["segment", "two\nlines\x1b.jpg"], 1, "two\\nlines\\x1b.jpg"),
        (["segment", "in/a.jpg", "-k", "99999"], 1, "in/a.jpg: "),
        (["segment", "in/a.jpg", "--max-pixels", "10"], 1, "in/a.jpg: "),
        (["segment", "in", "--mask", "absent"], 1, "absent: no such file"),
        (["segment", "in", "-k", "0"], 2, "k must be"),
        (["segment", "in", "-k", "3", "--assign", "sign"], 2, "sign"),
        (["segment", "in", "--jobs", "0"], 2, "jobs must be"),
        (["segment", "in", "--save", "labels,nope"], 2, "unknown output kind 'nope'"),
        (["cutout", "in", "--box", "9,9,1,1"], 2, "box must be"),
        (["cutout", "in", "--point", "9,9,0"], 2, "2 for background"),
        (["cutout", "in", "--box", "1,1,9,9", "--boxes", "in"], 2, "not both"),
        (["cutout", "in", "--boxes", "nope.json"], 1, "nope.json: no such file"),
        (["cutout", "in", "--boxes", "in"], 1, "holds no YOLO"),
    ],
)
def test_bad_input_gives_one_line_and_no_output(command, arguments, status, words):
    Path("text.jpg").write_text("no image")
    code, _, (line,) = command(*arguments, "-o", "new/out")
    assert code == status and words in line
    assert not Path("new").exists()


@pytest.mark.parametrize("wrong", [["--channels", "red"], ["--weights", "nope"], ["--box", "1"]])
def test_what_cannot_be_parsed_is_wrong_usage(command, wrong):
    assert command("segment", "in", *wrong)[0] == 2


def test_options_reach_the_pipeline(command):
    options = "--channels 0,2 --weights color --sigma 0.5 --instances --min-area 9 --no-report"
    more = "--save labels --save coco,regions --category cat --exclude d.* --exclude e.*"
    assert command("segment", "in", *options.split(), *more.split())[0] == 0
    line = json.loads(Path("segmented/manifest.jsonl").read_text())
    given = {"channels": [0, 2], "weights": "color", "sigma": 0.5, "instances": True, "min_area": 9}
    assert given.items() <= line["settings"].items()
    assert list(line["outputs"]) == ["labels", "coco", "regions"]
    assert json.loads(Path("segmented/coco.json").read_text())["categories"][0]["name"] == "cat"


@pytest.mark.parametrize("name", JOBS)
def test_the_help_and_the_manual_have_every_option(command, name):
    _, out, _ = command(name, "--help")
    manual = (CLI.parent / "docs/command-line.md").read_text()
    for option in declared(JOBS[name].options, JOBS[name].files, RunOptions):
        assert flag_of(option)[1:] in out and flag_of(option)[1:] in manual


def test_the_help_and_the_manual_have_every_option_of_edit(command):
    _, out, _ = command("edit", "--help")
    manual = (CLI.parent / "docs/command-line.md").read_text()
    flags = set(re.findall(r"--[a-z-]+", out)) - {"--help"}
    assert {"--port", "--no-browser", "--weights"} < flags
    assert [flag for flag in flags if flag not in manual] == []


def test_the_help_and_the_manual_have_every_option_of_teach(command):
    _, out, _ = command("teach", "--help")
    manual = (CLI.parent / "docs/command-line.md").read_text()
    for option in declared(segmenter.TeachFolderOptions):
        assert flag_of(option)[1:] in out and flag_of(option)[1:] in manual


def test_teach_says_how_the_classes_held_up_and_classify_uses_them(command):
    Path("marks").mkdir()
    for name, seed in zip("bc", (0, 1), strict=True):
        Image.fromarray(colored(patches(seed))).save(f"in/{name}.png")
        Image.fromarray(strokes(patches(seed))).save(f"marks/{name}.png")
    status, _, lines = command("teach", "in", "--marks", "marks", "--names", "a, b,c", "-o", "f")
    assert (status, lines[0]) == (0, "3 classes from 2 images: f")
    assert lines[2].split()[:4] == ["2", "b", "yellow", "100%"]
    _, _, [line] = command("classify", "in/b.png", "--classifier", "f")
    assert line.startswith("in/b.png: 3 classes: segmented/labels/b.png")
    for wrong in (["teach", "in", "-o", "g"], ["classify", "in"], ["count", "in", "--of", "b"]):
        status, _, [line] = command(*wrong)
        assert status == 2 and "give " in line


def test_version(command):
    assert command("--version")[:2] == (0, f"segmenter {version('spectral-segmenter')}\n")


def test_progress_is_plain_lines_off_a_terminal(command, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    _, _, lines = command("segment", "in")
    assert lines[0] == "1/2"
    assert lines[1].startswith("2/2, ") and lines[1].endswith(" images/s, 0:00:00 left")


def test_progress_is_a_bar_on_a_terminal(command, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    Path("in/[red]x.jpg").touch()
    command("segment", "in")
    assert "images/s" in terminal.getvalue() and "\x1b[" in terminal.getvalue()
    assert "error: in/[red]x.jpg" in terminal.getvalue()


def test_help_imports_nothing_heavy():
    loaded = imports("-m", "segmenter", "segment", "--help")
    assert "click" in loaded and not loaded & {"numpy", "numba"}


def test_one_photo_starts_no_worker_and_imports_no_more_than_it_needs():
    loaded = imports(CLI, "segment", "in/a.jpg")
    assert Path("segmented/labels/a.png").exists()
    unwanted = {"loky", "rich", "distributed", "torch", "skimage", "scipy.ndimage", "tifffile"}
    assert "numba" in loaded and not loaded & unwanted
