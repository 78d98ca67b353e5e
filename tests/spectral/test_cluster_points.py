from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import haversine_distances

from segmenter import SegmenterError
from segmenter.spectral import cluster_graph, cluster_points
from segmenter.spectral.choose import silhouette

SHAPES = {
    "moons": partial(make_moons, noise=0.05, random_state=0),
    "noisy moons": partial(make_moons, noise=0.08, random_state=0),
    "circles": partial(make_circles, noise=0.05, factor=0.5, random_state=0),
    "close circles": partial(make_circles, random_state=0),
}


@pytest.mark.parametrize("count", [500, 12_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_at_default_settings(shape, count):
    points, truth = SHAPES[shape](count)
    assert adjusted_rand_score(truth, cluster_points(points).labels) > 0.98


@pytest.mark.parametrize("shape", ["moons", "circles"])
def test_200_000_points(shape):
    points, truth = SHAPES[shape](200_000)
    assert adjusted_rand_score(truth, cluster_points(points, 2).labels) > 0.999


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_does_not_matter(unit):
    points, truth = SHAPES["moons"](500)
    assert adjusted_rand_score(truth, cluster_points(points * unit).labels) == 1


def test_a_lone_outlier_takes_no_cluster():
    points, truth = SHAPES["moons"](500)
    labels = cluster_points(np.vstack([points, [1e4, 0]]), 2).labels
    assert adjusted_rand_score(truth, labels[:-1]) == 1


@pytest.mark.parametrize("laplacian", ["symmetric", "unnormalized"])
def test_a_given_sigma_is_the_plain_kernel_even_with_duplicates(laplacian):
    points = np.random.default_rng(0).random((30, 3)).repeat([1, 2, 4] * 10, axis=0)
    kernel = np.exp(-cdist(points, points, "sqeuclidean") / (2 * 0.2**2))
    result = cluster_points(points, 4, sigma=0.2, neighbors=100, laplacian=laplacian)
    expected = cluster_graph(kernel, 4, laplacian=laplacian)
    np.testing.assert_allclose(result.eigenvalues, expected.eigenvalues)
    np.testing.assert_allclose(abs(result.eigenvectors), abs(expected.eigenvectors), atol=1e-9)


def test_great_circle_distances_are_haversines_in_kilometres():
    points = np.random.default_rng(0).uniform((-180, -90), (180, 90), (40, 2))
    kilometres = 6371.0088 * haversine_distances(np.radians(points[:, ::-1]))
    expected = cluster_graph(np.exp(-((kilometres / 3000) ** 2) / 2), 4)
    result = cluster_points(points, 4, metric="great-circle", sigma=3000, neighbors=39)
    np.testing.assert_allclose(result.eigenvalues, expected.eigenvalues)


def test_clusters_span_the_date_line_and_the_pole():
    random = np.random.default_rng(0)
    date_line, greenwich = random.normal([[[180, 0]], [[0, 50]]], 2, (2, 100, 2))
    date_line[:, 0] = (date_line[:, 0] + 180) % 360 - 180
    pole = random.uniform((-180, 88), (180, 90), (100, 2))
    labels = cluster_points(np.vstack([date_line, greenwich, pole]), metric="great-circle").labels
    assert (labels == np.repeat([0, 1, 2], 100)).all()


def test_many_duplicates():
    points, truth = SHAPES["moons"](500)
    labels = cluster_points(points.repeat(30, axis=0), 2).labels
    assert adjusted_rand_score(truth.repeat(30), labels) == 1


def test_only_distinct_points_can_be_told_apart():
    assert cluster_points(np.zeros((50, 2))).k == 1
    assert cluster_points([1, 1, 5, 9, 5], 3).labels.tolist() == [0, 0, 1, 2, 1]
    with pytest.raises(SegmenterError, match="largest possible k is 3"):
        cluster_points([1, 1, 5, 9, 5], 4)


def test_a_handful_of_points():
    assert cluster_points([0, 1, 2, 20, 21, 22]).labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("count", [400, 4000])
@pytest.mark.parametrize("choose", ["eigenvalues", "silhouette"])
def test_k_is_chosen(choose, count):
    points, truth = make_blobs(count, centers=[[0, 0], [7, 0], [0, 7], [7, 8]], random_state=0)
    result = cluster_points(points, choose=choose)
    assert result.k == 4
    assert adjusted_rand_score(truth, result.labels) > 0.98


def test_silhouette_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    points, labels = random.random((60, 2)), np.append(random.integers(0, 4, 59), 9)
    assert silhouette(cdist(points, points), labels) == pytest.approx(
        silhouette_score(points, labels)
    )


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [
        ([[0, 0], [1, np.nan]], {}, "finite, but row 1"),
        (np.zeros((2, 2, 2)), {}, "count, dimensions"),
        ([], {}, "count, dimensions"),
        ([[10, 120], [0, 0]], {"metric": "great-circle"}, "longitude, latitude"),
        ([[1, 2, 3]], {"metric": "great-circle"}, "longitude, latitude"),
        ([0, 1, 2], {"metric": "cosine"}, "metric must be one of"),
        ([0, 1, 2], {"sigma": 0}, "sigma must be"),
        ([0, 1, 2], {"sigma": 1e-9}, "no two points are similar"),
    ],
)
def test_bad_input_is_named(points, options, cause):
    with pytest.raises(SegmenterError, match=cause):
        cluster_points(points, **options)
