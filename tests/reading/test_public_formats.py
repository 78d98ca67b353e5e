"""The public collection of valid files: sizes, pixels against other readers, and segments."""

import csv
import re

import numpy as np
import pytest
from PIL import Image, ImageOps

import segmenter
from segmenter.labels.scores import region_scores
from segmenter.reading import inspect_file, read_image

# Pillow counts pages and embedded pictures, or cannot open these.
FRAMES = {
    "shapes_multi_size.tif": 1,
    "shapes_multi_color.tif": 5,
    "multi-channel.ome.tif": 1,
    "sugarshack.mpo": 1,
}
PILLOW_MISREADS = {
    "tbbn0g04.png",  # its transparent colour is not scaled to 8 bits with the pixels
    "tbwn0g16.png",  # 16-bit gray: its transparent colour is ignored
    "hopper_gray_4bpp.tif",  # scaled to 8 bits
}


@pytest.fixture(scope="module")
def index(data):
    with (data / "formats/INDEX.csv").open() as file:
        rows = [{**row, "path": data / "formats" / row["path"]} for row in csv.DictReader(file)]
    assert rows
    return rows


def opened_upright(path, frame=0):
    with path.open("rb") as file, Image.open(file) as image:
        image.seek(frame)
        return ImageOps.exif_transpose(image)


def test_every_file_is_segmented_at_its_upright_size(index):
    for row in index:
        path = row["path"]
        header = inspect_file(path)
        assert header.frames == FRAMES.get(path.name, int(row["frames"] or 1)), path
        if row["pillow_decodes"] == "yes":
            size = opened_upright(path, header.frames - 1).size
            assert (header.width, header.height) == size, path
        labels = segmenter.segment(path, frame=header.frames - 1, superpixels=200).labels
        assert labels.shape == (header.height, header.width), path


def test_pixels_agree_with_pillow(index):
    for row in index:
        path = row["path"]
        if row["pillow_decodes"] != "yes" or path.name in PILLOW_MISREADS or "ome" in path.name:
            continue
        frame = inspect_file(path).frames - 1
        picture, image = read_image(path, frame=frame), opened_upright(path, frame)
        if image.mode in ("I", "I;16", "I;16B", "F"):
            assert np.array_equal(picture.pixels[..., 0], np.asarray(image)), path
            continue
        expected = np.asarray(
            (image.convert("RGB") if image.mode == "LAB" else image).convert("RGBA")
        )
        opacity = 255 if picture.alpha is None else picture.alpha.astype(int)
        assert np.abs(opacity - expected[..., 3].astype(int)).max() <= 1, path
        shown = picture.display if picture.values.dtype == np.uint8 else picture.values >> 8
        error = np.abs(shown.astype(int) - expected[..., :3])[expected[..., 3] > 127]
        assert error.max() <= 3, path


def test_sixteen_bit_colour_agrees_with_opencv(index):
    cv2 = pytest.importorskip("cv2")
    paths = [r["path"] for r in index if r["path"].name.endswith(("2c16.png", "16bit_RGB.tiff"))]
    assert paths
    for path in paths:
        expected = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., 2::-1]
        assert np.array_equal(read_image(path).pixels, expected), path


def test_every_encoding_of_one_picture_looks_the_same(data):
    folder = data / "formats/exampletiffs"
    expected = read_image(folder / "shapes_uncompressed.tif").display.astype(int)
    for path in folder.glob("shapes_*"):
        if path.stem.endswith(("half", "palette", "color")):
            continue  # smaller, or with fewer colours
        for frame in range(inspect_file(path).frames):
            assert np.abs(read_image(path, frame=frame).display - expected).mean() < 0.1, path


@pytest.mark.parametrize(
    ("pattern", "covering"),
    [
        ("pillow/hopper.(bmp|png|tif)", 1),
        ("pngsuite/bas[in]2c16.png", 1),
        ("exampletiffs/shapes_(deflate|zstd|lzw|lzw_planar|lzw_tiled.*).tif", 1),
        ("exampletiffs/shapes_lzw(|_.*bps|_predictor3).tif", 0.95),
        # Each of these shows its own number, and was compressed by itself.
        ("exif-orientation/Landscape_..jpg", 0.8),
    ],
)
def test_files_of_one_picture_give_matching_segments(index, pattern, covering):
    paths = [row["path"] for row in index if re.search(f"{pattern}$", row["path"].as_posix())]
    first, *others = [segmenter.segment(path).labels[::3, ::3] for path in paths]
    assert others
    assert min(region_scores(labels, [first]).covering for labels in others) >= covering
