"""Measures of segments as named columns, by rising label."""

import re

import numpy as np

from segmenter.image import Picture
from segmenter.labels import shapes
from segmenter.labels.measures import (
    boxes,
    centroids,
    diameters,
    intensities,
    physical_areas,
    places,
)
from segmenter.labels.runs import Runs

Columns = dict[str, np.ndarray]


def measures(picture: Picture, labels: np.ndarray) -> Columns:
    """docs/counting.md defines them."""
    runs = Runs.of(labels)
    area, box, middles = runs.totals(runs.lengths), boxes(runs), centroids(runs)
    spread, perimeter = shapes.spreads(runs, middles), shapes.perimeters(labels, runs)
    columns = {"label": runs.numbers} | _sizes(area, perimeter, shapes.axes(spread))
    if picture.pixel_size:
        width, height, _ = picture.pixel_size
        around = (
            perimeter * width if width == height else shapes.perimeters(labels, runs, width, height)
        )
        physical = _sizes(physical_areas(picture, runs), around, shapes.axes(spread, width, height))
        columns |= {with_unit(name, picture): values for name, values in physical.items()}
    columns |= {
        "area": area.astype(np.int64),
        "orientation": shapes.orientations(spread),
        "circularity": 4 * np.pi * area / np.where(perimeter, perimeter, np.nan) ** 2,
        "solidity": area / shapes.convex_areas(runs),
        "touches_edge": np.isin(runs.numbers, at_edge(picture, labels)),
    }
    columns |= zip(("x0", "y0", "x1", "y1"), box.T, strict=True)
    columns |= zip(("centroid_x", "centroid_y"), middles.T, strict=True)
    names = "map_x", "map_y", "longitude", "latitude"
    columns |= zip(
        names, (axis for pair in places(picture, middles) for axis in pair.T), strict=False
    )
    values = intensities(runs, picture.pixels)
    for channel in range(picture.pixels.shape[2]):
        columns |= {
            f"{name}_{channel}": each[:, channel] for name, each in values._asdict().items()
        }
    return {name: column[runs.numbers > 0] for name, column in columns.items()}


def with_unit(name: str, picture: Picture) -> str:
    """The unit is text from the file. As part of one word, it cannot be a formula."""
    assert picture.pixel_size
    return re.sub(r"[\W_]+", "_", f"{name}_{picture.pixel_size[2]}{'2' * (name == 'area')}")


def at_edge(picture: Picture, labels: np.ndarray) -> np.ndarray:
    """The labels that touch the image's edge or pixels that are left out, and so may be cut off."""
    rims = [labels[0], labels[-1], labels[:, 0], labels[:, -1]]
    if picture.valid is not None:
        for valid, own in ((picture.valid, labels), (picture.valid.T, labels.T)):
            changes = valid[1:] != valid[:-1]
            rims += own[1:][changes], own[:-1][changes]
    return np.unique(np.concatenate(rims))


def _sizes(area: np.ndarray, perimeter: np.ndarray, axes: np.ndarray) -> Columns:
    return {
        "area": area,
        "diameter": diameters(area),
        "perimeter": perimeter,
        "major_axis": axes[0],
        "minor_axis": axes[1],
    }
