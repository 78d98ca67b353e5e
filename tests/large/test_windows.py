"""A window of a file is that part of the whole, and a frame costs the same wherever it lies."""

from pathlib import Path

import numpy as np
import psutil
import pytest
import rasterio
import tifffile
import zarr
from PIL import Image

import segmenter
from segmenter import SegmenterError
from segmenter.options import ReadOptions, settled
from segmenter.reading import inspect_file, opening, read_image
from segmenter.reading.slides import SlideFile
from tests.large.made import ome_zarr, tiled

WINDOWS = np.array([[[0, 0], [700, 750]], [[127, 129], [385, 257]], [[690, 3], [700, 750]]])
RGB = np.random.default_rng(0).integers(1, 256, (700, 750, 3), np.uint8)
GRAY = RGB[..., 0]

pytestmark = pytest.mark.usefixtures("small_tiles")


def assert_windows_agree(path, **options):
    whole, file = read_image(path, **options), SlideFile.of(path, settled(options, ReadOptions))
    for window in WINDOWS:
        seen, wanted = file.picture(window), whole.part(np.s_[*map(slice, *window)])
        assert np.array_equal(seen.pixels, wanted.pixels)
        assert np.array_equal(seen.unshifted().values, wanted.unshifted().values)
        assert np.array_equal(seen.valid, wanted.valid)
        assert (seen.is_rgb, seen.pixel_size) == (whole.is_rgb, whole.pixel_size)
    return whole


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (GRAY, {}),
        (GRAY, {"tile": None, "compression": None}),
        (GRAY, {"tile": None, "rowsperstrip": 33, "compression": "lzw", "predictor": True}),
        (GRAY > 99, {}),
        (GRAY.astype(">i2") - 200, {"byteorder": ">", "tile": None, "compression": None}),
        (GRAY * np.float32(1e-3) + 500, {"compression": "zstd"}),
        (GRAY, {"photometric": "palette", "colormap": RGB[:256, 0].T.astype("u2") << 8}),
        (RGB, {"compression": "jpeg"}),
        (np.moveaxis(RGB, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.moveaxis(RGB, 2, 0), {"photometric": "rgb", "tile": None, "compression": None}),
        (np.dstack([RGB, (GRAY > 9) * np.uint8(255)]), {}),
        (np.dstack([RGB, GRAY]).astype("u2") * 9, {"photometric": "rgb"}),
        (
            np.moveaxis(RGB, 2, 0)[:2],
            {"ome": True, "metadata": {"axes": "CYX", "PhysicalSizeX": 0.25}},
        ),
    ],
)
def test_tiff(image, options):
    assert_windows_agree(tiled("a.tif", image, **options))


def test_a_frame_of_a_huge_imagej_stack():
    tifffile.imwrite(
        "a.tif", np.moveaxis(RGB, 2, 0)[:2], imagej=True, truncate=True, metadata={"axes": "ZYX"}
    )
    assert np.array_equal(assert_windows_agree("a.tif", frame=1).pixels, RGB[..., 1:2])


@pytest.mark.parametrize("gaps", ["no data", "mask", "sidecar", "none"])
def test_a_map_with_near_infrared(gaps):
    bands, inside = np.moveaxis(np.dstack([RGB, GRAY[::-1]]), 2, 0), np.tri(700, 750, dtype=bool)
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(2, 0, 5e5, 0, -2, 5e6)}
    options = {"tiled": True, "sparse_ok": True, "nodata": 0 if gaps == "no data" else None}
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=gaps == "mask"),
        rasterio.open(
            "a.tif", "w", "GTiff", 750, 700, 4, dtype="uint8", **place, **options
        ) as file,
    ):
        file.write(bands * inside if gaps == "no data" else bands)
        if gaps in ("mask", "sidecar"):
            file.write_mask(inside)
    whole = assert_windows_agree("a.tif")
    assert whole.values.shape[2] == 4
    assert np.array_equal(whole.valid, None if gaps == "none" else inside)


@pytest.mark.parametrize("version", [2, 3])
def test_ome_zarr(version):
    array = np.moveaxis(RGB, 2, 0)[None, :, None]
    whole = assert_windows_agree(ome_zarr("a.zarr", array, "tczyx", [1, 1, 2, 0.5, 0.25], version))
    assert np.array_equal(whole.pixels, RGB)
    assert (whole.is_rgb, whole.pixel_size) == (True, (0.25, 0.5, "µm"))


def test_zarr_from_bioformats2raw_and_with_stains():
    zarr.open_group("a.zarr", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    stains = {"channels": [{"color": color} for color in ("0000FF", "00FF00", "FF0000")]}
    ome_zarr("a.zarr/0", np.moveaxis(RGB, 2, 0), "cyx", version=2, omero=stains)
    assert not assert_windows_agree("a.zarr").is_rgb


def test_zarr_that_is_no_image():
    zarr.open_group("plate.zarr").attrs["ome"] = {"plate": {}}
    zarr.create_array("bare.zarr", data=GRAY)
    for path, cause in (("plate.zarr", "images of a plate"), ("bare.zarr", "no multiscales")):
        with pytest.raises(SegmenterError, match=f"{path}: .*{cause}"):
            read_image(path)


def test_a_zarr_in_a_folder_is_one_image_and_is_redone_when_a_chunk_changes():
    ome_zarr("in/a.ome.zarr", GRAY[:90, :90], "yx")

    def states():
        return [(one.name, one.status) for one in segmenter.segment_folder("in", k=2, save="table")]

    assert states() + states() == [("a.ome", "done"), ("a.ome", "unchanged")]
    zarr.open_array("in/a.ome.zarr/s0")[:9] = 0
    assert states() == [("a.ome", "done")]


def test_the_limit_is_higher_only_where_windows_are_read():
    blank = np.zeros((1024, 1024), np.uint8)
    for name, side in (("large.tif", 20), ("absurd.tif", 240)):
        tiles = iter([blank] + [None] * (side**2 - 1))
        tiled(name, tiles, shape=(side * 1024,) * 2, dtype="u1", tile=blank.shape)
    assert inspect_file("large.tif").is_slide
    for call, path, limit in (
        (segmenter.segment, "large.tif", "300,000,000"),
        (segmenter.count, "absurd.tif", "50,000,000,000"),
        (lambda path: segmenter.count(path, max_pixels=10**6), "large.tif", "1,000,000"),
    ):
        with pytest.raises(SegmenterError, match=f"{path}: .* over the limit of {limit};"):
            call(path)
    [item] = segmenter.count_folder("large.tif", save="labels,coco")
    assert "large.tif: is too large for coco; a slide can save labels" in item.error


def test_a_slide_that_is_cut_short_is_refused():
    data = Path(tiled("a.tif", GRAY)).read_bytes()
    Path("a.tif").write_bytes(data[: len(data) // 2])
    with pytest.raises(SegmenterError, match=r"a\.tif: the file is truncated"):
        segmenter.count("a.tif")


@pytest.mark.parametrize("ending", ["gif", "png", "webp", "tif"])
def test_a_stack_is_parsed_once_and_left_closed_until_it_changes(ending, monkeypatch):
    def write(shades):
        first, *rest = (Image.new("L", (9, 9), shade) for shade in shades)
        first.save(f"a.{ending}", save_all=True, append_images=rest, lossless=True)

    def read(frames):
        return [read_image(f"a.{ending}", frame=frame).pixels[0, 0, 0] for frame in frames]

    parsed, parse = [], opening.open_decoder
    monkeypatch.setattr(opening, "open_decoder", lambda *given: parsed.append(1) or parse(*given))
    write([10, 20, 30, 40])
    assert (read([0, 1, 3, 3, 2, 0]), len(parsed)) == ([10, 20, 40, 40, 30, 10], 1)
    assert not [file for file in psutil.Process().open_files() if file.path.endswith(f"a.{ending}")]
    write([50, 60, 70])
    assert read([2]) == [70]
