from importlib.resources import files

import numpy as np
import pytest
from scipy import signal, sparse

import segmenter
from segmenter.graph.connect import connect_parts
from segmenter.graph.regions import RegionGraph, symmetric
from segmenter.graph.spread import spreader
from segmenter.weights.layers import HARD_SWISH, Layers
from segmenter.weights.merging import Regions, merge_levels
from segmenter.weights.mobilenet import mobile_unet
from segmenter.weights.network import shipped, unet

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


def test_convolution_matches_scipy():
    planes, weight, bias = (
        rng.normal(size=s).astype(np.float32) for s in ((3, 37, 41), (8, 3, 3, 3), 8)
    )
    layers = Layers({"a.weight": weight, "a.bias": bias})
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)))
    expected = [
        signal.correlate(padded, w, "valid")[0] + b for w, b in zip(weight, bias, strict=True)
    ]
    ours = layers.unframe(layers.convolve("a", layers.frame(planes)))
    np.testing.assert_allclose(ours, np.maximum(expected, 0), atol=1e-4)


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2)])
def test_depthwise_convolution_matches_scipy(side, stride):
    planes, weight, bias = (
        rng.normal(size=s).astype(np.float32) for s in ((7, 12, 18), (7, 1, side, side), 7)
    )
    filtered = [signal.correlate(p, w[0], "same") for p, w in zip(planes, weight, strict=True)]
    sums = np.array(filtered)[:, ::stride, ::stride] + bias[:, None, None]
    ours = Layers({"a.weight": weight, "a.bias": bias}).depthwise("a", planes, HARD_SWISH, stride)
    np.testing.assert_allclose(ours, sums * np.clip(sums + 3, 0, 6) / 6, atol=1e-4)


def test_the_mobile_network_matches_its_twin_in_pytorch():
    torch = pytest.importorskip("torch")
    from training.layers import TrainableLayers, unet_widths
    from training.pretrained import Tethered

    stored = {key: torch.tensor(a) for key, a in shipped("learned_object").parameters.items()}
    names = {key.split(".")[0] for key in stored if key.startswith(("stem", "block"))}
    encoder = {name: Tethered(stored[f"{name}.weight"], stored[f"{name}.bias"]) for name in names}
    twin = TrainableLayers(unet_widths((8,) * 5, 4), encoder)
    lab = rng.random((3, 64, 96), np.float32) * np.float32([1, 0.2, 0.2])[:, None, None]
    mobile_unet(twin, torch.tensor(lab)[None])  # creates the decoder
    layers = Layers(twin.export())
    expected = mobile_unet(twin, torch.tensor(lab)[None])
    for mine, theirs in zip(mobile_unet(layers, lab), expected, strict=True):
        np.testing.assert_allclose(layers.unframe(mine), theirs[0].detach(), atol=1e-3)


def test_the_network_matches_its_twin_in_pytorch():
    torch = pytest.importorskip("torch")
    from training.layers import TrainableLayers, unet_widths

    twin = TrainableLayers(unet_widths((8,) * 5, 4) | {"squeeze": 4, "read": 4, "extra": 8})
    lab, extra = rng.random((3, 64, 96), np.float32), rng.random((5, 16, 24), np.float32)
    inputs = torch.tensor(lab)[None], {1: torch.tensor(extra)[None]}
    for _ in range(30):  # so that the batch norms have something to fold
        unet(twin, *inputs)
    layers = Layers(twin.export())
    ours = unet(layers, lab, {1: layers.frame(extra)})
    for mine, theirs in zip(ours, unet(twin, *inputs), strict=True):
        np.testing.assert_allclose(layers.unframe(mine), theirs[0].detach(), atol=1e-3)


def test_merge_levels_of_a_chain_are_its_judged_strengths():
    strengths = np.array([0.1, 0.62, 0.33, 0.95])
    regions = Regions.of(strip(5), 1, [strengths], [np.zeros((5, 1))])
    levels = merge_levels(regions, lambda now: now.edge_sums[:, 1] / now.edge_sums[:, 0])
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


def test_shipped_models_are_small_plain_arrays():
    sizes = {}
    for path in (files("segmenter.weights") / "models").iterdir():
        with np.load(path, allow_pickle=False) as arrays:
            assert all(np.isfinite(array).all() for array in arrays.values())
        sizes[path.name] = path.stat().st_size
    assert sizes["learned.npz"] + sizes["things.npz"] <= 3e6
    assert sizes["learned_object.npz"] + sizes["learned_hints.npz"] <= 3e6
    assert 0 < sum(size for name, size in sizes.items() if name.startswith("deep")) <= 10e6


def test_a_sliver_does_not_weld_two_regions():
    graph = RegionGraph.of(np.repeat(np.int32([0, 1, 2]), [9, 1, 9])[None])
    regions = Regions.of(graph, 1, [np.zeros(2)], [np.zeros((3, 1))])
    merged, _ = regions.merged(np.array([0.2, 0.1]), threshold=0.5)
    assert merged.of_node.tolist() == [0, 1, 1]
