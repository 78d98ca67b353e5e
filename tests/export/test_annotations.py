import base64
import json

import numpy as np
import pytest
import shapely
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from pycocotools import mask as rle
from pycocotools.coco import COCO
from skimage.measure import label as connected_pieces

from segmenter.export import KINDS, Target
from tests.export.handmade import SHAPES, decoded, exported, numbers_in, result_of, tangles

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def coco_of(parts, category="object"):
    coco = COCO()
    coco.dataset = json.loads(
        b"".join(KINDS["coco"].combine([(category, p) for p in parts], [category]))
    )
    coco.createIndex()
    return coco


def check_coco(labels):
    coco = coco_of([exported("coco", labels)])
    assert [annotation["label"] for annotation in coco.anns.values()] == numbers_in(labels)
    for annotation in coco.anns.values():
        mask = labels == annotation["label"]
        assert np.array_equal(coco.annToMask(annotation), mask)
        theirs = rle.encode(np.asfortranarray(mask))
        assert annotation["segmentation"]["counts"] == theirs["counts"].decode()
        assert annotation["bbox"] == rle.toBbox(theirs).tolist()
        assert annotation["area"] == mask.sum()


def inside(geometry, shape):
    """The pixels whose centres lie in `geometry`."""
    y, x = np.indices(shape) + 0.5
    return shapely.contains_xy(geometry, x, y)


def check_geojson(labels):
    features = json.loads(exported("geojson", labels))["features"]
    assert [feature["properties"]["label"] for feature in features] == numbers_in(labels)
    for feature in features:
        geometry = shapely.from_geojson(json.dumps(feature))
        mask = labels == feature["properties"]["label"]
        assert geometry.is_valid, shapely.is_valid_reason(geometry)
        assert geometry.area == mask.sum()
        assert np.array_equal(inside(geometry, labels.shape), mask)
        for polygon in shapely.get_parts(geometry):  # the winding that RFC 7946 asks for
            assert polygon.exterior.is_ccw
            assert not any(hole.is_ccw for hole in polygon.interiors)


def yolo_polygons(labels):
    rows = [line.split() for line in exported("yolo", labels).decode().splitlines()]
    assert all(row[0] == "0" for row in rows)
    polygons = [np.array(row[1:], np.float32).reshape(-1, 2) for row in rows]
    assert all(points.min() >= 0 and points.max() <= 1 for points in polygons)
    return [points * labels.shape[::-1] for points in polygons]


def labelme_polygons(labels):
    shapes = json.loads(exported("labelme", labels))["shapes"]
    for shape in shapes:
        x, y = shape["points"][0]
        assert shape["group_id"] == labels[int(y), int(x)]
    return [np.array(shape["points"]) for shape in shapes]


def drawn_as_labelme_does(points, shape):
    canvas = Image.new("L", shape[::-1])
    ImageDraw.Draw(canvas).polygon([tuple(point) for point in points.tolist()], fill=1, outline=1)
    return np.asarray(canvas)


def drawn_as_ultralytics_does(points, shape):
    cv2 = pytest.importorskip("cv2")
    return cv2.fillPoly(np.zeros(shape, np.uint8), [points.astype(np.int32)], 1)


def drawn_by_pycocotools(points, shape):
    return rle.decode(rle.frPyObjects([points.ravel().tolist()], *shape))[..., 0]


def drawn_by_shapely(points, shape):
    assert shapely.Polygon(points).is_valid
    return inside(shapely.Polygon(points), shape)


def check_polygons(labels, polygons, draw):
    """Each connected piece has one polygon, which covers just that piece."""
    pieces = connected_pieces(labels, connectivity=1)
    found = [pieces[int(points[0, 1]), int(points[0, 0])] for points in polygons]
    assert sorted(found) == numbers_in(pieces)
    for piece, points in zip(found, polygons, strict=True):
        assert np.array_equal(draw(points, labels.shape), pieces == piece)


def test_pycocotools_gives_back_the_exact_masks(labels):
    check_coco(labels)


def test_geojson_is_valid_and_exact(labels):
    check_geojson(labels)


@pytest.mark.parametrize("polygons", [yolo_polygons, labelme_polygons])
@pytest.mark.parametrize(
    "draw",
    [drawn_as_labelme_does, drawn_as_ultralytics_does, drawn_by_pycocotools, drawn_by_shapely],
)
def test_redrawn_polygons_are_their_segments(labels, polygons, draw):
    check_polygons(labels, polygons(labels), draw)


@settings(max_examples=100)
@given(tangles)
def test_annotations_of_tangles_are_exact(labels):
    check_coco(labels)
    check_geojson(labels)
    check_polygons(labels, yolo_polygons(labels), drawn_by_shapely)
    check_polygons(labels, labelme_polygons(labels), drawn_as_labelme_does)


def test_coco_joins_images_with_and_without_segments():
    coco = coco_of(
        [
            exported("coco", SHAPES["nothing"], target=Target("a", source_name="a.JPG")),
            exported("coco", SHAPES["rings"], target=Target("trip/b", source_name="trip/b.heic")),
            exported("coco", SHAPES["one row"], target=Target("trip/c")),
        ]
    )
    found = [(image["file_name"], len(coco.imgToAnns[key])) for key, image in coco.imgs.items()]
    assert found == [("a.JPG", 0), ("trip/b.heic", 4), ("trip/c.png", 3)]
    assert list(coco.anns) == [1, 2, 3, 4, 5, 6, 7]
    assert coco_of([]).imgs == {}


def test_the_category_stays_text():
    name = 'naïve: "cell" #1\n%b'
    labels, target = SHAPES["one pixel"], Target("a", name)
    assert coco_of([], name).cats[1]["name"] == name
    assert json.loads(exported("labelme", labels, target=target))["shapes"][0]["label"] == name
    [feature] = json.loads(exported("geojson", labels, target=target))["features"]
    assert feature["properties"]["classification"] == {"name": name}


@given(st.lists(st.text(st.characters(), min_size=1), min_size=1))
@example(["\x7f", "a\x85b\u2028", "\ufffe", "\udcff", 'no: "#1"\n\\', "細胞", "\U0001f408"])
def test_any_class_names_parse_as_yaml(names):
    parsed = yaml.safe_load(b"".join(KINDS["yolo"].combine([], names)))
    assert parsed["names"] == dict(enumerate(names))


@pytest.mark.parametrize("absolute", [False, True])
def test_labelme_finds_the_source_from_its_own_folder(tmp_path, absolute):
    source = tmp_path / "photos/trip/a.JPG"
    path = source.as_posix() if absolute else "../photos/trip/a.JPG"
    target = Target("trip/a", source_name="trip/a.JPG", source_path=path)
    source.parent.mkdir(parents=True)
    Image.new("RGB", (90, 70)).save(source, "JPEG")
    document = json.loads(exported("labelme", SHAPES["rings"], source, target))
    assert (tmp_path / "out/labelme/trip" / document["imagePath"]).resolve() == source.resolve()
    assert document["imageData"] is None


@pytest.mark.parametrize("path", [None, "../a.heic"])
def test_labelme_holds_the_picture_that_it_could_not_open(path):
    labels = SHAPES["rings"]
    document = json.loads(exported("labelme", labels, target=Target("a", source_path=path)))
    picture = decoded(base64.b64decode(document["imageData"]))
    assert np.array_equal(picture, result_of(labels).picture.pixels)
    assert (document["imageHeight"], document["imageWidth"]) == labels.shape


def turned(by, kind):
    exif = Image.Exif()
    exif[274] = 6
    xmp = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
    return {"format": kind, **({"exif": exif} if by == "exif" else {"xmp": xmp})}


@pytest.mark.parametrize(
    ("options", "linked"),
    [
        (turned("exif", "JPEG"), True),
        (turned("xmp", "JPEG"), False),
        (turned("exif", "PNG"), False),
        (turned("exif", "AVIF"), False),
    ],
)
def test_labelme_links_only_a_file_that_it_will_turn_as_we_do(tmp_path, options, linked):
    Image.new("RGB", (70, 90)).save(tmp_path / "a.jpg", **options)
    target = Target("a", source_path="../a.jpg")
    document = json.loads(exported("labelme", SHAPES["rings"], tmp_path / "a.jpg", target))
    assert (document["imageHeight"], document["imageWidth"]) == (70, 90)
    assert linked == (document["imageData"] is None)
    assert linked or decoded(base64.b64decode(document["imageData"])).shape[:2] == (70, 90)
