"""Images that break similar tools, from the file to the labels."""

from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from PIL import Image

import segmenter
from segmenter import SegmenterError
from segmenter.export import KINDS
from segmenter.labels.scores import region_scores

ROWS, COLUMNS = np.mgrid[:96, :128]
DISC = np.hypot(ROWS - 45, COLUMNS - 60) < 30
RIGHT = COLUMNS >= 64
GRAY_DISC = np.where(DISC, 200, 40).astype(np.uint8)


@pytest.fixture
def saved(tmp_path):
    def save(pixels):
        if pixels.dtype.kind == "u" and np.atleast_3d(pixels).shape[2] <= 4:
            (tmp_path / "image.png").write_bytes(imagecodecs.png_encode(pixels))
            return tmp_path / "image.png"
        tifffile.imwrite(tmp_path / "image.tif", pixels)
        return tmp_path / "image.tif"

    return save


def agreement(labels, expected):
    return region_scores(labels, [expected]).covering


@pytest.mark.parametrize(
    "pixels",
    [
        np.dstack([GRAY_DISC] * 3),
        np.dstack([GRAY_DISC] * 3 + [np.full_like(GRAY_DISC, 255)]),
        GRAY_DISC * np.uint16(16),
        GRAY_DISC / np.float32(255),
        GRAY_DISC.astype(np.float32),
        GRAY_DISC + 1e12,
        GRAY_DISC.astype(np.int16) - 120,
    ],
    ids=["rgb", "rgba", "12 bits", "0..1", "0..255", "offset", "signed"],
)
@pytest.mark.parametrize("k", [None, 2])
def test_a_disc_gives_the_same_mask_in_any_encoding(saved, pixels, k):
    expected = segmenter.segment(saved(GRAY_DISC), k=k).labels
    assert np.array_equal(expected, DISC + 1)
    assert np.array_equal(segmenter.segment(saved(pixels), k=k).labels, expected)


@pytest.mark.parametrize(
    "pixels", [np.where(RIGHT, 40_000, 1000), np.dstack([np.where(RIGHT, 200, 50)] * 3)]
)
def test_sixteen_bit_halves(saved, pixels):
    assert agreement(segmenter.segment(saved(pixels.astype(np.uint16))).labels, RIGHT) == 1


@pytest.mark.parametrize("k", [None, 2])
def test_a_saturated_pixel_changes_nothing(saved, k):
    dim = (300 + 60 * DISC + np.random.default_rng(0).normal(0, 4, DISC.shape)).astype(np.uint16)
    expected = segmenter.segment(saved(dim), k=k)
    dim[10, 10] = 65535
    result = segmenter.segment(saved(dim), k=k)
    assert result.k == expected.k
    assert agreement(result.labels, expected.labels) > 0.995


def test_five_channels_that_differ_only_in_the_last(saved):
    pixels = np.full((*RIGHT.shape, 5), 0.5, np.float32)
    pixels[..., 4] = RIGHT
    assert agreement(segmenter.segment(saved(pixels)).labels, RIGHT) == 1
    assert segmenter.segment(saved(pixels), channels=[0, 1]).k == 1


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
def test_an_l_shape_in_every_orientation(tmp_path, orientation, suffix):
    shape = (ROWS >= 16) & (ROWS < 80) & (COLUMNS >= 16) & (np.where(ROWS < 56, 40, 96) > COLUMNS)
    turned = np.rot90(shape, {3: 2, 4: 2, 5: 3, 6: 1, 7: 1, 8: 3}.get(orientation, 0))
    stored = np.fliplr(turned) if orientation in (2, 4, 5, 7) else turned
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(stored * np.uint8(200)).save(tmp_path / f"l{suffix}", exif=exif)
    assert np.array_equal(segmenter.segment(tmp_path / f"l{suffix}", k=2).labels, shape + 1)


@pytest.mark.parametrize(
    ("shape", "k"), [((40, 50, 3), 1), ((1, 1), 1), ((1, 300), 1), ((300, 1), 1), ((40, 50, 4), 0)]
)
def test_images_with_nothing_to_cut(saved, tmp_path, shape, k):
    result = segmenter.segment(saved(np.zeros(shape, np.uint8)))
    assert result.k == k
    assert np.array_equal(result.labels, np.full(shape[:2], k))
    segmenter.save(result, tmp_path / "out", list(KINDS), name="a")
    assert np.array_equal(Image.open(tmp_path / "out/labels/a.png"), result.labels)


def test_two_colours_still_give_eight_segments(saved):
    assert np.unique(segmenter.segment(saved(GRAY_DISC), k=8).labels).tolist() == [*range(1, 9)]


def test_more_segments_than_pixels(saved):
    with pytest.raises(SegmenterError, match=r"\b4\b"):
        segmenter.segment(saved(np.uint8([[0, 80], [160, 240]])), k=5)


@pytest.mark.parametrize("k", [2, 5])
def test_islands_on_transparency(saved, k):
    islands = (np.abs(ROWS - 48) < 20) & (COLUMNS % 25 > 8) & (COLUMNS < 125)
    path = saved(islands[..., None] * np.uint8([200, 80, 30, 255]))
    result = segmenter.segment(path, k=k)
    assert np.array_equal(result.labels > 0, islands)
    assert np.unique(result.labels).tolist() == [*range(k + 1)]
    assert np.array_equal(segmenter.segment(path, k=k).labels, result.labels)


def test_nan_and_masked_pixels_are_label_zero(saved):
    labels = segmenter.segment(saved(np.where(ROWS < 9, np.nan, GRAY_DISC)), mask=RIGHT).labels
    assert np.array_equal(labels == 0, (ROWS < 9) | ~RIGHT)


@pytest.mark.parametrize("cell", [(16, 16), (48, 64)], ids=["checkerboard", "quadrants"])
@pytest.mark.parametrize("k", [None, 2, 3])
def test_symmetric_images_give_the_same_labels_on_every_run_and_thread(saved, cell, k):
    path = saved(((ROWS // cell[0] + COLUMNS // cell[1]) % 2 * 255).astype(np.uint8))
    with ThreadPoolExecutor(2) as pool:
        runs = set(pool.map(lambda _: segmenter.segment(path, k=k).labels.tobytes(), range(4)))
    assert runs == {segmenter.segment(path, k=k).labels.tobytes()}


real_dtypes = st.one_of(
    hnp.boolean_dtypes(), hnp.integer_dtypes(), hnp.unsigned_integer_dtypes(), hnp.floating_dtypes()
)
image_shapes = st.tuples(st.integers(1, 40), st.integers(1, 40), st.integers(1, 6))


@given(hnp.arrays(real_dtypes, image_shapes), st.none() | st.integers(1, 12))
def test_any_image_gives_valid_labels_or_too_large_a_k(pixels, k):
    before = pixels.tobytes()
    try:
        result = segmenter.segment(pixels, k=k)
    except SegmenterError:
        assert k is not None
        assert k > 1 or not segmenter.segment(pixels).k
        return
    assert result.labels.shape == pixels.shape[:2]
    assert set(np.unique(result.labels)) - {0} == set(range(1, result.k + 1))
    assert result.k == k or k is None or not result.labels.any()
    assert result.overlay().shape == (*pixels.shape[:2], 3)
    assert pixels.tobytes() == before


@given(hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, max_dims=5, min_side=0)))
def test_any_array_gives_labels_or_an_error(array):
    try:
        assert segmenter.segment(array).labels.ndim == 2
    except SegmenterError as error:
        assert str(error).startswith("image: ")
