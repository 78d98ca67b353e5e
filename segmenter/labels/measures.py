"""Size, place and mean value of each segment."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from segmenter.image import Picture
from segmenter.labels.runs import Runs

_BAND_PIXELS = 1 << 18  # how many pixels are held as float64 at a time


@dataclass(frozen=True)
class Region:
    label: int
    area: int
    """In pixels."""
    box: tuple[int, int, int, int]
    """x0, y0, x1, y1, such that `labels[y0:y1, x0:x1]` just holds the segment."""
    centroid: tuple[float, float]
    """The mean column and the mean row: x, y."""
    mean: tuple[float, ...]
    """Each channel's mean, in the source's own values."""
    physical_area: float | None = None
    """In the square of the unit of `Picture.pixel_size`, where the source gives one."""
    map_centroid: tuple[float, float] | None = None
    """x, y in a georeferenced source's own coordinate system."""
    lon_lat: tuple[float, float] | None = None
    """The same place in WGS 84, where the source names its coordinate system."""


def measure(picture: Picture, labels: np.ndarray) -> list[Region]:
    """One region for each label but 0, by rising label."""
    runs = Runs.of(labels)
    rows, columns = np.divmod(runs.starts, labels.shape[1])
    areas = runs.totals(runs.lengths).astype(np.int64)
    middles = columns + (runs.lengths - 1) / 2, rows
    centroids = np.column_stack([runs.totals(at * runs.lengths) / areas for at in middles])
    table: tuple[Iterable[Any], ...] = (
        runs.numbers.tolist(),
        areas.tolist(),
        *(map(tuple, part.tolist()) for part in (boxes(runs), centroids)),
        map(tuple, means(runs, picture.pixels).tolist()),
        _physical_areas(picture, runs),
        *_places(picture, centroids),
    )
    return [Region(*row) for row in zip(*table, strict=False) if row[0]]


def _physical_areas(picture: Picture, runs: Runs) -> Iterable[float | None]:
    if not picture.pixel_size:
        return repeat(None)
    if picture.placement:
        rows, columns = np.divmod(runs.starts, runs.shape[1])
        return runs.totals(
            picture.placement.areas(runs.shape, rows, columns, runs.lengths)
        ).tolist()
    return (runs.totals(runs.lengths) * (picture.pixel_size[0] * picture.pixel_size[1])).tolist()


def _places(picture: Picture, centroids: np.ndarray) -> tuple[Iterable[Any], Iterable[Any]]:
    """Each centroid on the map, and in degrees."""
    if not (placement := picture.placement):
        return repeat(None), repeat(None)
    x, y = centroids.T + 0.5
    on_map = map(tuple, placement.to_map(x, y).T.tolist())
    if not placement.is_on_earth:
        return on_map, repeat(None)
    return on_map, map(tuple, placement.to_degrees(x, y).T.tolist())


def boxes(runs: Runs) -> np.ndarray:
    """(labels, 4): x0, y0, x1, y1, the last two just outside."""
    rows, columns = np.divmod(runs.starts, runs.shape[1])
    found = np.repeat([[runs.shape[1]], [runs.shape[0]], [0], [0]], len(runs.numbers), axis=1)
    np.minimum.at(found[0], runs.segments, columns)
    np.minimum.at(found[1], runs.segments, rows)
    np.maximum.at(found[2], runs.segments, columns + runs.lengths)
    np.maximum.at(found[3], runs.segments, rows + 1)
    return found.T


def means(runs: Runs, pixels: np.ndarray) -> np.ndarray:
    """(labels, C): the mean of (H, W, C) `pixels` under each label."""
    height, width, channels = pixels.shape
    step = max(1, _BAND_PIXELS // width)
    sums = np.empty((channels, len(runs.starts)))
    with np.errstate(invalid="ignore", over="ignore"):  # pixels left out may hold anything
        for top in range(0, height, step):
            first, last = np.searchsorted(runs.starts, [top * width, (top + step) * width])
            for channel in range(channels):
                band = pixels[top : top + step, :, channel].astype(np.float64).ravel()
                sums[channel, first:last] = np.add.reduceat(
                    band, runs.starts[first:last] - top * width
                )
    return np.column_stack([runs.totals(row) for row in sums]) / runs.totals(runs.lengths)[:, None]
