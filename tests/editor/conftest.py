import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.drawn import colored, discs, patches, row_of


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, samples):
    monkeypatch.setenv("PYTHONPATH", str(samples.parent))
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


@pytest.fixture
def photos(samples):
    for name in ("coffee.jpg", "cat.jpg"):
        shutil.copy(samples / name, "in")


@pytest.fixture
def cells():
    for count in (5, 6):
        Image.fromarray(discs(row_of(count))[0]).save(f"in/{count}.png")


@pytest.fixture
def fields():
    """The true classes of each."""
    truths = [patches(seed) for seed in range(3)]
    for seed, truth in enumerate(truths):
        Image.fromarray(colored(truth, seed)).save(f"in/{seed}.png")
    return truths


@pytest.fixture
def read():
    return lambda path: np.asarray(Image.open(path))
