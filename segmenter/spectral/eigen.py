"""The smallest eigenpairs of L v = lambda M v, for a graph's Laplacian L and a diagonal M."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segmenter.errors import SegmenterError
from segmenter.options import Solver
from segmenter.spectral.blocks import Rows
from segmenter.spectral.dense import dense_eigenpairs
from segmenter.spectral.isolation import isolated
from segmenter.spectral.iteration import block_limit, lowest_eigenpairs
from segmenter.spectral.multigrid import Hierarchy

AUTO_DENSE_NODES = 200  # about where the two solvers take equally long
MAX_DENSE_NODES = 12_000  # some minutes, and 5 GB
MAX_ENTRIES = 50_000_000  # nodes times eigenvectors; LOBPCG needs up to 140 bytes for each


@dataclass(frozen=True, eq=False)
class Spectrum:
    values: np.ndarray
    """Rising, from 0."""
    vectors: np.ndarray
    """(nodes, len(values)), M-orthonormal. The first is constant."""
    solver: str
    """Which solver ran: "amg" or "dense"."""

    def first(self, count: int) -> "Spectrum":
        return Spectrum(self.values[:count], self.vectors[:, :count].copy(), self.solver)


class Eigenproblem:
    """Set up once and solved many times, from any thread. No result depends on earlier calls.

    `weights` is symmetric and non-negative with a zero diagonal, and `mass` is positive.
    """

    def __init__(
        self, weights: sparse.csr_array, mass: np.ndarray, solver: Solver = "auto", seed: int = 0
    ) -> None:
        self._mass, self._seed = np.asarray(mass, float), seed
        self._dense = solver == "dense" or (solver == "auto" and len(mass) <= AUTO_DENSE_NODES)
        degrees = weights @ np.ones(len(mass))
        self._scale = (degrees / mass).max() or 1.0
        weights = _without_negligible(weights, self._mass * self._scale)
        self._laplacian = _laplacian(weights, self._scale)
        # "strong" is the same for a symmetric matrix, and spares a transpose.
        self.components, component = connected_components(weights, connection="strong")
        heaviest_first = np.argsort(-np.bincount(component, self._mass), kind="stable")
        self._component = np.argsort(heaviest_first)[component]
        self._hierarchies: dict[int, Hierarchy] = {}

    @isolated()
    def smallest(self, count: int) -> Spectrum:
        """The `count` smallest eigenpairs, for 1 <= count <= nodes."""
        null = self._null(count)
        wanted, modes = count - null.shape[1], self._modes(count)
        solver = "amg" if modes else "dense"
        if not wanted:
            return Spectrum(np.zeros(count), null, solver)
        if modes:
            values, vectors = lowest_eigenpairs(self._hierarchy(modes), wanted, self._seed)
            vectors /= np.sqrt(self._mass)[:, None]
        else:
            check_solvable(len(null), count, dense=True)
            values, vectors = dense_eigenpairs(self._laplacian, self._mass, null)
        values = np.concatenate([np.zeros(null.shape[1]), values[:wanted].clip(0) * self._scale])
        return Spectrum(values, np.hstack([null, vectors[:, :wanted]]), solver)

    @isolated()
    def below(self, threshold: float, most: int | None = None) -> Spectrum:
        """The eigenpairs under `threshold`: at least one, and no more than `most`."""
        nodes = len(self._mass)
        most = min(most or nodes, nodes)
        count = min(self.components + 1, most)
        # The coarsest level counts them, but may count too few: solve until one lies above.
        while modes := self._modes(count):
            coarse = self._hierarchy(modes).values * self._scale
            count = max(count, self.components + int((coarse < 1.1 * threshold).sum()) + 1)
            if self._modes(count := min(count, most)) == modes:
                spectrum = self.smallest(count)
                if spectrum.values[-1] >= threshold or count == most:
                    break
                count = min(count + 2 + count // 4, most)
        else:
            spectrum = self.smallest(most)
        return spectrum.first(max(1, int((spectrum.values < threshold).sum())))

    def _modes(self, count: int) -> int:
        """How many modes a hierarchy should resolve for `count` eigenpairs; 0 to solve densely."""
        nodes, block = len(self._mass), block_limit(count)
        if self._dense or nodes < 5 * block:  # LOBPCG's own limit
            return 0
        # Powers of two, so that few hierarchies serve every count. A large graph affords more.
        least = max(32, block + 4, int(np.sqrt(nodes) / 8))
        return min(1 << (least - 1).bit_length(), nodes // 5)

    def _hierarchy(self, modes: int) -> Hierarchy:
        if modes not in self._hierarchies:
            null = self._null(self.components)
            self._hierarchies[modes] = Hierarchy(self._laplacian, self._mass, null, modes)
        return self._hierarchies[modes]

    def _null(self, count: int) -> np.ndarray:
        """Up to `count` exact eigenvectors of eigenvalue 0, starting with the constant one.

        If that is too few to tell all components apart, the lightest ones count as one.
        """
        check_solvable(len(self._mass), count)
        groups = min(count, self.components)
        group = np.minimum(self._component, groups - 1)
        # Helmert's contrasts: each sets one group against all the lighter ones.
        own = np.bincount(group, self._mass)
        onward = np.cumsum(own[::-1])[::-1]
        ratio, length = np.sqrt(onward[1:]) / np.sqrt(own[:-1]), np.sqrt(onward[:-1])
        contrasts = np.eye(groups, groups - 1) * ratio - np.tri(groups, groups - 1, -1) / ratio
        return np.hstack([np.full((groups, 1), onward[0] ** -0.5), contrasts / length])[group]


def check_solvable(nodes: int, count: int, dense: bool = False) -> None:
    if dense and nodes > MAX_DENSE_NODES:
        raise SegmenterError(
            f"the dense solver takes up to {MAX_DENSE_NODES:,} nodes, not {nodes:,};"
            " use solver='auto', or fewer clusters"
        )
    if nodes * count > MAX_ENTRIES:
        raise SegmenterError(
            f"{count:,} eigenvectors of {nodes:,} nodes are too many;"
            f" the largest possible k is {MAX_ENTRIES // nodes:,}"
        )


def _without_negligible(weights: sparse.csr_array, unit: np.ndarray) -> sparse.csr_array:
    """Drop the edges that rounding would lose at both ends, so that components show as such."""
    least = 1e-17 * unit
    if weights.data.min(initial=np.inf) > least.max():
        return weights
    limits = np.minimum(np.repeat(least, np.diff(weights.indptr)), least[weights.indices])
    weights = weights.copy()
    weights.data[weights.data <= limits] = 0
    weights.eliminate_zeros()
    return weights


def _laplacian(weights: sparse.csr_array, scale: float) -> Rows:
    nodes = np.arange(len(weights.indptr), dtype=np.int32)
    indptr = weights.indptr.astype(np.int32) + nodes
    edge = np.ones(indptr[-1], bool)
    edge[indptr[:-1]] = False
    indices, data = np.empty(len(edge), np.int32), np.zeros(len(edge))
    indices[indptr[:-1]], indices[edge] = nodes[:-1], weights.indices
    data[edge] = weights.data / -scale
    data[indptr[:-1]] = -np.add.reduceat(data, indptr[:-1])
    return Rows(indptr, indices, data)
