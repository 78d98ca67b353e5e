import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import segmenter
from segmenter.labels.scores import mask_iou, region_scores
from segmenter.options import GraphOptions, settled
from segmenter.weights import backbone


@pytest.fixture
def extra():
    pytest.importorskip("torch")
    pytest.importorskip("transformers")


def test_deep_weights_segment_and_cut_out_a_photo(extra, coffee):
    prepared = segmenter.prepare(coffee, weights="deep")
    result, cup, table = prepared.segment(), (200, 300), (380, 20)
    assert result.solver == "amg"
    assert result.labels[cup] != result.labels[table]
    assert region_scores(result.labels, segmenter.segment(coffee).labels).covering > 0.5
    mask = prepared.cutout().labels
    assert (mask[cup], mask[table]) == (1, 0)


def test_deep_weights_on_a_drawing(extra, discs, painted):
    truth = discs((300, 400), [(150, 110, 65), (140, 290, 55)])
    prepared = segmenter.prepare(painted(truth, [230, 40, 110]), weights="deep")
    assert region_scores(prepared.segment().labels, truth).covering > 0.98
    assert mask_iou(prepared.cutout(box=(225, 75, 355, 205)).labels, truth == 2) > 0.95


def test_a_deep_folder_run_matches_the_api(extra, samples, tmp_path):
    from PIL import Image

    photos = [samples / "cat.jpg", samples / "coins.png"]
    items = segmenter.segment_folder(photos, tmp_path, weights="deep", jobs=1)
    assert [item.status for item in items] == ["done", "done"]
    saved = np.asarray(Image.open(tmp_path / "labels" / "cat.png"))
    expected = segmenter.segment(photos[0], weights="deep").labels
    assert region_scores(saved, expected).covering > 0.95


def test_a_folder_with_no_model_says_what_to_do(extra, coffee, tmp_path):
    with pytest.raises(segmenter.SegmenterError, match=r"model\.safetensors"):
        segmenter.segment(coffee, weights="deep", backbone=str(tmp_path))


def test_a_missing_extra_says_what_to_do(samples, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from segmenter.commands import main; main()"
    arguments = ["segment", samples, "--weights", "deep", "-o", tmp_path]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "[deep]" in done.stderr


def test_threads_take_turns_in_the_backbone(extra, coffee):
    model, inside, seen = backbone.load(settled({}, GraphOptions)), set(), []

    def enter(*_):
        inside.add(threading.get_ident())
        time.sleep(0.05)
        seen.append(len(inside))

    first, last = model.embeddings, model.encoder.layer[-1]
    with (
        first.register_forward_pre_hook(enter),
        last.register_forward_hook(lambda *_: inside.discard(threading.get_ident())),
        ThreadPoolExecutor(3) as threads,
    ):
        list(threads.map(partial(segmenter.prepare, weights="deep"), [coffee] * 3))
    assert seen == [1, 1, 1]
