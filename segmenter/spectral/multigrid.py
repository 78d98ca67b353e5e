"""The AMG hierarchy: LOBPCG's preconditioner, and the source of its start vectors."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from segmenter.jit import kernel
from segmenter.spectral.coarsening import prolongator


@dataclass(frozen=True)
class Level:
    laplacian: sparse.csr_array
    diagonal: np.ndarray
    mass: np.ndarray
    prolong: sparse.csr_array
    restrict: sparse.csr_array


class Hierarchy:
    """Ever coarser copies of L v = lambda M v, the last one solved exactly.

    Its `values` and `vectors` leave out the null space, and resolve the lowest `modes` or so.
    """

    def __init__(
        self, laplacian: sparse.csr_array, mass: np.ndarray, null: np.ndarray, modes: int
    ) -> None:
        self.levels: list[Level] = []
        moments = null * mass[:, None]
        while len(mass) > 4 * modes:
            prolong = prolongator(laplacian, mass, modes)
            restrict = prolong.T.tocsr()
            self.levels.append(Level(laplacian, laplacian.diagonal(), mass, prolong, restrict))
            laplacian = restrict @ (laplacian @ prolong)
            mass, moments = restrict @ mass, restrict @ moments
        self.values, self.vectors = dense_eigenpairs(laplacian, mass, moments / mass[:, None])

    def start(self, count: int) -> np.ndarray:
        """The lowest coarse eigenvectors, interpolated to the finest level."""
        vectors = np.ascontiguousarray(self.vectors[:, :count])
        for level in reversed(self.levels):
            vectors = product(level.prolong, vectors)
        return vectors

    def cycle(self, rhs: np.ndarray, shift: float, depth: int = 0) -> np.ndarray:
        """Roughly solve (L + shift M) x = rhs for all columns at once, by a symmetric V-cycle."""
        if depth == len(self.levels):
            return self.vectors @ (self.vectors.T @ rhs / (self.values + shift)[:, None])
        level = self.levels[depth]
        matrix, added = _arrays(level.laplacian), shift * level.mass
        pivots = level.diagonal + added
        solution = np.zeros_like(rhs)
        _gauss_seidel(*matrix, pivots, rhs, solution, False)
        residual = rhs - added[:, None] * solution
        _add_product(*matrix, -1.0, solution, residual)
        correction = self.cycle(product(level.restrict, residual), shift, depth + 1)
        _add_product(*_arrays(level.prolong), 1.0, correction, solution)
        _gauss_seidel(*matrix, pivots, rhs, solution, True)
        return solution


def dense_eigenpairs(
    laplacian: sparse.csr_array, mass: np.ndarray, null: np.ndarray, count: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The lowest `count` eigenpairs, or all, beyond the M-orthonormal null vectors."""
    root = np.sqrt(mass)[:, None]
    matrix = laplacian.toarray() / root / root.T
    # Lifted above the spectrum, the null space cannot mix with eigenvalues near zero.
    matrix += 2 * linalg.norm(matrix, 1) * (null * root) @ (null * root).T
    values, vectors = linalg.eigh(matrix, overwrite_a=True, driver="evd")
    count = count or len(mass) - null.shape[1]
    return values[:count].clip(0), vectors[:, :count] / root


def product(matrix: sparse.csr_array, block: np.ndarray) -> np.ndarray:
    """`matrix @ block`, a few times faster than scipy's."""
    out = np.zeros((matrix.shape[0], block.shape[1]))
    _add_product(*_arrays(matrix), 1.0, np.ascontiguousarray(block), out)
    return out


def _arrays(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Unsigned indices spare the kernels a test for negative ones at every access.
    return matrix.indptr.view(np.uint32), matrix.indices.view(np.uint32), matrix.data


@kernel
def _add_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    entries: np.ndarray,
    factor: float,
    block: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(out)):
        for at in range(indptr[row], indptr[row + 1]):
            entry, other = factor * entries[at], indices[at]
            for column in range(out.shape[1]):
                out[row, column] += entry * block[other, column]


@kernel
def _gauss_seidel(
    indptr: np.ndarray,
    indices: np.ndarray,
    entries: np.ndarray,
    pivots: np.ndarray,
    rhs: np.ndarray,
    solution: np.ndarray,
    backward: bool,
) -> None:
    """One sweep over all columns, for the matrix with `pivots` as its diagonal."""
    rows, columns = rhs.shape
    total = np.empty(columns)
    for step in range(rows):
        row = np.uint32(rows - 1 - step if backward else step)
        for column in range(columns):
            total[column] = rhs[row, column]
        for at in range(indptr[row], indptr[row + 1]):
            entry, other = entries[at], indices[at]
            if other != row:
                for column in range(columns):
                    total[column] -= entry * solution[other, column]
        for column in range(columns):
            solution[row, column] = total[column] / pivots[row]
