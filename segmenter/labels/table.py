"""Measures of segments as named columns, by rising label. docs/counting.md defines them."""

import re
from dataclasses import replace

import numpy as np

from segmenter.image import Picture
from segmenter.image.stack import Stack
from segmenter.labels import shapes
from segmenter.labels.measures import (
    Intensities,
    ball_diameters,
    boxes,
    centroids,
    diameters,
    intensities,
    places,
)
from segmenter.labels.runs import Runs
from segmenter.labels.tally import Tally, at_edge

Columns = dict[str, np.ndarray]

_POWERS = {"area": "2", "volume": "3"}


def measures(tally: Tally, picture: Picture) -> Columns:
    """Of the picture, only its scale and place count."""
    area, perimeter, spread = tally.area, tally.perimeter, tally.spread.T
    columns = {"label": tally.label} | _sizes(area, perimeter, shapes.axes(spread))
    if picture.pixel_size:
        axes = shapes.axes(spread, *picture.pixel_size[:2])
        physical = _sizes(tally.physical_area, tally.physical_perimeter, axes)
        columns |= {with_unit(name, picture): values for name, values in physical.items()}
    columns |= {
        "area": area.astype(np.int64),
        "orientation": shapes.orientations(spread),
        "circularity": 4 * np.pi * area / np.where(perimeter, perimeter, np.nan) ** 2,
        "solidity": area / tally.convex_area,
        "touches_edge": tally.touches_edge,
    }
    columns |= zip(("x0", "y0", "x1", "y1"), tally.box.T, strict=True)
    columns |= zip(("centroid_x", "centroid_y"), tally.centroid.T, strict=True)
    names = "map_x", "map_y", "longitude", "latitude"
    columns |= zip(
        names, (axis for pair in places(picture, tally.centroid) for axis in pair.T), strict=False
    )
    return columns | _by_channel(tally)


def volume_measures(stack: Stack, labels: np.ndarray) -> Columns:
    picture, (_, height, width) = stack.picture, stack.shape
    runs = Runs.of(labels.reshape(picture.shape))
    voxels = runs.totals(runs.lengths)
    columns = {
        "label": runs.numbers,
        "volume": voxels.astype(np.int64),
        "diameter": ball_diameters(voxels),
    }
    if picture.pixel_size and stack.spacing:
        volume = voxels * (picture.pixel_size[0] * picture.pixel_size[1] * stack.spacing)
        columns[with_unit("volume", picture)] = volume
        columns[with_unit("diameter", picture)] = ball_diameters(volume)
    columns["touches_edge"] = np.isin(runs.numbers, at_edge(stack.valid, labels))
    # Seen from above, and from the front.
    depths, within = np.divmod(runs.starts, height * width)
    above = replace(runs, starts=within)
    front = replace(runs, starts=depths * width + within % width)
    (x0, y0, x1, y1), (_, z0, _, z1) = boxes(above).T, boxes(front).T
    (x, y), (_, z) = centroids(above).T, centroids(front).T
    columns |= {"x0": x0, "y0": y0, "z0": z0, "x1": x1, "y1": y1, "z1": z1}
    columns |= {"centroid_x": x, "centroid_y": y, "centroid_z": z}
    columns |= _by_channel(intensities(runs, picture.pixels))
    return {name: column[runs.numbers > 0] for name, column in columns.items()}


def with_unit(name: str, picture: Picture) -> str:
    """The unit is text from the file. As part of one word, it cannot be a formula."""
    assert picture.pixel_size
    return re.sub(r"[\W_]+", "_", f"{name}_{picture.pixel_size[2]}{_POWERS.get(name, '')}")


def _sizes(area: np.ndarray, perimeter: np.ndarray, axes: np.ndarray) -> Columns:
    return {
        "area": area,
        "diameter": diameters(area),
        "perimeter": perimeter,
        "major_axis": axes[0],
        "minor_axis": axes[1],
    }


def _by_channel(values: Intensities | Tally) -> Columns:
    return {
        f"{name}_{channel}": getattr(values, name)[:, channel]
        for channel in range(values.mean.shape[1])
        for name in Intensities._fields
    }
