"""Greedy moves of single nodes, which smooth the ragged borders that k-means leaves."""

import numpy as np
from scipy import sparse

from segmenter.jit import kernel
from segmenter.spectral.cuts import leaving_weights

MAX_SWEEPS = 10  # nearly all of the gain comes in the first few
NOISE = 1e-9  # a smaller relative change may be rounding


def polish(weights: sparse.csr_array, mass: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels of the same clusters with a lower sum of leaving weight over mass, if one is near."""
    labels = labels.copy()
    parts = leaving_weights(weights, labels), np.bincount(labels, mass)
    for _ in range(MAX_SWEEPS):
        if not _sweep(weights.indptr, weights.indices, weights.data, mass, labels, *parts):
            break
    return labels


@kernel
def _sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    labels: np.ndarray,
    leaving: np.ndarray,
    volume: np.ndarray,
) -> int:
    """Move each node to the neighbouring cluster that gains most, and count the moves."""
    ties = np.zeros(len(volume))
    moves = 0
    for node in range(len(labels)):
        home, degree = labels[node], 0.0
        for at in range(indptr[node], indptr[node + 1]):
            ties[labels[indices[at]]] += weights[at]
            degree += weights[at]
        rest, rest_leaving = volume[home] - mass[node], leaving[home] + 2 * ties[home] - degree
        saved = leaving[home] / volume[home] - rest_leaving / rest
        best, best_gain, best_leaving = home, NOISE * abs(saved), 0.0
        for at in range(indptr[node], indptr[node + 1]):
            part = labels[indices[at]]
            if part != home and ties[part] > 0:
                joined = leaving[part] + degree - 2 * ties[part]
                gain = saved + leaving[part] / volume[part] - joined / (volume[part] + mass[node])
                if gain > best_gain:
                    best, best_gain, best_leaving = part, gain, joined
            ties[part] = 0.0
        if best != home and rest > NOISE * volume[home]:  # a cluster's last node stays
            labels[node] = best
            leaving[home], volume[home] = rest_leaving, rest
            leaving[best], volume[best] = best_leaving, volume[best] + mass[node]
            moves += 1
    return moves
