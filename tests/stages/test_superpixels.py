import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage import measure, segmentation

import segmenter
from benchmarks.datasets import bsds_val
from segmenter.graph.regions import RegionGraph
from segmenter.labels.numbering import absorb_small
from segmenter.labels.pieces import Pieces
from segmenter.labels.scores import region_scores
from segmenter.superpixels.slic import slic

label_images = arrays(
    np.int32, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(-1, 2)
)


def components(labels):
    return measure.label(labels, background=-1, connectivity=1)


@given(label_images)
def test_pieces_are_scikit_images_components(labels):
    pieces = Pieces.of(labels)
    ours = pieces.paint(np.where(pieces.label < 0, 0, np.cumsum(pieces.label >= 0)), labels.copy())
    np.testing.assert_array_equal(ours, components(labels))


@given(label_images, st.integers(1, 9))
def test_a_small_piece_survives_only_as_a_whole_island(labels, min_area):
    after = absorb_small(labels.copy(), min_area)
    np.testing.assert_array_equal(after < 0, labels < 0)
    islands = components(np.where(labels < 0, -1, 0))
    for piece in measure.regionprops(components(after)):
        island = islands == islands[tuple(piece.coords[0])]
        assert piece.area >= min(min_area, island.sum())


@given(label_images)
def test_region_graph_against_plain_counting(labels):
    nodes = components(labels).astype(np.int32) - 1
    graph = RegionGraph.of(nodes)
    expected = {}
    for first, second in ((nodes[1:], nodes[:-1]), (nodes[:, 1:], nodes[:, :-1])):
        for a, b in zip(first.ravel(), second.ravel(), strict=True):
            if a != b and min(a, b) >= 0:
                expected[min(a, b), max(a, b)] = expected.get((min(a, b), max(a, b)), 0) + 1
    assert dict(zip(map(tuple, graph.pairs), graph.length, strict=True)) == expected
    centres = [np.argwhere(nodes == node).mean(0) for node in range(len(graph))]
    np.testing.assert_allclose(graph.centre, np.reshape(centres, (-1, 2)))
    np.testing.assert_allclose(graph.means(np.indices(nodes.shape)), graph.centre)


@pytest.mark.parametrize("channels", [3, 6])
def test_superpixels_are_connected_and_follow_the_last_channel(channels):
    y, x = np.mgrid[:150, :200]
    disc = (y - 70) ** 2 + (x - 90) ** 2 < 47**2
    planes = np.random.default_rng(0).normal(0, 0.02, (channels, 150, 200)).astype(np.float32)
    planes[-1] += disc
    nodes = slic(planes, 300)
    assert components(nodes).max() == nodes.max() + 1 == pytest.approx(300, rel=0.1)
    assert len(np.intersect1d(nodes[disc], nodes[~disc])) <= 2


def test_noise_keeps_its_superpixels():
    nodes = slic(np.random.default_rng(0).random((3, 150, 200), np.float32), 300)
    assert nodes.max() == pytest.approx(300, rel=0.2)


def best_covering(nodes, truths):
    scores = []
    for truth in truths:
        table = np.zeros((nodes.max() + 1, truth.max() + 1))
        np.add.at(table, (nodes, truth), 1)
        scores.append(region_scores(table.argmax(1)[nodes], truth).covering)
    return np.mean(scores)


def test_superpixels_allow_the_covering_of_scikit_images(data):
    gaps = []
    for image, truths in bsds_val(data):
        theirs = segmentation.slic(image, 2000)
        ours = segmenter.prepare(image, weights="gray", superpixels=int(theirs.max())).superpixels
        gaps.append(best_covering(ours, truths[:2]) - best_covering(theirs, truths[:2]))
    assert np.mean(gaps) >= -0.005
