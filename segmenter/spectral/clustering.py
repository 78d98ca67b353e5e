"""The public functions: check the input, solve, choose k, assign."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from segmenter.errors import OptionError, SegmenterError
from segmenter.options import CutOptions, Options, option, split_options
from segmenter.spectral import choose, cuts
from segmenter.spectral.assign import TWO_WAY_RULES, assign, in_order
from segmenter.spectral.checks import checked_labels, checked_points, checked_similarity
from segmenter.spectral.eigen import Eigenproblem, Spectrum
from segmenter.spectral.points import distances, neighbor_graph, positions
from segmenter.spectral.polish import polish

FAR = 5000  # neighbours this many rows apart, on average, no longer share the processor's cache


@dataclass(frozen=True)
class ClusterOptions(Options):
    choose: Literal["eigenvalues", "silhouette"] = option("eigenvalues", "How k is chosen.")
    max_k: int = option(20, "The largest k that may be chosen.", least=2)
    polish: bool = option(True, "For k > 2, move border nodes wherever that lowers the cut.")


@dataclass(frozen=True)
class PointOptions(Options):
    metric: Literal["euclidean", "great-circle"] = option("euclidean", "How distance is measured.")
    neighbors: int = option(10, "How many nearest points each is linked to.", least=1)
    sigma: float | None = option(None, "The kernel's scale. Default: per point.", positive=True)


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: np.ndarray = field(repr=False)
    """(nodes,) integers 0..k-1, numbered in the order of their first nodes."""
    k: int
    eigenvalues: np.ndarray
    """The k smallest, rising from 0."""
    eigenvectors: np.ndarray = field(repr=False)
    """(nodes, k): the v of L v = lambda M v, with v . M v = 1."""
    solver: str
    """Which solver ran: "amg" or "dense"."""


def cluster_graph(similarity: Any, k: int | None = None, **options: Any) -> Clustering:
    """Cluster the nodes of a dense or sparse, symmetric, non-negative matrix.

    Its diagonal is ignored. k is chosen when not given. The options are `laplacian`, `assign`,
    `solver`, `seed`, `choose`, `max_k` and `polish`.
    """
    cut, cluster = _options(k, options)
    weights, node = _near_the_diagonal(checked_similarity(similarity))
    return _cluster(weights, node, cut, cluster)


def cluster_points(points: Any, k: int | None = None, **options: Any) -> Clustering:
    """Cluster the rows of a (count, dimensions) array by the Gaussian kernel of their distances.

    Equal points share a label. The options are those of `cluster_graph`, and `metric`,
    `neighbors` and `sigma` (in kilometres for great circles).
    """
    cut, cluster, near = _options(k, options, PointOptions)
    located = positions(checked_points(points), near.metric)
    places, place = np.unique(located, axis=0, return_inverse=True)
    weights = neighbor_graph(places, near.metric, near.neighbors, near.sigma)
    copies = np.bincount(place)
    weights.data *= np.repeat(copies, np.diff(weights.indptr)) * copies[weights.indices]
    weights, node = _near_the_diagonal(weights)
    return _cluster(
        weights,
        node[place],
        cut,
        cluster,
        lambda some: distances(_apart(located[some]), near.metric),
    )


def cut_values(similarity: Any, labels: Any) -> cuts.CutValues:
    """The `cut`, `ratio_cut` and `ncut` of the partition that gives each node its label."""
    weights = checked_similarity(similarity)
    return cuts.cut_values(weights, checked_labels(labels, weights.shape[0]))


def _options(k: int | None, options: dict[str, Any], *more: type[Options]) -> list[Any]:
    if "detail" in options:
        raise OptionError("detail is an option for images; here use k or max_k")
    return split_options({"k": k, **options}, CutOptions, ClusterOptions, *more)


def _cluster(
    weights: sparse.csr_array,
    node: np.ndarray,
    cut: CutOptions,
    cluster: ClusterOptions,
    measure: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Clustering:
    """Cluster items, given each one's `node`. `measure` gives the distances among some of them."""
    nodes = weights.shape[0]
    if cut.k and cut.k > nodes:
        raise SegmenterError(f"k={cut.k} is too many; the largest possible k is {nodes}")
    mass = _mass(weights, np.bincount(node).astype(float), cut)
    problem = Eigenproblem(weights, mass, cut.solver, cut.seed)

    def labels(spectrum: Spectrum, k: int) -> np.ndarray:
        parts = assign(spectrum, k, weights, mass, cut.laplacian, cut.assign)
        return (polish(weights, mass, parts) if cluster.polish and k > 2 else parts)[node]

    k = cut.k or (min(2, nodes) if cut.assign in TWO_WAY_RULES or nodes < 3 else 0)
    spectrum = problem.smallest(k or min(cluster.max_k + 1, nodes))
    if not k and cluster.choose == "eigenvalues":
        k = choose.by_eigenvalues(spectrum.values)
    elif not k:
        sample = np.random.default_rng(cut.seed).permutation(len(node))[: choose.SAMPLE]
        if measure:
            apart = measure(sample)
        else:
            apart = _apart(
                choose.graph_coordinates(spectrum.values, spectrum.vectors[node[sample]])
            )
        candidates = range(2, len(spectrum.values))
        k = max(candidates, key=lambda k: choose.silhouette(apart, labels(spectrum, k)[sample]))
    values, vectors = spectrum.values[:k], spectrum.vectors[node, :k]
    return Clustering(in_order(labels(spectrum, k)), int(k), values, vectors, spectrum.solver)


def _mass(weights: sparse.csr_array, copies: np.ndarray, cut: CutOptions) -> np.ndarray:
    """The diagonal of M, for nodes that each stand for some copies with similarity 1."""
    if cut.laplacian == "unnormalized":
        return copies
    degrees = weights.sum(axis=1) + copies * (copies - 1)
    # An isolated node is a component, and weighs no more than any other.
    return np.where(degrees > 0, degrees, degrees.min(initial=1, where=degrees > 0))


def _near_the_diagonal(weights: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """The graph with neighbours close together in memory, and each node's new number."""
    node = np.arange(weights.shape[0], dtype=np.int32)
    if abs(np.repeat(node, np.diff(weights.indptr)) - weights.indices).sum() <= FAR * weights.nnz:
        return weights, node
    order = reverse_cuthill_mckee(weights, symmetric_mode=True)
    node[order] = node.copy()
    weights = weights[order]
    return sparse.csr_array(
        (weights.data, node[weights.indices], weights.indptr), weights.shape
    ), node


def _apart(rows: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(rows, rows)
