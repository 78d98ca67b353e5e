"""scipy's LOBPCG, started and preconditioned by a hierarchy, and run until its errors are small."""

import numpy as np
from scipy.sparse.linalg import lobpcg

from segmenter.errors import SegmenterError
from segmenter.spectral.multigrid import Hierarchy, product

ACCURACY = 1e-4  # the estimated relative error of an eigenvalue
ROUNDING = 1e-14  # eigenvalues mean nothing below this, as the largest are about 1
ROUNDS = (1, 2, 4, 8, 16, 32, 64, 128, 256)  # iterations between checks


def lowest_eigenpairs(
    hierarchy: Hierarchy, null: np.ndarray, wanted: int, block: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """`block` Ritz pairs beyond the null space, of which the lowest `wanted` have converged."""
    finest = hierarchy.levels[0]
    root = np.sqrt(finest.mass)[:, None]
    matrix = finest.laplacian.copy()
    matrix.data /= np.repeat(root, np.diff(matrix.indptr)) * root[matrix.indices, 0]
    shift = max(0.2 * hierarchy.values[wanted - 1], 10 * ROUNDING)

    def precondition(residuals: np.ndarray) -> np.ndarray:
        solution = hierarchy.cycle(np.multiply(residuals, root, order="C"), shift)
        solution *= root
        return solution

    vectors = hierarchy.start(block) * root
    random = np.random.default_rng(seed)
    for iterations in ROUNDS:
        if iterations > 8:
            vectors += 1e-6 * root / np.linalg.norm(root) * random.standard_normal(vectors.shape)
        values, vectors = lobpcg(
            lambda x: product(matrix, x),
            vectors,
            M=precondition,
            Y=null * root,
            tol=ROUNDING,
            maxiter=iterations - 1,
            largest=False,
        )
        residuals = product(matrix, vectors[:, :wanted]) - vectors[:, :wanted] * values[:wanted]
        errors = np.einsum("ij,ij->j", residuals, precondition(residuals))
        if (errors <= ACCURACY * values[:wanted] + ROUNDING).all():
            return values.clip(0), vectors / root
    raise SegmenterError('the eigensolver did not converge; try another seed, or solver="dense"')
