"""scipy's LOBPCG, started and preconditioned by a hierarchy, and run until its errors are small.

The problem is scaled so that its largest eigenvalues are about 1.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse.linalg import lobpcg

from segmenter.errors import SegmenterError
from segmenter.spectral.multigrid import Hierarchy

ACCURACY = 4e-4  # the error of an eigenvalue, relative to it
CROWDED = 1e-3  # eigenvalues above this lie close together, so their errors may grow no further
IN_BULK = 0.1  # of the accuracy, as errors are underestimated among crowded eigenvalues
ROUNDING = 1e-14  # eigenvalues mean nothing below this
SHIFT = 0.2  # of the preconditioner, relative to the largest eigenvalue sought
ROUNDS = (1, 1, 2, 4, 8, 16, 32, 64, 128, 256)  # iterations between checks
_UNPRINTED: dict[str, Any] = {"threshold": 0, "edgeitems": 0, "formatter": {"all": str}}


def block_limit(wanted: int) -> int:
    """How many vectors may be iterated: spare ones speed up the last of those wanted."""
    return wanted + 2 + wanted // 8


def lowest_eigenpairs(
    hierarchy: Hierarchy, wanted: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest eigenpairs of the finest level, beyond its null space."""
    shift = max(SHIFT * hierarchy.values[wanted - 1], 10 * ROUNDING)
    random = np.random.default_rng(seed)
    with suppress(ValueError):  # a breakdown, or no convergence
        return _converge(hierarchy, *hierarchy.start(wanted, shift, random), wanted, shift, random)
    with suppress(ValueError):
        vectors = random.standard_normal((len(hierarchy.null), block_limit(wanted)))
        return _converge(hierarchy, np.zeros(vectors.shape[1]), vectors, wanted, shift, random)
    raise SegmenterError("the eigensolver did not converge; try another seed, or solver='dense'")


def _converge(
    hierarchy: Hierarchy,
    values: np.ndarray,
    vectors: np.ndarray,
    wanted: int,
    shift: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    finest, precondition = hierarchy.levels[0], partial(hierarchy.cycle, shift=shift)
    close = np.searchsorted(values, 1.1 * values[wanted - 1], side="right")
    vectors = np.ascontiguousarray(vectors[:, : np.clip(close, wanted + 1, block_limit(wanted))])
    for iterations in ROUNDS:
        if iterations > 8:  # LOBPCG gives up when residuals are dependent; noise parts them
            vectors += 1e-6 * vectors.std() * random.standard_normal(vectors.shape)
        # A residual this small passes the check below, whichever modes it lies in.
        tolerance = 0.1 * np.sqrt(_allowed(values[0], hierarchy) * shift)
        with np.printoptions(**_UNPRINTED):  # it prints arrays into its warnings
            values, vectors = lobpcg(
                finest.laplacian.__matmul__,
                vectors,
                M=precondition,
                Y=hierarchy.null,
                tol=tolerance,
                maxiter=iterations - 1,  # it counts from 0
                largest=False,
            )
        # r . L^-1 r estimates an eigenvalue's error, of which the length of r says little.
        residuals = finest.laplacian.add_product(vectors, np.multiply(vectors, -values, order="C"))
        errors = np.einsum("ij,ij->j", residuals, precondition(residuals))[:wanted]
        del residuals  # LOBPCG's next round is the peak of memory
        if (errors <= _allowed(values[:wanted], hierarchy)).all():
            return values[:wanted], vectors[:, :wanted]
    raise ValueError("no convergence")


def _allowed(values: np.ndarray, hierarchy: Hierarchy) -> np.ndarray:
    """A large graph's crowd closer than any clusters are apart, and could be refined for ever."""
    return (
        ACCURACY * np.maximum(values.clip(0, CROWDED), hierarchy.large * IN_BULK * values)
        + ROUNDING
    )
