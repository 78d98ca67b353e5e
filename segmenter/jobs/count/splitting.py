"""From a view to its things: pixels follow the way to a middle, and those that meet are one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.jobs.count.view import View
from segmenter.labels.pieces import number_sets, unite

_STEPS, _PACE = 12, 0.75  # in cells of two pixels
SURE = 0.55
_FEWEST_PIXELS = 8  # in the view
_CRUMB = 0.05  # of the typical area


@dataclass(frozen=True, eq=False)
class Things:
    view: View
    labels: np.ndarray
    """At the view's size. Every candidate has one, from 1."""
    diameter: np.ndarray
    """By label, in the view's pixels."""
    confidence: np.ndarray
    """By label. It is 0 for the ground, and for candidates that are no things."""

    @classmethod
    def of(cls, view: View) -> Self:
        labels = np.zeros(view.shape, np.int32)
        area, chance, depth = _gather(view.fine, view.way, labels)
        confidence = chance / area.clip(1) * np.minimum(1.25 / (1 + np.exp(-depth)), 1)
        confidence[(confidence < SURE) | (area < _FEWEST_PIXELS)] = 0
        if confidence.any():
            confidence[area < _CRUMB * np.median(area[confidence > 0])] = 0
        return cls(view, labels, 2 * np.sqrt(area / np.pi), confidence)

    def drawn(self, shape: tuple[int, int], kept: np.ndarray) -> np.ndarray:
        """The labels at the picture's size, with smooth outlines. Only those `kept` are drawn."""
        labels = np.where(kept, np.arange(len(kept), dtype=np.int32), 0).take(self.labels)
        if labels.shape == shape:
            return labels
        full = np.zeros(shape, np.int32)
        _redraw(labels, self.view.fine[0], full)
        return full


@kernel
def _gather(fine: np.ndarray, way: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fills `labels`. Returns each one's area, summed chance and greatest depth."""
    rows, columns = way.shape[1:]
    # Each pixel takes one step by itself. From there, all that reach a cell share its path.
    end_of, sink_at = (
        np.zeros((rows, columns), np.int32),
        np.zeros((rows + 1, columns + 2), np.int32),
    )
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if fine[0, y, x] > 0:
                row, column = _walk(way, y / 2 - 0.25, x / 2 - 0.25, 1)
                if not end_of[row, column]:
                    last_row, last_column = _walk(way, float(row), float(column), _STEPS)
                    sink_at[last_row + 1, last_column + 1] = 1
                    end_of[row, column] = (last_row + 1) * (columns + 2) + last_column + 1
                labels[y, x] = end_of[row, column]
    sinks = sink_at.reshape(-1)
    parent, count = np.zeros(sinks.sum() + 1, np.int32), 0
    for cell in range(len(sinks)):
        if sinks[cell]:
            count += 1
            sinks[cell] = parent[count] = count
            for back in (1, columns + 1, columns + 2, columns + 3):
                if sinks[cell - back]:
                    unite(parent, count, sinks[cell - back])
    totals = np.zeros((3, number_sets(parent)))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if labels[y, x]:
                labels[y, x] = own = parent[sinks[labels[y, x]]]
                totals[2, own] = (
                    max(totals[2, own], fine[1, y, x]) if totals[0, own] else fine[1, y, x]
                )
                totals[0, own] += 1
                totals[1, own] += 1 / (1 + np.exp(-fine[0, y, x]))
    return totals


@helper
def _walk(way: np.ndarray, y: float, x: float, steps: int) -> tuple[int, int]:
    bottom, right = way.shape[1] - 1.001, way.shape[2] - 1.001
    y, x = min(max(y, 0), bottom), min(max(x, 0), right)
    for _ in range(steps):
        down, across = _between(way[0], y, x), _between(way[1], y, x)
        y, x = min(max(y + _PACE * down, 0), bottom), min(max(x + _PACE * across, 0), right)
    return int(y + 0.5), int(x + 0.5)


@helper
def _between(plane: np.ndarray, y: float, x: float) -> float:
    row, column, one = np.uint32(y), np.uint32(x), np.uint32(1)
    upper = plane[row, column] + (x - column) * (plane[row, column + one] - plane[row, column])
    left = plane[row + one, column]
    return upper + (y - row) * (
        left + (x - column) * (plane[row + one, column + one] - left) - upper
    )


@kernel
def _redraw(labels: np.ndarray, odds: np.ndarray, full: np.ndarray) -> None:
    """A pixel is of a thing where the odds say so, and then of the one with most weight around."""
    rows, columns = labels.shape
    down, across = rows / full.shape[0], columns / full.shape[1]
    starts = np.searchsorted(
        (np.arange(full.shape[1]) + 0.5) * across - 0.5, np.arange(columns + 1) * 1.0
    )
    starts[0] = 0
    for row in range(full.shape[0]):
        y = min(max((row + 0.5) * down - 0.5, 0), max(rows - 1.001, 0))
        top, bottom = int(y), min(int(y) + 1, rows - 1)
        for left in range(columns):
            right = min(left + 1, columns - 1)
            around = (
                labels[top, left],
                labels[top, right],
                labels[bottom, left],
                labels[bottom, right],
            )
            if min(around) == max(around):
                full[row, starts[left] : starts[left + 1]] = around[0]
                continue
            for column in range(starts[left], starts[left + 1]):
                x = min(max((column + 0.5) * across - 0.5, 0), max(columns - 1.001, 0))
                if _between(odds, y, x) > 0:
                    v, u, most = y - top, x - left, -1.0
                    weights = (1 - v) * (1 - u), (1 - v) * u, v * (1 - u), v * u
                    for own in around:
                        weight = 0.0
                        for corner in range(4):
                            weight += weights[corner] * (around[corner] == own)
                        if own and weight > most:
                            full[row, column], most = own, weight
