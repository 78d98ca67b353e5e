import pytest

import segmenter
from tests.drawn import colored, patches, strokes


@pytest.fixture(scope="session")
def lessons():
    """Two images of three flat colours, and their marks."""
    truths = [patches(seed) for seed in (0, 1)]
    return list(map(colored, truths)), list(map(strokes, truths))


@pytest.fixture(scope="session")
def taught(lessons):
    return segmenter.teach(*lessons, names=["soil", "crop", "straw"])
