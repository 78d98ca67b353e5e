"""The nearest-neighbour graph of a set of points."""

from typing import Literal

import numpy as np
from scipy import sparse

from segmenter.errors import SegmenterError
from segmenter.spectral.checks import without_vanishing

Metric = Literal["euclidean", "great-circle"]

EARTH_RADIUS_KM = 6371.0088  # the mean radius
FAINTEST = 1e-100  # a lone outlier stays tied to its neighbours, or it would be a cluster
SCALE_RANK = 7  # Zelnik-Manor and Perona, "Self-tuning spectral clustering"


def positions(points: np.ndarray, metric: Metric) -> np.ndarray:
    """Coordinates in which straight lines rank neighbours as `metric` does."""
    if metric == "euclidean":
        return points
    if points.shape[1] != 2 or (abs(points) > (360, 90)).any():
        raise SegmenterError(
            "great-circle points must be (longitude, latitude) in degrees, with latitude in -90..90"
        )
    longitude, latitude = np.radians(points.T)
    flat = np.cos(latitude)
    sphere = np.column_stack([flat * np.cos(longitude), flat * np.sin(longitude), np.sin(latitude)])
    return sphere.round(13)  # longitudes -180 and 180 are one place, and so are all at a pole


def distances(straight: np.ndarray, metric: Metric) -> np.ndarray:
    """Turn straight distances between `positions` into those of `metric`."""
    if metric == "euclidean":
        return straight
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(straight / 2, 1))


def neighbor_graph(
    places: np.ndarray, metric: Metric, neighbors: int, sigma: float | None
) -> sparse.csr_array:
    """Gaussian weights between distinct places, where either is among the other's nearest."""
    from scipy.spatial import KDTree

    count, neighbors = len(places), min(neighbors, len(places) - 1)
    if not neighbors:
        return sparse.csr_array((1, 1))
    unit = abs(places).max()  # so that squared distances neither overflow nor vanish
    straight, nearest = KDTree(places / unit).query(places / unit, range(2, neighbors + 2))
    apart = distances(straight * unit, metric)
    similarity = _gaussian(apart, sigma) if sigma else _self_tuned(apart, nearest)
    rows = np.arange(count).repeat(neighbors)
    similarity = similarity.ravel() * (rows != nearest.ravel())
    directed = sparse.csr_array((similarity, (rows, nearest.ravel())), shape=(count, count))
    weights = without_vanishing(directed.maximum(directed.T))
    if not weights.nnz:
        raise SegmenterError(f"sigma={sigma} is so small that no two points are similar")
    return weights


def _gaussian(apart: np.ndarray, sigma: float | np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.exp(-((apart / sigma) ** 2) / 2)


def _self_tuned(apart: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """The kernel with a sigma for each pair, from how far their own neighbours are."""
    # Among a handful of points, the seventh nearest would lie in another cluster.
    rank = min(SCALE_RANK, apart.shape[1], 1 + len(apart) // 8)
    root = np.sqrt(apart[:, rank - 1].clip(np.finfo(float).tiny) / 2)
    sigma = root[:, None] * root[nearest]
    # Wide kernels are lower, or a thin bridge of noise would tie as firmly as a cluster's core.
    height = np.minimum(1, np.median(sigma) / sigma) ** 2
    return (_gaussian(apart, sigma) * height).clip(FAINTEST)
