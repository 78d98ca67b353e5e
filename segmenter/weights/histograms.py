"""Colour and texture histograms, which tell regions apart where their means do not."""

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.jit import kernel

_BINS = 12
_LEAST_RANGE = 0.02  # of Lab / 100: a gray photo's chroma noise is not stretched


def histograms(lab: np.ndarray, graph: RegionGraph) -> list[np.ndarray]:
    """(nodes, bins) shares for L, a, b and for gradient strength by direction.

    `lab` may have any resolution. Each colour's bins span this image's own range.
    """
    ordered = np.sort(lab[:, ::8, ::8].reshape(3, -1))
    low, high = ordered[:, len(ordered[0]) // 100], ordered[:, -1 - len(ordered[0]) // 100]
    counts = _count(lab, graph.nodes, len(graph), low, _BINS / np.maximum(high - low, _LEAST_RANGE))
    counts /= (counts[:, 0] @ np.ones(_BINS, np.float32))[:, None, None]  # the same for each kind
    return list(counts.swapaxes(0, 1))


@kernel
def _count(
    lab: np.ndarray, nodes: np.ndarray, count: int, low: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    _, height, width = lab.shape
    counts = np.zeros((count + 1, 4, _BINS), np.float32)  # the first row takes pixels left out
    column, bins = np.empty(width, np.uint32), np.zeros((4, width), np.uint32)
    for x in range(width):
        column[x] = (2 * x + 1) * nodes.shape[1] // (2 * width)
    f = np.float32
    for y in range(height):
        for channel in range(3):
            row, start, gain = lab[channel, y], low[channel], scale[channel]
            for x in range(width):
                bins[channel, x] = np.int32(min(max((row[x] - start) * gain, f(0)), f(_BINS - 1)))
        row, below = lab[0, y], lab[0, min(y + 1, height - 1)]
        for x in range(width - 1):
            rising, falling = row[x + 1] - below[x], below[x + 1] - row[x]
            strength = abs(rising) + abs(falling)
            grade = (strength > f(0.008)) + (strength > f(0.02)) + (strength > f(0.045))
            grade += (strength > f(0.1)) + (strength > f(0.22))
            bins[3, x] = 2 * grade + (rising * falling > 0)
        owners = nodes[(2 * y + 1) * len(nodes) // (2 * height)]
        for x in range(width):
            node = np.uint32(owners[column[x]] + 1)
            for kind in range(4):
                counts[node, kind, bins[kind, x]] += f(1)
    return counts[1:] + f(1e-3)
