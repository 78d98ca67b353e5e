import numpy as np
import pytest
from scipy import linalg, ndimage
from skimage import measure
from skimage.segmentation import find_boundaries

import segmenter
from segmenter import SegmenterError, pipeline
from segmenter.graph import partition
from segmenter.labels.scores import mask_iou, region_scores

WEIGHTINGS = ["learned", "color", "gray"]


def pieces(labels):
    return measure.label(labels, connectivity=1).max()


def test_a_default_run_uses_amg_and_numbers_by_area(photo):
    result = segmenter.segment(photo)
    areas = np.bincount(result.labels.ravel())
    assert result.solver == "amg"
    assert areas[0] == 0
    assert len(areas) - 1 == result.k == pieces(result.labels) == len(result.eigenvalues) > 1
    assert (np.diff(areas[1:]) <= 0).all()
    np.testing.assert_array_equal(result.masks().sum((1, 2)), areas[1:])


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_eigenvalues_match_a_dense_solver(photo, weights):
    prepared = segmenter.prepare(photo, weights=weights, superpixels=1000)
    matrix = prepared.weights.toarray()
    laplacian = np.diag(matrix.sum(1)) - matrix
    expected = linalg.eigvalsh(laplacian, np.diag(prepared.degrees), subset_by_index=(0, 11))
    result = prepared.segment(12, solver="amg")
    np.testing.assert_allclose(result.eigenvalues, expected, rtol=3e-3, atol=1e-13)


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_exactly_k_connected_segments(photo, weights):
    prepared = segmenter.prepare(photo, weights=weights)
    for k in (1, 2, 3, 7, 20, 90):
        labels = prepared.segment(k).labels
        assert labels.max() == pieces(labels) == k


@pytest.mark.parametrize("laplacian", ["symmetric", "random-walk", "unnormalized"])
@pytest.mark.parametrize("assign", ["auto", "kmeans", "fiedler", "sign", "sweep"])
def test_every_method_finds_a_disc(discs, painted, laplacian, assign):
    truth = discs((120, 160), [(50, 70, 35)])
    result = segmenter.segment(painted(truth, [60, 190]), laplacian=laplacian, assign=assign)
    assert mask_iou(result.labels == 2, truth) > 0.98


@pytest.mark.parametrize("weights", ["gray", "color"])
def test_every_pixel_as_a_node(discs, painted, weights):
    truth = discs((80, 90), [(30, 30, 17), (55, 65, 12)])
    result = segmenter.segment(painted(truth, [20, 130, 240]), 3, weights=weights, superpixels=0)
    assert len(result.eigenvectors) == truth.size
    np.testing.assert_array_equal(result.labels, truth + 1)


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_a_hundred_discs_are_a_hundred_and_one_segments(discs, painted, weights):
    truth = discs((500, 500), [(y, x, 15) for y in range(25, 500, 50) for x in range(25, 500, 50)])
    result = segmenter.segment(painted(truth, [40] + [210] * 100), weights=weights)
    assert result.k == 101
    assert region_scores(result.labels, truth).covering > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_coins_on_a_table(discs, seed):
    rng = np.random.default_rng(seed)
    spots = [(y, x, 0) for y in range(50, 400, 100) for x in range(50, 600, 100)]
    truth = discs(
        (400, 600), rng.permutation(spots)[:15] + rng.uniform((-8, -8, 22), (8, 8, 38), (15, 3))
    )
    relief = ndimage.gaussian_filter(rng.normal(0, 110, truth.shape), 2)
    table = np.linspace(40, 100, 600) + rng.normal(0, 5, truth.shape)
    image = np.where(truth, rng.uniform(150, 210, 16)[truth] + relief, table)
    assert segmenter.segment(image).k == 16
    prepared = segmenter.prepare(image, graph="similar")
    assert mask_iou(prepared.segment(2).labels == 2, truth) > 0.95
    assert prepared.segment(2, instances=True, min_area=100).k == 16


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_classes_of_like_things(discs, painted, weights):
    truth = discs((300, 400), [(y, x, 25) for y in (70, 210) for x in (60, 150, 240, 330)])
    classes = np.where(truth, 1 + truth % 2, 0)
    image = painted(classes, [(235, 235, 235), (30, 30, 120), (230, 120, 40)])
    result = segmenter.segment(image, weights=weights, graph="similar")
    assert result.k == 3
    assert region_scores(result.labels, classes).covering > 0.97


def test_colour_counts_for_more_than_size_in_classes(discs, painted):
    small = [(y, x, 22) for y in (60, 160, 260, 360) for x in (400, 500)]
    truth = discs((420, 560), [(210, 180, 130), *small])
    classes = np.where(truth, 1 + truth % 2, 0)
    image = painted(classes, [(235, 235, 235), (30, 30, 120), (230, 120, 40)])
    result = segmenter.segment(image, 3, graph="similar")
    assert region_scores(result.labels, classes).covering > 0.97


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_one_contrasting_superpixel_is_a_segment(discs, painted, weights):
    truth = discs((320, 480), [(101, 203, 5.5)])
    result = segmenter.segment(painted(truth, [50, 220]), weights=weights)
    assert mask_iou(result.labels == 2, truth) > 0.8


def test_a_small_k_gives_main_parts(photo):
    labels = segmenter.segment(photo, k=2).labels
    assert (labels == 2).mean() > 0.01


def test_detail_orders_the_number_of_segments(coffee):
    prepared = segmenter.prepare(coffee)
    fewer, usual, more = (prepared.segment(detail=detail).k for detail in (0.3, 1, 3))
    assert fewer < usual < more


def test_k_hardly_depends_on_the_superpixels(samples):
    paths = [*samples.glob("*.jpg"), samples / "coins.png"]
    few, many = (sum(segmenter.segment(p, superpixels=n).k for p in paths) for n in (1000, 8000))
    assert many == pytest.approx(few, rel=0.35)


def test_edges_and_a_small_object_at_12_megapixels(discs, painted):
    truth = discs((3000, 4000), [(1200, 1100, 700), (2100, 2900, 500), (400, 3300, 50)])
    image = painted(truth, [(90, 120, 160), (200, 80, 60), (70, 170, 90), (240, 230, 60)], noise=15)
    labels = segmenter.segment(image).labels
    near = ndimage.binary_dilation(find_boundaries(truth), iterations=2)
    assert near[find_boundaries(labels)].mean() >= 0.99
    assert mask_iou(labels == 4, truth == 3) > 0.95


@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_more_superpixels_find_finer_detail(discs, painted, weights):
    truth = discs((1500, 2000), [(700, 700, 400), (300, 1600, 7)])
    image = painted(truth, [40, 130, 230])
    labels = segmenter.segment(image, weights=weights, superpixels=40_000).labels
    assert mask_iou(labels == labels[300, 1600], truth == 2) > 0.8


def test_a_prepared_image_gives_the_same_bytes_and_changes_nothing(coffee):
    image = coffee.copy()
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    prepared = segmenter.prepare(image)
    prepared.segment(40)
    assert prepared.segment(6).labels.tobytes() == segmenter.segment(image, k=6).labels.tobytes()
    assert prepared.superpixels.shape == image.shape[:2]
    assert prepared.weights.shape == (prepared.superpixels.max() + 1,) * 2
    np.testing.assert_array_equal(image, coffee)
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_a_mask_is_kept_to_the_pixel_on_a_large_image(coffee, discs):
    image = coffee.repeat(3, axis=0).repeat(3, axis=1)
    mask = discs(image.shape[:2], [(500, 800, 430), (1000, 200, 90), (40, 40, 2)]) > 0
    labels = segmenter.segment(image, k=6, mask=mask).labels
    np.testing.assert_array_equal(labels > 0, mask)
    assert labels.max() == pieces(labels) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 0}, "k must be a whole number >= 1"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"k": 5000}, "largest possible k is"),
        ({"weights": "colour"}, "one of learned, deep, color, gray"),
        ({"sigma": 0.1}, "sigma needs gray or color"),
        ({"superpixels": 0}, "superpixels=0 needs gray or color"),
        ({"detail": float("nan")}, "detail must be a number > 0"),
        ({"k": 3, "assign": "sign"}, "makes two segments"),
        ({"clusters": 3}, "unknown option 'clusters'"),
    ],
)
def test_wrong_options_name_their_cause(coffee, options, cause):
    with pytest.raises(SegmenterError, match=cause):
        segmenter.segment(coffee, **options)


def test_thousands_of_islands_are_cut_one_by_one(coffee):
    y, x = np.indices(coffee.shape[:2])
    mask = (y % 12 < 6) & (x % 12 < 6)
    result = segmenter.segment(coffee, mask=mask)
    assert result.k == pieces(result.labels) >= pieces(mask) == 1700
    assert result.solver == "direct"


def test_a_huge_min_area_leaves_one_segment(coffee):
    assert segmenter.segment(coffee, k=30, min_area=10**7).k == 1


@pytest.mark.parametrize("weights", ["learned", "color"])
@pytest.mark.parametrize("count", [2, 4, 6])
def test_each_colour_of_a_tiling_is_a_class(painted, weights, count):
    y, x = np.indices((400, 600))
    truth = (y // 100 * 3 + x // 100) % count
    colors = [(220, 30, 30), (30, 200, 30), (30, 30, 220), (240,) * 3, (20,) * 3, (240, 220, 40)]
    result = segmenter.segment(painted(truth, colors), weights=weights, graph="similar")
    assert result.k == count
    assert region_scores(result.labels, truth).covering > 0.97


@pytest.mark.parametrize("weights", ["gray", "color"])
def test_every_pixel_as_a_node_finds_the_main_regions_of_a_photo(coffee, weights):
    small = coffee[::2, ::2]
    result = segmenter.segment(small, weights=weights, superpixels=0)
    drink, table = result.labels[70, 145], result.labels[190, 10]
    assert 3 <= result.k <= 30 and drink != table
    assert region_scores(result.labels, segmenter.segment(small).labels).covering > 0.45


def test_a_chosen_k_stays_within_what_can_be_solved(coffee, caplog):
    result = segmenter.segment(coffee, weights="gray", superpixels=16_000, detail=100)
    assert 100 < result.k < 150
    assert f"k stops at {result.k}" in caplog.text


def test_detail_never_gives_fewer_than_the_plain_segments(discs, painted, monkeypatch):
    monkeypatch.setattr(partition, "_CHOSEN_WORK", 2000 * 5**2)
    truth = discs((300, 400), [(y, x, 25) for y in (70, 210) for x in (60, 150, 240, 330)])
    assert segmenter.segment(painted(truth, [40] + [210] * 8), detail=50).k == 9


@pytest.mark.parametrize("options", [{"k": 200}, {"solver": "dense"}])
def test_what_cannot_be_solved_is_refused_before_the_graph_is_built(monkeypatch, options):
    monkeypatch.delattr(pipeline, "working_image")
    with pytest.raises(SegmenterError, match=r"largest possible k is 100|dense solver takes"):
        segmenter.segment(np.zeros((3000, 4000), np.uint8), superpixels=500_000, **options)


def test_a_lack_of_memory_is_one_line(coffee, monkeypatch):
    monkeypatch.setattr(partition, "assign", lambda *_: np.empty(1 << 50))
    with pytest.raises(SegmenterError, match="not enough memory"):
        segmenter.segment(coffee)
