"""The AMG hierarchy: LOBPCG's preconditioner, and the source of its start vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from segmenter.spectral.aggregation import transfers
from segmenter.spectral.blocks import Rows
from segmenter.spectral.dense import coarse_eigenpairs
from segmenter.spectral.galerkin import FillInError, coarsen

LARGE = 10_000  # nodes from which work on coarse levels is cheap beside an iteration of LOBPCG
FILL_IN = 2  # times a level's entries, that the next may have
MAX_STEPS = 5  # on each level of a large graph; then LOBPCG's faster convergence pays
SETTLED = 0.01  # a step that changes the eigenvalues by a smaller share is the last
MARGIN = 1.3  # how much too high an eigenvalue may come out, for each level of coarsening
TRUSTED = 0.2  # share of a merged node's Rayleigh quotient below which merging loses no mode


@dataclass(frozen=True)
class Level:
    laplacian: Rows
    mass: Rows | None
    """None for the identity."""
    prolong: Rows
    aggregates: int

    @cached_property
    def diagonal(self) -> np.ndarray:
        return self.laplacian.diagonal()

    def weigh(self, vectors: np.ndarray) -> np.ndarray:
        return vectors if self.mass is None else self.mass @ vectors


class Hierarchy:
    """Ever coarser copies of L v = lambda M v, the last one solved exactly.

    That one leaves out the null space, and resolves the lowest `modes` or so. Its `values`
    bound the true ones from above, and may skip some beyond `reach`. The finest level is in
    standard form, for y = M^1/2 v.
    """

    def __init__(self, laplacian: Rows, mass: np.ndarray, null: np.ndarray, modes: int) -> None:
        root = np.sqrt(mass)
        self.null, moments = null * root[:, None], null * mass[:, None]
        self.levels: list[Level] = []
        self.reach, self.large = np.inf, len(mass) > LARGE
        self._has_hubs = False
        inertia = laplacian._replace(data=np.zeros_like(laplacian.data))
        inertia.data[inertia.indptr[:-1]] = mass
        while len(moments) > 4 * modes:
            # A loosely tied node is nearly an eigenvector, which plain AMG would merge away.
            quotients = laplacian.diagonal() / inertia.diagonal()
            loosest = np.argpartition(quotients, modes)
            self.reach = min(self.reach, TRUSTED * quotients[loosest[modes]])
            prolong, restrict, coarse = self._coarsened(laplacian, inertia, kept=loosest[:modes])
            moments = restrict @ moments
            if self.levels:
                level = Level(laplacian, inertia, prolong, len(moments))
            else:
                standard = laplacian.scaled_rows(1 / root).scaled_columns(1 / root)
                level = Level(standard, None, prolong.scaled_rows(root), len(moments))
            self.levels.append(level)
            laplacian, inertia = coarse
        self.values, self.vectors = coarse_eigenpairs(laplacian, inertia, moments)

    def _coarsened(
        self, laplacian: Rows, mass: Rows, kept: np.ndarray
    ) -> tuple[Rows, Rows, tuple[Rows, Rows]]:
        """Smoothing would tie all the neighbours of a hub to each other, on level after level."""
        transfer = transfers(laplacian, kept, smoothed=not self._has_hubs)
        try:
            return *transfer, coarsen(laplacian, mass, *transfer, FILL_IN * len(mass.data))
        except FillInError:
            self._has_hubs = True
            return self._coarsened(laplacian, mass, kept)

    def start(
        self, wanted: int, shift: float, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Carry the coarsest eigenpairs up to the finest level, improving them on the way.

        Coarsening reorders eigenvalues, so those that may yet drop among the `wanted` come along.
        """
        values, vectors = self.values, self.vectors
        for depth, level in reversed(list(enumerate(self.levels))):
            close = np.searchsorted(values, MARGIN ** (depth + 1) * values[wanted - 1])
            count = np.clip(close, wanted + 1, wanted + 4 + wanted // 4 + 8 * depth)
            values, vectors = values[:count], level.prolong @ vectors[:, :count]
            if not depth and self.values[wanted - 1] > self.reach:
                # A mode that the start lacks would never be found, and noise holds every mode.
                vectors += random.standard_normal(vectors.shape) / np.sqrt(len(vectors))
            if self.large or not depth:
                values, vectors = self._improve(values, vectors, wanted, shift, depth)
        return values, vectors

    def _improve(
        self, values: np.ndarray, vectors: np.ndarray, wanted: int, shift: float, depth: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Steps of inverse iteration, each by one cycle and followed by Rayleigh-Ritz."""
        level, spare = self.levels[depth], np.empty_like(vectors)
        for _ in range(MAX_STEPS if self.large else 1):
            np.multiply(level.weigh(vectors), values, out=spare)
            self.cycle(spare, shift, depth, guess=vectors)
            spare.fill(0)
            stiffness = vectors.T @ level.laplacian.add_product(vectors, spare)
            inertia = vectors.T @ level.weigh(vectors)
            before, (values, rotation) = values, linalg.eigh(stiffness, inertia, check_finite=False)
            vectors, spare = np.matmul(vectors, rotation, out=spare), vectors
            if (abs(before - values) < SETTLED * (values + shift))[:wanted].all():
                break
        return values, vectors

    def cycle(
        self, rhs: np.ndarray, shift: float, depth: int = 0, guess: np.ndarray | None = None
    ) -> np.ndarray:
        """Modes below `shift` are damped, or they would drown the others."""

        def coarsest(left: np.ndarray) -> np.ndarray:
            return self.vectors @ (self.vectors.T @ left / (self.values + shift)[:, None])

        return cycle(self.levels[depth:], coarsest, rhs, shift, guess)


def cycle(
    levels: list[Level],
    coarsest: Callable[[np.ndarray], np.ndarray],
    rhs: np.ndarray,
    shift: float = 0,
    guess: np.ndarray | None = None,
) -> np.ndarray:
    """Roughly solve L x = rhs for all columns at once, by a symmetric multigrid cycle.

    A `guess` is updated.
    """
    if not levels:
        return coarsest(rhs)
    level, *coarser = levels
    matrix, rhs = level.laplacian, np.ascontiguousarray(rhs)
    pivots = level.diagonal + shift * (1 if level.mass is None else level.mass.diagonal())
    solution = np.zeros(rhs.shape) if guess is None else guess
    matrix.relax(pivots, rhs, solution, backward=False)
    left = np.zeros((level.aggregates, rhs.shape[1]))
    matrix.restricted_residual(level.prolong, rhs, solution, left)
    level.prolong.add_product(cycle(coarser, coarsest, left, shift), solution)
    matrix.relax(pivots, rhs, solution, backward=True)
    return solution
