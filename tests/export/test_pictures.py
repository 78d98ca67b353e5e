import io
from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from PIL import Image, ImageCms

from segmenter.export import KINDS, Target
from segmenter.reading import read_image
from tests.export.handmade import SHAPES, decoded, exported, numbers_in, result_of, tangles


@pytest.mark.parametrize(
    ("count", "name", "mode"),
    [
        (255, "a.png", "L"),
        (300, "a.png", "I;16"),
        (65_535, "a.png", "I;16"),
        (70_000, "a.tif", "I"),
    ],
)
def test_labels_read_back_unchanged_from_the_smallest_format(count, name, mode):
    labels = np.arange(1, count + 1).reshape(5, -1)
    [(path, data)] = KINDS["labels"].files(result_of(labels), Target("a"))
    assert (path, Image.open(io.BytesIO(data)).mode) == (f"labels/{name}", mode)
    assert np.array_equal(decoded(data), labels)


def test_labels_tiff_and_mask_hold_the_labels(labels):
    assert np.array_equal(decoded(exported("labels", labels)), labels)
    assert np.array_equal(tifffile.imread(io.BytesIO(exported("tiff", labels))), labels)
    assert np.array_equal(decoded(exported("mask", labels)), 255 * (labels > 0))


def check_masks(labels):
    files = dict(KINDS["masks"].files(result_of(labels), Target("a")))
    assert list(files) == [f"masks/a/{number:03}.png" for number in numbers_in(labels)]
    for number, data in zip(numbers_in(labels), files.values(), strict=True):
        assert np.array_equal(imagecodecs.png_decode(data), 255 * (labels == number))
        # zlib itself checks the stream's checksum, which libpng only warns about.
        rows = imagecodecs.zlib_decode(data[data.index(b"IDAT") + 4 : -16])
        assert len(rows) == labels.size + len(labels)


def test_masks_are_exact(labels):
    check_masks(labels)


@given(tangles)
def test_masks_of_tangles_are_exact(labels):
    check_masks(labels)


def test_masks_are_exact_for_runs_of_every_length():
    check_masks(np.tri(600, dtype=int) + 1)


def test_palette_is_indexed_in_the_colours_of_pascal_voc():
    image = Image.open(io.BytesIO(exported("palette", np.array([[0, 1, 2, 15, 255]]))))
    assert (image.mode, np.asarray(image).tolist()) == ("P", [[0, 1, 2, 15, 255]])
    colours = [[0, 0, 0], [128, 0, 0], [0, 128, 0], [192, 128, 128], [224, 224, 192]]
    assert np.asarray(image.convert("RGB")).tolist() == [colours]


def test_palette_keeps_300_labels_apart():
    colours = decoded(exported("palette", SHAPES["300 labels"]))
    assert len(np.unique(colours.reshape(-1, 3), axis=0)) == 300


def test_mean_paints_each_segment_in_its_mean_colour():
    photo = np.array([[[10, 0, 200], [30, 4, 100], [9, 9, 9], [1, 2, 3]]], np.uint8)
    painted = decoded(exported("mean", np.array([[5, 5, 0, 1]]), photo))
    assert painted.tolist() == [[[20, 2, 150], [20, 2, 150], [0, 0, 0], [1, 2, 3]]]


def test_boundaries_are_one_pixel_wide():
    lines = decoded(exported("boundaries", np.array([[1, 1, 2], [1, 1, 2], [3, 3, 3]])))
    assert lines.tolist() == [[0, 255, 0], [255, 255, 255], [0, 0, 0]]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(6, 9), (6, 9, 3)])
def test_image_is_the_source_without_loss(dtype, shape):
    source = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)
    assert np.array_equal(
        imagecodecs.png_decode(exported("image", np.ones((6, 9)), source)), source
    )


def test_image_is_upright_and_keeps_transparency(tmp_path):
    upright = np.random.default_rng(0).integers(1, 256, (6, 9, 4), np.uint8)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.png", exif=exif)
    data = exported("image", np.ones((6, 9)), tmp_path / "a.png")
    assert np.array_equal(decoded(data), upright)
    assert not Image.open(io.BytesIO(data)).getexif()


@pytest.mark.parametrize("padding", [0, 150_000])
@pytest.mark.parametrize("kind", ["overlay", "cutout", "mean", "image", "explain"])
def test_pictures_keep_the_colour_profile(kind, padding):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes() + bytes(padding)
    picture = replace(result_of(SHAPES["rings"]).picture, icc_profile=profile)
    data = exported(kind, SHAPES["rings"], picture)
    assert Image.open(io.BytesIO(data)).info["icc_profile"] == profile


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5}},
        {"resolution": (40_000, 20_000), "resolutionunit": "CENTIMETER"},
        {"resolution": (300, 600), "resolutionunit": "INCH"},
    ],
)
def test_tiff_keeps_the_pixel_size(tmp_path, options):
    source, saved = tmp_path / "source.tif", tmp_path / "saved.tif"
    tifffile.imwrite(source, SHAPES["rings"].astype(np.uint16), **options)
    saved.write_bytes(exported("tiff", SHAPES["rings"], source))
    assert read_image(source).pixel_size is not None
    assert read_image(saved).pixel_size == pytest.approx(read_image(source).pixel_size)


def test_tiff_keeps_the_georeferencing(tmp_path):
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 3072, 0, 1, 32613, 3076, 0, 1, 9001)
    tags = [
        (33550, "d", 3, (2.0, 2.0, 0.0), True),
        (33922, "d", 6, (0, 0, 0, 472_000.0, 4_436_000.0, 0), True),
        (34735, "H", len(keys), keys, True),
    ]
    source = tmp_path / "map.tif"
    tifffile.imwrite(source, SHAPES["rings"].astype(np.float32), extratags=tags)
    data = io.BytesIO(exported("tiff", SHAPES["rings"], source))
    with tifffile.TiffFile(source) as before, tifffile.TiffFile(data) as after:
        assert after.geotiff_metadata == before.geotiff_metadata
        assert after.geotiff_metadata["ProjectedCSTypeGeoKey"] == 32613


def test_image_of_a_one_bit_file_is_black_and_white(tmp_path):
    bits = SHAPES["rings"] == 2
    Image.fromarray(bits).save(tmp_path / "a.tif")
    assert np.array_equal(decoded(exported("image", bits, tmp_path / "a.tif"))[..., 0], 255 * bits)


@pytest.mark.parametrize("kind", ["cutout", "image"])
def test_a_scan_keeps_its_resolution(tmp_path, kind):
    Image.new("RGB", (90, 70)).save(tmp_path / "scan.jpg", dpi=(300, 600))
    written = Image.open(io.BytesIO(exported(kind, SHAPES["rings"], tmp_path / "scan.jpg")))
    assert written.info["dpi"] == pytest.approx((300, 600), abs=0.02)
