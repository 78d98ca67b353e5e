"""Spread values over the graph: the regularised Laplacian solve (L + C) x = C prior."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.jit import kernel


def spreader(
    graph: RegionGraph, levels: np.ndarray, temperature: float, firmness: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Factorise once, and return the map from a (nodes, n) prior to its spread values.

    x minimises the sum of w (x_i - x_j)^2 + firmness (x_i - prior_i)^2, where a boundary of
    level u conducts w = length * exp(-u / temperature).
    """
    weights = graph.length * np.exp(-levels / temperature)
    diagonal = sparse.diags_array(graph.around_nodes(weights) + firmness)
    system = (diagonal - symmetric(graph.pairs, weights, len(graph))).T
    # The matrix is symmetric and positive definite, so it needs no pivoting.
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    # SciPy never frees a factorisation that is dropped by another thread than the one that made it,
    # as a prepared image's may be. So only copies of its triangles are kept.
    lower, upper = factors.L, factors.U
    rows, columns = factors.perm_r.argsort(), factors.perm_c.copy()

    def spread(prior: np.ndarray) -> np.ndarray:
        values = np.ascontiguousarray((firmness[:, None] * prior)[rows], np.float64)
        pivots = upper.diagonal()
        _substitute(lower.indptr, lower.indices, lower.data, np.ones_like(pivots), values, 1)
        _substitute(upper.indptr, upper.indices, upper.data, pivots, values, -1)
        return values[columns]

    return spread


@kernel
def _substitute(
    starts: np.ndarray,
    rows: np.ndarray,
    entries: np.ndarray,
    pivots: np.ndarray,
    values: np.ndarray,
    way: int,
) -> None:
    """Solve in place by a triangle in compressed columns: a lower one for 1, an upper for -1."""
    for turn in range(len(pivots)):
        column = turn if way > 0 else len(pivots) - 1 - turn
        for side in range(values.shape[1]):
            known = values[column, side] / pivots[column]
            for entry in range(starts[column], starts[column + 1]):
                values[rows[entry], side] -= entries[entry] * known
            values[column, side] = known
