"""Georeferenced rasters, written by GDAL, and measured against geodesics on the ellipsoid."""

import csv
import io
import json

import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from PIL import Image
from rasterio.control import GroundControlPoint
from rasterio.transform import Affine

from segmenter.labels.measures import measure
from segmenter.reading import read_image
from tests.export.handmade import SHAPES, exported

pytestmark = pytest.mark.filterwarnings("ignore:.*(geotransform|matmul)")

LABELS = SHAPES["rings"]
BANDS = np.random.default_rng(0).integers(20, 200, (4, *LABELS.shape), np.uint8)
LEFT = np.broadcast_to(np.arange(90) < 40, LABELS.shape)
UTM = {"crs": "EPSG:32633", "transform": Affine(10, 0, 5e5, 0, -10, 5e6)}
WORLD_FILE = "10\n0\n0\n-10\n500005\n4999995\n"
MAPS = {
    "UTM": UTM,
    "Mercator at 60 N": {"crs": "EPSG:3857", "transform": Affine(1, 0, 12e5, 0, -1, 84e5)},
    "degrees": {"crs": "EPSG:4326", "transform": Affine(1e-4, 0, 10, 0, -1e-4, 60)},
    "a continent": {"crs": "EPSG:4326", "transform": Affine(0.5, 0, -10, 0, -0.5, 70)},
    "feet": {"crs": "EPSG:2263", "transform": Affine(3, 0, 1e6, 0, -3, 2e5)},
    "turned, south up": {"crs": "EPSG:32633", "transform": Affine(8, -6, 5e5, 6, 8, 5e6)},
    "the date line": {"crs": "EPSG:32660", "transform": Affine(1e3, 0, 7e5, 0, -1e3, 5e6)},
    "no EPSG code": {
        "crs": "+proj=lcc +lat_1=30 +lat_2=60 +lon_0=17 +ellps=WGS84",
        "transform": Affine(30, 0, 2e5, 0, -30, 5e6),
    },
}


@pytest.fixture
def write(tmp_path):
    def write(bands=BANDS[:3], name="a.tif", mask=None, **options):
        count, height, width = bands.shape
        profile = {"width": width, "height": height, "count": count, "dtype": bands.dtype}
        with rasterio.open(tmp_path / name, "w", **profile, **options) as dataset:
            dataset.write(bands)
            if mask is not None:
                dataset.write_mask(mask)
        return tmp_path / name

    return write


def shapes_of(path):
    features = json.loads(exported("geojson", LABELS, path))["features"]
    return [shapely.geometry.shape(feature["geometry"]) for feature in features]


@pytest.mark.parametrize("name", MAPS)
def test_areas_are_of_the_ground_and_outlines_are_in_degrees(write, name):
    path, geod = write(**MAPS[name]), pyproj.Geod(ellps="WGS84")
    to_degrees = pyproj.Transformer.from_crs(MAPS[name]["crs"], 4326, always_xy=True).transform
    y, x = np.indices(LABELS.shape) + 0.5
    places = to_degrees(*MAPS[name]["transform"] * (x, y))
    for region, shape in zip(measure(read_image(path), LABELS), shapes_of(path), strict=True):
        assert shape.is_valid
        assert np.array_equal(shapely.contains_xy(shape, *places), region.label == LABELS)
        # The area is positive only where the rings wind as RFC 7946 asks.
        area = geod.geometry_area_perimeter(shape.segmentize(0.1))[0]
        assert region.physical_area == pytest.approx(area, rel=1e-3)
        centre = MAPS[name]["transform"] * tuple(np.add(region.centroid, 0.5))
        assert region.map_centroid == pytest.approx(centre)
        assert region.lon_lat == pytest.approx(to_degrees(*centre))


def test_the_corners_of_a_world_map_cover_no_ground(write):
    world = Affine(36_080_191 / 900, 0, -18_040_095, 0, -18_040_095 / 450, 9_020_048)
    path = write(np.zeros((1, 450, 900), np.uint8), crs="ESRI:54009", transform=world)
    [region] = measure(read_image(path), np.ones((450, 900), int))
    assert region.physical_area == pytest.approx(5.1e14, rel=0.02)


def test_the_table_has_map_coordinates(write):
    data = exported("regions", np.ones_like(LABELS), write(**UTM, geotiff_version="1.1"))
    [row] = csv.DictReader(io.StringIO(data.decode()))
    assert float(row["area_m2"]) == pytest.approx(900 * 700, rel=1e-3)
    assert (float(row["map_x"]), float(row["map_y"])) == (500_450, 4_999_650)
    assert float(row["longitude"]) == pytest.approx(15.0057, abs=1e-4)


def test_control_points_place_a_raster(write):
    corners = [(0, 0), (0, 90), (70, 0), (70, 90)]
    points = [GroundControlPoint(y, x, *UTM["transform"] * (x, y)) for y, x in corners]
    by_points, by_transform = write(name="b.tif", crs=UTM["crs"], gcps=points), write(**UTM)
    for ours, theirs in zip(shapes_of(by_points), shapes_of(by_transform), strict=True):
        assert ours.equals_exact(theirs, 1e-8)


@pytest.mark.parametrize(
    ("image", "world", "text"),
    [
        ("a.tif", "a.tfw", WORLD_FILE),
        ("a.TIF", "a.TFW", "\ufeff" + WORLD_FILE.replace("\n", "\r\n")),
        ("a.jpg", "a.jgw", WORLD_FILE.replace("\n", ",0\n\n")),
        ("kärt #1!.png", "kärt #1!.wld", WORLD_FILE),
    ],
    ids=["plain", "Windows", "decimal commas", "any name"],
)
def test_a_world_file_places_an_image(tmp_path, write, image, world, text):
    Image.new("RGB", (90, 70)).save(path := tmp_path / image)
    (tmp_path / world).write_bytes(text.encode())
    assert read_image(path).pixel_size == (10, 10, "map unit")
    assert shapes_of(path)[0].bounds[2] <= 90  # with no coordinate system, still in pixels
    path.with_suffix(".prj").write_text(pyproj.CRS(UTM["crs"]).to_wkt("WKT1_ESRI"))
    assert shapes_of(path)[0].equals_exact(shapes_of(write(name="b.tif", **UTM))[0], 1e-8)
    with rasterio.open(io.BytesIO(exported("tiff", LABELS, path))) as labels:
        assert (labels.crs.to_epsg(), labels.transform) == (32633, UTM["transform"])


@pytest.mark.parametrize(("name", "text"), [("a.pgw", "10\n0\n"), ("a.prj", "Zone 33")])
def test_a_useless_sidecar_is_named_and_the_image_still_read(tmp_path, caplog, name, text):
    Image.new("RGB", (9, 7)).save(tmp_path / "a.png")
    (tmp_path / "a.pgw").write_text(WORLD_FILE)
    (tmp_path / name).write_text(text)
    assert read_image(tmp_path / "a.png").pixel_size in (None, (10, 10, "map unit"))
    assert name in caplog.text


@pytest.mark.parametrize(("dtype", "opaque"), [(np.int16, 32767), (np.uint8, 200), (np.uint8, 0)])
def test_an_alpha_band_of_two_values_is_a_mask(write, dtype, opaque):
    bands = np.array([BANDS[0], LEFT * opaque], dtype)
    assert np.array_equal(read_image(write(bands, alpha="yes", **UTM)).valid, bands[1] > 0)


@pytest.mark.parametrize(("name", "options"), [("a.png", {}), ("a.jp2", {"reversible": True})])
def test_other_formats_as_gdal_places_them(write, name, options):
    assert read_image(write(name=name, **UTM, **options)).pixel_size[2] == "m"


@pytest.mark.parametrize("options", [{}, {"photometric": "RGB"}])
def test_near_infrared_is_a_band_however_it_is_tagged(write, options):
    bands = BANDS.copy()
    bands[3, LEFT] = 0  # water
    picture = read_image(write(bands, **UTM, **options))
    assert picture.valid is None and picture.alpha is None
    assert np.array_equal(picture.values, np.moveaxis(bands, 0, 2))
    assert np.array_equal(picture.display, picture.values[..., :3])


@pytest.mark.parametrize("how", ["alpha", "inner mask", "outer mask", "lerc", "lerc, no value"])
def test_what_gdal_leaves_out_is_left_out_and_has_no_data(write, how):
    if how == "alpha":
        path = write(np.concatenate([BANDS[:3], LEFT[None] * np.uint8(255)]), **UTM)
    elif "mask" in how:
        with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=how == "inner mask"):
            path = write(mask=LEFT.copy(), **UTM)
    else:
        heights = np.where(LEFT, BANDS[:1], np.nan).astype(np.float32)
        path = write(heights, compress="lerc", nodata=np.nan if how == "lerc" else None, **UTM)
    assert np.array_equal(read_image(path).valid, LEFT)
    with rasterio.open(io.BytesIO(exported("tiff", LEFT * 3, path))) as labels:
        assert np.array_equal(labels.dataset_mask() > 0, LEFT)
