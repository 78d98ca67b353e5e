"""What a weighting returns."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Affinity:
    edges: np.ndarray
    """The weight of each edge of the region graph."""
    looks: np.ndarray
    """(nodes, C): nodes that lie close together here are of one class."""
    threshold: float
    """At the default detail, each eigenvalue below this stands for one segment."""
    semantics: np.ndarray | None = None
    """(C, rows, columns) backbone features, which an object prior can reuse."""
