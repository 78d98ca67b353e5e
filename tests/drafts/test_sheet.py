"""Runs that are edited in place, and the brush, against plain arrays and shapely."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from segmenter.drafts.brush import stroke
from segmenter.labels.runs import run_starts
from segmenter.labels.sheet import Sheet
from segmenter.labels.windows import bounds, part, sides, whole


@given(st.integers(0, 10_000), st.sampled_from([2, 4, 255, 70_000]))
def test_pasting_and_cutting_agree_with_an_array(seed, highest):
    random = np.random.default_rng(seed)
    labels = random.choice([0, 1, highest], random.integers(1, 9, 2)).astype(np.int32)
    sheet = Sheet.of(labels)
    for _ in range(5):
        window = np.sort(random.integers(0, np.add(labels.shape, 1), (2, 2)), axis=0)
        assert np.array_equal(sheet.within(window), part(labels, window))
        part(labels, window)[:] = patch = random.choice([0, highest], sides(window))
        sheet = Sheet.unpacked(labels.shape, sheet.pasted(window, patch).packed())
        assert np.array_equal(sheet.within(whole(labels.shape)), labels)
        assert np.array_equal(sheet.starts, run_starts(labels))
    for label, area in sheet.areas().items():
        assert area == np.count_nonzero(labels == label)
        assert np.array_equal(sheet.window_of(label), bounds(labels == label))


@pytest.mark.parametrize("size", [1, 2, 3, 10, 11])
def test_a_dab_is_as_wide_as_the_brush(size):
    mask = stroke([(20.7, 30.2)], size, (60, 50)).within(whole((60, 50)))
    assert sides(bounds(mask)).tolist() == [size, size]
    assert mask[30, 20]


@given(st.lists(st.tuples(st.integers(-20, 70), st.integers(-20, 80)), min_size=2, max_size=5))
def test_a_stroke_holds_the_pixels_within_its_radius(path):
    mask = stroke(path, 7, (60, 50)).within(whole((60, 50)))
    y, x = np.mgrid[:60, :50]
    gaps = shapely.distance(shapely.points(x, y), shapely.LineString(path))
    assert np.array_equal(mask[abs(gaps - 3.5) > 1e-6], gaps[abs(gaps - 3.5) > 1e-6] < 3.5)
