import numpy as np
import pandas
import pytest
from hypothesis import given
from skimage.measure import regionprops

from segmenter import SegmenterError
from segmenter.reading import read_image
from tests.export.handmade import SHAPES, result_of, tangles


def assert_agrees(labels, image):
    rows = pandas.DataFrame(result_of(labels, image).table())
    for (_, ours), theirs in zip(rows.iterrows(), regionprops(labels, image), strict=True):
        wanted = {
            "label": theirs.label,
            "area": theirs.area,
            "diameter": theirs.equivalent_diameter_area,
            "perimeter": theirs.perimeter,
            "major_axis": theirs.axis_major_length,
            "minor_axis": theirs.axis_minor_length,
            "solidity": theirs.solidity,
            "centroid_x": theirs.centroid[1],
            "y1": theirs.bbox[2],
            "mean_1": theirs.intensity_mean[1],
            "std_1": theirs.image_intensity[theirs.image][:, 1].std(dtype=float),
            "min_0": theirs.intensity_min[0],
            "max_4": theirs.intensity_max[4],
            "sum_2": theirs.image_intensity[..., 2].sum(dtype=float),
        }
        assert dict(ours[list(wanted)]) == pytest.approx(wanted, rel=1e-5, abs=1e-5)
        if theirs.perimeter:
            assert ours.circularity == pytest.approx(4 * np.pi * theirs.area / theirs.perimeter**2)
        if theirs.eccentricity > 0.01:
            assert np.sin(ours.orientation - theirs.orientation) == pytest.approx(0, abs=1e-6)
        rim = np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]
        assert ours.touches_edge == (theirs.label in rim)


def noise(labels, dtype=np.uint16):
    return np.random.default_rng(0).uniform(0, 250, (*labels.shape, 5)).astype(dtype)


@given(tangles.filter(lambda labels: min(labels.shape) > 5))
def test_any_shape_agrees_with_scikit_image(labels):
    assert_agrees(labels, noise(labels))


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
def test_large_shapes_and_every_type_agree_with_scikit_image(dtype):
    labels = SHAPES["rings"].repeat(9, axis=0).repeat(9, axis=1)
    assert_agrees(labels, noise(labels, dtype))


def ellipse(angle, squeeze=1):
    y, x = np.ogrid[-150:150:squeeze, -150:150]
    along, across = y * np.cos(angle) + x * np.sin(angle), x * np.cos(angle) - y * np.sin(angle)
    return (np.hypot(along / 120, across / 50) < 1).astype(int)


@pytest.mark.parametrize("angle", [-1.2, -np.pi / 4, 0, 0.4, np.pi / 4, np.pi / 2])
def test_orientation_has_scikit_images_sign(angle):
    [orientation] = result_of(ellipse(angle)).table()["orientation"]
    assert orientation == pytest.approx(angle, abs=0.01)
    assert orientation == pytest.approx(regionprops(ellipse(angle))[0].orientation)


@pytest.mark.parametrize(("size", "squeeze"), [("0.5um", 1), ("0.5 x 1 µm", 2)])
def test_physical_sizes_are_those_of_the_ellipse(size, squeeze):
    labels = ellipse(0.4, squeeze)
    table = result_of(labels, read_image(labels, pixel_size=size)).table()
    assert table["area_µm2"] == pytest.approx(np.pi * 60 * 25, rel=0.005)
    assert table["major_axis_µm"] == pytest.approx(120, rel=0.005)
    assert table["minor_axis_µm"] == pytest.approx(50, rel=0.005)
    assert table["perimeter_µm"] == pytest.approx(278.5, rel=0.07)


@pytest.mark.parametrize("size", ["", "um", "0um", "2x", -1, "1,5 mm", "1 =A1", "1e999m", True])
def test_a_pixel_size_must_be_a_length(size):
    with pytest.raises(SegmenterError, match="pixel_size must be"):
        read_image(np.zeros((4, 4)), pixel_size=size)


def test_a_large_offset_costs_no_precision():
    image = 1e12 + np.array([[1.0, 3.0, 1.0, 3.0]])
    assert result_of(np.ones((1, 4), int), image).table()["std_0"] == [1]


def test_a_channel_with_a_gap_has_no_values_there():
    image = np.dstack([[[1.0, 2, 3, 4]], [[5, np.nan, 6, 7]]])
    table = result_of(np.array([[1, 1, 2, 2]]), read_image(image, channels=[0])).table()
    np.testing.assert_equal([table["min_1"], table["mean_1"]], [[np.nan, 6], [np.nan, 6.5]])
