"""What a weighting returns."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Affinity:
    weights: np.ndarray
    """The weight of each edge of the region graph."""
    levels: np.ndarray
    """Each edge's strength as a boundary, from 0 to 1."""
    looks: np.ndarray
    """(nodes, C) mean colours or grays."""
    threshold: float
    """At the default detail, each eigenvalue below this stands for one segment."""
    embedding: np.ndarray | None = None
    """(nodes, C), where a trained model ran: nodes of one object lie close together."""
    semantics: np.ndarray | None = None
    """(layers, nodes, C), where the backbone ran: its features at each node."""
