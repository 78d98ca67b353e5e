"""The public functions: check the input, solve, choose k, assign."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Unpack

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from segmenter.errors import SegmenterError
from segmenter.options import KOption, Option, SolverOptions, settled, showing_options
from segmenter.spectral import choose, cuts
from segmenter.spectral.assign import TWO_WAY_RULES, assign, in_order
from segmenter.spectral.checks import checked_labels, checked_points, checked_similarity
from segmenter.spectral.eigen import Eigenproblem, Spectrum
from segmenter.spectral.points import distances, neighbor_graph, positions
from segmenter.spectral.polish import polish

FAR = 5000  # neighbours this many rows apart, on average, no longer share the processor's cache


class ClusterOptions(SolverOptions, total=False):
    choose: Annotated[
        Literal["eigenvalues", "silhouette"], Option("eigenvalues", "How k is chosen.")
    ]
    max_k: Annotated[int, Option(20, "The largest k that may be chosen.", least=2)]
    polish: Annotated[
        bool, Option(True, "For k > 2, move border nodes wherever that lowers the cut.")
    ]


class PointOptions(ClusterOptions, total=False):
    metric: Annotated[
        Literal["euclidean", "great-circle"], Option("euclidean", "How distance is measured.")
    ]
    neighbors: Annotated[int, Option(10, "How many nearest points each is linked to.", least=1)]
    sigma: Annotated[
        float | None,
        Option(None, "The kernel's scale, in km for great circles. Default: per point."),
    ]


class _GraphSettings(KOption, ClusterOptions, total=False):
    pass


class _PointSettings(_GraphSettings, PointOptions, total=False):
    pass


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


@showing_options
def cluster_graph(
    similarity: Any, k: int | None = None, **options: Unpack[ClusterOptions]
) -> Clustering:
    """Cluster the nodes of a dense or sparse, symmetric, non-negative matrix.

    Its diagonal is ignored. k is chosen when not given.
    """
    settings = settled({**options, "k": k}, _GraphSettings)
    weights, node = _near_the_diagonal(checked_similarity(similarity))
    return _cluster(weights, node, settings)


@showing_options
def cluster_points(
    points: Any, k: int | None = None, **options: Unpack[PointOptions]
) -> Clustering:
    """Cluster the rows of a (count, dimensions) array by the Gaussian kernel of their distances.

    Equal points share a label.
    """
    settings = settled({**options, "k": k}, _PointSettings)
    located = positions(checked_points(points), settings["metric"])
    places, place = np.unique(located, axis=0, return_inverse=True)
    weights = neighbor_graph(places, settings["metric"], settings["neighbors"], settings["sigma"])
    copies = np.bincount(place)
    weights.data *= np.repeat(copies, np.diff(weights.indptr)) * copies[weights.indices]
    weights, node = _near_the_diagonal(weights)
    return _cluster(
        weights,
        node[place],
        settings,
        lambda some: distances(_apart(located[some]), settings["metric"]),
    )


def cut_values(similarity: Any, labels: Any) -> cuts.CutValues:
    """The `cut`, `ratio_cut` and `ncut` of the partition that gives each node its label."""
    weights = checked_similarity(similarity)
    return cuts.cut_values(weights, checked_labels(labels, weights.shape[0]))


def _cluster(
    weights: sparse.csr_array,
    node: np.ndarray,
    settings: _GraphSettings,
    measure: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Clustering:
    """Cluster items, given each one's `node`. `measure` gives the distances among some of them."""
    nodes = weights.shape[0]
    if settings["k"] and settings["k"] > nodes:
        raise SegmenterError(f"k={settings['k']} is too many; the largest possible k is {nodes}")
    mass = _mass(weights, np.bincount(node).astype(float), settings)
    problem = Eigenproblem(weights, mass, settings["solver"], settings["seed"])

    def labels(spectrum: Spectrum, k: int) -> np.ndarray:
        parts = assign(spectrum, k, weights, mass, settings["laplacian"], settings["assign"])
        return (polish(weights, mass, parts) if settings["polish"] and k > 2 else parts)[node]

    k = settings["k"] or (min(2, nodes) if settings["assign"] in TWO_WAY_RULES or nodes < 3 else 0)
    spectrum = problem.smallest(k or min(settings["max_k"] + 1, nodes))
    if not k and settings["choose"] == "eigenvalues":
        k = choose.by_eigenvalues(spectrum.values)
    elif not k:
        sample = np.random.default_rng(settings["seed"]).permutation(len(node))[: choose.SAMPLE]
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


def _mass(weights: sparse.csr_array, copies: np.ndarray, settings: SolverOptions) -> np.ndarray:
    """The diagonal of M, for nodes that each stand for some copies with similarity 1."""
    if settings["laplacian"] == "unnormalized":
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
