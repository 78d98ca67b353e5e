import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans, spectral_clustering

from segmenter import SegmenterError
from segmenter.spectral import cluster_graph, clustering, cut_values
from tests.spectral import graphs

LAPLACIANS = ["symmetric", "random-walk", "unnormalized"]
HALVES = [0, 0, 0, 1, 1, 1]


def test_worked_example_spectra(six_nodes):
    plain = cluster_graph(six_nodes, 6, laplacian="unnormalized")
    assert plain.eigenvalues == pytest.approx([0, 0.1882, 2.0840, 2.2853, 2.4690, 2.5735], abs=5e-5)
    fiedler = plain.eigenvectors[:, 1] * np.sign(plain.eigenvectors[5, 1])
    assert fiedler == pytest.approx([-0.408, -0.442, -0.371, 0.371, 0.405, 0.445], abs=5e-4)
    for laplacian in LAPLACIANS[:2]:
        result = cluster_graph(six_nodes, 6, laplacian=laplacian)
        expected = [0, 0.1181, 1.3179, 1.4621, 1.5378, 1.5640]
        assert result.eigenvalues == pytest.approx(expected, abs=5e-5)
        assert result.eigenvectors[:, 0] ** -2 == pytest.approx([9.6] * 6)  # the sum of degrees


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("rule", ["auto", "kmeans", "fiedler", "sign", "sweep"])
@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_worked_example_partition(six_nodes, laplacian, rule, k):
    assert cluster_graph(six_nodes, k, laplacian=laplacian, assign=rule).labels.tolist() == HALVES


@pytest.mark.parametrize("labels", [HALVES, list("bbbaaa"), [7, 7, 7, -1, -1, -1]])
def test_worked_example_cut_values(six_nodes, labels):
    assert cut_values(six_nodes, labels) == pytest.approx((0.3, 0.2, 0.12505), abs=5e-6)


def test_cut_values_of_parts_without_edges():
    assert cut_values(np.zeros((3, 3)), [0, 1, 1]) == (0, 0, 0)


@given(st.integers(0, 1000), st.sampled_from(LAPLACIANS))
def test_two_way_rules_against_brute_force(seed, laplacian):
    weights = graphs.pixels(np.random.default_rng(seed).random((4, 5)), 0.3)
    mass = np.ones(20) if laplacian == "unnormalized" else graphs.degrees(weights)
    vector = cluster_graph(weights, 2, laplacian=laplacian).eigenvectors[:, 1]

    def cut(side):
        return cut_values(weights, side)[1 if laplacian == "unnormalized" else 2]

    def spread(side):
        parts = [(vector[part], mass[part]) for part in (side == 0, side == 1)]
        return sum(m @ (v - np.average(v, weights=m)) ** 2 for v, m in parts)

    def labels(rule):
        return cluster_graph(weights, 2, laplacian=laplacian, assign=rule).labels

    splits = [vector > threshold for threshold in np.unique(vector)[:-1]]
    assert cut(labels("sweep")) == pytest.approx(min(map(cut, splits)))
    assert spread(labels("fiedler")) == pytest.approx(min(map(spread, splits)))
    assert (labels("sign") == ((vector > 0) != (vector[0] > 0))).all()


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_kmeans_is_settled_on_the_rows_that_its_laplacian_asks_for(laplacian):
    weights = graphs.pixels(np.random.default_rng(0).random((20, 20)), 0.3)
    result = cluster_graph(weights, 6, laplacian=laplacian, polish=False)
    rows, labels = result.eigenvectors, result.labels
    mass = np.ones(400) if laplacian == "unnormalized" else graphs.degrees(weights)
    if laplacian == "symmetric":
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    centres = [np.average(rows[labels == c], axis=0, weights=mass[labels == c]) for c in range(6)]
    assert (KMeans(6, init=centres).fit(rows, sample_weight=mass).labels_ == labels).mean() > 0.99


def test_polish_lowers_the_cut_below_scikit_learns():
    weights = graphs.pixels(np.random.default_rng(0).random((30, 30)), 0.4)
    rough, polished = (cluster_graph(weights, 8, polish=on).labels for on in (False, True))
    theirs = spectral_clustering(weights.toarray(), n_clusters=8, random_state=0)
    ours, *others = (cut_values(weights, labels).ncut for labels in (polished, rough, theirs))
    assert ours < min(others)


@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize(
    "weights",
    [graphs.grid(4, 5), graphs.checkerboard(16, 8, 0.05), np.ones((20, 20)), np.zeros((20, 20))],
    ids=["grid", "quadrants", "complete", "no edges"],
)
def test_every_k_gives_exactly_k(weights, laplacian):
    for k in range(1, 21):
        assert set(cluster_graph(weights, k, laplacian=laplacian).labels) == set(range(k))


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_with_more_components_than_k_the_big_ones_stay_apart(laplacian):
    sizes = [1, 150, 3, 200, 1, 100]
    weights = sparse.block_diag([graphs.path(size) for size in sizes])
    for k, expected in [(2, [0, 0, 0, 1, 0, 0]), (3, [0, 1, 0, 2, 0, 0]), (6, range(6))]:
        labels = cluster_graph(weights, k, laplacian=laplacian).labels
        assert (labels == np.repeat(expected, sizes)).all()


def test_stored_zeros_are_no_edges():
    weights = graphs.path(6)
    weights[2, 3] = weights[3, 2] = 0
    result = cluster_graph(weights, 2)
    assert (result.labels.tolist(), result.eigenvalues.tolist()) == (HALVES, [0, 0])


@pytest.mark.parametrize("size", [20, 200])
@pytest.mark.parametrize("side", [0, -1])
def test_a_node_on_a_vanishing_edge_follows_its_neighbour(size, side):
    weights = np.pad(graphs.planted([size, size], 0.8, 0.02)[0].toarray(), (0, 1))
    weights = np.roll(weights, size, axis=(0, 1))  # the loose node is now in the middle
    weights[size, side] = weights[side, size] = 1e-200
    result = cluster_graph(weights, 2)
    assert result.labels[size] == result.labels[side]
    assert abs(result.eigenvectors).max() < 1


@pytest.mark.parametrize("choose", ["eigenvalues", "silhouette"])
@pytest.mark.parametrize("between", [0, 0.005])
@pytest.mark.parametrize("k", [2, 3, 7])
def test_k_is_chosen(k, between, choose):
    weights, group = graphs.planted(range(50, 50 + 5 * k, 5), 0.5, between)
    result = cluster_graph(weights, choose=choose)
    assert (result.k, result.eigenvectors.shape) == (k, (len(group), k))
    assert (result.labels == group).all()


@pytest.mark.parametrize("choose", ["eigenvalues", "silhouette"])
def test_k_is_chosen_for_tiny_graphs(choose):
    assert [cluster_graph(np.ones((n, n)), choose=choose).k for n in (1, 2, 3)] == [1, 2, 2]


def test_max_k_bounds_the_choice():
    assert cluster_graph(np.kron(np.eye(9), np.ones((4, 4))), max_k=5).k == 5


def test_renumbering_a_scattered_graph_changes_nothing(monkeypatch):
    order = np.random.default_rng(0).permutation(300)
    weights = graphs.planted([80, 100, 120], 0.3, 0.01)[0][order][:, order]
    plain = cluster_graph(weights, 3)
    monkeypatch.setattr(clustering, "FAR", 0)
    renumbered = cluster_graph(weights, 3)
    assert (plain.labels == renumbered.labels).all()
    np.testing.assert_allclose(abs(plain.eigenvectors), abs(renumbered.eigenvectors), atol=1e-3)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.float16,
        np.float32,
        np.asfortranarray,
        sparse.csr_matrix,
        sparse.coo_array,
        sparse.lil_array,
        lambda weights: weights > 0.5,
        lambda weights: (weights * 10).astype(np.uint8),
        lambda weights: weights + np.triu(weights) * 1e-7,
    ],
)
def test_any_form_of_matrix(six_nodes, form):
    assert cluster_graph(form(six_nodes), 2).labels.tolist() == HALVES


def test_the_diagonal_is_ignored_and_the_input_left_alone(six_nodes):
    looped = sparse.csr_array(six_nodes + np.eye(6))
    assert (cluster_graph(looped, 2).eigenvalues == cluster_graph(six_nodes, 2).eigenvalues).all()
    assert (looped.toarray() == six_nodes + np.eye(6)).all()


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.ones((2, 3)), r"square.*\(2, 3\)"),
        (np.ones(4), "square"),
        (np.ones((0, 0)), "not empty"),
        ([[0, 1], [2, 0]], r"symmetric, but \[1, 0\] is 2 and \[0, 1\] is 1"),
        ([[0, -1], [-1, 0]], r"negative, but \[0, 1\] is -1"),
        ([[0, np.nan], [np.nan, 0]], "finite"),
        ([[0, 1], [np.inf, 0]], r"finite, but \[1, 0\] is inf"),
        ([[0, 1e308], [1e308, 0]], "stay under"),
        ([[0, 1j], [1j, 0]], "real numbers"),
    ],
)
def test_a_bad_matrix_is_named(matrix, cause, form):
    with pytest.raises(SegmenterError, match=cause):
        cluster_graph(form(matrix), 2)


@pytest.mark.parametrize("matrix", [None, "text", [[0, 1], [1]], np.ma.masked_equal(np.eye(2), 1)])
def test_what_is_no_matrix_is_refused(matrix):
    with pytest.raises(SegmenterError, match="the similarity matrix must"):
        cluster_graph(matrix)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 7}, "largest possible k is 6"),
        ({"k": 3, "assign": "sign"}, "makes two segments"),
        ({"laplacian": "normal"}, "laplacian must be one of"),
        ({"sigma": 1}, "unknown option 'sigma'"),
        ({"detail": 2}, "unknown option 'detail'"),
    ],
)
def test_a_bad_option_is_named(six_nodes, options, cause):
    with pytest.raises(SegmenterError, match=cause):
        cluster_graph(six_nodes, **options)


def test_labels_must_fit_the_graph(six_nodes):
    with pytest.raises(SegmenterError, match="one per node"):
        cut_values(six_nodes, [0, 1])
