"""Polygons from pixels to longitude and latitude, by the rules of RFC 7946."""

from typing import Any

import numpy as np
import rasterio
from rasterio.warp import transform_geom

from segmenter.errors import SegmenterError
from segmenter.image.placement import Placement

Polygons = list[list[Any]]
"""Each is its outer ring and then its holes, as closed lists of points."""

_LONGEST_SIDE = 32  # pixels: a line that is straight on the map is a curve in degrees
_DECIMALS = 10  # a hundredth of a millimetre


def in_degrees(segments: list[Polygons], placement: Placement) -> list[Polygons]:
    shapes = [
        {
            "type": "MultiPolygon",
            "coordinates": [[_on_map(ring, placement) for ring in rings] for rings in polygons],
        }
        for polygons in segments
    ]
    try:
        with rasterio.Env():  # GDAL also cuts what crosses the date line
            shapes = transform_geom(placement.crs, "EPSG:4326", shapes, precision=_DECIMALS)
    except Exception as error:  # rasterio keeps the classes of GDAL's errors private
        raise SegmenterError(
            "part of it lies off the globe, and has no longitude; leave that out with a mask"
        ) from error
    return [
        [
            _within_range(rings)
            for rings in ([s["coordinates"]] if s["type"] == "Polygon" else s["coordinates"])
        ]
        for s in shapes
    ]


def _on_map(ring: list[Any], placement: Placement) -> list[Any]:
    corners = np.array(ring, float)
    walked = np.abs(np.diff(corners, axis=0, prepend=corners[:1])).sum(1).cumsum()
    stops = np.union1d(walked, np.arange(0, walked[-1], _LONGEST_SIDE))
    return placement.to_map(*(np.interp(stops, walked, axis) for axis in corners.T)).T.tolist()


def _within_range(rings: list[Any]) -> list[Any]:
    """A global grid may count its longitudes up to 360, and overhang the poles by half a pixel."""
    turn = 360 * (min(x for x, _ in rings[0]) >= 180)
    moved = [[(x - turn, min(max(y, -90), 90)) for x, y in ring] for ring in rings]
    return [_wound(ring, is_hole=index > 0) for index, ring in enumerate(moved)]


def _wound(ring: list[Any], is_hole: bool) -> list[Any]:
    """Outer rings run anticlockwise, and holes clockwise."""
    x, y = (np.array(ring) - ring[0]).T
    return ring if (x[:-1] @ y[1:] < y[:-1] @ x[1:]) == is_hole else ring[::-1]
