import numpy as np
import pytest
import tifffile
from PIL import Image

from segmenter import SegmenterError
from segmenter.reading import Header, inspect_file, read_image

STACK = np.random.default_rng(0).integers(0, 65536, (2, 5, 32, 48), np.uint16)
PLANES = STACK[0]
CHANNELS = np.moveaxis(PLANES, 0, 2)
RGB = CHANNELS[..., :3]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "picture.tif"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tile": (16, 16)},
        {"compression": "lzw", "predictor": True},
        {"compression": "zstd", "bigtiff": True},
        {"byteorder": ">"},
    ],
)
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_layouts_of_deep_colour(path, options, planar, dtype):
    stored = (PLANES[:3] if planar else RGB).astype(dtype)
    layout = "separate" if planar else "contig"
    tifffile.imwrite(path, stored, photometric="rgb", planarconfig=layout, **options)
    picture = read_image(path)
    assert picture.is_rgb
    assert np.array_equal(picture.values, RGB)


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (PLANES, {"ome": True, "metadata": {"axes": "CYX"}}),
        (PLANES, {"imagej": True, "metadata": {"axes": "CYX"}}),
        (PLANES, {"metadata": {"axes": "CYX"}}),
        (PLANES, {"planarconfig": "separate", "photometric": "minisblack"}),
        (CHANNELS, {"planarconfig": "contig", "photometric": "minisblack"}),
        (CHANNELS, {"metadata": {"axes": "YXC"}}),
        (CHANNELS, {}),
    ],
)
def test_channels_are_one_image(path, stored, options):
    tifffile.imwrite(path, stored, **options)
    assert inspect_file(path) == Header(48, 32, 1)
    picture = read_image(path)
    assert not picture.is_rgb
    assert np.array_equal(picture.values, CHANNELS)


def test_a_saved_fourth_channel_is_not_alpha(path):
    tifffile.imwrite(path, CHANNELS[..., :4])
    assert np.array_equal(read_image(path).values, CHANNELS[..., :4])


def test_unnamed_pages_are_frames_unless_the_caller_says_channels(path):
    tifffile.imwrite(path, PLANES)
    assert inspect_file(path).frames == 5
    assert np.array_equal(read_image(path, channel_axis=0).values, CHANNELS)


@pytest.mark.parametrize(
    "options", [{"ome": True}, {"imagej": True}, {"imagej": True, "truncate": True}, {}]
)
def test_frames_of_several_channels(path, options):
    tifffile.imwrite(path, STACK, metadata={"axes": "TCYX"}, **options)
    assert inspect_file(path) == Header(48, 32, 2)
    for frame in range(2):
        assert np.array_equal(read_image(path, frame=frame).values, np.moveaxis(STACK[frame], 0, 2))


def test_channels_that_are_stored_before_frames(path):
    tifffile.imwrite(path, STACK, ome=True, metadata={"axes": "CZYX"})
    assert np.array_equal(read_image(path, frame=3).values, np.moveaxis(STACK[:, 3], 0, 2))


@pytest.mark.parametrize("how", ["flagged", "subifd", "unflagged", "first"])
def test_reduced_copies_are_not_frames(path, how):
    with tifffile.TiffWriter(path) as tiff:
        if how == "first":
            tiff.write(RGB[::8, ::8], subfiletype=1, metadata=None)
        tiff.write(RGB, subifds=2 if how == "subifd" else None, metadata=None)
        for step in (2, 4):
            tiff.write(RGB[::step, ::step], subfiletype=int(how != "unflagged"), metadata=None)
    assert inspect_file(path) == Header(48, 32, 1)
    assert np.array_equal(read_image(path).values, RGB)


@pytest.mark.parametrize("shrink", [2, 5])
def test_a_smaller_page_is_a_frame_only_if_it_shows_something_else(path, samples, shrink):
    cat = Image.open(samples / "cat.jpg")
    size = cat.width // shrink, cat.height // shrink
    for name, frames in (("cat.jpg", 1), ("coffee.jpg", 2)):
        cat.save(path, save_all=True, append_images=[Image.open(samples / name).resize(size)])
        assert inspect_file(path).frames == frames


def test_mixed_pages_keep_their_order(path):
    pages = [PLANES[0], PLANES[1].T, PLANES[2]]
    with tifffile.TiffWriter(path) as tiff:
        for page in pages:
            tiff.write(page, metadata=None)
    for frame, page in enumerate(pages):
        assert np.array_equal(read_image(path, frame=frame).values[..., 0], page)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_stack_that_lost_pages_is_refused(path, compression):
    with tifffile.TiffWriter(path) as tiff:
        for page in PLANES:
            tiff.write(page, metadata=None, compression=compression)
    with tifffile.TiffFile(path) as tiff:
        second = tiff.pages[1].offset
    path.write_bytes(path.read_bytes()[:second])
    with pytest.raises(SegmenterError, match="truncated"):
        read_image(path)


def test_white_is_zero(path):
    tifffile.imwrite(path, np.uint8([[0, 55]]), photometric="miniswhite")
    picture = read_image(path)
    assert (picture.pixels.ravel().tolist(), picture.values.ravel().tolist()) == (
        [0, 55],
        [255, 200],
    )


def test_premultiplied_alpha(path):
    stored = np.uint8([[(100, 50, 0, 128), (0, 0, 0, 0)]])
    tifffile.imwrite(path, stored, photometric="rgb", extrasamples=["assocalpha"])
    picture = read_image(path)
    assert (picture.values[0, 0].tolist(), picture.alpha.tolist()) == ([199, 100, 0], [[128, 0]])


@pytest.mark.parametrize("bits", [8, 16])
def test_lab(path, bits):
    colors = np.uint8([[(200, 100, 50), (60, 130, 190), (90, 160, 80)]])
    lab = Image.fromarray(colors).convert("LAB")
    stored = np.asarray(lab).astype(f"u{bits // 8}") << (bits - 8)
    stored[..., 0] |= np.asarray(lab)[..., 0]  # lightness runs up to the largest value
    tifffile.imwrite(path, stored, photometric="cielab")
    for source in (path, lab):
        assert np.abs(read_image(source).display - colors.astype(int)).max() <= 6


@pytest.mark.parametrize("imagej", [False, True])
def test_a_truncated_stack_that_lists_one_page_is_refused(path, imagej):
    tifffile.imwrite(path, PLANES, imagej=imagej, truncate=True, metadata={"axes": "ZYX"})
    path.write_bytes(path.read_bytes()[: PLANES.nbytes // 2])
    for frame in (None, 4):
        with pytest.raises(SegmenterError, match=r"truncated|5 frames"):
            read_image(path, frame=frame)


def test_ycbcr_outside_jpeg(path):
    Image.new("RGB", (8, 6), (200, 40, 90)).convert("YCbCr").save(path)
    assert np.abs(read_image(path).display - np.array([200, 40, 90])).max() <= 3


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("i2", "-9999"), ("f4", "-3.4028234663852886e+38"), ("f4", "nan")]
)
def test_gdal_nodata_is_left_out(path, dtype, nodata):
    stored = np.array([[float(nodata), 5, 9]]).astype(dtype)
    tifffile.imwrite(path, stored, extratags=[(42113, "s", 0, nodata, True)])
    picture = read_image(path)
    assert picture.valid.tolist() == [[False, True, True]]
    assert picture.values[0, 2, 0] - picture.values[0, 1, 0] == 4


def test_nodata_of_zero_spares_pure_colours(path):
    tifffile.imwrite(
        path, np.uint8([[(0, 0, 0), (255, 0, 0)]]), extratags=[(42113, "s", 0, "0", True)]
    )
    assert read_image(path).valid.tolist() == [[False, True]]


def test_gdal_mask_page(path):
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(RGB, metadata=None)
        tiff.write(PLANES[0] > 9000, subfiletype=4, photometric="mask", metadata=None)
    assert np.array_equal(read_image(path).valid, PLANES[0] > 9000)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, None),
        ({"resolution": (100, 50), "resolutionunit": "centimeter"}, (0.01, 0.02, "cm")),
        ({"resolution": (72 / 2.54,) * 2, "resolutionunit": "centimeter"}, None),
        ({"imagej": True, "resolution": (72, 72), "metadata": {"unit": "inch"}}, None),
        ({"imagej": True, "resolution": (2, 2), "metadata": {"unit": "pixels"}}, None),
        ({"imagej": True, "resolution": (2, 2), "metadata": {"unit": "meter"}}, (0.5, 0.5, "m")),
        (
            {"imagej": True, "resolution": (2, 2), "metadata": {"unit": "micron", "yunit": "mm"}},
            (0.5, pytest.approx(500), "µm"),
        ),
        ({"imagej": True, "resolution": (2, 2), "metadata": {"unit": "um", "yunit": "sec"}}, None),
        (
            {
                "description": "Aperio Image Library\r\n48x32|MPP = 0.2520|Left = 2",
                "metadata": None,
            },
            (0.252, 0.252, "µm"),
        ),
        ({"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}}, (0.25, 0.5, "µm")),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.3, "PhysicalSizeY": 2}}, (0.3, 2, "µm")),
    ],
)
def test_pixel_size(path, options, expected):
    tifffile.imwrite(path, PLANES[0], **options)
    assert read_image(path).pixel_size == expected


def test_georeferencing_can_be_written_again(path, tmp_path):
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 1026, 34737, 4, 0, 3072, 0, 1, 32633)
    tags = [
        (33550, "d", 3, (10, 20, 0), True),
        (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0), True),
        (34735, "H", len(keys), keys, True),
        (34736, "d", 1, 6378137.0, True),
        (34737, "s", 0, "UTM|", True),
    ]
    tifffile.imwrite(path, PLANES[0], extratags=tags)
    picture = read_image(path)
    assert picture.pixel_size == (pytest.approx(10 / 0.9996), pytest.approx(20 / 0.9996), "m")
    tifffile.imwrite(tmp_path / "copy.tif", PLANES[0], extratags=picture.tiff_tags)
    with tifffile.TiffFile(path) as source, tifffile.TiffFile(tmp_path / "copy.tif") as copy:
        assert copy.geotiff_metadata == source.geotiff_metadata


GRAY = (PLANES[0] >> 8).astype(np.uint8)
TABLE = np.random.default_rng(1).integers(0, 256, (3, 256)).astype(np.uint16) << 8


@pytest.mark.parametrize("options", [{"imagej": True}, {"ome": True}])
def test_a_display_table_is_shown_but_not_measured(path, options):
    tifffile.imwrite(path, GRAY, photometric="palette", colormap=TABLE, **options)
    picture = read_image(path)
    assert np.array_equal(picture.pixels[..., 0], GRAY) and picture.values is picture.pixels
    assert np.array_equal(picture.display, TABLE.T[GRAY] >> 8)


@pytest.mark.parametrize("options", [{}, {"imagej": True, "metadata": {"8bitcolor": "true"}}])
def test_an_ordinary_palette_is_colour(path, options):
    tifffile.imwrite(path, GRAY, photometric="palette", colormap=TABLE, **options)
    assert np.array_equal(read_image(path).values, TABLE.T[GRAY] >> 8)


@pytest.mark.parametrize("extras", [[0], [0, 0], [2, 0], [0, 2]])
def test_spare_channels_count_only_when_named(path, extras):
    opaque = np.broadcast_to(np.arange(48) < 30, (32, 48))
    planes = [opaque * np.uint16(65535) if meaning else PLANES[3] for meaning in extras]
    stored = np.dstack([RGB, *planes])
    tifffile.imwrite(path, stored, photometric="rgb", extrasamples=extras, metadata=None)
    picture, named = read_image(path), read_image(path, channels=[0, 3 + extras.index(0)])
    assert picture.is_rgb and np.array_equal(picture.pixels, RGB)
    assert np.array_equal(named.values, CHANNELS[..., [0, 3]])
    for each in (picture, named):
        assert np.array_equal(each.valid, opaque) if 2 in extras else each.valid is None
