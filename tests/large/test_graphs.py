"""Graphs on which plain multigrid would fill in."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import eigsh

import segmenter
from benchmarks.growth import with_hubs
from segmenter.graph import partition
from segmenter.spectral import cluster_graph
from segmenter.spectral.eigen import Eigenproblem
from tests import drawn


@pytest.mark.parametrize("groups", [4, 1])
def test_hubs_keep_the_levels_sparse_and_the_eigenvalues_right(groups):
    weights = with_hubs(12_000, groups)
    degrees = weights.sum(1)
    levels = Eigenproblem(weights, degrees)._hierarchy(32).levels
    assert sum(len(level.laplacian.data) for level in levels) < 2.5 * weights.nnz
    root = sparse.diags_array(degrees**-0.5)
    true = np.sort(1 - eigsh(root @ weights @ root, 4, which="LA", v0=np.sin(degrees))[0])
    assert cluster_graph(weights, 4).eigenvalues == pytest.approx(true, rel=2e-3, abs=1e-9)


@pytest.mark.parametrize("k", [3, None])
def test_grouping_lookalikes_gives_the_whole_graphs_cut(k, monkeypatch):
    image = segmenter.prepare(
        drawn.colored(drawn.patches(0, shape=(300, 300))), graph="similar", superpixels=4000
    )
    grouped = image.segment(k)
    monkeypatch.setattr(partition, "_EACH_GROUP", 99)
    whole = image.segment(k)
    assert (grouped.solver, whole.solver, grouped.k) == ("dense", "amg", whole.k)
    assert np.mean(grouped.labels == whole.labels) > 0.995
    assert grouped.eigenvalues == pytest.approx(whole.eigenvalues, rel=0.05)


def test_lookalikes_of_a_flat_image_still_give_k():
    flat = np.zeros((300, 300), np.uint8)
    assert segmenter.segment(flat, 5, graph="similar", weights="gray", superpixels=4000).k == 5
