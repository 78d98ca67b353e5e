"""The matting Laplacian and its solver, against the paper's formula and direct solves."""

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import spsolve

from segmenter.image.resample import enlarged
from segmenter.labels.windows import whole
from segmenter.matting import laplacian
from segmenter.matting.band import Band
from segmenter.matting.sketch import Sketch
from segmenter.reading import read_image
from segmenter.spectral.linear import solve


def band_of(photo, opacity, is_open):
    return Band.of(read_image(photo), Sketch(whole(photo.shape), 1, opacity, is_open))


def as_scipy(rows):
    return sparse.csr_array((rows.data, rows.indices, rows.indptr))


@pytest.fixture
def band(samples):
    """Across the rim of a cup, open between a settled top and a settled bottom."""
    photo = np.asarray(Image.open(samples / "coffee.jpg"))[:60, 200:380]
    rows = np.indices(photo.shape[:2])[0]
    return band_of(photo, np.uint8(255) * (rows > 30), (rows > 5) & (rows < 55))


def test_the_matrix_is_that_of_the_paper():
    photo = np.random.default_rng(0).integers(0, 256, (6, 7, 3), np.uint8)
    numbers, expected = np.arange(42).reshape(6, 7), np.zeros((42, 42))
    for y, x in np.ndindex(6, 7):
        window = numbers[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].ravel()
        colours, count = photo.reshape(-1, 3)[window] / 255, len(window)
        colours -= colours.mean(0)
        inverse = np.linalg.inv(
            np.cov(colours.T, bias=True) + laplacian._FLATNESS / count * np.eye(3)
        )
        expected[np.ix_(window, window)] += (
            np.eye(count) - (1 + colours @ inverse @ colours.T) / count
        )
    band = band_of(photo, np.zeros((6, 7), np.uint8), np.ones((6, 7), bool))
    matrix, _ = laplacian.system(band, np.arange(42), band.prior, 0.5)
    np.testing.assert_allclose(as_scipy(matrix).toarray(), expected + 0.5 * np.eye(42), atol=1e-4)


def test_conjugate_gradients_reach_the_direct_solution(band):
    free = np.flatnonzero(band.is_open)
    matrix, rhs = laplacian.system(band, free, band.prior, 1e-4)
    exact = spsolve(as_scipy(matrix).tocsc(), rhs)
    assert np.abs(band.prior[free] - exact).max() > 0.3
    assert np.abs(solve(matrix, rhs, band.prior[free], 1e-6) - exact).max() < 0.005


def test_a_band_solved_in_pieces_has_no_seams(band, monkeypatch):
    monkeypatch.setattr(laplacian, "_TOLERANCE", 1e-5)
    at_once = laplacian.opacity_of(band, 0.1)
    monkeypatch.setattr(laplacian, "_MOST_NODES", 3000)
    monkeypatch.setattr(laplacian, "_OVERLAP", 2500)
    assert 0 < np.abs(laplacian.opacity_of(band, 0.1) - at_once).max() < 0.02


@given(strategies.integers(1, 9), strategies.integers(1, 9), strategies.sampled_from([1, 2, 4, 8]))
def test_enlarging_agrees_with_pillow(height, width, factor):
    plane = np.random.default_rng(height).integers(0, 256, (height, width), np.uint8)
    expected = Image.fromarray(plane).resize((factor * width, factor * height), Image.BILINEAR)
    shape = factor * height - factor // 2, factor * width - factor // 2
    found = enlarged(plane, factor, shape).astype(int)
    assert np.abs(found - np.asarray(expected)[: shape[0], : shape[1]]).max() <= 1
