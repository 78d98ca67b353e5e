"""Each segment as a valid polygon with holes, in pixel coordinates, as QuPath reads them."""

from itertools import groupby

from segmenter.export.formats.json import encode_json
from segmenter.export.formats.polygons import polygons_with_holes
from segmenter.export.kind import Files, Target
from segmenter.result import Segmentation


def files(result: Segmentation, target: Target) -> Files:
    features = []
    for label, pieces in groupby(polygons_with_holes(result.labels), key=lambda piece: piece[0]):
        polygons = [[[*ring.tolist(), ring[0].tolist()] for ring in rings] for _, rings in pieces]
        geometry = (
            {"type": "Polygon", "coordinates": polygons[0]}
            if len(polygons) == 1
            else {"type": "MultiPolygon", "coordinates": polygons}
        )
        properties = {
            "objectType": "annotation",
            "name": str(label),
            "label": label,
            "classification": {"name": target.category},
        }
        features.append(
            encode_json({"type": "Feature", "geometry": geometry, "properties": properties})
        )
    data = b'{"type":"FeatureCollection","features":[%b]}' % b",".join(features)
    yield f"geojson/{target.stem}.geojson", data
