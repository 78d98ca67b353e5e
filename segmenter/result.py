"""What `segment` and `cutout` return."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from segmenter.image import Picture
from segmenter.labels.drawing import overlay
from segmenter.labels.measures import Region, measure
from segmenter.labels.runs import Runs


@dataclass(frozen=True, eq=False)
class Segmentation:
    labels: np.ndarray = field(repr=False)
    """(H, W) int32: segments 1..k by falling area, and 0 for pixels left out.

    Segments made from marks keep the marks' numbers, which may have gaps.
    """
    k: int
    """The number of segments."""
    eigenvalues: np.ndarray = field(repr=False)
    """The smallest eigenvalues, rising. Empty where the solver is "direct"."""
    eigenvectors: np.ndarray = field(repr=False)
    """(nodes, len(eigenvalues)): one row per superpixel."""
    ncut: float
    """The normalized cut value of the partition of the graph."""
    solver: str
    """Which solver ran: "amg" or "dense", or "direct" for hints, a prior or many islands."""
    picture: Picture = field(repr=False)
    """The upright source."""
    nodes: np.ndarray = field(repr=False)
    """(h, w) int32 at the working resolution: each pixel's graph node, or -1 if left out."""
    weights: sparse.csr_array = field(repr=False)
    """(nodes, nodes) symmetric edge weights."""

    def masks(self) -> np.ndarray:
        """(k, H, W) bool: one mask for each segment, by rising label."""
        numbers = Runs.of(self.labels).numbers
        return self.labels == numbers[numbers > 0, None, None]

    def overlay(self) -> np.ndarray:
        """(H, W, 3) uint8: the picture with its segments tinted and outlined."""
        return overlay(self.picture, self.labels)

    def regions(self) -> list[Region]:
        """Each segment's area, box, centroid and mean value, by rising label."""
        return measure(self.picture, self.labels)
