import io

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from scipy.stats import spearmanr

import segmenter
from benchmarks import datasets
from segmenter.labels.scores import mask_iou


@pytest.mark.parametrize("options", [{}, {"instances": True}, {"mask": np.zeros((400, 600))}])
@pytest.mark.parametrize("job", [segmenter.segment, segmenter.cutout])
def test_each_segment_has_a_class_and_a_confidence(coffee, job, options):
    result = job(coffee, **options)
    assert result.classes == ("object",) * result.k
    assert result.confidence.shape == (result.labels.max(),)
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()


def test_classes_follow_labels_with_gaps(coffee):
    marks = np.zeros((400, 600), int)
    marks[150, 290], marks[380, 20] = 9, 2
    result = segmenter.segment(coffee, marks=marks).named(["table", "cup"])
    assert result.classes_by_label() == {2: "table", 9: "cup"}
    assert result.confidence.min() > 0.5
    for wrong in (["cup"], ["cup", 5], ["cup", ""], None):
        with pytest.raises(segmenter.SegmenterError, match="classes must be 2 names"):
            result.named(wrong)


def test_a_segment_that_was_forced_is_doubtful(discs, painted):
    truth = discs((200, 300), [(100, 70, 40)])
    result = segmenter.segment(painted(truth, [60, 200]), k=3)
    disc = result.labels[100, 70] - 1
    assert result.confidence[disc] > 0.9
    assert np.delete(result.confidence, disc).max() < 0.7


def test_confidence_puts_poor_cut_outs_first(data):
    results = [(segmenter.cutout(image), truth) for image, truth in datasets.ecssd_last(data)]
    pairs = [(r.confidence.sum(), mask_iou(r.labels, truth)) for r, truth in results]
    assert spearmanr(pairs).statistic > 0.5


@pytest.mark.parametrize("full", [np.uint8(255), np.uint16(65535)])
def test_rgba_is_the_saved_cut_out_and_alpha_its_opacity(coffee, tmp_path, full):
    result = segmenter.cutout(coffee * (full // 255))
    saved = imagecodecs.png_decode(segmenter.save(result, tmp_path, "cutout")[0].read_bytes())
    np.testing.assert_array_equal(result.rgba(), saved, strict=True)
    np.testing.assert_array_equal(result.alpha(), saved[..., 3] / np.float32(full), strict=True)
    assert mask_iou(result.alpha() > 0.5, result.labels) > 0.99


def test_a_notebook_shows_the_overlay(coffee):
    result = segmenter.segment(coffee)
    assert np.array_equal(Image.open(io.BytesIO(result._repr_png_())), result.overlay())
    large = segmenter.segment(coffee.repeat(5, axis=0).repeat(5, axis=1))
    assert Image.open(io.BytesIO(large._repr_png_())).size == (1000, 667)
