"""What a weighting returns."""

from dataclasses import dataclass

import numpy as np

from segmenter.graph.regions import RegionGraph
from segmenter.image.working import WorkingImage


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
    tokens: np.ndarray | None = None
    """(C, rows, columns) the backbone's features of the whole image, where it has run."""


def plain_looks(image: WorkingImage, graph: RegionGraph, affinity: Affinity) -> np.ndarray:
    return affinity.looks
