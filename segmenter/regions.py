"""Size, place and mean value of each segment."""

from dataclasses import dataclass

import numpy as np

from segmenter.image import Picture
from segmenter.runs import Runs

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


def measure(picture: Picture, labels: np.ndarray) -> list[Region]:
    """One region for each label but 0, by rising label."""
    runs = Runs.of(labels)
    rows, columns = np.divmod(runs.starts, labels.shape[1])
    areas = runs.totals(runs.lengths).astype(np.int64)
    middles = columns + (runs.lengths - 1) / 2, rows
    centroids = np.column_stack([runs.totals(at * runs.lengths) / areas for at in middles])
    pixel_area = picture.pixel_size[0] * picture.pixel_size[1] if picture.pixel_size else None
    table = runs.numbers, areas, boxes(runs), centroids, means(runs, picture.pixels)
    return [
        Region(
            label, area, tuple(box), tuple(centroid), tuple(mean), pixel_area and area * pixel_area
        )
        for label, area, box, centroid, mean in zip(*(part.tolist() for part in table), strict=True)
        if label
    ]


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
