"""Spread values over the graph: the regularised Laplacian solve (L + C) x = C prior."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from segmenter.graph.regions import RegionGraph, symmetric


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
    return lambda prior: factors.solve(firmness[:, None] * prior)
