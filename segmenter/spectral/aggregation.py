"""Smoothed aggregation that keeps a Laplacian's lowest modes on the coarse level."""

import numpy as np
from pyamg import amg_core

from segmenter.jit import kernel
from segmenter.spectral.blocks import Rows

STRONG = 0.5  # share of its ends' strongest ties from which a tie may lie inside an aggregate
FAINT = 0.05  # share of a node's strongest tie below which smoothing would only add fill-in
DAMPING = 0.8  # of the Jacobi step; on image graphs it converges faster than the usual 2/3


def transfers(laplacian: Rows, kept: np.ndarray, smoothed: bool = True) -> tuple[Rows, Rows]:
    """The (nodes, aggregates) interpolation, whose rows sum to 1, and its transpose.

    No two of the nodes in `kept` share an aggregate. Unless `smoothed`, a node follows its own
    aggregate alone, which is weaker and much cheaper to coarsen with.
    """
    indptr, indices, data = laplacian
    nodes = len(indptr) - 1
    ties = Rows(indptr, indices, data / -laplacian.diagonal().max())  # pyamg squares them
    closest = _mark_strongest(*ties.unsigned())
    closest[kept] = kept
    alone = np.flatnonzero(closest == np.arange(nodes))
    ties.data[indptr[alone]] = np.inf  # beside which no tie is strong

    # pyamg's compiled routines: on a small graph its wrappers cost more than they do.
    strong = [np.empty_like(array) for array in ties]
    amg_core.symmetric_strength_of_connection(nodes, STRONG, *ties, *strong)
    aggregate, roots = np.empty((2, nodes), np.int32)
    count = amg_core.standard_aggregation(nodes, *strong[:2], aggregate, roots)

    aggregate[alone] = count + np.arange(len(alone))
    # Following strongest ties ends in an aggregate, since they grow along the way.
    while len(loose := np.flatnonzero(aggregate < 0)):
        aggregate[loose] = aggregate[closest[loose]]
    plain = np.arange(nodes + 1, dtype=np.int32), aggregate, np.ones(nodes)
    prolong = Rows(*(_smooth(*ties.unsigned(), aggregate) if smoothed else plain))
    return prolong, prolong.transposed(count + len(alone))


@kernel
def _mark_strongest(indptr: np.ndarray, indices: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """Zero negative ties, put each row's largest on its diagonal, and return where that leads."""
    closest = np.empty(len(indptr) - 1, np.int32)
    for node in range(len(closest)):
        strongest = 0.0
        closest[node] = node
        for at in range(indptr[node] + 1, indptr[node + 1]):
            if ties[at] < 0:
                ties[at] = 0.0
            elif ties[at] > strongest:
                strongest = ties[at]
                closest[node] = indices[at]
        ties[indptr[node]] = strongest
    return closest


@kernel
def _smooth(
    indptr: np.ndarray, indices: np.ndarray, ties: np.ndarray, aggregate: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the aggregates' indicators after a Jacobi step along all but faint ties."""
    starts = np.empty(len(indptr), np.int32)
    columns = np.empty(len(ties), np.int32)
    shares = np.empty(len(ties))
    slot_of = np.zeros(len(aggregate), np.int32)
    starts[0] = end = 0
    for node in range(len(aggregate)):
        least, degree = FAINT * ties[indptr[node]], 0.0
        for at in range(indptr[node] + 1, indptr[node + 1]):
            degree += ties[at]
        own = end
        columns[own], shares[own] = aggregate[node], 1.0
        end += 1
        for at in range(indptr[node] + 1, indptr[node + 1]):
            column = aggregate[indices[at]]
            if ties[at] > least and column != aggregate[node]:
                if slot_of[column] <= own:  # from an earlier row
                    slot_of[column], columns[end], shares[end] = end, column, 0.0
                    end += 1
                share = DAMPING * ties[at] / degree
                shares[slot_of[column]] += share
                shares[own] -= share
        starts[node + 1] = end
    return starts, columns[:end], shares[:end]
