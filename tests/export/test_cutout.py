import imagecodecs
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from segmenter.matting import matte
from tests.export.handmade import SHAPES, decoded, exported

RED, GREEN = np.array([200, 30, 40]), np.array([20, 230, 60])


@pytest.fixture
def coverage():
    """How much of each pixel a disc covers."""
    y, x = np.ogrid[:80, :100]
    return np.clip(30.5 - np.hypot(y - 40.3, x - 50.6), 0, 1)


def mixed(coverage):
    return np.rint(GREEN + coverage[..., None] * (RED - GREEN)).astype(np.uint8)


@pytest.mark.parametrize("least_coverage", [0.01, 0.5, 0.99])
def test_the_edge_gets_its_true_opacity_and_no_halo(coverage, least_coverage):
    cut = decoded(exported("cutout", coverage > least_coverage, mixed(coverage)))
    assert np.abs(cut[..., 3] / 255 - coverage).max() < 0.06
    assert np.abs(cut[cut[..., 3] > 0, :3] - RED).max() < 15


def test_the_edge_is_smooth_even_where_the_photo_shows_none(coverage):
    alpha = decoded(exported("cutout", coverage > 0.5, mixed(0 * coverage)))[..., 3]
    assert np.mean((alpha > 127) != (coverage > 0.5)) < 0.005
    assert len(np.unique(alpha)) > 6


def test_the_object_keeps_its_colours_and_the_background_is_gone(samples):
    photo = np.asarray(Image.open(samples / "coffee.jpg"))[:210, :270]
    kept = SHAPES["rings"].repeat(3, axis=0).repeat(3, axis=1) == 2
    cut = decoded(exported("cutout", kept, photo))
    opaque = cut[..., 3] == 255
    assert np.array_equal(cut[opaque, :3], photo[opaque])
    assert opaque[ndimage.minimum_filter(kept, 5)].all()
    assert not cut[~ndimage.maximum_filter(kept, 5)].any()
    assert not cut[cut[..., 3] == 0].any()


def test_a_hairline_survives():
    line = np.zeros((20, 20))
    line[9] = 1
    assert np.array_equal(decoded(exported("cutout", line, mixed(line)))[..., 3], 255 * line)


def test_the_sources_own_alpha_is_kept(coverage):
    alpha = np.rint(200 * coverage).astype(np.uint8)
    source = np.dstack([mixed(np.ones_like(coverage)), alpha])
    cut = decoded(exported("cutout", alpha > 0, Image.fromarray(source)))
    assert np.array_equal(cut, source * (alpha > 0)[..., None])


def test_strips_leave_no_seams(monkeypatch):
    labels = SHAPES["rings"] == 2
    photo = mixed(ndimage.gaussian_filter(labels * 1.0, 1.5))
    whole = decoded(exported("cutout", labels, photo))
    monkeypatch.setattr(matte, "_STRIP_PIXELS", 3 * labels.shape[1])
    assert np.array_equal(decoded(exported("cutout", labels, photo)), whole)


def test_a_dim_16_bit_photo_keeps_its_values(coverage):
    photo = mixed(coverage) * np.uint16(31)
    cut = imagecodecs.png_decode(exported("cutout", coverage > 0.5, photo))
    assert np.array_equal(cut[coverage == 1, :3], photo[coverage == 1])
    assert np.abs(cut[..., 3] / 65_535 - coverage).max() < 0.1
