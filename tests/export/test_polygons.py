"""YOLO's and LabelMe's polygons, drawn as their readers draw them."""

import json

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from pycocotools import mask as rle
from scipy import ndimage
from skimage.measure import label as connected_pieces

from segmenter.export import Target
from segmenter.labels.outlines import allowed_error
from segmenter.labels.scores import mask_iou
from tests.export.handmade import exported, numbers_in, tangles

cv2 = pytest.importorskip("cv2")

EXACT = Target("a", exact_polygons=True)


def yolo_polygons(labels, target=None):
    rows = [line.split() for line in exported("yolo", labels, target=target).decode().splitlines()]
    assert all(row[0] == "0" and len(row) >= 7 for row in rows)
    polygons = [np.array(row[1:], np.float32).reshape(-1, 2) for row in rows]
    assert all(points.min() >= 0 and points.max() <= 1 for points in polygons)
    return [points * labels.shape[::-1] for points in polygons]


def labelme_polygons(labels, target=None):
    shapes = json.loads(exported("labelme", labels, target=target))["shapes"]
    for shape in shapes:
        x, y = shape["points"][0]
        assert shape["group_id"] == labels[int(y), int(x)]
    return [np.array(shape["points"]) for shape in shapes]


def drawn_as_labelme_does(points, shape):
    canvas = Image.new("L", shape[::-1])
    ImageDraw.Draw(canvas).polygon([tuple(point) for point in points.tolist()], fill=1, outline=1)
    return np.asarray(canvas) > 0


def drawn_as_ultralytics_does(points, shape):
    return cv2.fillPoly(np.zeros(shape, np.uint8), [points.astype(np.int32)], 1) > 0


def drawn_as_supervision_does(points, shape):
    return drawn_as_ultralytics_does(points.round(), shape)


def drawn_by_pycocotools(points, shape):
    return rle.decode(rle.frPyObjects([points.ravel().tolist()], *shape))[..., 0]


def drawn_by_shapely(points, shape):
    assert shapely.Polygon(points).is_valid
    y, x = np.indices(shape) + 0.5
    return shapely.contains_xy(shapely.Polygon(points), x, y)


def check_exact_labelme(labels, draw):
    """Each connected piece has one polygon, which covers just that piece."""
    pieces, polygons = connected_pieces(labels, connectivity=1), labelme_polygons(labels, EXACT)
    found = [pieces[int(points[0, 1]), int(points[0, 0])] for points in polygons]
    assert sorted(found) == numbers_in(pieces)
    for piece, points in zip(found, polygons, strict=True):
        assert np.array_equal(draw(points, labels.shape), pieces == piece)


def check_exact_yolo(labels, draw):
    """Each segment has one polygon, which covers it, and nothing else but threads."""
    for label, points in zip(numbers_in(labels), yolo_polygons(labels, EXACT), strict=True):
        mask, drawn = labels == label, draw(points, labels.shape)
        ring = [points.astype(np.int32)]
        thread = cv2.polylines(np.zeros(labels.shape, np.uint8), ring, True, 1) > 0
        is_whole = ndimage.label(mask)[1] == 1
        assert np.array_equal(drawn, mask if is_whole else mask | thread)


@pytest.mark.parametrize("draw", [drawn_as_labelme_does, drawn_by_pycocotools, drawn_by_shapely])
def test_exact_labelme_polygons_are_their_pieces(labels, draw):
    check_exact_labelme(labels, draw)


@pytest.mark.parametrize("draw", [drawn_as_ultralytics_does, drawn_as_supervision_does])
def test_exact_yolo_polygons_are_their_segments(labels, draw):
    check_exact_yolo(labels, draw)


@settings(max_examples=100)
@given(tangles)
def test_tangles(labels):
    check_exact_labelme(labels, drawn_as_labelme_does)
    check_exact_yolo(labels, drawn_as_supervision_does)
    assert len(yolo_polygons(labels)) == len(numbers_in(labels))


def blob(side, seed):
    noise = np.random.default_rng(seed).normal(size=(4, 4))
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    shape = np.hypot(y, x) < 0.65 + 0.1 * ndimage.zoom(noise, side / 4).clip(-2, 2)
    pieces, _ = ndimage.label(ndimage.binary_fill_holes(shape))
    return (pieces == pieces[side // 2, side // 2]).astype(int)


@given(st.sampled_from([12, 24, 60, 200, 800]), st.integers(0, 1000))
def test_a_simplified_outline_has_few_corners_the_right_size_and_the_stated_error(side, seed):
    labels = blob(side, seed)
    [simple], [exact] = labelme_polygons(labels), labelme_polygons(labels, EXACT)
    gaps = shapely.distance(shapely.points(exact), shapely.LinearRing(simple))
    assert gaps.max() <= allowed_error(labels.sum()) <= max(1, labels.sum() ** 0.5 / 100)
    [points] = yolo_polygons(labels)
    assert len(points) == len(simple) < 90
    for draw in (drawn_as_ultralytics_does, drawn_as_supervision_does):
        assert draw(points, labels.shape).sum() == pytest.approx(labels.sum(), rel=0.05)


def test_an_object_in_pieces_is_one_yolo_line_with_its_holes_and_without_specks():
    y, x = np.ogrid[:300, :500]
    ring, disc = np.hypot(y - 150, x - 130), np.hypot(y - 160, x - 380)
    mask = ((ring < 100) & (ring > 40)) | (disc < 70)
    labels = mask.astype(int)
    labels[5::40, 5::40] ^= 1
    [points] = yolo_polygons(labels)
    assert len(points) < 90
    assert mask_iou(drawn_as_supervision_does(points, mask.shape), mask) > 0.97
    assert len(labelme_polygons(labels)) == 2


def test_thousands_of_pieces_in_a_row_are_one_line():
    labels = (np.arange(9000)[None] % 3 == 0).astype(int)
    assert len(yolo_polygons(labels)) == 1
