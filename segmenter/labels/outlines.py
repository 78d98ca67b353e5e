"""Outlines for the formats in which a polygon is one ring, exact or with few corners."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import shapely

from segmenter.labels.polygons import polygons_with_holes, polygons_with_slits
from segmenter.labels.threads import threaded

_SPECK = 4  # errors: a piece or hole with less area than a square of this side is left out
_LARGEST_SPECK = 0.05  # of the largest piece


def outlines(labels: np.ndarray, exact: bool) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each label, with one ring of (x, y) for each of its pieces."""
    if exact:
        for label, rings in groupby(polygons_with_slits(labels), itemgetter(0)):
            yield label, [ring for _, ring in rings]
    else:
        for label, pieces in groupby(polygons_with_holes(labels, inside=True), itemgetter(0)):
            yield label, _simplified([rings for _, rings in pieces])


def allowed_error(area: float) -> float:
    """In pixels: a hundredth of the thing's size, or one pixel if the thing can spare that."""
    return max(area**0.5 / 100, min(area**0.5 / 25, 1))


def _simplified(pieces: list[list[np.ndarray]]) -> list[np.ndarray]:
    areas = [[_area(ring) for ring in rings] for rings in pieces]
    filled = [outer - sum(holes) for outer, *holes in areas]
    error = allowed_error(sum(filled))
    least = min((_SPECK * error) ** 2, _LARGEST_SPECK * max(filled))
    return [
        threaded([_few_corners(r, error) for r, a in zip(rings, own, strict=True) if a >= least])
        for rings, own in zip(pieces, areas, strict=True)
        if own[0] >= least
    ]


def _area(ring: np.ndarray) -> float:
    return shapely.area(shapely.polygons(ring))


def _few_corners(ring: np.ndarray, error: float) -> np.ndarray:
    # As a line, since a ring's first corner would be dropped afterwards, adding to the error.
    line = shapely.linestrings(np.vstack([ring, ring[0]]))
    corners = shapely.get_coordinates(shapely.simplify(line, error, preserve_topology=False))[:-1]
    return corners if len(corners) > 3 else shapely.get_coordinates(line.simplify(error / 2))[:-1]
