import base64
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

from segmenter import SegmenterError
from segmenter.export import KINDS, Target
from tests.export.handmade import SHAPES, decoded, exported, numbers_in, result_of, tangles

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def coco_of(parts, category="object"):
    coco = COCO()
    coco.dataset = json.loads(
        b"".join(KINDS["coco"].combine("coco.json", [(category, p) for p in parts], [category]))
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


def test_pycocotools_gives_back_the_exact_masks(labels):
    check_coco(labels)


def test_geojson_is_valid_and_exact(labels):
    check_geojson(labels)


@settings(max_examples=100)
@given(tangles)
def test_annotations_of_tangles_are_exact(labels):
    check_coco(labels)
    check_geojson(labels)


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
    parsed = yaml.safe_load(b"".join(KINDS["yolo"].combine("yolo/data.yaml", [], names)))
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


def test_each_segments_confidence_is_exported():
    result = replace(result_of(SHAPES["one row"]), confidence=np.array([0.25, 0.91234, 0.5]))
    [coco], [labelme], [geojson] = (
        [data for _, data in KINDS[kind].files(result, Target("a"))]
        for kind in ("coco", "labelme", "geojson")
    )
    expected = [0.25, 0.912, 0.5]
    assert [one["score"] for one in coco_of([coco]).anns.values()] == expected
    assert [one["score"] for one in json.loads(labelme)["shapes"]] == expected
    features = json.loads(geojson)["features"]
    assert [one["properties"]["measurements"]["confidence"] for one in features] == expected


def test_voc_numbers_classes_by_the_folder_and_objects_by_label():
    labels = np.array([[0, 1, 2, 3]])
    result, classes = result_of(labels).named(["dog", "cat", "dog"]), ["cat", "ox", "dog"]
    files = dict(KINDS["voc"].files(result, Target("trip/a", classes=classes)))
    assert decoded(files["voc/SegmentationClass/trip/a.png"]).tolist() == [[0, 3, 1, 3]]
    objects = Image.open(io.BytesIO(files["voc/SegmentationObject/trip/a.png"]))
    assert np.array_equal(objects, labels)
    assert objects.getpalette()[:9] == [0, 0, 0, 128, 0, 0, 0, 128, 0]
    assert (
        b"".join(KINDS["voc"].combine("voc/class_names.txt", [], ["猫", "a\nb"])).decode()
        == "background\n猫\na b\n"
    )


def test_voc_refuses_a_number_that_it_would_read_as_void():
    with pytest.raises(SegmenterError, match="up to 254 objects, not 300"):
        exported("voc", SHAPES["300 labels"])
