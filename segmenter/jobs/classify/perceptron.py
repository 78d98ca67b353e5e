"""A perceptron with one hidden layer, over all the levels that a classifier sees.

Its first layer is linear, so each level goes through it at its own stride, and only the sums are
brought to full size.
"""

from dataclasses import dataclass

import numpy as np

from segmenter.jit import kernel
from segmenter.jobs.classify.pyramid import doubled, doubled_row
from segmenter.jobs.classify.sight import Levels


@dataclass(frozen=True, eq=False)
class Perceptron:
    reads: dict[str, np.ndarray]
    """(hidden, C) for each level."""
    hidden_bias: np.ndarray
    answers: np.ndarray
    """(classes, hidden)"""
    bias: np.ndarray

    def at_points(self, features: dict[str, np.ndarray]) -> np.ndarray:
        """(classes, n) chances, from (n, C) features by level."""
        hidden = sum(features[name] @ weights.T for name, weights in self.reads.items())
        hidden = np.maximum(hidden + self.hidden_bias, 0)
        return softmax(self.answers @ hidden.T + self.bias[:, None])

    def everywhere(self, levels: Levels) -> np.ndarray:
        """(classes, h, w) chances."""
        *coarse, finest = (
            [name for name in self.reads if levels[name].stride == stride]
            for stride in sorted({levels[name].stride for name in self.reads}, reverse=True)
        )
        hidden = None
        for names in coarse:
            shape = levels[names[0]].planes.shape[1:]
            hidden = self.hidden_bias[:, None, None] if hidden is None else doubled(hidden, *shape)
            weights, planes = self._joined(names, levels)
            own = np.tensordot(weights, planes, 1)
            hidden = np.add(own, hidden, out=own)
        return softmax(_finished(hidden, *self._joined(finest, levels), self.answers, self.bias))

    def _joined(self, names: list[str], levels: Levels) -> tuple[np.ndarray, np.ndarray]:
        planes = [levels[name].planes for name in names]
        return np.hstack([self.reads[name] for name in names]), np.concatenate(planes)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along the first axis, in place."""
    scores -= scores.max(0)
    np.exp(scores, out=scores)
    scores /= scores.sum(0)
    return scores


@kernel
def _finished(
    coarse: np.ndarray,
    weights: np.ndarray,
    planes: np.ndarray,
    answers: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    """Row by row, so that the hidden layer never exists at full size."""
    count, height, width = planes.shape
    out = np.empty((len(answers), height, width), np.float32)
    hidden, spare = np.empty(width + 1, np.float32), np.empty(width + 2, np.float32)
    for y in range(height):
        for label in range(len(answers)):
            out[label, y] = bias[label]
        for unit in range(len(coarse)):
            doubled_row(coarse[unit], y, spare, hidden)
            for plane in range(count):
                row, weight = planes[plane, y], weights[unit, plane]
                for x in range(width):
                    hidden[x] += weight * row[x]
            for label in range(len(answers)):
                row, weight = out[label, y], answers[label, unit]
                for x in range(width):
                    row[x] += weight * max(hidden[x], np.float32(0))
    return out
