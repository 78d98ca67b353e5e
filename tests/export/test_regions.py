import codecs
import csv
import io
from dataclasses import replace

import numpy as np
import pandas
import pytest
from skimage.measure import regionprops

from segmenter.labels.measures import measure
from segmenter.reading import read_image
from tests.export.handmade import SHAPES, exported


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.float64])
def test_regions_agree_with_scikit_image(dtype):
    labels = (SHAPES["rings"] * 3).repeat(9, axis=0).repeat(9, axis=1)  # more than one band
    image = np.random.default_rng(0).uniform(0, 250, (*labels.shape, 5)).astype(dtype)
    regions = measure(read_image(image), labels)
    for ours, theirs in zip(regions, regionprops(labels, image), strict=True):
        y0, x0, y1, x1 = theirs.bbox
        assert (ours.label, ours.area, ours.box) == (theirs.label, theirs.area, (x0, y0, x1, y1))
        assert ours.centroid == pytest.approx(theirs.centroid[::-1])
        assert ours.mean == pytest.approx(theirs.intensity_mean)
        assert ours.physical_area is None


@pytest.mark.filterwarnings("error")
def test_pixels_left_out_do_not_reach_the_means():
    picture = read_image(np.array([[1.5, 2.5, np.nan, np.inf, -np.inf, -7.0]]))
    regions = measure(picture, np.array([[1, 1, 0, 0, 0, 2]]))
    assert [region.mean for region in regions] == [(2.0,), (-7.0,)]


def table(unit):
    picture = read_image(np.array([[1000, 3000, 5], [7, 7, 40_000]], np.uint16))
    picture = replace(picture, pixel_size=(0.5, 0.25, unit))
    data = exported("regions", np.array([[1, 1, 0], [0, 0, 4]]), picture)
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def test_the_table_is_in_the_files_own_values_and_units():
    assert [",".join(row) for row in table("um")] == [
        "label,area,area_um2,x0,y0,x1,y1,centroid_x,centroid_y,mean_0",
        "1,2,0.25,0,0,2,1,0.5,0.0,2000.0",
        "4,1,0.125,2,1,3,2,2.0,1.0,40000.0",
    ]


def test_a_unit_from_the_file_cannot_begin_a_formula():
    header = table('=1+1;=2\t=3,"\n=4')[0]
    assert header[2] == "area_1_1_2_3_42"


def test_a_unit_beyond_ascii_reads_rightly_in_excel_and_pandas():
    picture = replace(read_image(np.zeros((1, 2))), pixel_size=(1, 1, "µm"))
    data = exported("regions", np.array([[1, 2]]), picture)
    assert data.startswith(codecs.BOM_UTF8)  # without which Excel takes the system's code page
    assert list(pandas.read_csv(io.BytesIO(data)).columns[:3]) == ["label", "area", "area_µm2"]
