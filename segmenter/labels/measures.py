"""Size, place and values of each segment."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from segmenter.image import Picture
from segmenter.jit import kernel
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


class Intensities(NamedTuple):
    """Each (labels, C), and label 0 is not measured: its mean is 0."""

    mean: np.ndarray
    std: np.ndarray
    min: np.ndarray
    max: np.ndarray
    sum: np.ndarray


def measure(picture: Picture, labels: np.ndarray) -> list[Region]:
    """One region for each label but 0, by rising label."""
    runs = Runs.of(labels)
    middles = centroids(runs)
    means = intensities(runs, picture.pixels).mean
    table: tuple[Iterable[Any], ...] = (
        runs.numbers.tolist(),
        runs.totals(runs.lengths).astype(np.int64).tolist(),
        *(map(tuple, part.tolist()) for part in (boxes(runs), middles, means)),
        physical_areas(picture, runs).tolist() if picture.pixel_size else repeat(None),
        *(map(tuple, pair.tolist()) for pair in places(picture, middles)),
    )
    return [Region(*row) for row in zip(*table, strict=False) if row[0]]


def centroids(runs: Runs) -> np.ndarray:
    """(labels, 2): x, y."""
    rows, columns = np.divmod(runs.starts, runs.shape[1])
    middles, areas = (columns + (runs.lengths - 1) / 2, rows), runs.totals(runs.lengths)
    return np.column_stack([runs.totals(at * runs.lengths) / areas for at in middles])


def diameters(areas: np.ndarray) -> np.ndarray:
    """Of discs with these areas."""
    return 2 * np.sqrt(areas / np.pi)


def ball_diameters(volumes: np.ndarray) -> np.ndarray:
    return np.cbrt(6 / np.pi * volumes)


def physical_areas(picture: Picture, runs: Runs) -> np.ndarray:
    assert picture.pixel_size
    if picture.placement:
        rows, columns = np.divmod(runs.starts, runs.shape[1])
        return runs.totals(picture.placement.areas(runs.shape, rows, columns, runs.lengths))
    return runs.totals(runs.lengths) * (picture.pixel_size[0] * picture.pixel_size[1])


def places(picture: Picture, centroids: np.ndarray) -> Iterator[np.ndarray]:
    """The centroids on the map and then in degrees, as far as the picture tells."""
    if placement := picture.placement:
        x, y = centroids.T + 0.5
        yield placement.to_map(x, y).T
        if placement.is_on_earth:
            yield placement.to_degrees(x, y).T


def boxes(runs: Runs) -> np.ndarray:
    """(labels, 4): x0, y0, x1, y1, the last two just outside."""
    rows, columns = np.divmod(runs.starts, runs.shape[1])
    found = np.repeat([[runs.shape[1]], [runs.shape[0]], [0], [0]], len(runs.numbers), axis=1)
    np.minimum.at(found[0], runs.segments, columns)
    np.minimum.at(found[1], runs.segments, rows)
    np.maximum.at(found[2], runs.segments, columns + runs.lengths)
    np.maximum.at(found[3], runs.segments, rows + 1)
    return found.T


def intensities(runs: Runs, pixels: np.ndarray) -> Intensities:
    """Of (H, W, C) `pixels` under each label."""
    height, width, channels = pixels.shape
    totals = np.zeros((len(runs.numbers), channels, 5))
    totals[..., 3:] = np.inf, -np.inf
    own = runs.labels > 0
    starts, lengths, segments = runs.starts[own], runs.lengths[own], runs.segments[own]
    step = max(1, _BAND_PIXELS // width)
    for top in range(0, height, step):
        within = slice(*np.searchsorted(starts, [top * width, (top + step) * width]))
        band = pixels[top : top + step].astype(np.float64, order="C").reshape(-1, channels)
        _add_runs(band, starts[within] - top * width, lengths[within], segments[within], totals)
    first, gaps, squares, least, most = np.moveaxis(totals, 2, 0)
    area = runs.totals(runs.lengths)[:, None]
    with np.errstate(invalid="ignore", over="ignore"):  # a channel may hold infinities
        total, variance = first * area + gaps, squares / area - (gaps / area) ** 2
        least[np.isnan(total)] = most[np.isnan(total)] = np.nan
        is_whole = pixels.dtype.kind in "iu" and pixels.itemsize <= 4
        exact = (each.astype(np.int64 if is_whole else float) for each in (least, most, total))
        return Intensities(total / area, np.sqrt(variance.clip(0)), *exact)


@kernel
def _add_runs(
    band: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    segments: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Sums are of the gaps to a label's first value, so that a large offset costs no precision."""
    for run in range(len(starts)):
        for channel in range(band.shape[1]):
            own = totals[segments[run], channel]
            first, gaps, squares, least, most = own[0], own[1], own[2], own[3], own[4]
            if least > most and np.isfinite(band[starts[run], channel]):
                first = band[starts[run], channel]
            for pixel in range(np.uint64(starts[run]), np.uint64(starts[run] + lengths[run])):
                value = band[pixel, channel]
                gaps, squares = gaps + (value - first), squares + (value - first) ** 2
                least, most = min(least, value), max(most, value)
            own[0], own[1], own[2], own[3], own[4] = first, gaps, squares, least, most
