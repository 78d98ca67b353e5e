import re
import subprocess
import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from segmenter.export import KINDS, Target
from tests.export.handmade import SHAPES, decoded, result_of


def test_every_kind_gives_the_same_bytes_twice_and_changes_nothing(labels):
    result = result_of(labels)
    photo = result.picture.pixels.copy()
    for name, kind in KINDS.items():
        if name == "voc" and labels.max() > 254:
            continue
        files = list(kind.files(result, Target("trip/a")))
        assert files == list(kind.files(result, Target("trip/a")))
        assert len(dict(files)) == {
            "masks": result.k,
            "probability": min(result.k, 1),
            "voc": 2,
        }.get(name, 1)
        assert all(re.match(rf"\.?{name}/(Segmentation\w+/)?trip/a", path) for path, _ in files)
    assert np.array_equal(result.labels, labels)
    assert np.array_equal(result.picture.pixels, photo)


@pytest.mark.parametrize("name", [name for name in KINDS if name != "voc"])
def test_every_kind_takes_70000_labels_in_a_row_longer_than_jpeg_allows(name):
    result = result_of(np.arange(1, 70_001)[None])
    for path, data in islice(KINDS[name].files(result, Target("a")), 3):
        if path.endswith((".png", ".tif")) and name != "explain":
            assert decoded(data).shape[:2] == (1, 70_000)
        else:
            assert len(data) > 1000


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [1, 5])
def test_every_kind_takes_images_that_are_no_photos(dtype, channels):
    labels = SHAPES["rings"]
    result = result_of(labels, np.dstack([labels * 50] * channels).astype(dtype))
    for name, kind in KINDS.items():
        for path, data in kind.files(result, Target("a")):
            if path.endswith((".png", ".jpg", ".tif")) and name != "explain":
                assert decoded(data).shape[:2] == labels.shape


def test_the_table_imports_without_numpy():
    code = "import sys, segmenter.export; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_explain_shows_each_eigenvector_by_its_sign():
    labels = np.ones((20, 30), int)
    labels[:, 10:] = 2
    guided = result_of(labels, np.full((20, 30), 128, np.uint8))
    vectors = np.column_stack([np.ones(600), np.where(labels.ravel() == 1, -1.0, 1.0)])
    solved = replace(guided, eigenvalues=np.array([0, 0.01]), eigenvectors=vectors)
    without, sheet = (
        decoded(*dict(KINDS["explain"].files(r, Target("a"))).values()) for r in (guided, solved)
    )
    red, _, blue = np.moveaxis(sheet[len(without) :].astype(int), 2, 0)
    assert (red > blue + 100).sum() == 2 * (blue > red + 100).sum() > 0
