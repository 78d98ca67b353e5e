"""In a volume, voxels follow the way to a middle, and those that meet are one thing."""

import numpy as np
from scipy import ndimage

from segmenter.jit import helper, kernel
from segmenter.jobs.count.splitting import FIRST_PACE, PACE, STEPS
from segmenter.jobs.count.view import between

_ARRIVED = 0.01


def gathered(odds: np.ndarray, way: np.ndarray) -> np.ndarray:
    """Labels from 1, for the voxels whose log odds are over 0."""
    ends = np.zeros(odds.shape, np.int32)
    _follow(odds, way, ends)
    is_sink = np.zeros(way[0].size + 1, bool)
    is_sink[ends] = True
    sinks, _ = ndimage.label(is_sink[1:].reshape(way.shape[1:]), np.ones((3, 3, 3)))
    return np.r_[np.int32(0), sinks.ravel()][ends]


@kernel
def _follow(odds: np.ndarray, way: np.ndarray, ends: np.ndarray) -> None:
    """Gives each voxel of a thing the cell that it ends in, from 1. Cells share their paths."""
    end_of = np.zeros(way.shape[1:], np.int32)
    for z in range(odds.shape[0]):
        for y in range(odds.shape[1]):
            for x in range(odds.shape[2]):
                if odds[z, y, x] > 0:
                    a, b, c = _walk(way, z / 2 - 0.25, y / 2 - 0.25, x / 2 - 0.25, 1, FIRST_PACE)
                    if not end_of[a, b, c]:
                        last = _walk(way, float(a), float(b), float(c), STEPS, PACE)
                        end_of[a, b, c] = (
                            (last[0] * way.shape[2] + last[1]) * way.shape[3] + last[2] + 1
                        )
                    ends[z, y, x] = end_of[a, b, c]


@helper
def _walk(
    way: np.ndarray, z: float, y: float, x: float, steps: int, pace: float
) -> tuple[int, int, int]:
    back, bottom, right = way.shape[1] - 1.001, way.shape[2] - 1.001, way.shape[3] - 1.001
    deeper = down = across = 0.0
    for step in range(steps + 1):
        z = min(max(z + pace * deeper, 0), back)
        y, x = min(max(y + pace * down, 0), bottom), min(max(x + pace * across, 0), right)
        if step == steps or (step and abs(deeper) + abs(down) + abs(across) < _ARRIVED):
            break
        deeper, down, across = (
            _amid(way[0], z, y, x),
            _amid(way[1], z, y, x),
            _amid(way[2], z, y, x),
        )
    return int(z + 0.5), int(y + 0.5), int(x + 0.5)


@helper
def _amid(cells: np.ndarray, z: float, y: float, x: float) -> float:
    front = between(cells[int(z)], y, x)
    return front + (z - int(z)) * (between(cells[int(z) + 1], y, x) - front)
