import numpy as np
import pytest

from segmenter import SegmenterError
from segmenter.reading import read_image

RGB = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
STEPS = np.tile(np.arange(4), (4, 1))


def test_rgb_bytes_are_copied_once():
    picture = read_image(RGB)
    assert not np.shares_memory(picture.pixels, RGB)
    assert picture.pixels is picture.values is picture.display


@pytest.mark.parametrize(
    "source",
    [
        np.asfortranarray(RGB),
        RGB[::-1, ::-1].copy()[::-1, ::-1],
        np.frombuffer(RGB.tobytes(), np.uint8).reshape(RGB.shape),
        RGB.astype(">u2"),
        RGB.astype(">f8"),
        RGB.astype(np.float16),
        RGB.astype(np.longdouble),
        RGB.tolist(),
        memoryview(RGB),
        RGB[None],
    ],
)
def test_any_layout_and_dtype(source):
    picture = read_image(source)
    assert picture.values.flags.c_contiguous
    assert picture.values.dtype in (np.uint8, np.uint16, np.float32)
    assert np.array_equal(picture.values, RGB)
    assert np.array_equal(picture.display, RGB)


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -3])
def test_channel_axis(axis):
    assert np.array_equal(read_image(np.moveaxis(RGB, 2, axis), channel_axis=axis).values, RGB)


def test_a_frame_of_a_stack():
    assert np.array_equal(read_image(np.moveaxis(RGB, 2, 0), frame=1).values, RGB[..., 1:2])
    assert np.array_equal(read_image(np.stack([0 * RGB, RGB]), frame=1).values, RGB)


@pytest.mark.parametrize(
    "image",
    [
        STEPS + 2**62,
        STEPS * 100_000 + 2**62,
        STEPS * 2**61 - 2**62,
        STEPS.astype(np.uint64) * 100_000 + np.uint64(2**63),
        (STEPS * 80 - 128).astype(np.int8),
        (STEPS * 21_000 - 32_768).astype(np.int16),
        (STEPS * 1_400_000_000 - 2**31).astype(np.int32),
        STEPS + 1e15,
        STEPS * 1e-300,
        (STEPS - 1.5) * 1e308,
        (STEPS + 1e7).astype(np.float32),
        (STEPS * 1e38).astype(np.float32),
    ],
)
@pytest.mark.filterwarnings("error")
def test_contrast_survives_any_range(image):
    picture = read_image(image)
    values = picture.values[..., 0].astype(float)
    assert (values - values.min()) / np.ptp(values) == pytest.approx(STEPS / 3, abs=1e-4)
    assert np.ptp(values) > 1e-3 * np.abs(values).max()
    assert np.array_equal(picture.pixels[..., 0], image)
    assert (np.diff(picture.display[0, :, 0].astype(int)) > 50).all()


@pytest.mark.filterwarnings("error")
def test_nan_is_left_out_and_infinity_is_an_extreme():
    image = np.array([[np.nan, -np.inf, 1, 2, np.inf]])
    picture = read_image(image)
    assert picture.valid.tolist() == [[False, True, True, True, True]]
    assert picture.values.ravel().tolist() == [0, 1, 1, 2, 2]
    assert np.isnan(image[0, 0])
    assert np.ptp(read_image([[0, np.inf]]).values) > 0
    assert np.isfinite(read_image([[np.finfo(float).max]]).values).all()
    assert not read_image(np.full((2, 2), np.nan)).valid.any()


def test_a_masked_array():
    assert np.array_equal(read_image(np.ma.masked_equal(STEPS, 2)).valid, STEPS != 2)


@pytest.mark.parametrize(("dtype", "peak"), [("u1", 255), ("u2", 65535), ("f4", 1), ("f8", 255)])
@pytest.mark.parametrize("colors", [1, 3])
def test_a_last_channel_that_is_alpha(dtype, peak, colors):
    opaque = RGB[..., 0] > 50
    picture = read_image((np.dstack([RGB[..., :colors] / 255, opaque]) * peak).astype(dtype))
    assert picture.values.shape[2] == colors
    assert np.array_equal(picture.valid, opaque)
    assert np.array_equal(picture.alpha, opaque * 255)


@pytest.mark.parametrize("count", [2, 4])
def test_a_last_channel_that_is_a_measurement(count):
    picture = read_image(np.dstack([RGB, RGB])[..., :count] / 255)
    assert (picture.values.shape[2], picture.valid, picture.is_rgb) == (count, None, False)


def test_naming_the_alpha_channel_makes_it_count():
    bands = np.dstack([RGB, RGB[..., 0] // 64])
    picture = read_image(bands, channels=[0, 1, 2, 3])
    assert picture.valid is None
    assert np.array_equal(picture.values, bands)


def test_chosen_channels_count_but_a_photo_is_shown_whole():
    picture = read_image(RGB, channels=[2, 0])
    assert np.array_equal(picture.values, RGB[..., [2, 0]])
    assert np.array_equal(picture.pixels, RGB)
    assert np.array_equal(picture.display, RGB)


@pytest.mark.parametrize("image", [RGB / 255, RGB * np.uint16(257), np.rint(RGB / 255 * 4095)])
def test_deep_photos_are_shown_in_their_own_colours(image):
    assert np.array_equal(read_image(image).display, RGB)


def test_a_dim_image_is_stretched_for_display_despite_a_hot_pixel():
    image = np.kron(STEPS, np.ones((20, 20))).astype(np.uint16) + 300
    image[0, 0] = 65535
    assert read_image(image).display[40, ::20, 0].tolist() == [0, 85, 170, 255]


@pytest.mark.parametrize("count", [2, 5, 7])
def test_every_channel_shows(count):
    image = np.zeros((4, 4, count))
    image[..., -1] = STEPS
    assert read_image(image).display.max(axis=2)[0].tolist() == [0, 85, 170, 255]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (None, {}, "not NoneType"),
        (np.zeros((4, 4), complex), {}, "complex128"),
        ([[1, 2], [3]], {}, "image: "),
        (np.zeros(5), {}, r"shape \(5,\)"),
        (np.zeros((0, 5)), {}, r"shape \(0, 5\)"),
        (np.zeros((3, 24, 40)), {}, "channel_axis"),
        (np.zeros((2, 3, 24, 40)), {}, "channel_axis"),
        (np.zeros((2, 24, 40, 3)), {}, "has 2 frames"),
        (STEPS, {"channel_axis": 0}, "channel_axis=0"),
        (RGB, {"channel_axis": 3}, "channel_axis=3"),
        (RGB, {"channels": [3]}, "no channel 3"),
        (RGB, {"channels": []}, "channels must"),
        (RGB, {"channels": "red"}, "channels must"),
        (RGB, {"frame": -1}, "frame must"),
        (RGB, {"frame": 1}, "no frame 1"),
        (RGB, {"max_pixels": 959}, "limit of 959"),
    ],
)
def test_bad_input_is_explained(source, options, message):
    with pytest.raises(SegmenterError, match=message):
        read_image(source, **options)
