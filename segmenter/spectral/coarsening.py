"""One step of smoothed aggregation that keeps a Laplacian's lowest modes on the coarse level."""

import numpy as np
from pyamg import amg_core
from scipy import sparse

from segmenter.jit import kernel

STRONG = 0.4  # share of its ends' strongest ties from which a tie may lie inside an aggregate
SMOOTHED = 0.1  # share of a node's strongest tie below which a tie would only add fill-in
DAMPING = 2 / 3  # the usual 4/3 over the spectral radius of D^-1 L, which is at most 2


def prolongator(laplacian: sparse.csr_array, mass: np.ndarray, keep: int) -> sparse.csr_array:
    """(nodes, aggregates) interpolation weights, with rows that sum to 1.

    A loosely tied node is nearly an eigenvector, which plain AMG would leave to the smoother.
    So the `keep` nodes with the lowest Rayleigh quotients stay aggregates of their own.
    """
    nodes = len(mass)
    kept = np.zeros(nodes, bool)
    kept[np.argpartition(laplacian.diagonal() / mass, keep)[:keep]] = True
    indptr, indices = laplacian.indptr, laplacian.indices
    ties, closest = _ties(indptr, indices, laplacian.data, kept)

    # pyamg's compiled routines: its wrappers cost more than they do on a small graph.
    strong = np.empty_like(indptr), np.empty_like(indices), np.empty_like(ties)
    amg_core.symmetric_strength_of_connection(nodes, STRONG, indptr, indices, ties, *strong)
    aggregate, roots = np.empty((2, nodes), np.int32)
    count = amg_core.standard_aggregation(nodes, *strong[:2], aggregate, roots)

    alone = np.flatnonzero((aggregate < 0) & (closest == np.arange(nodes)))
    aggregate[alone] = count + np.arange(len(alone))
    count += len(alone)
    # Following strongest ties ends in an aggregate, since they grow along the way.
    while len(loose := np.flatnonzero(aggregate < 0)):
        aggregate[loose] = aggregate[closest[loose]]
    return sparse.csr_array(_smooth(indptr, indices, ties, aggregate), shape=(nodes, count))


@kernel
def _ties(
    indptr: np.ndarray, indices: np.ndarray, entries: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Edge weights with each row's largest on the diagonal, and the neighbour that has it.

    A kept or isolated node is its own closest, and none of its ties counts as strong.
    """
    ties = np.empty(len(entries))
    closest = np.empty(len(kept), np.int32)
    for node in range(len(kept)):
        strongest, diagonal = 0.0, -1
        closest[node] = node
        for at in range(indptr[node], indptr[node + 1]):
            ties[at] = -entries[at] if entries[at] < 0 else 0.0
            if indices[at] == node:
                diagonal = at
            elif ties[at] > strongest and not kept[node]:
                strongest = ties[at]
                closest[node] = indices[at]
        if diagonal >= 0:
            ties[diagonal] = strongest if strongest > 0 else np.inf
    return ties, closest


@kernel
def _smooth(
    indptr: np.ndarray, indices: np.ndarray, ties: np.ndarray, aggregate: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR arrays of the aggregates' indicators after a Jacobi step along the firmer ties."""
    nodes = len(aggregate)
    shares = np.empty(len(ties) + nodes)
    columns = np.empty(len(ties) + nodes, np.int32)
    starts = np.empty(nodes + 1, np.int32)
    starts[0] = end = 0
    for node in range(nodes):
        least, degree = np.inf, 0.0
        for at in range(indptr[node], indptr[node + 1]):
            if indices[at] == node:
                least = SMOOTHED * ties[at]
            else:
                degree += ties[at]
        own = end
        columns[own], shares[own] = aggregate[node], 1.0
        end += 1
        for at in range(indptr[node], indptr[node + 1]):
            column = aggregate[indices[at]]
            if ties[at] > least and column != aggregate[node]:
                slot = own + 1
                while slot < end and columns[slot] != column:
                    slot += 1
                if slot == end:
                    columns[slot], shares[slot] = column, 0.0
                    end += 1
                share = DAMPING * ties[at] / degree
                shares[slot] += share
                shares[own] -= share
        starts[node + 1] = end
    return shares[:end], columns[:end], starts
