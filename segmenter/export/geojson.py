"""Each segment as a valid polygon with holes: in degrees if it lies on a map, else in pixels."""

import logging
from itertools import groupby
from typing import Any

from segmenter.export.formats.json import encode_json
from segmenter.export.kind import Files, Target
from segmenter.labels.polygons import polygons_with_holes
from segmenter.result import Segmentation

log = logging.getLogger("segmenter")


def files(result: Segmentation, target: Target) -> Files:
    segments: dict[int, list[Any]] = {
        label: [[[*ring.tolist(), ring[0].tolist()] for ring in rings] for _, rings in pieces]
        for label, pieces in groupby(polygons_with_holes(result.labels), lambda piece: piece[0])
    }
    if (placement := result.picture.placement) and placement.is_on_earth:
        from segmenter.export.formats.degrees import in_degrees

        segments = dict(zip(segments, in_degrees(list(segments.values()), placement), strict=True))
    elif placement:
        log.warning("%s names no place on earth, so its GeoJSON is in pixels", result.picture.name)
    classes, scores = result.classes_by_label(), result.confidence_by_label()
    features = (_feature(n, classes[n], scores[n], polygons) for n, polygons in segments.items())
    data = b'{"type":"FeatureCollection","features":[%b]}' % b",".join(features)
    yield f"geojson/{target.stem}.geojson", data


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
