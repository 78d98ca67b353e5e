"""Graphs with known or awkward spectra, and a dense reference."""

import numpy as np
from scipy import linalg, sparse


def symmetric(matrix):
    upper = sparse.triu(sparse.csr_array(matrix, dtype=float), 1)
    return sparse.csr_array(upper + upper.T)


def path(nodes):
    return symmetric(sparse.eye_array(nodes, k=1))


def grid(height, width):
    return symmetric(sparse.kronsum(path(width), path(height)))


def pixels(gray, sigma):
    edges, values = grid(*gray.shape).tocoo(), gray.ravel()
    edges.data = np.exp(-((values[edges.row] - values[edges.col]) ** 2) / (2 * sigma**2))
    return symmetric(edges)


def checkerboard(side, square, sigma):
    return pixels((np.indices((side, side)) // square).sum(axis=0) % 2, sigma)


def hypercube(dimensions):
    corners = np.arange(2**dimensions)
    return symmetric(np.bitwise_count(corners[:, None] ^ corners) == 1)


def planted(sizes, inside, between, seed=0):
    """A random graph of groups, and each node's group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(group[:, None] == group, inside, between)
    return symmetric(np.random.default_rng(seed).random(chance.shape) < chance), group


def degrees(weights):
    sums = weights.sum(axis=1)
    return np.where(sums > 0, sums, 1)


def reference_values(weights, mass):
    root = np.sqrt(mass)
    return linalg.eigvalsh(sparse.csgraph.laplacian(weights.toarray()) / root / root[:, None])
