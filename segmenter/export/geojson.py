"""Each segment as a valid polygon with holes: in degrees if it lies on a map, else in pixels."""

import logging
from itertools import groupby
from typing import Any

import numpy as np

from segmenter.export.formats.json import encode_json
from segmenter.export.kind import Files, Target
from segmenter.image.placement import Placement
from segmenter.labels.polygons import polygons_with_holes
from segmenter.result import Segmentation

log = logging.getLogger("segmenter")


def files(result: Segmentation, target: Target) -> Files:
    picture = result.small.picture
    if picture.placement and not picture.placement.is_on_earth:
        log.warning("%s names no place on earth, so its GeoJSON is in pixels", picture.name)
    classes, scores = result.classes_by_label(), result.confidence_by_label()
    features = (
        _feature(label, classes[label], scores[label], polygons)
        for corner, labels in result.parts()
        for label, polygons in _segments(labels, corner, picture.placement).items()
    )
    data = b'{"type":"FeatureCollection","features":[%b]}' % b",".join(features)
    yield f"geojson/{target.stem}.geojson", data


def _segments(
    labels: np.ndarray, corner: np.ndarray, placement: Placement | None
) -> dict[int, Any]:
    def closed(ring: np.ndarray) -> list[Any]:
        points = (ring + corner[::-1]).tolist()
        return [*points, points[0]]

    segments = {
        label: [[*map(closed, rings)] for _, rings in pieces]
        for label, pieces in groupby(polygons_with_holes(labels), lambda piece: piece[0])
    }
    if not (placement and placement.is_on_earth):
        return segments
    from segmenter.export.formats.degrees import in_degrees

    return dict(zip(segments, in_degrees(list(segments.values()), placement), strict=True))


def _feature(label: int, name: str, confidence: float, polygons: list[Any]) -> bytes:
    geometry = (
        {"type": "Polygon", "coordinates": polygons[0]}
        if len(polygons) == 1
        else {"type": "MultiPolygon", "coordinates": polygons}
    )
    properties = {
        "objectType": "annotation",
        "name": str(label),
        "label": label,
        "classification": {"name": name},
        "measurements": {"confidence": confidence},
    }
    return encode_json({"type": "Feature", "geometry": geometry, "properties": properties})
