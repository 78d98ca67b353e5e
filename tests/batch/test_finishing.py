"""Finishing options belong to the `cutout` output alone."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

import segmenter


@pytest.fixture(autouse=True)
def photo(scratch, samples):
    shutil.copy(samples / "coffee.jpg", "a.jpg")


def test_another_finish_replaces_the_cut_out_and_nothing_else(contents):
    def run(**options):
        return segmenter.cutout_folder("a.jpg", "out", **options)[0].status

    run()
    made = Path("out/mask/a.png").stat().st_mtime_ns
    assert run(background="white", size=200, crop=0.05, format="jpeg") == "done"
    assert list(contents()) == ["cutout/a.jpg", "mask/a.png"]
    assert Image.open("out/cutout/a.jpg").size == (200, 200)
    assert run(size="200x200", crop="5%", format="jpg") == "unchanged"
    assert run(background="transparent") == "done"
    assert list(contents()) == ["cutout/a.png", "mask/a.png"]
    assert Path("out/mask/a.png").stat().st_mtime_ns == made


def test_a_folder_save_and_encode_give_the_same_bytes():
    options = {"background": (1, 2, 3), "crop": 7, "size": (90, 80), "format": "webp"}
    segmenter.cutout_folder("a.jpg", "out", **options)
    [saved] = segmenter.save(result := segmenter.cutout("a.jpg"), "saved", "cutout", **options)
    expected = segmenter.encode(result, **options)
    assert saved.read_bytes() == Path("out/cutout/a.webp").read_bytes() == expected


def test_a_finish_with_no_cut_out_to_finish_is_refused():
    with pytest.raises(segmenter.OptionError, match="crop is for the cutout output"):
        segmenter.cutout_folder("a.jpg", "out", save="mask", crop=0)
    assert not Path("out").exists()
