"""How good a partition is."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class CutValues(NamedTuple):
    cut: float
    """The weight of the edges between parts."""
    ratio_cut: float
    """The sum over parts of the weight that leaves, over the number of nodes."""
    ncut: float
    """The sum over parts of the weight that leaves, over the volume."""


def cut_values(
    weights: sparse.csr_array, labels: np.ndarray, mass: np.ndarray | None = None
) -> CutValues:
    """Score labels 0, 1, ...; a part's volume is its `mass`, or else the sum of its degrees."""
    sizes, leaving = np.bincount(labels), leaving_weights(weights, labels)
    volumes = np.bincount(labels, weights.sum(axis=1) if mass is None else mass)
    cut = leaving > 0  # the other parts may have no volume, or no nodes
    return CutValues(
        float(leaving.sum() / 2),
        float((leaving[cut] / sizes[cut]).sum()),
        float((leaving[cut] / volumes[cut]).sum()),
    )


def leaving_weights(weights: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    source = np.repeat(labels, np.diff(weights.indptr))
    crossing = source != labels[weights.indices]
    return np.bincount(source[crossing], weights.data[crossing], labels.max() + 1).astype(float)
