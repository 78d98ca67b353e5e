"""The object's and the background's own colours, which a pixel mixes as I = a F + (1 - a) B.

Both should be smooth, above all where the opacity changes (Germer et al., 2020).
"""

import numpy as np

from segmenter.jit import kernel
from segmenter.matting.band import Band

_SWEEPS = 4
_SMOOTHNESS, _AT_EDGES = 0.005, 0.1  # for each neighbour, and more by the step in opacity
_IMPURITY = 50.0  # a wholly mixed colour is as bad a sample as a pure one so many cells away


def sides_colours(band: Band, opacity: np.ndarray) -> np.ndarray:
    """(nodes, 2, 3) float32: F and B."""
    beside = band.around((-1, 0), (0, -1), (0, 1), (1, 0))
    samples = [_nearest_pure(beside, _IMPURITY * share) for share in (1 - opacity, opacity)]
    colours = band.colours.take(np.column_stack(samples), axis=0)
    _relax(beside, band.colours, opacity, colours)
    return colours


@kernel
def _nearest_pure(beside: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """For each node, the one whose cost and distance add up to the least."""
    source = np.arange(len(cost))
    for sweep in range(2):
        for at in range(len(cost)):
            node = len(cost) - 1 - at if sweep else at
            for other in beside[node]:
                if other >= 0 and cost[other] + 1 < cost[node]:
                    cost[node], source[node] = cost[other] + 1, source[other]
    return source


@kernel
def _relax(beside: np.ndarray, seen: np.ndarray, opacity: np.ndarray, colours: np.ndarray) -> None:
    """Gauss-Seidel sweeps: the neighbours' mean colours, moved so as to explain what is seen."""
    means = np.empty((2, 3))
    for sweep in range(_SWEEPS):
        for at in range(len(seen)):
            node = len(seen) - 1 - at if sweep % 2 else at
            front, back, total = opacity[node], 1 - opacity[node], 1e-9
            for channel in range(3):
                means[0, channel] = total * colours[node, 0, channel]
                means[1, channel] = total * colours[node, 1, channel]
            for other in beside[node]:
                if other >= 0:
                    weight = _SMOOTHNESS + _AT_EDGES * abs(front - opacity[other])
                    total += weight
                    for channel in range(3):
                        means[0, channel] += weight * colours[other, 0, channel]
                        means[1, channel] += weight * colours[other, 1, channel]
            share, gain = 1 / total, 1 / (front * front + back * back + total)
            for channel in range(3):
                near, far = share * means[0, channel], share * means[1, channel]
                left = gain * (seen[node, channel] - front * near - back * far)
                colours[node, 0, channel] = near + front * left
                colours[node, 1, channel] = far + back * left
