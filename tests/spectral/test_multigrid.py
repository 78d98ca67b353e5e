"""The kernels, against scipy and pyamg."""

import numpy as np
import pytest
from pyamg.relaxation.relaxation import gauss_seidel
from scipy import sparse

from segmenter.spectral.aggregation import transfers
from segmenter.spectral.eigen import _laplacian
from segmenter.spectral.galerkin import coarsen
from segmenter.spectral.multigrid import Hierarchy
from tests.spectral import graphs

RANDOM = np.random.default_rng(0)
WEIGHTS = graphs.pixels(RANDOM.random((20, 20)), 0.3)
LAPLACIAN = _laplacian(WEIGHTS, 4.0)
BLOCK = RANDOM.standard_normal((400, 5))


def to_scipy(rows, columns=None):
    count = len(rows.indptr) - 1
    return sparse.csr_array(rows[::-1], shape=(count, columns or count))


def test_product():
    expected = (WEIGHTS.sum(axis=1)[:, None] * BLOCK - WEIGHTS @ BLOCK) / 4
    np.testing.assert_allclose(LAPLACIAN @ BLOCK, expected, atol=1e-14)


@pytest.mark.parametrize("sweep", ["forward", "backward"])
def test_relax_is_gauss_seidel(sweep):
    solution, expected = np.ones((400, 5)), np.ones(400)
    LAPLACIAN.relax(LAPLACIAN.diagonal(), BLOCK, solution, sweep == "backward")
    gauss_seidel(to_scipy(LAPLACIAN).copy(), expected, BLOCK[:, 3].copy(), sweep=sweep)
    np.testing.assert_allclose(solution[:, 3], expected)


@pytest.mark.parametrize("kept", [10, 395])
def test_coarse_matrices_are_galerkin_products(kept):
    prolong, restrict = transfers(LAPLACIAN, np.arange(kept))
    interpolation = to_scipy(restrict, 400).toarray().T
    np.testing.assert_allclose(interpolation.sum(axis=1), 1)
    assert len(set(interpolation[:kept].argmax(axis=1))) == kept
    other = LAPLACIAN._replace(data=abs(LAPLACIAN.data))
    coarse = coarsen(LAPLACIAN, other, prolong, restrict)
    for before, after in zip((LAPLACIAN, other), coarse, strict=True):
        expected = interpolation.T @ to_scipy(before) @ interpolation
        np.testing.assert_allclose(to_scipy(after).toarray(), expected, atol=1e-14)
        np.testing.assert_allclose(after.diagonal(), expected.diagonal(), atol=1e-14)


def test_the_cycle_is_symmetric_positive_and_reduces_errors():
    hierarchy = Hierarchy(LAPLACIAN, np.ones(400), np.full((400, 1), 0.05), 16)
    inverse = hierarchy.cycle(np.eye(400), 1e-9)
    np.testing.assert_allclose(inverse, inverse.T, atol=1e-8)
    assert np.linalg.eigvalsh(inverse).min() > 0
    remaining = np.eye(400) - inverse @ to_scipy(LAPLACIAN)
    assert np.sort(abs(np.linalg.eigvals(remaining)))[-2] < 0.8  # the last is the null vector's
