"""`segmenter cutout -`."""

import subprocess
import sys

import pytest

import segmenter


@pytest.fixture
def piped(tmp_path, samples):
    def piped(*arguments, data=None, stdout=subprocess.PIPE):
        data = (samples / "coffee.jpg").read_bytes() if data is None else data
        line = [sys.executable, "-m", "segmenter", "cutout", *arguments]
        done = subprocess.run(line, input=data, stdout=stdout, stderr=subprocess.PIPE, cwd=tmp_path)
        assert not list(tmp_path.iterdir())
        return done.returncode, done.stdout, done.stderr.decode().splitlines()[-1:]

    return piped


def test_stdout_holds_the_cut_out_and_nothing_else(piped, samples):
    result = segmenter.cutout(samples / "coffee.jpg", box=(170, 16, 412, 306))
    expected = segmenter.encode(result, format="jpeg", crop=9)
    options = "--box", "170,16,412,306", "--format", "jpeg", "--crop", "9"
    assert piped("-", *options)[:2] == (0, expected)
    assert piped(samples / "coffee.jpg", "-o", "-", *options, data=b"")[:2] == (0, expected)


@pytest.mark.parametrize("data", [b"", b"no image"])
def test_bad_input_is_named_and_nothing_is_written(piped, data):
    status, out, [line] = piped("-", data=data)
    assert (status, out) == (1, b"") and line.startswith("error: stdin: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.jpg"], "one INPUT"),
        (["-o", "out"], "leave out -o"),
        (["--save", "mask"], "leave out --save"),
        (["--boxes", "coco.json"], "leave out --boxes"),
        (["--size", "big"], "size must be"),
    ],
)
def test_what_needs_a_folder_is_refused(piped, arguments, cause):
    status, out, [line] = piped("-", *arguments)
    assert (status, out) == (2, b"") and cause in line


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_line(piped):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        status, _, [line] = piped("-", stdout=full)
    assert (status, line) == (1, "error: cannot write to stdout: No space left on device")
