"""Conjugate gradients with an AMG preconditioner, for a Laplacian that is tied to known values."""

import numpy as np

from segmenter.spectral.aggregation import transfers
from segmenter.spectral.blocks import Rows
from segmenter.spectral.galerkin import coarsen
from segmenter.spectral.multigrid import Level, cycle

_COARSEST = 50  # nodes
_MOST_STEPS = 100


def solve(matrix: Rows, rhs: np.ndarray, guess: np.ndarray, tolerance: float) -> np.ndarray:
    """Stops once a step moves the solution by less than `tolerance`, as a root mean square."""
    levels, coarse = [], matrix
    while len(coarse.indptr) > _COARSEST:
        prolong, restrict = transfers(coarse, kept=np.empty(0, int), smoothed=False)
        aggregates = len(restrict.indptr) - 1
        if aggregates > 0.7 * len(coarse.indptr):
            break
        levels.append(Level(coarse, None, prolong, aggregates))
        coarse, _ = coarsen(coarse, coarse, prolong, restrict)

    def relaxed(left: np.ndarray) -> np.ndarray:
        """The coarsest level is tiny or hardly tied together, so a few sweeps solve it."""
        out = np.zeros_like(left)
        for backward in (False, True) * 2:
            coarse.relax(coarse.diagonal(), left, out, backward)
        return out

    solution = guess[:, None].copy()
    residual, way, before = rhs[:, None] - matrix @ solution, 0, np.inf
    for _ in range(_MOST_STEPS):
        corrected = cycle(levels, relaxed, residual)
        if (energy := np.vdot(residual, corrected)) <= 0:
            break
        way, before = corrected + energy / before * way, energy
        pushed = matrix @ way
        length = energy / np.vdot(way, pushed)
        solution += length * way
        residual -= length * pushed
        if length * np.linalg.norm(way) < tolerance * np.sqrt(len(way)):
            break
    return solution[:, 0]
