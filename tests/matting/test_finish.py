"""Background, crop, size and format, against Pillow's compositing and its readers."""

import io
from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

import segmenter
from segmenter.reading.colors import profile_of_primaries
from tests.drawn import hairy_ball, on_ground
from tests.export.handmade import SHAPES, result_of

P3 = profile_of_primaries(12)


@pytest.fixture(scope="module")
def ball():
    return segmenter.cutout(on_ground(hairy_ball()))


@pytest.fixture
def brick():
    """100 wide and 40 high, 10 pixels from the left of the photo."""
    mask = np.zeros((120, 300), np.float32)
    mask[30:70, 10:110] = 1
    return result_of(mask, on_ground(mask))


def opened(result, **options):
    return Image.open(io.BytesIO(segmenter.encode(result, **options)))


def box_of(rgba):
    return Image.fromarray(rgba[..., 3] > 127).getbbox()


@pytest.mark.parametrize("colour", ["teal", "#008080", "008080", "0,128,128", (0, 128, 128)])
def test_the_background_shows_through_the_matte(ball, colour):
    expected = Image.alpha_composite(Image.new("RGBA", (400, 400), "teal"), opened(ball))
    found = ball.rgba(background=colour)
    assert np.abs(found.astype(int) - expected).max() <= 1
    assert np.array_equal(opened(ball, background=colour), found[..., :3])


@pytest.mark.parametrize(
    ("crop", "margin"), [(0, 0), (25, 25), ("25", 25), ("8%", 8), (0.2, 20), (1.0, 100), (1, 1)]
)
def test_a_crop_has_even_margins_also_beyond_the_photo(brick, crop, margin):
    cut = brick.rgba(crop=crop)
    assert np.array_equal(cut, np.pad(brick.rgba()[30:70, 10:110], [(margin,) * 2] * 2 + [(0, 0)]))


def test_a_crop_keeps_the_hair(ball):
    assert (ball.rgba(crop=0)[..., 3] > 63).sum() == (ball.rgba()[..., 3] > 63).sum()


@pytest.mark.parametrize(
    ("options", "shape", "box"),
    [
        ({"size": "600x600"}, (600, 600), (20, 240, 220, 320)),
        ({"size": (150, 60)}, (60, 150), (5, 15, 55, 35)),
        ({"size": 250, "crop": 25}, (250, 250), (25, 85, 225, 165)),
        ({"size": "600x120", "crop": "10%"}, (120, 600), (200, 20, 400, 100)),
    ],
)
def test_a_size_is_exact_and_the_picture_centred_in_proportion(brick, options, shape, box):
    cut = brick.rgba(**options)
    assert (cut.shape[:2], box_of(cut)) == (shape, box)


def test_resizing_leaves_no_dark_rim(brick):
    cut = brick.rgba(size=77).astype(int)
    rim = cut[(cut[..., 3] > 60) & (cut[..., 3] < 250), :3]
    assert len(rim) > 20 and np.abs(rim - (150, 60, 30)).max() < 15


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (64, 48)])
def test_any_shape_fits_any_size(shape, size):
    assert result_of(SHAPES[shape]).rgba(crop="5%", size=size).shape == (*size[::-1], 4)


@pytest.mark.parametrize(("kind", "mode"), [("png", "RGBA"), ("webp", "RGBA"), ("jpeg", "RGB")])
def test_each_format_keeps_the_picture_and_its_profile(ball, kind, mode):
    image = opened(replace(ball, picture=replace(ball.picture, icc_profile=P3)), format=kind)
    assert (image.format, image.mode, image.info["icc_profile"]) == (kind.upper(), mode, P3)
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    assert np.abs(ball.rgba(background="white").astype(int) - on_white).mean() < 1


def test_a_background_looks_the_same_in_any_profile(brick):
    wide = replace(brick, picture=replace(brick.picture, icc_profile=P3))
    image = opened(wide, background=(200, 40, 60))
    shown = ImageCms.profileToProfile(image, io.BytesIO(P3), ImageCms.createProfile("sRGB"))
    assert image.getpixel((0, 0)) != (200, 40, 60)
    assert np.abs(np.subtract(shown.getpixel((0, 0)), (200, 40, 60))).max() <= 2
    broken = replace(brick, picture=replace(brick.picture, icc_profile=P3[:200]))
    assert tuple(broken.rgba(background=(200, 40, 60))[0, 0]) == (200, 40, 60, 255)


def test_16_bits_stay_in_a_png_of_the_photos_own_scale(brick):
    deep = result_of(brick.labels, photo := brick.picture.pixels * np.uint16(256) + 7)
    cut = imagecodecs.png_decode(segmenter.encode(deep, background="white", crop=5))
    assert (cut[0] == 65_535).all() and np.array_equal(cut[8:42, 8:102], photo[33:67, 13:107])
    assert np.array_equal(deep.rgba(size=(300, 120))[40, 40, :3], brick.picture.pixels[40, 40])


def test_a_side_too_long_for_the_format_is_refused():
    with pytest.raises(segmenter.SegmenterError, match="webp holds up to 16,383 pixels"):
        segmenter.encode(result_of(np.ones((2, 16_384))), format="webp")


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"background": bad}
            for bad in ("whiteish", "", "#ffffff80", "hsv(0,200%,50%)", (1, 2), (0, 0, 300), True)
        ),
        *({"crop": bad} for bad in (-1, "2.5", "101%", 10_001, float("nan"), True, [1, 2])),
        *({"size": bad} for bad in ("0x5", "5x", 10_001, (1, 2, 3), 1.5)),
        {"size": 100, "crop": 50},
        {"format": "gif"},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(brick, options):
    with pytest.raises(segmenter.OptionError, match=next(iter(options))):
        segmenter.encode(brick, **options)
