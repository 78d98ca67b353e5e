import numpy as np
from scipy import sparse

import segmenter
from segmenter.graph.connect import connect_parts
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.spread import spreader
from segmenter.weights.merging import Regions, merge_levels

rng = np.random.default_rng(0)


def strip(count):
    return RegionGraph.of(np.arange(count, dtype=np.int32)[None].repeat(3, axis=0))


def test_gray_weights_are_plain_exp_of_minus_d_squared():
    gray = np.array([[0, 0.25], [1, 0.5]])
    prepared = segmenter.prepare(gray, weights="gray", sigma=2**-0.5)
    touching = np.array([[0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]])
    expected = touching * np.exp(-(np.subtract.outer(gray.ravel(), gray.ravel()) ** 2))
    np.testing.assert_allclose(prepared.weights.toarray(), expected, rtol=1e-6)


def test_color_weights_tell_hues_of_one_gray_apart():
    image = np.zeros((40, 60, 3), np.uint8)
    image[:, :25], image[:, 25:] = (255, 0, 0), (0, 76, 0)
    labels = segmenter.segment(image, weights="color").labels
    np.testing.assert_array_equal(labels, np.where(image[..., 0], 2, 1))


def test_merge_levels_of_a_chain_are_its_judged_strengths():
    strengths = np.array([0.1, 0.62, 0.33, 0.95])
    regions = Regions.of(strip(5), 1, [strengths], [np.zeros((5, 1))])
    levels = merge_levels(
        regions, lambda now: now.edge_sums[:, 1] / now.edge_sums[:, 0], [0.2, 0.4, 0.7]
    )
    np.testing.assert_allclose(levels, strengths, rtol=1e-6)


def test_a_split_part_is_mended_at_its_weakest_piece():
    weights = symmetric(strip(5).pairs, np.array([1, 1e-3, 1e-6, 1]), 5)
    parts = connect_parts(np.array([0, 0, 1, 0, 0]), weights, np.ones(5))
    np.testing.assert_array_equal(parts, [0, 0, 0, 1, 1])


def test_spreading_solves_its_equation():
    graph, levels, confidence, prior = strip(6), rng.random(5), rng.random(6), rng.random((6, 2))
    laplacian = sparse.csgraph.laplacian(symmetric(graph.pairs, 3 * np.exp(-levels / 0.5), 6))
    spread = spreader(graph, levels, 0.5, confidence)(prior)
    np.testing.assert_allclose(laplacian @ spread, confidence[:, None] * (prior - spread))


def test_a_sliver_does_not_weld_two_regions():
    graph = RegionGraph.of(np.repeat(np.int32([0, 1, 2]), [9, 1, 9])[None])
    regions = Regions.of(graph, 1, [np.zeros(2)], [np.zeros((3, 1))])
    merged, _ = regions.merged(np.array([0.2, 0.1]), threshold=0.5)
    assert merged.of_node.tolist() == [0, 1, 1]
