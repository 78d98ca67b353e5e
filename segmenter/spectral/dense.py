"""Dense eigensolvers, for small graphs and for the coarsest level of large ones.

Both push the known null space down to -1, where it cannot mix with eigenvalues near zero.
"""

import numpy as np
from scipy import linalg

from segmenter.spectral.blocks import Rows

LIGHT = 1e-20  # share of the largest mass below which a node's entries drown in rounding


def dense_eigenpairs(
    laplacian: Rows, mass: np.ndarray, null: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """All eigenpairs of L v = lambda M v beyond the M-orthonormal vectors `null`."""
    root = np.sqrt(mass)
    matrix = _scaled(laplacian, root)
    matrix -= (null * root[:, None]) @ (null.T * root)
    values, vectors = linalg.eigh(matrix, overwrite_a=True, driver="evd")
    values, vectors = values[null.shape[1] :], vectors[:, null.shape[1] :]
    drowned = (mass < LIGHT * mass.max())[:, None] & (abs(vectors) < np.sqrt(LIGHT))
    vectors /= root[:, None]
    if drowned.any():
        _restore(laplacian, mass, values, vectors, drowned)
    return values, vectors


def coarse_eigenpairs(
    laplacian: Rows, mass: Rows, moments: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same for a full M, given M times the null vectors."""
    root = np.sqrt(mass.diagonal())
    stiffness, inertia = _scaled(laplacian, root), _scaled(mass, root)
    # Should two coarse nodes interpolate alike, their difference gets a high eigenvalue, not 0/0.
    stiffness.flat[:: len(root) + 1] *= 1 + 1e-10
    inertia.flat[:: len(root) + 1] *= 1 + 1e-12
    stiffness -= (moments / root[:, None]) @ (moments.T / root)
    values, vectors = linalg.eigh(stiffness, inertia, check_finite=False)
    return values[moments.shape[1] :].clip(0), vectors[:, moments.shape[1] :] / root[:, None]


def _scaled(matrix: Rows, root: np.ndarray) -> np.ndarray:
    dense = np.zeros((len(root), len(root)))
    rows = np.repeat(np.arange(len(root)), np.diff(matrix.indptr))
    dense[rows, matrix.indices] = matrix.data / root[rows] / root[matrix.indices]
    return dense


def _restore(
    laplacian: Rows, mass: np.ndarray, values: np.ndarray, vectors: np.ndarray, drowned: np.ndarray
) -> None:
    """Work out the drowned entries, such as a far outlier's, from their neighbours'."""
    pivots = laplacian.diagonal()[:, None] - mass[:, None] * values
    vectors[drowned] = 0
    solvable = drowned & (pivots > 0.1 * laplacian.diagonal()[:, None])
    for _ in range(3):  # outliers may hang on other outliers
        residuals = laplacian @ vectors - mass[:, None] * values * vectors
        vectors[solvable] -= residuals[solvable] / pivots[solvable]
