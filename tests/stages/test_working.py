import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.color import rgb2lab

from segmenter.image.resample import resize, to_planes
from segmenter.image.working import to_lab, working_image
from segmenter.reading import read_image

rng = np.random.default_rng(0)


def test_lab_matches_scikit_image():
    rgb = rng.random((3, 60, 70), np.float32)
    assert np.abs(100 * to_lab(rgb) - rgb2lab(rgb, channel_axis=0)).max() < 0.2


def test_gray_has_no_chroma():
    assert not to_lab(rng.random((1, 9, 9), np.float32))[1:].any()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_shrinking_averages_by_area(dtype):
    image = rng.integers(0, 256, (10, 15, 2)).astype(dtype)
    repeated = image.repeat(4, axis=0).repeat(6, axis=1).astype(float)
    expected = repeated.reshape(4, 10, 6, 15, 2).mean((1, 3)).transpose(2, 0, 1)
    np.testing.assert_allclose(to_planes(image, (4, 6)), expected, rtol=1e-5)


def test_enlarging_is_bilinear():
    planes = rng.random((2, 5, 7), np.float32)
    expected = ndimage.zoom(planes, (1, 3, 2), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(resize(planes, (15, 14)), expected, atol=1e-6)


def test_what_lies_under_the_mask_does_not_count():
    image, mask = rng.random((90, 120)), np.ones((90, 120), bool)
    mask[20:53, 31:70] = False
    first, second = (
        working_image(read_image(np.where(mask, image, hidden), mask=mask), 1200)
        for hidden in (0, 900)
    )
    np.testing.assert_array_equal(first.planes, second.planes)


def test_a_channel_of_denormal_numbers_is_flat():
    image = rng.random((20, 20, 5)).astype(np.float32)
    image[..., 2] *= 1e-42
    assert np.isfinite(working_image(read_image(image, channel_axis=-1), 400).color).all()


SIDES = st.sampled_from([31, 64, 97, 128, 255, 256, 300, 512, 1024])


@given(SIDES, SIDES, st.integers(0, 99), st.sampled_from([np.transpose, np.fliplr, np.flipud]))
def test_stretching_does_not_depend_on_how_the_image_is_turned(height, width, seed, turn):
    random = np.random.default_rng(seed)
    image = random.normal(100, 5, (height, width)).astype(np.float32)
    image[:, random.integers(width)] += 80
    image.flat[random.choice(image.size, 2)] = 60_000
    plain, turned = (working_image(read_image(one), image.size) for one in (image, turn(image)))
    np.testing.assert_array_equal(turn(plain.planes[0]), turned.planes[0])
    ignored = min(24, image.size // 400)
    assert (*plain.low, *plain.high) == tuple(np.sort(image, None)[[ignored, -1 - ignored]])


def test_thousands_of_channels_keep_their_leading_components():
    halves = np.arange(40) < 25
    cube = rng.normal(0, 1, (30, 40, 3000)) + halves[:, None] * rng.normal(0, 0.5, 3000)
    color = working_image(read_image(cube, channel_axis=-1), 1200).color
    assert len(color) == 32
    assert abs(np.corrcoef(color[0].ravel(), np.tile(halves, 30))[0, 1]) > 0.99
