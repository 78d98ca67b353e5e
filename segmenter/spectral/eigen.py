"""The smallest eigenpairs of L v = lambda M v, for a graph's Laplacian L and a diagonal M."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segmenter.options import Solver
from segmenter.spectral.isolation import isolated
from segmenter.spectral.iteration import lowest_eigenpairs
from segmenter.spectral.multigrid import Hierarchy, dense_eigenpairs

DENSE_NODES = 200


@dataclass(frozen=True, eq=False)
class Spectrum:
    values: np.ndarray
    """Rising, from 0."""
    vectors: np.ndarray
    """(nodes, len(values)), M-orthonormal. The first is constant."""
    solver: str
    """Which solver ran: "amg" or "dense"."""

    def first(self, count: int) -> "Spectrum":
        return Spectrum(self.values[:count], self.vectors[:, :count], self.solver)


class Eigenproblem:
    def __init__(
        self, weights: sparse.csr_array, mass: np.ndarray, solver: Solver = "auto", seed: int = 0
    ) -> None:
        self.mass, self.seed = np.asarray(mass, float), seed
        self.dense = solver == "dense" or (solver == "auto" and len(mass) <= DENSE_NODES)
        laplacian = (sparse.diags_array(weights.sum(axis=1)) - weights).tocsr()
        laplacian.indices = laplacian.indices.astype(np.int32)
        laplacian.indptr = laplacian.indptr.astype(np.int32)
        self.laplacian = laplacian
        self.components, component = connected_components(laplacian, connection="strong")
        self.rank = np.argsort(np.argsort(-np.bincount(component, mass), kind="stable"))[component]
        self.hierarchies: dict[int, Hierarchy] = {}

    @isolated()
    def smallest(self, count: int) -> Spectrum:
        null = self._null(min(count, self.components))
        wanted = count - null.shape[1]
        block = wanted + 2 + wanted // 8
        solver = "dense" if self.dense or self._modes(block) * 5 > len(self.mass) else "amg"
        if not wanted:
            return Spectrum(np.zeros(count), null, solver)
        if solver == "dense":
            values, vectors = dense_eigenpairs(self.laplacian, self.mass, null, wanted)
        else:
            hierarchy = self._hierarchy(block)
            values, vectors = lowest_eigenpairs(hierarchy, null, wanted, block, self.seed)
        values = np.concatenate([np.zeros(null.shape[1]), values])
        return Spectrum(values, np.hstack([null, vectors]), solver).first(count)

    @isolated()
    def below(self, threshold: float) -> Spectrum:
        nodes = len(self.mass)
        count = nodes
        if not self.dense and self._modes(1) * 5 <= nodes:
            count = self.components + int((self._hierarchy(1).values < 1.2 * threshold).sum()) + 1
        while True:
            spectrum = self.smallest(min(count, nodes))
            if count >= nodes or spectrum.values[-1] >= threshold:
                return spectrum.first(max(1, int((spectrum.values < threshold).sum())))
            count *= 2

    def _modes(self, block: int) -> int:
        return max(32, 1 << (block + self.components - 1).bit_length())

    def _hierarchy(self, block: int) -> Hierarchy:
        modes = self._modes(block)
        if modes not in self.hierarchies:
            null = self._null(self.components)
            self.hierarchies[modes] = Hierarchy(self.laplacian, self.mass, null, modes)
        return self.hierarchies[modes]

    def _null(self, count: int) -> np.ndarray:
        group = np.minimum(self.rank, count - 1)
        root = np.sqrt(np.bincount(group, self.mass))[:, None]
        basis = np.linalg.qr(np.hstack([root, np.eye(count, count - 1)]))[0]
        return (basis * np.sign(basis[0, 0]) / root)[group]
