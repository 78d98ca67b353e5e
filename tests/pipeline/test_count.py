import io
import pickle

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import segmenter
from segmenter.jobs.count import view
from segmenter.labels.scores import object_scores
from tests.drawn import discs, row_of


def assert_found(image, truth, **options):
    result = segmenter.count(image, **options)
    assert object_scores(result.labels, truth) == {"f1": 1, "count_error": 0}
    assert np.unique(result.labels).tolist() == list(range(result.k + 1))
    return result


def clump(diameter):
    """Seven that touch, and two by themselves."""
    ring = [0, *np.exp(1j * np.pi * np.arange(6) / 3), 2.6 + 1j, 2.8 - 0.9j]
    places = [(diameter * (1.8 + 0.97 * p.real), diameter * (1.7 + 0.97 * p.imag)) for p in ring]
    return discs([(*p, diameter) for p in places], (int(3.5 * diameter), int(5.5 * diameter)))


def test_the_sample_coins(samples):
    result = segmenter.count(samples / "coins.png")
    assert result.k == len(result.confidence) == 24
    assert 1000 < result.table()["area"].min() < result.table()["area"].max() < 3500
    assert np.array_equal(pickle.loads(pickle.dumps(result)).overlay(), result.overlay())


@pytest.mark.parametrize("diameter", [12, 25, 60, 140, 300])
def test_things_that_touch_are_split_and_keep_their_size(diameter):
    image, truth = clump(diameter)
    result = assert_found(image, truth)
    assert np.median(result.table()["diameter"]) == pytest.approx(diameter, rel=0.04, abs=0.8)


def test_things_of_six_pixels():
    assert_found(*discs([(15 + 19 * n, 20 + 37 * n % 90, 6) for n in range(14)]))


def test_large_things_beside_small_ones():
    small = [(30 + 50 * n, 30 + 17 * n % 60, 12) for n in range(15)]
    assert_found(*discs([*small, (150, 330, 200), (400, 300, 90), (600, 350, 40)], (500, 800)))


@pytest.mark.parametrize(
    "change",
    [
        lambda gray: 255 - gray,
        lambda gray: gray.astype(np.uint16) * 16 + 30_000,
        lambda gray: gray / 1e6 - 5,
        lambda gray: np.dstack([gray, 255 - gray, np.full_like(gray, 90)]),
        lambda gray: np.dstack([gray] * 5),
        lambda gray: (gray + 60.0) * np.linspace(0.25, 1, gray.shape[1]),
    ],
    ids=["dark", "12 bits", "float", "red on green", "five channels", "uneven light"],
)
def test_the_look_does_not_matter(change):
    image, truth = clump(30)
    assert_found(change(image), truth)


def test_dim_things_beside_bright_ones():
    assert_found(*discs([(*p, (250, 45)[n % 2]) for n, p in enumerate(row_of(6))], noise=1))


@pytest.mark.parametrize("count", [0, 30])
def test_a_dish_on_a_bench_is_no_thing(count):
    places = [(280 + 60 * (n % 6), 190 + 62 * (n // 6), 10 + n % 4 * 7) for n in range(count)]
    colonies, truth = discs(places, (640, 860))
    out = np.hypot(*np.ogrid[-320:320, -430:430]) - 290
    ground = np.select([out[..., None] < 0, out[..., None] < 9], [[150, 60, 40], 170], [30, 34, 40])
    assert_found((ground + colonies[..., None] * 0.4).astype(np.uint8), truth)


@pytest.mark.parametrize("side", [200, 900])
@pytest.mark.parametrize("field", ["flat", "noise", "photons", "vignette", "jpeg"])
def test_an_empty_field_has_none(field, side):
    random, shape = np.random.default_rng(1), (side, side)
    noise, slope = random.normal(size=shape), np.linspace(-1, 1, side) ** 2
    Image.fromarray((99 + 2 * noise).astype(np.uint8)).save(jpeg := io.BytesIO(), "JPEG")
    image = {
        "flat": np.full(shape, 7),
        "noise": gaussian_filter(noise, 0.6),
        "photons": random.poisson(0.5, shape),
        "vignette": (200 - 40 * (slope + slope[:, None]) + noise).astype(np.uint8),
        "jpeg": jpeg.getvalue(),
    }[field]
    result = segmenter.count(image)
    assert result.k == 0 and not result.labels.any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2), (13, 5000)])
@pytest.mark.parametrize("diameter", [None, 0.01, 1e6])
def test_any_shape_and_diameter_give_an_answer(shape, diameter):
    assert segmenter.count(np.zeros(shape), diameter=diameter).labels.shape == shape


def test_a_diameter_chooses_between_dots_and_the_tiles_that_they_are_on():
    tiles, whole = discs([(130, 130, 200), (370, 140, 200)], (270, 500))
    spots = [(x + dx, 135 + dy, 14) for x in (130, 370) for dx in (-40, 0, 40) for dy in (-30, 30)]
    dots, apart = discs(spots, tiles.shape)
    image = tiles - 0.5 * dots
    assert_found(image, whole, diameter=200)
    assert_found(image, apart, diameter=14)


def test_filters_leave_things_out_and_the_rest_are_numbered_in_reading_order():
    image, _ = discs([(200, 15, 14), (60, 62, 24), (130, 55, 40), (296, 95, 24)])

    def columns(**options):
        return segmenter.count(image, **options).table()["centroid_x"].round(-1).tolist()

    assert columns() == [200, 60, 130, 290]
    assert columns(min_area=250) == [60, 130, 290]
    assert columns(max_area=800, exclude_edge=True) == [200, 60]
    with pytest.raises(segmenter.OptionError, match="max_area must not be less"):
        columns(min_area=9, max_area=8)


def test_a_mask_leaves_out_what_it_covers():
    image, truth = discs(row_of(6))
    mask = np.broadcast_to(np.arange(300) < 160, truth.shape)
    assert not assert_found(np.where(mask, image, 255), truth * mask, mask=mask).labels[~mask].any()
    assert segmenter.count(image, mask=mask & False).k == 0
    assert segmenter.count(image, mask=mask).table()["touches_edge"].sum() == 1
    assert segmenter.count(image, mask=mask, exclude_edge=True).k == 3


def test_one_channel_is_counted_and_all_are_measured():
    (nuclei, truth), (other, _) = discs(row_of(3)), discs([(250, 60, 30)])
    table = assert_found(np.dstack([other, nuclei]), truth, channels=[1]).table()
    assert table["mean_0"] == pytest.approx([20] * 3, abs=1)
    assert table["mean_1"].min() > 170


def test_tiles_leave_no_seams(monkeypatch):
    image, truth = discs([(n * 37 % 590, n * 23 + 5, 18) for n in range(22)], (520, 600))
    whole = assert_found(image, truth).labels
    monkeypatch.setattr(view, "_EXACT", ("counter", 128))
    assert np.count_nonzero(assert_found(image, truth).labels != whole) < 0.01 * np.sum(truth > 0)


def test_the_overlay_numbers_only_things_that_have_room():
    result = segmenter.count(discs([(50, 60, 34), (150, 60, 8)], noise=0)[0])
    is_black = result.overlay().max(2) < 90
    assert result.k == 2
    assert is_black[50:70, 40:60].sum() > 15 and not is_black[59:62, 149:152].any()
