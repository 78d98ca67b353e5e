import numpy as np
import pytest
from scipy import linalg, sparse

import segmenter
from segmenter.graph.contraction import contracted


def test_stiff_edges_vanish_and_the_others_add_up():
    upper = sparse.coo_array(([9.0, 9.0, 1e-3, 2e-3], ([0, 2, 0, 1], [1, 3, 2, 3])), (4, 4))
    group, weights, degrees = contracted(sparse.csr_array(upper + upper.T), np.arange(1.0, 5), 1e-3)
    assert group.tolist() == [0, 0, 1, 1]
    assert weights.toarray() == pytest.approx(np.array([[0, 3e-3], [3e-3, 0]]))
    assert degrees.tolist() == [3, 7]


@pytest.mark.parametrize("k", [None, 2, 6])
def test_a_photo_is_cut_as_its_whole_graph_would_be(samples, k):
    prepared = segmenter.prepare(samples / "astronaut.jpg")
    result = prepared.segment(k)
    assert result.solver == "amg"
    assert len(np.unique(result.eigenvectors, axis=0)) < len(prepared.degrees) / 3
    weights = prepared.weights.toarray()
    laplacian = np.diag(weights.sum(1)) - weights
    values = linalg.eigvalsh(laplacian, np.diag(prepared.degrees))[1 : result.k]
    assert result.eigenvalues[1:] == pytest.approx(values, rel=1e-3, abs=0)
    assert result.ncut == pytest.approx(prepared.segment(k, solver="amg").ncut, rel=0.05, abs=0)


def test_a_cut_beyond_its_reach_takes_the_whole_graph(samples):
    prepared = segmenter.prepare(samples / "cat.jpg")
    result = prepared.segment(12)
    assert result.eigenvalues[-1] > 11 * prepared.affinity.threshold
    assert np.array_equal(result.eigenvalues, prepared.segment(12, solver="amg").eigenvalues)
