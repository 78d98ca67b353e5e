"""From eigenvectors to clusters."""

import numpy as np
from scipy import sparse

from segmenter.options import Assignment, Laplacian
from segmenter.spectral.eigen import Spectrum
from segmenter.spectral.isolation import isolated
from segmenter.spectral.kmeans import kmeans, pivoted_labels

TWO_WAY_RULES = ("fiedler", "sign", "sweep")


@isolated()
def assign(
    spectrum: Spectrum,
    k: int,
    weights: sparse.csr_array,
    mass: np.ndarray,
    laplacian: Laplacian,
    rule: Assignment,
) -> np.ndarray:
    """Labels 0..k-1, each in use, numbered in the order of their first nodes.

    The two-way rules apply to k = 2 only.
    """
    if k == 1:
        return np.zeros(len(mass), np.intp)
    if k > 2 or rule == "kmeans":
        labels = _by_kmeans(spectrum.vectors[:, :k], mass, laplacian)
    else:
        labels = _in_two(spectrum.vectors[:, 1], weights, mass, rule)
    return in_order(labels)


def in_order(labels: np.ndarray) -> np.ndarray:
    """Renumber clusters in the order of their first nodes."""
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(first))[labels]


def _by_kmeans(vectors: np.ndarray, mass: np.ndarray, laplacian: Laplacian) -> np.ndarray:
    rows = np.array(vectors, order="C")
    start = pivoted_labels(rows, mass)
    if laplacian == "symmetric":
        # Its vectors are M^1/2 v, whose rows point the same way. None is 0: v0 is constant.
        rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return kmeans(rows, np.asarray(mass, float), start, rows.shape[1])


def _in_two(
    fiedler: np.ndarray, weights: sparse.csr_array, mass: np.ndarray, rule: Assignment
) -> np.ndarray:
    """Threshold the second eigenvector, at the best of the places between its sorted entries."""
    order = np.argsort(fiedler, kind="stable")
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    if rule == "sign":
        last = np.clip((fiedler <= 0).sum() - 1, 0, len(order) - 2)
    elif rule == "sweep":
        below, above = _sides(mass[order])
        cuts = _sweep_cuts(weights, position)
        last = (cuts / below + cuts / above).argmin()
    else:
        # 2-means has the least cost where the spread between the two means is largest.
        below, above = _sides(mass[order])
        low, high = _sides((mass * fiedler)[order])
        last = (low**2 / below + high**2 / above).argmax()
    return (position > last).astype(np.intp)


def _sides(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums before and after each place. Subtracting from the total would lose a light side."""
    return np.cumsum(values[:-1]), np.cumsum(values[:0:-1])[::-1]


def _sweep_cuts(weights: sparse.csr_array, position: np.ndarray) -> np.ndarray:
    """The weight across each place: an edge counts from its earlier end until its later one."""
    source = np.repeat(position, np.diff(weights.indptr))
    signed = weights.data * np.sign(position[weights.indices] - source)
    changes = np.bincount(source, signed, len(position))
    opened, closed = _sides(changes)
    # Sum from the side with less weight, and add the rounding error so that it cannot win.
    below, above = _sides(np.bincount(source, weights.data, len(position)))
    rounding = np.finfo(float).eps * np.minimum(below, above)
    return np.where(below < above, opened, -closed).clip(0) + rounding
