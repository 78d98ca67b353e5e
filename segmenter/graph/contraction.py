"""A smaller graph with the same lowest eigenpairs.

An eigenvector whose eigenvalue is tiny beside an edge's weight is equal at that edge's two ends,
so they can be one node. Trained weights span eight decades, and most of their edges are that stiff.
"""

import numpy as np
from scipy import sparse

from segmenter.graph.regions import distinct_pairs, symmetric
from segmenter.jit import kernel
from segmenter.labels.pieces import number_sets, unite

_STIFF = 20  # times the largest eigenvalue sought, times the whole graph's degree


def between_groups(weights: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """The weights between groups of nodes, where those are few."""
    members = sparse.csr_array((np.ones(len(group)), group, np.arange(len(group) + 1)))
    between = (members.T @ (weights @ members)).toarray()
    np.fill_diagonal(between, 0)
    return sparse.csr_array((between + between.T) / 2)


def contracted(
    weights: sparse.csr_array, degrees: np.ndarray, reach: float
) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
    """Each node's group, and the groups' weights and degrees, for eigenvalues up to `reach`."""
    stiff = _STIFF * reach * degrees.sum()
    group, count, ends, values = _groups(weights.indptr, weights.indices, weights.data, stiff)
    pairs, index = distinct_pairs(ends, count)
    between = symmetric(pairs, np.bincount(index, values, len(pairs)), count)
    return group, between, np.bincount(group, degrees)


@kernel
def _groups(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, stiff: float
) -> tuple[np.ndarray, int, np.ndarray, np.ndarray]:
    """Also gives the edges between groups, with repeats."""
    group = np.empty(len(indptr) - 1, np.int32)
    for node in range(len(group)):
        group[node] = node
        for at in range(indptr[node], indptr[node + 1]):
            if indices[at] < node and data[at] >= stiff:
                unite(group, node, indices[at])
    count, found = number_sets(group), 0
    ends, values = np.empty((len(data), 2), np.int32), np.empty(len(data))
    for node in range(len(group)):
        for at in range(indptr[node], indptr[node + 1]):
            ends[found, 0], ends[found, 1] = group[node], group[indices[at]]
            values[found] = data[at]
            found += ends[found, 0] < ends[found, 1]
    return group, count, ends[:found], values[:found]
