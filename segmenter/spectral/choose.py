"""Choosing the number of clusters."""

import numpy as np

SAMPLE = 2000  # nodes that stand for all in the silhouette score, whose cost is quadratic


def by_eigenvalues(values: np.ndarray) -> int:
    """The k, from 2 to len(values) - 1, after which the eigenvalues jump by the largest factor.

    Differences would favour a large k: within one long cluster, eigenvalues rise like squares.
    """
    if not values[-1]:  # more components than we may tell apart
        return len(values) - 1
    k = np.arange(2, len(values))
    # Against the eigenvalues further on, all that are a hundred times smaller count as zero.
    zero = 0.01 * values[np.minimum(2 * k + 1, len(values) - 1)] + 1e-12 * values[-1]
    return int(k[(values[k] / (values[k - 1] + zero)).argmax()])


def graph_coordinates(values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Positions of nodes whose distances are biharmonic: the lowest modes count most."""
    coordinates = vectors / (values / (values[-1] or 1) + 1e-3)
    return coordinates / abs(coordinates).max()


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw's score: the mean of (b - a) / max(a, b) over all nodes.

    a is a node's mean distance within its cluster, and b that to the nearest other cluster.
    """
    members = labels[:, None] == np.unique(labels)
    sizes = members.sum(axis=0)
    if len(sizes) == 1:
        return -1.0
    sums, mates = distances @ members.astype(float), members @ sizes - 1
    within = sums[members] / np.maximum(mates, 1)
    beside = np.where(members, np.inf, sums / sizes).min(axis=1)
    larger = np.maximum(within, beside)
    scored = (mates > 0) & (larger > 0)
    return float(((beside - within)[scored] / larger[scored]).sum() / len(labels))
