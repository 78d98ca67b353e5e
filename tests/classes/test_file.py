import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from segmenter import Classifier, SegmenterError, classify, teach
from tests.drawn import colored, patches

IMAGE = colored(patches(5), 5)
STORED = Path(__file__).with_name("version-1")


@pytest.fixture
def path(taught, tmp_path):
    taught.save(tmp_path / "field.classes")
    return tmp_path / "field.classes"


def rewrite(path, header=None, **changes):
    arrays = dict(np.load(path))
    text = json.dumps(json.loads(bytes(arrays["header"])) | (header or {}))
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)} | changes)


def test_a_small_file_gives_the_same_results(taught, path):
    assert path.stat().st_size < 100_000
    assert np.array_equal(classify(IMAGE, path).chances, classify(IMAGE, taught).chances)
    loaded = Classifier.load(path)
    assert (loaded.names, loaded.colors) == (taught.names, taught.colors)
    assert loaded.digest() == taught.digest() == pickle.loads(pickle.dumps(loaded)).digest()


@pytest.mark.parametrize("name", ["learned", "color", "deep", "channels"])
def test_files_of_version_1_give_what_they_gave(name):
    """They were taught on generated textures. Never write them again."""
    if name == "deep":
        pytest.importorskip("transformers")
    kept = np.load(STORED / "results.npz")
    image = kept["image"][..., [0, 1, 2, 0, 1] if name == "channels" else [0, 1, 2]]
    result = classify(image, STORED / f"{name}.classes")
    assert result.classes_by_label() == {1: "grain", 2: "blotches", 5: "Streifen ä"}
    assert np.abs(result.probabilities()[:, ::4, ::4] - kept[name]).mean() < 0.005


def test_a_later_version_is_refused(path):
    rewrite(path, {"version": 2})
    with pytest.raises(SegmenterError, match="newer segmenter"):
        Classifier.load(path)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("code from the file ran",)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:30_000]),
    "flipped": lambda path: path.write_bytes(path.read_bytes().replace(b"soil", b"soyl")),
    "a pickle": lambda path: path.write_bytes(pickle.dumps(Trap())),
    "a pickle inside": lambda path: rewrite(path, bias=np.array([Trap()])),
    "a wrong shape": lambda path: rewrite(path, color0=np.zeros((38, 2))),
    "not finite": lambda path: rewrite(path, bias=np.full(3, np.nan)),
    "no scale": lambda path: rewrite(path, {"scale": 0}),
    "no classes": lambda path: rewrite(path, {"classes": None}),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named(path, damage):
    damage(path)
    with pytest.raises(SegmenterError, match=r"field\.classes: is not a classifier, or is damaged"):
        classify(IMAGE, path)


def test_saving_replaces_a_classifier_but_nothing_else(lessons, path):
    other = teach(*lessons)
    other.save(path)
    assert Classifier.load(path).names == other.names
    path.write_text("notes")
    with pytest.raises(SegmenterError, match="is in the way"):
        other.save(path)
    assert path.read_text() == "notes" and list(path.parent.iterdir()) == [path]
