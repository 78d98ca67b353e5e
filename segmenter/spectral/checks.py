"""The caller's matrices and points, checked and copied into the form that the rest trusts."""

from typing import Any

import numpy as np
from scipy import sparse

from segmenter.errors import SegmenterError

ASYMMETRY = 1e-5  # relative; float32 arithmetic can leave this much between W[i, j] and W[j, i]
VANISHING = 1e-290  # products of smaller weights would underflow


def checked_similarity(similarity: Any) -> sparse.csr_array:
    """A symmetric float64 copy, without its diagonal."""
    matrix = _real(similarity, "the similarity matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise SegmenterError(
            f"the similarity matrix must be square and not empty, but has shape {matrix.shape}"
        )
    weights = sparse.csr_array(matrix.astype(float))
    weights.sum_duplicates()
    _refuse(weights, ~np.isfinite(weights.data), "must be finite")
    _refuse(weights, weights.data < 0, "must not be negative")
    rows = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    weights.data[rows == weights.indices] = 0
    largest = weights.data.max(initial=0)
    _refuse(weights, weights.data > 1 / VANISHING, f"must stay under {1 / VANISHING:g}")

    excess = weights - weights.T
    if excess.nnz:
        worst = excess.data.argmax()
        if excess.data[worst] > ASYMMETRY * largest:
            row, column = _place(excess, worst)
            raise SegmenterError(
                f"the similarity matrix must be symmetric, but [{row}, {column}] is"
                f" {weights[row, column]:g} and [{column}, {row}] is {weights[column, row]:g};"
                " try (W + W.T) / 2"
            )
        weights = (weights + weights.T) / 2
    return without_vanishing(weights)


def without_vanishing(weights: sparse.csr_array) -> sparse.csr_array:
    """Drop zeros, and weights too near zero to compute with, in place."""
    weights.data[weights.data < VANISHING * weights.data.max(initial=1e-10)] = 0
    weights.eliminate_zeros()
    return weights


def checked_points(points: Any) -> np.ndarray:
    """A finite (count, dimensions) float64 copy."""
    array = _real(points, "points")
    if sparse.issparse(array):
        raise SegmenterError("points must be a dense array; try points.toarray()")
    if array.ndim not in (1, 2) or not array.size:
        raise SegmenterError(f"points must be a (count, dimensions) array, not {array.shape}")
    array = array.reshape(len(array), -1).astype(float)
    if len(bad := np.flatnonzero(~np.isfinite(array).all(axis=1))):
        raise SegmenterError(f"points must be finite, but row {bad[0]} is not")
    return array


def checked_labels(labels: Any, nodes: int) -> np.ndarray:
    """Any labels, renumbered from 0."""
    array = np.asarray(labels)
    if array.shape != (nodes,):
        raise SegmenterError(f"labels must have shape ({nodes},), one per node, not {array.shape}")
    return np.unique(array, return_inverse=True)[1]


def _real(source: Any, name: str) -> Any:
    if np.ma.is_masked(source):
        raise SegmenterError(f"{name} must have no masked entries")
    try:
        array = source if sparse.issparse(source) else np.asarray(source)
        if array.dtype == object:
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise SegmenterError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind not in "biuf":
        raise SegmenterError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _refuse(weights: sparse.csr_array, bad: np.ndarray, rule: str) -> None:
    if bad.any():
        row, column = _place(weights, bad.argmax())
        value = weights[row, column]
        raise SegmenterError(f"the similarity matrix {rule}, but [{row}, {column}] is {value:g}")


def _place(matrix: sparse.csr_array, entry: np.intp) -> tuple[int, int]:
    return int(np.searchsorted(matrix.indptr, entry, "right")) - 1, int(matrix.indices[entry])
