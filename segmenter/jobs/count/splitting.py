"""From a view to its things: pixels follow the way to a middle, and those that meet are one."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from segmenter.jit import helper, kernel
from segmenter.jobs.count.view import View, between
from segmenter.labels.measures import diameters
from segmenter.labels.pieces import number_sets, unite

STEPS, PACE, FIRST_PACE = 20, 1.2, 0.75  # in cells of two pixels
ARRIVED = 0.01
_LIKELY = 0.55
_FAINT = 0.3  # of the typical contrast
_LIKELY_IF_FAINT = 0.8
_FEWEST_PIXELS = 14  # in the view
_CRUMB = 0.05  # of the typical area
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
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if fine[0, y, x] > 0:
                row, column = _walk(way, y / 2 - 0.25, x / 2 - 0.25, 1, FIRST_PACE)
                if not end_of[row, column]:
                    last_row, last_column = _walk(way, float(row), float(column), STEPS, PACE)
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
    totals = np.zeros((4, number_sets(parent)))
    totals[3] = -50
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if labels[y, x]:
                labels[y, x] = own = parent[sinks[labels[y, x]]]
                totals[0, own] += 1
                totals[1, own] += 1 / (1 + np.exp(-fine[0, y, x]))
                totals[2, own] += contrast[y // 2, x // 2]
                totals[3, own] = max(totals[3, own], fine[1, y, x])
    return totals


@helper
def _walk(way: np.ndarray, y: float, x: float, steps: int, pace: float) -> tuple[int, int]:
    bottom, right = way.shape[1] - 1.001, way.shape[2] - 1.001
    y, x = min(max(y, 0), bottom), min(max(x, 0), right)
    for _ in range(steps):
        down, across = between(way[0], y, x), between(way[1], y, x)
        y, x = min(max(y + pace * down, 0), bottom), min(max(x + pace * across, 0), right)
        if abs(down) + abs(across) < ARRIVED:
            break
    return int(y + 0.5), int(x + 0.5)
