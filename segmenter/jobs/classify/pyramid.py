"""Planes at ever coarser strides. Cell i of a level with stride s lies on pixel s * i."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from segmenter.jit import helper, kernel

_FLAT = np.float32(0.002)  # of the range: less change than this is noise


class Level(NamedTuple):
    planes: np.ndarray
    """(C, h, w) float32."""
    stride: int

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(n, C): the values at these pixels."""
        places = np.stack([rows, columns]).astype(np.float32) / np.float32(self.stride)
        return _interpolated(self.planes.transpose(1, 2, 0), places)

    def by_cell(self) -> "Level":
        """The same, with each cell's values side by side in memory, which makes `at` quick."""
        return Level(self.planes.transpose(1, 2, 0).copy().transpose(2, 0, 1), self.stride)


def filters(colors: np.ndarray, alone: bool) -> Iterator[tuple[str, Level]]:
    """Colour, and local shape at three scales.

    `alone`, with no network to see context, they reach wider and tell textures too.
    """
    busy: dict[int, np.ndarray] = {}
    for depth in range(5 if alone else 3):
        stride = 1 << depth
        sharp, colors = colors, _blurred(np.ascontiguousarray(colors))
        shapes = _shapes(colors[0])
        if depth == 0:  # what the blur took away tells lines of one pixel
            yield "color0", Level(np.concatenate([colors, sharp - colors]), stride)
        if depth == 2 and alone:
            yield "color2", Level(colors, stride)
        if depth < 4:
            yield f"shape{depth}", Level(shapes, stride)
        if alone and depth < 3:
            busy[depth] = (shapes * np.array([1, 1, -1], np.float32)[:, None, None]).clip(0)
        for finer, planes in busy.items():
            planes = _blurred(np.ascontiguousarray(planes))
            if depth - finer >= 2:
                yield f"texture{finer}{depth}", Level(np.log(planes + _FLAT), stride)
            busy[finer] = planes[:, ::2, ::2]
        colors = colors[: None if alone else 1, ::2, ::2]


@kernel
def _blurred(planes: np.ndarray) -> np.ndarray:
    """By the binomial 1 4 6 4 1, whose sigma is one cell."""
    count, height, width = planes.shape
    out, row = np.empty_like(planes), np.empty(width + 4, np.float32)
    four, six = np.float32(4), np.float32(6)
    for plane in range(count):
        for y in range(height):
            a, b, c = planes[plane, max(y - 2, 0)], planes[plane, max(y - 1, 0)], planes[plane, y]
            d, e = planes[plane, min(y + 1, height - 1)], planes[plane, min(y + 2, height - 1)]
            for x in range(width):
                row[x + 2] = (a[x] + e[x] + four * (b[x] + d[x]) + six * c[x]) * np.float32(1 / 256)
            row[0] = row[1] = row[2]
            row[width + 2] = row[width + 3] = row[width + 1]
            blurred = out[plane, y]
            for x in range(width):
                blurred[x] = (
                    row[x] + row[x + 4] + four * (row[x + 1] + row[x + 3]) + six * row[x + 2]
                )
    return out


@kernel
def _shapes(plane: np.ndarray) -> np.ndarray:
    """The gradient's length and the Hessian's two eigenvalues: edges, dark lines and light ones."""
    height, width = plane.shape
    out, rows = np.empty((3, height, width), np.float32), np.empty((3, width + 2), np.float32)
    above, here, below = rows[0], rows[1], rows[2]
    half = np.float32(0.5)
    for y in range(height):
        for n in range(3):
            source, padded = plane[min(max(y + n - 1, 0), height - 1)], rows[n]
            for x in range(width):
                padded[x + 1] = source[x]
            padded[0], padded[width + 1] = source[0], source[width - 1]
        slope, larger, smaller = out[0, y], out[1, y], out[2, y]
        for x in range(width):
            down, across = below[x + 1] - above[x + 1], here[x + 2] - here[x]
            slope[x] = half * np.sqrt(down * down + across * across)
        for x in range(width):
            yy = half * (above[x + 1] + below[x + 1]) - here[x + 1]
            xx = half * (here[x] + here[x + 2]) - here[x + 1]
            xy = half * half * (above[x] + below[x + 2] - above[x + 2] - below[x])
            radius = np.sqrt((xx - yy) * (xx - yy) + xy * xy)
            larger[x], smaller[x] = xx + yy + radius, xx + yy - radius
    return out


@kernel
def doubled(planes: np.ndarray, height: int, width: int) -> np.ndarray:
    """At half the stride, in a level of this size."""
    out = np.empty((len(planes), height, width), np.float32)
    row, spare = np.empty(2 * planes.shape[2], np.float32), np.empty(width + 2, np.float32)
    for plane in range(len(planes)):
        for y in range(height):
            doubled_row(planes[plane], y, spare, row)
            target = out[plane, y]
            for x in range(width):
                target[x] = row[x]
    return out


@helper
def doubled_row(plane: np.ndarray, y: int, spare: np.ndarray, out: np.ndarray) -> None:
    height, width = plane.shape
    upper, lower, half = plane[y // 2], plane[min((y + 1) // 2, height - 1)], np.float32(0.5)
    for x in range(width):
        spare[x] = half * (upper[x] + lower[x])
    spare[width] = spare[width - 1]
    for x in range(width):
        out[2 * x], out[2 * x + 1] = spare[x], half * (spare[x] + spare[x + 1])


@kernel
def _interpolated(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    height, width, count = cells.shape
    out = np.empty((places.shape[1], count), np.float32)
    for n in range(len(out)):
        top, left = int(places[0, n]), int(places[1, n])
        down, across = places[0, n] - np.float32(top), places[1, n] - np.float32(left)
        bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
        a, b, c, d = cells[top, left], cells[top, right], cells[bottom, left], cells[bottom, right]
        for i in range(count):
            upper = a[i] + across * (b[i] - a[i])
            out[n, i] = upper + down * (c[i] + across * (d[i] - c[i]) - upper)
    return out
