"""Spectral cuts of one image's graph, which share the solver's set-up."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from segmenter.graph.connect import connect_parts
from segmenter.graph.contraction import between_groups, contracted
from segmenter.graph.similar import groups_of_lookalikes
from segmenter.options import CutOptions
from segmenter.spectral.assign import assign
from segmenter.spectral.cuts import cut_values
from segmenter.spectral.eigen import Eigenproblem, Spectrum
from segmenter.spectral.polish import polish

_DETAIL_POWER = 3  # makes the number of segments in a photo grow about in step with `detail`
_CLEAR_GAP, _GAP_REACH = 3, 5  # a ratio of eigenvalues, and how far past the threshold it may lie
_FEW, _SMALL_GRAPH = 12, 10_000
_CONTRACTED_DETAIL = 2.2  # the highest `detail` whose eigenvalues a contracted graph must keep
_LEAST_GROUPS = 80  # what LOBPCG needs for a few eigenvectors
_GROUPS, _EACH_GROUP = 400, 7  # of lookalikes, and the fewest nodes for each
_MOST_ISLANDS = 50  # each costs an eigenvector over all nodes, unless they are cut one by one
_CHOSEN_ENTRIES = 12_000_000  # nodes times eigenvectors: under 2 GB
_CHOSEN_WORK = 3e8  # nodes times eigenvectors squared: some seconds
_CLASS_ENTRIES, _LEAST_CLASSES = 250_000, 24  # the eigenvalues of lookalikes crowd, and come slowly

log = logging.getLogger("segmenter")


@dataclass(frozen=True, eq=False)
class Cut:
    parts: np.ndarray
    """Each node's part, from 0."""
    spectrum: Spectrum
    ncut: float


class Partitioner:
    def __init__(
        self, weights: sparse.csr_array, degrees: np.ndarray, looks: np.ndarray | None = None
    ) -> None:
        """`looks` are those by which lookalikes have been linked, if they have."""
        self.weights, self.degrees, self._looks = weights, degrees, looks
        self._members = np.ones_like(degrees)
        self._problems: dict[tuple, Eigenproblem] = {}
        self._first_few: dict[Eigenproblem, Spectrum] = {}
        self._contractions: dict[float, tuple[np.ndarray, Partitioner]] = {}

    def cut(self, options: CutOptions, threshold: float, connected: bool) -> Cut:
        """Unless k is given, it is the number of normalized eigenvalues under the threshold."""
        if not len(self.degrees):
            return self.given(np.empty(0, int))
        smaller = self._cut_contracted if connected else self._cut_grouped
        return smaller(options, threshold) or self._cut_whole(options, threshold, connected)

    def _cut_grouped(self, options: CutOptions, threshold: float) -> Cut | None:
        """The lowest eigenvectors are all but equal on nodes that look the same.

        None for a small graph. In a large one, multigrid finds no sparse coarse copy.
        """
        most = max(_GROUPS, 4 * (options["k"] or 0))
        if (
            self._looks is None
            or len(self.degrees) < _EACH_GROUP * most
            or options["solver"] != "auto"
        ):
            return None
        group = groups_of_lookalikes(self._looks, most)
        if group.max() + 1 < (options["k"] or 1):  # they look too much alike
            group = np.unique(
                group * most + np.arange(len(group)) * most // len(group), return_inverse=True
            )[1]
        smaller = Partitioner(between_groups(self.weights, group), np.bincount(group, self.degrees))
        smaller._members = np.bincount(group).astype(float)
        cut = smaller._cut_whole({**options, "solver": "dense"}, threshold, connected=False)
        parts = polish(self.weights, self.degrees, cut.parts[group])
        return replace(
            self.given(parts), spectrum=replace(cut.spectrum, vectors=cut.spectrum.vectors[group])
        )

    def _cut_contracted(self, options: CutOptions, threshold: float) -> Cut | None:
        """None unless a contracted graph is much smaller, and has the eigenpairs needed."""
        if options["solver"] != "auto" or options["laplacian"] == "unnormalized":
            return None
        if (options["k"] or 0) > _FEW or options["detail"] > _CONTRACTED_DETAIL:
            return None
        reach = threshold * _CONTRACTED_DETAIL**_DETAIL_POWER
        if reach not in self._contractions:
            group, weights, degrees = contracted(self.weights, self.degrees, reach)
            self._contractions[reach] = group, Partitioner(weights, degrees)
        group, smaller = self._contractions[reach]
        if not _LEAST_GROUPS <= len(smaller.degrees) <= len(group) / 2:
            return None
        cut = smaller._cut_whole({**options, "solver": "amg"}, threshold, connected=True)
        if cut.spectrum.values.max(initial=0) > reach or cut.spectrum.solver == "dense":
            return None
        spectrum = replace(cut.spectrum, vectors=cut.spectrum.vectors[group])
        return Cut(cut.parts[group], spectrum, cut.ncut)

    def _cut_whole(self, options: CutOptions, threshold: float, connected: bool) -> Cut:
        normalized = options["laplacian"] != "unnormalized"
        problem = self._problem(options, normalized)
        k = options["k"] if options["assign"] in ("auto", "kmeans") else min(2, len(self.degrees))
        if not k and problem.components > _MOST_ISLANDS:
            islands = connected_components(self.weights, directed=False)[1].astype(np.int64)
            if islands.any():
                return self._cut_each(islands, options, threshold, connected)
        if k:
            spectrum = self._smallest(problem, k)
        else:
            spectrum = self._choose(options, threshold, connected)
            k = len(spectrum.values)
            if not normalized:
                spectrum = problem.smallest(k)
        parts = assign(
            spectrum,
            k,
            self.weights,
            self._mass(normalized),
            options["laplacian"],
            options["assign"],
        )
        if connected:
            parts = connect_parts(parts, self.weights, self.degrees)
        return Cut(parts, spectrum, cut_values(self.weights, parts, self.degrees).ncut)

    def given(self, parts: np.ndarray) -> Cut:
        """A partition that was found without eigenvectors."""
        spectrum = Spectrum(np.empty(0), np.empty((len(parts), 0)), "direct")
        ncut = cut_values(self.weights, parts, self.degrees).ncut if len(parts) else 0.0
        return Cut(parts, spectrum, ncut)

    def _smallest(self, problem: Eigenproblem, k: int) -> Spectrum:
        """On a small graph every small k shares one solve, whichever is asked for first."""
        if not 1 < k <= _FEW < len(self.degrees) <= _SMALL_GRAPH:
            return problem.smallest(k)
        if problem not in self._first_few:
            self._first_few[problem] = problem.smallest(_FEW)
        return self._first_few[problem].first(k)

    def _choose(self, options: CutOptions, threshold: float, connected: bool) -> Spectrum:
        """As many eigenpairs as `detail` calls for, within what can be solved."""
        problem, nodes = self._problem(options, normalized=True), len(self.degrees)
        fits = max(_CHOSEN_ENTRIES // nodes, min(problem.components, _MOST_ISLANDS))
        fits = fits if connected else min(fits, max(_CLASS_ENTRIES // nodes, _LEAST_CLASSES))
        # Plain segments converge at once, however many. Those that detail adds do so slowly.
        most = min(fits, int((_CHOSEN_WORK / nodes) ** 0.5)) if options["detail"] > 1 else fits
        spectrum = self._below(problem, threshold, options["detail"], connected, most)
        if len(spectrum.values) == most < fits:
            usual = self._below(problem, threshold, 1, connected, fits)
            spectrum = max(spectrum, usual, key=lambda found: len(found.values))
        if (k := len(spectrum.values)) < nodes and k in (most, fits):
            log.warning("k stops at %d, the most that is chosen among %d superpixels", k, nodes)
        return spectrum

    def _below(
        self, problem: Eigenproblem, threshold: float, detail: float, connected: bool, most: int
    ) -> Spectrum:
        detail = min(detail, 1e6)
        if connected:
            return problem.below(threshold * detail**_DETAIL_POWER, most)
        # Links between classes never quite vanish, so distinct classes show as a gap instead.
        spectrum = problem.below(_GAP_REACH * threshold * detail, most)
        if len(spectrum.values) == most < len(self.degrees):
            return spectrum.first(max(1, int((spectrum.values < threshold * detail).sum())))
        values = problem.smallest(min(len(spectrum.values) + 1, len(self.degrees))).values
        gaps = np.flatnonzero(values[2:] > _CLEAR_GAP * values[1:-1]) + 2
        return spectrum.first(gaps.max(initial=(values < threshold * detail).sum()))

    def _cut_each(
        self, islands: np.ndarray, options: CutOptions, threshold: float, connected: bool
    ) -> Cut:
        """A graph's spectrum is the union of its islands' spectra, so each can be cut alone."""
        parts = np.zeros(len(islands), np.intp)
        order = np.argsort(islands, kind="stable")
        for nodes in np.split(order, np.bincount(islands).cumsum()[:-1]):
            if len(nodes) > 1:
                island = Partitioner(self.weights[nodes][:, nodes], self.degrees[nodes])
                parts[nodes] = island.cut(options, threshold, connected).parts
        return self.given(np.unique(islands * len(parts) + parts, return_inverse=True)[1])

    def _mass(self, normalized: bool) -> np.ndarray:
        return self.degrees if normalized else self._members

    def _problem(self, options: CutOptions, normalized: bool) -> Eigenproblem:
        key = normalized, options["solver"], options["seed"]
        if key not in self._problems:
            mass = self._mass(normalized)
            self._problems[key] = Eigenproblem(
                self.weights, mass, options["solver"], options["seed"]
            )
        return self._problems[key]
