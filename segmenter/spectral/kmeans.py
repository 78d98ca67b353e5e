"""Weighted k-means that needs no random restarts."""

import numpy as np
from scipy import linalg, sparse

MAX_STEPS = 100
SETTLED = 1e-4  # a step that lowers the cost by a smaller share is the last


def pivoted_labels(vectors: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Cluster the rows of k M-orthonormal vectors by the k most independent of them.

    Damle, Minden and Ying, "Simple, direct and efficient multi-way spectral clustering".
    """
    root = np.sqrt(mass)[:, None]
    scratch = vectors * root
    order = linalg.qr(scratch.T, overwrite_a=True, pivoting=True, mode="raw")[2]
    pivots = order[: vectors.shape[1]]
    left, _, right = np.linalg.svd((vectors[pivots] * root[pivots]).T)
    return np.abs(np.matmul(vectors, left @ right, out=scratch), out=scratch).argmax(axis=1)


def kmeans(rows: np.ndarray, mass: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Improve `labels` by Lloyd's steps. No cluster is left empty."""
    nodes = np.arange(len(rows) + 1)
    lengths = np.einsum("ij,ij->i", rows, rows)
    distances, cost = np.empty((len(rows), k)), np.inf
    labels = _fill_empty(labels, mass, k)
    for _ in range(MAX_STEPS):
        members = sparse.csc_array((mass, labels, nodes), shape=(k, len(rows)))
        centres = members @ rows / np.bincount(labels, mass)[:, None]
        np.matmul(rows, -2 * centres.T, out=distances)
        distances += np.einsum("ij,ij->i", centres, centres)
        nearest = distances.argmin(axis=1)
        costs = mass * (distances[nodes[:-1], nearest] + lengths)
        before, labels = labels, _fill_empty(nearest, costs, k)
        previous, cost = cost, costs.sum()
        if cost >= previous * (1 - SETTLED) or np.array_equal(before, labels):
            break
    return labels


def _fill_empty(labels: np.ndarray, costs: np.ndarray, k: int) -> np.ndarray:
    """Give each empty cluster the costliest row that another can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = np.bincount(labels)[labels] > 1
        labels[np.where(spare, costs, -np.inf).argmax()] = empty
    return labels
