"""From a view to its things: pixels follow the way to a middle, and those that meet are one."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.jobs.count.view import View, between
from segmenter.labels.measures import diameters
from segmenter.labels.pieces import number_sets, unite

STEPS, PACE, FIRST_PACE = 20, 1.2, 0.75  # in cells of two pixels
_ABREAST = 64  # paths; each step waits for the last, so one by one they would leave the core idle
_LIKELY = 0.55
_FAINT = 0.3  # of the typical contrast
_LIKELY_IF_FAINT = 0.8
_FEWEST_PIXELS = 14  # in the view
_CRUMB = 0.05  # of the typical area or volume
_SPECK = 20  # pixels of the picture


class Usual(NamedTuple):
    """Of a typical thing."""

    size: float
    """In the picture's pixels."""
    contrast: float


@dataclass(frozen=True, eq=False)
class Things:
    view: View
    labels: np.ndarray
    """At the view's size. Every candidate has one, from 1."""
    diameter: np.ndarray
    """By label, in the picture's pixels."""
    confidence: np.ndarray
    """By label. It is 0 for the ground, and for candidates that are no things."""
    contrast: np.ndarray
    """By label: how far it stands out from the ground."""

    @classmethod
    def of(cls, view: View, usual: Usual | None = None) -> Self:
        labels = np.zeros(view.shape, np.int32)
        area, chance, contrast, depth = _gather(view.fine, view.way, view.contrast, labels)
        chance, contrast = (total / area.clip(1) for total in (chance, contrast))
        confidence = chance * np.minimum(1.25 / (1 + np.exp(-depth)), 1) * (area >= _FEWEST_PIXELS)
        confidence = sifted(confidence, area / view.scale**2, contrast, usual)
        return cls(view, labels, diameters(area) / view.scale, confidence, contrast)


def sifted(
    confidence: np.ndarray, size: np.ndarray, contrast: np.ndarray, usual: Usual | None = None
) -> np.ndarray:
    """With 0 for unlikely candidates, dust and ghosts.

    The network sees only a thing's surroundings, not what the others are like.
    """
    if not (is_likely := confidence >= _LIKELY).any():
        return np.zeros_like(confidence)
    surer = confidence >= np.median(confidence[is_likely])
    usual = usual or Usual(*np.median([size[surer], contrast[surer]], axis=1))
    is_dust = size < np.clip(_SPECK, _CRUMB * usual.size, usual.size / 2)
    is_ghost = (contrast < _FAINT * usual.contrast) & (confidence < _LIKELY_IF_FAINT)
    return confidence * (is_likely & ~is_dust & ~is_ghost)


@kernel
def _gather(
    fine: np.ndarray, way: np.ndarray, contrast: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Fills `labels`. Returns each one's area, summed chance and contrast, and greatest depth."""
    rows, columns = way.shape[1:]
    # Each pixel takes one step by itself. From there, all that reach a cell share its path.
    end_of = np.zeros((rows, columns), np.int32)
    sink_at = np.zeros((rows + 1, columns + 2), np.int32)  # with a border above and at the sides
    starts, count = np.empty((rows * columns, 2), np.float32), 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if fine[0, y, x] > 0:
                down, across = _step(way, y / 2 - 0.25, x / 2 - 0.25, FIRST_PACE)
                row, column = int(down + 0.5), int(across + 0.5)
                if not end_of[row, column]:
                    starts[count, 0], starts[count, 1] = row, column
                    count += 1
                    end_of[row, column] = count
                labels[y, x] = end_of[row, column]
    ends = np.empty(count + 1, np.int32)
    for first in range(0, count, _ABREAST):
        some = starts[first : min(first + _ABREAST, count)]
        for _ in range(STEPS):
            for place in range(len(some)):
                some[place, 0], some[place, 1] = _step(way, some[place, 0], some[place, 1], PACE)
        for place in range(len(some)):
            row, column = int(some[place, 0] + 0.5) + 1, int(some[place, 1] + 0.5) + 1
            sink_at[row, column], ends[first + place + 1] = 1, row * (columns + 2) + column
    sinks = sink_at.reshape(-1)
    parent, count = np.zeros(sinks.sum() + 1, np.int32), 0
    for cell in range(len(sinks)):
        if sinks[cell]:
            count += 1
            sinks[cell] = parent[count] = count
            for back in (1, columns + 1, columns + 2, columns + 3):
                if sinks[cell - back]:
                    unite(parent, count, sinks[cell - back])
    totals = np.zeros((4, number_sets(parent)))
    totals[3] = -50
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if labels[y, x]:
                labels[y, x] = own = parent[sinks[ends[labels[y, x]]]]
                totals[0, own] += 1
                totals[1, own] += np.float32(1) / (np.float32(1) + np.exp(-fine[0, y, x]))
                totals[2, own] += contrast[y // 2, x // 2]
                totals[3, own] = max(totals[3, own], fine[1, y, x])
    return totals


@helper
def _step(way: np.ndarray, y: float, x: float, pace: float) -> tuple[float, float]:
    bottom, right = way.shape[1] - 1.001, way.shape[2] - 1.001
    y, x = min(max(y, 0), bottom), min(max(x, 0), right)
    y, x = y + pace * between(way[0], y, x), x + pace * between(way[1], y, x)
    return min(max(y, 0), bottom), min(max(x, 0), right)
